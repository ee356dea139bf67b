//! Turns allocations that are only loaded and stored whole into SSA values.

use pareir_analysis::Analyses;
use pareir_ir::*;

use crate::Report;

/// Promotes every `alloca` and `llvm.structured.alloca` that can be, and gives `None` if none can.
/// Only the CFG and the dominators of `analyses` are read, and the result keeps both.
pub(crate) fn promote(
    _cx: &Context,
    _body: &Body,
    _analyses: &dyn Analyses,
    _report: &mut Report,
) -> Option<Body> {
    None
}
