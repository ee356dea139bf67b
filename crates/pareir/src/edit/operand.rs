//! What new code and new data are made of.

use std::fmt;

use pareir_ir::{self as ir, Const, ConstKind, GlobalId, TypeData};

use super::{Attempt, Edits};
use crate::view::{Constant, Module, Symbol, Type, Value};

/// A value that the function has, a constant, or a value that an edit made.
///
/// A constant that cannot exist, such as an integer of a pointer type, is a mistake where it is used.
#[derive(Clone, Copy)]
pub struct Operand<'f> {
    pub(super) module: Module<'f>,
    /// The function that alone can use it.
    pub(super) owner: Option<GlobalId>,
    /// A constant can hold both its owner's slots and the module's symbols.
    pub(super) id: Result<ir::Value, &'static str>,
}

const WRONG_TYPE: &str = "a constant does not suit its type";

impl<'f> Operand<'f> {
    /// `value` is cut to fit `ty`.
    pub fn integer(ty: Type<'f>, value: i128) -> Self {
        let cx = ty.module.cx();
        Self::of_type(ty, |id| cx.int_bits(id).map(|_| cx.int(id, value)))
    }

    /// `ty` is `float` or `double`.
    pub fn float(ty: Type<'f>, value: f64) -> Self {
        let cx = ty.module.cx();
        Self::of_type(ty, |id| match id {
            ir::Type::FLOAT => Some(cx.number(id, (value as f32).to_bits().into())),
            ir::Type::DOUBLE => Some(cx.number(id, value.to_bits())),
            _ => None,
        })
    }

    /// The value whose bits are all zero, such as `null`.
    pub fn zero(ty: Type<'f>) -> Self {
        let cx = ty.module.cx();
        Self::of_type(ty, |id| cx.is_sized(id).then(|| cx.zero(id)))
    }

    /// `poison`
    pub fn poison(ty: Type<'f>) -> Self {
        let cx = ty.module.cx();
        Self::of_type(ty, |id| cx.is_sized(id).then(|| cx.poison(id)))
    }

    /// An array of `i8`. For its address, see [`Edits::string`].
    pub fn bytes(module: Module<'f>, bytes: &[u8]) -> Self {
        let ty = module.types().array(module.types().integer(8), bytes.len() as u64);
        Self::of_type(ty, |id| Some(module.cx().constant(id, ConstKind::Bytes(bytes.into()))))
    }

    /// A struct, an array or a vector of constants.
    pub fn aggregate(ty: Type<'f>, members: &[Operand<'f>]) -> Self {
        let module = ty.module;
        let cx = ty.module.cx();
        let owner = members.iter().find_map(|member| member.owner);
        let whole = Self::of_type(ty, |id| {
            let has_more = cx.member_type(id, members.len() as u64).is_some();
            let is_scalable = matches!(cx[id], TypeData::Vector { scalable: true, .. });
            let member = |(index, member): (u64, &Operand<'_>)| {
                let is_usable = member.module.is(module) && member.owner.or(owner) == owner;
                let constant = member.id.ok().filter(|_| is_usable)?.as_const()?;
                constant_as(module, constant, cx.member_type(id, index)?)
            };
            let members: Box<[Const]> = (0..).zip(members).map(member).collect::<Option<_>>()?;
            (cx.is_sized(id) && !has_more && !is_scalable).then_some(())?;
            match members.is_empty() {
                true => cx.is_aggregate(id).then(|| cx.zero(id)),
                false => Some(cx.constant(id, cx.aggregate(id, members))),
            }
        });
        Self { owner, ..whole }
    }

    fn of_type(ty: Type<'f>, make: impl FnOnce(ir::Type) -> Option<Const>) -> Self {
        let id = ty.id.and_then(make).map(ir::Value::Const).ok_or(WRONG_TYPE);
        Self { module: ty.module, owner: None, id }
    }

    pub(super) fn address(module: Module<'f>, symbol: GlobalId, pointer_type: ir::Type) -> Self {
        let address = module.cx().constant(pointer_type, ConstKind::Global(symbol));
        Self { module, owner: None, id: Ok(ir::Value::Const(address)) }
    }

    /// What stands for the result of an edit that failed. That has already been reported.
    pub(super) fn failed(module: Module<'f>) -> Self {
        Self { module, owner: None, id: Err("it comes from a mistake") }
    }

    /// Its id, if `module` can use it.
    pub(super) fn id_in(self, module: Module<'_>) -> Attempt<ir::Value> {
        if !self.module.is(module) {
            return Err("an operand is of another module".into());
        }
        Ok(self.id?)
    }
}

/// `constant`, if it has the type `ty` or is a typed pointer that can be cast to it.
fn constant_as(module: Module<'_>, constant: Const, ty: ir::Type) -> Option<Const> {
    let cx = module.cx();
    let cast = || {
        let op = ir::Op::Cast(ir::CastOp::BitCast);
        let flags = ir::Flags::empty();
        let operands = [constant].into();
        let expr = ir::ConstExpr { op, flags, operands, in_range: None };
        cx.constant(ty, ConstKind::Expr(Box::new(expr)))
    };
    let is_assembly = cx.is_inline_asm(constant);
    let found = Some(cx[constant].ty).filter(|_| !is_assembly)?;
    if found == ty { Some(constant) } else { needs_only_a_cast(cx, found, ty).then(cast) }
}

/// Whether two types are typed pointers that differ in nothing but what they point to.
pub(super) fn needs_only_a_cast(cx: &ir::Context, from: ir::Type, to: ir::Type) -> bool {
    from != to && cx.pointee(from).is_some() && cx.address_space(from) == cx.address_space(to)
}

impl<'f> From<Value<'f>> for Operand<'f> {
    #[inline]
    fn from(Value { function, id }: Value<'f>) -> Self {
        Self { module: function.module, owner: Some(function.id), id: Ok(id) }
    }
}

/// Any function can use the operand.
impl<'f> From<Constant<'f>> for Operand<'f> {
    fn from(constant: Constant<'f>) -> Self {
        let Constant { module, owner, mut id } = constant;
        let symbols = constant.symbols();
        // Which symbols the slots mean has to count as read.
        symbols.iter().for_each(|symbol| _ = symbol.label());
        let is_portable = symbols.iter().all(|symbol| symbol.id.is_some());
        if owner.is_some() && is_portable {
            let mut ids = symbols.iter().filter_map(|symbol| symbol.id);
            id = module.cx().map_constant(id, &mut |part| {
                let ConstKind::Slot(_) = part.kind else { return None };
                Some(module.cx().constant(part.ty, ConstKind::Global(ids.next()?)))
            });
        }
        Self { module, owner: owner.filter(|_| !is_portable), id: Ok(ir::Value::Const(id)) }
    }
}

/// The symbol's address.
impl<'f> From<Symbol<'f>> for Operand<'f> {
    fn from(symbol: Symbol<'f>) -> Self {
        let module = symbol.module;
        // Which symbol a body means has to count as read.
        symbol.label();
        match symbol.id {
            Some(id) => Self::address(module, id, module.world.global(id).pointer_type),
            None => Self { module, owner: None, id: Err("the function has no declaration") },
        }
    }
}

impl fmt::Debug for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Operand").field("id", &self.id).finish_non_exhaustive()
    }
}

impl<'f> Edits<'f> {
    pub(super) fn operand(&self, id: Result<ir::Value, &'static str>) -> Operand<'f> {
        Operand { module: self.module, owner: Some(self.id), id }
    }

    pub(super) fn result(&self, made: Option<ir::Value>) -> Operand<'f> {
        made.map_or(Operand::failed(self.module), |id| self.operand(Ok(id)))
    }

    /// `operand` as a value of the edited body.
    #[inline]
    pub(super) fn id_of<'a>(&mut self, operand: impl Into<Operand<'a>>) -> Attempt<ir::Value> {
        let operand = operand.into();
        let id = operand.id_in(self.module)?;
        if operand.owner.is_some_and(|owner| owner != self.id) {
            return Err("an operand is of another function".into());
        }
        match id {
            ir::Value::Const(constant) => Ok(ir::Value::Const(self.with_slots(constant))),
            ir::Value::Metadata(_) => Err("metadata cannot be an operand of new code".into()),
            _ => Ok(self.replacement_of(id)),
        }
    }

    #[inline]
    pub(super) fn replacement_of(&self, mut value: ir::Value) -> ir::Value {
        while let Some(&replacement) = self.replacements.get(&value) {
            value = replacement;
        }
        value
    }
}
