//! What the rules for instructions and for constant expressions are written in.

use std::fmt::Display;

use super::Check;
use super::type_name::TypeName;
use crate::{ConstKind, Context, Flags, Op, Target, Type, TypeData, Value};

/// An instruction or a constant expression, apart from where it stands.
pub(super) struct Operation<'a> {
    pub(super) cx: &'a Context,
    pub(super) target: Target,
    pub(super) op: Op,
    pub(super) flags: Flags,
    pub(super) ty: Type,
    pub(super) operands: &'a [Value],
    /// The type of each operand.
    pub(super) types: &'a [Type],
}

/// A set of types that an operand may have.
#[derive(Clone, Copy)]
pub(super) enum Class {
    Int,
    Pointer,
    /// Integers. This class and the plural ones after it hold a scalar or a vector of it.
    Ints,
    Floats,
    Pointers,
    IntsOrPointers,
}

impl Class {
    #[inline]
    pub(super) fn contains(self, cx: &Context, ty: Type) -> bool {
        use Class::*;
        match (self, &cx[ty]) {
            (Int | Ints | IntsOrPointers, TypeData::Int(_))
            | (Pointer | Pointers | IntsOrPointers, TypeData::Pointer { .. })
            | (Floats, TypeData::Float(_)) => true,
            (Int | Pointer, _) => false,
            (_, TypeData::Vector { element, .. }) => self.contains(cx, *element),
            _ => false,
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Int => "an integer",
            Self::Pointer => "a pointer",
            Self::Ints => "an integer or a vector of integers",
            Self::Floats => "a floating-point number or a vector of them",
            Self::Pointers => "a pointer or a vector of pointers",
            Self::IntsOrPointers => "an integer, a pointer or a vector of either",
        }
    }
}

impl<'a> Operation<'a> {
    pub(super) fn name(&self, ty: Type) -> TypeName<'a> {
        TypeName::new(self.cx, ty)
    }

    /// A message whose subject is this operation.
    #[cold]
    pub(super) fn fault(&self, predicate: impl Display) -> String {
        format!("`{}` {predicate}", self.op.keyword())
    }

    #[cold]
    pub(super) fn wrong_operand_count(&self) -> String {
        let plural = if self.types.len() == 1 { "" } else { "s" };
        self.fault(format_args!("cannot have {} operand{plural}", self.types.len()))
    }

    /// `role` is a noun for an operand or the result.
    #[cold]
    pub(super) fn wrong_type(&self, role: &str, found: Type, wanted: impl Display) -> String {
        format!("the {role} of `{}` must be {wanted}, not {}", self.op.keyword(), self.name(found))
    }

    /// The types of the operands, of which there must be exactly `COUNT`.
    #[inline]
    pub(super) fn types<const COUNT: usize>(&self) -> Check<[Type; COUNT]> {
        self.types.try_into().map_err(|_| self.wrong_operand_count())
    }

    #[inline]
    pub(super) fn expect(&self, role: &str, found: Type, wanted: Type) -> Check {
        if found == wanted { Ok(()) } else { Err(self.wrong_type(role, found, self.name(wanted))) }
    }

    #[inline]
    pub(super) fn expect_class(&self, role: &str, found: Type, wanted: Class) -> Check {
        if wanted.contains(self.cx, found) {
            return Ok(());
        }
        Err(self.wrong_type(role, found, wanted.description()))
    }

    /// Checks what a typed pointer points to. An opaque pointer always passes.
    #[inline]
    pub(super) fn expect_pointer_to(&self, role: &str, found: Type, wanted: Type) -> Check {
        match self.cx[found] {
            TypeData::Pointer { pointee, .. } if pointee.is_none_or(|ty| ty == wanted) => Ok(()),
            TypeData::Pointer { .. } => Err(self.wrong_type(
                role,
                found,
                format_args!("a pointer to {}", self.name(wanted)),
            )),
            _ => Err(self.wrong_type(role, found, "a pointer")),
        }
    }

    #[inline]
    pub(super) fn expect_sized(&self, ty: Type) -> Check {
        if self.cx.is_sized(ty) {
            return Ok(());
        }
        Err(self.fault(format_args!("needs a type with a size, and {} has none", self.name(ty))))
    }

    #[inline]
    pub(super) fn yields(&self, wanted: Type) -> Check {
        self.expect("result", self.ty, wanted)
    }

    pub(super) fn yields_a_value(&self) -> Check {
        match self.cx[self.ty] {
            TypeData::Void | TypeData::Metadata | TypeData::Function(_) => {
                Err(self.fault(format_args!("cannot yield {}", self.name(self.ty))))
            }
            _ => Ok(()),
        }
    }

    /// Operand `index`, if it is a constant.
    #[inline]
    pub(super) fn constant(&self, index: usize) -> Option<&'a ConstKind> {
        Some(&self.cx[self.operands[index].as_const()?].kind)
    }

    /// Whether operand `index` is a number that is known before linking. LLVM folds expressions
    /// as it reads them, so one without a symbol counts.
    pub(super) fn is_immediate(&self, index: usize) -> bool {
        let Some(constant) = self.operands[index].as_const() else { return false };
        let mut is_known = self.cx[constant].kind != ConstKind::Null;
        self.cx.walk_constant(constant, &mut |part| {
            use ConstKind::*;
            is_known &= !matches!(part.kind, Undef | Poison | Global(_) | Slot(_));
        });
        is_known
    }

    #[inline]
    pub(super) fn check_flags(&self) -> Check {
        if self.flags.is_empty() {
            return Ok(());
        }
        let stray = self.flags.difference(Flags::allowed_on(self.op));
        if let Some((word, _)) = Flags::KEYWORDS.iter().find(|(_, flag)| stray.contains(*flag)) {
            return Err(self.fault(format_args!("cannot be `{word}`")));
        }
        let takes_any_type = matches!(self.op, Op::Select | Op::Phi | Op::Call(_));
        if takes_any_type && !holds_only_floats(self.cx, self.ty) {
            let ty = self.name(self.ty);
            return Err(format!("fast-math flags need a floating-point result, not {ty}"));
        }
        Ok(())
    }
}

fn holds_only_floats(cx: &Context, ty: Type) -> bool {
    match &cx[ty] {
        TypeData::Array { element, .. } => holds_only_floats(cx, *element),
        TypeData::Struct { fields, .. } => fields.first().is_some_and(|first| {
            fields.iter().all(|field| field == first) && holds_only_floats(cx, *first)
        }),
        _ => Class::Floats.contains(cx, ty),
    }
}

/// A vector's length and whether it is scalable; `None` for any other type.
#[inline]
pub(super) fn lanes(cx: &Context, ty: Type) -> Option<(u32, bool)> {
    match cx[ty] {
        TypeData::Vector { len, scalable, .. } => Some((len, scalable)),
        _ => None,
    }
}
