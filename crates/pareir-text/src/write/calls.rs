//! Calls, and debug information in both of its spellings.

use pareir_ir::{Bundle, Call, DebugOp, InstData, MdSlot, Op, TailKind, Type, Value};

use super::printer::Printer;
use super::templates::Filling;

impl Printer<'_> {
    pub(super) fn call(&mut self, data: &InstData, call: Call, operands: &[Value]) {
        let cx = self.cx;
        let call = &cx[call];
        let signature = &call.signature;
        let function = call.signature.function_type(cx);
        let (arguments, rest) = operands[1..].split_at(signature.params.len());
        self.word(call.tail.map(TailKind::keyword));
        self.put(data.op.keyword());
        self.flags(data.flags);
        self.calling_convention(signature.convention);
        self.attributes(signature.result);
        self.code_address_space(self.type_of(operands[0]));
        self.put(" ");
        self.ty(if function.variadic { signature.ty } else { function.result });
        self.put(" ");
        self.value(operands[0]);

        self.put("(");
        self.list(
            arguments.iter().zip(&signature.params).enumerate(),
            |printer, (index, (&value, &set))| {
                if function.params.get(index) == Some(&Type::METADATA) {
                    printer.put("metadata ");
                    return printer.as_metadata(value);
                }
                let ty = printer.type_of(value);
                printer.ty(ty);
                printer.attributes(set);
                printer.put(" ");
                printer.value(value);
            },
        );
        let forwards_variadic = call.tail == Some(TailKind::MustTail)
            && self.current().body.signature(cx).function_type(cx).variadic;
        self.close_parameters(forwards_variadic, arguments.len());
        self.reference(Filling::Attributes(signature.function));

        if let [normal, others @ ..] = self.bundles(&call.bundles, rest) {
            self.put("\n          to ");
            self.typed_value(*normal);
            if let Op::CallBr(_) = data.op {
                return self.bracketed_values(others);
            }
            self.put(" unwind ");
            self.typed_values(others);
        }
    }

    /// Returns the operands after the bundles' own.
    fn bundles<'v>(&mut self, bundles: &[Bundle], mut operands: &'v [Value]) -> &'v [Value] {
        self.put_if(!bundles.is_empty(), " [ ");
        self.list(bundles, |printer, bundle| {
            let (own, rest) = operands.split_at(bundle.len as usize);
            operands = rest;
            printer.string(bundle.tag);
            printer.put("(");
            printer.typed_values(own);
            printer.put(")");
        });
        self.put_if(!bundles.is_empty(), " ]");
        operands
    }

    #[inline]
    fn as_metadata(&mut self, value: Value) {
        match value {
            Value::Metadata(_) => self.value(value),
            _ => self.typed_value(value),
        }
    }

    pub(super) fn debug(&mut self, debug: DebugOp, location: Option<MdSlot>, operands: &[Value]) {
        let Some(call) = debug.call else {
            self.put("#");
            self.put(debug.kind.keyword());
            self.debug_operands(debug, "", operands);
            self.put(", ");
            self.value(Value::Metadata(location.expect("a debug record has a location")));
            return self.put(")");
        };
        let call = &self.cx[call];
        self.word(call.tail.map(TailKind::keyword));
        self.put("call void @");
        self.put(debug.kind.intrinsic_name());
        self.debug_operands(debug, "metadata ", operands);
        self.put(")");
        self.reference(Filling::Attributes(call.signature.function));
    }

    fn debug_operands(&mut self, debug: DebugOp, prefix: &str, operands: &[Value]) {
        let (described, values) = operands.split_at(debug.kind.first_value());
        self.put("(");
        let plain_values = if debug.arg_list {
            self.put(prefix);
            self.put("!DIArgList(");
            self.typed_values(values);
            self.put("), ");
            &[]
        } else {
            values
        };
        self.list(plain_values.iter().chain(described), |printer, &operand| {
            printer.put(prefix);
            printer.as_metadata(operand);
        });
    }
}
