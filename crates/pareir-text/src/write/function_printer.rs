//! Prints one function, or pieces of it.

use std::borrow::Cow;

use pareir_ir::{
    Body, Context, GlobalId, Inst, MdSlot, Metadata, Module, Numbering, Table, Type, Value,
};

use super::body::CurrentFunction;
use super::printer::Printer;
use super::type_text;
use crate::Scope;

pub struct FunctionPrinter<'a> {
    cx: &'a Context,
    module: &'a Module,
    scope: &'a Scope,
    function: CurrentFunction<'a>,
}

impl<'a> FunctionPrinter<'a> {
    /// `body` is that of the definition `id`, or one that passes made from it.
    pub fn new(
        cx: &'a Context,
        module: &'a Module,
        scope: &'a Scope,
        id: GlobalId,
        body: &'a Body,
    ) -> Self {
        let bindings = &module.globals[id].definition().expect("this is a definition").bindings;
        Self { cx, module, scope, function: CurrentFunction::new(cx, module, id, body, bindings) }
    }

    /// Takes no time, for a caller that keeps the body's `numbering` and resolved `metadata`.
    pub fn prepared(
        cx: &'a Context,
        module: &'a Module,
        scope: &'a Scope,
        id: GlobalId,
        body: &'a Body,
        numbering: &'a Numbering,
        metadata: &'a Table<MdSlot, Metadata>,
    ) -> Self {
        let bindings = &module.globals[id].definition().expect("this is a definition").bindings;
        let numbering = Cow::Borrowed(numbering);
        let metadata = Cow::Borrowed(metadata);
        let function = CurrentFunction { id, body, bindings, metadata, numbering };
        Self { cx, module, scope, function }
    }

    pub fn function(&self) -> String {
        self.print(|printer| printer.definition())
    }

    pub fn instruction(&self, inst: Inst) -> String {
        self.print(|printer| printer.statement(inst))
    }

    /// The text of `value` as an operand, without its type: `%x`, `@g`, `42`.
    pub fn value(&self, value: Value) -> String {
        self.print(|printer| printer.value(value))
    }

    pub fn ty(&self, ty: Type) -> String {
        type_text(self.cx, ty)
    }

    fn print(&self, print: impl FnOnce(&mut Printer)) -> String {
        let mut printer = Printer::new(self.cx, self.module, &self.scope.group_numbers, Vec::new());
        printer.inside(&self.function, print);
        String::from_utf8_lossy(&printer.into_bytes()).into_owned()
    }
}
