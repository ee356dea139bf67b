//! A function's blocks, and the names of its values.

use std::borrow::Cow;

use pareir_ir::{
    Attachment, Attachments, Bindings, Body, Context, DebugOp, Format, GlobalId, GlobalSlot, Inst,
    Label, LocalName, MdSlot, Metadata, Module, Numbering, Op, Table, Type, Value,
};

use super::printer::{Printer, Text};
use super::templates::Filling;

pub(super) struct CurrentFunction<'a> {
    pub(super) id: GlobalId,
    pub(super) body: &'a Body,
    pub(super) bindings: &'a Bindings,
    pub(super) metadata: Cow<'a, Table<MdSlot, Metadata>>,
    pub(super) numbering: Cow<'a, Numbering>,
}

impl<'a> CurrentFunction<'a> {
    pub(super) fn new(
        cx: &Context,
        module: &Module,
        id: GlobalId,
        body: &'a Body,
        bindings: &'a Bindings,
    ) -> Self {
        Self::with_numbering(cx, module, id, body, bindings, body.numbering())
    }

    pub(super) fn with_numbering(
        cx: &Context,
        module: &Module,
        id: GlobalId,
        body: &'a Body,
        bindings: &'a Bindings,
        numbering: Numbering,
    ) -> Self {
        let metadata = bindings.resolve_metadata(cx, &module.nodes, body);
        Self { id, body, bindings, metadata, numbering: Cow::Owned(numbering) }
    }
}

impl Text<'_> {
    #[inline]
    pub(super) fn local(&mut self, body: &Body, name: Option<LocalName>, number: u32) {
        match name {
            Some(name) => self.identifier(body.name(name)),
            None => self.int(number),
        }
    }
}

impl<'a> Printer<'a> {
    #[inline]
    pub(super) fn current(&self) -> &'a CurrentFunction<'a> {
        self.function.expect("only a body has values and slots")
    }

    pub(super) fn definition(&mut self) {
        self.definition_header();
        self.body();
    }

    pub(super) fn definition_header(&mut self) {
        let global = &self.module.globals[self.current().id];
        self.function_header(global, global.function().expect("a body belongs to a function"));
    }

    pub(super) fn body(&mut self) {
        let CurrentFunction { id, body, ref numbering, .. } = *self.current();
        let global = &self.module.globals[id];
        self.put(" {\n");
        for block in body.blocks() {
            let name = body.block(block).name;
            if block != body.entry() || name.is_some() {
                self.put_if(block != body.entry(), "\n");
                self.local(body, name, numbering.blocks[block]);
                self.put(":\n");
            }
            for inst in body.insts(block) {
                self.put("  ");
                self.put_if(
                    matches!(body.inst(inst).op, Op::Debug(DebugOp { call: None, .. })),
                    "  ",
                );
                self.statement(inst);
                self.put("\n");
            }
        }
        // A body that passes made is not the one that the directives describe.
        if let Some(read) = global.definition().filter(|read| std::ptr::eq(&*read.body, body)) {
            for directive in self.module.use_list_orders_for(read, Format::Text) {
                self.put("  uselistorder ");
                self.typed_value(directive.subject);
                self.use_list_order(&directive.order);
            }
        }
        self.put("}\n");
    }

    pub(super) fn statement(&mut self, inst: Inst) {
        let function = self.current();
        let data = function.body.inst(inst);
        if data.ty != Type::VOID {
            self.value(Value::Inst(inst));
            self.put(" = ");
        }
        self.instruction(data, function.body.operands(inst));
        if let Op::Debug(DebugOp { call: None, .. }) = data.op {
            return;
        }
        if let Some(location) = data.location {
            self.put(", !dbg ");
            self.reference(Filling::Metadata(location));
        }
        if data.attachments != Attachments::EMPTY {
            for &Attachment { kind, slot } in &self.cx[data.attachments] {
                self.put(", ");
                self.metadata_name(kind);
                self.put(" ");
                self.reference(Filling::Metadata(slot));
            }
        }
    }

    pub(super) fn value(&mut self, value: Value) {
        let CurrentFunction { body, numbering, .. } = self.current();
        let (name, number) = match value {
            Value::Inst(inst) => (body.inst(inst).name, numbering.insts[inst]),
            Value::Param(index) => {
                (body.params()[index as usize].name, numbering.params[index as usize])
            }
            Value::Block(block) => (body.block(block).name, numbering.blocks[block]),
            Value::Const(constant) => return self.constant(constant),
            Value::Metadata(slot) => return self.reference(Filling::Metadata(slot)),
        };
        self.put("%");
        self.local(body, name, number);
    }

    #[inline]
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.current().body.type_of(self.cx, value)
    }

    pub(super) fn typed_value(&mut self, value: Value) {
        let ty = self.type_of(value);
        self.ty(ty);
        self.put(" ");
        self.value(value);
    }

    #[inline]
    pub(super) fn typed_values(&mut self, values: &[Value]) {
        self.list(values.iter().copied(), Self::typed_value);
    }

    pub(super) fn slot_name(&mut self, slot: GlobalSlot) {
        let function = self.current();
        match function.bindings.global(slot) {
            Some(id) => self.symbol_name(id),
            None => {
                let name = self.cx[function.body.global_slots()[slot]].name;
                self.label("@", Label::Name(name.expect("an unbound slot has a name")));
            }
        }
    }
}
