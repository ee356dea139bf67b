//! All that merged functions must have in common, apart from their constants.

use std::hash::{BuildHasher, Hash, Hasher};

use pareir_analysis::{Sizes, is_memory_intrinsic, stated_alignments};
use pareir_ir::{
    AttrKind, AttrValue, Attribute, Body, Context, Inst, Op, SignatureData, Table, TailKind, Type,
    TypeData, Value,
};
use rustc_hash::FxBuildHasher;

use crate::utils::promises::{is_promise, needs_its_alignment, needs_noundef};

/// A complete record, so equality is exact. It holds interned ids, and so has no order.
#[derive(PartialEq, Eq)]
pub(in crate::module::merge_functions) struct Skeleton {
    hash: u64,
    record: Box<[u8]>,
}

impl Hash for Skeleton {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl Skeleton {
    pub(super) fn of(cx: &Context, body: &Body, code: &[Inst]) -> Self {
        let mut positions = Table::filled(body.inst_count(), 0);
        code.iter().zip(0u32..).for_each(|(&inst, position)| positions[inst] = position);
        let guards = [AttrKind::Ssp, AttrKind::SspStrong, AttrKind::SspReq];
        let mut writer = Writer {
            cx,
            body,
            sizes: Sizes::new(cx, body.target),
            guards_arrays: guards.iter().any(|&it| body.signature(cx).function.has(cx, it)),
            keeps_noundef: needs_noundef(cx, body),
            positions,
            record: Record(Vec::with_capacity(code.len() * 12)),
        };
        writer.signature(body.signature(cx));
        code.iter().for_each(|&inst| writer.instruction(inst));
        let record = writer.record.0.into_boxed_slice();
        Self { hash: FxBuildHasher.hash_one(&record), record }
    }
}

/// Keeps all that is hashed into it, with small numbers in few bytes.
struct Record(Vec<u8>);

impl Hasher for Record {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn write_u64(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn finish(&self) -> u64 {
        FxBuildHasher.hash_one(&self.0)
    }
}

struct Writer<'a> {
    cx: &'a Context,
    body: &'a Body,
    sizes: Sizes<'a>,
    /// A stack protector looks into the types of allocations.
    guards_arrays: bool,
    keeps_noundef: bool,
    positions: Table<Inst, u32>,
    record: Record,
}

impl Writer<'_> {
    fn put(&mut self, item: impl Hash) {
        item.hash(&mut self.record);
    }

    /// Where a type only stands for a number of bytes, all types of that size are alike.
    fn size(&mut self, ty: Type) {
        self.put(self.sizes.size_of(ty).ok_or(ty));
    }

    fn signature(&mut self, signature: &SignatureData) {
        let cx = self.cx;
        self.put((signature.ty, signature.convention, signature.params.len()));
        for &set in [signature.function, signature.result].iter().chain(&signature.params) {
            let keeps_alignment = needs_its_alignment(cx, set);
            for attribute in cx[set].iter().filter(|it| !is_promise(it, keeps_alignment)) {
                if let Attribute::Known(AttrKind::SRet, AttrValue::Type(ty)) = *attribute
                    && set.has(cx, AttrKind::Align)
                {
                    self.put(2u8);
                    self.size(ty);
                } else {
                    self.put((1u8, attribute));
                }
            }
            self.put((0u8, self.keeps_noundef && set.has(cx, AttrKind::NoUndef)));
        }
    }

    fn instruction(&mut self, inst: Inst) {
        let (cx, data, operands) = (self.cx, self.body.inst(inst), self.body.operands(inst));
        self.put((std::mem::discriminant(&data.op), data.ty, operands.len()));
        match data.op {
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                self.signature(&cx[call].signature);
                self.put((cx[call].tail.filter(|&it| it != TailKind::Tail), &cx[call].bundles));
                if is_memory_intrinsic(self.body.intrinsic(cx, inst)) {
                    self.put(stated_alignments(cx, &cx[call]));
                }
            }
            Op::Gep(source) => self.steps(source, &operands[1..]),
            Op::Alloca(slot) => {
                self.size(slot.ty);
                let is_only_bytes = slot.align.is_some() && !self.guards_arrays;
                self.put((slot.align, (!is_only_bytes).then_some(slot.ty)));
            }
            op => self.put(op),
        }
        for &operand in operands {
            self.put(std::mem::discriminant(&operand));
            match operand {
                Value::Inst(used) => self.put(self.positions[used]),
                Value::Param(index) => self.put(index),
                Value::Const(constant) => self.put(cx[constant].ty),
                Value::Block(block) => self.put(block),
                Value::Metadata(slot) => self.put(self.body.shape(slot)),
            }
        }
    }

    /// The stride of each index of a GEP, or the offset of the field that it selects.
    fn steps(&mut self, mut reached: Type, indices: &[Value]) {
        let cx = self.cx;
        for (position, index) in indices.iter().enumerate() {
            let (outer, field) = (reached, index.as_const().and_then(|it| cx.field_index(it)));
            if position > 0 {
                reached = cx.indexed_type(outer, field).expect("the body is verified");
                self.put(matches!(cx[outer], TypeData::Vector { .. }).then_some(outer));
            }
            let field = field.filter(|_| position > 0 && cx.struct_fields(outer).is_some());
            self.put(field.map(|field| self.sizes.offset_of(outer, field).ok_or(outer)));
            if field.is_none() {
                self.size(reached);
            }
        }
    }
}
