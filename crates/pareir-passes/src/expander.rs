//! Turns expressions of scalar evolution into instructions, as a transaction.

use pareir_analysis::*;
use pareir_ir::*;

/// Dropping an expander without [`Self::commit`] undoes all that was done through it: inserted
/// instructions go, and dropped flags come back.
///
/// Earlier edits may have inserted and erased instructions. They must not have moved any, nor
/// changed which blocks dominate the places where code is wanted.
pub struct Expander<'e, 'a, 'b> {
    /// What is done through this belongs to the transaction too.
    pub editor: &'e mut Editor<'a>,
    pub algebra: &'e mut Algebra<'b>,
    /// `None` once committed.
    start: Option<Checkpoint>,
}

impl<'e, 'a, 'b> Expander<'e, 'a, 'b> {
    pub fn new(editor: &'e mut Editor<'a>, algebra: &'e mut Algebra<'b>) -> Self {
        Self { start: Some(editor.checkpoint()), editor, algebra }
    }

    /// A value that equals `expr` just before `before`, which is no phi or pad and stands in a
    /// block of the original body. An address comes as some pointer type of its address space: see
    /// [`Editor::cast_pointer`]. `None`, with nothing changed, if a part is not available there.
    pub fn expand(&mut self, _expr: Expr, _before: Inst) -> Option<Value> {
        None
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
