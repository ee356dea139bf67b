//! The record of one instruction.

use pareir_ir::{
    Access, Allocation, Bundle, CallData, DebugOp, Indices, Inst, InstData, Op, TailKind, Type,
    TypeData, Value,
};

use super::Encoder;
use crate::bitstream::BlockWriter;
use crate::codes::{BUNDLED_METADATA, ELEMENTWISE, alloca, call, inst};
use crate::packing::{pack_align, pack_flags, pack_signed};
use crate::write::numbering::number_in;

impl Encoder<'_> {
    #[inline]
    fn put(&mut self, fields: impl IntoIterator<Item = u64>) -> &mut Self {
        self.fields.extend(fields);
        self
    }

    #[inline]
    fn back_to(&mut self, number: u64) -> &mut Self {
        self.put([u64::from(self.next.wrapping_sub(number) as u32)])
    }

    #[inline]
    fn value(&mut self, value: Value) -> &mut Self {
        self.back_to(self.absolute(value))
    }

    /// Adds a value to the record, with its type if the value is not defined yet.
    #[inline]
    fn typed(&mut self, value: Value) -> &mut Self {
        let number = self.absolute(value);
        self.back_to(number);
        if number < self.next { self } else { self.type_of(value) }
    }

    fn all_typed(&mut self, values: &[Value]) -> &mut Self {
        values.iter().fold(self, |this, &value| this.typed(value))
    }

    #[inline]
    fn ty(&mut self, ty: Type) -> &mut Self {
        self.put([self.numbers.ty(ty)])
    }

    fn type_of(&mut self, value: Value) -> &mut Self {
        self.ty(self.body.type_of(self.cx, value))
    }

    /// Adds absolute numbers: blocks and the cases of a switch do not count back from the next
    /// result.
    fn whole(&mut self, values: &[Value]) -> &mut Self {
        values.iter().fold(self, |this, &value| this.put([this.absolute(value)]))
    }

    fn ordered(&mut self, access: Access) -> &mut Self {
        let Some(ordering) = access.ordering else { return self };
        let scope = access.scope.unwrap_or_else(|| self.cx.name(""));
        self.put([ordering.code(), number_in(&self.numbers.sync_scopes, &scope)])
    }

    #[inline]
    fn access(&mut self, access: Access) -> &mut Self {
        self.put([pack_align(access.align), access.volatile.into()]).ordered(access)
    }

    #[inline]
    pub(super) fn instruction(&mut self, out: &mut BlockWriter, inst: Inst) {
        let InstData { op, flags, ty, .. } = *self.body.inst(inst);
        let operands = self.body.operands(inst);
        let flags = Some(pack_flags(op, flags)).filter(|&flags| flags != 0);
        if let Some(call) = op.call() {
            self.bundles(out, &self.cx[call], operands);
        }
        self.fields.clear();
        let (code, _) = match (op, operands) {
            (Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) | Op::Debug(_), _) => {
                (self.call(inst, flags), &mut *self)
            }
            (Op::Gep(source), _) => {
                (inst::GEP, self.put([flags.unwrap_or(0)]).ty(source).all_typed(operands))
            }
            (Op::Load(access), &[address]) => {
                let code = if access.ordering.is_some() { inst::ATOMIC_LOAD } else { inst::LOAD };
                (code, self.typed(address).ty(ty).access(access))
            }
            (Op::Store(access), &[value, address]) => {
                let code = if access.ordering.is_some() { inst::ATOMIC_STORE } else { inst::STORE };
                (code, self.typed(address).typed(value).access(access))
            }
            (Op::Alloca(allocation), _) => (inst::ALLOCA, self.alloca(allocation, ty, operands)),
            (Op::Fence(access), _) => (inst::FENCE, self.ordered(access)),
            (Op::CmpXchg { access, failure, weak }, &[address, expected, new]) => {
                self.typed(address)
                    .typed(expected)
                    .value(new)
                    .put([access.volatile.into()])
                    .ordered(access);
                (inst::CMP_XCHG, self.put([failure.code(), weak.into(), pack_align(access.align)]))
            }
            (Op::AtomicRmw(op, access), _) => {
                let code = op.code() | if access.elementwise { ELEMENTWISE } else { 0 };
                self.all_typed(operands).put([code, access.volatile.into()]).ordered(access);
                (inst::ATOMIC_RMW, self.put([pack_align(access.align)]))
            }
            _ if op.is_terminator() || op.is_pad() => self.control(op, ty, operands),
            _ => {
                let (code, this) = self.computation(op, ty, operands);
                (code, this.put(flags))
            }
        };
        out.record(code, &self.fields);
    }

    #[inline]
    fn computation(&mut self, op: Op, ty: Type, operands: &[Value]) -> (u64, &mut Self) {
        let cx = self.cx;
        let steps = |path: Indices| cx[path].iter().map(|&index| u64::from(index));
        match (op, operands) {
            (Op::Binary(op), &[a, b]) => (inst::BINARY, self.typed(a).value(b).put([op.code()])),
            (Op::ICmp(predicate), &[a, b]) => {
                (inst::COMPARE, self.typed(a).value(b).put([predicate.code()]))
            }
            (Op::FCmp(predicate), &[a, b]) => {
                (inst::COMPARE, self.typed(a).value(b).put([predicate.code()]))
            }
            (Op::Cast(op), &[value]) => (inst::CAST, self.typed(value).ty(ty).put([op.code()])),
            (Op::FNeg, &[value]) => (inst::NEGATE, self.typed(value).put([0])),
            (Op::Freeze, &[value]) => (inst::FREEZE, self.typed(value)),
            (Op::Select, &[condition, a, b]) => {
                (inst::SELECT, self.typed(a).value(b).typed(condition))
            }
            (Op::ExtractElement, _) => (inst::EXTRACT_ELEMENT, self.all_typed(operands)),
            (Op::InsertElement, &[vector, lane, index]) => {
                (inst::INSERT_ELEMENT, self.typed(vector).value(lane).typed(index))
            }
            (Op::ShuffleVector, &[a, b, mask]) => {
                (inst::SHUFFLE, self.typed(a).value(b).typed(mask))
            }
            (Op::ExtractValue(path), _) => {
                (inst::EXTRACT_VALUE, self.all_typed(operands).put(steps(path)))
            }
            (Op::InsertValue(path), _) => {
                (inst::INSERT_VALUE, self.all_typed(operands).put(steps(path)))
            }
            (Op::VaArg, &[list]) => (inst::VA_ARG, self.type_of(list).value(list).ty(ty)),
            (Op::Phi, _) => {
                self.ty(ty);
                let (incoming, _) = operands.as_chunks();
                for &[value, from] in incoming {
                    self.put([
                        pack_signed(self.next as i64 - self.absolute(value) as i64),
                        self.absolute(from),
                    ]);
                }
                (inst::PHI, self)
            }
            _ => unreachable!("the body is verified"),
        }
    }

    #[inline]
    fn control(&mut self, op: Op, ty: Type, operands: &[Value]) -> (u64, &mut Self) {
        match (op, operands) {
            (Op::Ret, _) => (inst::RET, self.all_typed(operands)),
            (Op::Resume, _) => (inst::RESUME, self.all_typed(operands)),
            (Op::Unreachable, _) => (inst::UNREACHABLE, self),
            (Op::Br, &[condition, a, b]) => (inst::BR, self.whole(&[a, b]).value(condition)),
            (Op::Br, _) => (inst::BR, self.whole(operands)),
            (Op::Switch, &[value, ref rest @ ..]) => {
                (inst::SWITCH, self.type_of(value).value(value).whole(rest))
            }
            (Op::IndirectBr, &[to, ref rest @ ..]) => {
                (inst::INDIRECT_BR, self.type_of(to).value(to).whole(rest))
            }
            (Op::CleanupRet, &[pad, ref rest @ ..]) => {
                (inst::CLEANUP_RET, self.value(pad).whole(rest))
            }
            (Op::CatchRet, &[pad, ref rest @ ..]) => (inst::CATCH_RET, self.value(pad).whole(rest)),
            (Op::CatchSwitch { unwinds_to_caller }, &[parent, ref rest @ ..]) => {
                let handlers = rest.len() as u64 - u64::from(!unwinds_to_caller);
                (inst::CATCH_SWITCH, self.value(parent).put([handlers]).whole(rest))
            }
            (Op::CatchPad | Op::CleanupPad, &[parent, ref rest @ ..]) => {
                let code = if op == Op::CatchPad { inst::CATCH_PAD } else { inst::CLEANUP_PAD };
                (code, self.value(parent).put([rest.len() as u64]).all_typed(rest))
            }
            (Op::LandingPad { cleanup }, _) => {
                self.ty(ty).put([cleanup.into(), operands.len() as u64]);
                for &clause in operands {
                    let is_filter = matches!(
                        self.cx[self.body.type_of(self.cx, clause)],
                        TypeData::Array { .. }
                    );
                    self.put([is_filter.into()]).typed(clause);
                }
                (inst::LANDING_PAD, self)
            }
            _ => unreachable!("the body is verified"),
        }
    }

    fn alloca(&mut self, allocation: Allocation, ty: Type, operands: &[Value]) -> &mut Self {
        let cx = self.cx;
        let align = pack_align(allocation.align);
        let count = operands.first().copied().unwrap_or_else(|| Value::Const(cx.int(Type::I32, 1)));
        let marks = alloca::STATES_TYPE
            | (u64::from(allocation.in_alloca) * alloca::IN_ALLOCA)
            | (u64::from(allocation.swift_error) * alloca::SWIFT_ERROR);
        let space =
            cx.address_space(ty).filter(|&space| space != cx[self.body.target].layout.alloca_space);
        self.ty(allocation.ty).type_of(count).whole(&[count]);
        self.put([align & 0x1f | align >> 5 << 8 | marks]).put(space.map(u64::from))
    }

    fn bundles(&mut self, out: &mut BlockWriter, call: &CallData, operands: &[Value]) {
        let mut rest = operands[1 + call.signature.params.len()..].iter();
        for &Bundle { tag, len } in &call.bundles {
            self.fields.clear();
            self.put([number_in(&self.numbers.bundle_tags, &tag)]);
            for &operand in rest.by_ref().take(len as usize) {
                match operand {
                    Value::Metadata(_) => self.put([BUNDLED_METADATA]).whole(&[operand]),
                    _ => self.typed(operand),
                };
            }
            out.record(inst::BUNDLE, &self.fields);
        }
    }

    /// Collects the fields of a call's record, and gives the record's code.
    fn call(&mut self, inst: Inst, flags: Option<u64>) -> u64 {
        let cx = self.cx;
        let op = self.body.inst(inst).op;
        let operands = self.body.operands(inst);
        let (Op::Call(id)
        | Op::Invoke(id)
        | Op::CallBr(id)
        | Op::Debug(DebugOp { call: Some(id), .. })) = op
        else {
            unreachable!("it is a call");
        };
        let signature = &cx[id].signature;
        let convention = u64::from(cx[id].signature.convention.0);
        let bits = convention << 1
            | call::STATES_TYPE
            | flags.map_or(0, |_| call::HAS_FLAGS)
            | match cx[id].tail {
                None => 0,
                Some(TailKind::Tail) => call::TAIL,
                Some(TailKind::MustTail) => call::TAIL | call::MUST_TAIL,
                Some(TailKind::NoTail) => call::NO_TAIL,
            };
        self.put([self.numbers.attributes.of_call(id)]);
        if let Op::Debug(debug) = op {
            let callee = self.numbers.debug_intrinsics[&debug.kind];
            self.put([bits]).ty(signature.ty).back_to(callee);
            self.debug_operands(inst, debug)
                .into_iter()
                .for_each(|number| _ = self.back_to(number));
            return inst::CALL;
        }
        let (code, _) = match (op, &operands[cx[id].input_count()..]) {
            (Op::Invoke(_), ends) => {
                (inst::INVOKE, self.put([convention | call::INVOKE_STATES_TYPE]).whole(ends))
            }
            (_, &[default, ref others @ ..]) => (
                inst::CALL_BR,
                self.put([bits]).whole(&[default]).put([others.len() as u64]).whole(others),
            ),
            _ => (inst::CALL, self.put([bits]).put(flags)),
        };
        self.ty(signature.ty);
        match operands[0].as_const().filter(|&callee| cx.is_inline_asm(callee)) {
            Some(asm) => self.back_to(self.pool.number_called(asm, Some(signature.ty))),
            None => self.typed(operands[0]),
        };
        let declared = &signature.function_type(cx).params;
        let arguments = self.body.arguments(cx, inst);
        for (&ty, &argument) in declared.iter().zip(arguments) {
            let number =
                if ty == Type::METADATA { self.wrapped(argument) } else { self.absolute(argument) };
            self.back_to(number);
        }
        self.all_typed(&arguments[declared.len()..]);
        code
    }
}
