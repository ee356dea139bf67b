//! Finds which bytes of each allocation every instruction touches.
//!
//! The allocations lie end to end on one line of addresses, so a range of bytes names its owner.

use std::ops::Range;

use pareir_ir::{
    Access, Align, Allocation, Body, CastOp, Inst, Intrinsic, Lists, Op, Type, Use, Value,
    uses_of_results,
};
use rustc_hash::FxHashMap;

use super::Refusal;
use super::shapes::Shapes;

/// Keeps the line of addresses from overflowing, and sizes in bits too.
const MAX_BYTES: u64 = 1 << 32;

/// An allocation all of whose uses are understood.
pub(super) struct Local {
    pub inst: Inst,
    pub ty: Type,
    pub align: Align,
    pub bytes: Range<u64>,
    /// GEPs and casts of the allocation's address.
    pub derived: Vec<Inst>,
    /// The debug records that use the allocation's address, each with its offset.
    pub debug_uses: Vec<(Use, u64)>,
    pub markers: Vec<Inst>,
    /// Some lifetime marker is not about the whole allocation.
    pub has_partial_marker: bool,
}

pub(super) struct Slice {
    pub local: usize,
    pub at: Use,
    /// The bytes that are touched, without those outside the allocation.
    pub bytes: Range<u64>,
    pub kind: SliceKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SliceKind {
    Load(Type),
    Store(Type),
    Fill {
        zero: bool,
    },
    CopyIn,
    CopyOut,
    /// Must stay one access to memory.
    Fixed,
}

#[derive(Default)]
pub(super) struct Slices {
    pub locals: Vec<Local>,
    /// The accesses, in the order of the text. A copy between locals has two slices, its
    /// destination's first.
    pub slices: Vec<Slice>,
    pub refused: Vec<(Inst, Refusal)>,
    /// The allocations that only phis and selects keep in memory, paired with each of those.
    pub merges: Vec<(Inst, Inst)>,
    /// For each pointer that a phi or select chooses from, its alignment and the bytes after it.
    pub merged_pointers: FxHashMap<Inst, (Align, u64)>,
    /// Some allocation needs no splitting to be promoted.
    pub has_promotable: bool,
}

impl Slices {
    pub(super) fn find(shapes: Shapes, body: &Body) -> Self {
        let mut found = Self::default();
        let mut uses = None;
        for inst in body.insts(body.entry()) {
            let Op::Alloca(allocation) = body.inst(inst).op else { continue };
            let uses = uses.get_or_insert_with(|| uses_of_results(body));
            let slices = found.slices.len();
            let merges = found.merges.len();
            let outcome = found.add(Finder { shapes, body, uses }, inst, allocation);
            if outcome != Ok(true) {
                found.slices.truncate(slices);
            }
            if let Err(refusal) = outcome {
                found.refused.push((inst, refusal));
                found.merges.truncate(merges);
            }
        }
        found.slices.sort_unstable_by_key(|slice| (slice.at.user, slice.at.index));
        found
    }

    /// The slices of each instruction.
    pub(super) fn by_user(&self) -> impl Iterator<Item = &[Slice]> {
        self.slices.chunk_by(|a, b| a.at.user == b.at.user)
    }

    /// Follows the uses of an allocation, and returns whether it became a local.
    fn add(&mut self, finder: Finder, inst: Inst, allocation: Allocation) -> Result<bool, Refusal> {
        let Finder { shapes, body, uses } = finder;
        if allocation.in_alloca || allocation.swift_error {
            return Err(Refusal::Escapes);
        }
        let size = finder.size_of(inst, allocation).ok_or(Refusal::UnknownSize)?;
        let base = self.locals.last().map_or(0, |last| last.bytes.end);
        let mut local = Local {
            inst,
            ty: allocation.ty,
            align: allocation.align.unwrap_or_else(|| shapes.natural_align(allocation.ty)),
            bytes: base..base + size,
            derived: Vec::new(),
            debug_uses: Vec::new(),
            markers: Vec::new(),
            has_partial_marker: false,
        };
        let merges = self.merges.len();
        let mut is_plain = body.operands(inst).is_empty();
        let mut pointers = vec![(inst, Some(0))];
        while let Some((pointer, offset)) = pointers.pop() {
            let inside = offset.map(|offset| offset as u64).filter(|&offset| offset <= size);
            for &at in &uses[pointer] {
                match finder.classify(at, offset)? {
                    Role::Debug => local.debug_uses.extend(inside.map(|offset| (at, offset))),
                    Role::Merge => {
                        let offset = inside.ok_or(Refusal::VariableIndex)?;
                        self.merges.push((inst, at.user));
                        self.merged_pointers
                            .insert(pointer, (local.align.at_offset(offset), size - offset));
                    }
                    Role::Derived(offset) => {
                        local.derived.push(at.user);
                        pointers.push((at.user, offset));
                    }
                    Role::Marker { len } => {
                        local.markers.push(at.user);
                        let own = shapes.cx.address_space(body.inst(inst).ty);
                        let marked = shapes.cx.address_space(body.inst(pointer).ty);
                        local.has_partial_marker |=
                            offset != Some(0) || len < size || own != marked;
                    }
                    Role::Access(kind, len) => {
                        let offset = offset.ok_or(Refusal::VariableIndex)?;
                        let Range { start, end } = finder.clamp(kind, offset, len, size)?;
                        is_plain &= matches!(kind, SliceKind::Load(ty) | SliceKind::Store(ty)
                            if ty == local.ty && finder.is_simple(at.user));
                        let local = self.locals.len();
                        let bytes = base + start..base + end;
                        self.slices.push(Slice { local, at, bytes, kind });
                    }
                }
            }
        }
        if self.merges.len() > merges {
            return Ok(false);
        }
        if is_plain && local.derived.is_empty() {
            self.has_promotable = true;
            return Ok(false);
        }
        self.locals.push(local);
        Ok(true)
    }
}

/// What an instruction does with a pointer into an allocation.
enum Role {
    Debug,
    Merge,
    /// Makes another pointer, at this offset if that is known.
    Derived(Option<i64>),
    Marker {
        len: u64,
    },
    /// Reads or writes this many bytes, if the length is known.
    Access(SliceKind, Option<u64>),
}

#[derive(Clone, Copy)]
struct Finder<'a> {
    shapes: Shapes<'a>,
    body: &'a Body,
    uses: &'a Lists<Inst, Use>,
}

impl Finder<'_> {
    fn number(self, value: Value) -> Option<u64> {
        self.shapes.cx.unsigned_value(value.as_const()?)?.try_into().ok()
    }

    fn size_of(self, inst: Inst, allocation: Allocation) -> Option<u64> {
        let count =
            self.body.operands(inst).first().map_or(Some(1), |&count| self.number(count))?;
        let size = self.shapes.sizes.size_of(allocation.ty)?.checked_mul(count)?;
        (size <= MAX_BYTES).then_some(size)
    }

    fn is_simple(self, inst: Inst) -> bool {
        matches!(self.body.inst(inst).op, Op::Load(access) | Op::Store(access) if access.is_simple())
    }

    fn classify(self, Use { user, index }: Use, offset: Option<i64>) -> Result<Role, Refusal> {
        let Self { shapes, body, .. } = self;
        let cx = shapes.cx;
        let data = body.inst(user);
        let operands = body.operands(user);
        match (data.op, cx.address_space(data.ty)) {
            (Op::Debug(_), _) => Ok(Role::Debug),
            (Op::Load(access), _) => self.load_or_store(access, data.ty, SliceKind::Load),
            (Op::Store(access), _) if index == 1 => {
                self.load_or_store(access, body.type_of(cx, operands[0]), SliceKind::Store)
            }
            (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), Some(_)) => {
                Ok(Role::Derived(offset))
            }
            (Op::Gep(source), Some(space)) => Ok(Role::Derived(
                offset.and_then(|start| shapes.follow(start, source, &operands[1..], space)),
            )),
            (Op::Phi | Op::Select, _) => Ok(Role::Merge),
            (Op::Call(call), _) if cx[call].bundles.is_empty() => {
                let role = self.intrinsic(user, index).ok_or(Refusal::Escapes)?;
                // Any copy may carry a pointer's tag, which survives only whole and aligned.
                let may_move_tags = shapes.layout().has_tagged_pointers
                    && matches!(role, Role::Access(kind, _) if !matches!(kind, SliceKind::Fill { .. }));
                if may_move_tags { Err(Refusal::StaysInMemory) } else { Ok(role) }
            }
            _ => Err(Refusal::Escapes),
        }
    }

    /// No other thread can see the allocation, so an atomic access to it orders nothing.
    fn load_or_store(
        self,
        access: Access,
        ty: Type,
        kind: fn(Type) -> SliceKind,
    ) -> Result<Role, Refusal> {
        let shapes = self.shapes;
        shapes.sizes.size_of(ty).ok_or(Refusal::UnknownSize)?;
        if access.volatile && access.ordering.is_some() {
            return Err(Refusal::StaysInMemory);
        }
        let is_fixed = access.volatile || shapes.cx.is_aggregate(ty) && shapes.leaves(ty).is_none();
        Ok(Role::Access(if is_fixed { SliceKind::Fixed } else { kind(ty) }, Some(shapes.bytes(ty))))
    }

    fn intrinsic(self, call: Inst, operand: u32) -> Option<Role> {
        use Intrinsic::*;
        let cx = self.shapes.cx;
        let arguments = self.body.arguments(cx, call);
        let kind = match (self.body.intrinsic(cx, call)?, operand) {
            (LifetimeStart | LifetimeEnd, _) => {
                let len = arguments.first().and_then(|&len| self.number(len));
                return Some(Role::Marker { len: len.unwrap_or(u64::MAX) });
            }
            (Memset | MemsetInline, 1) => {
                SliceKind::Fill { zero: self.number(*arguments.get(1)?) == Some(0) }
            }
            (Memcpy | MemcpyInline | Memmove, 1) => SliceKind::CopyIn,
            (Memcpy | MemcpyInline | Memmove, 2) => SliceKind::CopyOut,
            _ => return None,
        };
        let len = self.number(*arguments.get(2)?);
        let is_splittable = len.is_some() && self.number(*arguments.last()?) == Some(0);
        Some(Role::Access(if is_splittable { kind } else { SliceKind::Fixed }, len))
    }

    /// The bytes of an access that lie within `size`. To touch others is undefined, but such
    /// code is often there and never run.
    fn clamp(
        self,
        kind: SliceKind,
        offset: i64,
        len: Option<u64>,
        size: u64,
    ) -> Result<Range<u64>, Refusal> {
        let start = (offset as u64).min(size);
        let len = len.unwrap_or(size - start);
        match kind {
            SliceKind::Fixed if len == 0 => Err(Refusal::StaysInMemory),
            _ if len <= size - start => Ok(start..start + len),
            SliceKind::Load(ty) | SliceKind::Store(ty)
                if start == size || self.shapes.cx.int_bits(ty).is_some() =>
            {
                Ok(start..size)
            }
            _ => Err(Refusal::OutOfBounds),
        }
    }
}
