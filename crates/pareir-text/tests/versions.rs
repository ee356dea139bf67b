//! Reading and writing one version of a module after another, without the unchanged bodies.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use pareir_ir::{Context, Module};
use pareir_text::{KnownBodies, WrittenBodies, read, read_in_parts, write, write_again};

const FIRST: &str = r#"
%pair = type { i32, i32 }
@.str.1 = private constant [2 x i8] c"a\00"
@.str.2 = private constant [2 x i8] c"b\00"
declare void @log(ptr, ptr)
define i32 @f(ptr %p) {
  call void @log(ptr @.str.1, ptr @.str.2) #0, !own !2 ; @.str.1 "
  call void asm "mov #0, !1 @log", ""()
  %q = getelementptr %pair, ptr %p, i64 1
  %v = load i32, ptr %q, !range !1, !own !3
  ret i32 %v
}
attributes #0 = { nounwind }
!1 = !{i32 0, i32 9}
!2 = distinct !{}
!3 = distinct !{}
"#;

/// Takes each version as a session does, and holds it to a reader and a writer that keep nothing.
#[derive(Default)]
struct Follower {
    cx: Context,
    known: KnownBodies,
    written: WrittenBodies,
}

impl Follower {
    fn follow(&mut self, text: &str) -> Result<Module, String> {
        let cx = &self.cx;
        let fresh = read(cx, text.as_bytes()).map_err(|error| error.to_string());
        let module = read_in_parts(cx, text.as_bytes(), &|_| {}, Some(&mut self.known));
        let module = module.map_err(|error| error.to_string());
        assert_eq!(module.as_ref().err(), fresh.as_ref().err());
        let (module, fresh) = (module?, fresh?);
        assert_eq!(module.dialect, fresh.dialect);
        for ((_, ours), (_, expected)) in module.definitions().zip(fresh.definitions()) {
            assert!(ours.body == expected.body && ours.bindings == expected.bindings, "{text}");
        }

        let (mut ours, mut expected) = (Vec::new(), Vec::new());
        write_again(cx, &module, &mut self.written, &mut ours).unwrap();
        write(cx, &fresh, &mut expected).unwrap();
        assert_eq!(String::from_utf8_lossy(&ours), String::from_utf8_lossy(&expected));
        Ok(module)
    }
}

/// Whether the last function of `second` is not parsed after `first`.
fn is_recognized(first: &str, second: &str) -> bool {
    let mut follower = Follower::default();
    let [first, second] = [first, second].map(|text| {
        let module = follower.follow(text).unwrap();
        module.definitions().last().unwrap().1.body.clone()
    });
    Arc::ptr_eq(&first, &second)
}

#[test]
fn a_function_is_recognized_whatever_the_numbering() {
    let in_code_only =
        FIRST.replace("#0,", "#4,").replace("#0 =", "#4 =").replace("mov #4", "mov #0");
    for second in [
        FIRST.to_owned(),
        FIRST.replace("@.str.2", "@.str.3"),
        FIRST.replace("!2", "!20"),
        FIRST.replace("own !2", "own !x").replace("own !3", "own !2").replace("!x", "!3"),
        FIRST.replace("ptr @.str.1, ptr @.str.2", "ptr @.str.2, ptr @.str.1"),
        format!("%new = type {{}}\n@new = global i8 0\n{FIRST}"),
        in_code_only,
    ] {
        assert!(is_recognized(FIRST, &second), "{second}");
    }
}

#[test]
fn quotes_around_the_name_of_a_debug_intrinsic_mean_nothing() {
    let plain = "declare void @llvm.dbg.value(metadata, metadata, metadata)
        define void @f() {
          call void @llvm.dbg.value(metadata i32 0, metadata !0, metadata !DIExpression())
          ret void
        }
        !0 = distinct !{}";
    assert!(is_recognized(plain, &plain.replace("@llvm.dbg.value", "@\"llvm.dbg.value\"")));
}

#[test]
fn whatever_can_change_a_body_has_it_parsed() {
    for (old, new) in [
        ("{ i32, i32 }", "{ i64, i32 }"),
        ("nounwind", "cold"),
        ("i32 9", "i32 8"),
        ("@log(ptr, ptr)", "@log(ptr, ptr) cold"),
        ("@log(", "@other("),
        ("ptr @.str.2", "ptr @.str.1"),
        ("own !3", "own !2"),
        ("mov #0", "mov #1"),
        ("!1 @log", "!2 @log"),
        ("%pair = ", "target triple = \"wasm32\"\n%pair = "),
    ] {
        assert!(!is_recognized(FIRST, &FIRST.replace(old, new)), "{new}");
    }
}

#[test]
fn a_reference_that_lost_its_target_is_an_error_and_forgets_nothing() {
    let mut follower = Follower::default();
    let body = |module: Module| module.definitions().next().unwrap().1.body.clone();
    let first = body(follower.follow(FIRST).unwrap());
    for gone in ["!3 = ", "@.str.2 = ", "%pair = "] {
        let error = follower.follow(&FIRST.replace(gone, ";")).unwrap_err();
        assert!(error.contains("is not defined"), "{error}");
    }
    assert!(Arc::ptr_eq(&first, &body(follower.follow(FIRST).unwrap())));
}

#[test]
fn what_reaches_past_a_body_is_worked_out_anew() {
    let in_place = FIRST.replace("own !3", "own !{!3}");
    assert!(!is_recognized(&in_place, &in_place.replace("!3", "!4")));

    let variable = "define void @f(ptr %p) {
          #dbg_declare(ptr %p, !DILocalVariable(scope: !0, type: !1), !DIExpression(), !0)
          ret void
        }
        !0 = distinct !{}
        !1 = !DIBasicType(size: 32)";
    assert!(!is_recognized(variable, &variable.replace("32", "64")));

    let address = "define void @g() { br label %1 1: ret void }
        define ptr @f() { ret ptr blockaddress(@g, %1) }";
    assert!(!is_recognized(address, address));

    let new_spelling = "define float @f() { ret float f0x3F800000 }";
    assert!(!is_recognized(new_spelling, new_spelling));
}

#[test]
fn every_sample_follows_itself_and_a_shifted_copy() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data/reader");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut follower = Follower::default();
    let mut followed = 0;
    for path in paths.filter(|path| path.extension().unwrap() == "ll") {
        let text = fs::read_to_string(path).unwrap();
        for version in [&text, &text, &format!("@shift = global i8 0\n{text}")] {
            followed += follower.follow(version).unwrap().definitions().count();
        }
    }
    assert!(followed > 30, "only {followed} functions");
}
