//! How many partitions an edit changes.

use pareir_ir::Context;

use super::{DESCRIBED, MANY, bitcode, split};
use crate::{PartitionCount, Purpose};

fn changed(before: &str, after: &str, purpose: Purpose, count: PartitionCount) -> usize {
    let encode = |text| bitcode(&split(&Context::default(), text, purpose, count));
    let before = encode(before);
    encode(after).iter().filter(|partition| !before.contains(partition)).count()
}

/// Functions that call earlier ones and print strings, which are numbered as a compiler would.
/// The function `edited` prints one more.
fn program(edited: Option<usize>) -> String {
    let mut random = fastrand::Rng::with_seed(7);
    let mut text = String::from("declare void @print(ptr)\n");
    let mut strings = 0..;
    for function in 0..300 {
        let mut body = "call void @print(ptr null)\n".repeat(random.usize(40..400));
        for line in 0..1 + usize::from(edited == Some(function)) {
            let name = format!("@.str.{}", strings.next().unwrap());
            text += &format!(
                "{name} = private unnamed_addr constant [5 x i8] c\"{function:03}{line}\\00\"\n"
            );
            body += &format!("call void @print(ptr {name})\n");
        }
        for _ in 0..function.min(2) {
            body += &format!("call void @f{}()\n", random.usize(..function));
        }
        let linkage = if function % 10 == 0 { "" } else { "internal" };
        text += &format!("define {linkage} void @f{function}() optsize {{\n{body}ret void\n}}\n");
    }
    text
}

#[test]
fn a_new_string_changes_the_partition_of_its_user() {
    let before = program(None);
    for purpose in [Purpose::Optimize, Purpose::GenerateCode] {
        assert!(
            split(&Context::default(), &before, purpose, PartitionCount::Automatic).count() > 10
        );
        for edited in [0, 77, 150] {
            let after = program(Some(edited));
            assert_eq!(changed(&before, &after, purpose, PartitionCount::Automatic), 1);
        }
    }
}

#[test]
fn checksums_and_source_offsets_change_nothing() {
    let text = |offset: u32| {
        let described = DESCRIBED.replace("00000000", &format!("{offset:08}"));
        format!(
            "{described} define void @h() {{ call void asm \"nop\", \"\"(), !srcloc !{{i64 {offset}}} ret void }}"
        )
    };
    assert_eq!(changed(&text(100), &text(200), Purpose::GenerateCode, MANY), 0);
}

#[test]
fn moved_panic_locations_change_no_code() {
    let text = |line: u8| {
        let mut text = String::from("declare void @panic(ptr)\n");
        text += "@file = private unnamed_addr constant [5 x i8] c\"a.rs\\00\"\n";
        for function in 0..3 {
            let line = line + function;
            let position = format!("\\{line:02x}{}", "\\00".repeat(15));
            text += &format!(
                "@alloc_{line} = private unnamed_addr constant <{{ ptr, [16 x i8] }}> \
                   <{{ ptr @file, [16 x i8] c\"{position}\" }}>
                define void @f{function}() {{ call void @panic(ptr @alloc_{line}) ret void }}\n"
            );
        }
        text
    };
    assert_eq!(changed(&text(10), &text(11), Purpose::Optimize, MANY), 1);
    assert_eq!(changed(&text(10), &text(11), Purpose::GenerateCode, MANY), 1);
}
