//! Calls, and the bundles that come before them.

use pareir_ir::{
    Bundle, Call, CallData, CallingConvention, DebugOp, FunctionType, InstData, Op, TailKind, Type,
};
use smallvec::SmallVec;

use super::{BodyReader, Operand};
use crate::bitstream::Record;
use crate::codes::{BUNDLED_METADATA, call, inst};
use crate::error::{Decoded, entry, require};
use crate::packing::unpack_flags;

/// All that makes a [`Call`] with no bundles.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CallKey {
    attributes: u64,
    bits: u64,
    ty: Type,
    arguments: usize,
}

impl BodyReader<'_> {
    pub(super) fn bundle(&mut self, record: &mut Record) -> Decoded {
        let &tag = entry(&self.tables.bundle_tags, record.number()?, "tag of a bundle")?;
        let mut len = 0;
        while let Some(&first) = record.fields.first() {
            let operand = match first {
                BUNDLED_METADATA => Operand::Metadata(record.take(2)?[1]),
                _ => {
                    let (number, _) = self.typed(record)?;
                    Operand::Value(number)
                }
            };
            self.decoded.bundle_operands.push(operand);
            len += 1;
        }
        self.decoded.bundles.push(Bundle { tag, len });
        Ok(())
    }

    pub(super) fn call(&mut self, record: &mut Record) -> Decoded<InstData> {
        let attributes = record.number()?;
        let mut bits = record.number()?;
        let mut flags = 0;
        let mut destinations = SmallVec::<[u64; 4]>::new();
        match record.code {
            inst::INVOKE => {
                let stated =
                    if bits & call::INVOKE_STATES_TYPE != 0 { call::STATES_TYPE } else { 0 };
                bits = bits << 1 & call::CONVENTION | stated;
                destinations.extend_from_slice(record.take(2)?);
            }
            inst::CALL_BR => {
                destinations.push(record.number()?);
                let count = record.number()?;
                destinations.extend_from_slice(record.take(count)?);
            }
            _ if bits & call::HAS_FLAGS != 0 => flags = record.number()?,
            _ => {}
        }
        require(bits & call::STATES_TYPE != 0, "a call does not state its type")?;
        let ty = self.tables.ty(record)?;
        let function = self.cx.function_type(ty).ok_or("a call needs a function type")?;
        let (callee, _) = self.typed(record)?;
        let mut intrinsics = self.outside.debug_intrinsics.iter();
        let debug = intrinsics.find(|&&(symbol, _)| {
            symbol == callee && record.code == inst::CALL && self.decoded.bundles.is_empty()
        });
        if debug.is_none() {
            self.decoded.operands.push(Operand::Value(callee));
        }

        let arguments = self.arguments(record, function)?;
        let call = self.call_data(CallKey { attributes, bits, ty, arguments })?;
        self.decoded.operands.append(&mut self.decoded.bundle_operands);
        self.decoded.operands.extend(destinations.into_iter().map(Operand::Block));
        let op = match (record.code, debug) {
            (_, Some(&(_, kind))) => Op::Debug(DebugOp { kind, arg_list: false, call: Some(call) }),
            (inst::INVOKE, _) => Op::Invoke(call),
            (inst::CALL_BR, _) => Op::CallBr(call),
            _ => Op::Call(call),
        };
        Ok(InstData::new(op, function.result).with_flags(unpack_flags(op, flags)?))
    }

    /// Reads the arguments of a call, and gives their count.
    fn arguments(&mut self, record: &mut Record, function: &FunctionType) -> Decoded<usize> {
        let start = self.decoded.operands.len();
        for &ty in &function.params {
            let number = self.relative(record)?;
            self.decoded.operands.push(match ty {
                Type::METADATA => Operand::Metadata(number.into()),
                _ => Operand::Value(number),
            });
        }
        while function.variadic && !record.fields.is_empty() {
            self.typed_operand(record)?;
        }
        Ok(self.decoded.operands.len() - start)
    }

    fn call_data(
        &mut self,
        key @ CallKey { attributes, bits, ty, arguments }: CallKey,
    ) -> Decoded<Call> {
        let bundles = std::mem::take(&mut self.decoded.bundles).into_boxed_slice();
        let is_plain = bundles.is_empty();
        if let Some(&known) = self.calls.get(&key).filter(|_| is_plain) {
            return Ok(known);
        }
        let convention = CallingConvention(((bits & call::CONVENTION) >> 1) as u16);
        let signature = self.attribute_list(attributes)?.signature(ty, convention, arguments);
        let kinds = [
            (call::MUST_TAIL, TailKind::MustTail),
            (call::NO_TAIL, TailKind::NoTail),
            (call::TAIL, TailKind::Tail),
        ];
        let tail = kinds.into_iter().find(|(bit, _)| bits & bit != 0).map(|(_, kind)| kind);
        let call = self.cx.intern(&CallData { signature, tail, bundles });
        if is_plain {
            self.calls.insert(key, call);
        }
        Ok(call)
    }
}
