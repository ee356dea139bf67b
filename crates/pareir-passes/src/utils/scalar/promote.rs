//! Turns allocations that are only loaded and stored whole into SSA values.
//!
//! Each allocation costs time in proportion to its own accesses and the joins between them,
//! however large the function is.

mod frontiers;
mod reaching;
mod rewrite;
mod uses;

use pareir_analysis::Analyses;
use pareir_ir::{Body, Context};

use self::reaching::Solver;
use self::rewrite::Rewriter;
use self::uses::Uses;
pub(crate) use self::uses::survey;
use crate::Report;

/// Promotes every `alloca` and `llvm.structured.alloca` that can be, and gives `None` if none can.
/// Only the CFG and the dominators of `analyses` are read, and the result keeps both.
pub(crate) fn promote(
    cx: &Context,
    body: &Body,
    analyses: &dyn Analyses,
    report: &mut Report,
) -> Option<Body> {
    let unblocked = survey(cx, body).into_iter().filter(|(_, blocker)| blocker.is_none());
    let mut round: Vec<_> = unblocked.map(|(allocation, _)| allocation).collect();
    if round.is_empty() {
        return None;
    }
    let mut rewriter = Rewriter::new(cx, body);
    let mut solver = Solver::new(body, analyses);
    let mut uses = Uses::default();
    while !round.is_empty() {
        for allocation in round {
            if let Some(ty) = uses.collect(&rewriter.editor, allocation) {
                rewriter.replace(allocation, ty, &uses, solver.solve(&uses.accesses));
            }
        }
        round = rewriter.end_round();
    }
    rewriter.finish(report)
}
