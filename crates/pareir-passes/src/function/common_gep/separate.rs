//! `separate-constants`: finds the loads and stores that should add their own constant offset,
//! which costs them nothing and saves a register until then. This step needs only the GEP classes.

use pareir_analysis::{GepMember, GepNodeId};
use pareir_ir::{Id, Inst, Op, Use};

use super::Input;
use super::uses::GepUse;

/// A load or store whose address ends in a run of constants.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) address: Use,
    /// The end of the run.
    pub(super) node: GepNodeId,
    /// The offset is added just before this: the access, or its GEP if that is beside it already.
    pub(super) site: Inst,
}

/// Takes the accesses out of `uses`. What they still need from others is the start of their run.
pub(super) fn take_accesses(input: Input, uses: &mut Vec<GepUse>) -> Vec<Access> {
    let mut accesses = Vec::new();
    uses.retain(|&gep_use| {
        let access = as_access(input, gep_use);
        accesses.extend(access);
        access.is_none()
    });
    accesses
}

/// Where code that `store` needs can go without parting it from its offset.
pub(super) fn start_of(store: Inst, accesses: &[Access]) -> Inst {
    let found = accesses.binary_search_by_key(&store, |access| access.address.user);
    found.map_or(store, |position| accesses[position].site)
}

fn as_access(Input { body, geps, .. }: Input, GepUse { at, member }: GepUse) -> Option<Access> {
    let ((Op::Load(_), 0) | (Op::Store(_), 1)) = (body.inst(at.user).op, at.index) else {
        return None;
    };
    let GepMember { inst: gep, address, .. } = geps.members[member];
    let node = address.derived().filter(|&node| geps.nodes[node].run.bytes != 0)?;
    let mut earlier = (0..at.user.index()).rev().map(Inst::from_index);
    let is_beside = earlier.find(|&inst| !body.inst(inst).op.is_debug()) == Some(gep);
    Some(Access { address: at, node, site: if is_beside { gep } else { at.user } })
}
