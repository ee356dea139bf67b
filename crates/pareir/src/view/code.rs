//! Blocks, instructions and values.

use std::borrow::Cow;
use std::fmt;

use pareir_db as db;
use pareir_ir::{self as ir, Id};

use super::Function;

/// A basic block. It displays as its label: `%entry`, `%7`.
#[derive(Clone, Copy)]
pub struct Block<'f> {
    pub(super) function: &'f Function<'f>,
    pub(super) id: ir::Block,
}

/// An instruction or a debug record. It displays as it is written, without the indentation.
#[derive(Clone, Copy)]
pub struct Instruction<'f> {
    pub(crate) function: &'f Function<'f>,
    pub(crate) id: ir::Inst,
}

/// Anything that can be an operand. It displays without its type: `%x`, `@table`, `42`.
#[derive(Clone, Copy)]
pub struct Value<'f> {
    pub(crate) function: &'f Function<'f>,
    pub(crate) id: ir::Value,
}

/// Totals for one block. Debug records count for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockSummary {
    /// How many instructions the block has.
    pub instructions: usize,
    /// How many of them are calls.
    pub calls: usize,
    /// `false` only if nothing in the block reads memory.
    pub may_read_memory: bool,
    /// `false` only if nothing in the block writes memory.
    pub may_write_memory: bool,
}

identified_by_id!(Block);
identified_by_id!(Instruction);
identified_by_id!(Value);

impl<'f> Block<'f> {
    /// The block's place in [`Function::blocks`], for indexing tables of your own.
    pub fn index(self) -> usize {
        self.id.index()
    }

    /// In order, debug records included.
    pub fn instructions(
        self,
    ) -> impl DoubleEndedIterator<Item = Instruction<'f>> + ExactSizeIterator {
        self.function.body.insts(self.id).map(move |inst| self.function.instruction(inst))
    }

    /// The last instruction.
    pub fn terminator(self) -> Instruction<'f> {
        self.function.instruction(self.function.body.terminator(self.id))
    }

    /// Totals that are computed again only when this very block is edited.
    pub fn summary(self) -> BlockSummary {
        self.function.query(|db, version| {
            let summary = db::block_summary(db, db::blocks(db, version)[self.index()]);
            BlockSummary {
                instructions: summary.instructions as usize,
                calls: summary.calls as usize,
                may_read_memory: summary.may_read_memory,
                may_write_memory: summary.may_write_memory,
            }
        })
    }
}

impl<'f> Instruction<'f> {
    /// The instruction's place in [`Function::instructions`], for indexing tables of your own.
    pub fn index(self) -> usize {
        self.id.index()
    }

    /// The block that holds it.
    pub fn block(self) -> Block<'f> {
        self.function.block(self.function.body.block_of(self.id))
    }

    /// The keyword: `load`, `getelementptr`. A debug record or a call to a debug intrinsic has
    /// one such as `dbg_value`.
    pub fn opcode(self) -> &'f str {
        self.data().op.keyword()
    }

    /// Whether this is a debug record or a call to a debug intrinsic, and so not code.
    pub fn is_debug(self) -> bool {
        self.data().op.is_debug()
    }

    /// The value that it computes, unless its type is `void`.
    pub fn result(self) -> Option<Value<'f>> {
        (self.data().ty != ir::Type::VOID).then(|| self.function.value(ir::Value::Inst(self.id)))
    }

    /// In the order of the text, so a call's callee comes first and blocks are included. The
    /// order is unspecified for debug records.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Value<'f>> + ExactSizeIterator {
        self.function.body.operands(self.id).iter().map(move |&it| self.function.value(it))
    }

    /// The name of the symbol that a direct `call` or `invoke` calls, without the `@`.
    pub fn callee(self) -> Option<Cow<'f, str>> {
        self.data().op.call()?;
        self.operands().next()?.symbol()
    }

    fn data(self) -> &'f ir::InstData {
        self.function.body.inst(self.id)
    }
}

impl<'f> Value<'f> {
    /// The type, as it is written.
    pub fn type_text(self) -> String {
        self.function.printer.ty(self.function.body.type_of(self.function.cx(), self.id))
    }

    /// The instruction whose result this is.
    pub fn instruction(self) -> Option<Instruction<'f>> {
        Some(self.function.instruction(self.id.as_inst()?))
    }

    /// The block that this label names.
    pub fn block(self) -> Option<Block<'f>> {
        Some(self.function.block(self.id.as_block()?))
    }

    /// Its place in [`Function::parameters`].
    pub fn parameter(self) -> Option<usize> {
        match self.id {
            ir::Value::Param(index) => Some(index as usize),
            _ => None,
        }
    }

    /// Whether this is a constant, as the address of a symbol is.
    pub fn is_constant(self) -> bool {
        self.id.as_const().is_some()
    }

    /// The signed value of an integer constant of up to 128 bits. `i1 true` is -1.
    pub fn integer(self) -> Option<i128> {
        self.function.cx().signed_value(self.id.as_const()?)
    }

    /// The name of the function or variable whose address this is, without the `@`.
    pub fn symbol(self) -> Option<Cow<'f, str>> {
        let &Function { snapshot, id, body, .. } = self.function;
        let cx = self.function.cx();
        let slot = body.symbol(cx, self.id)?;
        if let Some(name) = cx[body.global_slots()[slot]].name {
            return Some(cx.text(name));
        }
        self.function.has_shown_names.set(true);
        let symbol = snapshot.definition(id).bindings.global(slot)?;
        Some(snapshot.label(symbol).text(cx))
    }
}

impl fmt::Display for Block<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.function.value(ir::Value::Block(self.id)).fmt(f)
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.function.printer().instruction(self.id).trim())
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.function.printer().value(self.id))
    }
}
