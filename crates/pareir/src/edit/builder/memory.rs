//! Addresses, and the instructions that touch memory.

use pareir_ir::{self as ir, Access, Align, Allocation, Op, TypeData, TypeList};

use super::{Builder, made};
use crate::Operand;
use crate::edit::Attempt;
use crate::view::{AtomicOrdering, RmwOp, Type};

impl<'f> Builder<'_, 'f> {
    /// Gives the next access or `alloca` this alignment in bytes, and not that of its type.
    pub fn aligned(&mut self, bytes: u64) -> &mut Self {
        self.next.alignment = Some(bytes);
        self
    }

    /// Makes the next access `volatile`.
    pub fn volatile(&mut self) -> &mut Self {
        self.next.is_volatile = true;
        self
    }

    /// Makes the next `load` or `store` atomic.
    pub fn atomic(&mut self, ordering: AtomicOrdering) -> &mut Self {
        self.next.ordering = Some(ordering);
        self
    }

    /// Makes room on the stack for one value, or for `count`. Only in the entry block, and with a
    /// constant count, is that part of the frame.
    pub fn alloca(&mut self, ty: Type<'_>, count: Option<Operand<'f>>) -> Operand<'f> {
        self.build("alloca", |builder| {
            let cx = builder.cx();
            let ty = builder.ty(ty)?;
            let target = builder.edits.original.target;
            let align = builder.take_alignment()?.or(target.preferred_align(cx, ty));
            let allocation = Allocation { ty, align, in_alloca: false, swift_error: false };
            let pointer = cx[target].pointer_to(cx, ty, cx[target].layout.alloca_space);
            made(Op::Alloca(allocation), pointer, builder.values(count.as_slice())?)
        })
    }

    /// Reads a value of the type `ty`.
    pub fn load(&mut self, ty: Type<'_>, address: impl Into<Operand<'f>>) -> Operand<'f> {
        self.build("load", |builder| {
            let ty = builder.ty(ty)?;
            made(Op::Load(builder.take_access(ty)?), ty, [builder.address(address, ty)?])
        })
    }

    /// Writes `value`.
    pub fn store(&mut self, value: impl Into<Operand<'f>>, address: impl Into<Operand<'f>>) {
        self.build("store", |builder| {
            let (value, ty) = builder.typed(value)?;
            let address = builder.address(address, ty)?;
            made(Op::Store(builder.take_access(ty)?), ir::Type::VOID, [value, address])
        });
    }

    /// Orders the accesses around it.
    pub fn fence(&mut self, ordering: AtomicOrdering) {
        let access = Access { ordering: Some(ordering.inner()), ..Access::default() };
        self.build("fence", |_| made(Op::Fence(access), ir::Type::VOID, []));
    }

    /// A strong `cmpxchg`. It gives the old value, and whether that was `expected`, as a struct.
    pub fn cmpxchg(
        &mut self,
        address: impl Into<Operand<'f>>,
        expected: impl Into<Operand<'f>>,
        new: impl Into<Operand<'f>>,
        success: AtomicOrdering,
        failure: AtomicOrdering,
    ) -> Operand<'f> {
        self.atomic(success).build("cmpxchg", |builder| {
            let (expected, ty) = builder.typed(expected)?;
            let new = builder.value(new)?;
            let address = builder.address(address, ty)?;
            let access = builder.take_access(ty)?;
            let fields = TypeList::from_slice(&[ty, ir::Type::I1]);
            let result = builder.cx().intern(&TypeData::Struct { fields, packed: false });
            let op = Op::CmpXchg { access, failure: failure.inner(), weak: false };
            made(op, result, [address, expected, builder.fit(new, ty)])
        })
    }

    /// Changes memory atomically, and gives the old value.
    pub fn atomic_rmw(
        &mut self,
        op: RmwOp,
        address: impl Into<Operand<'f>>,
        value: impl Into<Operand<'f>>,
        ordering: AtomicOrdering,
    ) -> Operand<'f> {
        self.atomic(ordering).build("atomicrmw", |builder| {
            let (value, ty) = builder.typed(value)?;
            let address = builder.address(address, ty)?;
            made(Op::AtomicRmw(op.inner(), builder.take_access(ty)?), ty, [address, value])
        })
    }

    /// `getelementptr`. The first index counts values of the type `source`.
    pub fn gep(
        &mut self,
        source: Type<'_>,
        base: impl Into<Operand<'f>>,
        indices: &[Operand<'_>],
    ) -> Operand<'f> {
        self.build("getelementptr", |builder| {
            let cx = builder.cx();
            let source = builder.ty(source)?;
            let base = builder.address(base, source)?;
            let indices = builder.values(indices)?;
            let editor = builder.edits.editor();
            let steps = indices.iter().map(|&index| {
                (
                    editor.type_of(cx, index),
                    index.as_const().and_then(|constant| cx.field_index(constant)),
                )
            });
            let ty = cx[editor.target].gep_type(cx, source, editor.type_of(cx, base), steps);
            let ty = ty.ok_or("the base is no pointer, or an index selects no member")?;
            made(Op::Gep(source), ty, [base].into_iter().chain(indices))
        })
    }

    /// Takes the next argument from the `va_list` at the address `list`.
    pub fn va_arg(&mut self, list: impl Into<Operand<'f>>, ty: Type<'_>) -> Operand<'f> {
        self.build("va_arg", |builder| made(Op::VaArg, builder.ty(ty)?, [builder.value(list)?]))
    }

    fn take_alignment(&mut self) -> Attempt<Option<Align>> {
        let align = |bytes| Align::new(bytes).ok_or_else(|| format!("{bytes} is no alignment"));
        self.next.alignment.take().map(align).transpose()
    }

    /// The settings, as an access to a value of the type `ty`.
    fn take_access(&mut self, ty: ir::Type) -> Attempt<Access> {
        let ordering = self.next.ordering.take().map(AtomicOrdering::inner);
        let layout = self.edits.original.target.layout_of(self.cx(), ty);
        // An atomic access that is less aligned than it is long becomes a library call.
        let usual = layout.and_then(|layout| match ordering {
            Some(_) => Align::new(layout.store_size()),
            None => Some(layout.align),
        });
        let align = self.take_alignment()?.or(usual);
        let volatile = std::mem::take(&mut self.next.is_volatile);
        Ok(Access { align, volatile, ordering, ..Access::default() })
    }
}
