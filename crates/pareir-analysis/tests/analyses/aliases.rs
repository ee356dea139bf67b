use expect_test::{Expect, expect};
use pareir_analysis::Aliases;
use pareir_ir::{Context, Inst};

use crate::with_function;

/// Each line of `text` that ends in `; ?` is asked how it touches what `%probe` loads.
fn check(text: &str, expected: Expect) {
    let cx = Context::default();
    let lines = text.lines().filter(|line| line.starts_with("  "));
    let answers = with_function(&cx, text, |body, _| {
        let aliases = Aliases::new(&cx, body);
        let is_probe =
            |&inst: &Inst| body.inst(inst).name.is_some_and(|name| body.name(name) == b"probe");
        let range = aliases.range_of(body.all_insts().find(is_probe).unwrap()).unwrap();
        let answer = |(inst, line): (Inst, &str)| {
            let touch =
                ["no", "read", "write", "both"][usize::from(aliases.touch(inst, range).bits())];
            Some(format!("{touch}: {}\n", line.strip_suffix(" ; ?")?.trim()))
        };
        body.all_insts().zip(lines).filter_map(answer).collect::<String>()
    });
    expected.assert_eq(&answers);
}

#[test]
fn objects_and_offsets() {
    check(
        "@g = global [4 x i32] zeroinitializer
@h = global i32 0
@same = alias i32, ptr @g
define void @f(ptr %p, ptr noalias %own, i64 %i, i1 %c) {
  %probe = load i32, ptr getelementptr (i8, ptr @g, i64 4)
  %slot = alloca i32
  %any = getelementptr i32, ptr @g, i64 %i
  %neither = select i1 %c, ptr @h, ptr %slot
  %either = select i1 %c, ptr @h, ptr %any
  %fresh = call noalias ptr @make()
  store i32 0, ptr @g ; ?
  store i64 0, ptr @g ; ?
  store i8 0, ptr getelementptr ([4 x i32], ptr @g, i64 0, i64 2) ; ?
  store i32 0, ptr %any ; ?
  store i32 0, ptr @same ; ?
  store i32 0, ptr %p ; ?
  store i32 0, ptr %own ; ?
  store i32 0, ptr %fresh ; ?
  store i32 0, ptr %neither ; ?
  store i32 0, ptr %either ; ?
  store atomic i32 0, ptr @h release, align 4 ; ?
  call void @llvm.memcpy.p0.p0.i64(ptr @g, ptr %any, i64 4, i1 false) ; ?
  ret void
}
declare ptr @make()
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)",
        expect![[r#"
            no: store i32 0, ptr @g
            write: store i64 0, ptr @g
            no: store i8 0, ptr getelementptr ([4 x i32], ptr @g, i64 0, i64 2)
            write: store i32 0, ptr %any
            write: store i32 0, ptr @same
            write: store i32 0, ptr %p
            no: store i32 0, ptr %own
            no: store i32 0, ptr %fresh
            no: store i32 0, ptr %neither
            write: store i32 0, ptr %either
            both: store atomic i32 0, ptr @h release, align 4
            read: call void @llvm.memcpy.p0.p0.i64(ptr @g, ptr %any, i64 4, i1 false)
        "#]],
    );
}

#[test]
fn only_an_escaped_slot_can_be_reached_from_elsewhere() {
    let with = |usage: &str| {
        format!(
            "define void @f(ptr %p) {{
  %slot = alloca [2 x i32]
  %second = getelementptr i32, ptr %slot, i64 1
  %probe = load i32, ptr %slot
  {usage}
  %loaded = load ptr, ptr %p
  store i32 0, ptr %loaded ; ?
  call void @use(ptr %p) ; ?
  ret void
}}
declare void @use(ptr)"
        )
    };
    for kept in ["nocapture", "captures(none)", "captures(address)"] {
        check(
            &with(&format!("call void @use(ptr {kept} %second)")),
            expect![[r#"
            no: store i32 0, ptr %loaded
            no: call void @use(ptr %p)
        "#]],
        );
    }
    for escape in [
        "store ptr %second, ptr %p",
        "%number = ptrtoint ptr %second to i64",
        "call void @use(ptr %second)",
        "call void @use(ptr captures(ret: provenance) %second)",
        "call void @use(ptr null) [ \"deopt\"(ptr %second) ]",
    ] {
        check(
            &with(escape),
            expect![[r#"
            write: store i32 0, ptr %loaded
            both: call void @use(ptr %p)
        "#]],
        );
    }
}

#[test]
fn call_attributes() {
    check(
        "define void @f(ptr %p, ptr noalias %own) {
  %probe = load i32, ptr %p
  call void @use(ptr %own) ; ?
  call void @use(ptr %own) memory(argmem: readwrite, inaccessiblemem: write) ; ?
  call void @use(ptr %own) memory(read, argmem: readwrite) ; ?
  call void @use(ptr %own) memory(errnomem: write) ; ?
  call void @use(ptr %own) argmemonly ; ?
  call void @use(ptr readonly %p) argmemonly ; ?
  call void @use(ptr %p) writeonly ; ?
  call void @use(ptr %p) inaccessiblememonly ; ?
  call void @pure(ptr %p) ; ?
  call void @pure(ptr byval(i32) %p) ; ?
  call void @pure(ptr %p) [ \"deopt\"() ] ; ?
  call void @pure(ptr %p) #0 ; ?
  ret void
}
declare void @use(ptr) nosync
declare void @pure(ptr) readnone
attributes #0 = { fromthefuture }",
        expect![[r#"
            both: call void @use(ptr %own)
            no: call void @use(ptr %own) memory(argmem: readwrite, inaccessiblemem: write)
            read: call void @use(ptr %own) memory(read, argmem: readwrite)
            write: call void @use(ptr %own) memory(errnomem: write)
            no: call void @use(ptr %own) argmemonly
            read: call void @use(ptr readonly %p) argmemonly
            write: call void @use(ptr %p) writeonly
            no: call void @use(ptr %p) inaccessiblememonly
            no: call void @pure(ptr %p)
            read: call void @pure(ptr byval(i32) %p)
            both: call void @pure(ptr %p) [ "deopt"() ]
            both: call void @pure(ptr %p) #0
        "#]],
    );
}

#[test]
fn type_tags() {
    let accesses = "define void @f(ptr %p, ptr %q) {
  %probe = load i32, ptr %p, !tbaa !10
  store i32 0, ptr %q, !tbaa !10 ; ?
  store i32 0, ptr %q, !tbaa !11 ; ?
  store i32 0, ptr %q, !tbaa !12 ; ?
  store i32 0, ptr %q, !tbaa !13 ; ?
  store i32 0, ptr %q, !tbaa !14 ; ?
  store i32 0, ptr %q, !tbaa !15 ; ?
  ret void
}
!0 = !{!\"root\"}
!5 = !{!\"another root\"}";
    // The first member of a pair against itself, the second, int, float, char and a foreign type.
    let plain = r#"
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!6 = !{!"foreign", !5, i64 0}
!10 = !{!4, !2, i64 0}
!11 = !{!4, !2, i64 4}
!12 = !{!2, !2, i64 0}
!13 = !{!3, !3, i64 0}
!14 = !{!1, !1, i64 0}
!15 = !{!6, !6, i64 0}"#;
    let sized = r#"
!1 = !{!0, i64 1, !"char"}
!2 = !{!1, i64 4, !"int"}
!3 = !{!1, i64 4, !"float"}
!4 = !{!1, i64 8, !"pair", !2, i64 0, i64 4, !2, i64 4, i64 4}
!6 = !{!5, i64 4, !"foreign"}
!10 = !{!4, !2, i64 0, i64 4}
!11 = !{!4, !2, i64 4, i64 4}
!12 = !{!2, !2, i64 0, i64 4}
!13 = !{!3, !3, i64 0, i64 4}
!14 = !{!1, !1, i64 0, i64 4}
!15 = !{!6, !6, i64 0, i64 4}"#;
    for types in [plain, sized] {
        check(
            &format!("{accesses}{types}"),
            expect![[r#"
            write: store i32 0, ptr %q, !tbaa !10
            no: store i32 0, ptr %q, !tbaa !11
            write: store i32 0, ptr %q, !tbaa !12
            no: store i32 0, ptr %q, !tbaa !13
            write: store i32 0, ptr %q, !tbaa !14
            write: store i32 0, ptr %q, !tbaa !15
        "#]],
        );
    }
}
