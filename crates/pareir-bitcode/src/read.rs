//! Reads a module in stages, each of which needs only the ones before it:
//!
//! 1. find the blocks, without entering them;
//! 2. read the types, attributes, symbols, constants and metadata of the module;
//! 3. read the metadata that each function brings along, in parallel;
//! 4. read and verify bodies, in parallel.

mod attributes;
mod constants;
mod expressions;
mod file;
mod function;
mod metadata;
mod nodes;
mod symbols;
mod tables;
mod types;

use std::sync::Arc;

use pareir_ir::{
    Block, Context, GlobalId, Id, Label, Module, ModuleUseListOrder, Name, Node, NodeId, Nodes,
    Shapes, Surroundings, UseListOrder,
};
use rayon::prelude::*;
use tracing::info_span;

use self::constants::{Leaves, Pool, TakenBlock};
use self::file::{File, ModuleContents};
use self::function::{BodyReader, FunctionBlock, Outside};
use self::metadata::MetadataBlock;
use self::tables::Tables;
use crate::ReadError;
use crate::bitstream::Span;
use crate::codes::block;
use crate::error::{Decoded, Fault, entry, require};

/// Roughly how much bitcode one parallel job reads.
const BATCH_BYTES: usize = 16 << 10;
const NODES_PER_JOB: usize = 4096;

/// Reads a module and verifies its bodies. A ThinLTO summary is left out.
pub fn read(cx: &Context, bytes: &[u8]) -> Result<Module, ReadError> {
    read_only_module(cx, bytes, DebugInformation::Read)
}

/// Like [`read`], but passes over debug information. A module keeps it if it still calls the
/// `llvm.dbg` intrinsics, as those of LLVM 18 and older do.
pub fn read_without_debug_information(cx: &Context, bytes: &[u8]) -> Result<Module, ReadError> {
    read_only_module(cx, bytes, DebugInformation::Skip)
}

#[derive(Clone, Copy, PartialEq)]
enum DebugInformation {
    Read,
    Skip,
}

fn read_only_module(
    cx: &Context,
    bytes: &[u8],
    debug: DebugInformation,
) -> Result<Module, ReadError> {
    let mut producer = None;
    let module = File::open(bytes, &mut producer).and_then(|file| {
        if let Some(second) = file.all_modules.get(1) {
            let message = "the file holds several modules, as `-fsplit-lto-unit` makes";
            return Err(Fault::from(message).at(second.offset()));
        }
        read_file(cx, file, producer.as_deref(), debug)
    });
    module.map_err(|fault| fault.into_error(producer.as_deref()))
}

/// Like [`read`], for a file that may hold several modules.
pub fn read_all(cx: &Context, bytes: &[u8]) -> Result<Vec<Module>, ReadError> {
    let mut producer = None;
    let modules = File::open(bytes, &mut producer).and_then(|file| {
        // Each module brings its own abbreviations, so each needs a stream of its own.
        let read_one = |&module| {
            let file = File { module, ..File::open(bytes, &mut None)? };
            read_file(cx, file, producer.as_deref(), DebugInformation::Read)
        };
        file.all_modules.iter().map(read_one).collect()
    });
    modules.map_err(|fault| fault.into_error(producer.as_deref()))
}

fn read_file(
    cx: &Context,
    mut file: File,
    producer: Option<&[u8]>,
    debug: DebugInformation,
) -> Decoded<Module> {
    let contents = ModuleContents::read(&mut file)?;
    let producer = cx.name(producer.unwrap_or_default());
    read_module(cx, &file, &contents, producer, debug)
        .map_err(|fault| fault.at(file.module.offset()))
}

/// Whether a linker would optimize the file on its own, by its ThinLTO summary.
pub fn is_thin(bytes: &[u8]) -> bool {
    let contents =
        File::open(bytes, &mut None).and_then(|mut file| ModuleContents::read(&mut file));
    contents.is_ok_and(|contents| contents.blocks(block::THIN_SUMMARY).next().is_some())
}

fn read_module(
    cx: &Context,
    file: &File,
    contents: &ModuleContents,
    producer: Name,
    debug: DebugInformation,
) -> Decoded<Module> {
    let (mut tables, mut module) = Tables::read(cx, &file.stream, contents, producer)?;
    let read_symbols = || {
        let links = symbols::read(&tables, contents, &file.strings, &mut module)?;
        Decoded::Ok((links, Pool::of_symbols(cx, &module)))
    };
    let read_leaves = || {
        Vec::from_iter(contents.blocks(block::CONSTANTS).map(|span| Leaves::read(&tables, span)))
    };
    let (symbols, leaves) = rayon::join(read_symbols, read_leaves);
    let (links, mut values) = symbols?;
    if debug == DebugInformation::Skip && !declares_debug_intrinsics(cx, &module) {
        tables.skip_debug_information();
    }
    for block in leaves {
        values.add(&tables, &[], 0, block?)?;
    }
    links.into_iter().try_for_each(|link| link.resolve(cx, &values.known, &mut module))?;

    let mut shared = MetadataBlock::default();
    for span in contents.blocks(block::METADATA) {
        shared.read(&tables, &values.known, &[], span)?;
    }
    let mut nodes = shared.link(0, 0)?;
    shared.attach(&tables, &mut module)?;
    for span in contents.blocks(block::USE_LISTS) {
        function::each_use_list(&tables, span, |_, value, order| {
            let subject = entry(&values.known, value, "constant")?.constant;
            let position = module.globals.len();
            let directive = UseListOrder { subject, order };
            module.use_list_orders.push(ModuleUseListOrder { position, block: None, directive });
            Ok(())
        })?;
    }

    let functions = function_blocks(&tables, contents, &module, &values, &shared, &mut nodes)?;
    let numbered = |(number, node)| (NodeId(number as u32), node);
    module.nodes = Arc::new(Nodes::new(
        nodes.into_par_iter().enumerate().with_min_len(NODES_PER_JOB).map(numbered).collect(),
    ));
    module.note_build_settings(cx);
    let (facts, shapes) = rayon::join(|| module.all_facts(cx), || Shapes::new(&module.nodes));
    let surroundings = Surroundings { module: &module, shapes: &shapes, facts: Some(&facts) };
    let outside = Outside::new(&tables, surroundings, &values.known, &shared.entries);
    let read_batch = |batch: &[FunctionBlock]| {
        let _job = info_span!("job").entered();
        let mut reader = BodyReader::new(&outside, batch[0].id);
        batch.iter().map(|function| reader.read(function)).collect::<Decoded<Vec<_>>>()
    };
    let batches: Vec<_> =
        batches(&functions).into_par_iter().with_max_len(1).map(read_batch).collect();

    let mut taken = values.taken_blocks;
    let read = batches.into_iter().collect::<Decoded<Vec<_>>>()?.into_iter().flatten();
    for (function, mut read) in functions.iter().zip(read) {
        let global = &mut module.globals[function.id];
        global.attachments = read.attachments.into();
        global.function_mut().expect("it has a block").definition = Some(read.definition);
        taken.append(&mut read.taken_blocks);
    }
    taken.into_iter().try_for_each(|block| mark_taken(&mut module, block))?;
    Ok(module)
}

fn declares_debug_intrinsics(cx: &Context, module: &Module) -> bool {
    let mut names = module.symbols().filter_map(|(_, global)| global.label.name());
    names.any(|name| cx[name].starts_with(b"llvm.dbg."))
}

/// Finds each function's block and reads its metadata. Adds the nodes that only one function uses
/// to `nodes`.
fn function_blocks(
    tables: &Tables,
    contents: &ModuleContents,
    module: &Module,
    values: &Pool,
    shared: &MetadataBlock,
    nodes: &mut Vec<Node>,
) -> Decoded<Vec<FunctionBlock>> {
    let defined = module
        .globals
        .iter()
        .filter(|(_, global)| global.function().is_some() && global.is_definition());
    let ids: Vec<GlobalId> = defined.map(|(id, _)| id).collect();
    let spans: Vec<Span> = contents.blocks(block::FUNCTION).collect();
    require(ids.len() == spans.len(), "there is not one body for each defined function")?;

    let read = |&span: &Span| {
        let mut own = MetadataBlock::default();
        if let Some(span) = function::metadata_block(tables, span)? {
            own.read(tables, &values.known, &shared.entries, span)?;
        }
        Ok(own)
    };
    let blocks: Vec<Decoded<_>> = spans.par_iter().map(read).collect();
    let mut first_node = nodes.len();
    let numbered = blocks.into_iter().map(|own| {
        let own = own?;
        let first = first_node;
        first_node += own.node_count();
        Ok((own, first))
    });
    let mut numbered = numbered.collect::<Decoded<Vec<_>>>()?;
    let link = |(own, first): &mut (MetadataBlock, usize)| own.link(shared.entries.len(), *first);
    let linked: Vec<_> = numbered.par_iter_mut().map(link).collect();
    nodes.reserve(first_node - nodes.len());
    for (own, span) in linked.into_iter().zip(&spans) {
        nodes.extend(own.map_err(|fault| fault.at(span.offset()))?);
    }
    let parts = ids.into_iter().zip(spans).zip(numbered);
    Ok(parts
        .map(|((id, span), (own, _))| FunctionBlock { id, span, metadata: own.entries })
        .collect())
}

fn batches(functions: &[FunctionBlock]) -> Vec<&[FunctionBlock]> {
    let mut bytes = 0;
    let ends_batch = |function: &FunctionBlock| {
        bytes += function.span.bytes();
        let is_full = bytes >= BATCH_BYTES;
        if is_full {
            bytes = 0;
        }
        is_full
    };
    functions.split_inclusive(ends_batch).collect()
}

fn mark_taken(module: &mut Module, TakenBlock { function, index, offset }: TakenBlock) -> Decoded {
    let definition = module.globals[function].definition_mut();
    let definition =
        definition.filter(|definition| (index as usize) < definition.body.block_count());
    let missing = || Fault::from("the address is that of no block").at(offset);
    let body = Arc::make_mut(&mut definition.ok_or_else(missing)?.body);
    body.mark_address_taken(Block::from_index(index as usize), Label::Number(index));
    Ok(())
}
