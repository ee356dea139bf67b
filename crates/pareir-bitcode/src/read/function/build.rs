//! Turns a draft into the body that the function's text would give: the same slots and names, in
//! the same order.

use std::sync::Arc;

use pareir_ir::{
    Attachment, Bindings, Block, BodyBuilder, Const, ConstKind, Context, Definition, Facts,
    GlobalId, Id, Inst, LocalName, Metadata, Name, Op, Param, Slots, Type, UseListOrder, Value,
    verify,
};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{BodyReader, Draft, Operand, Statement};
use crate::error::{Decoded, Fault, entry, require};
use crate::read::constants::Known;
use crate::read::metadata::{Item, Visible};

struct Builder<'a, 'b> {
    cx: &'a Context,
    draft: &'b Draft,
    outer: &'a [Known],
    metadata: Visible<'a>,
    slots: &'b mut Slots<'a>,
    body: &'b mut BodyBuilder,
    /// The instruction of each result.
    results: Vec<Inst>,
    block_count: u64,
    operands: Vec<Value>,
    offsets: Vec<usize>,
}

impl BodyReader<'_> {
    pub(super) fn build(&mut self, id: GlobalId, facts: Facts) -> Decoded<Definition> {
        self.draft.attachments.sort_by_key(|&(position, ..)| position);
        let Self { cx, outside, metadata, ref draft, ref mut slots, ref mut body, .. } = *self;
        let ends_block = |it: &&Statement| it.data.op.is_terminator();
        require(
            draft.instructions.last().filter(ends_block).is_some(),
            "a function must end in a terminator",
        )?;
        let mut names = FxHashSet::default();
        require(
            draft.names.values().all(|it| names.insert(&draft.name_bytes[it.clone()])),
            "two values have one name",
        )?;

        let count = draft.instructions.len() + draft.debug_records.len();
        body.restart(facts, count);
        slots.restart(id, facts);
        let mut builder = Builder {
            cx,
            draft,
            outer: outside.values,
            metadata,
            slots,
            body,
            results: results(draft),
            block_count: draft.instructions.iter().filter(ends_block).count() as u64,
            operands: Vec::new(),
            offsets: Vec::with_capacity(count),
        };
        builder.code()?;
        let use_list_orders = builder.use_list_orders()?;
        let offsets = builder.offsets;
        let bindings = Bindings { use_list_orders, ..slots.bind(body) };
        verify(cx, body).map_err(|it| Fault::from(it.message).at(offsets[it.inst.index()]))?;
        Ok(Definition { body: Arc::new(body.take()), bindings: Arc::new(bindings) })
    }
}

fn results(draft: &Draft) -> Vec<Inst> {
    let mut records = 0;
    let with_result =
        draft.instructions.iter().enumerate().filter(|(_, it)| it.data.ty != Type::VOID);
    let results = with_result.map(|(position, _)| {
        records += draft.debug_records[records..].iter().take_while(|it| it.0 <= position).count();
        Inst::from_index(position + records)
    });
    results.collect()
}

impl Builder<'_, '_> {
    fn code(&mut self) -> Decoded {
        let draft = self.draft;
        for (number, &ty) in (self.outer.len() as u64..).zip(&draft.types[..draft.param_count]) {
            let name = self.name(false, number);
            self.body.push_param(Param { ty, name });
        }
        let mut next_result = (self.outer.len() + draft.types.len() - self.results.len()) as u64;
        let (mut records, mut attachments) =
            (draft.debug_records.iter().peekable(), &draft.attachments[..]);
        let mut starts_block = true;
        for (position, statement) in draft.instructions.iter().enumerate() {
            if std::mem::replace(&mut starts_block, statement.data.op.is_terminator()) {
                let name = self.name(true, self.body.block_count() as u64);
                self.body.push_block(name);
            }
            while let Some((_, record)) = records.next_if(|it| it.0 == position) {
                self.statement(record, None, &[]).map_err(|fault| fault.at(record.offset))?;
            }
            let has_result = statement.data.ty != Type::VOID;
            let name = has_result.then(|| self.name(false, next_result)).flatten();
            next_result += u64::from(has_result);
            let own;
            (own, attachments) = attachments
                .split_at(attachments.iter().take_while(|it| it.0 == position as u64).count());
            self.statement(statement, name, own).map_err(|fault| fault.at(statement.offset))?;
        }
        require(attachments.is_empty(), "metadata is attached to no instruction")
    }

    #[inline]
    fn name(&mut self, is_block: bool, number: u64) -> Option<LocalName> {
        let range = self.draft.names.get(&(is_block, number)).filter(|range| !range.is_empty())?;
        Some(self.body.push_name(&self.draft.name_bytes[range.clone()]))
    }

    #[inline]
    fn statement(
        &mut self,
        statement: &Statement,
        name: Option<LocalName>,
        attachments: &[(u64, Name, Metadata)],
    ) -> Decoded {
        let (mut data, operands) =
            (statement.data.with_name(name), &self.draft.operands[statement.operands.clone()]);
        self.operands.clear();
        match (&mut data.op, operands) {
            (Op::Debug(debug), [first, rest @ ..]) => {
                debug.arg_list = self.debug_values(*first)?;
                let values = self.operands.len();
                self.push_all(rest)?;
                self.operands.rotate_left(values);
            }
            // Text gives the callee its slot last.
            (Op::Call(_) | Op::Invoke(_) | Op::CallBr(_), [callee, rest @ ..]) => {
                self.push_all(rest)?;
                self.push_all(&[*callee])?;
                self.operands.rotate_right(1);
            }
            _ => self.push_all(operands)?,
        }
        data.location = statement.location.map(|location| self.slots.metadata(location, true));
        if !attachments.is_empty() {
            let attach = |&(_, kind, node): &(u64, Name, Metadata)| Attachment {
                kind,
                slot: self.slots.metadata(node, &self.cx[kind] == b"srcloc"),
            };
            let attachments: SmallVec<[_; 8]> = attachments.iter().map(attach).collect();
            data.attachments = self.cx.intern(attachments.as_slice());
        }
        self.offsets.push(statement.offset);
        self.body.push_inst(data, &self.operands);
        Ok(())
    }

    /// Says whether they are a list.
    fn debug_values(&mut self, operand: Operand) -> Decoded<bool> {
        if let Operand::Metadata(number) = operand
            && let Item::List(numbers) = self.metadata.item(number)?
        {
            return numbers
                .iter()
                .try_for_each(|&it| self.push_all(&[Operand::Metadata(it)]))
                .map(|()| true);
        }
        self.push_all(&[operand]).map(|()| false)
    }

    #[inline]
    fn push_all(&mut self, operands: &[Operand]) -> Decoded {
        for &operand in operands {
            let value = match self.meaning(operand)? {
                Meaning::Local(value) => value,
                Meaning::Symbolic(constant) => Value::Const(self.with_slots(constant)),
                Meaning::Metadata(metadata) => {
                    Value::Metadata(self.slots.metadata(metadata, false))
                }
            };
            self.operands.push(value);
        }
        Ok(())
    }

    #[inline]
    fn meaning(&self, operand: Operand) -> Decoded<Meaning> {
        let number = match operand {
            Operand::Value(number) => number,
            Operand::Block(number) => {
                require(number < self.block_count, "there is no such block")?;
                return Ok(Meaning::Local(Value::Block(Block::from_index(number as usize))));
            }
            Operand::Metadata(number) => match *self.metadata.item(number)? {
                Item::Local(number) => number,
                Item::Plain(Metadata::Const(constant)) => return Ok(Meaning::Symbolic(constant)),
                Item::Plain(metadata) => return Ok(Meaning::Metadata(metadata)),
                Item::List(_) => return Err("only debug information can take a `DIArgList`".into()),
            },
        };
        let (params, constants) = (self.draft.param_count, &self.draft.constants.known);
        let known = match (number as usize).checked_sub(self.outer.len()) {
            None => self.outer[number as usize],
            Some(index) if index < params => return Ok(Meaning::Local(Value::Param(index as u32))),
            Some(index) if index < params + constants.len() => constants[index - params],
            Some(index) => {
                let result =
                    entry(&self.results, (index - params - constants.len()) as u64, "result")?;
                return Ok(Meaning::Local(Value::Inst(*result)));
            }
        };
        Ok(if known.has_symbol {
            Meaning::Symbolic(known.constant)
        } else {
            Meaning::Local(Value::Const(known.constant))
        })
    }

    fn with_slots(&mut self, constant: Const) -> Const {
        self.cx.map_constant(constant, &mut |part| match part.kind {
            ConstKind::Global(id) => Some(self.slots.global(id)),
            _ => None,
        })
    }

    /// A constant stays the module's, since an order must not give the body a slot.
    fn use_list_orders(&self) -> Decoded<Vec<UseListOrder<Value>>> {
        let orders = self.draft.use_lists.iter().map(|(subject, order)| {
            let subject = match self.meaning(*subject)? {
                Meaning::Local(value) => value,
                Meaning::Symbolic(constant) => Value::Const(constant),
                Meaning::Metadata(_) => unreachable!("the subject is a value or a block"),
            };
            Ok(UseListOrder { subject, order: order.clone() })
        });
        orders.collect()
    }
}

enum Meaning {
    Local(Value),
    /// A constant that may hold symbols of the module.
    Symbolic(Const),
    Metadata(Metadata),
}
