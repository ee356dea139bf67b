use std::fs;
use std::path::PathBuf;

use expect_test::{expect, expect_file};
use pareir_ir::{Context, Label};
use pareir_text::{FunctionPrinter, ReadError, Scope, read, read_function, write};

fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../test-data/reader")
}

fn samples() -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    let samples: Vec<_> = paths
        .filter(|path| path.extension().unwrap() == "ll")
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect();
    assert!(!samples.is_empty());
    samples
}

fn round_trip(text: impl AsRef<[u8]>) -> Result<String, ReadError> {
    let cx = Context::default();
    let text = text.as_ref();
    // Unoptimized code needs more stack for the deepest nesting than a test's thread has.
    static POOL: std::sync::LazyLock<rayon::ThreadPool> = std::sync::LazyLock::new(|| {
        rayon::ThreadPoolBuilder::new().stack_size(8 << 20).build().unwrap()
    });
    POOL.install(|| {
        let mut written = Vec::new();
        write(&cx, &read(&cx, text)?, &mut written).unwrap();
        Ok(String::from_utf8_lossy(&written).into_owned())
    })
}

#[test]
fn samples_print_as_their_goldens_which_read_back_unchanged() {
    for (path, text) in samples() {
        let written = round_trip(&text).unwrap_or_else(|error| panic!("{path:?}:{error}"));
        expect_file![path.with_extension("expected")].assert_eq(&written);
        assert_eq!(round_trip(&written).unwrap(), written, "{path:?}");
    }
}

#[test]
fn spacing_comments_and_line_endings_mean_nothing() {
    for (path, text) in samples() {
        let (_first_line, code) = text.split_once('\n').unwrap();
        let variants = [
            code.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            code.replace('\n', " "),
            code.replace('\n', " ; \"} {(\n\n\t"),
            code.replace('\n', " /* \"}; */\n"),
            code.replace(" = ", "\n=\n"),
            format!("\u{feff}{}", code.trim_end()),
        ];
        for (index, variant) in variants.iter().enumerate() {
            assert_eq!(round_trip(variant), round_trip(&text), "variant {index} of {path:?}");
        }
    }
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let inputs = fs::read_to_string(folder().join("errors.txt")).unwrap();
    let shown = inputs.split("---\n").map(|input| {
        let error = round_trip(input).expect_err(input);
        format!("{error}\n{}\n{:>2$}\n", error.source_line, "^", error.column)
    });
    expect_file![folder().join("errors.expected")].assert_eq(&shown.collect::<Vec<_>>().join("\n"));
}

#[test]
fn damaged_text_is_an_error_or_reads_back_stably() {
    let mut random = fastrand::Rng::with_seed(1);
    for (_, text) in samples() {
        let words: Vec<&str> = text.split_inclusive([' ', '\n', '(', ')', ',']).collect();
        for _ in 0..300 {
            let mut damaged = words.clone();
            let at = random.usize(..words.len());
            match random.u8(..4) {
                0 => damaged.truncate(at),
                1 => _ = damaged.remove(at),
                2 => damaged.insert(at, words[random.usize(..words.len())]),
                _ => damaged[at] = words[random.usize(..words.len())],
            }
            if let Ok(written) = round_trip(damaged.concat()) {
                assert_eq!(round_trip(&written).as_ref(), Ok(&written), "{}", damaged.concat());
            }
        }
    }
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let nest = |open: &str, core: &str, close: &str, depth| {
        format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
    };
    let chain = |depth: usize, link: fn(usize) -> String| {
        (0..depth).map(link).collect::<String>() + &format!("%t{depth} = type {{}}")
    };
    let inputs = |depth| {
        [
            format!("@g = external global {}", nest("[1 x ", "i8", "]", depth)),
            format!("@g = external global {}", nest("", "i8", "*", depth)),
            format!("@g = global i64 {}", nest("add (i64 1, i64 ", "1", ")", depth)),
            format!("!0 = {}", nest("!{", "", "}", depth)),
            format!("!0 = {}", nest("!DILocation(scope: ", "!0", ")", depth)),
            chain(depth, |at| format!("%t{at} = type {{ %t{} }}\n", at + 1)),
        ]
    };
    for input in inputs(250) {
        assert!(round_trip(&input).is_ok(), "{input}");
    }
    for input in inputs(20_000) {
        assert!(round_trip(&input).unwrap_err().message.contains("limit of 256"));
    }
}

#[test]
fn a_large_text_reads_the_same_wherever_it_is_cut() {
    let function = |index| format!("define ptr @f{index}() {{\n  ret ptr @f0\n}}\n");
    let clean: String = (0..20_000).map(function).collect();
    let with_false_starts = clean.replace("ptr @", "ptr\n@");
    assert_eq!(round_trip(&with_false_starts).unwrap(), round_trip(&clean).unwrap());
}

#[test]
fn one_opaque_pointer_makes_all_opaque() {
    expect![[r#"

        declare void @f(ptr, ptr)
    "#]]
    .assert_eq(&round_trip("declare void @f(i8*, ptr)").unwrap());
}

#[test]
fn with_no_pointer_spelled_the_compiler_decides_the_dialect() {
    let cx = Context::default();
    for (compiler, is_typed) in
        [("Debian clang version 14.0.6", true), ("clang version 16.0", false)]
    {
        let text = format!("declare void @f()\n!llvm.ident = !{{!0}}\n!0 = !{{!\"{compiler}\"}}");
        assert_eq!(cx[read(&cx, text.as_bytes()).unwrap().target].typed_pointers, is_typed);
    }
}

#[test]
fn only_a_module_from_llvm_23_gets_its_spellings() {
    let first_line = |rest: &str| {
        let written = round_trip(format!("@g = global half 1.0\n{rest}")).unwrap();
        written.trim_start().lines().next().unwrap().to_owned()
    };
    let made_by = |compiler| format!("!llvm.ident = !{{!0}}\n!0 = !{{!\"{compiler}\"}}");
    let old = [String::new(), made_by("clang version 22.1.8"), made_by("Apple clang version 26.0")];
    for rest in old {
        assert_eq!(first_line(&rest), "@g = global half 0xH3C00", "{rest}");
    }
    let new = [
        made_by("Debian clang version 23.1.0"),
        "define float @f() { ret float 0.1 }".to_owned(),
        "declare void @f() memory(read, target_mem: none)".to_owned(),
    ];
    for rest in new {
        assert_eq!(first_line(&rest), "@g = global half f0x3C00", "{rest}");
    }
}

#[test]
fn a_replacement_is_read_against_its_module() {
    let cx = Context::default();
    let text = "@jump = global ptr blockaddress(@f, %out)
        define void @f() { br label %out out: ret void } attributes #0 = { cold }";
    let mut module = read(&cx, text.as_bytes()).unwrap();
    let scope = Scope::new(&cx, &module);
    let error =
        |text: &str| read_function(&cx, &module, &scope, text.as_bytes()).unwrap_err().message;
    let errors = [
        error("define void @g() { ret void }"),
        error("define i8 @f() { ret i8 0 }"),
        error("define void @f() #1 { ret void }"),
        error("define void @f() { ret void }"),
    ];
    expect![[r#"
        `@g` is not defined
        a replacement must keep the symbol's type, `void ()`
        `#1` is not defined
        block `%out` must stay: its address is taken"#]]
    .assert_eq(&errors.join("\n"));

    let new = b"define void @f() #0 { store i8 0, ptr @jump br label %out out: unreachable }";
    let (id, global) = read_function(&cx, &module, &scope, new).unwrap();
    assert_eq!(scope.symbol(Label::Name(cx.name("f"))), Some(id));
    module.globals[id] = global;
    let body = &module.globals[id].definition().unwrap().body;
    expect![[r#"
        define void @f() #0 {
          store i8 0, ptr @jump
          br label %out

        out:
          unreachable
        }
    "#]]
    .assert_eq(&FunctionPrinter::new(&cx, &module, &scope, id, body).function());
}

const UNKNOWN_ATTRIBUTE_IN_TWO_GROUPS: &str = "
    @g = global i8 0 #0 #3
    define void @f() #0 #1 { call void @f() nounwind #0 call void @f() #0 #1 ret void }
    attributes #0 = { novel }
    attributes #1 = { cold }
    attributes #3 = { other(1) }";

#[test]
fn an_unknown_attribute_is_always_written_in_a_group() {
    let written = round_trip(UNKNOWN_ATTRIBUTE_IN_TWO_GROUPS).unwrap();
    expect![[r#"

        @g = global i8 0 #2

        define void @f() #4 {
          call void @f() #5
          call void @f() #4
          ret void
        }

        attributes #0 = { novel }
        attributes #1 = { cold }
        attributes #2 = { novel other(1) }
        attributes #3 = { other(1) }
        attributes #4 = { novel cold }
        attributes #5 = { nounwind novel }
    "#]]
    .assert_eq(&written);
    assert_eq!(round_trip(&written).unwrap(), written);
}

#[test]
fn a_single_function_names_the_groups_of_its_unknown_attributes() {
    let cx = Context::default();
    let module = read(&cx, UNKNOWN_ATTRIBUTE_IN_TWO_GROUPS.as_bytes()).unwrap();
    let scope = Scope::new(&cx, &module);
    let id = scope.symbol(Label::Name(cx.name("f"))).unwrap();
    let body = &module.globals[id].definition().unwrap().body;
    let written = FunctionPrinter::new(&cx, &module, &scope, id, body).function();
    expect![[r#"
        define void @f() #0 cold {
          call void @f() #0 nounwind
          call void @f() #0 cold
          ret void
        }
    "#]]
    .assert_eq(&written);
    read_function(&cx, &module, &scope, written.as_bytes()).unwrap();
}
