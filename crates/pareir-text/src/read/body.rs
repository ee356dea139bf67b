//! A function's blocks, and the values that its instructions name.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use pareir_ir::{
    Attachment, Bindings, Block, Body, BodyBuilder, Definition, Facts, Id, Inst, InstData, Label,
    LocalName, Op, Param, Slots, Surroundings, Table, Type, UseListOrder, Value, verify,
};
use smallvec::SmallVec;

use super::entities::PendingBody;
use super::locals::Locals;
use super::parser::{Environment, Mention, Parser};
use crate::error::{Parsed, fail};
use crate::lexer::{Kind, Token};

/// A low guess at the length of an instruction's text, for reserving memory.
const BYTES_PER_INSTRUCTION: usize = 32;

/// Reads one body after another, reusing its tables.
pub(super) struct BodyParser<'a> {
    pub(super) parser: Parser<'a>,
    body: BodyBuilder,
    locals: Locals,
    /// The operands of the instruction that is being read.
    pub(super) operands: Vec<Value>,
    /// Uses of names that are not defined yet. Until the end, each stands in its instruction as
    /// a parameter numbered past the real ones.
    forward_uses: Vec<(Token, Type)>,
    forward_users: Vec<Inst>,
    offsets: Table<Inst, u32>,
}

impl<'a> Deref for BodyParser<'a> {
    type Target = Parser<'a>;

    fn deref(&self) -> &Parser<'a> {
        &self.parser
    }
}

impl DerefMut for BodyParser<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.parser
    }
}

impl<'a> BodyParser<'a> {
    pub(super) fn new(env: Environment<'a>, surroundings: Surroundings<'a>, facts: Facts) -> Self {
        let mut parser = Parser::new(env, env.text.len() as u32);
        parser.slots = Some(Box::new(Slots::new(env.cx, surroundings)));
        Self {
            parser,
            body: BodyBuilder::new(env.target, facts),
            locals: Locals::default(),
            operands: Vec::new(),
            forward_uses: Vec::new(),
            forward_users: Vec::new(),
            offsets: Table::default(),
        }
    }

    pub(super) fn into_mentions(self) -> Vec<Mention> {
        self.parser.mentions
    }

    #[inline]
    pub(super) fn slots(&mut self) -> &mut Slots<'a> {
        self.parser.slots.as_mut().expect("a body has slots")
    }

    /// Reads and verifies the body of a function with these facts.
    pub(super) fn definition(&mut self, pending: &PendingBody, facts: Facts) -> Parsed<Definition> {
        self.body.restart(facts, (pending.end - pending.start) as usize / BYTES_PER_INSTRUCTION);
        self.slots().restart(pending.id, facts);
        self.locals.clear();
        self.offsets.truncate(0);

        let types = &self.body.signature(self.cx).function_type(self.cx).params;
        for (index, (&ty, &token)) in types.iter().zip(&pending.param_names).enumerate() {
            let name = self.define(token, Value::Param(index as u32))?;
            self.body.push_param(Param { ty, name });
        }
        self.seek(pending.start + 1);
        loop {
            self.block()?;
            if self.at(Kind::CloseBrace) || self.word() == b"uselistorder" {
                break;
            }
        }
        self.resolve_forward_uses()?;
        let use_list_orders = self.use_list_orders()?;
        self.expect(Kind::CloseBrace)?;
        self.finish_item(pending.end)?;

        let slots = self.parser.slots.as_ref().expect("a body has slots");
        let bindings = Bindings { use_list_orders, ..slots.bind(&mut self.body) };
        verify(self.cx, &self.body)
            .or_else(|error| fail(self.offsets[error.inst], error.message))?;
        Ok(Definition { body: Arc::new(self.body.take()), bindings: Arc::new(bindings) })
    }

    /// The block with this label in `body`, which must be the body that was read last.
    pub(super) fn block_called(&self, body: &Body, label: Label) -> Option<Block> {
        match label {
            Label::Name(name) => self.locals.by_name(body, &self.cx[name])?.as_block(),
            Label::Number(number) => self.locals.by_number(number)?.as_block(),
        }
    }

    fn block(&mut self) -> Parsed<()> {
        let label =
            matches!(self.token.kind, Kind::Label | Kind::LabelNumber).then(|| self.advance());
        let name = self.define(label, Value::Block(Block::from_index(self.body.block_count())))?;
        self.body.push_block(name);
        while !self.statement()?.is_terminator() {}
        Ok(())
    }

    fn statement(&mut self) -> Parsed<Op> {
        let start = self.token.start;
        let known_forward_uses = self.forward_uses.len();
        self.operands.clear();
        let mut result = None;
        if matches!(self.token.kind, Kind::Local | Kind::LocalNumber) {
            result = Some(self.advance());
            self.expect(Kind::Equals)?;
        }
        let mut data = self.instruction()?;
        if self.at(Kind::Comma) {
            self.attachments(&mut data)?;
        }

        let inst = Inst::from_index(self.body.inst_count());
        if data.ty != Type::VOID {
            data.name = self.define(result, Value::Inst(inst))?;
        } else if result.is_some() {
            return fail(start, "this instruction has no result to name");
        }
        if self.forward_uses.len() > known_forward_uses {
            self.forward_users.push(inst);
        }
        self.offsets.push(start);
        self.body.push_inst(data, &self.operands);
        Ok(data.op)
    }

    fn attachments(&mut self, data: &mut InstData) -> Parsed<()> {
        let mut attachments: SmallVec<[Attachment; 8]> = SmallVec::new();
        while self.eat(Kind::Comma) {
            let kind = self.expect(Kind::MetadataName)?;
            let node = self.node_reference()?;
            match kind.text(self.env.text) {
                b"!dbg" => data.location = Some(self.slots().metadata(node, true)),
                written => {
                    let slot = self.slots().metadata(node, written == b"!srcloc");
                    attachments.push(Attachment { kind: self.name(kind), slot });
                }
            }
        }
        if !attachments.is_empty() {
            data.attachments = self.cx.intern(attachments.as_slice());
        }
        Ok(())
    }

    /// Gives `value` the name or number in `token`, or else the next number.
    #[inline]
    fn define(&mut self, token: Option<Token>, value: Value) -> Parsed<Option<LocalName>> {
        let mut number = self.locals.next_number();
        match token {
            Some(token) if matches!(token.kind, Kind::LocalNumber | Kind::LabelNumber) => {
                if token.number < number {
                    return fail(token.start, format!("the next free number is {number}"));
                }
                number = self.id(token)?;
            }
            Some(token) => {
                let name = self.contents(token);
                if !name.is_empty() {
                    let stored = self.body.push_name(&name);
                    let was_free = self.locals.define_name(&self.body, stored, value);
                    return if was_free {
                        Ok(Some(stored))
                    } else {
                        self.env.redefined(token.start)
                    };
                }
            }
            None => {}
        }
        self.locals.define_number(number, value);
        Ok(None)
    }

    #[inline]
    fn local(&self, token: Token, ty: Type) -> Parsed<Option<Value>> {
        let known = match token.kind {
            Kind::LocalNumber => self.locals.by_number(token.number),
            _ => self.locals.by_name(&self.body, &self.contents(token)),
        };
        if let Some(value) = known {
            self.env.check_type(token.start, self.body.type_of(self.cx, value), ty)?;
        }
        Ok(known)
    }

    pub(super) fn value(&mut self, ty: Type) -> Parsed<Value> {
        if !matches!(self.token.kind, Kind::Local | Kind::LocalNumber) {
            return self.constant(ty).map(Value::Const);
        }
        let token = self.advance();
        Ok(self.local(token, ty)?.unwrap_or_else(|| {
            self.forward_uses.push((token, ty));
            Value::Param((self.body.params().len() + self.forward_uses.len() - 1) as u32)
        }))
    }

    /// Reads a value of type `ty` as the next operand.
    #[inline]
    pub(super) fn operand(&mut self, ty: Type) -> Parsed<()> {
        self.value(ty).map(|value| self.operands.push(value))
    }

    /// Reads a type and a value as the next operand.
    #[inline]
    pub(super) fn typed_operand(&mut self) -> Parsed<Type> {
        let at = self.token.start;
        let ty = self.ty()?;
        if ty == Type::LABEL {
            return fail(at, "a block cannot be used as a value");
        }
        self.operand(ty)?;
        Ok(ty)
    }

    /// Reads `label %name` as the next operand.
    #[inline]
    pub(super) fn block_operand(&mut self) -> Parsed<()> {
        self.expect_word("label")?;
        self.operand(Type::LABEL)
    }

    /// Reads elements between commas, up to and including `close`.
    pub(super) fn operand_list(
        &mut self,
        close: Kind,
        mut element: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let mut first = true;
        while self.list_continues(close, &mut first)? {
            element(self)?;
        }
        Ok(())
    }

    /// Takes a comma, unless it starts the attachments.
    #[inline]
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        if !self.at(Kind::Comma) {
            return false;
        }
        // The usual spelling saves lexing the next token twice.
        let attachment_is_next = self.env.text[self.token.end as usize..].starts_with(b" !");
        let next = (!attachment_is_next).then(|| self.peek());
        let operand = next.filter(|next| next.kind != Kind::MetadataName);
        operand.map(|next| self.token = next).is_some()
    }

    fn resolve_forward_uses(&mut self) -> Parsed<()> {
        let param_count = self.body.params().len();
        for &user in &self.forward_users {
            for index in 0..self.body.operands(user).len() {
                if let Value::Param(number) = self.body.operands(user)[index]
                    && let Some(position) = (number as usize).checked_sub(param_count)
                {
                    let (token, ty) = self.forward_uses[position];
                    let Some(value) = self.local(token, ty)? else {
                        return self.env.undefined(token.start);
                    };
                    self.body.set_operand(user, index, value);
                }
            }
        }
        self.forward_uses.clear();
        self.forward_users.clear();
        Ok(())
    }

    fn use_list_orders(&mut self) -> Parsed<Vec<UseListOrder<Value>>> {
        let mut orders = Vec::new();
        while self.eat_word("uselistorder") {
            let ty = self.ty()?;
            let subject = self.value(ty)?;
            if let Some((token, _)) = self.forward_uses.first() {
                return self.env.undefined(token.start);
            }
            orders.push(self.use_list_order(subject)?);
        }
        Ok(orders)
    }
}
