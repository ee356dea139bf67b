//! Finds what uses the GEPs, other GEPs aside.

use pareir_analysis::GepMemberId;
use pareir_ir::{DominatorTree, Use, Value};

use super::Input;

#[derive(Clone, Copy)]
pub(super) struct GepUse {
    pub(super) at: Use,
    pub(super) member: GepMemberId,
}

/// The uses of GEPs, in the order of the text. Only `code` has a say in what is computed where.
#[derive(Default)]
pub(super) struct Uses {
    pub(super) code: Vec<GepUse>,
    pub(super) unreachable: Vec<GepUse>,
    pub(super) debug: Vec<GepUse>,
}

impl Uses {
    pub(super) fn find(Input { body, geps, .. }: Input, dominators: &DominatorTree) -> Self {
        let mut uses = Self::default();
        for user in body.all_insts().filter(|&user| geps.member(Value::Inst(user)).is_none()) {
            for (index, &operand) in (0..).zip(body.operands(user)) {
                let Some(member) = geps.member(operand) else { continue };
                let at = Use { user, index };
                let list = if body.inst(user).op.is_debug() {
                    &mut uses.debug
                } else if dominators.is_reachable(body.block_of_use(at)) {
                    &mut uses.code
                } else {
                    &mut uses.unreachable
                };
                list.push(GepUse { at, member });
            }
        }
        uses
    }
}
