//! Instructions, apart from calls.

use pareir_ir::{Access, Align, Allocation, Flags, InstData, Op, Type, TypeData, Value};

use super::printer::Printer;

impl Printer<'_> {
    /// Prints an instruction from its opcode up to its attachments.
    pub(super) fn instruction(&mut self, data: &InstData, operands: &[Value]) {
        match data.op {
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => self.call(data, call, operands),
            Op::Debug(debug) => {
                self.describing(|printer| printer.debug(debug, data.location, operands))
            }
            Op::Unreachable => self.put("unreachable"),
            Op::Ret if operands.is_empty() => self.put("ret void"),
            op => {
                self.opcode(op, data.flags);
                self.operands(op, data.ty, operands);
                self.after_operands(op, data.ty);
            }
        }
    }

    /// The opcode and the words that qualify it, each followed by a space.
    pub(super) fn opcode(&mut self, op: Op, flags: Flags) {
        self.put(op.keyword());
        self.flags(flags);
        self.put(" ");
        match op {
            Op::Load(access) | Op::Store(access) => {
                self.put_if(access.ordering.is_some(), "atomic ");
                self.put_if(access.volatile, "volatile ");
            }
            Op::ICmp(predicate) => self.word(Some(predicate.keyword())),
            Op::FCmp(predicate) => self.word(Some(predicate.keyword())),
            Op::Alloca(allocation) => {
                self.put_if(allocation.in_alloca, "inalloca ");
                self.put_if(allocation.swift_error, "swifterror ");
            }
            Op::CmpXchg { access, weak, .. } => {
                self.put_if(weak, "weak ");
                self.put_if(access.volatile, "volatile ");
            }
            Op::AtomicRmw(operation, access) => {
                self.put_if(access.volatile, "volatile ");
                self.put_if(access.elementwise, "elementwise ");
                self.word(Some(operation.keyword()));
            }
            _ => {}
        }
    }

    /// Prints each flag after a space.
    #[inline]
    pub(super) fn flags(&mut self, mut flags: Flags) {
        for &(word, covered) in Flags::KEYWORDS {
            if flags.is_empty() {
                break;
            }
            if flags.contains(covered) {
                self.put(" ");
                self.put(word);
                flags -= covered;
            }
        }
    }

    fn operands(&mut self, op: Op, result: Type, operands: &[Value]) {
        match op {
            Op::Load(_) => self.type_then_values(result, operands),
            Op::Gep(ty) | Op::Alloca(Allocation { ty, .. }) => self.type_then_values(ty, operands),
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) => {
                self.typed_value(operands[0]);
                self.put(", ");
                self.value(operands[1]);
            }
            Op::Phi => {
                self.ty(result);
                self.put_if(!operands.is_empty(), " ");
                self.list(operands.chunks(2), |printer, pair| {
                    printer.put("[ ");
                    printer.list(pair.iter().copied(), Self::value);
                    printer.put(" ]");
                });
            }
            Op::Switch => {
                self.typed_values(&operands[..2]);
                self.put(" [");
                for case in operands[2..].chunks(2) {
                    self.put("\n    ");
                    self.typed_values(case);
                }
                self.put("\n  ]");
            }
            Op::IndirectBr => {
                self.typed_value(operands[0]);
                self.put(",");
                self.bracketed_values(&operands[1..]);
            }
            Op::LandingPad { cleanup } => {
                self.ty(result);
                self.put_if(cleanup, "\n          cleanup");
                for &clause in operands {
                    let is_filter = matches!(self.cx[self.type_of(clause)], TypeData::Array { .. });
                    self.put(if is_filter { "\n          filter " } else { "\n          catch " });
                    self.typed_value(clause);
                }
            }
            Op::CatchSwitch { unwinds_to_caller } => {
                let (rest, unwind) =
                    operands.split_at(operands.len() - usize::from(!unwinds_to_caller));
                self.funclet_pad(rest);
                self.unwind_destination(unwind);
            }
            Op::CatchPad | Op::CleanupPad => self.funclet_pad(operands),
            Op::CatchRet | Op::CleanupRet => {
                self.put("from ");
                self.value(operands[0]);
                if op == Op::CleanupRet {
                    return self.unwind_destination(&operands[1..]);
                }
                self.put(" to ");
                self.typed_value(operands[1]);
            }
            _ => self.typed_values(operands),
        }
    }

    /// What follows the operands, in a constant expression too.
    pub(super) fn after_operands(&mut self, op: Op, result: Type) {
        match op {
            Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) => {
                self.ordering(access);
                self.alignment(access.align);
            }
            Op::Fence(access) => {
                self.bytes.pop();
                self.ordering(access);
            }
            Op::CmpXchg { access, failure, .. } => {
                self.ordering(access);
                self.put(" ");
                self.put(failure.keyword());
                self.alignment(access.align);
            }
            Op::Alloca(allocation) => {
                self.alignment(allocation.align);
                if let Some(space @ 1..) = self.cx.address_space(result) {
                    self.put(",");
                    self.address_space(space);
                }
            }
            Op::Cast(_) | Op::VaArg => {
                self.put(if op == Op::VaArg { ", " } else { " to " });
                self.ty(result);
            }
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                self.cx[path].iter().for_each(|&index| self.numbered(", ", index));
            }
            _ => {}
        }
    }

    #[inline]
    fn type_then_values(&mut self, ty: Type, values: &[Value]) {
        self.ty(ty);
        self.put_if(!values.is_empty(), ", ");
        self.typed_values(values);
    }

    pub(super) fn bracketed_values(&mut self, values: &[Value]) {
        self.put(" [");
        self.typed_values(values);
        self.put("]");
    }

    fn funclet_pad(&mut self, operands: &[Value]) {
        self.put("within ");
        self.value(operands[0]);
        self.bracketed_values(&operands[1..]);
    }

    fn unwind_destination(&mut self, destination: &[Value]) {
        self.put(if destination.is_empty() { " unwind to caller" } else { " unwind " });
        self.typed_values(destination);
    }

    #[inline]
    fn ordering(&mut self, access: Access) {
        if let Some(scope) = access.scope {
            self.put(" syncscope(");
            self.string(scope);
            self.put(")");
        }
        if let Some(ordering) = access.ordering {
            self.put(" ");
            self.put(ordering.keyword());
        }
    }

    #[inline]
    fn alignment(&mut self, align: Option<Align>) {
        if let Some(align) = align {
            self.numbered(", align ", align.bytes());
        }
    }
}
