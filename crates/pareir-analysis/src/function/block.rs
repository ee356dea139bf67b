//! One block, apart from the rest of its function.

use std::hash::Hash;

use pareir_ir::digest::{Annotations, InstParts, Operation, Policy};
use pareir_ir::{
    Attachment, Block, Body, Const, ConstKind, Context, Facts, FactsData, Flags, GlobalSlot, Id,
    Inst, MdSlot, Shape, Table, Type, Use, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Effects, Touch};

/// A block's code with everything that it refers to numbered in order of first use, so that an
/// edit to another block leaves it equal. Names and debug information are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockContent {
    pub insts: Vec<BlockInst>,
    /// The types of the values that come from other blocks, and of parameters.
    pub inputs: Vec<Type>,
    /// What the slots inside this block's constants stand for.
    pub symbols: Table<GlobalSlot, Facts>,
    pub metadata: Table<MdSlot, Shape>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BlockInst {
    pub operation: Operation,
    pub flags: Flags,
    pub operands: SmallVec<[BlockOperand; 3]>,
    pub attachments: SmallVec<[Attachment; 1]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlockOperand {
    /// A position in [`BlockContent::insts`].
    Result(u32),
    /// A position in [`BlockContent::inputs`].
    Input(u32),
    Const(Const),
    Block(u32),
    Metadata(MdSlot),
}

impl BlockContent {
    pub fn new(cx: &Context, body: &Body, block: Block) -> Self {
        let code: SmallVec<[_; 32]> =
            body.insts(block).filter(|&inst| !body.inst(inst).op.is_debug()).collect();
        let mut localizer = Localizer {
            cx,
            code: &code,
            inputs: FirstUses::new(),
            blocks: FirstUses::new(),
            symbols: FirstUses::new(),
            metadata: FirstUses::new(),
        };
        let insts = code.iter().map(|&inst| body.walk(inst, &mut localizer)).collect();
        let Localizer { inputs, symbols, metadata, .. } = &localizer;
        Self {
            insts,
            inputs: inputs.order.iter().map(|&value| body.type_of(cx, value)).collect(),
            symbols: symbols.order.iter().map(|&slot| body.global_slots()[slot]).collect(),
            metadata: metadata.order.iter().map(|&slot| body.shape(slot)).collect(),
        }
    }

    pub(crate) fn callee<'cx>(&self, cx: &'cx Context, call: &BlockInst) -> Option<&'cx FactsData> {
        let &BlockOperand::Const(callee) = call.operands.first()? else { return None };
        let ConstKind::Slot(slot) = cx[callee].kind else { return None };
        Some(&cx[self.symbols[slot]])
    }
}

/// The policy of block contents. It leaves out names and locations, and loosens each reference to
/// its number in order of first use.
struct Localizer<'a> {
    cx: &'a Context,
    /// The block's instructions, without debug information.
    code: &'a [Inst],
    inputs: FirstUses<Value>,
    blocks: FirstUses<Block>,
    symbols: FirstUses<GlobalSlot>,
    metadata: FirstUses<MdSlot>,
}

impl Localizer<'_> {
    fn constant(&mut self, constant: Const) -> Const {
        let cx = self.cx;
        cx.map_constant(constant, &mut |part| {
            let ConstKind::Slot(slot) = part.kind else { return None };
            Some(cx.constant(part.ty, ConstKind::Slot(self.symbols.renumber(slot))))
        })
    }
}

impl Policy for Localizer<'_> {
    type Key = BlockInst;

    #[inline]
    fn instruction(&mut self, parts: InstParts<'_>) -> BlockInst {
        let Annotations { flags, attachments, name: _, location: _ } = parts.annotations;
        let mut attachments = SmallVec::<[Attachment; 1]>::from_slice(&self.cx[attachments]);
        for attachment in &mut attachments {
            attachment.slot = self.metadata.renumber(attachment.slot);
        }
        let operands = SmallVec::with_capacity(parts.operands.len());
        BlockInst { operation: parts.operation, flags, operands, attachments }
    }

    #[inline]
    fn operand(&mut self, inst: &mut BlockInst, _: Use, operand: Value) {
        inst.operands.push(match operand {
            Value::Inst(used) if let Ok(position) = self.code.binary_search(&used) => {
                BlockOperand::Result(position as u32)
            }
            Value::Inst(_) | Value::Param(_) => BlockOperand::Input(self.inputs.number(operand)),
            Value::Block(block) => BlockOperand::Block(self.blocks.number(block)),
            Value::Metadata(slot) => BlockOperand::Metadata(self.metadata.renumber(slot)),
            Value::Const(constant) => BlockOperand::Const(self.constant(constant)),
        });
    }
}

/// Most blocks use so few things that a search is quicker than a table.
const MOST_SEARCHED: usize = 16;

struct FirstUses<Key> {
    order: SmallVec<[Key; MOST_SEARCHED]>,
    /// The numbers of the keys that are not searched for.
    later: FxHashMap<Key, u32>,
}

impl<Key: Copy + Eq + Hash> FirstUses<Key> {
    fn new() -> Self {
        Self { order: SmallVec::new(), later: FxHashMap::default() }
    }

    fn number(&mut self, key: Key) -> u32 {
        let next = self.order.len() as u32;
        let mut searched = self.order.iter().take(MOST_SEARCHED);
        let number = match searched.position(|&known| known == key) {
            Some(position) => position as u32,
            None if self.order.len() < MOST_SEARCHED => next,
            None => *self.later.entry(key).or_insert(next),
        };
        if number == next {
            self.order.push(key);
        }
        number
    }

    fn renumber(&mut self, key: Key) -> Key
    where
        Key: Id,
    {
        Key::from_index(self.number(key) as usize)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockSummary {
    pub instructions: u32,
    pub calls: u32,
    pub may_read_memory: bool,
    pub may_write_memory: bool,
}

impl BlockSummary {
    pub fn new(cx: &Context, content: &BlockContent) -> Self {
        let mut summary = Self::default();
        for inst in &content.insts {
            let op = inst.operation.op;
            let callee = content.callee(cx, inst).and_then(FactsData::signature);
            let touch = Effects::of_op(cx, op, callee).anywhere();
            summary.instructions += 1;
            summary.calls += u32::from(op.call().is_some());
            summary.may_read_memory |= touch.contains(Touch::READ);
            summary.may_write_memory |= touch.contains(Touch::WRITE);
        }
        summary
    }
}
