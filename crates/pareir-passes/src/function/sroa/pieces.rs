//! Decides what becomes of the bytes between each two cuts.
//!
//! Pieces that are copied to each other form a class and share one fate, so that a value passes
//! through any number of temporaries in one round and with its own type.

use std::ops::Range;

use pareir_ir::Type;

use super::cuts::{self, Typed};
use super::shapes::Shapes;
use super::slices::{Local, Slice, SliceKind, Slices};

/// More bytes than this, if they are only copied or filled, are better left in memory.
const MAX_UNTYPED_BYTES: u64 = 32;
/// More bytes than this, if nothing writes them, are better left in memory. The limit is high
/// because a store of `undef` makes no machine code.
const MAX_UNDEFINED_BYTES: u64 = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    /// Never read, or only loaded and never written.
    Dropped,
    /// Always loaded and stored whole, as this type.
    Register(Type),
    Memory,
}

pub(super) struct Piece {
    pub bytes: Range<u64>,
    pub fate: Fate,
}

impl Piece {
    pub(super) fn len(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }
}

/// Pieces in order, which cover every local.
pub(super) struct Pieces {
    pub all: Vec<Piece>,
}

impl Pieces {
    pub(super) fn new(shapes: Shapes, found: &Slices) -> Self {
        let typed = cuts::typed_ranges(shapes, found);
        let cuts = cuts::find(shapes, found, &typed);
        let piece = |ends: &[u64]| Piece { bytes: ends[0]..ends[1], fate: Fate::Memory };
        let mut pieces = Self { all: cuts.windows(2).map(piece).collect() };

        let mut classes = Classes::new(pieces.all.len());
        for user in found.by_user() {
            if let [to @ Slice { kind: SliceKind::CopyIn, .. }, from] = user {
                classes.link(&pieces, &to.bytes, &from.bytes);
            }
        }
        for typed in &typed {
            classes.note_typed(shapes, &pieces, typed);
        }
        for user in found.by_user() {
            for slice in user {
                classes.note_untyped(&pieces, slice, user.len() == 1);
            }
        }
        classes.pin_rigid_pointers(shapes, &pieces, &found.locals);
        for (index, piece) in pieces.all.iter_mut().enumerate() {
            piece.fate = classes.usage(index).fate(shapes, piece.len());
        }

        pieces.all.dedup_by(|next, kept| {
            let starts_local = || {
                found
                    .locals
                    .binary_search_by_key(&next.bytes.start, |local| local.bytes.start)
                    .is_ok()
            };
            let joins = next.fate == Fate::Memory && kept.fate == Fate::Memory && !starts_local();
            if joins {
                kept.bytes.end = next.bytes.end;
            }
            joins
        });
        pieces
    }

    /// The positions of the pieces that hold any of `bytes`.
    pub(super) fn touching(&self, bytes: &Range<u64>) -> Range<usize> {
        let first = self.all.partition_point(|piece| piece.bytes.end <= bytes.start);
        if bytes.is_empty() {
            first..first
        } else {
            first..self.all.partition_point(|piece| piece.bytes.start < bytes.end)
        }
    }

    /// Each piece that holds any of `bytes`, with the part that it holds, counted from their start.
    pub(super) fn parts(&self, bytes: &Range<u64>) -> impl Iterator<Item = (usize, Range<u64>)> {
        let Range { start, end } = *bytes;
        self.touching(bytes).map(move |index| {
            let piece = &self.all[index].bytes;
            (index, piece.start.max(start) - start..piece.end.min(end) - start)
        })
    }

    /// Whether splitting would only make the same allocation again.
    pub(super) fn keeps_whole(&self, local: &Local) -> bool {
        matches!(self.all[self.touching(&local.bytes)], [Piece { fate: Fate::Memory, .. }])
    }

    fn is_all_of(&self, index: usize, part: &Range<u64>) -> bool {
        self.all[index].len() == part.end - part.start
    }
}

/// What happens to the pieces of a class.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// The best type so far, with its rank.
    ty: Option<(Type, u64)>,
    has_several_types: bool,
    read: bool,
    written: bool,
    /// A copy brings bytes from memory that is not being split.
    copied_in: bool,
    /// A copy takes bytes to memory that is not being split.
    copied_out: bool,
    filled: bool,
    filled_with_non_zero: bool,
    pinned: bool,
}

impl Usage {
    /// Offers `ty` as the type of the class. The finest lanes win, since they keep poison apart;
    /// then pointers, for their provenance.
    fn suggest(&mut self, shapes: Shapes, ty: Type, is_exact: bool) {
        let rank = if shapes.is_vector(ty) {
            u64::MAX - shapes.bytes(shapes.cx.scalar_type(ty))
        } else if shapes.is_pointer(ty) {
            2
        } else {
            is_exact.into()
        };
        if let Some((old, _)) = self.ty {
            self.has_several_types |= old != ty;
            self.pinned |= old != ty && (shapes.is_rigid(old) || shapes.is_rigid(ty));
        }
        if self.ty.is_none_or(|(_, best)| rank > best) {
            self.ty = Some((ty, rank));
        }
    }

    fn fate(self, shapes: Shapes, bytes: u64) -> Fate {
        if self.pinned {
            return Fate::Memory;
        }
        // Even undefined bytes are copied out, since they may replace poison.
        let is_written = self.written || self.copied_in || self.filled;
        if !(self.copied_out || self.read && is_written) {
            return Fate::Dropped;
        }
        // Bytes that only pass through may be poison one by one, which a scalar would spread.
        let is_relayed = self.copied_in && self.copied_out;
        let is_untyped = self.copied_in || self.copied_out || self.filled;
        let limit = if is_written { MAX_UNTYPED_BYTES } else { MAX_UNDEFINED_BYTES };
        let ty = match self.ty {
            Some((ty, _)) if shapes.is_rigid(ty) => {
                let is_seen_as_bytes = if !shapes.is_pointer(ty) {
                    is_untyped
                } else if shapes.has_zero_null(ty) {
                    self.filled_with_non_zero || is_relayed
                } else {
                    self.filled || is_relayed
                };
                return if is_seen_as_bytes { Fate::Memory } else { Fate::Register(ty) };
            }
            Some((ty, _)) if !is_relayed => ty,
            None if bytes > limit => return Fate::Memory,
            None if !is_relayed && bytes <= 8 => shapes.integer(bytes),
            _ => shapes.lanes(Type::I8, bytes),
        };
        if is_untyped || self.has_several_types { carrier(shapes, ty) } else { Fate::Register(ty) }
    }
}

/// The fate of a `ty` that also has to hold bytes which the code does not take for one.
fn carrier(shapes: Shapes, ty: Type) -> Fate {
    if shapes.no_implicit_float && shapes.is_vector(ty) {
        Fate::Memory
    } else if (shapes.no_implicit_float || shapes.has_lossy_floats) && shapes.is_float(ty) {
        Fate::Register(shapes.as_integers(ty))
    } else {
        Fate::Register(ty)
    }
}

struct Classes {
    parents: Vec<usize>,
    usages: Vec<Usage>,
}

impl Classes {
    fn new(pieces: usize) -> Self {
        Self { parents: (0..pieces).collect(), usages: vec![Usage::default(); pieces] }
    }

    fn root(&mut self, mut piece: usize) -> usize {
        while self.parents[piece] != piece {
            self.parents[piece] = self.parents[self.parents[piece]];
            piece = self.parents[piece];
        }
        piece
    }

    fn usage(&mut self, piece: usize) -> &mut Usage {
        let root = self.root(piece);
        &mut self.usages[root]
    }

    /// Joins the pieces on the two sides of a copy, and pins those that do not match.
    fn link(&mut self, pieces: &Pieces, to: &Range<u64>, from: &Range<u64>) {
        for (target, part) in pieces.parts(to) {
            let source = from.start + part.start..from.start + part.end;
            for (origin, shared) in pieces.parts(&source) {
                let matches =
                    pieces.is_all_of(target, &shared) && pieces.is_all_of(origin, &shared);
                let target = self.root(target);
                let origin = self.root(origin);
                self.usages[origin].pinned |= self.usages[target].pinned || !matches;
                self.parents[target] = origin;
            }
        }
    }

    /// A piece of memory is an array of bytes, in which the next round would see no non-integral
    /// pointer. So a local that holds one stays whole unless all of it can go.
    fn pin_rigid_pointers(&mut self, shapes: Shapes, pieces: &Pieces, locals: &[Local]) {
        let mut free: Vec<_> =
            locals.iter().filter(|local| shapes.holds_rigid_pointer(local.ty)).collect();
        let mut before = 0;
        while std::mem::replace(&mut before, free.len()) != free.len() {
            free.retain(|local| {
                let own = pieces.touching(&local.bytes);
                let in_memory =
                    |at| self.usage(at).fate(shapes, pieces.all[at].len()) == Fate::Memory;
                let stays = shapes.leaves(local.ty).is_none() || own.clone().any(in_memory);
                if stays {
                    own.for_each(|at| self.usage(at).pinned = true);
                }
                !stays
            });
        }
    }

    fn note_typed(&mut self, shapes: Shapes, pieces: &Pieces, typed: &Typed) {
        for (index, part) in pieces.parts(&typed.bytes) {
            let usage = self.usage(index);
            usage.pinned |= !pieces.is_all_of(index, &part);
            usage.read |= typed.reads;
            usage.written |= typed.writes;
            let ty = shapes.part_type(typed.ty, part);
            usage.suggest(shapes, ty, ty == typed.ty);
        }
    }

    fn note_untyped(&mut self, pieces: &Pieces, slice: &Slice, is_only_side: bool) {
        if matches!(slice.kind, SliceKind::Load(_) | SliceKind::Store(_)) {
            return;
        }
        for (index, part) in pieces.parts(&slice.bytes) {
            let usage = self.usage(index);
            usage.pinned |= slice.kind == SliceKind::Fixed || !pieces.is_all_of(index, &part);
            usage.copied_in |= slice.kind == SliceKind::CopyIn && is_only_side;
            usage.copied_out |= slice.kind == SliceKind::CopyOut && is_only_side;
            if let SliceKind::Fill { zero } = slice.kind {
                usage.filled = true;
                usage.filled_with_non_zero |= !zero;
            }
        }
    }
}
