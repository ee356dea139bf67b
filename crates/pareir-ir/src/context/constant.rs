//! Constants.

use num_bigint::BigUint;

use crate::{
    BinaryOp, Const, Context, Flags, GlobalId, GlobalSlot, Label, Name, Op, Type, TypeData,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstData {
    pub ty: Type,
    pub kind: ConstKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    /// The bits of an integer or a byte value, zero-extended.
    Int(u128),
    /// An integer whose bits do not fit [`Self::Int`].
    WideInt(Box<BigUint>),
    /// The bits of a number in its type's own format.
    Float(u128),
    Null,
    /// The token `none`.
    None,
    Undef,
    Poison,
    /// `zeroinitializer`, of an aggregate, a vector or a target type.
    Zero,
    /// An array of `i8` or `b8`.
    Bytes(Box<[u8]>),
    /// The members of a struct, an array or a vector.
    Aggregate(Box<[Const]>),
    Splat(Const),
    /// A symbol's address, outside a body.
    Global(GlobalId),
    /// A symbol's address, inside a body.
    Slot(GlobalSlot),
    /// The block of `function` whose [`BlockData::address`] is `block`.
    BlockAddress {
        function: Const,
        block: Label,
    },
    DsoLocalEquivalent(Const),
    NoCfi(Const),
    PtrAuth(Box<[Const]>),
    Expr(Box<ConstExpr>),
    InlineAsm(Box<InlineAsm>),
    /// The bits of each member of a [table](Context::is_table).
    Numbers(Box<[u64]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    pub op: Op,
    pub flags: Flags,
    pub operands: Box<[Const]>,
    pub in_range: Option<InRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InRange {
    /// `inrange(start, end)`, since LLVM 19.
    Offsets(i64, i64),
    /// `inrange` before the operand at this position.
    Operand(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub text: Name,
    pub constraints: Name,
    pub side_effects: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub unwinds: bool,
}

impl ConstKind {
    /// The constants directly inside this one.
    pub fn parts(&self) -> &[Const] {
        match self {
            Self::Aggregate(parts) | Self::PtrAuth(parts) => parts,
            Self::Splat(part)
            | Self::DsoLocalEquivalent(part)
            | Self::NoCfi(part)
            | Self::BlockAddress { function: part, .. } => std::slice::from_ref(part),
            Self::Expr(expr) => &expr.operands,
            _ => &[],
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Const] {
        match self {
            Self::Aggregate(parts) | Self::PtrAuth(parts) => parts,
            Self::Splat(part)
            | Self::DsoLocalEquivalent(part)
            | Self::NoCfi(part)
            | Self::BlockAddress { function: part, .. } => std::slice::from_mut(part),
            Self::Expr(expr) => &mut expr.operands,
            _ => &mut [],
        }
    }
}

impl Context {
    #[inline]
    pub fn constant(&self, ty: Type, kind: ConstKind) -> Const {
        self.intern(&ConstData { ty, kind })
    }

    /// `value`, truncated or sign-extended to the integer or byte type `ty`.
    #[inline]
    pub fn int(&self, ty: Type, value: i128) -> Const {
        let bits = self.literal_bits(ty).expect("an integer constant has an integer type");
        match bits {
            ..=128 => {
                self.constant(ty, ConstKind::Int(value as u128 & (u128::MAX >> (128 - bits))))
            }
            _ if value >= 0 => self.constant(ty, ConstKind::Int(value as u128)),
            _ => self.wide_int(ty, (BigUint::from(1u8) << bits) - value.unsigned_abs()),
        }
    }

    /// An integer from its bits, which must fit `ty`.
    pub fn wide_int(&self, ty: Type, bits: BigUint) -> Const {
        match u128::try_from(&bits) {
            Ok(narrow) => self.constant(ty, ConstKind::Int(narrow)),
            Err(_) => self.constant(ty, ConstKind::WideInt(Box::new(bits))),
        }
    }

    /// The integer or float of the type `ty` that has these bits.
    pub fn number(&self, ty: Type, bits: u64) -> Const {
        match self[ty] {
            TypeData::Float(_) => self.constant(ty, ConstKind::Float(bits.into())),
            _ => self.int(ty, bits.into()),
        }
    }

    /// Whether `ty` is an array of numbers. Its members are kept as bits, since a constant for
    /// each would take ten times the memory.
    pub fn is_table(&self, ty: Type) -> bool {
        let TypeData::Array { element, len } = self[ty] else { return false };
        len > 0
            && match self[element] {
                TypeData::Int(bits) => matches!(bits, 16 | 32 | 64),
                TypeData::Float(kind) => kind.bits() <= 64,
                _ => false,
            }
    }

    /// The struct, array or vector of the type `ty` that has these members.
    pub fn aggregate(&self, ty: Type, members: Box<[Const]>) -> ConstKind {
        let bits = |&member: &Const| match self[member].kind {
            ConstKind::Int(bits) | ConstKind::Float(bits) => Some(bits as u64),
            _ => None,
        };
        let numbers = self.is_table(ty).then(|| members.iter().map(bits).collect()).flatten();
        numbers.map_or(ConstKind::Aggregate(members), ConstKind::Numbers)
    }

    pub fn poison(&self, ty: Type) -> Const {
        self.constant(ty, ConstKind::Poison)
    }

    pub fn undef(&self, ty: Type) -> Const {
        self.constant(ty, ConstKind::Undef)
    }

    /// The value of `ty` whose bits are all zero.
    pub fn zero(&self, ty: Type) -> Const {
        let kind = match self[ty] {
            TypeData::Int(_) | TypeData::Byte(_) => ConstKind::Int(0),
            TypeData::Float(_) => ConstKind::Float(0),
            TypeData::Pointer { .. } => ConstKind::Null,
            TypeData::Token => ConstKind::None,
            _ => ConstKind::Zero,
        };
        self.constant(ty, kind)
    }

    #[inline]
    pub fn unsigned_value(&self, constant: Const) -> Option<u128> {
        match self[constant].kind {
            ConstKind::Int(bits) => Some(bits),
            _ => None,
        }
    }

    #[inline]
    pub fn signed_value(&self, constant: Const) -> Option<i128> {
        let bits = self.unsigned_value(constant)?;
        match 128u32.checked_sub(self.literal_bits(self[constant].ty)?) {
            Some(spare) => Some((bits << spare) as i128 >> spare),
            None => i128::try_from(bits).ok(),
        }
    }

    /// The value of a GEP index that can select a field: an integer, or a vector of equal ones.
    pub fn field_index(&self, index: Const) -> Option<u64> {
        match &self[index].kind {
            ConstKind::Int(bits) => u64::try_from(*bits).ok(),
            ConstKind::Zero => Some(0),
            ConstKind::Splat(element) => self.field_index(*element),
            ConstKind::Aggregate(all) if all.iter().all(|element| *element == all[0]) => {
                self.field_index(*all.first()?)
            }
            _ => None,
        }
    }

    #[inline]
    pub fn is_inline_asm(&self, constant: Const) -> bool {
        matches!(self[constant].kind, ConstKind::InlineAsm(_))
    }

    /// Whether `constant` holds a division, so that an instruction using it must not be hoisted.
    pub fn may_trap(&self, constant: Const) -> bool {
        use BinaryOp::*;
        let mut divides = false;
        self.walk_constant(constant, &mut |part| {
            divides |= matches!(&part.kind, ConstKind::Expr(expr)
                if matches!(expr.op, Op::Binary(UDiv | SDiv | URem | SRem)));
        });
        divides
    }

    /// Calls `visit` on `constant` and on everything inside it.
    pub fn walk_constant(&self, constant: Const, visit: &mut impl FnMut(&ConstData)) {
        visit(&self[constant]);
        for &part in self[constant].kind.parts() {
            self.walk_constant(part, visit);
        }
    }

    /// `constant` with each part for which `replace` has an answer replaced, outermost first.
    pub fn map_constant(
        &self,
        constant: Const,
        replace: &mut impl FnMut(&ConstData) -> Option<Const>,
    ) -> Const {
        let data = &self[constant];
        if let Some(replacement) = replace(data) {
            return replacement;
        }
        let mut copy = None;
        for (index, &part) in data.kind.parts().iter().enumerate() {
            let mapped = self.map_constant(part, replace);
            if mapped != part {
                copy.get_or_insert_with(|| data.clone()).kind.parts_mut()[index] = mapped;
            }
        }
        copy.map_or(constant, |copy| self.intern(&copy))
    }
}
