//! Blocks, instructions and values.

use std::borrow::Cow;
use std::fmt;

use pareir_db as db;
use pareir_ir::{self as ir, Id};

use super::{Constant, Flags, Function, Location, Type};
use crate::query::Part;

/// A basic block. It displays as its label: `%entry`, `%7`.
#[derive(Clone, Copy)]
pub struct Block<'f> {
    pub(crate) function: &'f Function<'f>,
    pub(crate) id: ir::Block,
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
    #[inline]
    pub fn index(self) -> usize {
        self.id.index()
    }

    /// In order, debug records included.
    pub fn instructions(
        self,
    ) -> impl DoubleEndedIterator<Item = Instruction<'f>> + ExactSizeIterator {
        self.function.body.insts(self.id).map(move |inst| self.function.instruction(inst))
    }

    /// The function that it is in.
    pub fn function(self) -> &'f Function<'f> {
        self.function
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
    #[inline]
    pub fn index(self) -> usize {
        self.id.index()
    }

    /// The block that holds it.
    #[inline]
    pub fn block(self) -> Block<'f> {
        self.function.block(self.function.body.block_of(self.id))
    }

    /// The keyword: `load`, `getelementptr`. A debug record or a call to a debug intrinsic has
    /// one such as `dbg_value`.
    #[inline]
    pub fn opcode(self) -> &'f str {
        self.data().op.keyword()
    }

    /// Whether this is a debug record or a call to a debug intrinsic, and so not code.
    #[inline]
    pub fn is_debug(self) -> bool {
        self.data().op.is_debug()
    }

    /// The value that it computes, unless its type is `void`.
    #[inline]
    pub fn result(self) -> Option<Value<'f>> {
        (self.data().ty != ir::Type::VOID).then(|| self.function.value(ir::Value::Inst(self.id)))
    }

    /// In the order of the text, so a call's callee comes first and blocks are included. The
    /// order is unspecified for debug records.
    #[inline]
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Value<'f>> + ExactSizeIterator {
        self.function.body.operands(self.id).iter().map(move |&it| self.function.value(it))
    }

    /// The name of the symbol that a direct `call` or `invoke` calls, without the `@`.
    pub fn callee(self) -> Option<Cow<'f, str>> {
        self.data().op.call()?;
        self.operands().next()?.symbol()
    }

    /// The type of its result, which can be `void`.
    #[inline]
    pub fn ty(self) -> Type<'f> {
        Type::new(self.function.module, self.data().ty)
    }

    /// Its promises, such as `nsw` or `inbounds`.
    pub fn flags(self) -> Flags {
        Flags(self.data().flags)
    }

    /// Whether it ends a block.
    pub fn is_terminator(self) -> bool {
        self.data().op.is_terminator()
    }

    /// The instruction before it in its block, which can be a debug record.
    #[inline]
    pub fn previous(self) -> Option<Self> {
        self.at(self.index().checked_sub(1)?)
    }

    /// The instruction after it in its block, which can be a debug record.
    #[inline]
    pub fn next(self) -> Option<Self> {
        self.at(self.index() + 1)
    }

    /// Where in the source it comes from, if the module has debug information.
    pub fn location(self) -> Option<Location<'f>> {
        let node = self.location_node()?;
        self.function.read(Part::Lines);
        Location::of_node(self.function.module, node)
    }

    pub(crate) fn location_node(self) -> Option<ir::Metadata> {
        Some(self.function.metadata()[self.data().location?])
    }

    #[inline]
    fn at(self, index: usize) -> Option<Self> {
        let body = self.function.body;
        let id = ir::Inst::from_index(index);
        let is_in_block = index < body.inst_count() && body.block_of(id) == body.block_of(self.id);
        is_in_block.then_some(Self { id, ..self })
    }

    #[inline]
    pub(super) fn data(self) -> &'f ir::InstData {
        self.function.body.inst(self.id)
    }
}

impl<'f> Value<'f> {
    /// Its type.
    #[inline]
    pub fn ty(self) -> Type<'f> {
        Type::new(self.function.module, self.function.body.type_of(self.function.cx(), self.id))
    }

    /// The type, as it is written.
    pub fn type_text(self) -> String {
        self.ty().to_string()
    }

    /// The instructions of this function that have it as an operand, each once and in the order of
    /// the text. Debug records are left out. [`Symbol::users`](super::Symbol::users) looks further.
    pub fn users(self) -> impl DoubleEndedIterator<Item = Instruction<'f>> + ExactSizeIterator {
        self.function.users_of(self.id).iter().map(move |&user| self.function.instruction(user))
    }

    /// The constant that this is.
    #[inline]
    pub fn constant(self) -> Option<Constant<'f>> {
        let Function { module, id: owner, .. } = *self.function;
        Some(Constant { module, owner: Some(owner), id: self.id.as_const()? })
    }

    /// The text that this points to; see [`Constant::string`].
    pub fn string(self) -> Option<Cow<'f, str>> {
        self.constant()?.string()
    }

    /// The instruction whose result this is.
    #[inline]
    pub fn instruction(self) -> Option<Instruction<'f>> {
        Some(self.function.instruction(self.id.as_inst()?))
    }

    /// The block that this label names.
    #[inline]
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
    #[inline]
    pub fn is_constant(self) -> bool {
        self.id.as_const().is_some()
    }

    /// The signed value of an integer constant of up to 128 bits. `i1 true` is -1.
    pub fn integer(self) -> Option<i128> {
        self.function.cx().signed_value(self.id.as_const()?)
    }

    /// The name of the function or variable whose address this is, without the `@`.
    pub fn symbol(self) -> Option<Cow<'f, str>> {
        let Function { module, id, body, .. } = *self.function;
        let slot = body.symbol(self.function.cx(), self.id)?;
        Some(module.symbol_in_slot(id, slot).name())
    }
}

impl fmt::Display for Block<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.function.value(ir::Value::Block(self.id)).fmt(f)
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.function.full_printer().instruction(self.id).trim())
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printer = match self.id {
            ir::Value::Metadata(_) => self.function.full_printer(),
            _ => self.function.printer(),
        };
        f.pad(&printer.value(self.id))
    }
}
