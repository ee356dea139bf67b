//! Addresses, and the instructions that touch memory.

use super::Check;
use super::casts::scalar_bits;
use super::operation::{Class, Operation, lanes};
use crate::AtomicOrdering::{AcqRel, Acquire, Monotonic, Release, SeqCst, Unordered};
use crate::{Access, Allocation, AtomicOrdering, RmwOp, Type, TypeData, TypeList, Value};

impl Operation<'_> {
    pub(super) fn check_gep(&self, source: Type) -> Check {
        let cx = self.cx;
        let [base, indices @ ..] = self.types else { return Err(self.wrong_operand_count()) };
        self.expect_class("base", *base, Class::Pointers)?;
        let pointer = cx.scalar_type(*base);
        self.expect_pointer_to("base", pointer, source)?;
        if !indices.is_empty() {
            self.expect_sized(source)?;
        }

        let mut vector = (pointer != *base).then_some(*base);
        let mut reached = source;
        for (position, &index) in (1..).zip(indices) {
            if !Class::Int.contains(cx, index) {
                self.expect_class("index", index, Class::Ints)?;
                ensure!(
                    lanes(cx, *vector.get_or_insert(index)) == lanes(cx, index),
                    "the vector operands of `getelementptr` must have one length"
                );
            }
            if position > 1 {
                if cx.struct_fields(reached).is_some() {
                    self.expect("struct index", cx.scalar_type(index), Type::I32)?;
                }
                reached = self.step_into(reached, self.operands[position])?;
            }
        }
        let space = cx.address_space(pointer).unwrap_or_default();
        let result = cx[self.target].pointer_to(cx, reached, space);
        self.yields(vector.map_or(result, |vector| cx.shaped_like(vector, result)))
    }

    /// The type of the member of `outer` that `index` selects.
    pub(super) fn step_into(&self, outer: Type, index: Value) -> Check<Type> {
        let field = index.as_const().and_then(|index| self.cx.field_index(index));
        self.cx.indexed_type(outer, field).ok_or_else(|| {
            let name = self.name(outer);
            match (self.cx.struct_fields(outer), field) {
                (None, _) => format!("there are too many indices: {name} has no members"),
                (Some(_), None) => format!("an index into the struct {name} must be a constant"),
                (Some(_), Some(field)) => format!("the struct {name} has no field {field}"),
            }
        })
    }

    pub(super) fn check_alloca(&self, allocation: Allocation) -> Check {
        match *self.types {
            [] => {}
            [count] => self.expect_class("count", count, Class::Int)?,
            _ => return Err(self.wrong_operand_count()),
        }
        self.expect_sized(allocation.ty)?;
        self.expect_pointer_to("result", self.ty, allocation.ty)
    }

    pub(super) fn check_load(&self, access: Access) -> Check {
        let [address] = self.types()?;
        self.check_transfer(address, self.ty, access, Release)
    }

    pub(super) fn check_store(&self, access: Access) -> Check {
        let [value, address] = self.types()?;
        self.check_transfer(address, value, access, Acquire)?;
        self.yields(Type::VOID)
    }

    /// `opposite` is the ordering that only a transfer in the other direction can have.
    fn check_transfer(
        &self,
        address: Type,
        value: Type,
        access: Access,
        opposite: AtomicOrdering,
    ) -> Check {
        self.expect_pointer_to("address", address, value)?;
        self.expect_sized(value)?;
        if access.ordering.is_none() {
            ensure!(access.scope.is_none(), "{}", self.fault("has a scope but is not atomic"));
            return Ok(());
        }
        self.check_ordering(access, &[opposite, AcqRel])?;
        ensure!(access.align.is_some(), "an atomic `{}` needs an alignment", self.op.keyword());
        self.check_atomic_size(value)
    }

    pub(super) fn check_fence(&self, access: Access) -> Check {
        let [] = self.types()?;
        self.check_ordering(access, &[Unordered, Monotonic])?;
        self.yields(Type::VOID)
    }

    pub(super) fn check_cmpxchg(&self, access: Access, failure: AtomicOrdering) -> Check {
        let [address, expected, new] = self.types()?;
        self.expect_pointer_to("address", address, expected)?;
        self.expect("new value", new, expected)?;
        if !matches!(self.cx[expected], TypeData::Int(_) | TypeData::Pointer { .. }) {
            return Err(self.wrong_type("value", expected, "an integer or a pointer"));
        }
        self.check_atomic_size(expected)?;
        self.check_ordering(access, &[Unordered])?;
        ensure!(
            !matches!(failure, Unordered | Release | AcqRel),
            "the failure ordering of `cmpxchg` cannot be `{}`",
            failure.keyword()
        );
        let fields = TypeList::from_slice(&[expected, Type::I1]);
        self.yields(self.cx.intern(&TypeData::Struct { fields, packed: false }))
    }

    pub(super) fn check_atomic_rmw(&self, op: RmwOp, access: Access) -> Check {
        use RmwOp::*;
        let [address, value] = self.types()?;
        self.expect_pointer_to("address", address, value)?;
        if access.elementwise {
            if lanes(self.cx, value).is_none() {
                return Err(self.wrong_type("value", value, "a vector"));
            }
            self.check_ordering(access, &[SeqCst])?;
        }
        match op {
            Xchg if self.cx.is_bytes(value) => {
                return Err(self.wrong_type("value", value, "a number or a pointer"));
            }
            Xchg if lanes(self.cx, value).is_some() && !access.elementwise => {
                return Err(self.wrong_type("value", value, "a scalar"));
            }
            Xchg => {}
            FAdd | FSub | FMax | FMin | FMaximum | FMinimum | FMaximumNum | FMinimumNum => {
                self.expect_class("value", value, Class::Floats)?;
            }
            _ => self.expect_class("value", value, Class::Ints)?,
        }
        self.check_atomic_size(value)?;
        self.check_ordering(access, &[Unordered])?;
        self.yields(value)
    }

    fn check_ordering(&self, access: Access, forbidden: &[AtomicOrdering]) -> Check {
        match access.ordering {
            None => Err(self.fault("needs an ordering")),
            Some(ordering) if forbidden.contains(&ordering) => {
                Err(self.fault(format_args!("cannot be `{}`", ordering.keyword())))
            }
            Some(_) => Ok(()),
        }
    }

    fn check_atomic_size(&self, ty: Type) -> Check {
        let cx = self.cx;
        let name = self.name(ty);
        let element = cx.scalar_type(ty);
        let (len, scalable) = lanes(cx, ty).unwrap_or((1, false));
        let element_bits = match cx[element] {
            TypeData::Pointer { space, .. } if !scalable => {
                cx[self.target].layout.pointer(space).bits.into()
            }
            TypeData::Int(_) | TypeData::Byte(_) | TypeData::Float(_) if !scalable => {
                scalar_bits(cx, element)
            }
            _ => return Err(format!("{name} cannot be accessed atomically")),
        };
        let bits = element_bits * u64::from(len);
        ensure!(
            bits >= 8 && bits.is_power_of_two(),
            "the size of an atomic access must be a power of two in bytes, unlike that of {name}"
        );
        Ok(())
    }
}
