//! The record of one instruction. The verifier checks the types later.

use pareir_ir::{
    Access, Allocation, AtomicOrdering, CastOp, ConstData, ConstKind, Indices, InstData, Op, RmwOp,
    Type, TypeData,
};
use smallvec::SmallVec;

use super::{BodyReader, Operand};
use crate::bitstream::Record;
use crate::codes::{ELEMENTWISE, alloca, inst};
use crate::error::{Decoded, require, unknown};
use crate::packing::{unpack_align, unpack_flags, unpack_signed};
use crate::read::expressions::{binary_op, comparison};

const MISMATCH: &str = "these operands do not suit the operation";

impl BodyReader<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, record: &mut Record) -> Decoded<InstData> {
        let (op, ty) = match record.code {
            inst::CALL | inst::INVOKE | inst::CALL_BR => return self.call(record),
            inst::GEP => return self.address(record),
            inst::ALLOCA => self.alloca(record)?,
            inst::LOAD | inst::ATOMIC_LOAD | inst::STORE | inst::ATOMIC_STORE => {
                self.load_or_store(record)?
            }
            inst::FENCE | inst::CMP_XCHG | inst::ATOMIC_RMW => self.atomic(record)?,
            inst::LANDING_PAD | inst::CATCH_PAD | inst::CLEANUP_PAD | inst::CATCH_SWITCH => {
                self.pad(record)?
            }
            inst::RET
            | inst::BR
            | inst::SWITCH
            | inst::INDIRECT_BR
            | inst::UNREACHABLE
            | inst::RESUME
            | inst::CLEANUP_RET
            | inst::CATCH_RET => (self.terminator(record)?, Type::VOID),
            _ => self.computation(record)?,
        };
        Ok(InstData::new(op, ty).with_flags(unpack_flags(op, record.or_zero())?))
    }

    #[inline]
    fn computation(&mut self, record: &mut Record) -> Decoded<(Op, Type)> {
        let cx = self.cx;
        let tables = self.tables;
        match record.code {
            inst::PHI => return self.phi(record),
            inst::VA_ARG => {
                tables.ty(record)?;
                self.operand(record)?;
                return Ok((Op::VaArg, tables.ty(record)?));
            }
            inst::BINARY
            | inst::COMPARE
            | inst::CAST
            | inst::SELECT
            | inst::NEGATE
            | inst::FREEZE => {}
            inst::EXTRACT_ELEMENT
            | inst::INSERT_ELEMENT
            | inst::SHUFFLE
            | inst::EXTRACT_VALUE
            | inst::INSERT_VALUE => {}
            code => return Err(unknown("instruction", code)),
        }
        let first = self.typed_operand(record)?;
        if matches!(
            record.code,
            inst::BINARY | inst::COMPARE | inst::SELECT | inst::INSERT_ELEMENT | inst::SHUFFLE
        ) {
            self.operand(record)?;
        }
        Ok(match record.code {
            inst::BINARY => (binary_op(cx, record, first)?, first),
            inst::COMPARE => (comparison(record)?, cx.shaped_like(first, Type::I1)),
            inst::CAST => {
                let ty = tables.ty(record)?;
                (Op::Cast(record.coded("cast", CastOp::from_code)?.between(cx, first, ty)), ty)
            }
            inst::SELECT => {
                self.typed_operand(record)?;
                self.last_operands(3).rotate_right(1);
                (Op::Select, first)
            }
            inst::NEGATE => {
                (record.coded("operation", |code| (code == 0).then_some(Op::FNeg))?, first)
            }
            inst::FREEZE => (Op::Freeze, first),
            inst::EXTRACT_ELEMENT => {
                self.typed_operand(record)?;
                (Op::ExtractElement, cx.scalar_type(first))
            }
            inst::INSERT_ELEMENT => {
                self.typed_operand(record)?;
                (Op::InsertElement, first)
            }
            inst::SHUFFLE => (
                Op::ShuffleVector,
                cx.shaped_like(self.typed_operand(record)?, cx.scalar_type(first)),
            ),
            inst::EXTRACT_VALUE => {
                let path = self.path(record)?;
                (Op::ExtractValue(path), cx.extracted_type(first, &cx[path]).ok_or(MISMATCH)?)
            }
            _ => {
                self.typed_operand(record)?;
                (Op::InsertValue(self.path(record)?), first)
            }
        })
    }

    pub(super) fn last_operands(&mut self, count: usize) -> &mut [Operand] {
        let start = self.decoded.operands.len() - count;
        &mut self.decoded.operands[start..]
    }

    fn path(&self, record: &mut Record) -> Decoded<Indices> {
        let path = (0..record.fields.len()).map(|_| record.small());
        Ok(self.cx.intern(path.collect::<Decoded<SmallVec<[u32; 8]>>>()?.as_slice()))
    }

    fn phi(&mut self, record: &mut Record) -> Decoded<(Op, Type)> {
        let ty = self.tables.ty(record)?;
        let (incoming, _) = record.take(record.fields.len() as u64 & !1)?.as_chunks();
        for &[value, block] in incoming {
            let value = self.next_value().wrapping_sub(unpack_signed(value) as u32);
            self.decoded.operands.extend([Operand::Value(value), Operand::Block(block)]);
        }
        Ok((Op::Phi, ty))
    }

    #[inline]
    fn address(&mut self, record: &mut Record) -> Decoded<InstData> {
        let cx = self.cx;
        let flags = record.number()?;
        let source = self.tables.ty(record)?;
        let base = self.typed_operand(record)?;
        let mut indices = SmallVec::<[_; 8]>::new();
        while !record.fields.is_empty() {
            let (number, ty) = self.typed(record)?;
            self.decoded.operands.push(Operand::Value(number));
            indices
                .push((ty, self.constant(number).and_then(|known| cx.field_index(known.constant))));
        }
        let op = Op::Gep(source);
        let ty = cx[self.tables.target].gep_type(cx, source, base, indices);
        Ok(InstData::new(op, ty.ok_or(MISMATCH)?).with_flags(unpack_flags(op, flags)?))
    }

    fn alloca(&mut self, record: &mut Record) -> Decoded<(Op, Type)> {
        let cx = self.cx;
        let target = &self.cx[self.tables.target];
        let ty = self.tables.ty(record)?;
        let _count_type = record.number()?;
        let count = record.small()?;
        let bits = record.number()?;
        require(bits & alloca::STATES_TYPE != 0, "an allocation does not state its type")?;
        let one = ConstData { ty: Type::I32, kind: ConstKind::Int(1) };
        if self.constant(count).is_none_or(|known| cx[known.constant] != one) {
            self.decoded.operands.push(Operand::Value(count));
        }
        let space =
            if record.fields.is_empty() { target.layout.alloca_space } else { record.small()? };
        let align = unpack_align(bits & 0x1f | bits >> 8 << 5)?;
        let [in_alloca, swift_error] =
            [alloca::IN_ALLOCA, alloca::SWIFT_ERROR].map(|bit| bits & bit != 0);
        Ok((
            Op::Alloca(Allocation { ty, align, in_alloca, swift_error }),
            target.pointer_to(cx, ty, space),
        ))
    }

    #[inline]
    fn load_or_store(&mut self, record: &mut Record) -> Decoded<(Op, Type)> {
        self.typed_operand(record)?;
        let loaded = match record.code {
            inst::LOAD | inst::ATOMIC_LOAD => Some(self.tables.ty(record)?),
            _ => {
                self.typed_operand(record)?;
                self.last_operands(2).reverse();
                None
            }
        };
        let align = unpack_align(record.number()?)?;
        let volatile = record.number()? != 0;
        let mut access = Access { align, volatile, ..Access::default() };
        if matches!(record.code, inst::ATOMIC_LOAD | inst::ATOMIC_STORE) {
            access = self.ordered(record, access)?;
        }
        Ok(loaded.map_or((Op::Store(access), Type::VOID), |ty| (Op::Load(access), ty)))
    }

    fn ordered(&self, record: &mut Record, access: Access) -> Decoded<Access> {
        let ordering = Some(record.coded("ordering", AtomicOrdering::from_code)?);
        Ok(Access { ordering, scope: self.tables.sync_scope(record)?, ..access })
    }

    fn atomic(&mut self, record: &mut Record) -> Decoded<(Op, Type)> {
        if record.code == inst::FENCE {
            return Ok((Op::Fence(self.ordered(record, Access::default())?), Type::VOID));
        }
        self.typed_operand(record)?;
        let ty = self.typed_operand(record)?;
        let op = match record.code {
            inst::ATOMIC_RMW => Some(record.coded("operation", |code| {
                Some((RmwOp::from_code(code & !ELEMENTWISE)?, code & ELEMENTWISE != 0))
            })?),
            _ => {
                self.operand(record)?;
                None
            }
        };
        let volatile = record.number()? != 0;
        let mut access = self.ordered(record, Access { volatile, ..Access::default() })?;
        if let Some((op, elementwise)) = op {
            access.elementwise = elementwise;
            access.align = unpack_align(record.or_zero())?;
            return Ok((Op::AtomicRmw(op, access), ty));
        }
        let failure = record.coded("ordering", AtomicOrdering::from_code)?;
        let weak = record.number()? != 0;
        access.align = unpack_align(record.or_zero())?;
        let result = TypeData::Struct { fields: [ty, Type::I1][..].into(), packed: false };
        Ok((Op::CmpXchg { access, failure, weak }, self.cx.intern(&result)))
    }

    fn pad(&mut self, record: &mut Record) -> Decoded<(Op, Type)> {
        if record.code == inst::LANDING_PAD {
            let ty = self.tables.ty(record)?;
            let cleanup = record.number()? != 0;
            for _ in 0..record.number()? {
                let _is_filter = record.number()?;
                self.typed_operand(record)?;
            }
            return Ok((Op::LandingPad { cleanup }, ty));
        }
        self.operand(record)?;
        let count = record.number()?;
        let op = if record.code == inst::CATCH_SWITCH {
            let unwinds_to_caller = count == record.fields.len() as u64;
            self.decoded.operands.extend(record.rest().iter().map(|&block| Operand::Block(block)));
            Op::CatchSwitch { unwinds_to_caller }
        } else {
            (0..count).try_for_each(|_| self.typed_operand(record).map(drop))?;
            if record.code == inst::CATCH_PAD { Op::CatchPad } else { Op::CleanupPad }
        };
        Ok((op, Type::TOKEN))
    }

    #[inline]
    fn terminator(&mut self, record: &mut Record) -> Decoded<Op> {
        let op = match record.code {
            inst::UNREACHABLE => return Ok(Op::Unreachable),
            inst::RET if record.fields.is_empty() => return Ok(Op::Ret),
            inst::RET => {
                self.typed_operand(record)?;
                return Ok(Op::Ret);
            }
            inst::RESUME => {
                self.typed_operand(record)?;
                return Ok(Op::Resume);
            }
            inst::BR => {
                self.block_operand(record)?;
                if !record.fields.is_empty() {
                    self.block_operand(record)?;
                    self.operand(record)?;
                    self.last_operands(3).rotate_right(1);
                }
                return Ok(Op::Br);
            }
            inst::SWITCH => {
                self.tables.ty(record)?;
                self.operand(record)?;
                self.block_operand(record)?;
                while !record.fields.is_empty() {
                    self.decoded.operands.extend([
                        Operand::Value(record.small()?),
                        Operand::Block(record.number()?),
                    ]);
                }
                return Ok(Op::Switch);
            }
            inst::INDIRECT_BR => {
                self.tables.ty(record)?;
                Op::IndirectBr
            }
            inst::CLEANUP_RET => Op::CleanupRet,
            _ => Op::CatchRet,
        };
        self.operand(record)?;
        self.decoded.operands.extend(record.rest().iter().map(|&block| Operand::Block(block)));
        Ok(op)
    }
}
