//! What the users of each pointer, and of all that derives from it, take it to point to.
//!
//! Demands flow from users to pointers, so a phi that many allocations reach is judged once.

use pareir_analysis::is_lifetime_marker;
use pareir_ir::{
    Access, Body, Code, Context, Inst, Intrinsic, Op, Table, Type, TypeData, Use, Value,
};

use super::events::Refusal;
use crate::utils::structured::{StructuredGep, allocated_type};

/// What the users of a pointer take it to point to. A demand only ever moves down this list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand {
    Nothing,
    Pointee(Type),
    Refused(Refusal),
}

impl Demand {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Refused(_), _) | (_, Self::Nothing) => self,
            (Self::Pointee(a), Self::Pointee(b)) if a != b => Self::Refused(Refusal::OtherType),
            _ => other,
        }
    }

    /// Why a pointer to a `ty` does not meet the demand.
    pub(super) fn refusal(self, ty: Type) -> Option<Refusal> {
        match self.and(Self::Pointee(ty)) {
            Self::Refused(refusal) => Some(refusal),
            _ => None,
        }
    }
}

pub(super) fn find(cx: &Context, body: &Body) -> Table<Inst, Demand> {
    let mut demands = Table::filled(body.inst_count(), Demand::Nothing);
    let mut pending: Vec<Inst> = body.all_insts().collect();
    while let Some(user) = pending.pop() {
        let gep = StructuredGep::of(cx, body, user);
        for (index, operand) in (0..).zip(body.operands(user)) {
            let Value::Inst(pointer) = *operand else { continue };
            if cx.address_space(body.inst(pointer).ty).is_none() {
                continue;
            }
            let demand = match gep {
                Some(gep) if index == 1 => through_gep(cx, gep, demands[user]),
                _ if is_join(body.inst(user).op) => demands[user],
                _ => of_use(cx, body, pointer, Use { user, index }),
            };
            let old = demands[pointer];
            let op = body.inst(pointer).op;
            demands[pointer] = old.and(demand);
            let passes_it_on =
                || is_join(op) || body.intrinsic(cx, pointer) == Some(Intrinsic::StructuredGep);
            if demands[pointer] != old && passes_it_on() {
                pending.push(pointer);
            }
        }
    }
    demands
}

pub(super) fn is_join(op: Op) -> bool {
    matches!(op, Op::Phi | Op::Select)
}

/// How the use `at` touches memory, and as which type, if it is the address of an access.
pub(super) fn access_at(cx: &Context, code: &Code, at: Use) -> Option<(Access, Type)> {
    let operand_type = |index: usize| code.type_of(cx, code.operands(at.user)[index]);
    match (code.inst(at.user).op, at.index) {
        (Op::Load(access), 0) => Some((access, code.inst(at.user).ty)),
        (Op::Store(access), 1) => Some((access, operand_type(0))),
        (Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. }, 0) => {
            Some((access, operand_type(1)))
        }
        _ => None,
    }
}

fn through_gep(cx: &Context, gep: StructuredGep, of_result: Demand) -> Demand {
    if of_result == Demand::Nothing {
        return Demand::Nothing;
    }
    // The elements of such an array lie outside its type, so no piece would have room for them.
    let is_open = gep.steps(cx).any(|(ty, _)| matches!(cx[ty], TypeData::Array { len: 0, .. }));
    let refusal = of_result.refusal(gep.reached_type(cx));
    let refusal = refusal.or(is_open.then_some(Refusal::RunTimeLength));
    refusal.map_or(Demand::Pointee(gep.source), Demand::Refused)
}

fn of_use(cx: &Context, body: &Body, pointer: Inst, at: Use) -> Demand {
    if let Some((_, ty)) = access_at(cx, body, at) {
        Demand::Pointee(ty)
    } else if body.inst(at.user).op.is_debug() {
        Demand::Nothing
    } else if !is_lifetime_marker(cx, body, at.user)
        || at.index as usize != body.arguments(cx, at.user).len()
    {
        Demand::Refused(Refusal::Escapes)
    } else if covers_allocation(cx, body, at.user, pointer) {
        Demand::Nothing
    } else {
        Demand::Refused(Refusal::PartialLifetime)
    }
}

fn covers_allocation(cx: &Context, body: &Body, marker: Inst, pointer: Inst) -> bool {
    let Some(ty) = allocated_type(cx, body, pointer) else { return false };
    let [size, _] = body.arguments(cx, marker) else { return true };
    let needed = body.target.layout_of(cx, ty).map_or(u64::MAX, |layout| layout.size);
    size.as_const().and_then(|size| cx.unsigned_value(size)) >= Some(needed.into())
}
