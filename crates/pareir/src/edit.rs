//! The changes that a pass from outside can make.

use std::collections::HashMap;
use std::fmt;

use pareir_ir::{self as ir, BinaryOp, Body, Editor, InstData, Op, Position, Use};

use crate::view::{Function, Instruction, Value};

/// The changes that a [`Pass`](crate::Pass) makes to one function. Views go on showing the function
/// as it was, so a value that has been replaced stands for its replacement.
///
/// # Panics
///
/// Each method panics if it is given a part of another function.
pub struct Edits<'f> {
    function: &'f Function<'f>,
    /// Made by the first edit, since most functions get none.
    editor: Option<Editor<'f>>,
    replacements: HashMap<ir::Value, ir::Value>,
}

/// A value that the function has, or one that [`Edits`] made.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'f> {
    function: &'f Function<'f>,
    id: ir::Value,
}

impl<'f> From<Value<'f>> for Operand<'f> {
    fn from(Value { function, id }: Value<'f>) -> Self {
        Self { function, id }
    }
}

impl<'f> Edits<'f> {
    pub(crate) fn new(function: &'f Function<'f>) -> Self {
        Self { function, editor: None, replacements: HashMap::new() }
    }

    pub(crate) fn finish(self) -> Option<Body> {
        self.editor?.finish()
    }

    /// A constant of the type that `like` has, which must be an integer type. `value` is cut to fit.
    pub fn integer(&mut self, like: impl Into<Operand<'f>>, value: i128) -> Operand<'f> {
        let (cx, like) = (self.function.cx(), self.id_of(like));
        let ty = self.editor().type_of(cx, like);
        assert!(
            matches!(cx[ty], ir::TypeData::Int(_)),
            "`integer` needs a value of an integer type"
        );
        Operand { function: self.function, id: ir::Value::Const(cx.int(ty, value)) }
    }

    /// Inserts an operation with no flags, such as `add` or `shl`, before an instruction and at its
    /// source line. Any other `opcode` than that of a binary operation is a panic.
    pub fn insert_binary(
        &mut self,
        before: Instruction<'f>,
        opcode: &str,
        left: impl Into<Operand<'f>>,
        right: impl Into<Operand<'f>>,
    ) -> Operand<'f> {
        let Some(op) = BinaryOp::from_keyword(opcode.as_bytes()) else {
            panic!("`{opcode}` is no binary operation");
        };
        let (before, operands) = (self.inst_of(before), [self.id_of(left), self.id_of(right)]);
        let (function, editor) = (self.function, self.editor());
        let data = InstData::new(Op::Binary(op), editor.type_of(editor.cx, operands[0]));
        let data = data.with_location(editor.inst(before).location);
        let inst = editor.insert(Position::Before(before), data, &operands);
        Operand { function, id: ir::Value::Inst(inst) }
    }

    /// Makes all that uses the result of `old` use `new` instead, and erases `old`.
    pub fn replace(&mut self, old: Instruction<'f>, new: impl Into<Operand<'f>>) {
        let (inst, new) = (self.inst_of(old), self.id_of(new));
        let result = ir::Value::Inst(inst);
        if result != new {
            self.editor().replace_all_uses(result, new);
            self.replacements.insert(result, new);
            self.erase(old);
        }
    }

    /// Changes the operand at this position of [`Instruction::operands`].
    pub fn set_operand(
        &mut self,
        of: Instruction<'f>,
        position: usize,
        new: impl Into<Operand<'f>>,
    ) {
        assert!(position < of.operands().len(), "`{of}` has no operand {position}");
        let (at, new) = (Use { user: self.inst_of(of), index: position as u32 }, self.id_of(new));
        self.editor().set_operand(at, new);
    }

    /// Removes an instruction. By the end of the pass, no code may use its result.
    pub fn erase(&mut self, instruction: Instruction<'f>) {
        let inst = self.inst_of(instruction);
        self.editor().erase(inst);
    }

    fn editor(&mut self) -> &mut Editor<'f> {
        self.editor.get_or_insert_with(|| Editor::new(self.function.cx(), self.function.body))
    }

    fn id_of(&self, operand: impl Into<Operand<'f>>) -> ir::Value {
        let Operand { function, mut id } = operand.into();
        assert!(self.function.is(function), "an operand is not of {:?}", self.function);
        while let Some(&replacement) = self.replacements.get(&id) {
            id = replacement;
        }
        id
    }

    fn inst_of(&self, instruction: Instruction<'f>) -> ir::Inst {
        assert!(
            self.function.is(instruction.function),
            "`{instruction}` is not in {:?}",
            self.function
        );
        instruction.id
    }
}

impl fmt::Debug for Edits<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edits").field("function", self.function).finish_non_exhaustive()
    }
}
