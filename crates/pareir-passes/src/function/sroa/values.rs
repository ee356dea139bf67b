//! Takes values apart, and puts them together, as a trip through memory would.

use std::ops::Range;

use pareir_ir::{
    BinaryOp, CastOp, Const, ConstKind, Editor, Inst, InstData, Op, Position, Type, Value,
};

use super::shapes::Shapes;

/// Adds instructions before the one that they replace.
pub(super) struct Builder<'e, 'a> {
    pub editor: &'e mut Editor<'a>,
    pub shapes: Shapes<'a>,
    pub before: Inst,
}

impl Builder<'_, '_> {
    pub(super) fn add(&mut self, data: InstData, operands: &[Value]) -> Value {
        let data = data.with_location(self.editor.inst(self.before).location);
        Value::Inst(self.editor.insert(Position::Before(self.before), data, operands))
    }

    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.add(InstData::new(op, ty), operands)
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.editor.type_of(self.shapes.cx, value)
    }

    pub(super) fn number(&self, ty: Type, value: u64) -> Value {
        Value::Const(self.shapes.cx.int(ty, value.into()))
    }

    pub(super) fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        let cx = self.shapes.cx;
        match (op, self.known_bits(value)) {
            _ if self.type_of(value) == ty => value,
            (CastOp::ZExt | CastOp::Trunc, Some(bits)) => Value::Const(cx.int(ty, bits)),
            _ => self.emit(Op::Cast(op), ty, &[value]),
        }
    }

    /// The type, with no pointer and no spare bit in it, that has the bytes of `ty`.
    fn plain(&self, ty: Type) -> Type {
        if self.shapes.is_float(ty) { ty } else { self.shapes.as_integers(ty) }
    }

    /// The same bytes as another type.
    pub(super) fn convert(&mut self, value: Value, to: Type) -> Value {
        let cx = self.shapes.cx;
        let from = self.type_of(value);
        if from == to {
            return value;
        }
        if value == Value::Const(cx.zero(from)) {
            return Value::Const(cx.zero(to));
        }
        let [from_space, to_space] = [from, to].map(|ty| cx.address_space(cx.scalar_type(ty)));
        if from_space.is_some() && from_space == to_space {
            return self.cast(CastOp::BitCast, value, to);
        }
        let open = if from_space.is_some() { CastOp::PtrToInt } else { CastOp::ZExt };
        let close = if to_space.is_some() { CastOp::IntToPtr } else { CastOp::Trunc };
        let value = self.cast(open, value, self.plain(from));
        let value = self.cast(CastOp::BitCast, value, self.plain(to));
        self.cast(close, value, to)
    }

    /// Moves the bytes `part` of an integer to its low end, or back.
    fn shift(&mut self, op: BinaryOp, value: Value, part: &Range<u64>) -> Value {
        let shapes = self.shapes;
        let ty = self.type_of(value);
        let below =
            if shapes.layout().big_endian { shapes.bytes(ty) - part.end } else { part.start };
        let distance = below * 8;
        match (op, self.known_bits(value)) {
            _ if distance == 0 => value,
            (BinaryOp::LShr, Some(bits)) => {
                Value::Const(shapes.cx.int(ty, bits >> distance.min(127)))
            }
            _ => self.emit(Op::Binary(op), ty, &[value, self.number(ty, distance)]),
        }
    }

    /// The bits of an integer constant, zero-extended, if they fit.
    fn known_bits(&self, value: Value) -> Option<i128> {
        self.shapes.cx.unsigned_value(value.as_const()?)?.try_into().ok()
    }

    fn shuffle(&mut self, sources: [Value; 2], lanes: impl Iterator<Item = u64>) -> Value {
        let cx = self.shapes.cx;
        let mask: Box<[Const]> = lanes.map(|lane| cx.int(Type::I32, lane.into())).collect();
        let mask_type = self.shapes.lanes(Type::I32, mask.len() as u64);
        let mask = Value::Const(cx.constant(mask_type, ConstKind::Aggregate(mask)));
        let ty = cx.shaped_like(mask_type, cx.scalar_type(self.type_of(sources[0])));
        self.emit(Op::ShuffleVector, ty, &[sources[0], sources[1], mask])
    }

    /// The bytes `part` of `value`, in some type of that size.
    pub(super) fn extract(&mut self, value: Value, part: Range<u64>) -> Value {
        let shapes = self.shapes;
        let ty = self.type_of(value);
        let bytes = part.end - part.start;
        let whole = shapes.bytes(ty);
        if bytes == whole {
            return value;
        }
        if !shapes.is_vector(ty) {
            let wide = self.convert(value, shapes.integer(whole));
            let low = self.shift(BinaryOp::LShr, wide, &part);
            return self.cast(CastOp::Trunc, low, shapes.integer(bytes));
        }
        let lane = shapes.lane_for(ty, [part.clone()]);
        let step = shapes.bytes(lane);
        let vector = self.convert(value, shapes.lanes(lane, whole / step));
        if bytes == step {
            let position = self.number(Type::I32, part.start / step);
            self.emit(Op::ExtractElement, lane, &[vector, position])
        } else {
            self.shuffle([vector; 2], part.start / step..part.end / step)
        }
    }

    /// The `ty` that has each value in its bytes. Nothing is promised of the others.
    pub(super) fn join(&mut self, ty: Type, parts: &[(Range<u64>, Value)]) -> Value {
        let whole = self.shapes.bytes(ty);
        let joined = match parts {
            [] => Value::Const(self.shapes.cx.undef(ty)),
            [(part, value)] if *part == (0..whole) => *value,
            _ if self.shapes.is_vector(ty) => self.join_lanes(ty, parts),
            _ => self.join_bits(self.shapes.integer(whole), parts),
        };
        self.convert(joined, ty)
    }

    fn join_bits(&mut self, ty: Type, parts: &[(Range<u64>, Value)]) -> Value {
        let mut joined = None;
        for (part, value) in parts {
            let narrow = self.convert(*value, self.shapes.integer(part.end - part.start));
            let wide = self.cast(CastOp::ZExt, narrow, ty);
            let placed = self.shift(BinaryOp::Shl, wide, part);
            joined = Some(match joined {
                Some(others) => self.emit(Op::Binary(BinaryOp::Or), ty, &[others, placed]),
                None => placed,
            });
        }
        joined.expect("there is a part")
    }

    fn join_lanes(&mut self, ty: Type, parts: &[(Range<u64>, Value)]) -> Value {
        let shapes = self.shapes;
        let lane = shapes.lane_for(ty, parts.iter().map(|(part, _)| part.clone()));
        let step = shapes.bytes(lane);
        let len = shapes.bytes(ty) / step;
        let ty = shapes.lanes(lane, len);
        let mut joined = Value::Const(shapes.cx.undef(ty));
        for (part, value) in parts {
            let first = part.start / step;
            let count = (part.end - part.start) / step;
            let value = self.convert(*value, shapes.lanes(lane, count));
            joined = if count == 1 {
                self.emit(Op::InsertElement, ty, &[joined, value, self.number(Type::I32, first)])
            } else {
                let wide = self.shuffle([value; 2], (0..len).map(|at| at % count));
                let is_new = |at: u64| (first..first + count).contains(&at);
                let pick = |at| if is_new(at) { len + at - first } else { at };
                self.shuffle([joined, wide], (0..len).map(pick))
            };
        }
        joined
    }

    /// The `ty` each of whose bytes is `byte`.
    pub(super) fn repeat(&mut self, byte: Value, ty: Type) -> Value {
        let shapes = self.shapes;
        let cx = self.shapes.cx;
        let bytes = shapes.bytes(ty);
        let repeated = match self.known_bits(byte) {
            Some(0) => Value::Const(cx.zero(ty)),
            Some(bits) if bytes <= 16 => {
                Value::Const(cx.int(shapes.integer(bytes), i128::from_le_bytes([bits as u8; 16])))
            }
            _ if bytes == 1 => byte,
            _ if shapes.no_implicit_float => {
                let parts: Vec<_> = (0..bytes).map(|at| (at..at + 1, byte)).collect();
                self.join_bits(shapes.integer(bytes), &parts)
            }
            _ => {
                let vector = shapes.lanes(Type::I8, bytes);
                let operands = [Value::Const(cx.undef(vector)), byte, self.number(Type::I32, 0)];
                let first = self.emit(Op::InsertElement, vector, &operands);
                self.shuffle([first; 2], (0..bytes).map(|_| 0))
            }
        };
        self.convert(repeated, ty)
    }
}
