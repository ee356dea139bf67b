//! Operations that compute a value from their operands and nothing else.

use super::Check;
use super::operation::{Class, Operation, lanes};
use crate::{BinaryOp, ConstKind, Indices, Op, Type, TypeData};

impl Operation<'_> {
    /// Checks the operations that only compute, which are all that a constant expression can be.
    pub(super) fn check_computation(&self) -> Check {
        use BinaryOp::*;
        match self.op {
            Op::FNeg => {
                let [operand] = self.types()?;
                self.expect_class("operand", operand, Class::Floats)?;
                self.yields(operand)
            }
            Op::Binary(FAdd | FSub | FMul | FDiv | FRem) => self.yields(self.pair(Class::Floats)?),
            Op::Binary(_) => self.yields(self.pair(Class::Ints)?),
            Op::ICmp(_) => self.check_comparison(Class::IntsOrPointers),
            Op::FCmp(_) => self.check_comparison(Class::Floats),
            Op::Cast(cast) => self.check_cast(cast),
            Op::Gep(source) => self.check_gep(source),
            Op::Select => self.check_select(),
            Op::Freeze => {
                let [operand] = self.types()?;
                self.yields(operand)?;
                self.yields_a_value()
            }
            Op::ExtractElement => {
                let [vector, index] = self.types()?;
                self.expect_class("index", index, Class::Int)?;
                self.yields(self.element_of(vector)?)
            }
            Op::InsertElement => {
                let [vector, element, index] = self.types()?;
                self.expect("element", element, self.element_of(vector)?)?;
                self.expect_class("index", index, Class::Int)?;
                self.yields(vector)
            }
            Op::ShuffleVector => self.check_shuffle(),
            Op::ExtractValue(path) => {
                let [aggregate] = self.types()?;
                self.yields(self.member_of(aggregate, path)?)
            }
            Op::InsertValue(path) => {
                let [aggregate, member] = self.types()?;
                self.expect("member", member, self.member_of(aggregate, path)?)?;
                self.yields(aggregate)
            }
            _ => Err(self.fault("cannot be a constant")),
        }
    }

    /// The type that two operands share.
    fn pair(&self, class: Class) -> Check<Type> {
        let [first, second] = self.types()?;
        self.expect_class("first operand", first, class)?;
        self.expect("second operand", second, first)?;
        Ok(first)
    }

    fn check_comparison(&self, class: Class) -> Check {
        self.yields(self.cx.shaped_like(self.pair(class)?, Type::I1))
    }

    fn check_select(&self) -> Check {
        let [condition, first, second] = self.types()?;
        if condition != Type::I1 {
            self.expect("condition", condition, self.cx.shaped_like(first, Type::I1))?;
        }
        self.expect("second choice", second, first)?;
        ensure!(first != Type::TOKEN, "a token cannot pass through `select`");
        self.yields(first)?;
        self.yields_a_value()
    }

    fn element_of(&self, vector: Type) -> Check<Type> {
        match self.cx[vector] {
            TypeData::Vector { element, .. } => Ok(element),
            _ => Err(self.wrong_type("first operand", vector, "a vector")),
        }
    }

    fn member_of(&self, aggregate: Type, path: Indices) -> Check<Type> {
        let path = &self.cx[path];
        ensure!(!path.is_empty(), "{}", self.fault("needs an index"));
        if !self.cx.is_aggregate(aggregate) {
            return Err(self.wrong_type("first operand", aggregate, "a struct or an array"));
        }
        let member = self.cx.extracted_type(aggregate, path);
        member.ok_or_else(|| format!("{} has no member at {path:?}", self.name(aggregate)))
    }

    fn check_shuffle(&self) -> Check {
        let cx = self.cx;
        let [first, second, mask] = self.types()?;
        let element = self.element_of(first)?;
        self.expect("second operand", second, first)?;
        let (len, scalable) = match (lanes(cx, first), lanes(cx, mask)) {
            (Some(input), Some((_, scalable)))
                if input.1 == scalable && cx.scalar_type(mask) == Type::I32 =>
            {
                input
            }
            _ => return Err(self.wrong_type("mask", mask, "a vector of `i32` of the same kind")),
        };
        let limit = if scalable { 1 } else { 2 * u128::from(len) };
        let selects_a_lane = |kind: &ConstKind| match kind {
            ConstKind::Int(lane) => *lane < limit,
            _ => matches!(kind, ConstKind::Zero | ConstKind::Undef | ConstKind::Poison),
        };
        let is_valid = self.constant(2).is_some_and(|mask| match mask {
            ConstKind::Aggregate(_) | ConstKind::Splat(_) => {
                mask.parts().iter().all(|&lane| selects_a_lane(&cx[lane].kind))
            }
            _ => selects_a_lane(mask),
        });
        ensure!(is_valid, "the mask of `shufflevector` must hold constants below {limit}");
        self.yields(cx.shaped_like(mask, element))
    }
}
