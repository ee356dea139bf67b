//! Gives each piece an allocation, and turns every access into accesses to pieces.

use std::ops::Range;

use pareir_ir::{Body, Editor, Op, Type, Value};

use super::allocate;
use super::memory::Address;
use super::pieces::{Fate, Pieces};
use super::shapes::Shapes;
use super::slices::{Slice, SliceKind, Slices};
use super::values::Builder;

pub(super) fn apply(shapes: Shapes, body: &Body, found: &Slices, pieces: &Pieces) -> Option<Body> {
    let mut editor = Editor::new(shapes.cx, body);
    let is_split: Vec<bool> = found.locals.iter().map(|local| !pieces.keeps_whole(local)).collect();
    let split = || {
        found
            .locals
            .iter()
            .zip(&is_split)
            .filter_map(|(local, &is_split)| is_split.then_some(local))
    };
    let mut homes = vec![None; pieces.all.len()];
    for local in split() {
        let own = pieces.touching(&local.bytes);
        allocate::pieces(&mut editor, shapes, local, &pieces.all[own.clone()], &mut homes[own]);
    }

    for user in found.by_user() {
        let mut slices = user.iter().filter(|slice| is_split[slice.local]);
        let Some(first) = slices.next() else { continue };
        let build = Builder { editor: &mut editor, shapes, before: first.at.user };
        let result = Rewriter { build, pieces, homes: &homes }.access(first, slices.next());
        if let Some(result) = result {
            editor.replace_all_uses(Value::Inst(first.at.user), result);
        }
        editor.erase(first.at.user);
    }
    for local in split() {
        let old = local.markers.iter().chain(local.derived.iter().rev()).chain([&local.inst]);
        for &inst in old {
            editor.erase(inst);
        }
    }
    editor.finish()
}

struct Rewriter<'e, 'a> {
    build: Builder<'e, 'a>,
    pieces: &'e Pieces,
    /// The allocation of each piece that is not dropped.
    homes: &'e [Option<Address>],
}

/// One side of one part of a copy.
#[derive(Clone, Copy)]
struct Place {
    address: Address,
    /// Present if this is all of a piece that will be promoted.
    register: Option<Type>,
}

impl Rewriter<'_, '_> {
    /// Emits what replaces an instruction with one or two slices, and returns its value.
    fn access(&mut self, first: &Slice, second: Option<&Slice>) -> Option<Value> {
        match first.kind {
            SliceKind::Load(ty) => return Some(self.load(&first.bytes, ty)),
            SliceKind::Store(ty) => self.store(&first.bytes, ty),
            SliceKind::Fill { .. } => self.fill(&first.bytes),
            SliceKind::CopyIn => self.copy(Some(&first.bytes), second.map(|from| &from.bytes)),
            SliceKind::CopyOut => self.copy(None, Some(&first.bytes)),
            SliceKind::Fixed => {
                let moved = |slice: &Slice| {
                    let (_, place) = self.places(&slice.bytes).pop()?;
                    Some((slice.at.index as usize, place.address))
                };
                let moved: Vec<_> = [first].into_iter().chain(second).filter_map(moved).collect();
                return Some(self.build.repeat_access(&moved, None));
            }
        }
        None
    }

    /// Where each part of `bytes` that is not dropped now lies.
    fn places(&self, bytes: &Range<u64>) -> Vec<(Range<u64>, Place)> {
        let place = |(index, part): (usize, Range<u64>)| {
            let piece = &self.pieces.all[index];
            let offset = bytes.start + part.start - piece.bytes.start;
            let register = match piece.fate {
                Fate::Register(ty) => Some(ty),
                Fate::Memory | Fate::Dropped => None,
            };
            Some((part, Place { address: Address { offset, ..self.homes[index]? }, register }))
        };
        self.pieces.parts(bytes).filter_map(place).collect()
    }

    fn leaf_places(&self, within: &Range<u64>, offset: u64, ty: Type) -> Vec<(Range<u64>, Place)> {
        let start = within.start + offset;
        self.places(&(start..within.end.min(start + self.build.shapes.bytes(ty))))
    }

    fn load(&mut self, bytes: &Range<u64>, ty: Type) -> Value {
        let shapes = self.build.shapes;
        let cx = shapes.cx;
        let mut whole = Value::Const(cx.undef(ty));
        for leaf in shapes.leaves(ty).expect("a larger aggregate stays whole") {
            let mut parts = Vec::new();
            for (part, place) in self.leaf_places(bytes, leaf.offset, leaf.ty) {
                let ty = place.register.unwrap_or_else(|| shapes.part_type(leaf.ty, part.clone()));
                parts.push((part, self.build.load(place.address, ty)));
            }
            let value = self.build.join(leaf.ty, &parts);
            whole = match leaf.path.as_slice() {
                [] => value,
                path => self.build.emit(Op::InsertValue(cx.intern(path)), ty, &[whole, value]),
            };
        }
        whole
    }

    fn store(&mut self, bytes: &Range<u64>, ty: Type) {
        let shapes = self.build.shapes;
        let cx = shapes.cx;
        let whole = self.build.editor.operands(self.build.before)[0];
        let mut end = bytes.start;
        for leaf in shapes.leaves(ty).expect("a larger aggregate stays whole") {
            let start = bytes.start + leaf.offset;
            self.pad(end..start.min(bytes.end));
            end = start + shapes.bytes(leaf.ty);
            let places = self.leaf_places(bytes, leaf.offset, leaf.ty);
            let value = match leaf.path.as_slice() {
                _ if places.is_empty() => continue,
                [] => whole,
                path => self.build.emit(Op::ExtractValue(cx.intern(path)), leaf.ty, &[whole]),
            };
            for (part, place) in places {
                let bits = self.build.extract(value, part);
                self.write(place, bits);
            }
        }
        self.pad(end..bytes.end);
    }

    /// A store leaves the padding of an aggregate undefined, where there may have been poison.
    fn pad(&mut self, bytes: Range<u64>) {
        let shapes = self.build.shapes;
        for (part, Place { address, register }) in self.places(&bytes) {
            let len = part.end - part.start;
            let ty = register.unwrap_or_else(|| shapes.integer(len));
            if shapes.bytes(ty) == len {
                self.build.store(address, Value::Const(shapes.cx.undef(ty)));
            }
        }
    }

    fn write(&mut self, place: Place, value: Value) {
        let value = place.register.map_or(value, |ty| self.build.convert(value, ty));
        self.build.store(place.address, value);
    }

    fn fill(&mut self, bytes: &Range<u64>) {
        let byte = self.build.editor.operands(self.build.before)[2];
        for (part, Place { address, register }) in self.places(bytes) {
            if let Some(ty) = register {
                let value = self.build.repeat(byte, ty);
                self.build.store(address, value);
            } else {
                self.build.repeat_access(&[(1, address)], Some(part.end - part.start));
            }
        }
    }

    /// The places of `part` of one side of a copy, which is in a local if it has `bytes`.
    fn side(
        &self,
        operand: usize,
        bytes: Option<&Range<u64>>,
        part: Range<u64>,
    ) -> Vec<(Range<u64>, Place)> {
        match bytes {
            Some(bytes) => self.places(&(bytes.start + part.start..bytes.start + part.end)),
            None => {
                let address = self.build.argument_address(operand, part.start);
                vec![(0..part.end - part.start, Place { address, register: None })]
            }
        }
    }

    /// The sides may overlap, so registers are all read before any is written, and memory moves
    /// starting at the end that the destination leads.
    fn copy(&mut self, to: Option<&Range<u64>>, from: Option<&Range<u64>>) {
        let len = to.or(from).map_or(0, |bytes| bytes.end - bytes.start);
        let mut writes = Vec::new();
        let mut moves = Vec::new();
        for (outer, target) in self.side(1, to, 0..len) {
            for (part, origin) in self.side(2, from, outer) {
                let offset = target.address.offset + part.start;
                let target = Place { address: Address { offset, ..target.address }, ..target };
                match origin.register.or(target.register) {
                    Some(ty) => writes.push((target, self.build.load(origin.address, ty))),
                    None => moves.push((target.address, origin.address, part.end - part.start)),
                }
            }
        }
        if to.zip(from).is_some_and(|(to, from)| from.start < to.start) {
            moves.reverse();
        }
        for (target, origin, len) in moves {
            self.build.repeat_access(&[(1, target), (2, origin)], Some(len));
        }
        for (target, value) in writes {
            self.write(target, value);
        }
    }
}
