//! Who uses each value of a body.

use crate::{Block, Body, Inst, Lists, Op, Value};

/// Operand `index` of `user`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub user: Inst,
    pub index: u32,
}

/// The uses of every instruction's result, in the order of the text. Debug uses are among them.
pub fn uses_of_results(body: &Body) -> Lists<Inst, Use> {
    let mut pairs = Vec::with_capacity(body.inst_count() * 2);
    for user in body.all_insts() {
        for (index, operand) in (0..).zip(body.operands(user)) {
            pairs.extend(operand.as_inst().map(|used| (used, Use { user, index })));
        }
    }
    Lists::group(body.inst_count(), &pairs)
}

impl Body {
    /// Where a value must be available for this use: a phi's use belongs to the incoming block.
    pub fn block_of_use(&self, Use { user, index }: Use) -> Block {
        match (self.inst(user).op, self.operands(user).get(index as usize + 1)) {
            (Op::Phi, Some(&Value::Block(incoming))) => incoming,
            _ => self.block_of(user),
        }
    }
}
