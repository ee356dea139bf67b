//! Writes a module in stages:
//!
//! 1. find what each function needs from the module's tables, in parallel;
//! 2. number all of it;
//! 3. encode the tables and the functions, in parallel.
//!
//! Each record takes the oldest form that can hold it, so the LLVM that made a module reads it.

mod abbreviations;
mod attributes;
mod constants;
mod function;
mod metadata;
mod nodes;
mod numbering;
mod survey;
mod symbols;
mod types;

use std::io;

use pareir_ir::{Architecture, Context, GlobalId, Module, System};
use rayon::prelude::*;
use tracing::info_span;

use self::abbreviations::Abbreviations;
use self::function::FunctionWriter;
use self::numbering::Numbers;
use crate::bitstream::{Abbreviation, BitWriter, BlockWriter, TOP_WIDTH, Tail};
use crate::codes::{block, lone, module};
use crate::{MAGIC, WRAPPER_MAGIC, WriteError};

/// Roughly how many instructions one parallel job writes.
const BATCH_INSTRUCTIONS: usize = 4096;

type Written<T = ()> = Result<T, WriteError>;

/// A whole file, in the pieces that it was made in.
pub struct Encoded {
    pieces: Vec<Vec<u8>>,
}

impl Encoded {
    pub fn write_to(&self, out: &mut dyn io::Write) -> io::Result<()> {
        self.pieces.iter().try_for_each(|piece| out.write_all(piece))
    }

    fn len(&self) -> usize {
        self.pieces.iter().map(Vec::len).sum()
    }
}

/// Encodes a module as bitcode. No ThinLTO summary is written, and no index that LLVM can do
/// without.
pub fn encode(cx: &Context, module: &Module) -> Result<Encoded, WriteError> {
    let batches = batches(module);
    let needs = batches
        .par_iter()
        .with_max_len(1)
        .map(|batch| info_span!("job").in_scope(|| survey::survey(cx, module, batch)));
    let numbers = Numbers::new(cx, module, needs.collect());
    let forms = Abbreviations::new(numbers.types.len());
    let width = BlockWriter::width_for(&forms.module);

    let functions = batches.par_iter().with_max_len(1).map(|batch| {
        let _job = info_span!("job").entered();
        let mut out = BitWriter::default();
        let mut writer = FunctionWriter::new(&numbers, &forms);
        batch.iter().try_for_each(|&id| writer.write(&mut out.entries(width, &[]), id))?;
        Ok(out.into_bytes())
    });
    let (tables, functions) =
        rayon::join(|| tables(&numbers, &forms), || functions.collect::<Vec<_>>());
    let (tables, strings) = tables?;
    let pieces = [Ok(tables)].into_iter().chain(functions).collect::<Written<_>>()?;
    let mut file = Encoded { pieces };
    file.pieces.push(piece(width, |out| out.end_block()));

    let words = u32::try_from(file.len() / 4).map_err(|_| WriteError("more than 16 GiB".into()))?;
    let header = piece(TOP_WIDTH, |out| {
        out.block(block::IDENTIFICATION, &[], |out| {
            out.text(
                lone::PRODUCER,
                &[],
                module.producer.map_or(b"pareir", |producer| &cx[producer]),
            );
            out.record(lone::EPOCH, &[0]);
        });
        out.start_block(block::MODULE, width, words);
    });
    file.pieces.splice(..0, [MAGIC.to_vec(), header]);
    let blob = [Abbreviation::new(lone::STRING_TABLE, &[], Tail::Blob)];
    file.pieces.push(piece(TOP_WIDTH, |out| {
        out.block(block::STRINGS, &blob, |out| {
            out.define(&blob);
            out.blob(lone::STRING_TABLE, &[], &strings);
        });
    }));
    wrap_for_apple(cx, module, &mut file);
    Ok(file)
}

fn piece(width: u32, fill: impl FnOnce(&mut BlockWriter)) -> Vec<u8> {
    let mut out = BitWriter::default();
    fill(&mut out.entries(width, &[]));
    out.into_bytes()
}

fn batches(module: &Module) -> Vec<Vec<GlobalId>> {
    let mut batches = Vec::<Vec<_>>::new();
    let mut instructions = BATCH_INSTRUCTIONS;
    for (id, definition) in module.definitions() {
        if instructions >= BATCH_INSTRUCTIONS {
            batches.push(Vec::new());
            instructions = 0;
        }
        instructions += definition.body.inst_count();
        batches.last_mut().expect("one was started").push(id);
    }
    batches
}

/// Encodes the part of the module's block that comes before the functions, and the string table.
fn tables(numbers: &Numbers, forms: &Abbreviations) -> Written<(Vec<u8>, Vec<u8>)> {
    let _span = info_span!("tables").entered();
    let cx = numbers.cx;
    let mut bits = BitWriter::default();
    let out = &mut bits.entries(BlockWriter::width_for(&forms.module), &forms.module);
    out.record(module::VERSION, &[2]);
    out.define(&forms.module);
    forms.write_shared(out);
    types::write(out, numbers, &forms.types);
    attributes::write(out, numbers)?;
    let strings = symbols::write(out, numbers)?;
    numbers.constants.write(out, numbers, &forms.constants)?;
    out.block(block::METADATA_KINDS, &[], |out| {
        (0..)
            .zip(&numbers.metadata_kinds)
            .for_each(|(number, &kind)| out.text(lone::METADATA_KIND, &[number], &cx[kind]));
    });
    metadata::write(out, numbers, forms)?;
    let orders = numbers
        .module_use_lists()
        .map(|directive| (lone::VALUE_USES, numbers.value(directive.subject), &*directive.order));
    function::write_use_lists(out, orders);
    out.block(block::BUNDLE_TAGS, &[], |out| {
        numbers.bundle_tags.iter().for_each(|&tag| out.text(lone::BUNDLE_TAG, &[], &cx[tag]));
    });
    out.block(block::SYNC_SCOPES, &[], |out| {
        numbers.sync_scopes.iter().for_each(|&scope| out.text(lone::SYNC_SCOPE, &[], &cx[scope]));
    });
    Ok((bits.into_bytes(), strings))
}

/// Apple's tools expect a header with the kind of processor, and whole units of 16 bytes.
fn wrap_for_apple(cx: &Context, module: &Module, file: &mut Encoded) {
    const HEADER_BYTES: u32 = 20;
    let triple = cx[module.target].triple;
    if triple.system != System::Apple {
        return;
    }
    let processor = match triple.architecture {
        Architecture::X86_64 => 0x0100_0007,
        Architecture::X86 => 7,
        Architecture::Arm(_) => 12,
        _ => u32::MAX,
    };
    let words = [0, HEADER_BYTES, file.len() as u32, processor].map(u32::to_le_bytes);
    file.pieces.insert(0, [WRAPPER_MAGIC, words.as_flattened()].concat());
    file.pieces.push(vec![0; file.len().next_multiple_of(16) - file.len()]);
}
