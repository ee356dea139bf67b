//! The verifier of modules, on modules that were damaged behind the editor's back.

use std::sync::Arc;

use expect_test::{Expect, expect};
use pareir_ir::{
    Bindings, ConstKind, Context, GlobalId, GlobalKind, Label, Linkage, Module, verify_module,
};

use crate::module_editor::find;
use crate::read;

const MODULE: &str = "
@data = global i32 7
@table = global ptr @data
@first = alias void (), ptr @callee
@second = alias void (), ptr @first
declare void @external()
define void @callee() { ret void }
define ptr @caller() {
  call void @callee()
  ret ptr @data
}";

/// `damage` gets the symbol named `name`.
#[track_caller]
fn check(name: &str, damage: impl FnOnce(&Context, &mut Module, GlobalId), expected: Expect) {
    let cx = Context::default();
    let mut module = read(&cx, MODULE);
    assert_eq!(verify_module(&cx, &module), []);
    let id = find(&cx, &module, name);
    damage(&cx, &mut module, id);
    let lines = verify_module(&cx, &module).into_iter().map(|found| {
        let name = module.globals[found.symbol].label.text(&cx);
        format!("@{name}: {}", found.fault.describe(&cx, &module))
    });
    expected.assert_eq(&Vec::from_iter(lines).join("; "));
}

fn bindings(module: &mut Module, id: GlobalId) -> &mut Bindings {
    Arc::make_mut(&mut module.globals[id].definition_mut().unwrap().bindings)
}

fn point_alias_at(cx: &Context, module: &mut Module, alias: GlobalId, name: &str) {
    let target = find(cx, module, name);
    let address = cx.constant(module.globals[target].pointer_type, ConstKind::Global(target));
    module.globals[alias].kind = GlobalKind::Alias(address);
}

#[test]
fn erased_symbol_in_use() {
    check(
        "data",
        |cx, module, id| module.edit(cx, |editor| editor.erase_symbols(&[id])),
        expect![
            "@table: it uses `@data`, which was erased; @caller: it uses `@data`, which was erased"
        ],
    );
}

#[test]
fn duplicate_name() {
    check(
        "table",
        |cx, module, id| module.globals[id].label = Label::Name(cx.name("data")),
        expect!["@data: an earlier symbol has the same name"],
    );
}

#[test]
fn unbound_slots() {
    check(
        "caller",
        |_, module, id| bindings(module, id).globals.truncate(1),
        expect!["@caller: its body and its bindings do not have the same slots"],
    );
    check(
        "caller",
        |_, module, id| bindings(module, id).globals.values_mut()[0] = None,
        expect!["@caller: its body and its bindings do not have the same slots"],
    );
}

#[test]
fn outdated_facts() {
    check(
        "callee",
        |_, module, id| module.globals[id].linkage = Linkage::Weak,
        expect![
            "@callee: its body has outdated facts about the function itself; @caller: its body has outdated facts about `@callee`"
        ],
    );
}

#[test]
fn alias_of_a_declaration() {
    check(
        "first",
        |cx, module, id| point_alias_at(cx, module, id, "external"),
        expect!["@first: it is an alias of `@external`, which is only declared"],
    );
}

#[test]
fn cycle_of_aliases() {
    check(
        "first",
        |cx, module, id| point_alias_at(cx, module, id, "second"),
        expect![
            "@first: it is an alias that leads into a cycle of aliases; @second: it is an alias that leads into a cycle of aliases"
        ],
    );
}
