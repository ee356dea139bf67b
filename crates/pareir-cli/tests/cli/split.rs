//! `pareir split`.

use std::fs;

use expect_test::expect;

use crate::{Sandbox, edit_first_function, redundant_functions};

fn partitions(sandbox: &Sandbox, folder: &str) -> Vec<Vec<u8>> {
    let count = fs::read_dir(sandbox.path(folder)).unwrap().count();
    let read = |index| fs::read(sandbox.path(&format!("{folder}/{index}.bc"))).unwrap();
    (0..count).map(read).collect()
}

#[test]
fn writes_each_function_into_one_of_exactly_as_many_files_as_asked() {
    let sandbox = Sandbox::new(redundant_functions(5));
    assert_eq!(sandbox.run("split in.ll --partitions 8 -o new/parts"), "");
    assert_eq!(partitions(&sandbox, "new/parts").len(), 8);
    let text = |index| sandbox.run(&format!("opt new/parts/{index}.bc --passes= -S"));
    let all = String::from_iter((0..8).map(text));
    for number in 0..5 {
        assert_eq!(all.matches(&format!("define void @f{number}(")).count(), 1);
    }
}

#[test]
fn an_edit_changes_one_file_on_any_number_of_threads() {
    let module = redundant_functions(100);
    let sandbox = Sandbox::new(&module);
    sandbox.write("edited.ll", &edit_first_function(&module));
    sandbox.run("split in.ll --partitions 8 -o before -j 1");
    sandbox.run("split edited.ll --partitions 8 -o after -j 3");
    let pairs = partitions(&sandbox, "before").into_iter().zip(partitions(&sandbox, "after"));
    assert_eq!(pairs.filter(|(before, after)| before != after).count(), 1);
}

#[test]
fn one_partition_is_the_module_itself() {
    let sandbox = Sandbox::new(redundant_functions(3));
    sandbox.run("split in.ll --partitions 1 -o parts");
    sandbox.run("opt in.ll --passes= -o whole.bc");
    assert_eq!(partitions(&sandbox, "parts"), [fs::read(sandbox.path("whole.bc")).unwrap()]);
}

#[test]
fn bad_requests_write_nothing() {
    let sandbox = Sandbox::new(redundant_functions(1));
    sandbox.check_failure(
        "split in.ll --partitions 0 -o parts",
        2,
        expect![[r#"
        error: invalid value '0' for '--partitions <N>': number would be zero for non-zero type

        For more information, try '--help'.
    "#]],
    );
    sandbox.check_failure(
        "split in.ll --partitions 99999999999 -o parts",
        1,
        expect![[r#"
        error: there can be at most 65536 partitions
    "#]],
    );
    sandbox.check_failure(
        "split missing.ll --partitions 2 -o parts",
        1,
        expect![[r#"
        error: cannot read missing.ll: No such file or directory (os error 2)
    "#]],
    );
    sandbox.check_failure(
        "split in.ll --partitions 2 -o in.ll",
        1,
        expect![[r#"
        error: cannot create in.ll: File exists (os error 17)
    "#]],
    );
}
