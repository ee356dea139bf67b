//! Which memory accesses can touch the same bytes.

mod escapes;
mod origin;
mod type_tags;

use std::cell::OnceCell;

use pareir_ir::{
    AttrKind, AttrSet, Body, Context, FactsKind, Inst, Intrinsic, Op, SignatureData, Value,
};

use self::escapes::Escapes;
use self::origin::{Object, Origin};
pub use self::type_tags::TypeTag;
use crate::function::effects::{is_memory_routine, is_understood};
use crate::{Effects, Sizes, Touch};

/// Bytes around a pointer, within the object that it points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryRange {
    pub pointer: Value,
    /// The offset of the first byte; `None` if there is no limit.
    pub start: Option<i64>,
    /// The offset after the last byte; `None` if there is no limit.
    pub end: Option<i64>,
    pub tag: Option<TypeTag>,
}

impl MemoryRange {
    /// All that can be reached from `pointer`.
    pub fn around(pointer: Value) -> Self {
        Self { pointer, start: None, end: None, tag: None }
    }
}

/// Answers questions about one body, and works out only what they need.
///
/// Where two pointers are offsets from the same value, an answer holds for one evaluation of that
/// value: not between two rounds of a loop that changes it.
pub struct Aliases<'a> {
    cx: &'a Context,
    body: &'a Body,
    sizes: Sizes<'a>,
    escapes: OnceCell<Escapes>,
}

impl<'a> Aliases<'a> {
    pub fn new(cx: &'a Context, body: &'a Body) -> Self {
        Self { cx, body, sizes: Sizes::new(cx, body.target), escapes: OnceCell::new() }
    }

    /// What a load or a store touches.
    pub fn range_of(&self, inst: Inst) -> Option<MemoryRange> {
        let cx = self.cx;
        let data = self.body.inst(inst);
        let (pointer, ty) = match (data.op, self.body.operands(inst)) {
            (Op::Load(_), &[pointer]) => (pointer, data.ty),
            (Op::Store(_), &[value, pointer]) => (pointer, self.body.type_of(cx, value)),
            _ => return None,
        };
        let end = self.sizes.stored_size_of(ty).and_then(|bytes| bytes.try_into().ok());
        Some(MemoryRange { pointer, start: Some(0), end, tag: TypeTag::of(cx, self.body, inst) })
    }

    pub fn may_overlap(&self, a: MemoryRange, b: MemoryRange) -> bool {
        if a.tag.zip(b.tag).is_some_and(|(a, b)| !a.may_alias(b, self.cx)) {
            return false;
        }
        let from_a = Origin::of(self, a.pointer);
        let from_b = Origin::of(self, b.pointer);
        if from_a.root == from_b.root {
            let precedes =
                |end: Option<i64>, start| end.zip(start).is_some_and(|(end, start)| end <= start);
            return !precedes(from_a.shift(a.end), from_b.shift(b.start))
                && !precedes(from_b.shift(b.end), from_a.shift(a.start));
        }
        let objects_a = from_a.objects(self);
        let objects_b = from_b.objects(self);
        objects_a.iter().any(|&a| objects_b.iter().any(|&b| self.may_be_one_object(a, b)))
    }

    /// How `inst` may touch `range`.
    pub fn touch(&self, inst: Inst, range: MemoryRange) -> Touch {
        let cx = self.cx;
        let body = self.body;
        let mut effects = Effects::of(cx, body, inst);
        if self.may_synchronize(inst, effects) {
            effects.elsewhere = Touch::all();
        }
        if (effects.operands | effects.elsewhere).is_empty() {
            return Touch::empty();
        }
        let touch = match self.range_of(inst) {
            _ if body.inst(inst).op.call().is_some() => self.touch_by_call(inst, effects, range),
            Some(own) if effects.elsewhere.is_empty() && !self.may_overlap(own, range) => {
                Touch::empty()
            }
            _ => effects.anywhere(),
        };
        if touch.contains(Touch::WRITE) && self.is_constant(range) {
            touch - Touch::WRITE
        } else {
            touch
        }
    }

    fn touch_by_call(&self, call: Inst, effects: Effects, range: MemoryRange) -> Touch {
        let objects = Origin::of(self, range.pointer).objects(self);
        let is_private = effects.elsewhere.is_empty()
            || objects.iter().all(|&object| self.is_private(object))
                && !self.may_return_twice(call);
        let mut touch = if is_private { Touch::empty() } else { effects.elsewhere };
        for (position, &argument) in self.body.arguments(self.cx, call).iter().enumerate() {
            let ty = self.cx.scalar_type(self.body.type_of(self.cx, argument));
            if self.cx.address_space(ty).is_some()
                && self.may_overlap(self.range_of_argument(call, position), range)
            {
                touch |= effects.operands & self.allowed_through(call, position);
            }
        }
        touch
    }

    /// Whether `inst` is a call that may hand memory to or from another thread, whatever it touches
    /// itself. An ordered load counts as a write in a callee's attributes.
    fn may_synchronize(&self, inst: Inst, effects: Effects) -> bool {
        let has = |kind| self.views(inst).any(|view| view.function.has(self.cx, kind));
        self.body.inst(inst).op.call().is_some()
            && self
                .body
                .intrinsic(self.cx, inst)
                .is_none_or(|intrinsic| intrinsic == Intrinsic::Other)
            && !has(AttrKind::NoSync)
            && (effects.anywhere().contains(Touch::WRITE) || has(AttrKind::Convergent))
    }

    fn may_return_twice(&self, call: Inst) -> bool {
        (self.views(call)).any(|view| view.function.has(self.cx, AttrKind::ReturnsTwice))
    }

    fn range_of_argument(&self, call: Inst, position: usize) -> MemoryRange {
        let cx = self.cx;
        let arguments = self.body.arguments(self.cx, call);
        let around = MemoryRange::around(arguments[position]);
        match arguments.get(2) {
            Some(length) if is_memory_routine(cx, self.body, call) => {
                let end = length
                    .as_const()
                    .and_then(|constant| cx.unsigned_value(constant)?.try_into().ok());
                MemoryRange { start: Some(0), end, tag: TypeTag::of(cx, self.body, call), ..around }
            }
            _ => around,
        }
    }

    fn allowed_through(&self, call: Inst, position: usize) -> Touch {
        if is_memory_routine(self.cx, self.body, call) {
            return if position == 0 { Touch::WRITE } else { Touch::READ };
        }
        let attributes = self.attributes_of_argument(call, position);
        attributes.fold(Touch::all(), |touch, set| {
            if set.has(self.cx, AttrKind::ByVal) {
                Touch::READ
            } else {
                touch & Touch::allowed_by(self.cx, set)
            }
        })
    }

    /// What the callee and the call say about an argument, if that can be trusted.
    fn attributes_of_argument(&self, call: Inst, position: usize) -> impl Iterator<Item = AttrSet> {
        let data = self.body.inst(call).op.call().map(|data| &self.cx[data]);
        let trusted = data.is_some_and(|data| is_understood(self.cx, data, self.callee(call)));
        self.views(call)
            .filter(move |_| trusted)
            .filter_map(move |view| view.params.get(position).copied())
    }

    fn callee(&self, call: Inst) -> Option<&'a SignatureData> {
        Some(&self.cx[self.body.callee(self.cx, call)?.signature()?])
    }

    /// The callee's signature, and the call's own.
    fn views(&self, call: Inst) -> impl Iterator<Item = &'a SignatureData> + use<'a> {
        let own = self.body.inst(call).op.call().map(|data| &self.cx[data].signature);
        self.callee(call).into_iter().chain(own)
    }

    fn may_be_one_object(&self, a: Object, b: Object) -> bool {
        use Object::*;
        match (a, b) {
            (Unknown, _) | (_, Unknown) => true,
            (Local(_) | Global(_), Local(_) | Global(_)) => a == b,
            (Local(_), Incoming) | (Incoming, Local(_)) => false,
            (local @ Local(_), Published) | (Published, local @ Local(_)) => {
                !self.is_private(local)
            }
            _ => true,
        }
    }

    /// Whether `object` can be reached only through pointers that are visibly derived from it.
    fn is_private(&self, object: Object) -> bool {
        let Object::Local(address) = object else { return false };
        !self.escapes.get_or_init(|| Escapes::new(self)).contains(address)
    }

    fn is_constant(&self, range: MemoryRange) -> bool {
        Origin::of(self, range.pointer).objects(self).iter().all(|object| match *object {
            Object::Global(slot) => {
                self.cx[self.body.global_slots()[slot]].kind
                    == FactsKind::Variable { constant: true }
            }
            _ => false,
        })
    }
}
