//! Recurrences and trip counts.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use pareir_analysis::{self as analysis, Algebra, Expr, LoopId};
use pareir_ir as ir;

use super::{Block, Function, Instruction, Loop};

/// How the integers and pointers in a function's loops change from round to round, and how many
/// rounds there are. Types wider than 64 bits are left out.
pub struct ScalarEvolution<'f> {
    function: &'f Function<'f>,
    cfg: Arc<ir::Cfg>,
    dominators: Arc<ir::DominatorTree>,
    loops: Arc<analysis::Loops>,
    /// Taking an expression apart makes new ones.
    known: RefCell<analysis::ScalarEvolution>,
}

/// A formula for an integer or a pointer. A recurrence displays as `{start,+,step}<%header>`; the
/// text is for people and may change.
#[derive(Clone, Copy)]
pub struct Expression<'e> {
    evolution: &'e ScalarEvolution<'e>,
    id: Expr,
}

/// A phi in a loop's header that changes by the same amount in every round.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Induction<'e> {
    /// The phi itself.
    pub phi: Instruction<'e>,
    /// Its value in the first round.
    pub start: Expression<'e>,
    /// What each round adds, in bytes for a pointer.
    pub step: Expression<'e>,
    /// Whether its steps, read as signed, are known never to take it out of the unsigned range.
    pub no_unsigned_wrap: bool,
    /// The same for the signed range.
    pub no_signed_wrap: bool,
}

impl<'f> ScalarEvolution<'f> {
    pub(super) fn new(function: &'f Function<'f>, known: analysis::ScalarEvolution) -> Self {
        Self {
            function,
            cfg: function.cfg().graph,
            dominators: function.dominators().tree,
            loops: function.loops().loops,
            known: known.into(),
        }
    }

    /// What an instruction in a loop computes, unless that is poison. `None` if there is no more
    /// to say than that it is itself.
    pub fn expression(&self, instruction: Instruction<'_>) -> Option<Expression<'_>> {
        self.loops.loop_of(self.function.id_of(instruction.block()))?;
        let value = ir::Value::Inst(instruction.id);
        let id = self.calculate(|it| it.of(value).filter(|&id| Some(id) != it.opaque(value)))?;
        Some(self.get(id))
    }

    /// In the order of the text.
    pub fn inductions(&self, of: Loop<'_>) -> impl ExactSizeIterator<Item = Induction<'_>> {
        let id = self.id_of(of);
        let all = self.known.borrow().of_loop(id).inductions.clone();
        all.into_iter().map(move |analysis::Induction { phi, no_unsigned_wrap, no_signed_wrap }| {
            let parts = self.calculate(|it| {
                it.of(ir::Value::Inst(phi)).and_then(|expr| it.recurrence(expr, id))
            });
            let analysis::Recurrence { start, step } = parts.expect("an induction is a recurrence");
            let (phi, start, step) =
                (self.function.instruction(phi), self.get(start), self.get(step));
            Induction { phi, start, step, no_unsigned_wrap, no_signed_wrap }
        })
    }

    /// How often the loop goes back to its header, if it has one exit and that has a count.
    pub fn back_edge_count(&self, of: Loop<'_>) -> Option<Expression<'_>> {
        Some(self.get(self.known.borrow().of_loop(self.id_of(of)).back_edges?))
    }

    /// How often `exiting` stays in its innermost loop before it leaves, unless something else ends
    /// the loop sooner. The number is unsigned.
    pub fn exit_count(&self, exiting: Block<'_>) -> Option<Expression<'_>> {
        let (known, block) = (self.known.borrow(), self.function.id_of(exiting));
        Some(self.get(known.exit_count(self.loops.loop_of(block)?, block)?))
    }

    fn id_of(&self, of: Loop<'_>) -> LoopId {
        self.loops.loop_of(self.function.id_of(of.header())).expect("a header is in its loop")
    }

    fn get(&self, id: Expr) -> Expression<'_> {
        Expression { evolution: self, id }
    }

    fn calculate<Answer>(&self, ask: impl FnOnce(&mut Algebra) -> Answer) -> Answer {
        let (cx, body) = (self.function.cx(), self.function.body);
        let mut algebra = Algebra::from_parts(
            self.known.take(),
            cx,
            body,
            &self.cfg,
            &self.dominators,
            &self.loops,
        );
        let answer = ask(&mut algebra);
        self.known.replace(algebra.into_evolution());
        answer
    }
}

impl Expression<'_> {
    /// The value of a constant, read as unsigned.
    pub fn unsigned(self) -> Option<u128> {
        self.evolution.calculate(|it| it.unsigned_constant(self.id)).map(u128::from)
    }

    /// The value of a constant, read as signed.
    pub fn signed(self) -> Option<i128> {
        self.evolution.calculate(|it| it.signed_constant(self.id)).map(i128::from)
    }
}

impl fmt::Display for Expression<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |value| self.evolution.function.printer().value(value);
        f.pad(&self.evolution.calculate(|it| it.describe(self.id, &name)))
    }
}

impl fmt::Debug for Expression<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for ScalarEvolution<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "scalar evolution of {:?}", self.function)
    }
}
