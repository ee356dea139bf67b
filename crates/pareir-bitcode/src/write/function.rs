//! A function's block.

mod debug;
mod instructions;

use std::borrow::Cow;

use pareir_ir::{
    Attachments, Body, Const, Context, Definition, Format, Global, GlobalId, Id, Inst, MdSlot,
    Metadata, Op, Table, Type, UseListOrder, Value,
};
use rustc_hash::FxHashMap;

use self::debug::LocalMetadata;
use super::Written;
use super::abbreviations::Abbreviations;
use super::constants::Pool;
use super::nodes::NodeWriter;
use super::numbering::{Numbers, Set};
use crate::bitstream::{BitWriter, BlockWriter};
use crate::codes::{block, inst, lone};

/// A high guess, for reserving memory.
const BYTES_PER_INSTRUCTION: usize = 16;

/// Writes one function after another.
pub(super) struct FunctionWriter<'a> {
    numbers: &'a Numbers<'a>,
    forms: &'a Abbreviations,
    nodes: NodeWriter<'a>,
}

/// One function's numbers, and the record that is being made.
struct Encoder<'a> {
    cx: &'a Context,
    numbers: &'a Numbers<'a>,
    body: &'a Body,
    metadata: Cow<'a, Table<MdSlot, Metadata>>,
    pool: Pool,
    constants: FxHashMap<Const, u64>,
    results: Table<Inst, u32>,
    local_metadata: Set<LocalMetadata>,
    /// The number of the next result, which operands count back from.
    next: u64,
    fields: Vec<u64>,
}

impl<'a> FunctionWriter<'a> {
    pub(super) fn new(numbers: &'a Numbers<'a>, forms: &'a Abbreviations) -> Self {
        Self { numbers, forms, nodes: NodeWriter::new(numbers) }
    }

    pub(super) fn write(&mut self, out: &mut BlockWriter, id: GlobalId) -> Written {
        let numbers = self.numbers;
        let forms = self.forms;
        let global = &self.numbers.module.globals[id];
        let definition = global.definition().expect("it has a body");
        // Bitcode numbers assembly together with the type of its call, which an order lacks.
        let is_assembly = |subject: Value| {
            subject.as_const().is_some_and(|constant| numbers.cx.is_inline_asm(constant))
        };
        let orders = numbers.module.use_list_orders_for(definition, Format::Bitcode);
        let orders = Vec::from_iter(orders.filter(|order| !is_assembly(order.subject)));
        let mut encoder = Encoder::new(numbers, definition, &orders);
        // The instructions are encoded first, because they show what metadata must come before
        // them.
        let mut code =
            BitWriter::with_capacity(definition.body.inst_count() * BYTES_PER_INSTRUCTION);
        let width = BlockWriter::width_for(&forms.function);
        encoder.code(&mut code.entries(width, &forms.function), &mut self.nodes)?;
        out.block(block::FUNCTION, &forms.function, |out| {
            out.record(inst::BLOCK_COUNT, &[definition.body.block_count() as u64]);
            encoder.pool.write(out, numbers, &forms.constants)?;
            if !encoder.local_metadata.is_empty() {
                out.block(block::METADATA, &forms.metadata, |out| {
                    encoder.write_local_metadata(out, &mut self.nodes)
                })?;
            }
            out.append(&code);
            encoder.write_names(out, forms);
            encoder.write_attachments(out, global);
            let orders = orders.iter().map(|&UseListOrder { subject, order }| match *subject {
                Value::Block(block) => (lone::BLOCK_USES, block.index() as u64, &**order),
                _ => (lone::VALUE_USES, encoder.absolute(*subject), &**order),
            });
            write_use_lists(out, orders);
            Ok(())
        })
    }
}

/// Writes a block of use-list orders. Each order comes with its record's code and the number of its
/// subject.
pub(super) fn write_use_lists<'o>(
    out: &mut BlockWriter,
    orders: impl Iterator<Item = (u64, u64, &'o [u32])>,
) {
    let mut orders = orders.peekable();
    if orders.peek().is_some() {
        out.block(block::USE_LISTS, &[], |out| {
            for (code, subject, order) in orders {
                let indices = order.iter().map(|&index| index.into());
                out.record(code, &Vec::from_iter(indices.chain([subject])));
            }
        });
    }
}

impl<'a> Encoder<'a> {
    fn new(
        numbers: &'a Numbers<'a>,
        definition @ Definition { body, bindings }: &'a Definition,
        orders: &[&UseListOrder<Value>],
    ) -> Self {
        let cx = numbers.cx;
        let (pool, constants) = gather_constants(numbers, definition, orders);
        let mut next = pool.end as u32;
        let number = |inst| {
            let has_result = u32::from(body.inst(inst).ty != Type::VOID);
            next += has_result;
            next - has_result
        };
        Self {
            cx,
            numbers,
            body,
            metadata: bindings.resolve_metadata(cx, &numbers.module.nodes, body),
            results: body.all_insts().map(number).collect(),
            local_metadata: Set::default(),
            next: pool.end,
            pool,
            constants,
            fields: Vec::with_capacity(16),
        }
    }

    fn code(&mut self, out: &mut BlockWriter, nodes: &mut NodeWriter) -> Written {
        let body = self.body;
        let mut last_location = None;
        let mut first_record = 0;
        for inst in body.all_insts().filter(|&inst| !body.inst(inst).op.is_debug_record()) {
            let data = body.inst(inst);
            self.instruction(out, inst);
            self.next += u64::from(data.ty != Type::VOID);
            match data.location {
                None => {}
                Some(slot) if last_location == Some(slot) => out.record(inst::SAME_LOCATION, &[]),
                Some(slot) => {
                    last_location = Some(slot);
                    self.location(out, nodes, slot)?;
                }
            }
            for record in first_record..inst.index() {
                self.debug_record(out, Inst::from_index(record));
            }
            first_record = inst.index() + 1;
        }
        Ok(())
    }

    #[inline]
    fn absolute(&self, value: Value) -> u64 {
        match value {
            Value::Inst(inst) => self.results[inst].into(),
            Value::Param(index) => self.numbers.constants.end + u64::from(index),
            Value::Const(constant) => self.constants[&constant],
            Value::Block(block) => block.index() as u64,
            Value::Metadata(slot) => self.numbers.metadata(self.metadata[slot]),
        }
    }

    fn write_names(&self, out: &mut BlockWriter, forms: &Abbreviations) {
        let body = self.body;
        let params =
            (0..).zip(body.params()).map(|(index, param)| (Value::Param(index), param.name));
        let blocks = body.blocks().map(|block| (Value::Block(block), body.block(block).name));
        let results = body.all_insts().map(|inst| (Value::Inst(inst), body.inst(inst).name));
        let mut named = params
            .chain(blocks)
            .chain(results)
            .filter_map(|(value, name)| Some((value, name?)))
            .peekable();
        if named.peek().is_some() {
            out.block(block::NAMES, &forms.names, |out| {
                for (value, name) in named {
                    let code = if value.as_block().is_some() {
                        lone::BLOCK_NAME
                    } else {
                        lone::VALUE_NAME
                    };
                    out.text(code, &[self.absolute(value)], body.name(name));
                }
            });
        }
    }

    fn write_attachments(&mut self, out: &mut BlockWriter, global: &Global) {
        let Self { cx, numbers, body, ref metadata, ref mut fields, .. } = *self;
        let instructions =
            body.all_insts().map(|inst| body.inst(inst)).filter(|data| !data.op.is_debug_record());
        let mut marked = (0..)
            .zip(instructions)
            .filter(|(_, data)| data.attachments != Attachments::EMPTY)
            .peekable();
        if marked.peek().is_none() && global.attachments.is_empty() {
            return;
        }
        out.block(block::ATTACHMENTS, &[], |out| {
            if !global.attachments.is_empty() {
                let pairs = numbers.attachments(global.attachments.iter().copied());
                out.record(lone::ATTACHMENT, &Vec::from_iter(pairs));
            }
            for (position, data) in marked {
                fields.clear();
                fields.push(position);
                let resolved = cx[data.attachments]
                    .iter()
                    .map(|attachment| (attachment.kind, metadata[attachment.slot]));
                fields.extend(numbers.attachments(resolved));
                out.record(lone::ATTACHMENT, fields);
            }
        });
    }
}

/// The function's pool, and the number of each constant that its body has.
fn gather_constants(
    numbers: &Numbers,
    Definition { body, bindings }: &Definition,
    orders: &[&UseListOrder<Value>],
) -> (Pool, FxHashMap<Const, u64>) {
    let cx = numbers.cx;
    let mut pool = Pool::default();
    let mut known = FxHashMap::default();
    known.reserve(body.global_slots().len() + body.inst_count() / 8);
    let mut pooled = Vec::new();
    let mut add = |pool: &mut Pool, constant: Const| {
        known.entry(constant).or_insert_with(|| {
            let symbol = body.symbol(cx, Value::Const(constant)).and_then(|slot| {
                match bindings.global(slot) {
                    Some(id) => numbers.symbol_number(id),
                    None => Some(numbers.unbound[&body.global_slots()[slot]]),
                }
            });
            symbol.unwrap_or_else(|| {
                let shared = bindings.in_module(cx, constant);
                pooled.push((constant, shared));
                pool.add(numbers, shared);
                // The real number is known only once the pool is complete.
                0
            })
        });
    };
    for inst in body.all_insts() {
        let op = body.inst(inst).op;
        let mut operands = body.operands(inst);
        match (op, operands) {
            (Op::Alloca(_), []) => add(&mut pool, cx.int(Type::I32, 1)),
            (
                Op::Call(call) | Op::Invoke(call) | Op::CallBr(call),
                &[Value::Const(callee), ref rest @ ..],
            ) if cx.is_inline_asm(callee) => {
                pool.add_called(numbers, callee, Some(cx[call].signature.ty));
                operands = rest;
            }
            _ => {}
        }
        for constant in operands.iter().filter_map(|operand| operand.as_const()) {
            add(&mut pool, constant);
        }
    }
    for constant in orders.iter().filter_map(|order| order.subject.as_const()) {
        add(&mut pool, constant);
    }
    pool.number_from(numbers, numbers.constants.end + body.params().len() as u64);
    known.extend(pooled.into_iter().map(|(own, shared)| (own, pool.number(numbers, shared))));
    (pool, known)
}
