//! The members of the allocations that code names, and which of them become allocations.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use la_arena::{Arena, Idx};
use pareir_ir::{Align, Context, Target, Type, TypeData};
use rustc_hash::FxHashMap;

use super::alignment;
use super::events::KeptWhole;
use crate::utils::structured::is_bit_packed;

/// How many members, at all levels, one load or store may be taken apart into.
const MAX_WIDTH: u64 = 256;

pub(super) type MemberId = Idx<Member>;

/// An allocation, or a part of one that constant indices reach.
pub(super) struct Member {
    pub(super) ty: Type,
    /// The aggregate that holds this member, with the index that selects the member from it.
    pub(super) parent: Option<(MemberId, u64)>,
    pub(super) children: BTreeMap<u64, MemberId>,
    /// The member's alignment before the split.
    pub(super) align: Align,
    /// Where the data layout puts the member in the allocation. Only debug information may depend
    /// on this.
    pub(super) offset_bits: Option<u64>,
    pub(super) kept_whole: Option<KeptWhole>,
    /// The member's children take its place.
    pub(super) is_split: bool,
    /// The member, or a part of it, is needed.
    is_used: bool,
    is_accessed_whole: bool,
}

pub(super) struct Tree<'a> {
    cx: &'a Context,
    target: Target,
    members: Arena<Member>,
    widths: FxHashMap<Type, u64>,
}

impl<'a> Tree<'a> {
    pub(super) fn new(cx: &'a Context, target: Target) -> Self {
        Self { cx, target, members: Arena::new(), widths: FxHashMap::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.members.len()
    }

    pub(super) fn add_root(&mut self, ty: Type) -> MemberId {
        self.members.alloc(Member {
            ty,
            parent: None,
            children: BTreeMap::new(),
            align: alignment::natural(self.cx, self.target, ty),
            offset_bits: Some(0),
            kept_whole: None,
            is_split: false,
            is_used: false,
            is_accessed_whole: false,
        })
    }

    /// Member `index` of `parent`, added on first use. `None` if `index` is out of range.
    pub(super) fn child(&mut self, parent: MemberId, index: u64) -> Option<MemberId> {
        if let Some(&known) = self[parent].children.get(&index) {
            return Some(known);
        }
        let Member { ty: outer, align, offset_bits, .. } = self[parent];
        let ty = self.cx.member_type(outer, index)?;
        let child = self.add_root(ty);
        self[child].parent = Some((parent, index));
        self[child].align = alignment::inside(self.cx, outer, align).min(self[child].align);
        self[child].offset_bits =
            offset_bits.and_then(|start| start.checked_add(self.offset_bits(outer, index)?));
        self[parent].children.insert(index, child);
        Some(child)
    }

    fn offset_bits(&self, outer: Type, index: u64) -> Option<u64> {
        let cx = self.cx;
        let target = self.target;
        let bytes = match cx[outer] {
            _ if is_bit_packed(cx, target, outer) => return None,
            TypeData::Array { element, .. } | TypeData::Vector { element, .. } => {
                target.layout_of(cx, element)?.size.checked_mul(index)?
            }
            _ => target.struct_layout(cx, outer)?.offsets[index as usize],
        };
        bytes.checked_mul(8)
    }

    pub(super) fn access(&mut self, member: MemberId) {
        self[member].is_accessed_whole = true;
        let mut next = Some(member);
        while let Some(id) = next.filter(|&id| !self[id].is_used) {
            self[id].is_used = true;
            next = self[id].parent.map(|(parent, _)| parent);
        }
    }

    pub(super) fn keep_whole(&mut self, member: MemberId, why: KeptWhole) {
        self.access(member);
        self[member].kept_whole.get_or_insert(why);
    }

    /// Lists, in order, the parts of `id` that get an allocation each. All uses must be known.
    pub(super) fn choose_pieces(&mut self, id: MemberId, pieces: &mut Vec<MemberId>) {
        let Member { ty, is_accessed_whole, .. } = self[id];
        // A vector is a value like any other until its elements are addressed.
        let has_parts = self.cx.is_aggregate(ty)
            || matches!(self.cx[ty], TypeData::Vector { .. })
                && (self[id].children.values().any(|&child| self[child].is_used)
                    || matches!(
                        self[id].kept_whole,
                        Some(KeptWhole::VariableIndex | KeptWhole::Scalable)
                    ));
        if !has_parts {
            self[id].kept_whole = None;
        } else if is_accessed_whole && self.width(ty) > MAX_WIDTH {
            self.keep_whole(id, KeptWhole::TooLarge);
        }
        if !has_parts || self[id].kept_whole.is_some() {
            return pieces.push(id);
        }

        self[id].is_split = true;
        if is_accessed_whole {
            let children: Vec<_> = (0..).map_while(|index| self.child(id, index)).collect();
            for child in children {
                self.access(child);
            }
        }
        let children = self[id].children.values().copied();
        for child in children.filter(|&child| self[child].is_used).collect::<Vec<_>>() {
            self.choose_pieces(child, pieces);
        }
    }

    /// How many members a value of `ty` comes apart into. One that is too wide stays in one part.
    fn width(&mut self, ty: Type) -> u64 {
        if let Some(&known) = self.widths.get(&ty) {
            return known;
        }
        let cx = self.cx;
        let mut with_parts = |member| match cx.is_aggregate(member).then(|| self.width(member)) {
            Some(width @ ..=MAX_WIDTH) => 1 + width,
            _ => 1,
        };
        let width = match cx[ty] {
            TypeData::Array { element, len } => len.saturating_mul(with_parts(element)),
            TypeData::Vector { len, .. } => len.into(),
            _ => cx
                .struct_fields(ty)
                .map_or(0, |(fields, _)| fields.iter().copied().map(with_parts).sum()),
        };
        self.widths.insert(ty, width);
        width
    }
}

impl Index<MemberId> for Tree<'_> {
    type Output = Member;

    fn index(&self, id: MemberId) -> &Member {
        &self.members[id]
    }
}

impl IndexMut<MemberId> for Tree<'_> {
    fn index_mut(&mut self, id: MemberId) -> &mut Member {
        &mut self.members[id]
    }
}
