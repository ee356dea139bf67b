//! All that merged functions must have in common, apart from their constants.

use std::hash::{BuildHasher, Hash, Hasher};

use pareir_analysis::{Sizes, is_memory_intrinsic, stated_alignments};
use pareir_ir::digest::{InstParts, Operation, Policy};
use pareir_ir::{
    Allocation, AttrKind, AttrValue, Attribute, Body, CallData, Context, Inst, Op, SignatureData,
    Table, TailKind, Type, TypeData, Use, Value,
};
use rustc_hash::FxBuildHasher;

use crate::utils::promises::{is_promise, needs_its_alignment, needs_noundef};

// The tags that keep the attributes in a record apart.
const END_OF_SET: u8 = 0;
const ATTRIBUTE: u8 = 1;
const SIZED_RESULT: u8 = 2;

/// A complete record of a function's signature and code, so equality is exact. It holds interned
/// ids, and so has no order.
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
        for (&inst, position) in code.iter().zip(0u32..) {
            positions[inst] = position;
        }
        let guards = [AttrKind::Ssp, AttrKind::SspStrong, AttrKind::SspReq];
        let mut writer = Writer {
            cx,
            body,
            sizes: Sizes::new(cx, body.target),
            guards_arrays: guards.iter().any(|&guard| body.signature(cx).function.has(cx, guard)),
            keeps_noundef: needs_noundef(cx, body),
            positions,
            record: Record(Vec::with_capacity(code.len() * 12)),
        };
        writer.signature(body.signature(cx));
        for &inst in code {
            body.walk(inst, &mut writer);
        }
        let Record(record) = writer.record;
        let record = record.into_boxed_slice();
        Self { hash: FxBuildHasher.hash_one(&record), record }
    }
}

/// A hasher that keeps all that is hashed into it, with small numbers in few bytes.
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

/// The policy of skeletons. It leaves out annotations, promises and `tail`. It loosens a constant
/// to its type, and a type to its size where only the size matters.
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
        let SignatureData { ty, convention, function, result, params } = signature;
        self.put((ty, convention, params.len()));
        for &set in [*function, *result].iter().chain(params) {
            let keeps_alignment = needs_its_alignment(cx, set);
            for attribute in
                cx[set].iter().filter(|attribute| !is_promise(attribute, keeps_alignment))
            {
                if let Attribute::Known(AttrKind::SRet, AttrValue::Type(ty)) = *attribute
                    && set.has(cx, AttrKind::Align)
                {
                    self.put(SIZED_RESULT);
                    self.size(ty);
                } else {
                    self.put((ATTRIBUTE, attribute));
                }
            }
            self.put((END_OF_SET, self.keeps_noundef && set.has(cx, AttrKind::NoUndef)));
        }
    }

    fn call(&mut self, inst: Inst, call: &CallData) {
        let CallData { signature, tail, bundles } = call;
        self.signature(signature);
        self.put((tail.filter(|&kind| kind != TailKind::Tail), bundles));
        if is_memory_intrinsic(self.body.intrinsic(self.cx, inst)) {
            self.put(stated_alignments(self.cx, call));
        }
    }

    fn allocation(&mut self, allocation: Allocation) {
        // A function with an `inalloca` or `swifterror` allocation is never merged.
        let Allocation { ty, align, in_alloca: _, swift_error: _ } = allocation;
        self.size(ty);
        let is_only_bytes = align.is_some() && !self.guards_arrays;
        self.put((align, (!is_only_bytes).then_some(ty)));
    }

    /// Records the stride of each index of a GEP, or the offset of the field that it selects.
    fn steps(&mut self, mut reached: Type, indices: &[Value]) {
        let cx = self.cx;
        for (position, index) in indices.iter().enumerate() {
            let outer = reached;
            let field = index.as_const().and_then(|index| cx.field_index(index));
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

impl Policy for Writer<'_> {
    type Key = ();

    #[inline]
    fn instruction(&mut self, InstParts { inst, operation, operands, .. }: InstParts<'_>) {
        let Operation { op, ty } = operation;
        self.put((std::mem::discriminant(&op), ty, operands.len()));
        match op {
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => self.call(inst, &self.cx[call]),
            Op::Gep(source) => self.steps(source, &operands[1..]),
            Op::Alloca(allocation) => self.allocation(allocation),
            exact => self.put(exact),
        }
    }

    #[inline]
    fn operand(&mut self, (): &mut (), _: Use, operand: Value) {
        self.put(std::mem::discriminant(&operand));
        match operand {
            Value::Inst(used) => self.put(self.positions[used]),
            Value::Param(index) => self.put(index),
            Value::Const(constant) => self.put(self.cx[constant].ty),
            Value::Block(block) => self.put(block),
            Value::Metadata(slot) => self.put(self.body.shape(slot)),
        }
    }
}
