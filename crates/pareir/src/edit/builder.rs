//! Where new instructions go, and what they have besides their operands.

mod calls;
mod control_flow;
mod memory;
mod values;

use std::fmt;

use pareir_ir::{self as ir, CastOp, InstData, MdSlot, Op, Position};
use smallvec::SmallVec;

use super::operand::needs_only_a_cast;
use super::{Attempt, BlockRef, Edits, Operand};
use crate::view::{AtomicOrdering, Flags, Instruction, Type};

/// Inserts instructions at one place, each after the one before. Its methods are named after
/// LLVM's opcodes, and give the result. With typed pointers, it adds the casts that are needed.
///
/// A terminator that is built before the block's own takes its place. A `phi` goes to the start of
/// the block.
///
/// ```
/// use pareir::view::{BinaryOp, Flags, Function, InstructionKind};
/// use pareir::{Edits, Operand, Pass, Pipeline, Session};
///
/// struct ReturnOneMore;
///
/// impl Pass for ReturnOneMore {
///     fn name(&self) -> &'static str {
///         "return-one-more"
///     }
///
///     fn run<'f>(&self, function: &'f Function<'f>, edits: &mut Edits<'f>) {
///         for end in function.instructions() {
///             if let InstructionKind::Ret { value: Some(value), .. } = end.kind() {
///                 let mut builder = edits.before(end);
///                 let one = Operand::integer(value.ty(), 1);
///                 let more = builder.named("more").flags(Flags::NSW).binary(BinaryOp::Add, value, one);
///                 builder.ret(more);
///             }
///         }
///     }
/// }
///
/// let mut session = Session::new();
/// session.load("in.ll", b"define i32 @f(i32 %x) { ret i32 %x }")?;
/// session.optimize(&Pipeline::default().then_pass(ReturnOneMore))?;
/// assert!(session.function_text("f")?.contains("%more = add nsw i32 %x, 1\n  ret i32 %more"));
/// # Ok::<(), pareir::Error>(())
/// ```
pub struct Builder<'e, 'f> {
    edits: &'e mut Edits<'f>,
    /// `None` after a mistake.
    place: Option<Place>,
    /// What a message names as the place.
    anchor: Option<Instruction<'f>>,
    location: Option<MdSlot>,
    funclet: Option<Operand<'f>>,
    next: Settings,
}

#[derive(Clone, Copy)]
enum Place {
    Before(ir::Inst),
    /// Before the terminator, if there is one.
    End(ir::Block),
}

/// For the next instruction alone.
#[derive(Default)]
struct Settings {
    name: Option<ir::LocalName>,
    flags: Flags,
    alignment: Option<u64>,
    is_volatile: bool,
    ordering: Option<AtomicOrdering>,
}

type Operands = SmallVec<[ir::Value; 6]>;

/// An instruction that is ready to be inserted.
type Made = (InstData, Operands);

fn made(op: Op, ty: ir::Type, operands: impl IntoIterator<Item = ir::Value>) -> Attempt<Made> {
    Ok((InstData::new(op, ty), operands.into_iter().collect()))
}

impl<'f> Edits<'f> {
    /// Builds before `instruction`, and at its source line.
    #[inline]
    pub fn before(&mut self, instruction: Instruction<'f>) -> Builder<'_, 'f> {
        let place = self.attempt("build before", Some(instruction), |edits| {
            Ok(Place::Before(edits.inst_of(instruction)?))
        });
        Builder::new(self, place, Some(instruction))
    }

    /// Builds after `instruction`, and at its source line. After a `phi` is after all of them.
    pub fn after(&mut self, instruction: Instruction<'f>) -> Builder<'_, 'f> {
        let place = self.attempt("build after", Some(instruction), |edits| {
            let inst = edits.inst_of(instruction)?;
            if instruction.is_terminator() {
                return Err("it ends its block".into());
            }
            let block = edits.editor().block_of(inst);
            let next = edits.editor().next(inst);
            Ok(edits.first_free_place(block, next))
        });
        Builder::new(self, place, Some(instruction))
    }

    /// Builds at the start of `block`, after its `phi`s and its pad, and at no source line.
    pub fn at_start(&mut self, block: impl Into<BlockRef<'f>>) -> Builder<'_, 'f> {
        let place = self.attempt("build at the start of a block", None, |edits| {
            let block = edits.block_of(block)?;
            let first = edits.editor().insts(block).next();
            Ok(edits.first_free_place(block, first))
        });
        Builder::new(self, place, None)
    }

    /// Builds at the end of `block`, before any terminator, and at no source line.
    pub fn at_end(&mut self, block: impl Into<BlockRef<'f>>) -> Builder<'_, 'f> {
        let place =
            self.attempt("build at the end of a block", None, |edits| edits.block_of(block));
        Builder::new(self, place.map(Place::End), None)
    }

    /// The first place from `start` on at which ordinary code can go.
    fn first_free_place(&mut self, block: ir::Block, start: Option<ir::Inst>) -> Place {
        let editor = self.editor();
        let mut place = start;
        for inst in std::iter::successors(start, |&inst| editor.next(inst)) {
            match editor.inst(inst).op {
                op if op == Op::Phi || (op.is_pad() && !op.is_terminator()) => {
                    place = editor.next(inst);
                }
                op if op.is_debug_record() => {}
                _ => break,
            }
        }
        place.map_or(Place::End(block), Place::Before)
    }
}

impl<'e, 'f> Builder<'e, 'f> {
    #[inline]
    fn new(
        edits: &'e mut Edits<'f>,
        place: Option<Place>,
        anchor: Option<Instruction<'f>>,
    ) -> Self {
        let location = anchor
            .filter(|_| place.is_some())
            .and_then(|anchor| edits.original.inst(anchor.id).location);
        Self { edits, place, anchor, location, funclet: None, next: Settings::default() }
    }

    /// Gives all further instructions the source line of `instruction`.
    pub fn located_at(&mut self, instruction: Instruction<'f>) -> &mut Self {
        let location = self.edits.attempt("take the line of", Some(instruction), |edits| {
            edits.check_function(instruction.function)?;
            Ok(edits.original.inst(instruction.id).location)
        });
        self.location = location.flatten();
        self
    }

    /// Names the next result. It gets a suffix if the name is taken.
    pub fn named(&mut self, name: &str) -> &mut Self {
        self.next.name =
            self.edits.attempt("name a value", None, |edits| edits.local_name(name)).flatten();
        self
    }

    /// Gives the next instruction `flags`.
    pub fn flags(&mut self, flags: Flags) -> &mut Self {
        self.next.flags = flags;
        self
    }

    /// Inserts a copy of an instruction, with its name, flags and metadata, at this source line.
    #[inline]
    pub fn copy(&mut self, original: Instruction<'f>) -> Operand<'f> {
        self.build(original.opcode(), |builder| {
            let edits = &mut *builder.edits;
            edits.check_function(original.function)?;
            let data = *edits.editor().inst(original.id);
            let mut operands = Operands::from_slice(edits.editor().operands(original.id));
            // An erased instruction has not been told of replacements.
            operands.iter_mut().for_each(|operand| *operand = edits.replacement_of(*operand));
            Ok((data, operands))
        })
    }

    /// Inserts what `make` gives. `opcode` is for the message if that is a mistake.
    #[inline]
    fn build(
        &mut self,
        opcode: &str,
        make: impl FnOnce(&mut Self) -> Attempt<Made>,
    ) -> Operand<'f> {
        if self.edits.mistake.is_some() {
            return Operand::failed(self.edits.module);
        }
        let outcome = make(self).and_then(|(mut data, operands)| {
            let Settings { name, flags, alignment, is_volatile, ordering } =
                std::mem::take(&mut self.next);
            if alignment.is_some() || is_volatile || ordering.is_some() {
                return Err("it cannot be aligned, volatile or atomic in that way".into());
            }
            data.name = name.or(data.name);
            data.flags |= flags.0;
            Ok(self.insert(data, &operands))
        });
        let place = if self.anchor.is_some() { " at" } else { "" };
        let made =
            self.edits.attempt(format_args!("build `{opcode}`{place}"), self.anchor, |_| outcome);
        self.edits.result(made)
    }

    #[inline]
    fn insert(&mut self, mut data: InstData, operands: &[ir::Value]) -> ir::Value {
        let editor = self.edits.editor();
        let is_terminator = |inst: &ir::Inst| editor.inst(*inst).op.is_terminator();
        let (block, next) = match self.place.expect("there has been no mistake") {
            Place::Before(inst) => (editor.block_of(inst), Some(inst)),
            Place::End(block) => (block, editor.terminator(block).filter(is_terminator)),
        };
        let replaced = next.filter(|next| data.op.is_terminator() && is_terminator(next));
        let position = match data.op {
            Op::Phi => Position::Start(block),
            _ => next.map_or(Position::End(block), Position::Before),
        };

        // A debug record belongs to the scope of its variable.
        if !data.op.is_debug() {
            data.location = self.location;
        }
        let inst = editor.insert(position, data, operands);
        self.edits.touched.push(inst);
        if let Some(old) = replaced {
            self.edits.erase_inst(old);
            self.place = Some(Place::End(block));
        }
        ir::Value::Inst(inst)
    }

    fn cx(&self) -> &'f ir::Context {
        self.edits.cx()
    }

    fn value<'a>(&mut self, operand: impl Into<Operand<'a>>) -> Attempt<ir::Value> {
        self.edits.id_of(operand)
    }

    /// An operand, with its type.
    fn typed<'a>(&mut self, operand: impl Into<Operand<'a>>) -> Attempt<(ir::Value, ir::Type)> {
        let id = self.value(operand)?;
        Ok((id, self.edits.type_of(id)))
    }

    fn values(&mut self, operands: &[Operand<'_>]) -> Attempt<Operands> {
        operands.iter().map(|&operand| self.edits.id_of(operand)).collect()
    }

    fn label<'a>(&mut self, block: impl Into<BlockRef<'a>>) -> Attempt<ir::Value> {
        self.edits.block_of(block).map(ir::Value::Block)
    }

    fn ty(&self, ty: Type<'_>) -> Attempt<ir::Type> {
        Ok(ty.id_in(self.edits.module).ok_or("a type is invalid, or of another module")?)
    }

    /// `value`, cast to `ty` if both are typed pointers.
    fn fit(&mut self, value: ir::Value, ty: ir::Type) -> ir::Value {
        if !needs_only_a_cast(self.cx(), self.edits.type_of(value), ty) {
            return value;
        }
        self.insert(InstData::new(Op::Cast(CastOp::BitCast), ty), &[value])
    }

    /// `pointer` as the address of a `pointee`.
    fn address<'a>(
        &mut self,
        pointer: impl Into<Operand<'a>>,
        pointee: ir::Type,
    ) -> Attempt<ir::Value> {
        let (id, ty) = self.typed(pointer)?;
        let Some(space) = self.cx().address_space(ty) else { return Ok(id) };
        let wanted = self.edits.editor().pointer_to(pointee, space);
        Ok(self.fit(id, wanted))
    }
}

impl fmt::Debug for Builder<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("edits", &self.edits).finish_non_exhaustive()
    }
}
