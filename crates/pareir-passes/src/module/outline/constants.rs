//! The constant operands of a function's candidates, and how much it costs if copies differ in one.

use std::ops::Range;

use pareir_analysis::{ArgumentKind, ParameterRules, RegionCandidates, TokenizedInst};
use pareir_ir::BinaryOp::{SDiv, SRem, UDiv, URem};
use pareir_ir::{Body, Const, Context, Op, Use, Value};

/// Which constants the copies of a repeat must agree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strictness {
    /// Only the constants that cannot be parameters.
    Loose,
    /// All constants.
    Exact,
}

impl Strictness {
    pub(super) const ALL: [Self; 2] = [Self::Loose, Self::Exact];
}

pub(super) struct Constant {
    pub(super) value: Const,
    pub(super) kind: ArgumentKind,
    /// The least strictness at which copies must agree on this constant.
    pub(super) matters_from: Strictness,
}

pub(super) struct Constants {
    pub(super) list: Vec<Constant>,
    /// Where the constants of each position start in the list.
    starts: Vec<u32>,
}

impl Constants {
    pub(super) fn new(cx: &Context, body: &Body, candidates: &RegionCandidates) -> Self {
        let mut list = Vec::new();
        let mut starts = Vec::with_capacity(candidates.insts.len() + 1);
        starts.push(0);
        let rules = ParameterRules::new(cx, body);
        for &TokenizedInst { inst, token, .. } in &candidates.insts {
            for (index, &operand) in (0..).zip(body.operands(inst)) {
                let (Some(_), Value::Const(value)) = (token, operand) else { continue };
                let matters_from = match (body.inst(inst).op, index) {
                    // Division by a constant is many times faster.
                    (Op::Binary(UDiv | SDiv | URem | SRem), 1) => Strictness::Loose,
                    _ if !rules.can_be_parameter(Use { user: inst, index }) => Strictness::Loose,
                    _ => Strictness::Exact,
                };
                list.push(Constant { value, kind: ArgumentKind::of(cx, operand), matters_from });
            }
            starts.push(list.len() as u32);
        }
        Self { list, starts }
    }

    /// The part of the list for the instructions at these positions.
    pub(super) fn at(&self, positions: Range<usize>) -> Range<usize> {
        self.starts[positions.start] as usize..self.starts[positions.end] as usize
    }
}
