//! What `-Oz` redoes after an edit.

use pareir::Pipeline;

use crate::{loaded, optimized, output};

/// Pairs of functions that repeat a long run of stores, and pairs that are equal but for a callee.
fn module(edited: u32) -> String {
    let mut text = String::from("target triple = \"x86_64-unknown-linux-gnu\"\n");
    for pair in 0..3 {
        let store = |value| format!("store volatile i{} {value}, ptr %p\n", 16 << pair);
        let stores: String = (1000..1040).map(store).collect();
        let loads = format!("load volatile <{} x i32>, ptr %p\n", 2 << pair).repeat(40);
        let own = if pair == 0 { edited } else { pair };
        text += &format!(
            "define i32 @long{pair}(ptr %p, i32 %x) {{ {stores} %r = mul i32 %x, {own}\n ret i32 %r }}
             define void @short{pair}(ptr %p) {{ {stores} fence acquire\n ret void }}
             declare hidden void @left{pair}()
             declare hidden void @right{pair}()
             define void @a{pair}(ptr %p) {{ {loads} call void @left{pair}()\n ret void }}
             define void @b{pair}(ptr %p) {{ {loads} call void @right{pair}()\n ret void }}\n"
        );
    }
    text
}

#[test]
fn an_edit_finds_candidates_in_one_function_and_rewrites_no_other() {
    let pipeline = Pipeline::smallest();
    let mut session = optimized(&module(5), &pipeline);
    for pass in ["outline", "merge-functions"] {
        assert!(
            session.remarks().iter().any(|remark| remark.pass() == pass && remark.is_passed()),
            "{pass}"
        );
    }
    // The functions that the passes made count in neither.
    let stats = session.take_stats();
    assert_eq!((stats.functions_recomputed(), stats.functions_total()), (12, 12));
    session.optimize(&pipeline).unwrap();
    assert_eq!(session.take_stats().functions_recomputed(), 0);

    session.load("test.ll", module(6).as_bytes()).unwrap();
    session.optimize(&pipeline).unwrap();
    let stats = session.take_stats();
    let queries = stats.queries_by_function();
    assert_eq!(Vec::from_iter(queries.keys()), ["long0"]);
    assert!(queries["long0"].contains_key("region_candidates"));
    assert_eq!(output(&session), output(&optimized(&module(6), &pipeline)));
}

#[test]
fn skipped_functions_keep_their_code() {
    let pipeline = Pipeline::smallest().skip("{long,a}1").unwrap();
    let before = loaded(&module(5));
    let after = optimized(&module(5), &pipeline);
    for (name, stays) in [("long1", true), ("a1", true), ("long2", false), ("a2", false)] {
        assert_eq!(
            before.function_text(name).unwrap() == after.function_text(name).unwrap(),
            stays
        );
    }
}

#[test]
fn a_large_search_that_follows_edits_gives_the_output_of_a_cold_one() {
    let function = |number: u64, seed: u64| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = format!("define void @f{number}(ptr %p) minsize {{\n");
        for step in 0..rng.u32(2..8) {
            let operation = ["add", "mul", "xor"][rng.usize(..3)];
            text += &format!(
                "%a{step} = getelementptr i8, ptr %p, i64 {}
                 %b{step} = load i64, ptr %a{step}
                 %c{step} = {operation} i64 %b{step}, {}
                 call void @use(i64 %c{step}, ptr @.str.{})\n",
                rng.u32(1..3) * 1000,
                rng.u32(1..3) * 100_000,
                rng.u32(..2),
            );
        }
        text + "ret void\n}\n"
    };
    let mut rng = fastrand::Rng::with_seed(1);
    let mut functions = Vec::from_iter((0..120).map(|number| function(number, number)));
    let pipeline = Pipeline::smallest();
    let mut session = pareir::Session::new();
    for edit in 1000..1012 {
        let place = rng.usize(..functions.len());
        match edit % 3 {
            0 => _ = functions.remove(place),
            1 => functions.insert(place, function(edit, edit)),
            _ => functions[place] = function(edit, edit),
        }
        // The two strings swap their numbers now and then.
        let [first, second] = if edit % 4 == 0 { ["a", "b"] } else { ["b", "a"] };
        let module = format!(
            "target triple = \"x86_64-unknown-linux-gnu\"
             @.str.0 = private constant [1 x i8] c\"{first}\"
             @.str.1 = private constant [1 x i8] c\"{second}\"
             declare void @use(i64, ptr)\n{}",
            functions.concat()
        );
        session.load("test.ll", module.as_bytes()).unwrap();
        session.optimize(&pipeline).unwrap();
        assert!(session.remarks().iter().any(|remark| remark.name() == "Outlined"));
        assert_eq!(output(&session), output(&optimized(&module, &pipeline)), "edit {edit}");
    }
}

#[test]
fn small_equal_functions_get_stubs_only_if_they_are_many() {
    let stubs = |count: usize| {
        let stores = "store volatile i32 1000, ptr %p\n".repeat(3);
        let function =
            |number| format!("define void @f{number}(ptr %p) nounwind {{ {stores} ret void }}\n");
        let functions: String = (0..count).map(function).collect();
        let module = format!("target triple = \"x86_64-unknown-linux-gnu\"\n{functions}");
        let session = optimized(&module, &crate::pipeline("merge-functions"));
        crate::text(&session).matches("tail call void @f0(").count()
    };
    assert_eq!([stubs(31), stubs(32)], [0, 31]);
}
