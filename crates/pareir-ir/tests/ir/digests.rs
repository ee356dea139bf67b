//! Digests depend on content, on all of it, and on nothing else.

use std::collections::HashMap;

use pareir_ir::digest::Digest;
use pareir_ir::{Context, GlobalKind, Module};

use crate::read;

type DigestOf = fn(&Context, &Module) -> Option<Digest>;

/// The digest of `text`, which must be the same in a context that has handed out other ids.
fn stable_digest(text: &str, digest_of: DigestOf) -> Digest {
    let [first, second] = [0, 7].map(|unrelated_ids| {
        let cx = Context::default();
        for number in 0..unrelated_ids {
            cx.name(number.to_string());
            cx.int(cx.int_type(number + 99), 1);
        }
        digest_of(&cx, &read(&cx, text)).expect("nothing is nested too deeply")
    });
    assert_eq!(first, second, "{text}");
    first
}

/// Each of `edits`, a text and its replacement, must give `text` a digest that no other gives it.
fn check_all_differ(text: &str, edits: &[(&str, &str)], digest_of: DigestOf) {
    let mut known = HashMap::from([(stable_digest(text, digest_of), "no edit")]);
    for &(old, new) in edits {
        let digest = stable_digest(&text.replace(old, new), digest_of);
        assert_eq!(known.insert(digest, new), None, "`{old}` to `{new}`");
    }
}

fn first_body(cx: &Context, module: &Module) -> Option<Digest> {
    let (_, definition) = module.definitions().next()?;
    Digest::of_body(cx, &definition.body)
}

fn first_initializer(cx: &Context, module: &Module) -> Option<Digest> {
    let initializer = module.globals.values().find_map(|global| match &global.kind {
        GlobalKind::Variable(variable) => variable.initializer,
        _ => None,
    });
    Digest::of_initializer(cx, module, initializer?)
}

fn first_attachment(cx: &Context, module: &Module) -> Option<Digest> {
    let &(_, metadata) = module.globals.values().find_map(|global| global.attachments.first())?;
    Digest::of_metadata(cx, module, metadata)
}

const FUNCTION: &str = "
    %pair = type { i32, i32 }
    declare void @callee(i32)
    define i32 @f(ptr %p, i32 %x, i32 %y) {
    entry:
      %field = getelementptr %pair, ptr %p, i64 0, i32 1
      %value = load i32, ptr %field, align 4, !range !0
      %sum = add i32 %value, %x
      %small = icmp ult i32 %sum, 100
      br i1 %small, label %then, label %exit
    then:
      call void @callee(i32 %sum)
      br label %exit
    exit:
      ret i32 %sum
    }
    !0 = !{i32 0, i32 50}";

#[test]
fn every_change_to_a_body_changes_its_digest() {
    let edits = [
        ("add i32", "mul i32"),
        ("add i32", "add nsw i32"),
        ("icmp ult", "icmp slt"),
        ("load i32", "load volatile i32"),
        ("align 4", "align 2"),
        ("%value, %x", "%value, %y"),
        ("ret i32 %sum", "ret i32 %value"),
        ("100", "101"),
        ("i64 0", "i32 0"),
        ("label %then, label %exit", "label %exit, label %then"),
        ("%small", "%tiny"),
        ("then", "otherwise"),
        ("{ i32, i32 }", "{ i64, i32 }"),
        ("call void", "tail call void"),
        ("@callee(i32 %sum)", "@callee(i32 noundef %sum)"),
        ("@callee(i32)", "@callee(i32) nounwind"),
        ("@callee", "@other"),
        ("define i32", "define internal i32"),
        (", !range !0", ""),
        ("i32 50", "i32 51"),
        ("%pair = type", "target triple = \"aarch64-linux-gnu\"\n%pair = type"),
    ];
    check_all_differ(FUNCTION, &edits, first_body);
}

#[test]
fn the_place_of_a_body_in_its_module_is_no_part_of_its_digest() {
    let moved = format!("@unrelated = global i8 0\n{}", FUNCTION.replace("!0", "!7"));
    assert_eq!(stable_digest(&moved, first_body), stable_digest(FUNCTION, first_body));
}

#[test]
fn an_initializer_covers_its_constants_and_the_names_of_its_symbols() {
    let text = "@table = global { i8, [2 x i8], ptr } { i8 1, [2 x i8] c\"ab\", ptr @target }
        @target = external global i8";
    let edits = [
        ("i8 1", "i8 3"),
        ("i8 1", "i8 undef"),
        ("\"ab\"", "\"ba\""),
        ("@target", "@other"),
        ("ptr @target", "ptr null"),
        ("ptr @target", "ptr getelementptr (i8, ptr @target, i64 1)"),
    ];
    check_all_differ(text, &edits, first_initializer);
    let moved = format!("@unrelated = external global i8\n{text}");
    assert_eq!(stable_digest(&moved, first_initializer), stable_digest(text, first_initializer));
}

#[test]
fn metadata_covers_the_nodes_that_it_reaches_but_not_their_numbers() {
    let text = "@variable = global i8 0, !note !0
        !0 = distinct !{!0, !1}
        !1 = !{!\"text\", i32 5, !0}";
    let edits = [
        ("text", "other"),
        ("i32 5", "i32 6"),
        ("!1 = ", "!1 = distinct "),
        ("!{!0, !1}", "!{!1, !0}"),
        ("5, !0}", "5, null}"),
    ];
    check_all_differ(text, &edits, first_attachment);
    let renumbered = text.replace("!0", "!9");
    assert_eq!(stable_digest(&renumbered, first_attachment), stable_digest(text, first_attachment));
}
