//! Tests of merging. `cargo xtask difftest --only merge` has `llvm-link` judge the same cases.

mod resolved;

use std::fs;
use std::path::Path;

use expect_test::expect_file;
use pareir_ir::{Context, verify, verify_module};
use pareir_link::{Input, MergeError, Merged, TypeNames, merge};

/// A line `; --- NAME` starts each input.
fn read_inputs(cx: &Context, text: &str) -> Vec<Input> {
    let read = |part: &str| {
        let (name, text) = part.split_once('\n').unwrap();
        Input { name: name.into(), module: pareir_text::read(cx, text.as_bytes()).unwrap() }
    };
    text.split("; --- ").skip(1).map(read).collect()
}

/// The error, or the warnings and the module, which must be valid and survive both formats.
fn describe(cx: &Context, outcome: Result<Merged, MergeError>) -> String {
    let Merged { module, warnings } = match outcome {
        Ok(merged) => merged,
        Err(error) => return format!("error: {error}\n"),
    };
    assert_eq!(verify_module(cx, &module), []);
    for (_, definition) in module.definitions() {
        verify(cx, &definition.body).unwrap();
    }
    let mut bitcode = Vec::new();
    pareir_bitcode::encode(cx, &module).unwrap().write_to(&mut bitcode).unwrap();
    pareir_bitcode::read(cx, &bitcode).unwrap();
    let mut text = Vec::new();
    pareir_text::write(cx, &module, &mut text).unwrap();
    pareir_text::read(cx, &text).unwrap();

    let warnings = warnings.iter().map(|warning| format!("; warning: {warning}\n"));
    warnings.chain([String::from_utf8(text).unwrap()]).collect()
}

fn merged(text: &str, names: TypeNames) -> String {
    let cx = Context::default();
    describe(&cx, merge(&cx, read_inputs(&cx, text), names))
}

/// Each name is that of a file in test-data/merge.
macro_rules! cases {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data/merge");
            let stem = folder.join(stringify!($name).replace('_', "-"));
            let inputs = fs::read_to_string(stem.with_extension("inputs")).unwrap();
            expect_file![stem.with_extension("expected")].assert_eq(&merged(&inputs, TypeNames::First));
        }
    )*};
}

cases! {
    aliases appending_differs block_addresses callbacks comdat_contents_differ comdat_kinds_differ
    comdat_sizes_differ comdat_without_key comdats constructors debug_members debug_types
    defined_twice dialects flag_behaviours_differ flag_requirement_fails flag_values_differ flags
    layouts lazy linkage locals targets typed_pointers types
}

#[test]
fn names_outlast_an_unrelated_input() {
    let input = |file: &str, ty: &str| {
        format!(
            "; --- {file}.ll\nsource_filename = \"{file}.c\"\n%S = type {ty}\n\
             @local = internal global %S zeroinitializer\n@{file} = global ptr @local\n"
        )
    };
    let last_local = |inputs: &[String]| {
        let text = merged(&inputs.concat(), TypeNames::ByLayout);
        text.lines().rfind(|line| line.starts_with("@local")).unwrap().to_owned()
    };
    let [first, extra, last] = [input("a", "{ i8 }"), input("b", "{ i16 }"), input("c", "{ i32 }")];
    let before = last_local(&[first.clone(), last.clone()]);
    assert!(before.starts_with("@local."));
    assert_eq!(last_local(&[first, extra, last]), before);
}

#[test]
fn long_chains_need_no_stack() {
    const LENGTH: usize = 50_000;
    let link = |this: usize| {
        let next = this + 1;
        format!("@v{this} = internal global ptr @v{next}\n!{this} = !{{!{next}}}\n")
    };
    let chain: String = (0..LENGTH).map(link).collect();
    let text = format!(
        "; --- a.ll\n@first = global ptr @v0\n!list = !{{!0}}\n{chain}\
         @v{LENGTH} = internal global i8 0\n!{LENGTH} = !{{}}\n"
    );
    let cx = Context::default();
    let Merged { module, .. } = merge(&cx, read_inputs(&cx, &text), TypeNames::First).unwrap();
    assert_eq!(module.globals.len(), LENGTH + 2);
    assert_eq!(module.nodes.count(), LENGTH + 1);
}
