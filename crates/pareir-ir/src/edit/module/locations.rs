//! Changes the debug information of a function, and none of its code.
//!
//! New nodes go into the bindings, so the body stays the same when lines move. Every slot of the
//! function must be bound.

use std::sync::Arc;

use super::{ModuleEditor, SymbolChange};
use crate::{GlobalId, Id, Inst, MdSlot, MdSlotData, Metadata, Shape, Table};

impl ModuleEditor<'_> {
    /// A new slot for `location`, which the function's next plan can use.
    pub fn add_location(&mut self, id: GlobalId, location: Metadata) -> MdSlot {
        self.log.push(SymbolChange::Changed(id));
        let definition = self.definition_mut(id);
        let body = Arc::make_mut(&mut definition.body);
        body.code_hash = Default::default();
        let slot = body.code.storage.metadata.push(MdSlotData::Bound(Shape::Opaque));
        let bound = Arc::make_mut(&mut definition.bindings).metadata.push(location);
        assert_eq!(slot.index(), bound.index(), "every slot is bound");
        slot
    }

    pub fn set_location(&mut self, id: GlobalId, inst: Inst, location: Metadata) {
        let slot = self.add_location(id, location);
        let body = Arc::make_mut(&mut self.definition_mut(id).body);
        body.code.storage.insts[inst].location = Some(slot);
    }

    /// Binds the function's slots to other nodes, each of the same shape as the present one.
    pub fn rebind_metadata(&mut self, id: GlobalId, metadata: Table<MdSlot, Metadata>) {
        self.log.push(SymbolChange::Changed(id));
        Arc::make_mut(&mut self.definition_mut(id).bindings).metadata = metadata;
    }
}
