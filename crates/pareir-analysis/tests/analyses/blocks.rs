use expect_test::expect;
use pareir_analysis::{BlockContent, BlockSummary};
use pareir_ir::{Block, Context, Id};

use crate::with_function;

/// The content of a block `last` that has `code` and follows a block that has `earlier`.
fn content(cx: &Context, earlier: &str, code: &str) -> BlockContent {
    let text = format!(
        "define void @f(ptr %p, i32 %a, i32 %b) {{
           {earlier}
           %shared = add i32 %a, 1
           br label %last
         last:
           {code}
           br label %last
         }}
         declare void @unknown()
         declare void @other()
         declare void @pure() memory(none)
         declare void @reads() memory(argmem: read)
         declare void @writes() writeonly
         !0 = !{{i32 0, i32 2}}
         !1 = !{{i32 0, i32 3}}"
    );
    with_function(cx, &text, |body, _| BlockContent::new(cx, body, Block::from_index(1)))
}

#[test]
fn content_changes_only_with_the_block() {
    let cx = &Context::default();
    let code = "%v = load i32, ptr %p, !range !0\n sub i32 %v, %shared\n call void @unknown()";
    let original = content(cx, "", code);
    assert_eq!(original, content(cx, "load i32, ptr %p, !range !1\n call void @other()", code));
    assert_eq!(original, content(cx, "", &code.replace("%v", "%renamed")));
    for (old, new) in [("!0", "!1"), ("%v, %shared", "%shared, %v"), ("@unknown", "@other")] {
        assert_ne!(original, content(cx, "", &code.replace(old, new)), "{new}");
    }
    assert_ne!(content(cx, "", "sub i32 %a, %a"), content(cx, "", "sub i32 %a, %b"));
}

#[test]
fn summaries() {
    let cx = &Context::default();
    let summarize = |code| {
        let BlockSummary { instructions, calls, may_read_memory, may_write_memory } =
            BlockSummary::new(cx, &content(cx, "", code));
        let effects = [(may_read_memory, " reads"), (may_write_memory, " writes")];
        let effects: String =
            effects.iter().filter_map(|&(holds, word)| holds.then_some(word)).collect();
        format!("{code}: {instructions} {calls}{effects}\n")
    };
    let blocks = [
        "add i32 %a, %b",
        "load i32, ptr %p",
        "load volatile i32, ptr %p",
        "store i32 0, ptr %p",
        "store atomic i32 0, ptr %p release, align 4",
        "call void @unknown()",
        "call void @unknown() memory(read)",
        "call void @pure()",
        "call void @pure() [ \"deopt\"() ]",
        "call void @reads()",
        "call void @writes()",
        "call void %p()",
    ];
    expect![[r#"
        add i32 %a, %b: 2 0
        load i32, ptr %p: 2 0 reads
        load volatile i32, ptr %p: 2 0 reads writes
        store i32 0, ptr %p: 2 0 writes
        store atomic i32 0, ptr %p release, align 4: 2 0 reads writes
        call void @unknown(): 2 1 reads writes
        call void @unknown() memory(read): 2 1 reads
        call void @pure(): 2 1
        call void @pure() [ "deopt"() ]: 2 1 reads writes
        call void @reads(): 2 1 reads
        call void @writes(): 2 1 writes
        call void %p(): 2 1 reads writes
    "#]]
    .assert_eq(&blocks.map(summarize).concat());
}
