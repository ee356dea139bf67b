//! Which types each cast converts between.

use super::Check;
use super::operation::{Class, Operation, lanes};
use crate::{CastOp, Context, Type, TypeData};

impl Operation<'_> {
    pub(super) fn check_cast(&self, cast: CastOp) -> Check {
        let [from] = self.types()?;
        let obstacle = match cast {
            CastOp::BitCast | CastOp::ByteCast
                if CastOp::BitCast.between(self.cx, from, self.ty) != cast =>
            {
                Some("casts of byte types are an operation of their own")
            }
            CastOp::BitCast | CastOp::ByteCast => self.bitcast_obstacle(from),
            _ => self.conversion_obstacle(cast, from)?,
        };
        obstacle.map_or(Ok(()), |reason| {
            let from = self.name(from);
            let to = self.name(self.ty);
            Err(self.fault(format_args!("cannot turn {from} into {to}: {reason}")))
        })
    }

    fn conversion_obstacle(&self, cast: CastOp, from: Type) -> Check<Option<&'static str>> {
        use CastOp::*;
        let cx = self.cx;
        let (from_class, to_class) = match cast {
            Trunc | ZExt | SExt => (Class::Ints, Class::Ints),
            FPTrunc | FPExt => (Class::Floats, Class::Floats),
            FPToUI | FPToSI => (Class::Floats, Class::Ints),
            UIToFP | SIToFP => (Class::Ints, Class::Floats),
            PtrToInt | PtrToAddr => (Class::Pointers, Class::Ints),
            IntToPtr => (Class::Ints, Class::Pointers),
            AddrSpaceCast | BitCast | ByteCast => (Class::Pointers, Class::Pointers),
        };
        self.expect_class("operand", from, from_class)?;
        self.expect_class("result", self.ty, to_class)?;
        if lanes(cx, from) != lanes(cx, self.ty) {
            return Ok(Some("the numbers of elements differ"));
        }
        let from = cx.scalar_type(from);
        let to = cx.scalar_type(self.ty);
        let from_bits = scalar_bits(cx, from);
        let to_bits = scalar_bits(cx, to);
        Ok(match cast {
            Trunc | FPTrunc if to_bits >= from_bits => Some("the result must be narrower"),
            ZExt | SExt | FPExt if to_bits <= from_bits => Some("the result must be wider"),
            AddrSpaceCast if cx.address_space(from) == cx.address_space(to) => {
                Some("the address spaces must differ")
            }
            PtrToAddr if self.address_bits(from).is_some_and(|bits| bits != to_bits) => {
                Some("the result must be as wide as an address")
            }
            _ => None,
        })
    }

    /// The width of the address in a `pointer`; `None` if pareir does not know the target.
    fn address_bits(&self, pointer: Type) -> Option<u64> {
        self.target.layout_of(self.cx, pointer)?;
        Some(self.cx[self.target].layout.pointer(self.cx.address_space(pointer)?).index_bits.into())
    }

    fn bitcast_obstacle(&self, from: Type) -> Option<&'static str> {
        let cx = self.cx;
        let to = self.ty;
        let has_bits = |ty| {
            !cx.is_aggregate(ty)
                && !matches!(cx[ty], TypeData::Void | TypeData::Metadata | TypeData::Function(_))
        };
        let space = |ty| cx.address_space(cx.scalar_type(ty));
        let elements = |ty| lanes(cx, ty).unwrap_or((1, false));
        let size = |ty| {
            let (len, scalable) = elements(ty);
            (scalar_bits(cx, cx.scalar_type(ty)) * u64::from(len), scalable)
        };
        match (space(from), space(to)) {
            _ if !has_bits(from) || !has_bits(to) => Some("it takes only scalars and vectors"),
            (None, None) => (size(from) != size(to)).then_some("the sizes differ"),
            (Some(old), Some(new)) if old != new => Some("the address spaces differ"),
            (Some(_), Some(_)) => {
                (elements(from) != elements(to)).then_some("the numbers of elements differ")
            }
            // LLVM allows bytes of any size here.
            _ if cx.is_bytes(from) || cx.is_bytes(to) => None,
            _ => Some("only one of them is a pointer"),
        }
    }
}

/// The width of the scalar `ty`; zero where that depends on the target.
pub(super) fn scalar_bits(cx: &Context, ty: Type) -> u64 {
    match cx[ty] {
        TypeData::Int(bits) | TypeData::Byte(bits) => bits.into(),
        TypeData::Float(kind) => kind.bits().into(),
        TypeData::X86Mmx => 64,
        TypeData::X86Amx => 8192,
        _ => 0,
    }
}
