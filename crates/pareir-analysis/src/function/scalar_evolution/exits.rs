//! Finds the tests by which a loop is left.

use pareir_ir::{AttrKind, Block, FactsData, Inst, IntPredicate, Op, Table, Value};

use super::conditions::Comparison;
use super::{Evaluator, Induction, LoopExit};
use crate::LoopId;

/// How many of the exit tests of one loop are used to rule out wrapping.
pub(super) const MOST_TESTS: usize = 8;

#[derive(Clone, Default)]
pub(super) struct WaysOut {
    /// The loop's own blocks that branch out of it.
    exiting: Vec<Block>,
    is_left_from_inner_loop: bool,
    /// Whether a round can go on forever in an inner cycle.
    has_inner_cycle: bool,
}

/// A comparison that every round makes, and that is true where it stays in the loop.
#[derive(Clone, Copy)]
pub(super) struct ExitTest {
    pub(super) id: LoopId,
    pub(super) exiting: Block,
    pub(super) stays: Comparison,
    /// Nothing else can end or hold up the loop, so if this test never fails, all goes on until a
    /// recurrence wraps.
    pub(super) is_only_end: bool,
}

impl Evaluator<'_> {
    /// How each loop can be left. `order` is the reverse postorder of the blocks.
    pub(super) fn ways_out(&self, order: &[Block]) -> Table<LoopId, WaysOut> {
        let loops = self.loops;
        let mut ways: Table<LoopId, _> = Table::filled(loops.iter().len(), WaysOut::default());
        let mut least_depth: Table<LoopId, _> = loops.iter().map(|(_, data)| data.depth).collect();
        let mut is_seen = Table::filled(self.cfg.block_count(), false);
        for &block in order {
            is_seen[block] = true;
            let Some(id) = loops.loop_of(block) else { continue };
            for &to in self.cfg.successors(block) {
                ways[id].has_inner_cycle |= is_seen[to] && to != loops[id].header;
                if !loops.contains(id, to) {
                    let enters = |other| u32::from(!loops.contains(other, block));
                    let depth =
                        loops.loop_of(to).map_or(0, |other| loops[other].depth - enters(other));
                    least_depth[id] = least_depth[id].min(depth);
                    if ways[id].exiting.last() != Some(&block) && !self.always_stays(block, id) {
                        ways[id].exiting.push(block);
                    }
                }
            }
        }
        for (id, inner) in loops.iter().rev() {
            let Some(parent) = inner.parent else { continue };
            ways[parent].has_inner_cycle = true;
            ways[parent].is_left_from_inner_loop |= least_depth[id] < loops[parent].depth;
            least_depth[parent] = least_depth[parent].min(least_depth[id]);
        }
        ways
    }

    /// Whether the branch of `block` has a constant condition that stays in the loop. Promoting the
    /// slot in which clang notes where a cleanup goes next leaves such branches.
    fn always_stays(&self, block: Block, id: LoopId) -> bool {
        let branch = self.body.terminator(block);
        let number = |value: Value| self.cx.unsigned_value(self.original(value).as_const()?);
        let destination = || match (self.body.inst(branch).op, self.body.operands(branch)) {
            (Op::Br, &[condition, then, otherwise]) => {
                if number(condition)? != 0 { then } else { otherwise }.as_block()
            }
            (Op::Switch, &[value, mut destination, ref cases @ ..]) => {
                let value = number(value)?;
                for case in cases.chunks_exact(2) {
                    destination = if number(case[0])? == value { case[1] } else { destination };
                }
                destination.as_block()
            }
            _ => None,
        };
        destination().is_some_and(|to| self.loops.contains(id, to))
    }

    pub(super) fn count_rounds(&mut self, id: LoopId, ways: &WaysOut) {
        let loops = self.loops;
        let dominators = self.dominators;
        let latches = loops[id].latches.iter().copied();
        let before_latches =
            latches.reduce(|all, latch| dominators.nearest_common_dominator(all, latch));
        let has_one_exit = ways.exiting.len() == 1 && !ways.is_left_from_inner_loop;
        let is_only_end = has_one_exit
            && !ways.has_inner_cycle
            && loops.blocks(id).iter().all(|&block| self.runs_to_its_end(block));
        let mut tests = Vec::new();
        for &exiting in &ways.exiting {
            let is_in_every_round =
                before_latches.is_some_and(|block| dominators.dominates(exiting, block));
            let stays = self.stay_condition(exiting, id).filter(|_| is_in_every_round);
            let test = stays.map(|stays| ExitTest { id, exiting, stays, is_only_end });
            let count = test.and_then(|test| {
                let (count, _used_flags) = self.tentatively(id, |this| this.count(test));
                count
            });
            let last_round = count.map(|count| self.unsigned_max(count));
            let known = &mut self.known.loops[id];
            known.exits.push(LoopExit { exiting, count });
            known.back_edges = count.filter(|_| has_one_exit);
            known.last_round = known.last_round.into_iter().chain(last_round).min();
            tests.extend(test.filter(|_| tests.len() < MOST_TESTS));
        }
        self.known.loops[id].exits.sort_unstable_by_key(|exit| exit.exiting);
        for index in 0..self.of_loop(id).inductions.len() {
            let phi = self.of_loop(id).inductions[index].phi;
            let [no_unsigned_wrap, no_signed_wrap] =
                [false, true].map(|signed| self.never_wraps(phi, id, signed, &tests));
            self.known.loops[id].inductions[index] =
                Induction { phi, no_unsigned_wrap, no_signed_wrap };
        }
    }

    fn stay_condition(&self, exiting: Block, id: LoopId) -> Option<Comparison> {
        let branch = self.body.terminator(exiting);
        let stays = |to: Value| to.as_block().is_some_and(|to| self.loops.contains(id, to));
        match (self.body.inst(branch).op, self.body.operands(branch)) {
            (Op::Br, &[condition, then, _]) => self.comparison(condition, stays(then)),
            (Op::Switch, &[left, default, ref cases @ ..]) if stays(default) => {
                let mut leaving = cases.chunks_exact(2).filter(|case| !stays(case[1]));
                let right = leaving.next().filter(|_| leaving.next().is_none())?[0];
                Some(Comparison { predicate: IntPredicate::Ne, left, right })
            }
            _ => None,
        }
    }

    fn never_wraps(&mut self, phi: Inst, id: LoopId, signed: bool, tests: &[ExitTest]) -> bool {
        let expr = self.of(Value::Inst(phi)).and_then(|expr| self.as_integer(expr));
        let recurrence = expr.and_then(|expr| self.recurrence(expr, id));
        if recurrence.is_some_and(|recurrence| self.is_kept_in_range(recurrence, id, signed, None))
        {
            return true;
        }
        let header = self.loops[id].header;
        let increment = self.increments.get(&phi).map(|increment| Value::Inst(increment.inst));
        let branches_on_poison = tests.iter().any(|test| {
            let compares = |value| [test.stays.left, test.stays.right].contains(&value);
            increment.is_some_and(compares)
                || (compares(Value::Inst(phi))
                    && test.exiting == header
                    && self.runs_to_its_end(header))
        });
        branches_on_poison && self.is_poison_if_wrapped(Value::Inst(phi), id, signed)
    }

    /// Whether nothing in the block can throw, trap in a defined way or fail to return.
    fn runs_to_its_end(&self, block: Block) -> bool {
        let cx = self.cx;
        let body = self.body;
        body.insts(block).all(|inst| match body.inst(inst).op {
            Op::Load(access)
            | Op::Store(access)
            | Op::AtomicRmw(_, access)
            | Op::CmpXchg { access, .. } => !access.volatile,
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                let declared = body.callee(cx, inst).and_then(FactsData::signature);
                [AttrKind::NoUnwind, AttrKind::WillReturn].into_iter().all(|kind| {
                    cx[call].signature.function.has(cx, kind)
                        || declared.is_some_and(|signature| cx[signature].function.has(cx, kind))
                })
            }
            _ => true,
        })
    }
}
