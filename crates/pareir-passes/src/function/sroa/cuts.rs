//! Decides where the allocations come apart.
//!
//! Every access begins and ends at a cut, so a write replaces whole pieces and never has to merge
//! its value with an old one that may be poison.

use std::collections::BTreeSet;
use std::ops::Range;

use pareir_ir::Type;

use super::shapes::Shapes;
use super::slices::{Slice, SliceKind, Slices};

/// Shifted copies can breed cuts without end. Where these limits stop them, the two sides of a
/// copy do not match and stay in memory.
const MAX_SWEEPS: usize = 8;
const MAX_CUTS_IN_COPY: usize = 256;

/// A copy or a fill is handled piece by piece, so many of them over many pieces take quadratic time.
/// If the accesses of a function average more pieces than this, the wider ones stay whole.
const PIECES_PER_SLICE: usize = 64;
/// Pieces on top of that average, so that a small function never runs out.
const FREE_PIECES: usize = 1 << 16;

/// A scalar or vector that the code, or a declaration, puts in some bytes.
pub(super) struct Typed {
    pub bytes: Range<u64>,
    pub ty: Type,
    pub reads: bool,
    pub writes: bool,
}

pub(super) fn typed_ranges(shapes: Shapes, found: &Slices) -> Vec<Typed> {
    let mut all = Vec::with_capacity(found.slices.len());
    let mut add = |within: &Range<u64>, ty, reads, writes| {
        for leaf in shapes.leaves(ty).into_iter().flatten() {
            let start = within.start + leaf.offset;
            let bytes = start..within.end.min(start + shapes.bytes(leaf.ty));
            if !bytes.is_empty() && (reads || writes || shapes.is_rigid(leaf.ty)) {
                all.push(Typed { bytes, ty: leaf.ty, reads, writes });
            }
        }
    };
    for slice in &found.slices {
        match slice.kind {
            SliceKind::Load(ty) => add(&slice.bytes, ty, true, false),
            SliceKind::Store(ty) => add(&slice.bytes, ty, false, true),
            _ => {}
        }
    }
    // A non-integral pointer that is only copied must still not become bytes.
    for local in found.locals.iter().filter(|local| shapes.holds_rigid_pointer(local.ty)) {
        add(&local.bytes, local.ty, false, false);
    }
    all
}

/// The cuts in ascending order, with both ends of every local.
pub(super) fn find(shapes: Shapes, found: &Slices, typed: &[Typed]) -> Vec<u64> {
    let cuts = find_around(shapes, found, typed, &[]);
    let pieces_in = |bytes: &Range<u64>| {
        let cuts_before = |place: u64| cuts.partition_point(|&cut| cut < place);
        cuts_before(bytes.end).saturating_sub(cuts_before(bytes.start))
    };
    let ranges = found.slices.iter().map(|slice| &slice.bytes);
    let most_pieces = FREE_PIECES + found.slices.len() * PIECES_PER_SLICE;
    if cuts.len() <= PIECES_PER_SLICE || ranges.clone().map(pieces_in).sum::<usize>() <= most_pieces
    {
        return cuts;
    }
    let wide = Vec::from_iter(ranges.filter(|bytes| pieces_in(bytes) > PIECES_PER_SLICE));
    find_around(shapes, found, typed, &wide)
}

/// Makes no cut inside any of `wide`.
fn find_around(shapes: Shapes, found: &Slices, typed: &[Typed], wide: &[&Range<u64>]) -> Vec<u64> {
    let fixed = found.slices.iter().filter(|slice| slice.kind == SliceKind::Fixed);
    let rigid = typed.iter().filter(|typed| shapes.is_rigid(typed.ty));
    let fixed_bytes = fixed.map(|slice| &slice.bytes);
    let rigid_bytes = rigid.map(|typed| &typed.bytes);
    let whole = Uncut::new(fixed_bytes.chain(rigid_bytes).chain(wide.iter().copied()));

    let ranges = (found.locals.iter().map(|local| &local.bytes))
        .chain(found.slices.iter().map(|slice| &slice.bytes))
        .chain(typed.iter().map(|typed| &typed.bytes));
    let ends = ranges.flat_map(|range| [range.start, range.end]);
    let mut cuts: BTreeSet<u64> = ends.filter(|&cut| whole.allows(cut)).collect();

    let mut directions = Vec::new();
    for user in found.by_user() {
        if let [to @ Slice { kind: SliceKind::CopyIn, .. }, from] = user {
            directions.extend([(&from.bytes, &to.bytes), (&to.bytes, &from.bytes)]);
        }
    }
    let mut inside = Vec::new();
    for _ in 0..MAX_SWEEPS {
        let before = cuts.len();
        for &(from, to) in &directions {
            inside.clear();
            inside.extend(cuts.range(from.clone()).take(MAX_CUTS_IN_COPY + 1));
            if inside.len() <= MAX_CUTS_IN_COPY {
                let moved = inside.iter().map(|cut: &u64| cut - from.start + to.start);
                cuts.extend(moved.filter(|&cut| whole.allows(cut)));
            }
        }
        if cuts.len() == before {
            break;
        }
        directions.reverse();
    }
    cuts.into_iter().collect()
}

/// Ranges that must stay in one piece, disjoint and in order.
struct Uncut {
    ranges: Vec<Range<u64>>,
}

impl Uncut {
    fn new<'a>(ranges: impl Iterator<Item = &'a Range<u64>>) -> Self {
        let mut ranges: Vec<_> = ranges.cloned().collect();
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        Self { ranges }
    }

    fn allows(&self, cut: u64) -> bool {
        let next = self.ranges.partition_point(|range| range.end <= cut);
        self.ranges.get(next).is_none_or(|range| cut <= range.start)
    }
}
