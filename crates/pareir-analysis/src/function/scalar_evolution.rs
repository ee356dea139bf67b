//! How integers and addresses change from one round of a loop to the next, and how many rounds
//! there are.
//!
//! An expression is a polynomial, and the number of a loop's current round is one of its variables.
//! So the recurrence `{start,+,step}` is just `start + step * round`, and sums, products and
//! truncations of recurrences need no rules of their own.
//!
//! An instruction equals its expression *unless it is poison*. That is all that `nsw` and its kin
//! are trusted for, so it says something only where poison is undefined behaviour: in the address
//! of an access that happens, or the condition of a branch that is taken. Expressions carry no
//! flags, which could leak from one instruction to another that computes the same.

mod algebra;
mod casts;
mod conditions;
mod counts;
mod describe;
mod evaluate;
mod exits;
mod expr;
mod inductions;
mod ranges;
mod reuse;

use pareir_ir::{Block, Body, Context, Inst, Table};
use rustc_hash::FxHashMap;

pub use self::algebra::Algebra;
use self::evaluate::Evaluator;
use self::expr::truncated;
pub use self::expr::{Expr, ExprData, ExprKind, Extreme, Recurrence, Terms};
use self::ranges::Interval;
use crate::{Analyses, LoopId};

/// The expressions and trip counts of one function. Read them through an [`Algebra`], which can
/// also build further expressions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ScalarEvolution {
    exprs: Table<Expr, ExprData>,
    ids: FxHashMap<ExprData, Expr>,
    /// The expression of each instruction. Empty for a function without loops.
    values: Table<Inst, Option<Evaluated>>,
    loops: Table<LoopId, LoopEvolution>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Evaluated {
    expr: Expr,
    /// Without its own flags or its operands', the instruction could have another value.
    relies_on_flags: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoopEvolution {
    /// The header's phis that are recurrences.
    pub inductions: Vec<Induction>,
    /// The blocks that can leave this loop, apart from those of inner loops and those whose
    /// condition is a constant that stays. In the order of the text.
    pub exits: Vec<LoopExit>,
    /// How often a back edge is taken, if there is just one way out and it has a count. A call
    /// that throws or never returns can still cut the loop short.
    pub back_edges: Option<Expr>,
    /// No round has a higher number than this. The first is round 0.
    pub last_round: Option<u64>,
    tests: Vec<PassedTest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Induction {
    pub phi: Inst,
    /// In no round does the start, read as unsigned, plus the signed steps leave the type's range.
    pub no_unsigned_wrap: bool,
    /// In no round does the start, read as signed, plus the signed steps leave the type's range.
    pub no_signed_wrap: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopExit {
    pub exiting: Block,
    /// How often the block stays in the loop before it leaves: unsigned, invariant, maybe zero, and
    /// of any width. With a count, the block is on the way to every back edge. If this is the only
    /// exit, it and the blocks that dominate it run `count + 1` times, and the other blocks on the
    /// way to every back edge `count` times. It holds where the loop is entered, and may be poison
    /// if the block is never reached.
    pub count: Option<Expr>,
}

/// What every round that has got past `exiting` knows about a recurrence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct PassedTest {
    exiting: Block,
    tested: Expr,
    allowed: Interval,
}

impl ScalarEvolution {
    pub fn new(cx: &Context, body: &Body, analyses: &dyn Analyses) -> Self {
        let loops = analyses.loops().iter().len();
        if loops == 0 {
            return Self::default();
        }
        let empty = Self {
            values: Table::filled(body.inst_count(), None),
            loops: Table::filled(loops, LoopEvolution::default()),
            ..Self::default()
        };
        let cfg = analyses.cfg();
        let dominators = analyses.dominators();
        let loops = analyses.loops();
        Evaluator::new(Algebra::from_parts(empty, cx, body, cfg, dominators, loops)).run()
    }

    pub fn of_loop(&self, id: LoopId) -> &LoopEvolution {
        &self.loops[id]
    }

    /// See [`LoopExit::count`].
    pub fn exit_count(&self, id: LoopId, exiting: Block) -> Option<Expr> {
        let exits = &self.loops[id].exits;
        exits[exits.binary_search_by_key(&exiting, |exit| exit.exiting).ok()?].count
    }

    /// The instructions that have been worked out: those in loops, and what they depend on.
    pub fn values(&self) -> impl Iterator<Item = (Inst, Expr)> {
        self.values.iter().filter_map(|(inst, known)| Some((inst, known.as_ref()?.expr)))
    }
}
