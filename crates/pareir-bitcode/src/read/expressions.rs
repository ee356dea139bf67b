//! Constants that have parts.

use pareir_ir::{
    BinaryOp, CastOp, Const, ConstExpr, ConstKind, Context, FloatPredicate, GlobalId, InRange,
    IntPredicate, Label, Op, Type, TypeData, check_constant_expr,
};

use super::constants::{Resolver, TakenBlock, aggregate};
use crate::bitstream::Record;
use crate::codes::constant as code;
use crate::error::{Decoded, require, unknown};
use crate::packing::{unpack_flags, unpack_signed};

/// Reads a binary opcode. Integer and float operations share their numbers, so `ty` decides.
pub(super) fn binary_op(cx: &Context, record: &mut Record, ty: Type) -> Decoded<Op> {
    let code = record.number()?;
    let is_float = matches!(cx[cx.scalar_type(ty)], TypeData::Float(_));
    let mut alike = BinaryOp::ALL.iter().filter(|op| op.code() == code);
    let op = if is_float { alike.next_back() } else { alike.next() };
    op.map(|&op| Op::Binary(op)).ok_or_else(|| unknown("operation", code))
}

pub(super) fn comparison(record: &mut Record) -> Decoded<Op> {
    record.coded("predicate", |code| {
        let of_floats = || FloatPredicate::from_code(code).map(Op::FCmp);
        IntPredicate::from_code(code).map(Op::ICmp).or_else(of_floats)
    })
}

impl Resolver<'_> {
    pub(super) fn compound(&mut self, ty: Type, mut record: Record) -> Decoded<Const> {
        let cx = self.tables.cx;
        let record = &mut record;
        let is_pointer = cx.address_space(ty).is_some();
        let kind = match record.code {
            code::AGGREGATE => return self.aggregate(ty, record),
            code::BLOCK_ADDRESS if is_pointer => {
                let (function, id) = self.symbol(record)?;
                let index = record.small()?;
                self.pool.taken_blocks.push(TakenBlock {
                    function: id,
                    index,
                    offset: record.offset,
                });
                ConstKind::BlockAddress { function, block: Label::Number(index) }
            }
            code::DSO_LOCAL_EQUIVALENT if is_pointer => {
                let (address, _) = self.symbol(record)?;
                ConstKind::DsoLocalEquivalent(address)
            }
            code::NO_CFI if is_pointer => {
                let (address, _) = self.symbol(record)?;
                ConstKind::NoCfi(address)
            }
            code::PTR_AUTH | code::PTR_AUTH_WITH_SYMBOL if is_pointer => {
                let mut parts = self.parts(record)?;
                require((4..=5).contains(&parts.len()), "a signed pointer has four or five parts")?;
                // Older versions cannot read a fifth operand of `ptrauth`, even a null one.
                parts.truncate(if cx[parts[parts.len() - 1]].kind == ConstKind::Null {
                    4
                } else {
                    5
                });
                ConstKind::PtrAuth(parts.into())
            }
            _ => {
                let expr = self.expression(ty, record)?;
                check_constant_expr(cx, self.tables.target, &expr, ty)?;
                ConstKind::Expr(Box::new(expr))
            }
        };
        record.finish()?;
        Ok(cx.constant(ty, kind))
    }

    fn parts(&mut self, record: &mut Record) -> Decoded<Vec<Const>> {
        (0..record.fields.len()).map(|_| self.part(record)).collect()
    }

    fn typed_part(&mut self, record: &mut Record) -> Decoded<Const> {
        record.number().and_then(|_type| self.part(record))
    }

    fn symbol(&mut self, record: &mut Record) -> Decoded<(Const, GlobalId)> {
        let address = self.typed_part(record)?;
        match self.tables.cx[address].kind {
            ConstKind::Global(id) => Ok((address, id)),
            _ => Err("expected a symbol".into()),
        }
    }

    fn aggregate(&mut self, ty: Type, record: &mut Record) -> Decoded<Const> {
        let cx = self.tables.cx;
        let members = self.parts(record)?;
        let fits = (0..)
            .zip(&members)
            .all(|(index, &member)| cx.member_type(ty, index) == Some(cx[member].ty));
        let is_whole = !members.is_empty() && cx.member_type(ty, members.len() as u64).is_none();
        require(fits && is_whole, "a constant's members do not suit its type")?;
        Ok(aggregate(self.tables, ty, members.into()))
    }

    fn expression(&mut self, ty: Type, record: &mut Record) -> Decoded<ConstExpr> {
        let (op, operands) = match record.code {
            code::BINARY => (
                binary_op(self.tables.cx, record, ty)?,
                vec![self.part(record)?, self.part(record)?],
            ),
            code::NEGATE => (Op::FNeg, vec![self.typed_part(record)?]),
            code::CAST => {
                let cx = self.tables.cx;
                let cast = record.coded("cast", CastOp::from_code)?;
                let operand = self.typed_part(record)?;
                (Op::Cast(cast.between(cx, cx[operand].ty, ty)), vec![operand])
            }
            code::SELECT => (Op::Select, self.parts(record)?),
            code::SHUFFLE => (Op::ShuffleVector, self.parts(record)?),
            code::RESIZING_SHUFFLE => (
                Op::ShuffleVector,
                vec![self.typed_part(record)?, self.part(record)?, self.part(record)?],
            ),
            code::EXTRACT_ELEMENT => {
                (Op::ExtractElement, vec![self.typed_part(record)?, self.typed_part(record)?])
            }
            code::INSERT_ELEMENT => (
                Op::InsertElement,
                vec![self.part(record)?, self.part(record)?, self.typed_part(record)?],
            ),
            code::COMPARE => {
                let operands = vec![self.typed_part(record)?, self.part(record)?];
                (comparison(record)?, operands)
            }
            code::PLAIN_GEP
            | code::INBOUNDS_GEP
            | code::GEP
            | code::GEP_IN_OPERAND
            | code::GEP_IN_RANGE => return self.address(record),
            code => return Err(unknown("constant", code)),
        };
        let flags = unpack_flags(op, record.or_zero())?;
        Ok(ConstExpr { op, flags, operands: operands.into(), in_range: None })
    }

    fn address(&mut self, record: &mut Record) -> Decoded<ConstExpr> {
        let op = Op::Gep(self.tables.ty(record)?);
        let (flags, in_range) = match record.code {
            code::PLAIN_GEP => (0, None),
            code::INBOUNDS_GEP => (1, None),
            code::GEP => (record.number()?, None),
            code::GEP_IN_OPERAND => {
                let bits: u32 = record.small()?;
                (u64::from(bits & 1), Some(InRange::Operand((bits >> 1) + 1)))
            }
            _ => {
                let flags = record.number()?;
                let width = record.number()?;
                require(width <= 64, "a range of offsets is wider than 64 bits")?;
                let [start, end] = [record.number()?, record.number()?].map(unpack_signed);
                (flags, Some(InRange::Offsets(start, end)))
            }
        };
        let operands = (0..record.fields.len() / 2).map(|_| self.typed_part(record));
        Ok(ConstExpr {
            op,
            flags: unpack_flags(op, flags)?,
            operands: operands.collect::<Decoded<_>>()?,
            in_range,
        })
    }
}
