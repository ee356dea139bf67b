//! Calls, and debug information in both of its spellings.

use pareir_ir::{
    AttrSet, Bundle, Call, CallData, DebugKind, DebugOp, FunctionType, InstData, Label, Name, Op,
    SignatureData, TailKind, Type, TypeData, TypeList, Value,
};
use smallvec::SmallVec;

use super::attributes::Place;
use super::body::BodyParser;
use super::constants::starts_expression;
use crate::error::{Parsed, fail};
use crate::lexer::{Kind, Token};

/// A call whose operands have been read, but for the callee: its type can depend on the rest.
struct CallSite {
    data: CallData,
    callee: Token,
    space: u32,
    /// Where the first argument is a `DIArgList`, how many operands it stands for.
    arg_list: Option<usize>,
}

impl BodyParser<'_> {
    pub(super) fn call(&mut self, tail: Option<TailKind>) -> Parsed<InstData> {
        let flags = self.flags();
        let site = self.call_site(tail)?;
        match self.debug_intrinsic(&site) {
            Some(kind) => {
                self.operands.remove(0);
                Ok(self.debug_op(kind, site.arg_list, Some(self.cx.intern(&site.data))))
            }
            None => Ok(self.finish_call(site, Op::Call)?.with_flags(flags)),
        }
    }

    pub(super) fn invoke(&mut self) -> Parsed<InstData> {
        let data = self.call_with_destination(Op::Invoke)?;
        self.expect_word("unwind")?;
        self.block_operand()?;
        Ok(data)
    }

    pub(super) fn call_branch(&mut self) -> Parsed<InstData> {
        let data = self.call_with_destination(Op::CallBr)?;
        self.block_list()?;
        Ok(data)
    }

    fn call_with_destination(&mut self, op: fn(Call) -> Op) -> Parsed<InstData> {
        let site = self.call_site(None)?;
        let data = self.finish_call(site, op)?;
        self.expect_word("to")?;
        self.block_operand()?;
        Ok(data)
    }

    fn call_site(&mut self, tail: Option<TailKind>) -> Parsed<CallSite> {
        let cx = self.cx;
        let convention = self.calling_convention()?;
        let result = self.attributes(Place::Result)?;
        let space = self.address_space()?.unwrap_or(self.target.layout.program_space);
        let type_at = self.token.start;
        let stated = self.type_or_void()?;
        let callee = self.token;
        self.skip_callee()?;
        self.operands.push(Value::Param(0));

        let declared = cx.function_type(stated);
        let mut types = TypeList::new();
        let mut params = SmallVec::new();
        let mut arg_list = None;
        let open = self.expect(Kind::OpenParen)?;
        self.operand_list(Kind::CloseParen, |parser| {
            if tail == Some(TailKind::MustTail) && parser.eat(Kind::Ellipsis) {
                return Ok(());
            }
            let at = parser.token.start;
            let ty = parser.ty()?;
            parser.check_parameter(at, ty)?;
            params.push(match ty {
                Type::METADATA => AttrSet::EMPTY,
                _ => parser.attributes(Place::Parameter)?,
            });
            match declared.map(|declared| declared.params.get(types.len())) {
                Some(Some(&expected)) => parser.env.check_type(parser.token.start, ty, expected)?,
                Some(None) if ty == Type::METADATA => return parser.undeclared_metadata(),
                _ => {}
            }
            match ty {
                Type::METADATA if types.is_empty() => arg_list = parser.debug_values()?,
                Type::METADATA => parser.metadata_operand()?,
                _ => parser.operand(ty)?,
            }
            types.push(ty);
            Ok(())
        })?;

        let ty = match declared {
            Some(FunctionType { params, variadic, .. }) => {
                if types.len() < params.len() || types.len() > params.len() && !variadic {
                    let expected = params.len();
                    let found = types.len();
                    return fail(
                        open.start,
                        format!("expected {expected} argument(s), found {found}"),
                    );
                }
                stated
            }
            None => {
                self.check_result(type_at, stated)?;
                let function = FunctionType { result: stated, params: types, variadic: false };
                cx.intern(&TypeData::Function(function))
            }
        };
        let function = self.attributes(Place::Function)?;
        let signature = SignatureData { ty, convention, function, result, params };
        let data = CallData { signature, tail, bundles: self.bundles()? };
        Ok(CallSite { data, callee, space, arg_list })
    }

    /// Only a declared `metadata` parameter tells a wrapped value from a plain one.
    fn undeclared_metadata(&mut self) -> Parsed<()> {
        fail(self.token.start, "metadata cannot be a variadic argument")
    }

    fn skip_callee(&mut self) -> Parsed<()> {
        let word = self.word();
        if word.is_empty() {
            self.advance();
        } else if starts_expression(word) || matches!(word, b"blockaddress" | b"ptrauth") {
            while self.at(Kind::Word) {
                if self.advance().text(self.env.text) == b"inrange" {
                    self.offset_range()?;
                }
            }
            if self.at(Kind::OpenParen) {
                self.skip_bracketed()?;
            }
        } else {
            use Kind::*;
            while matches!(self.token.kind, Word | String | Comma | Global | GlobalNumber) {
                self.advance();
            }
        }
        Ok(())
    }

    fn finish_call(&mut self, site: CallSite, op: fn(Call) -> Op) -> Parsed<InstData> {
        if site.arg_list.is_some() {
            return fail(site.callee.start, "only a debug intrinsic can take a `DIArgList`");
        }
        let function = site.data.signature.function_type(self.cx);
        let pointer = self.target.pointer_to(self.cx, site.data.signature.ty, site.space);
        let resume = std::mem::replace(&mut self.token, site.callee);
        self.operands[0] = if let Some(name) = self.undeclared_intrinsic() {
            self.advance();
            Value::Const(self.slots().undeclared(name, function, pointer))
        } else if self.eat_word("asm") {
            Value::Const(self.inline_assembly(pointer)?)
        } else {
            self.value(pointer)?
        };
        if !self.at(Kind::OpenParen) {
            return self.expected("`(`");
        }
        self.token = resume;
        Ok(InstData::new(op(self.cx.intern(&site.data)), function.result))
    }

    fn undeclared_intrinsic(&self) -> Option<Name> {
        let name =
            self.token.text(self.env.text).starts_with(b"@llvm.").then(|| self.name(self.token))?;
        (!self.env.names.symbols.contains_key(&Label::Name(name))).then_some(name)
    }

    fn bundles(&mut self) -> Parsed<Box<[Bundle]>> {
        let mut bundles = Vec::new();
        if self.eat(Kind::OpenBracket) {
            self.operand_list(Kind::CloseBracket, |parser| {
                let tag = parser.string()?;
                let before = parser.operands.len();
                parser.expect(Kind::OpenParen)?;
                parser.operand_list(Kind::CloseParen, Self::operand_or_metadata)?;
                bundles.push(Bundle { tag, len: (parser.operands.len() - before) as u32 });
                Ok(())
            })?;
        }
        Ok(bundles.into())
    }

    /// A typed value, or `metadata` and a node or string.
    pub(super) fn operand_or_metadata(&mut self) -> Parsed<()> {
        if self.eat_word("metadata") { self.node_operand() } else { self.typed_operand().map(drop) }
    }

    fn node_operand(&mut self) -> Parsed<()> {
        let metadata = self.node_or_string()?;
        let slot = self.slots().metadata(metadata, false);
        self.operands.push(Value::Metadata(slot));
        Ok(())
    }

    /// A node, a string, or a value wrapped as metadata.
    fn metadata_operand(&mut self) -> Parsed<()> {
        if self.at_node_or_string() { self.node_operand() } else { self.typed_operand().map(drop) }
    }

    /// Reads a node, a string, a wrapped value or a `DIArgList`. Returns the length of a
    /// `DIArgList`.
    fn debug_values(&mut self) -> Parsed<Option<usize>> {
        if self.token.text(self.env.text) != b"!DIArgList" {
            self.metadata_operand()?;
            return Ok(None);
        }
        let before = self.operands.len();
        self.advance();
        self.expect(Kind::OpenParen)?;
        self.operand_list(Kind::CloseParen, |parser| parser.typed_operand().map(drop))?;
        Ok(Some(self.operands.len() - before))
    }

    fn debug_intrinsic(&self, site: &CallSite) -> Option<DebugKind> {
        let name = (site.callee.kind == Kind::Global).then(|| self.contents(site.callee));
        let name = name.filter(|name| name.starts_with(b"llvm.dbg."))?;
        DebugKind::of_intrinsic(&name, site.data.signature.function_type(self.cx))
            .filter(|_| site.data.bundles.is_empty())
    }

    /// Reads a debug record, such as `#dbg_value(i32 %x, !12, !DIExpression(), !13)`.
    pub(super) fn debug_record(&mut self) -> Parsed<InstData> {
        let kind = DebugKind::from_keyword(&self.token.text(self.env.text)[1..]);
        let Some(kind) = kind.filter(|&kind| kind != DebugKind::Addr) else {
            return self.expected("a debug record");
        };
        self.advance();
        self.expect(Kind::OpenParen)?;
        let arg_list = self.debug_values()?;
        for _ in 1..kind.written_operands() {
            self.comma()?;
            self.metadata_operand()?;
        }
        self.comma()?;
        let location = self.node_reference()?;
        self.expect(Kind::CloseParen)?;
        let location = self.slots().metadata(location, true);
        Ok(self.debug_op(kind, arg_list, None).with_location(Some(location)))
    }

    /// Finishes a debug statement. Its values come first in the text, but last among its operands.
    fn debug_op(
        &mut self,
        kind: DebugKind,
        arg_list: Option<usize>,
        call: Option<Call>,
    ) -> InstData {
        self.operands.rotate_left(arg_list.unwrap_or(1));
        InstData::new(Op::Debug(DebugOp { kind, arg_list: arg_list.is_some(), call }), Type::VOID)
    }
}
