//! The editor of modules: what its operations write, log and do to facts.

use std::sync::Arc;

use expect_test::{Expect, expect};
use pareir_ir::{
    AttrSet, Context, Global, GlobalId, Label, Module, ModuleEditor, SymbolChange, verify_module,
};

use crate::read;

const MODULE: &str = "
@narrow = private constant i32 7, align 4
@wide = private constant i32 7, align 8
@table = global ptr @wide
define void @callee() nounwind { ret void }
define void @twin() nounwind { ret void }
define ptr @caller() {
  call void @callee()
  ret ptr @narrow
}
define ptr @bystander() { ret ptr @wide }";

pub(crate) fn find(cx: &Context, module: &Module, name: &str) -> GlobalId {
    module.labels()[&Label::Name(cx.name(name))]
}

/// Checks the log of `edit`, that all facts are true after it, and that other bodies are not copied.
#[track_caller]
fn check(edit: impl FnOnce(&Context, &mut ModuleEditor), expected_log: Expect) -> String {
    let cx = Context::default();
    let original = read(&cx, MODULE);
    let mut module = original.clone();
    let changes = module.edit(&cx, |editor| {
        edit(&cx, editor);
        editor.refresh_facts();
        editor.changes().to_vec()
    });
    assert_eq!(verify_module(&cx, &module), []);
    for (id, old) in original.definitions() {
        if changes.iter().all(|change| change.symbol() != id) {
            assert!(Arc::ptr_eq(&old.body, &module.globals[id].definition().unwrap().body));
        }
    }

    let describe = |change: &SymbolChange| {
        let sign = match change {
            SymbolChange::Added(_) => '+',
            SymbolChange::Changed(_) => '~',
            SymbolChange::Removed(_) => '-',
        };
        format!("{sign}{}", module.globals[change.symbol()].label.text(&cx))
    };
    let mut log = Vec::from_iter(changes.iter().map(describe));
    log.dedup();
    expected_log.assert_eq(&log.join(" "));

    let mut text = Vec::new();
    pareir_text::write(&cx, &module, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn new_attributes_reach_the_callers() {
    let edit = |cx: &Context, editor: &mut ModuleEditor| {
        editor.set_attributes(&[find(cx, editor, "callee")], |_| AttrSet::EMPTY);
    };
    assert!(check(edit, expect!["~callee ~caller"]).contains("define void @callee() {"));
}

#[test]
fn the_end_of_an_edit_refreshes_facts() {
    let cx = Context::default();
    let mut module = read(&cx, MODULE);
    let callee = find(&cx, &module, "callee");
    module.edit(&cx, |editor| editor.set_attributes(&[callee], |_| AttrSet::EMPTY));
    assert_eq!(verify_module(&cx, &module), []);
}

#[test]
fn callers_learn_that_a_function_became_an_alias() {
    let edit = |cx: &Context, editor: &mut ModuleEditor| {
        editor.make_alias(find(cx, editor, "callee"), find(cx, editor, "twin"));
    };
    assert!(check(edit, expect!["~callee ~caller"]).contains("@callee = alias void (), ptr @twin"));
}

#[test]
fn a_replacement_reaches_code_and_data() {
    let edit = |cx: &Context, editor: &mut ModuleEditor| {
        let narrow = find(cx, editor, "narrow");
        let wide = find(cx, editor, "wide");
        editor.raise_alignment(narrow, editor.globals[wide].align);
        editor.replace_symbols(&[(wide, narrow)].into_iter().collect());
        editor.erase_symbols(&[wide]);
    };
    let text = check(edit, expect!["~narrow ~table ~bystander -wide ~caller"]);
    assert!(text.contains("@narrow = private constant i32 7, align 8"));
    assert!(!text.contains("@wide"));
}

#[test]
fn a_new_function_knows_its_own_name() {
    let edit = |cx: &Context, editor: &mut ModuleEditor| {
        let original = editor.globals[find(cx, editor, "caller")].clone();
        editor.add_function(Global { label: Label::Name(cx.name("copy")), ..original });
    };
    assert!(check(edit, expect!["+copy"]).contains("define ptr @copy()"));
}
