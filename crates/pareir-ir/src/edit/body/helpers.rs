//! Common edits, which hide the differences between dialects.

use crate::{
    CastOp, ConstKind, Editor, Facts, FactsData, InstData, MdSlot, MdSlotData, Op, Position,
    Signature, Type, Value,
};

impl Editor<'_> {
    pub fn pointer_to(&self, pointee: Type, space: u32) -> Type {
        self.cx[self.target].pointer_to(self.cx, pointee, space)
    }

    /// `pointer` as the pointer type `ty` of the same address space. Only typed pointers need an
    /// instruction for that.
    pub fn cast_pointer(&mut self, at: Position, pointer: Value, ty: Type) -> Value {
        if self.type_of(self.cx, pointer) == ty {
            return pointer;
        }
        Value::Inst(self.insert(at, InstData::new(Op::Cast(CastOp::BitCast), ty), &[pointer]))
    }

    /// The address of a function, which the module will declare unless it has one of this name.
    pub fn declare_function(&mut self, name: &str, signature: Signature) -> Value {
        let cx = self.cx;
        let name = cx.name(name);
        let known = self.code.globals.iter().find(|&(_, &facts)| cx[facts].name == Some(name));
        let slot = known.map(|(slot, _)| slot).unwrap_or_else(|| {
            let pointer = self.pointer_to(cx[signature].ty, cx[self.target].layout.program_space);
            self.code.globals.push(cx.intern(&FactsData::declaration(cx, name, signature, pointer)))
        });
        Value::Const(cx.constant(cx[self.code.globals[slot]].pointer_type, ConstKind::Slot(slot)))
    }

    /// Adds a slot, which [`ModuleEditor::bind_next_slots`](crate::ModuleEditor::bind_next_slots)
    /// ties to a symbol.
    pub fn add_slot(&mut self, facts: Facts) {
        self.code.globals.push(facts);
    }

    /// The location for one instruction that does the work of instructions at both of these.
    pub fn merge_locations(&mut self, a: Option<MdSlot>, b: Option<MdSlot>) -> Option<MdSlot> {
        let (a, b) = a.zip(b)?;
        Some(if a == b { a } else { self.derive_metadata(MdSlotData::MergedLocation(a, b)) })
    }
}
