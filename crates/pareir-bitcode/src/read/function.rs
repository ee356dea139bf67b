//! A function's block. Names, attachments and debug records follow what they belong to, so its
//! records are first decoded into a draft, which is then built in the order of the text.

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
    /// By the number of their symbol.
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
            let kind = DebugKind::of_intrinsic(
                &cx[global.label.name()?],
                cx.function_type(global.value_type)?,
            )?;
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
struct Draft {
    param_count: usize,
    constants: Pool,
    /// Of the function's own values.
    types: Vec<Type>,
    instructions: Vec<Statement>,
    /// Each with the position of the instruction that it comes before.
    debug_records: Vec<(usize, Statement)>,
    operands: Vec<Operand>,
    bundles: Vec<Bundle>,
    bundle_operands: Vec<Operand>,
    last_location: Option<Metadata>,
    attachments: Vec<(u64, Name, Metadata)>,
    own_attachments: Vec<(Name, Metadata)>,
    /// A part of `name_bytes`, by whether it names a block, and by the number of what it names.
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
    draft: Draft,
    nodes: NodeReader<'a>,
    calls: FxHashMap<calls::CallKey, Call>,
    slots: Slots<'a>,
    body: BodyBuilder,
}

impl<'a> BodyReader<'a> {
    pub(super) fn new(outside: &'a Outside<'a>, first: GlobalId) -> Self {
        let (tables, cx, module) = (outside.tables, outside.tables.cx, outside.surroundings.module);
        Self {
            cx,
            tables,
            outside,
            metadata: Visible { outer: outside.metadata, own: &[] },
            draft: Draft::default(),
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
        self.draft.restart(params);
        self.tables.stream.each_entry(function.span, |entry| match entry {
            Entry::Record(record) => self.record(record),
            Entry::Block(span) => self.inner_block(span),
        })?;
        let definition = self.build(function.id, global.facts(self.cx));
        Ok(FunctionRead {
            definition: definition.map_err(|fault| fault.at(function.span.offset()))?,
            attachments: std::mem::take(&mut self.draft.own_attachments),
            taken_blocks: std::mem::take(&mut self.draft.constants.taken_blocks),
        })
    }

    #[inline]
    fn record(&mut self, mut record: Record) -> Decoded {
        let first_operand = self.draft.operands.len();
        match record.code {
            inst::BLOCK_COUNT | inst::BLOCK_ADDRESS_USERS => return Ok(()),
            inst::BUNDLE => self.bundle(&mut record)?,
            inst::LOCATION | inst::SAME_LOCATION => self.location(&mut record)?,
            inst::DEBUG_VALUE..=inst::DEBUG_DECLARE_VALUE => self.debug_record(&mut record)?,
            _ => {
                let (data, draft) = (self.instruction(&mut record)?, &mut self.draft);
                draft.types.extend((data.ty != Type::VOID).then_some(data.ty));
                let operands = first_operand..draft.operands.len();
                draft.instructions.push(Statement {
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
        let Self { tables, outside, draft, metadata, .. } = self;
        match span.id {
            block::METADATA => Ok(()),
            block::CONSTANTS => {
                require(
                    draft.types.len() == draft.param_count,
                    "constants come after other values",
                )?;
                draft.constants.read(
                    tables,
                    outside.values,
                    outside.values.len() + draft.param_count,
                    span,
                )?;
                draft
                    .types
                    .extend(draft.constants.known.iter().map(|it| tables.cx[it.constant].ty));
                Ok(())
            }
            block::NAMES => tables.stream.each_record(span, |mut record| {
                let (key, start) =
                    ((record.code == lone::BLOCK_NAME, record.number()?), draft.name_bytes.len());
                draft.name_bytes.extend(record.fields.iter().map(|&byte| byte as u8));
                draft.names.insert(key, start..draft.name_bytes.len());
                Ok(())
            }),
            block::ATTACHMENTS => tables.stream.each_record(span, |mut record| {
                let owner = (record.fields.len() % 2 == 1).then(|| record.or_zero());
                for attachment in metadata.attachments(tables, record.fields) {
                    let (kind, node) = attachment?;
                    match owner {
                        Some(position) => draft.attachments.push((position, kind, node)),
                        None => draft.own_attachments.push((kind, node)),
                    }
                }
                Ok(())
            }),
            block::USE_LISTS => each_use_list(tables, span, |is_block, number, order| {
                let subject =
                    if is_block { Operand::Block(number) } else { Operand::Value(number as u32) };
                draft.use_lists.push((subject, order));
                Ok(())
            }),
            id => Err(unknown("block", id)),
        }
    }

    /// The number of the next result.
    #[inline]
    fn next_value(&self) -> u32 {
        (self.outside.values.len() + self.draft.types.len()) as u32
    }

    /// Records count back from the next result.
    #[inline]
    fn relative(&self, record: &mut Record) -> Decoded<u32> {
        Ok(self.next_value().wrapping_sub(record.number()? as u32))
    }

    /// Only a value that is not defined yet comes with its type.
    #[inline]
    fn typed(&self, record: &mut Record) -> Decoded<(u32, Type)> {
        let number = self.relative(record)?;
        let ty = match (number as usize).checked_sub(self.outside.values.len()) {
            None => self.cx[self.outside.values[number as usize].constant].ty,
            Some(index) if index < self.draft.types.len() => self.draft.types[index],
            Some(_) => self.tables.ty(record)?,
        };
        Ok((number, ty))
    }

    /// Reads the next operand, and gives its type.
    #[inline]
    fn typed_operand(&mut self, record: &mut Record) -> Decoded<Type> {
        let (number, ty) = self.typed(record)?;
        self.draft.operands.push(Operand::Value(number));
        Ok(ty)
    }

    #[inline]
    fn operand(&mut self, record: &mut Record) -> Decoded {
        self.relative(record).map(|number| self.draft.operands.push(Operand::Value(number)))
    }

    #[inline]
    fn block_operand(&mut self, record: &mut Record) -> Decoded {
        record.number().map(|number| self.draft.operands.push(Operand::Block(number)))
    }

    /// With the symbols of the module.
    #[inline]
    fn constant(&self, number: u32) -> Option<Known> {
        let (outer, number) = (self.outside.values, number as usize);
        let own = || {
            self.draft
                .constants
                .known
                .get(number.checked_sub(outer.len() + self.draft.param_count)?)
        };
        outer.get(number).or_else(own).copied()
    }

    fn attribute_list(&self, number: u64) -> Decoded<&'a super::attributes::AttributeList> {
        entry(&self.tables.attribute_lists, number, "list of attributes")
    }
}

impl Draft {
    fn restart(&mut self, params: &[Type]) {
        let Self { mut types, mut instructions, mut debug_records, mut operands, .. } =
            std::mem::take(self);
        types.clear();
        types.extend(params);
        instructions.clear();
        debug_records.clear();
        operands.clear();
        *self = Self {
            param_count: params.len(),
            types,
            instructions,
            debug_records,
            operands,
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

/// `visit` takes whether the subject is a block, its number, and the order of its uses.
pub(super) fn each_use_list(
    tables: &Tables,
    span: Span,
    mut visit: impl FnMut(bool, u64, Box<[u32]>) -> Decoded,
) -> Decoded {
    tables.stream.each_record(span, |record| {
        let (&subject, order) = record.fields.split_last().ok_or("a record is too short")?;
        visit(record.code == lone::BLOCK_USES, subject, order.iter().map(|&it| it as u32).collect())
    })
}
