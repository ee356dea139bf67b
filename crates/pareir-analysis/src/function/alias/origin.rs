//! Where a pointer comes from.

use pareir_ir::{
    AttrKind, CastOp, ConstKind, FactsKind, GlobalSlot, Intrinsic, Op, Type, TypeData, Value,
};
use smallvec::{SmallVec, smallvec};

use super::Aliases;

/// How far one question follows a pointer, which keeps its cost constant.
const MAX_STEPS: usize = 32;

/// What a pointer may point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Object {
    /// An allocation, a `noalias` result, or a `noalias` or `byval` parameter.
    Local(Value),
    Global(GlobalSlot),
    /// What any other parameter or a symbol alias points to.
    Incoming,
    /// What a loaded or returned pointer points to: anything whose address has escaped.
    Published,
    Unknown,
}

/// A pointer as an offset from another.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub(super) root: Value,
    offset: Option<i64>,
    /// Offsets this large could wrap around the address space, and so count as unknown.
    limit: u64,
}

impl Origin {
    pub(super) fn of(aliases: &Aliases, pointer: Value) -> Self {
        let cx = aliases.cx;
        let body = aliases.body;
        let space = cx.address_space(body.type_of(cx, pointer)).unwrap_or(0);
        let limit = 1 << (cx[body.target].layout.pointer(space).index_bits.clamp(1, 64) - 1);
        let mut origin = Self { root: pointer, offset: Some(0), limit };
        for _ in 0..MAX_STEPS {
            let Some((root, step)) = step_back(aliases, origin.root) else { break };
            origin = Self { root, offset: origin.shift(step), limit };
        }
        origin
    }

    /// An offset from the pointer as one from the root.
    pub(super) fn shift(self, offset: Option<i64>) -> Option<i64> {
        self.offset?.checked_add(offset?).filter(|total| total.unsigned_abs() < self.limit)
    }

    pub(super) fn objects(self, aliases: &Aliases) -> SmallVec<[Object; 4]> {
        let body = aliases.body;
        let mut roots: SmallVec<[Value; 4]> = smallvec![self.root];
        let mut objects = SmallVec::new();
        for position in 0..MAX_STEPS {
            let Some(&root) = roots.get(position) else { return objects };
            let choices = match root.as_inst().map(|inst| (body.inst(inst).op, body.operands(inst)))
            {
                Some((Op::Phi, operands)) => operands,
                Some((Op::Select, operands)) => &operands[1..],
                // No access goes through poison.
                _ if root
                    .as_const()
                    .is_some_and(|constant| aliases.cx[constant].kind == ConstKind::Poison) =>
                {
                    continue;
                }
                _ => {
                    objects.push(object_at(aliases, root));
                    continue;
                }
            };
            if choices.len() > MAX_STEPS {
                break;
            }
            for &choice in choices.iter().filter(|choice| choice.as_block().is_none()) {
                let root = Self::of(aliases, choice).root;
                if !roots.contains(&root) {
                    roots.push(root);
                }
            }
        }
        smallvec![Object::Unknown]
    }
}

/// The pointer that `pointer` is computed from, and the distance if that is constant.
fn step_back(aliases: &Aliases, pointer: Value) -> Option<(Value, Option<i64>)> {
    let cx = aliases.cx;
    let body = aliases.body;
    let constants: SmallVec<[Value; 4]>;
    let (op, operands) = match pointer {
        Value::Inst(inst) => (body.inst(inst).op, body.operands(inst)),
        Value::Const(constant) if let ConstKind::Expr(expr) = &cx[constant].kind => {
            constants = expr.operands.iter().copied().map(Value::Const).collect();
            (expr.op, &constants[..])
        }
        _ => return None,
    };
    if !matches!(op, Op::Gep(_) | Op::Cast(CastOp::BitCast)) {
        return None;
    }
    cx.address_space(body.type_of(cx, operands[0]))?;
    cx.address_space(body.type_of(cx, pointer))?;
    match op {
        Op::Gep(source) => Some((operands[0], offset_of(aliases, source, &operands[1..]))),
        _ => Some((operands[0], Some(0))),
    }
}

fn offset_of(aliases: &Aliases, mut ty: Type, indices: &[Value]) -> Option<i64> {
    let cx = aliases.cx;
    let sizes = aliases.sizes;
    let mut total = 0i64;
    for (position, index) in indices.iter().enumerate() {
        let index = i64::try_from(cx.signed_value(index.as_const()?)?).ok()?;
        let container = ty;
        if position > 0 {
            ty = cx.indexed_type(container, index.try_into().ok())?;
        }
        total = total.checked_add(match cx[container] {
            _ if position > 0 && cx.struct_fields(container).is_some() => {
                sizes.offset_of(container, index as u64)?.try_into().ok()?
            }
            TypeData::Vector { .. } if position > 0 => return None,
            _ => index.checked_mul(sizes.size_of(ty)?.try_into().ok()?)?,
        })?;
    }
    Some(total)
}

fn object_at(aliases: &Aliases, root: Value) -> Object {
    let cx = aliases.cx;
    let body = aliases.body;
    match root {
        Value::Param(index) => {
            let has = |kind| body.signature(cx).params[index as usize].has(cx, kind);
            if has(AttrKind::NoAlias) || has(AttrKind::ByVal) {
                Object::Local(root)
            } else {
                Object::Incoming
            }
        }
        Value::Inst(inst) => match body.inst(inst).op {
            Op::Alloca(_) => Object::Local(root),
            Op::Load(_) | Op::Cast(CastOp::IntToPtr) => Object::Published,
            Op::Call(_) | Op::Invoke(_) => match body.intrinsic(cx, inst) {
                Some(Intrinsic::StructuredAlloca) => Object::Local(root),
                // Some intrinsics hand back their argument without capturing it.
                Some(_) => Object::Unknown,
                None if aliases.views(inst).any(|view| view.result.has(cx, AttrKind::NoAlias)) => {
                    Object::Local(root)
                }
                None => Object::Published,
            },
            _ => Object::Unknown,
        },
        _ => match body.symbol(cx, root) {
            Some(slot) if cx[body.global_slots()[slot]].kind == FactsKind::Alias => {
                Object::Incoming
            }
            Some(slot) => Object::Global(slot),
            None => Object::Unknown,
        },
    }
}
