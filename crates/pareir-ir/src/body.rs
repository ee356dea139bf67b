//! A function's code, independent of its position in a module.

pub(crate) mod bindings;
mod builder;
pub(crate) mod cfg;
mod code;
pub(crate) mod dominators;
pub(crate) mod facts;
mod hash;
pub(crate) mod instruction;
pub(crate) mod shape;
pub(crate) mod slots;
pub(crate) mod storage;
pub(crate) mod uses;

use std::ops::Deref;

use la_arena::{Arena, Idx, IdxRange};

pub use self::builder::BodyBuilder;
pub(crate) use self::code::room_for;
pub use self::code::{
    Attachment, Code, GlobalSlot, Inst, InstData, LocalName, MdSlot, MdSlotData, Param, Value,
};
use self::hash::CodeHash;
use self::storage::Contents;
use crate::{Facts, Id, Label, Op, Table, Target, Type};

pub type Block = Idx<BlockData>;

/// An immutable function body. It is compact: ids count up in the order of the text, so
/// comparing two instructions' ids says which comes first, and equal code is an equal value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body {
    pub(crate) code: Code,
    pub(crate) blocks: Arena<BlockData>,
    pub(crate) code_hash: CodeHash,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockData {
    pub name: Option<LocalName>,
    /// How `blockaddress` constants refer to this block, if any does. Such a block must stay.
    pub address: Option<Label>,
    pub(crate) insts: IdxRange<InstData>,
}

impl Deref for Body {
    type Target = Code;

    #[inline]
    fn deref(&self) -> &Code {
        &self.code
    }
}

impl Body {
    pub fn entry(&self) -> Block {
        Block::from_index(0)
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        (0..self.blocks.len()).map(Block::from_index)
    }

    #[inline]
    pub fn block(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }

    #[inline]
    pub fn insts(&self, block: Block) -> IdxRange<InstData> {
        self.blocks[block].insts.clone()
    }

    pub fn all_insts(&self) -> impl DoubleEndedIterator<Item = Inst> + ExactSizeIterator + use<> {
        (0..self.inst_count()).map(Inst::from_index)
    }

    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.code.storage.insts[inst].block
    }

    /// The last instruction of `block`, which a verified body's blocks all have.
    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        Inst::from_index(self.blocks[block].insts.end().index() - 1)
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.insts(block).take_while(|&inst| self.inst(inst).op == Op::Phi)
    }

    /// The pad that `block` starts with, if it is entered by unwinding.
    pub fn pad(&self, block: Block) -> Option<Inst> {
        let first = self.insts(block).find(|&inst| {
            let op = self.inst(inst).op;
            op != Op::Phi && !op.is_debug_record()
        });
        first.filter(|&inst| self.inst(inst).op.is_pad())
    }

    /// The first instruction after the phis and the pad. A `catchswitch` block has none.
    pub fn first_insertion_point(&self, block: Block) -> Option<Inst> {
        let pad = self.pad(block);
        self.insts(block).find(|&inst| self.inst(inst).op != Op::Phi && Some(inst) > pad)
    }

    /// The number that each unnamed parameter, block and result has in text.
    pub fn numbering(&self) -> Numbering {
        let mut next = 0..;
        let mut number = |unnamed: bool| if unnamed { next.next().unwrap_or(0) } else { 0 };
        let params =
            self.code.storage.params.iter().map(|param| number(param.name.is_none())).collect();
        let mut blocks = Table::filled(self.block_count(), 0);
        let mut insts = Table::filled(self.inst_count(), 0);
        for block in self.blocks() {
            blocks[block] = number(self.block(block).name.is_none());
            for inst in self.insts(block) {
                let data = self.inst(inst);
                insts[inst] = number(data.name.is_none() && data.ty != Type::VOID);
            }
        }
        Numbering { params, blocks, insts }
    }

    pub fn address_taken_blocks(&self) -> impl Iterator<Item = (Block, Label)> {
        self.blocks.iter().filter_map(|(block, data)| Some((block, data.address?)))
    }

    /// Records that `blockaddress` constants call `block` by `label`.
    pub fn mark_address_taken(&mut self, block: Block, label: Label) {
        self.blocks[block].address = Some(label);
    }

    /// `target` must lay types out as the present one does.
    pub fn set_target(&mut self, target: Target) {
        self.code.target = target;
    }

    /// A copy for a function whose attributes changed.
    pub fn with_own_facts(&self, facts: Facts) -> Self {
        let mut copy = self.clone();
        copy.code.facts = facts;
        copy
    }

    /// Whether the two bodies differ in nothing but the facts of their slots.
    pub fn has_same_code(&self, other: &Self) -> bool {
        let Code { target, facts, globals, storage } = &self.code;
        *facts == other.facts
            && *target == other.target
            && globals.len() == other.globals.len()
            && *storage == other.storage
            && self.blocks == other.blocks
    }

    /// Updates what the body knows about a symbol whose declaration changed.
    pub fn set_facts(&mut self, slot: GlobalSlot, facts: Facts) {
        self.code.globals[slot] = facts;
    }

    /// For a change that touches a body all over and moves nothing, such as renaming its types.
    pub fn parts_mut(&mut self) -> BodyParts<'_> {
        self.code_hash = CodeHash::default();
        let Code { facts, storage, .. } = &mut self.code;
        let Contents { params, insts, operands, metadata, .. } = &mut **storage;
        let insts = insts.values_mut();
        BodyParts { facts, params, insts, operands, metadata: metadata.values_mut() }
    }
}

/// See [`Body::parts_mut`].
pub struct BodyParts<'a> {
    pub facts: &'a mut Facts,
    pub params: &'a mut [Param],
    pub insts: &'a mut [InstData],
    pub operands: &'a mut [Value],
    pub metadata: &'a mut [MdSlotData],
}

/// See [`Body::numbering`]. Entries of named things mean nothing.
#[derive(Clone, Default)]
pub struct Numbering {
    pub params: Vec<u32>,
    pub blocks: Table<Block, u32>,
    pub insts: Table<Inst, u32>,
}
