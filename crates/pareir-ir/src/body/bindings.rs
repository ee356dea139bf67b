//! What ties a body's slots to a module.

use std::borrow::Cow;

use crate::{
    Code, Const, ConstKind, Context, GlobalId, GlobalSlot, Location, MdSlot, MdSlotData, Metadata,
    Nodes, Table, Value,
};

/// The symbol or metadata behind each slot. Function passes never see bindings, so bindings can
/// change without any pass running again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bindings {
    /// `None` for an intrinsic that the module calls without declaring it. Slots that passes
    /// added lie past the end; both are known by the name in their facts.
    pub globals: Table<GlobalSlot, Option<GlobalId>>,
    /// Slots that passes derived lie past the end.
    pub metadata: Table<MdSlot, Metadata>,
    /// The `uselistorder` directives of the body as it was read. They must go when it changes.
    pub use_list_orders: Vec<UseListOrder<Value>>,
}

/// A `uselistorder` directive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UseListOrder<Subject> {
    pub subject: Subject,
    pub order: Box<[u32]>,
}

impl Bindings {
    #[inline]
    pub fn global(&self, slot: GlobalSlot) -> Option<GlobalId> {
        *self.globals.get(slot)?
    }

    /// `constant` with the module's symbols in place of the slots that are bound.
    pub fn in_module(&self, cx: &Context, constant: Const) -> Const {
        cx.map_constant(constant, &mut |part| {
            let ConstKind::Slot(slot) = part.kind else { return None };
            Some(cx.constant(part.ty, ConstKind::Global(self.global(slot)?)))
        })
    }

    /// The metadata of every slot of `body`, the derived ones included.
    pub fn resolve_metadata(
        &self,
        cx: &Context,
        nodes: &Nodes,
        body: &Code,
    ) -> Cow<'_, Table<MdSlot, Metadata>> {
        let mut resolved = Cow::Borrowed(&self.metadata);
        for slot in &body.metadata_slots().values()[self.metadata.len()..] {
            let location = |slot: MdSlot| Location::read(cx, nodes, resolved[slot]);
            let metadata = match *slot {
                MdSlotData::Bound(_) => unreachable!("derived slots come after all bound ones"),
                MdSlotData::Literal(content) => content,
                MdSlotData::MergedLocation(first, second) => location(first)
                    .zip(location(second))
                    .map_or(resolved[first], |(a, b)| a.merge(b, cx, nodes).to_metadata(cx)),
                MdSlotData::LineZero(of) => location(of).map_or(resolved[of], |location| {
                    Location { line: 0, column: 0, ..location }.to_metadata(cx)
                }),
            };
            resolved.to_mut().push(metadata);
        }
        resolved
    }
}
