//! Edits to the control-flow graph.

use pareir_ir::{self as ir, Editor, InstData, Op, Position};
use rustc_hash::FxHashMap;

use super::{Attempt, Edits, Operand};
use crate::view::{Block, Instruction, Value};

/// A block that the function has, or one that an edit made.
#[derive(Clone, Copy, Debug)]
pub struct BlockRef<'f>(Operand<'f>);

impl<'f> From<Block<'f>> for BlockRef<'f> {
    fn from(Block { function, id }: Block<'f>) -> Self {
        Self(Value { function, id: ir::Value::Block(id) }.into())
    }
}

/// For [`Edits::set_operand`] on a branch.
impl<'f> From<BlockRef<'f>> for Operand<'f> {
    fn from(block: BlockRef<'f>) -> Self {
        block.0
    }
}

impl<'f> Edits<'f> {
    /// The block at which the function starts.
    pub fn entry(&self) -> BlockRef<'f> {
        BlockRef(self.operand(Ok(ir::Value::Block(self.original.entry()))))
    }

    /// Adds an empty block at the end. It needs a terminator by the end of the pass. `name` can be
    /// empty, and gets a suffix if it is taken.
    pub fn add_block(&mut self, name: &str) -> BlockRef<'f> {
        let made = self.attempt("add a block", None, |edits| {
            let name = edits.local_name(name)?;
            Ok(ir::Value::Block(edits.editor().add_block(name, None)))
        });
        BlockRef(self.result(made))
    }

    /// Moves `first` and all after it to a new block, which is returned. The old block ends in a
    /// branch to that, until you [build](Self::at_end) another terminator there.
    pub fn split_block(&mut self, first: Instruction<'f>, name: &str) -> BlockRef<'f> {
        let made = self.attempt("split a block before", Some(first), |edits| {
            let first = edits.inst_of(first)?;
            let name = edits.local_name(name)?;
            let editor = edits.editor();
            let op = editor.inst(first).op;
            if op == Op::Phi || op.is_pad() {
                return Err("it must stay at the start of its block".into());
            }
            Ok(ir::Value::Block(split(editor, first, name)))
        });
        BlockRef(self.result(made))
    }

    /// Removes a block with its instructions. By the end of the pass, nothing may branch to it.
    pub fn erase_block(&mut self, block: impl Into<BlockRef<'f>>) {
        self.attempt("erase a block", None, |edits| {
            let block = edits.block_of(block)?;
            let mut taken = edits.original.address_taken_blocks();
            if block == edits.original.entry() || taken.any(|(taken, _)| taken == block) {
                return Err("it is the entry, or its address is taken".into());
            }
            let insts = Vec::from_iter(edits.editor().insts(block));
            edits.erased.extend(insts);
            edits.has_changed_edges = true;
            edits.editor().erase_block(block);
            Ok(())
        });
    }

    /// Has `phi` take `value` when it is reached `from` that block. The entries for edges that the
    /// pass removes go by themselves.
    pub fn add_incoming(
        &mut self,
        phi: impl Into<Operand<'f>>,
        value: impl Into<Operand<'f>>,
        from: impl Into<BlockRef<'f>>,
    ) {
        self.attempt("add an entry to a `phi`", None, |edits| {
            let phi = edits.id_of(phi)?;
            let value = edits.id_of(value)?;
            let from = edits.block_of(from)?;
            let editor = edits.editor();
            let is_phi =
                |&inst: &ir::Inst| editor.inst(inst).op == Op::Phi && !editor.is_erased(inst);
            let phi = phi.as_inst().filter(is_phi).ok_or("it is no `phi`")?;
            let operands = [editor.operands(phi), &[value, ir::Value::Block(from)]].concat();
            editor.set_operands(phi, &operands);
            edits.touched.push(phi);
            Ok(())
        });
    }

    /// A block that is still there.
    pub(super) fn block_of<'a>(&mut self, block: impl Into<BlockRef<'a>>) -> Attempt<ir::Block> {
        let block = self.id_of(block.into().0)?.as_block().expect("it names a block");
        if self.editor().has_block(block) { Ok(block) } else { Err("the block is erased".into()) }
    }

    pub(super) fn local_name(&mut self, name: &str) -> Attempt<Option<ir::LocalName>> {
        if name.contains('\0') {
            return Err("a name cannot hold a NUL".into());
        }
        Ok((!name.is_empty()).then(|| self.editor().add_name(name)))
    }
}

fn split(editor: &mut Editor<'_>, first: ir::Inst, name: Option<ir::LocalName>) -> ir::Block {
    let head = editor.block_of(first);
    let tail = editor.add_block(name, editor.next_block(head));
    let mut next = Some(first);
    while let Some(inst) = next {
        next = editor.next(inst);
        editor.move_to(inst, Position::End(tail));
    }

    // The edges that left the head now leave the tail.
    let uses = editor.uses(ir::Value::Block(head));
    for entry in Vec::from_iter(uses.filter(|at| editor.inst(at.user).op == Op::Phi)) {
        editor.set_operand(entry, ir::Value::Block(tail));
    }
    let branch = InstData::new(Op::Br, ir::Type::VOID).with_location(editor.inst(first).location);
    editor.insert(Position::End(head), branch, &[ir::Value::Block(tail)]);
    tail
}

/// Leaves each phi no more entries for a block than there are edges from it.
pub(super) fn drop_entries_of_lost_edges(editor: &mut Editor<'_>) {
    for block in Vec::from_iter(editor.blocks()) {
        let is_phi = |&inst: &ir::Inst| editor.inst(inst).op == Op::Phi;
        let phis = Vec::from_iter(editor.insts(block).take_while(is_phi));
        if phis.is_empty() {
            continue;
        }
        let mut edges = FxHashMap::<ir::Block, usize>::default();
        for at in editor.uses(ir::Value::Block(block)) {
            if editor.inst(at.user).op.is_terminator() {
                *edges.entry(editor.block_of(at.user)).or_default() += 1;
            }
        }
        for phi in phis {
            let mut left = edges.clone();
            let has_edge = |&(_, from): &(ir::Value, ir::Block)| {
                let count = left.get_mut(&from).filter(|count| **count > 0);
                count.map(|count| *count -= 1).is_some()
            };
            let kept = editor.incoming(phi).filter(has_edge);
            let kept =
                Vec::from_iter(kept.flat_map(|(value, from)| [value, ir::Value::Block(from)]));
            if kept.is_empty() && edges.is_empty() {
                // A phi cannot be empty, and nothing reaches this one.
                let poison = ir::Value::Const(editor.cx.poison(editor.inst(phi).ty));
                editor.replace_all_uses(ir::Value::Inst(phi), poison);
                editor.erase(phi);
            } else {
                editor.set_operands(phi, &kept);
            }
        }
    }
}
