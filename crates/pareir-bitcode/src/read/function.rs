//! A function's block. Names, attachments and debug records follow what they belong to, so its
//! records are first decoded into a [`DecodedBody`], which is then built in the order of the text.

mod build;
mod calls;
mod debug;
mod instructions;

use std::ops::Range;

use pareir_ir::{
    BodyBuilder, Bundle, Call, Context, DebugKind, Definition, Global, GlobalId, Id, InstData,
    Metadata, Name, Slots, Surroundings, Type,
};
use rustc_hash::FxHashMap;

use super::constants::{Known, Pool, TakenBlock};
use super::metadata::{Item, Visible};
use super::nodes::NodeReader;
use super::tables::Tables;
use crate::bitstream::{Entry, Record, Span};
use crate::codes::{block, inst, lone};
use crate::error::{Decoded, entry, require, unknown};

pub(super) struct FunctionBlock {
    pub(super) id: GlobalId,
    pub(super) span: Span,
    pub(super) metadata: Vec<Item>,
}

pub(super) struct FunctionRead {
    pub(super) definition: Definition,
    pub(super) attachments: Vec<(Name, Metadata)>,
    pub(super) taken_blocks: Vec<TakenBlock>,
}

/// What all functions of a module see.
pub(super) struct Outside<'a> {
    tables: &'a Tables<'a>,
    surroundings: Surroundings<'a>,
    values: &'a [Known],
    metadata: &'a [Item],
    /// The declared `llvm.dbg.*` intrinsics, each with the number of its symbol.
    debug_intrinsics: Vec<(u32, DebugKind)>,
}

impl<'a> Outside<'a> {
    pub(super) fn new(
        tables: &'a Tables<'a>,
        surroundings: Surroundings<'a>,
        values: &'a [Known],
        metadata: &'a [Item],
    ) -> Self {
        let cx = tables.cx;
        let debug_intrinsic = |(id, global): (GlobalId, &Global)| {
            let name = &cx[global.label.name()?];
            let function_type = cx.function_type(global.value_type)?;
            let kind = DebugKind::of_intrinsic(name, function_type)?;
            Some((id.index() as u32, kind))
        };
        let debug_intrinsics = surroundings.module.symbols().filter_map(debug_intrinsic).collect();
        Self { tables, surroundings, values, metadata, debug_intrinsics }
    }
}

#[derive(Clone, Copy)]
enum Operand {
    Value(u32),
    Block(u64),
    Metadata(u64),
}

/// An instruction or a debug record. Its operands are in the order of the text.
struct Statement {
    data: InstData,
    operands: Range<usize>,
    location: Option<Metadata>,
    offset: usize,
}

/// What is known of the function so far. Values are numbered: the module's, then the parameters,
/// the function's constants and its results.
#[derive(Default)]
struct DecodedBody {
    param_count: usize,
    constants: Pool,
    /// The type of each of the function's own values.
    types: Vec<Type>,
    instructions: Vec<Statement>,
    /// The debug records, each with the position of the instruction that it comes before.
    debug_records: Vec<(usize, Statement)>,
    operands: Vec<Operand>,
    bundles: Vec<Bundle>,
    bundle_operands: Vec<Operand>,
    last_location: Option<Metadata>,
    attachments: Vec<(u64, Name, Metadata)>,
    own_attachments: Vec<(Name, Metadata)>,
    /// The range of each name in `name_bytes`. The key is whether a block is named, and the number
    /// of the block or value.
    names: FxHashMap<(bool, u64), Range<usize>>,
    name_bytes: Vec<u8>,
    use_lists: Vec<(Operand, Box<[u32]>)>,
}

/// Reads one body after another, reusing its tables.
pub(super) struct BodyReader<'a> {
    cx: &'a Context,
    tables: &'a Tables<'a>,
    outside: &'a Outside<'a>,
    metadata: Visible<'a>,
    decoded: DecodedBody,
    nodes: NodeReader<'a>,
    calls: FxHashMap<calls::CallKey, Call>,
    slots: Slots<'a>,
    body: BodyBuilder,
}

impl<'a> BodyReader<'a> {
    pub(super) fn new(outside: &'a Outside<'a>, first: GlobalId) -> Self {
        let tables = outside.tables;
        let cx = outside.tables.cx;
        let module = outside.surroundings.module;
        Self {
            cx,
            tables,
            outside,
            metadata: Visible { outer: outside.metadata, own: &[] },
            decoded: DecodedBody::default(),
            nodes: NodeReader::new(cx),
            calls: FxHashMap::default(),
            slots: Slots::new(cx, outside.surroundings),
            body: BodyBuilder::new(module.target, module.globals[first].facts(cx)),
        }
    }

    pub(super) fn read(&mut self, function: &'a FunctionBlock) -> Decoded<FunctionRead> {
        let global = &self.outside.surroundings.module.globals[function.id];
        let params = &self.cx.function_type(global.value_type).expect("it is a function").params;
        self.metadata.own = &function.metadata;
        self.decoded.restart(params);
        self.tables.stream.each_entry(function.span, |entry| match entry {
            Entry::Record(record) => self.record(record),
            Entry::Block(span) => self.inner_block(span),
        })?;
        let definition =
            self.build(function.id, self.outside.surroundings.facts_of(self.cx, function.id));
        Ok(FunctionRead {
            definition: definition.map_err(|fault| fault.at(function.span.offset()))?,
            attachments: std::mem::take(&mut self.decoded.own_attachments),
            taken_blocks: std::mem::take(&mut self.decoded.constants.taken_blocks),
        })
    }

    #[inline]
    fn record(&mut self, mut record: Record) -> Decoded {
        let first_operand = self.decoded.operands.len();
        match record.code {
            inst::BLOCK_COUNT | inst::BLOCK_ADDRESS_USERS => return Ok(()),
            inst::BUNDLE => self.bundle(&mut record)?,
            inst::LOCATION
            | inst::SAME_LOCATION
            | inst::DEBUG_VALUE..=inst::DEBUG_DECLARE_VALUE
                if self.tables.skips_debug_information() =>
            {
                return Ok(());
            }
            inst::LOCATION | inst::SAME_LOCATION => self.location(&mut record)?,
            inst::DEBUG_VALUE..=inst::DEBUG_DECLARE_VALUE => self.debug_record(&mut record)?,
            _ => {
                let data = self.instruction(&mut record)?;
                let decoded = &mut self.decoded;
                if data.ty != Type::VOID {
                    decoded.types.push(data.ty);
                }
                let operands = first_operand..decoded.operands.len();
                decoded.instructions.push(Statement {
                    data,
                    operands,
                    location: None,
                    offset: record.offset,
                });
            }
        }
        record.finish()
    }

    fn inner_block(&mut self, span: Span) -> Decoded {
        let Self { tables, outside, decoded, metadata, .. } = self;
        match span.id {
            block::METADATA => Ok(()),
            block::CONSTANTS => {
                require(
                    decoded.types.len() == decoded.param_count,
                    "constants come after other values",
                )?;
                decoded.constants.read(
                    tables,
                    outside.values,
                    outside.values.len() + decoded.param_count,
                    span,
                )?;
                decoded.types.extend(
                    decoded.constants.known.iter().map(|known| tables.cx[known.constant].ty),
                );
                Ok(())
            }
            block::NAMES => tables.stream.each_record(span, |mut record| {
                let key = (record.code == lone::BLOCK_NAME, record.number()?);
                let start = decoded.name_bytes.len();
                decoded.name_bytes.extend(record.fields.iter().map(|&byte| byte as u8));
                decoded.names.insert(key, start..decoded.name_bytes.len());
                Ok(())
            }),
            block::ATTACHMENTS => tables.stream.each_record(span, |mut record| {
                let owner = (record.fields.len() % 2 == 1).then(|| record.or_zero());
                for attachment in metadata.attachments(tables, record.fields) {
                    let (kind, node) = attachment?;
                    match owner {
                        Some(position) => decoded.attachments.push((position, kind, node)),
                        None => decoded.own_attachments.push((kind, node)),
                    }
                }
                Ok(())
            }),
            block::USE_LISTS => each_use_list(tables, span, |is_block, number, order| {
                let subject =
                    if is_block { Operand::Block(number) } else { Operand::Value(number as u32) };
                decoded.use_lists.push((subject, order));
                Ok(())
            }),
            id => Err(unknown("block", id)),
        }
    }

    /// The number of the next result.
    #[inline]
    fn next_value(&self) -> u32 {
        (self.outside.values.len() + self.decoded.types.len()) as u32
    }

    /// Reads the number of a value, which records store as a distance back from the next result.
    #[inline]
    fn relative(&self, record: &mut Record) -> Decoded<u32> {
        Ok(self.next_value().wrapping_sub(record.number()? as u32))
    }

    /// Reads the number of a value and gives its type too. The record holds the type only for a
    /// value that is not defined yet.
    #[inline]
    fn typed(&self, record: &mut Record) -> Decoded<(u32, Type)> {
        let number = self.relative(record)?;
        let ty = match (number as usize).checked_sub(self.outside.values.len()) {
            None => self.cx[self.outside.values[number as usize].constant].ty,
            Some(index) if index < self.decoded.types.len() => self.decoded.types[index],
            Some(_) => self.tables.ty(record)?,
        };
        Ok((number, ty))
    }

    /// Reads the next operand, and gives its type.
    #[inline]
    fn typed_operand(&mut self, record: &mut Record) -> Decoded<Type> {
        let (number, ty) = self.typed(record)?;
        self.decoded.operands.push(Operand::Value(number));
        Ok(ty)
    }

    #[inline]
    fn operand(&mut self, record: &mut Record) -> Decoded {
        self.relative(record).map(|number| self.decoded.operands.push(Operand::Value(number)))
    }

    #[inline]
    fn block_operand(&mut self, record: &mut Record) -> Decoded {
        record.number().map(|number| self.decoded.operands.push(Operand::Block(number)))
    }

    /// The constant that has this number, if one has. It names symbols as the module does, not by
    /// slots.
    #[inline]
    fn constant(&self, number: u32) -> Option<Known> {
        let outer = self.outside.values;
        let number = number as usize;
        let own = || {
            let index = number.checked_sub(outer.len() + self.decoded.param_count)?;
            self.decoded.constants.known.get(index)
        };
        outer.get(number).or_else(own).copied()
    }

    fn attribute_list(&self, number: u64) -> Decoded<&'a super::attributes::AttributeList> {
        entry(&self.tables.attribute_lists, number, "list of attributes")
    }
}

impl DecodedBody {
    fn restart(&mut self, params: &[Type]) {
        let Self {
            mut types,
            mut instructions,
            mut debug_records,
            mut operands,
            mut attachments,
            ..
        } = std::mem::take(self);
        types.clear();
        types.extend(params);
        instructions.clear();
        debug_records.clear();
        operands.clear();
        attachments.clear();
        *self = Self {
            param_count: params.len(),
            types,
            instructions,
            debug_records,
            operands,
            attachments,
            ..Self::default()
        };
    }
}

/// The block of a function's own metadata, which comes before its instructions.
pub(super) fn metadata_block(tables: &Tables, function: Span) -> Decoded<Option<Span>> {
    let mut cursor = tables.stream.open(function);
    loop {
        match cursor.next()? {
            Some(Entry::Block(span)) if span.id == block::METADATA => return Ok(Some(span)),
            Some(Entry::Block(_) | Entry::Record(Record { code: inst::BLOCK_COUNT, .. })) => {}
            _ => return Ok(None),
        }
    }
}

/// Reads a block of use-list orders. `visit` takes whether the subject is a block, its number, and
/// the order of its uses.
pub(super) fn each_use_list(
    tables: &Tables,
    span: Span,
    mut visit: impl FnMut(bool, u64, Box<[u32]>) -> Decoded,
) -> Decoded {
    tables.stream.each_record(span, |record| {
        let (&subject, order) = record.fields.split_last().ok_or("a record is too short")?;
        visit(
            record.code == lone::BLOCK_USES,
            subject,
            order.iter().map(|&index| index as u32).collect(),
        )
    })
}
