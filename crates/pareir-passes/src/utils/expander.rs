//! Turns expressions of scalar evolution into instructions, as a transaction.

mod emit;
mod existing;

use pareir_analysis::{Algebra, Expr, LoopId};
use pareir_ir::{Checkpoint, Editor, Inst, Op, Value};
use rustc_hash::FxHashMap;

/// Dropping an expander without [`Self::commit`] undoes all that was done through it: inserted
/// instructions go, and dropped flags come back.
///
/// Earlier edits may have inserted and erased instructions. They must not have moved any, nor
/// changed which blocks dominate the places where code is wanted.
pub struct Expander<'e, 'a, 'b> {
    /// Edits made through this editor belong to the transaction too.
    pub editor: &'e mut Editor<'a>,
    pub algebra: &'e mut Algebra<'b>,
    /// The state to roll back to; `None` once committed.
    start: Option<Checkpoint>,
    /// What has been expanded, by the instruction before which it was wanted.
    expanded: FxHashMap<(Expr, Inst), Value>,
}

impl<'e, 'a, 'b> Expander<'e, 'a, 'b> {
    pub fn new(editor: &'e mut Editor<'a>, algebra: &'e mut Algebra<'b>) -> Self {
        Self { start: Some(editor.checkpoint()), editor, algebra, expanded: FxHashMap::default() }
    }

    /// A value that equals `expr` just before `before`, which is no phi or pad and stands in a
    /// block of the original body. An address comes as some pointer type of its address space: see
    /// [`Editor::cast_pointer`]. `None`, with nothing changed, if a part is not available there.
    pub fn expand(&mut self, expr: Expr, before: Inst) -> Option<Value> {
        let checkpoint = self.editor.checkpoint();
        let value = self.value(expr, before);
        if value.is_none() {
            self.editor.roll_back(checkpoint);
            self.expanded.clear();
        }
        value
    }

    fn value(&mut self, expr: Expr, before: Inst) -> Option<Value> {
        if let Some(number) = self.algebra.unsigned_constant(expr) {
            return Some(self.constant(self.algebra[expr].bits, number.into()));
        }
        let before = self.hoisted(expr, before);
        if let Some(&value) = self.expanded.get(&(expr, before)) {
            return Some(value);
        }
        let value = self.reuse(expr, before).or_else(|| self.emit(expr, before))?;
        self.expanded.insert((expr, before), value);
        Some(value)
    }

    /// The end of the preheader of the outermost loop in which `expr` does not change. Nothing
    /// that is emitted can trap, so it may run where the original would not have.
    fn hoisted(&self, expr: Expr, mut before: Inst) -> Inst {
        let loops = self.algebra.loops;
        while let Some(id) = loops.loop_of(self.editor.block_of(before))
            && self.algebra.is_invariant(expr, id)
            && let Some(end) = self.end_of_preheader(id)
        {
            before = end;
        }
        before
    }

    fn end_of_preheader(&self, id: LoopId) -> Option<Inst> {
        let end = self.editor.terminator(self.algebra.loops[id].preheader?)?;
        (self.editor.inst(end).op == Op::Br).then_some(end)
    }

    fn constant(&self, bits: u32, number: i128) -> Value {
        let cx = self.editor.cx;
        Value::Const(cx.int(cx.int_type(bits), number))
    }

    pub fn commit(mut self) {
        self.start = None;
    }
}

impl Drop for Expander<'_, '_, '_> {
    fn drop(&mut self) {
        if let Some(start) = self.start {
            self.editor.roll_back(start);
        }
    }
}
