//! Which allocations can be promoted, and what uses them.

use pareir_analysis::is_lifetime_marker;
use pareir_ir::{
    Access, AttrKind, Body, CastOp, Code, Context, Editor, Inst, Intrinsic, Op, Table, Type, Use,
    Value,
};

/// Why an allocation stays in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    PartOfCall,
    Volatile,
    NotWhole,
    Escapes,
}

impl Refusal {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::PartOfCall => {
                "an `inalloca` or `swifterror` slot belongs to a calling convention"
            }
            Self::Volatile => "an access is volatile",
            Self::NotWhole => "it is accessed in part, or as another type",
            Self::Escapes => "its address is used for more than loads and stores",
        }
    }
}

/// What an instruction does to the contents of an allocation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Load,
    Store,
    /// Leaves the contents uninitialized, as the allocation itself and `llvm.lifetime.start` do.
    Reset,
}

enum Role {
    Access(Effect),
    /// The same address as another type.
    View,
    /// A call that means nothing once the allocation has gone.
    Marker,
    Assumption,
    Debug,
}

/// The uses of one promotable allocation.
#[derive(Default)]
pub(super) struct Uses {
    /// The loads, stores and resets, in the order of the text.
    pub(super) accesses: Vec<(Inst, Effect)>,
    /// The allocation and its views.
    pub(super) pointers: Vec<Inst>,
    pub(super) markers: Vec<Inst>,
    pub(super) assumptions: Vec<Use>,
    pub(super) debug: Vec<Use>,
}

impl Uses {
    /// Starts over with `allocation`, and gives its type if it can be promoted.
    pub(super) fn collect(&mut self, editor: &Editor, allocation: Inst) -> Option<Type> {
        let ty = allocated_type(editor.cx, editor, allocation)?.ok()?;
        self.accesses.clear();
        self.pointers.clear();
        self.markers.clear();
        self.assumptions.clear();
        self.debug.clear();
        self.accesses.push((allocation, Effect::Reset));
        self.pointers.push(allocation);
        let mut next = 0;
        while let Some(&pointer) = self.pointers.get(next) {
            next += 1;
            for at in editor.uses(Value::Inst(pointer)) {
                match role(editor.cx, editor, at, ty).ok()? {
                    Role::Access(effect) => self.accesses.push((at.user, effect)),
                    Role::View => self.pointers.push(at.user),
                    Role::Marker => self.markers.push(at.user),
                    Role::Assumption => self.assumptions.push(at),
                    Role::Debug => self.debug.push(at),
                }
            }
        }
        self.accesses.sort_unstable_by_key(|&(inst, _)| inst);
        Some(ty)
    }
}

/// Every allocation, with the first instruction that keeps it in memory. This needs no use lists,
/// and so overlooks a view that comes before its operand in the text: [`Uses::collect`] decides.
pub(crate) fn survey(cx: &Context, body: &Body) -> Vec<(Inst, Option<(Inst, Refusal)>)> {
    let mut found = Vec::new();
    let mut types = Vec::new();
    for inst in body.all_insts() {
        if let Some(ty) = allocated_type(cx, body, inst) {
            found.push((inst, ty.err().map(|refusal| (inst, refusal))));
            types.push(ty.unwrap_or(Type::VOID));
        }
    }
    if found.is_empty() {
        return found;
    }
    let mut owners = Table::filled(body.inst_count(), u32::MAX);
    for (owner, &(inst, _)) in (0..).zip(&found) {
        owners[inst] = owner;
    }
    for user in body.all_insts() {
        for (index, operand) in (0..).zip(body.operands(user)) {
            if let Value::Inst(pointer) = *operand
                && let owner = owners[pointer]
                && let Some((_, blocker @ None)) = found.get_mut(owner as usize)
            {
                match role(cx, body, Use { user, index }, types[owner as usize]) {
                    Ok(Role::View) => owners[user] = owner,
                    Ok(_) => {}
                    Err(refusal) => *blocker = Some((user, refusal)),
                }
            }
        }
    }
    found
}

/// The type that `inst` allocates, or why it cannot be promoted. `None` if it is no allocation.
#[inline]
pub(super) fn allocated_type(
    cx: &Context,
    code: &Code,
    inst: Inst,
) -> Option<Result<Type, Refusal>> {
    match code.inst(inst).op {
        Op::Alloca(alloca) if alloca.in_alloca || alloca.swift_error => {
            Some(Err(Refusal::PartOfCall))
        }
        Op::Alloca(alloca) => Some(Ok(alloca.ty)),
        Op::Call(call)
            if code.operands(inst).len() == 1
                && code.intrinsic(cx, inst) == Some(Intrinsic::StructuredAlloca) =>
        {
            cx[call].signature.result.ty(cx, AttrKind::ElementType).map(Ok)
        }
        _ => None,
    }
}

/// Whether `inst` gives the address of its first operand again.
pub(super) fn is_view(cx: &Context, code: &Code, inst: Inst) -> bool {
    let is_zero = |index: &Value| {
        index.as_const().and_then(|constant| cx.unsigned_value(constant)) == Some(0)
    };
    let keeps_address = match code.inst(inst).op {
        Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => true,
        Op::Gep(_) => code.operands(inst)[1..].iter().all(is_zero),
        _ => false,
    };
    keeps_address && cx.address_space(code.inst(inst).ty).is_some()
}

#[inline]
fn role(cx: &Context, code: &Code, Use { user, index }: Use, ty: Type) -> Result<Role, Refusal> {
    let whole = |access: Access, accessed, effect| {
        if access.volatile {
            Err(Refusal::Volatile)
        } else if accessed != ty {
            Err(Refusal::NotWhole)
        } else {
            // An ordering means nothing on memory that no other thread can reach.
            Ok(Role::Access(effect))
        }
    };
    match code.inst(user).op {
        Op::Load(access) => whole(access, code.inst(user).ty, Effect::Load),
        Op::Store(access) if index == 1 => {
            whole(access, code.type_of(cx, code.operands(user)[0]), Effect::Store)
        }
        Op::Debug(_) => Ok(Role::Debug),
        Op::Call(_) if is_lifetime_marker(cx, code, user) => {
            Ok(if resets(cx, code, user, ty) { Role::Access(Effect::Reset) } else { Role::Marker })
        }
        Op::Call(_) => match code.intrinsic(cx, user) {
            Some(Intrinsic::Assume) => Ok(Role::Assumption),
            Some(Intrinsic::StructuredGep) => Err(Refusal::NotWhole),
            Some(Intrinsic::Other) if is_fake_use(cx, code, user) => Ok(Role::Marker),
            _ => Err(Refusal::Escapes),
        },
        _ if is_view(cx, code, user) => Ok(Role::View),
        Op::Gep(_) => Err(Refusal::NotWhole),
        _ => Err(Refusal::Escapes),
    }
}

/// Whether a lifetime marker starts the life of all of a `ty`.
fn resets(cx: &Context, code: &Code, marker: Inst, ty: Type) -> bool {
    code.intrinsic(cx, marker) == Some(Intrinsic::LifetimeStart)
        && match code.arguments(cx, marker) {
            [size, _] => (size.as_const().and_then(|size| cx.unsigned_value(size)))
                .zip(code.target.layout_of(cx, ty))
                .is_some_and(|(size, layout)| size >= layout.size.into()),
            _ => true,
        }
}

fn is_fake_use(cx: &Context, code: &Code, call: Inst) -> bool {
    let name = code.callee(cx, call).and_then(|callee| callee.name);
    code.operands(call).len() == 2 && name.is_some_and(|name| &cx[name] == b"llvm.fake.use")
}
