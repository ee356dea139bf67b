//! Makes a new body from an old one.

mod chain;
mod finish;
mod helpers;
mod use_lists;

use std::ops::Deref;

use self::chain::{Chain, Links};
use self::use_lists::UseLists;
use crate::{
    Block, BlockData, Body, Code, Context, Inst, InstData, Label, LocalName, MdSlot, MdSlotData,
    Table, Use, Value,
};

/// Every id of the original body keeps its meaning until [`Editor::finish`], so analyses of that
/// body can guide the edit. Everything since a [`Checkpoint`] can be undone exactly.
pub struct Editor<'a> {
    pub cx: &'a Context,
    original: &'a Body,
    code: Code,
    blocks: Table<Block, EditedBlock>,
    block_order: Chain<Block>,
    block_links: Links<Block>,
    inst_links: Links<Inst>,
    uses: UseLists,
    log: Vec<Undo>,
}

struct EditedBlock {
    name: Option<LocalName>,
    address: Option<Label>,
    insts: Chain<Inst>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(Inst),
    After(Inst),
    Start(Block),
    /// The very end of a block: after its terminator, if it has one.
    End(Block),
}

/// A state that an editor can roll back to. It records how long every table was.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    log: usize,
    uses: usize,
    insts: usize,
    operands: usize,
    blocks: usize,
    globals: usize,
    metadata: usize,
    names: usize,
    name_bytes: usize,
}

enum Undo {
    Attached(Inst),
    Detached { inst: Inst, block: Block, before: Option<Inst> },
    Operand { at: Use, old: Value },
    Data { inst: Inst, old: InstData },
    AddedBlock(Block),
    ErasedBlock { block: Block, before: Option<Block> },
}

impl Deref for Editor<'_> {
    type Target = Code;

    fn deref(&self) -> &Code {
        &self.code
    }
}

impl<'a> Editor<'a> {
    /// Making an editor takes time in proportion to the body, so wait until something must change.
    pub fn new(cx: &'a Context, body: &'a Body) -> Self {
        let mut editor = Self {
            cx,
            original: body,
            code: body.code.clone_with_room(),
            blocks: Table::with_capacity(body.block_count()),
            block_order: Chain::default(),
            block_links: Links::with_len(body.block_count()),
            inst_links: Links::with_len(body.inst_count()),
            uses: UseLists::new(body),
            log: Vec::new(),
        };
        for block in body.blocks() {
            let &BlockData { name, address, .. } = body.block(block);
            editor.blocks.push(EditedBlock { name, address, insts: Chain::default() });
            editor.block_links.insert(&mut editor.block_order, block, None);
            body.insts(block).for_each(|inst| editor.attach(inst, block, None));
        }
        editor
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.block_links.iter(&self.block_order)
    }

    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.inst_links.iter(&self.blocks[block].insts)
    }

    /// The last instruction of `block`.
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self.blocks[block].insts.last
    }

    pub fn next(&self, inst: Inst) -> Option<Inst> {
        self.inst_links.next(inst)
    }

    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.block_links.next(block)
    }

    pub fn has_block(&self, block: Block) -> bool {
        self.block_links.contains(block)
    }

    pub fn block_of(&self, inst: Inst) -> Block {
        self.code.storage.insts[inst].block
    }

    pub fn is_erased(&self, inst: Inst) -> bool {
        !self.inst_links.contains(inst)
    }

    /// The present uses of a result, parameter or block, debug uses among them.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        self.uses.of(value, &self.code)
    }

    /// Whether anything but debug information uses a result, parameter or block.
    pub fn is_used(&self, value: Value) -> bool {
        self.uses.count_in_code(value) > 0
    }

    pub fn insert(&mut self, at: Position, data: InstData, operands: &[Value]) -> Inst {
        let (block, before) = self.locate(at);
        let inst = self.code.push_inst(data, block, operands);
        self.resize_side_tables();
        self.attach(inst, block, before);
        self.log.push(Undo::Attached(inst));
        self.uses.add_all(inst, &self.code);
        inst
    }

    /// Removes `inst`. By [`Self::finish`], no code may use its result. Debug information that
    /// does is told that the value is lost.
    pub fn erase(&mut self, inst: Inst) {
        self.take_out(inst);
        self.uses.remove_all(inst, &self.code);
    }

    pub fn move_to(&mut self, inst: Inst, to: Position) {
        self.assert_present(inst);
        let (block, before) = self.locate(to);
        if before != Some(inst) && (block, before) != (self.block_of(inst), self.next(inst)) {
            self.take_out(inst);
            self.attach(inst, block, before);
            self.log.push(Undo::Attached(inst));
        }
    }

    pub fn set_operand(&mut self, at: Use, value: Value) {
        self.assert_present(at.user);
        let old = *self.operand_mut(at);
        if old != value {
            self.uses.remove(at, &self.code);
            *self.operand_mut(at) = value;
            self.uses.add(at, &self.code);
            self.log.push(Undo::Operand { at, old });
        }
    }

    pub fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        self.assert_present(inst);
        if self.operands(inst) != operands {
            let first_operand = self.code.storage.operands.len() as u32;
            self.code.storage.operands.extend_from_slice(operands);
            self.resize_side_tables();
            let operand_count = operands.len() as u32;
            self.replace_data(inst, InstData { first_operand, operand_count, ..*self.inst(inst) });
        }
    }

    /// Changes fields of an instruction: its flags, location and so on. Its position and operands
    /// stay, even if `change` assigns a whole new value.
    pub fn update(&mut self, inst: Inst, change: impl FnOnce(&mut InstData)) {
        self.assert_present(inst);
        let old @ InstData { block, first_operand, operand_count, .. } = *self.inst(inst);
        let mut new = old;
        change(&mut new);
        let new = InstData { block, first_operand, operand_count, ..new };
        if new != old {
            self.replace_data(inst, new);
        }
    }

    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        while old != new
            && let Some(at) = self.uses.first(old, &self.code)
        {
            self.set_operand(at, new);
        }
    }

    /// Adds an empty block before another, or at the end.
    pub fn add_block(&mut self, name: Option<LocalName>, before: Option<Block>) -> Block {
        let block = self.blocks.push(EditedBlock { name, address: None, insts: Chain::default() });
        self.resize_side_tables();
        self.block_links.insert(&mut self.block_order, block, before);
        self.log.push(Undo::AddedBlock(block));
        block
    }

    /// Erases a block with its instructions. By the end, no branch or phi may name it.
    pub fn erase_block(&mut self, block: Block) {
        assert!(self.blocks[block].address.is_none(), "an address-taken block must stay");
        while let Some(inst) = self.terminator(block) {
            self.erase(inst);
        }
        self.log.push(Undo::ErasedBlock { block, before: self.block_links.next(block) });
        self.block_links.remove(&mut self.block_order, block);
    }

    /// A name for new instructions or blocks. Many may share it: `finish` numbers the repeats.
    pub fn add_name(&mut self, name: impl AsRef<[u8]>) -> LocalName {
        self.code.push_name(name.as_ref())
    }

    pub fn derive_metadata(&mut self, data: MdSlotData) -> MdSlot {
        assert!(!matches!(data, MdSlotData::Bound(_)), "only a reader binds metadata");
        self.code.storage.metadata.push(data)
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            log: self.log.len(),
            uses: self.uses.checkpoint(),
            insts: self.code.storage.insts.len(),
            operands: self.code.storage.operands.len(),
            blocks: self.blocks.len(),
            globals: self.code.globals.len(),
            metadata: self.code.storage.metadata.len(),
            names: self.code.storage.name_ends.len(),
            name_bytes: self.code.storage.name_bytes.len(),
        }
    }

    /// Undoes everything since `checkpoint`. Ids and checkpoints from since then mean nothing more.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for undo in self.log.split_off(checkpoint.log).into_iter().rev() {
            match undo {
                Undo::Attached(inst) => self.detach(inst),
                Undo::Detached { inst, block, before } => self.attach(inst, block, before),
                Undo::Operand { at, old } => *self.operand_mut(at) = old,
                Undo::Data { inst, old } => self.code.storage.insts[inst] = old,
                Undo::AddedBlock(block) => self.block_links.remove(&mut self.block_order, block),
                Undo::ErasedBlock { block, before } => {
                    self.block_links.insert(&mut self.block_order, block, before);
                }
            }
        }
        self.uses.roll_back(checkpoint.uses);
        self.code.storage.insts.truncate(checkpoint.insts);
        self.code.storage.operands.truncate(checkpoint.operands);
        self.blocks.truncate(checkpoint.blocks);
        self.code.globals.truncate(checkpoint.globals);
        self.code.storage.metadata.truncate(checkpoint.metadata);
        self.code.storage.name_ends.truncate(checkpoint.names);
        self.code.storage.name_bytes.truncate(checkpoint.name_bytes);
        self.resize_side_tables();
    }

    /// The block, and the instruction before which to insert.
    fn locate(&self, position: Position) -> (Block, Option<Inst>) {
        match position {
            Position::Before(inst) | Position::After(inst) => self.assert_present(inst),
            Position::Start(block) | Position::End(block) => {
                assert!(self.block_links.contains(block), "the block has been erased");
            }
        }
        match position {
            Position::Before(inst) => (self.block_of(inst), Some(inst)),
            Position::After(inst) => (self.block_of(inst), self.next(inst)),
            Position::Start(block) => (block, self.blocks[block].insts.first),
            Position::End(block) => (block, None),
        }
    }

    fn resize_side_tables(&mut self) {
        self.inst_links.resize(self.code.storage.insts.len());
        self.block_links.resize(self.blocks.len());
        self.uses.resize(&self.code, self.blocks.len());
    }

    fn assert_present(&self, inst: Inst) {
        assert!(!self.is_erased(inst), "the instruction has been erased");
    }

    fn attach(&mut self, inst: Inst, block: Block, before: Option<Inst>) {
        self.code.storage.insts[inst].block = block;
        self.inst_links.insert(&mut self.blocks[block].insts, inst, before);
    }

    fn detach(&mut self, inst: Inst) {
        let block = self.block_of(inst);
        self.inst_links.remove(&mut self.blocks[block].insts, inst);
    }

    /// Detaches `inst` so that a rollback puts it back.
    fn take_out(&mut self, inst: Inst) {
        self.log.push(Undo::Detached { inst, block: self.block_of(inst), before: self.next(inst) });
        self.detach(inst);
    }

    fn operand_mut(&mut self, at: Use) -> &mut Value {
        let range = self.inst(at.user).operand_range();
        &mut self.code.storage.operands[range][at.index as usize]
    }

    fn replace_data(&mut self, inst: Inst, new: InstData) {
        let old = *self.inst(inst);
        let uses_change =
            old.operand_range() != new.operand_range() || old.op.is_debug() != new.op.is_debug();
        if uses_change {
            self.uses.remove_all(inst, &self.code);
        }
        self.code.storage.insts[inst] = new;
        if uses_change {
            self.uses.add_all(inst, &self.code);
        }
        self.log.push(Undo::Data { inst, old });
    }
}
