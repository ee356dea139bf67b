//! Builds a body front to back.

use std::ops::Deref;

use la_arena::{Arena, IdxRange};

use super::storage::{Contents, Storage};
use crate::{
    Block, BlockData, Body, Code, Facts, GlobalSlot, Id, Inst, InstData, LocalName, MdSlot,
    MdSlotData, Param, Table, Target, Value,
};

const LARGE_BODY_INSTS: usize = 1 << 14;

/// Builds a body for a reader, or for code that writes a function from nothing. An operand may name
/// a block or an instruction that comes later: ids count up from zero in the order of pushing.
pub struct BodyBuilder {
    body: Body,
}

impl Deref for BodyBuilder {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

impl BodyBuilder {
    pub fn new(target: Target, facts: Facts) -> Self {
        let storage = Storage::Own(Contents::default());
        let code = Code { target, facts, globals: Table::default(), storage };
        Self { body: Body { code, blocks: Arena::new(), code_hash: Default::default() } }
    }

    /// Starts on another function, keeping the memory and making room for `expected_insts`.
    pub fn restart(&mut self, facts: Facts, expected_insts: usize) {
        let code = &mut self.body.code;
        code.facts = facts;
        code.storage.params.clear();
        code.storage.insts.truncate(0);
        code.storage.operands.clear();
        code.globals.truncate(0);
        code.storage.metadata.truncate(0);
        code.storage.name_bytes.clear();
        code.storage.name_ends.clear();
        code.storage.insts.reserve(expected_insts);
        code.storage.operands.reserve(expected_insts * 2);
        self.body.blocks.clear();
    }

    /// The name must be new to this body.
    pub fn push_name(&mut self, name: &[u8]) -> LocalName {
        self.body.code.push_name(name)
    }

    pub fn push_param(&mut self, param: Param) -> Value {
        self.body.code.storage.params.push(param);
        Value::Param(self.body.code.storage.params.len() as u32 - 1)
    }

    pub fn push_global(&mut self, facts: Facts) -> GlobalSlot {
        self.body.code.globals.push(facts)
    }

    pub fn push_metadata(&mut self, data: MdSlotData) -> MdSlot {
        self.body.code.storage.metadata.push(data)
    }

    pub fn push_block(&mut self, name: Option<LocalName>) -> Block {
        let next = Inst::from_index(self.inst_count());
        self.body.blocks.alloc(BlockData { name, address: None, insts: IdxRange::new(next..next) })
    }

    /// Adds to the block that was pushed last.
    #[inline]
    pub fn push_inst(&mut self, data: InstData, operands: &[Value]) -> Inst {
        let block = Block::from_index(self.block_count() - 1);
        let inst = self.body.code.push_inst(data, block, operands);
        let insts = &mut self.body.blocks[block].insts;
        *insts = IdxRange::new_inclusive(insts.start()..=inst);
        inst
    }

    pub fn set_operand(&mut self, inst: Inst, index: usize, value: Value) {
        let range = self.inst(inst).operand_range();
        self.body.code.storage.operands[range][index] = value;
    }

    /// The body so far, with no spare capacity.
    pub fn build(&self) -> Body {
        Self { body: self.body.clone() }.into_body()
    }

    /// The body so far. The builder needs a [`Self::restart`] afterwards.
    pub fn take(&mut self) -> Body {
        // A copy has no spare capacity, but a large one takes longer than that is worth.
        if self.inst_count() < LARGE_BODY_INSTS {
            return self.build();
        }
        std::mem::replace(self, Self::new(self.target, self.facts)).into_body()
    }

    pub(crate) fn into_body(mut self) -> Body {
        self.body.code.storage.share();
        self.body
    }

    pub(crate) fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}
