//! The constants of the module, or of one function.

use num_bigint::BigUint;
use pareir_ir::{Const, ConstData, ConstExpr, ConstKind, Context, Id, InRange, Op, Type, TypeData};
use rustc_hash::FxHashMap;

use super::Written;
use super::numbering::Numbers;
use crate::WriteError;
use crate::bitstream::{Abbreviation, BlockWriter};
use crate::codes::{block, constant as code};
use crate::packing::{pack_flags, pack_float, pack_signed, pack_wide};

/// The limit on the lanes of a splat that is written lane by lane. Only a splat of a number has a
/// short form, so a line of text could otherwise take gigabytes.
const MAX_SPELLED_LANES: u32 = 1 << 16;

/// The constants of one block. They name symbols as the module does, not by slots.
#[derive(Default)]
pub(super) struct Pool {
    /// The constants, each after its parts. Inline assembly comes with the type that it is called
    /// with.
    list: Vec<(Const, Option<Type>)>,
    numbers: FxHashMap<(Const, Option<Type>), u64>,
    pub(super) end: u64,
}

impl Pool {
    pub(super) fn add(&mut self, numbers: &Numbers, constant: Const) {
        self.add_called(numbers, constant, None);
    }

    pub(super) fn add_called(&mut self, numbers: &Numbers, constant: Const, ty: Option<Type>) {
        if numbers.symbol(constant).is_none() && self.numbers.insert((constant, ty), 0).is_none() {
            stored_parts(numbers.cx, constant).iter().for_each(|&part| self.add(numbers, part));
            omitted_parts(numbers.cx, constant).for_each(|part| self.add(numbers, part));
            self.list.push((constant, ty));
        }
    }

    /// Numbers the constants from `first`. Constants without parts come first, grouped by type,
    /// which saves records.
    pub(super) fn number_from(&mut self, numbers: &Numbers, first: u64) {
        let cx = numbers.cx;
        self.list.sort_by_cached_key(|&(constant, _)| {
            if stored_parts(cx, constant).is_empty() {
                numbers.ty(cx[constant].ty)
            } else {
                u64::MAX
            }
        });
        self.numbers.extend(self.list.iter().copied().zip(first..));
        self.end = first + self.list.len() as u64;
    }

    #[inline]
    pub(super) fn number(&self, numbers: &Numbers, constant: Const) -> u64 {
        numbers.symbol(constant).unwrap_or_else(|| self.number_called(constant, None))
    }

    #[inline]
    pub(super) fn number_called(&self, constant: Const, ty: Option<Type>) -> u64 {
        self.numbers[&(constant, ty)]
    }

    pub(super) fn write(
        &self,
        out: &mut BlockWriter,
        numbers: &Numbers,
        forms: &[Abbreviation],
    ) -> Written {
        if self.list.is_empty() {
            return Ok(());
        }
        let mut writer = ConstantWriter { numbers, pool: self, fields: Vec::new() };
        let mut last_type = Type::I32;
        out.block(block::CONSTANTS, forms, |out| {
            for &(constant, called) in &self.list {
                let ty = numbers.cx[constant].ty;
                if ty != last_type {
                    last_type = ty;
                    out.record(code::SET_TYPE, &[numbers.ty(ty)]);
                }
                writer.fields.clear();
                writer.fields.extend(called.map(|ty| numbers.ty(ty)));
                let code = writer.constant(constant)?;
                out.record(code, &writer.fields);
            }
            Ok(())
        })
    }
}

/// The parts of `constant` that have numbers of their own.
fn stored_parts(cx: &Context, constant: Const) -> &[Const] {
    match &cx[constant].kind {
        ConstKind::Splat(lane) if is_number(cx, *lane) => &[],
        ConstKind::Aggregate(members) if is_data(cx, cx[constant].ty, members) => &[],
        kind => kind.parts(),
    }
}

/// The discriminators of a signed pointer, where text leaves them out.
fn omitted_parts(cx: &Context, constant: Const) -> impl Iterator<Item = Const> {
    let ConstData { ty, kind } = &cx[constant];
    let stated =
        if let ConstKind::PtrAuth(parts) = kind { parts.len().saturating_sub(2) } else { 2 };
    [Type::I64, *ty].into_iter().skip(stated).map(|ty| cx.zero(ty))
}

fn is_number(cx: &Context, constant: Const) -> bool {
    matches!(cx[constant].kind, ConstKind::Int(_) | ConstKind::WideInt(_) | ConstKind::Float(_))
}

fn is_data(cx: &Context, ty: Type, members: &[Const]) -> bool {
    let is_plain = |&member: &Const| match cx[cx[member].ty] {
        TypeData::Int(8 | 16 | 32 | 64) | TypeData::Byte(8 | 16 | 32 | 64) => is_number(cx, member),
        TypeData::Float(kind) => kind.bits() <= 64 && is_number(cx, member),
        _ => false,
    };
    cx.struct_fields(ty).is_none() && members.iter().all(is_plain)
}

/// One word for an integer of up to 64 bits, and as many as it needs for a wider one.
pub(super) fn integer_words(cx: &Context, constant: Const) -> Vec<u64> {
    match (&cx[constant].kind, cx.literal_bits(cx[constant].ty)) {
        (ConstKind::WideInt(bits), _) => pack_wide(bits),
        (&ConstKind::Int(bits), Some(65..)) => pack_wide(&BigUint::from(bits)),
        _ => vec![pack_signed(cx.signed_value(constant).expect("it is an integer") as i64)],
    }
}

struct ConstantWriter<'a> {
    numbers: &'a Numbers<'a>,
    pool: &'a Pool,
    fields: Vec<u64>,
}

impl ConstantWriter<'_> {
    fn part(&mut self, part: Const) {
        self.fields.push(self.pool.number(self.numbers, part));
    }

    fn typed_part(&mut self, part: Const) {
        self.fields.push(self.numbers.ty(self.numbers.cx[part].ty));
        self.part(part);
    }

    /// Collects the fields of a constant's record, and gives the record's code.
    fn constant(&mut self, constant: Const) -> Written<u64> {
        let cx = self.numbers.cx;
        let ty = self.numbers.cx[constant].ty;
        Ok(match (&cx[constant].kind, &cx[ty]) {
            (ConstKind::Null | ConstKind::None | ConstKind::Zero | ConstKind::Int(0), _) => {
                code::ZERO
            }
            (ConstKind::Aggregate(_) | ConstKind::Bytes(_), _)
                if cx.member_type(ty, 0).is_none() =>
            {
                code::ZERO
            }
            (ConstKind::Undef, _) => code::UNDEF,
            // Only debug information can still mention a symbol that has no number.
            (ConstKind::Poison | ConstKind::Global(_), _) => code::POISON,
            (ConstKind::Slot(_), _) => unreachable!("a pool has no slots"),
            (ConstKind::Int(_) | ConstKind::WideInt(_), _) => {
                self.fields = integer_words(cx, constant);
                match cx[ty] {
                    TypeData::Byte(..=64) => code::BYTE,
                    TypeData::Byte(_) => code::WIDE_BYTE,
                    TypeData::Int(..=64) => code::INTEGER,
                    _ => code::WIDE_INTEGER,
                }
            }
            (&ConstKind::Float(bits), &TypeData::Float(kind)) => {
                self.fields.extend(pack_float(kind, bits).into_iter().flatten());
                code::FLOAT
            }
            (ConstKind::Bytes(bytes), _) => {
                let text =
                    bytes.strip_suffix(&[0]).filter(|text| !text.is_empty() && !text.contains(&0));
                self.fields.extend(text.unwrap_or(bytes).iter().map(|&byte| u64::from(byte)));
                if text.is_some() { code::C_STRING } else { code::STRING }
            }
            (ConstKind::Numbers(numbers), _) => {
                self.fields.extend(numbers);
                code::DATA
            }
            (ConstKind::Aggregate(members), _) if is_data(cx, ty, members) => {
                self.fields.extend(members.iter().map(|&member| match cx[member].kind {
                    ConstKind::Int(bits) | ConstKind::Float(bits) => bits as u64,
                    _ => unreachable!("it is data"),
                }));
                code::DATA
            }
            (ConstKind::Aggregate(members), _) => {
                members.iter().for_each(|&member| self.part(member));
                code::AGGREGATE
            }
            (&ConstKind::Splat(lane), _) if is_number(cx, lane) => self.constant(lane)?,
            (ConstKind::Splat(_), &TypeData::Vector { len, .. }) if len > MAX_SPELLED_LANES => {
                return Err(WriteError("a splat that is past the limit of 2^16 lanes".into()));
            }
            (&ConstKind::Splat(lane), &TypeData::Vector { len, scalable: false, .. }) => {
                (0..len).for_each(|_| self.part(lane));
                code::AGGREGATE
            }
            (ConstKind::Splat(_) | ConstKind::Float(_), _) => {
                return Err(WriteError("a scalable splat of an address".into()));
            }
            (&ConstKind::BlockAddress { function, block }, _) => {
                let ConstKind::Global(id) = cx[function].kind else {
                    unreachable!("a block belongs to a function")
                };
                let Some(block) = self.numbers.taken_blocks.get(&(id, block)) else {
                    return Ok(code::POISON);
                };
                self.fields.push(self.numbers.ty(self.numbers.module.globals[id].pointer_type));
                self.part(function);
                self.fields.push(block.index() as u64);
                code::BLOCK_ADDRESS
            }
            (kind @ &(ConstKind::DsoLocalEquivalent(symbol) | ConstKind::NoCfi(symbol)), _) => {
                self.typed_part(symbol);
                if matches!(kind, ConstKind::NoCfi(_)) {
                    code::NO_CFI
                } else {
                    code::DSO_LOCAL_EQUIVALENT
                }
            }
            (ConstKind::PtrAuth(parts), _) => {
                parts
                    .iter()
                    .copied()
                    .chain(omitted_parts(cx, constant))
                    .for_each(|part| self.part(part));
                if parts.len() > 4 { code::PTR_AUTH_WITH_SYMBOL } else { code::PTR_AUTH }
            }
            (ConstKind::InlineAsm(asm), _) => {
                let marks = [asm.unwinds, asm.intel_dialect, asm.align_stack, asm.side_effects];
                self.fields
                    .push(marks.into_iter().fold(0, |bits, mark| bits << 1 | u64::from(mark)));
                for text in [&cx[asm.text], &cx[asm.constraints]] {
                    self.fields.push(text.len() as u64);
                    self.fields.extend(text.iter().map(|&byte| u64::from(byte)));
                }
                code::ASSEMBLY
            }
            (ConstKind::Expr(expr), _) => self.expression(expr, ty)?,
        })
    }

    fn expression(&mut self, expr: &ConstExpr, ty: Type) -> Written<u64> {
        let cx = self.numbers.cx;
        let flags = pack_flags(expr.op, expr.flags);
        // The code, what comes before the operands, those that state their types, and what follows.
        let (code, before, typed, after): (_, _, &[usize], _) = match expr.op {
            Op::Gep(source) => return Ok(self.address(expr, source, flags)),
            Op::Binary(op) => (code::BINARY, Some(op.code()), &[], (flags != 0).then_some(flags)),
            Op::FNeg => (code::NEGATE, Some(0), &[], None),
            Op::Cast(op) => (code::CAST, Some(op.code()), &[0], None),
            Op::Select => (code::SELECT, None, &[], None),
            Op::ExtractElement => (code::EXTRACT_ELEMENT, None, &[0, 1], None),
            Op::InsertElement => (code::INSERT_ELEMENT, None, &[2], None),
            Op::ShuffleVector if cx[expr.operands[0]].ty == ty => (code::SHUFFLE, None, &[], None),
            Op::ShuffleVector => (code::RESIZING_SHUFFLE, None, &[0], None),
            Op::ICmp(predicate) => (code::COMPARE, None, &[0], Some(predicate.code())),
            Op::FCmp(predicate) => (code::COMPARE, None, &[0], Some(predicate.code())),
            op => return Err(WriteError(format!("`{}` as a constant expression", op.keyword()))),
        };
        self.fields.extend(before);
        for (index, &operand) in expr.operands.iter().enumerate() {
            if typed.contains(&index) { self.typed_part(operand) } else { self.part(operand) }
        }
        self.fields.extend(after);
        Ok(code)
    }

    fn address(&mut self, expr: &ConstExpr, source: Type, flags: u64) -> u64 {
        let cx = self.numbers.cx;
        let space = cx.address_space(cx.scalar_type(cx[expr.operands[0]].ty)).unwrap_or(0);
        let width = cx[self.numbers.module.target].layout.pointer(space).index_bits.into();
        let (code, details) = match (expr.in_range, flags) {
            (Some(InRange::Offsets(start, end)), _) => {
                (code::GEP_IN_RANGE, vec![flags, width, pack_signed(start), pack_signed(end)])
            }
            (Some(InRange::Operand(position)), _) => {
                (code::GEP_IN_OPERAND, vec![u64::from(position.saturating_sub(1)) << 1 | flags & 1])
            }
            (None, 0) => (code::PLAIN_GEP, vec![]),
            (None, 1) => (code::INBOUNDS_GEP, vec![]),
            (None, _) => (code::GEP, vec![flags]),
        };
        self.fields.push(self.numbers.ty(source));
        self.fields.extend(details);
        expr.operands.iter().for_each(|&operand| self.typed_part(operand));
        code
    }
}
