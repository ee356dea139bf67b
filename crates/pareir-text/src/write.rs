//! Writes a module as text, in the dialect that it was read in.

mod attributes;
mod body;
mod calls;
mod constants;
mod function_printer;
mod globals;
mod groups;
mod instructions;
mod metadata;
mod pieces;
mod printer;
mod templates;
mod types;

use std::io;
use std::ops::Range;

use pareir_ir::{Context, Id, Module};
use rayon::prelude::*;

pub use self::function_printer::FunctionPrinter;
use self::groups::groups_to_print;
pub use self::pieces::{attribute_text, constant_text};
use self::printer::Printer;
pub use self::templates::WrittenBodies;
pub use self::types::type_text;
use crate::BATCH_BYTES;
use crate::scope::group_numbers;

/// A rough length of a line, used only to cut the work into batches.
const BYTES_PER_LINE: usize = 64;
const BATCHES_PER_THREAD: usize = 16;

enum Batch {
    Header,
    Symbols(Range<usize>),
    Trailer,
    Nodes(Range<usize>),
    Summary,
}

pub fn write(cx: &Context, module: &Module, out: &mut (dyn io::Write + Send)) -> io::Result<()> {
    write_batches(cx, module, None, out).map(drop)
}

/// Like [`write()`], but quicker for the bodies that were `written` before. Unless there is an
/// error, they are then replaced with this module's.
pub fn write_again(
    cx: &Context,
    module: &Module,
    written: &mut WrittenBodies,
    out: &mut (dyn io::Write + Send),
) -> io::Result<()> {
    *written = write_batches(cx, module, Some(written), out)?;
    Ok(())
}

/// Batches are printed in parallel, a round at a time, while the round before is written out.
fn write_batches(
    cx: &Context,
    module: &Module,
    earlier: Option<&WrittenBodies>,
    out: &mut (dyn io::Write + Send),
) -> io::Result<WrittenBodies> {
    let groups = groups_to_print(cx, module);
    let numbers = group_numbers(&groups);
    let print = |(batch, text): (&Batch, &mut Vec<u8>)| {
        let _job = tracing::info_span!("job").entered();
        text.clear();
        let mut printer = Printer::new(cx, module, &numbers, std::mem::take(text));
        let mut templates = Vec::new();
        match batch {
            Batch::Header => printer.header(),
            Batch::Symbols(range) => {
                templates
                    .extend(range.clone().filter_map(|index| printer.symbol_at(index, earlier)));
            }
            Batch::Trailer => printer.trailer(&groups),
            Batch::Nodes(range) => printer.numbered_nodes(range.clone()),
            Batch::Summary => printer.summary(),
        }
        *text = printer.into_bytes();
        templates
    };
    let mut flush = |texts: &[Vec<u8>]| texts.iter().try_for_each(|text| out.write_all(text));

    let mut written = WrittenBodies::default();
    let mut printed = Vec::new();
    let mut spare = Vec::new();
    for round in batches(module).chunks(BATCHES_PER_THREAD * rayon::current_num_threads()) {
        spare.resize_with(round.len(), Vec::new);
        let print_round =
            || Vec::from_par_iter(round.par_iter().zip(&mut spare).with_max_len(1).map(print));
        let (flushed, templates) = rayon::join(|| flush(&printed), print_round);
        flushed?;
        written.0.extend(templates.into_iter().flatten());
        std::mem::swap(&mut printed, &mut spare);
    }
    flush(&printed).map(|()| written)
}

fn batches(module: &Module) -> Vec<Batch> {
    let lines_per_batch = BATCH_BYTES / BYTES_PER_LINE;
    let mut batches = vec![Batch::Header];
    let mut start = 0;
    let mut lines = 0;
    for (id, global) in module.globals.iter() {
        lines += 1 + global.definition().map_or(0, |definition| definition.body.inst_count());
        if lines >= lines_per_batch || id.index() + 1 == module.globals.len() {
            batches.push(Batch::Symbols(start..id.index() + 1));
            start = id.index() + 1;
            lines = 0;
        }
    }
    batches.push(Batch::Trailer);
    let nodes = module.nodes.count();
    let starts = (0..nodes).step_by(lines_per_batch);
    batches.extend(starts.map(|start| Batch::Nodes(start..nodes.min(start + lines_per_batch))));
    batches.push(Batch::Summary);
    batches
}
