//! Instructions that compute a value from their operands alone.

use pareir_ir::{self as ir, Op, TypeData};

use super::{Builder, made};
use crate::Operand;
use crate::view::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Type};

impl<'f> Builder<'_, 'f> {
    /// `add`, `shl`, `fmul` and the like.
    pub fn binary(
        &mut self,
        op: BinaryOp,
        left: impl Into<Operand<'f>>,
        right: impl Into<Operand<'f>>,
    ) -> Operand<'f> {
        self.build(op.inner().keyword(), |builder| {
            let (left, ty) = builder.typed(left)?;
            let right = builder.value(right)?;
            made(Op::Binary(op.inner()), ty, [left, right])
        })
    }

    /// Negates a floating-point number.
    pub fn fneg(&mut self, value: impl Into<Operand<'f>>) -> Operand<'f> {
        self.unary(Op::FNeg, value.into())
    }

    /// Gives some fixed value in place of poison.
    pub fn freeze(&mut self, value: impl Into<Operand<'f>>) -> Operand<'f> {
        self.unary(Op::Freeze, value.into())
    }

    /// Converts `value` to the type `to`.
    pub fn cast(&mut self, op: CastOp, value: impl Into<Operand<'f>>, to: Type<'_>) -> Operand<'f> {
        self.build(op.inner().keyword(), |builder| {
            let (value, from) = builder.typed(value)?;
            let to = builder.ty(to)?;
            made(Op::Cast(op.inner().between(builder.cx(), from, to)), to, [value])
        })
    }

    /// Compares integers or pointers.
    pub fn icmp(
        &mut self,
        predicate: IntPredicate,
        left: impl Into<Operand<'f>>,
        right: impl Into<Operand<'f>>,
    ) -> Operand<'f> {
        self.compare(Op::ICmp(predicate.inner()), left.into(), right.into())
    }

    /// Compares floating-point numbers.
    pub fn fcmp(
        &mut self,
        predicate: FloatPredicate,
        left: impl Into<Operand<'f>>,
        right: impl Into<Operand<'f>>,
    ) -> Operand<'f> {
        self.compare(Op::FCmp(predicate.inner()), left.into(), right.into())
    }

    /// Chooses without a branch.
    pub fn select(
        &mut self,
        condition: impl Into<Operand<'f>>,
        then: impl Into<Operand<'f>>,
        otherwise: impl Into<Operand<'f>>,
    ) -> Operand<'f> {
        self.build("select", |builder| {
            let condition = builder.value(condition)?;
            let (then, ty) = builder.typed(then)?;
            let otherwise = builder.value(otherwise)?;
            made(Op::Select, ty, [condition, then, builder.fit(otherwise, ty)])
        })
    }

    /// A `phi` with no entries yet; see [`Edits::add_incoming`](crate::Edits::add_incoming).
    pub fn phi(&mut self, ty: Type<'_>) -> Operand<'f> {
        self.build("phi", |builder| made(Op::Phi, builder.ty(ty)?, []))
    }

    /// Reads one lane of a vector.
    pub fn extract_element(
        &mut self,
        vector: impl Into<Operand<'f>>,
        index: impl Into<Operand<'f>>,
    ) -> Operand<'f> {
        self.build("extractelement", |builder| {
            let (vector, ty) = builder.typed(vector)?;
            let index = builder.value(index)?;
            made(Op::ExtractElement, builder.cx().scalar_type(ty), [vector, index])
        })
    }

    /// Gives a vector with one lane replaced.
    pub fn insert_element(
        &mut self,
        vector: impl Into<Operand<'f>>,
        element: impl Into<Operand<'f>>,
        index: impl Into<Operand<'f>>,
    ) -> Operand<'f> {
        self.build("insertelement", |builder| {
            let (vector, ty) = builder.typed(vector)?;
            let element = builder.value(element)?;
            let index = builder.value(index)?;
            made(Op::InsertElement, ty, [vector, element, index])
        })
    }

    /// Picks lanes from two vectors. `mask` is a constant vector of `i32`.
    pub fn shuffle_vector(
        &mut self,
        first: impl Into<Operand<'f>>,
        second: impl Into<Operand<'f>>,
        mask: impl Into<Operand<'f>>,
    ) -> Operand<'f> {
        self.build("shufflevector", |builder| {
            let cx = builder.cx();
            let (first, ty) = builder.typed(first)?;
            let second = builder.value(second)?;
            let (mask, shape) = builder.typed(mask)?;
            let TypeData::Vector { element, .. } = cx[ty] else {
                return Err("it needs vectors".into());
            };
            made(Op::ShuffleVector, cx.shaped_like(shape, element), [first, second, mask])
        })
    }

    /// Reads one member of a struct or an array.
    pub fn extract_value(
        &mut self,
        aggregate: impl Into<Operand<'f>>,
        indices: &[u32],
    ) -> Operand<'f> {
        self.build("extractvalue", |builder| {
            let cx = builder.cx();
            let (aggregate, ty) = builder.typed(aggregate)?;
            let member = cx.extracted_type(ty, indices).filter(|_| !indices.is_empty());
            let member = member.ok_or("there is no such member")?;
            made(Op::ExtractValue(cx.intern(indices)), member, [aggregate])
        })
    }

    /// Gives a struct or an array with one member replaced.
    pub fn insert_value(
        &mut self,
        aggregate: impl Into<Operand<'f>>,
        member: impl Into<Operand<'f>>,
        indices: &[u32],
    ) -> Operand<'f> {
        self.build("insertvalue", |builder| {
            let cx = builder.cx();
            let (aggregate, ty) = builder.typed(aggregate)?;
            let member = builder.value(member)?;
            let wanted = cx.extracted_type(ty, indices).filter(|_| !indices.is_empty());
            let member = builder.fit(member, wanted.ok_or("there is no such member")?);
            made(Op::InsertValue(cx.intern(indices)), ty, [aggregate, member])
        })
    }

    fn unary(&mut self, op: Op, value: Operand<'_>) -> Operand<'f> {
        self.build(op.keyword(), |builder| {
            let (value, ty) = builder.typed(value)?;
            made(op, ty, [value])
        })
    }

    fn compare(&mut self, op: Op, left: Operand<'_>, right: Operand<'_>) -> Operand<'f> {
        self.build(op.keyword(), |builder| {
            let (left, ty) = builder.typed(left)?;
            let right = builder.value(right)?;
            made(op, builder.cx().shaped_like(ty, ir::Type::I1), [left, builder.fit(right, ty)])
        })
    }
}
