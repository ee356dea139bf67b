//! Turns decoded records into the body that the function's text would give: the same slots and
//! names, in the same order.

use std::sync::Arc;

use pareir_ir::{
    Attachment, Bindings, Block, BodyBuilder, Const, ConstKind, Context, Definition, Facts,
    GlobalId, Id, Inst, LocalName, Metadata, Name, Op, Param, Slots, Type, UseListOrder, Value,
    verify,
};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{BodyReader, DecodedBody, Operand, Statement};
use crate::error::{Decoded, Fault, entry, require};
use crate::read::constants::Known;
use crate::read::metadata::{Item, Visible};

struct Builder<'a, 'b> {
    cx: &'a Context,
    decoded: &'b DecodedBody,
    outer: &'a [Known],
    metadata: Visible<'a>,
    slots: &'b mut Slots<'a>,
    body: &'b mut BodyBuilder,
    /// The instruction of each result.
    results: Vec<Inst>,
    block_count: u64,
    operands: SmallVec<[Value; 16]>,
    offsets: Vec<usize>,
}

impl BodyReader<'_> {
    pub(super) fn build(&mut self, id: GlobalId, facts: Facts) -> Decoded<Definition> {
        self.decoded.attachments.sort_by_key(|&(position, ..)| position);
        let Self { cx, outside, metadata, ref decoded, ref mut slots, ref mut body, .. } = *self;
        let ends_block = |statement: &&Statement| statement.data.op.is_terminator();
        require(
            decoded.instructions.last().filter(ends_block).is_some(),
            "a function must end in a terminator",
        )?;
        let mut names = FxHashSet::default();
        require(
            decoded.names.values().all(|range| names.insert(&decoded.name_bytes[range.clone()])),
            "two values have one name",
        )?;

        let count = decoded.instructions.len() + decoded.debug_records.len();
        body.restart(facts, count);
        slots.restart(id, facts);
        let mut builder = Builder {
            cx,
            decoded,
            outer: outside.values,
            metadata,
            slots,
            body,
            results: results(decoded),
            block_count: decoded.instructions.iter().filter(ends_block).count() as u64,
            operands: SmallVec::new(),
            offsets: Vec::with_capacity(count),
        };
        builder.code()?;
        let use_list_orders = builder.use_list_orders()?;
        let offsets = builder.offsets;
        let bindings = Bindings { use_list_orders, ..slots.bind(body) };
        verify(cx, body)
            .map_err(|error| Fault::from(error.message).at(offsets[error.inst.index()]))?;
        Ok(Definition { body: Arc::new(body.take()), bindings: Arc::new(bindings) })
    }
}

fn results(decoded: &DecodedBody) -> Vec<Inst> {
    let mut records = 0;
    let positioned = decoded.instructions.iter().enumerate();
    let with_result = positioned.filter(|(_, statement)| statement.data.ty != Type::VOID);
    let mut results = Vec::with_capacity(decoded.instructions.len());
    results.extend(with_result.map(|(position, _)| {
        let uncounted = decoded.debug_records[records..].iter();
        records += uncounted.take_while(|&&(before, _)| before <= position).count();
        Inst::from_index(position + records)
    }));
    results
}

impl Builder<'_, '_> {
    fn code(&mut self) -> Decoded {
        let decoded = self.decoded;
        let param_types = &decoded.types[..decoded.param_count];
        for (number, &ty) in (self.outer.len() as u64..).zip(param_types) {
            let name = self.name(false, number);
            self.body.push_param(Param { ty, name });
        }
        let mut next_result = (self.outer.len() + decoded.types.len() - self.results.len()) as u64;
        let mut records = decoded.debug_records.iter().peekable();
        let mut attachments = &decoded.attachments[..];
        let mut starts_block = true;
        for (position, statement) in decoded.instructions.iter().enumerate() {
            if starts_block {
                let name = self.name(true, self.body.block_count() as u64);
                self.body.push_block(name);
            }
            starts_block = statement.data.op.is_terminator();
            while let Some((_, record)) = records.next_if(|&&(before, _)| before == position) {
                self.statement(record, None, &[]).map_err(|fault| fault.at(record.offset))?;
            }
            let has_result = statement.data.ty != Type::VOID;
            let name = has_result.then(|| self.name(false, next_result)).flatten();
            next_result += u64::from(has_result);
            let own_count =
                attachments.iter().take_while(|&&(owner, ..)| owner == position as u64).count();
            let (own, later) = attachments.split_at(own_count);
            attachments = later;
            self.statement(statement, name, own).map_err(|fault| fault.at(statement.offset))?;
        }
        require(attachments.is_empty(), "metadata is attached to no instruction")
    }

    #[inline]
    fn name(&mut self, is_block: bool, number: u64) -> Option<LocalName> {
        let range =
            self.decoded.names.get(&(is_block, number)).filter(|range| !range.is_empty())?;
        Some(self.body.push_name(&self.decoded.name_bytes[range.clone()]))
    }

    #[inline]
    fn statement(
        &mut self,
        statement: &Statement,
        name: Option<LocalName>,
        attachments: &[(u64, Name, Metadata)],
    ) -> Decoded {
        let mut data = statement.data.with_name(name);
        let operands = &self.decoded.operands[statement.operands.clone()];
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

    /// Adds the values that a debug statement describes, and says whether they are a `DIArgList`.
    fn debug_values(&mut self, operand: Operand) -> Decoded<bool> {
        if let Operand::Metadata(number) = operand
            && let Item::List(numbers) = self.metadata.item(number)?
        {
            for &item in numbers {
                self.push_all(&[Operand::Metadata(item)])?;
            }
            return Ok(true);
        }
        self.push_all(&[operand])?;
        Ok(false)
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
        let params = self.decoded.param_count;
        let constants = &self.decoded.constants.known;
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

    /// The function's use-list orders. A constant subject keeps the module's symbols, since an
    /// order must not give the body a slot.
    fn use_list_orders(&self) -> Decoded<Vec<UseListOrder<Value>>> {
        let orders = self.decoded.use_lists.iter().map(|(subject, order)| {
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
