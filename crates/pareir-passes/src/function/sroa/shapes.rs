//! How the values of a type lie in memory.

use std::ops::Range;

use pareir_analysis::Sizes;
use pareir_ir::{
    Align, Architecture, AttrKind, Body, Context, DataLayout, FloatKind, Target, Type, TypeData,
    TypeLayout, Value,
};

/// A load or store of an aggregate with more scalars than this stays whole.
const MAX_LEAVES: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Shapes<'a> {
    pub cx: &'a Context,
    pub target: Target,
    pub sizes: Sizes<'a>,
    /// `noimplicitfloat`: only the function's own floats and vectors may use their registers.
    pub no_implicit_float: bool,
    /// A float may pass through an x87 register, which changes the bits of a signaling NaN.
    pub has_lossy_floats: bool,
}

/// A scalar or a vector inside a value.
pub(super) struct Leaf {
    /// The indices that lead to the leaf. Empty if the value is no aggregate.
    pub path: Vec<u32>,
    pub offset: u64,
    pub ty: Type,
}

impl<'a> Shapes<'a> {
    pub(super) fn new(cx: &'a Context, body: &Body) -> Self {
        let target = body.target;
        Self {
            cx,
            target,
            sizes: Sizes::new(cx, target),
            no_implicit_float: body.signature(cx).function.has(cx, AttrKind::NoImplicitFloat),
            has_lossy_floats: cx[target].triple.architecture == Architecture::X86,
        }
    }

    pub(super) fn layout(self) -> &'a DataLayout {
        &self.cx[self.target].layout
    }

    fn measured(self, ty: Type) -> TypeLayout {
        self.target.layout_of(self.cx, ty).expect("only types with a size are split")
    }

    /// The bytes that a load or store touches.
    pub(super) fn bytes(self, ty: Type) -> u64 {
        self.measured(ty).store_size()
    }

    pub(super) fn natural_align(self, ty: Type) -> Align {
        self.measured(ty).align
    }

    pub(super) fn integer(self, bytes: u64) -> Type {
        self.cx.int_type(bytes as u32 * 8)
    }

    /// A vector of `len` elements, or the element itself if `len` is 1.
    pub(super) fn lanes(self, element: Type, len: u64) -> Type {
        match len {
            1 => element,
            _ => self.cx.intern(&TypeData::Vector { element, len: len as u32, scalable: false }),
        }
    }

    pub(super) fn is_vector(self, ty: Type) -> bool {
        matches!(self.cx[ty], TypeData::Vector { .. })
    }

    /// Whether `ty` is a float or a vector of floats.
    pub(super) fn is_float(self, ty: Type) -> bool {
        matches!(self.cx[self.cx.scalar_type(ty)], TypeData::Float(_))
    }

    /// The integer, or the vector of them, that has the bytes and the lanes of `ty`.
    pub(super) fn as_integers(self, ty: Type) -> Type {
        self.cx.shaped_like(ty, self.integer(self.bytes(self.cx.scalar_type(ty))))
    }

    pub(super) fn is_pointer(self, ty: Type) -> bool {
        self.cx.address_space(ty).is_some()
    }

    /// Whether no cast turns a value of this scalar or vector into its bytes.
    pub(super) fn is_rigid(self, ty: Type) -> bool {
        match self.cx[ty] {
            TypeData::Pointer { space, .. } => {
                !self.layout().is_integral(space) || !self.measured(ty).bits.is_multiple_of(8)
            }
            TypeData::Vector { element, .. } => {
                let bits = self.measured(element).bits;
                self.is_rigid(element)
                    || bits < 8
                    || !bits.is_power_of_two()
                    || self.bytes(ty) > 1024
            }
            TypeData::Float(kind) => kind == FloatKind::PpcFp128,
            // An integer in its place would lose a pointer's provenance, and spread poison.
            TypeData::Byte(_) => true,
            _ => false,
        }
    }

    /// Whether `ty` is a pointer that is `null` when all its bytes are zero.
    pub(super) fn has_zero_null(self, ty: Type) -> bool {
        self.cx.address_space(ty).is_some_and(|space| self.layout().pointer(space).null_is_zero)
    }

    pub(super) fn holds_rigid_pointer(self, ty: Type) -> bool {
        match (&self.cx[ty], self.cx.struct_fields(ty)) {
            (_, Some((fields, _))) => fields.iter().any(|&field| self.holds_rigid_pointer(field)),
            (&TypeData::Array { element, .. } | &TypeData::Vector { element, .. }, _) => {
                self.holds_rigid_pointer(element)
            }
            _ => self.is_pointer(ty) && self.is_rigid(ty),
        }
    }

    /// The type for the bytes `part` of a `ty`. A vector's lanes are poison one by one, so its
    /// parts are vectors too.
    pub(super) fn part_type(self, ty: Type, part: Range<u64>) -> Type {
        let bytes = part.end - part.start;
        if bytes == self.bytes(ty) && self.cx.int_bits(ty).is_none() {
            ty
        } else if self.is_vector(ty) {
            let lane = self.lane_for(ty, [part]);
            self.lanes(lane, bytes / self.bytes(lane))
        } else {
            self.integer(bytes)
        }
    }

    /// The element of `vector`, or a byte if one of `parts` cuts through an element.
    pub(super) fn lane_for(
        self,
        vector: Type,
        parts: impl IntoIterator<Item = Range<u64>>,
    ) -> Type {
        let element = self.cx.scalar_type(vector);
        let is_whole =
            |part: Range<u64>| (part.start | part.end).is_multiple_of(self.bytes(element));
        if parts.into_iter().all(is_whole) { element } else { Type::I8 }
    }

    /// The scalars and vectors inside a `ty`; `None` if there are too many.
    pub(super) fn leaves(self, ty: Type) -> Option<Vec<Leaf>> {
        let mut found = Vec::new();
        self.collect_leaves(ty, 0, &mut Vec::new(), &mut found)?;
        Some(found)
    }

    fn collect_leaves(
        self,
        ty: Type,
        offset: u64,
        path: &mut Vec<u32>,
        found: &mut Vec<Leaf>,
    ) -> Option<()> {
        if !self.cx.is_aggregate(ty) {
            found.push(Leaf { path: path.clone(), offset, ty });
            return (found.len() <= MAX_LEAVES).then_some(());
        }
        if self.bytes(ty) == 0 {
            return Some(());
        }
        for (index, member) in (0..).map_while(|at| Some((at, self.cx.member_type(ty, at)?))) {
            let distance = self.member_offset(ty, index as i64)?;
            path.push(index as u32);
            self.collect_leaves(member, offset + distance as u64, path, found)?;
            path.pop();
        }
        Some(())
    }

    fn member_offset(self, ty: Type, index: i64) -> Option<i64> {
        match self.cx[ty] {
            TypeData::Array { element, .. } => self.stride(element, index),
            TypeData::Vector { element, .. } if !self.is_rigid(ty) => self.stride(element, index),
            TypeData::Vector { .. } => None,
            _ => Some(self.sizes.offset_of(ty, index as u64)? as i64),
        }
    }

    fn stride(self, ty: Type, count: i64) -> Option<i64> {
        Some((self.sizes.size_of(ty)? as i64).wrapping_mul(count))
    }

    /// Where a GEP in address space `space` leads from `start`, if its indices are constants.
    pub(super) fn follow(
        self,
        start: i64,
        source: Type,
        indices: &[Value],
        space: u32,
    ) -> Option<i64> {
        let mut offset = start;
        let mut ty = source;
        for (position, index) in indices.iter().enumerate() {
            let index = self.cx.signed_value(index.as_const()?)? as i64;
            if position == 0 {
                offset = offset.wrapping_add(self.stride(ty, index)?);
            } else {
                offset = offset.wrapping_add(self.member_offset(ty, index)?);
                ty = self.cx.indexed_type(ty, Some(index as u64))?;
            }
        }
        let spare = 64u32.saturating_sub(self.layout().pointer(space).index_bits);
        Some(offset << spare >> spare)
    }
}
