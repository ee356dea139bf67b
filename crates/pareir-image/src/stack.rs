//! A bound on the stack that each entry point can use.
//!
//! 1. [`frame`] finds each function's frame, and how deep it is at each call.
//! 2. [`graph`] joins the calls, with what the IR knows about those through pointers.
//! 3. [`deepest`] finds the deepest path from each function.
//!
//! Whatever cannot be known becomes a [`Gap`], and the bound of all that reach it is incomplete.

mod deepest;
mod facts;
mod frame;
mod graph;

use std::cmp::Reverse;

use indexmap::IndexMap;
use pareir_origins::demangle;

use self::deepest::Depths;
pub use self::facts::{FunctionFacts, PassedFunctions, ProgramFacts};
use self::graph::Graph;
use crate::image::{Image, Processor, Root, SymbolId};
use crate::report::{EntryKind, Gap, PathStep, Stack, StackEntry};

/// Eight registers, and a word that may be skipped to align them.
const EXCEPTION_FRAME: u64 = 36;
/// With 16 registers of the FPU, its status and a reserved word.
const EXCEPTION_FRAME_WITH_FPU: u64 = 108;
/// Five words, an error code, and one more to align them.
const X86_INTERRUPT_WORDS: u64 = 7;
/// A function of x86-64 may use this much beyond the stack pointer.
const RED_ZONE: u64 = 128;

/// `None` if pareir cannot read the processor's code, or if the program has no symbols.
pub(crate) fn bound(image: &Image, facts: &ProgramFacts) -> Option<Stack> {
    let entries = entry_points(image, facts);
    if image.processor == Processor::Other || entries.is_empty() {
        return None;
    }
    let graph = Graph::new(image, facts, entries.keys().copied());
    let depths = Depths::new(&graph);
    let exception_frame = exception_frame(image);

    let describe = |(node, (&function, &kind)): (usize, (&SymbolId, &EntryKind))| {
        let fixed =
            |function: &str, bytes| (bytes > 0).then(|| PathStep::new(function.to_owned(), bytes));
        let first = match kind {
            EntryKind::Handler => fixed("[exception frame]", exception_frame),
            EntryKind::Entry | EntryKind::Export => {
                fixed("[return address]", frame::call_bytes(image.processor))
            }
        };
        let red_zone = if image.processor == (Processor::X86 { bits: 64 }) { RED_ZONE } else { 0 };
        let path = Vec::from_iter(
            first.into_iter().chain(depths.path(node)).chain(fixed("[red zone]", red_zone)),
        );
        StackEntry {
            function: demangle(image.symbols[function].name()),
            kind,
            bytes: path.iter().map(|step| step.bytes).sum(),
            is_complete: depths.is_complete(node),
            path,
        }
    };
    let mut entries = Vec::from_iter(entries.iter().enumerate().map(describe));
    entries.sort_by_key(|entry| (entry.kind == EntryKind::Handler, Reverse(entry.bytes)));

    // Priorities are set at run time, so any handler may interrupt any other.
    let (handlers, others): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| entry.kind == EntryKind::Handler);
    let bytes = others.first().into_iter().chain(&handlers).map(|entry| entry.bytes).sum();
    let mut gaps: Vec<Gap> = depths.gaps().collect();
    gaps.sort();
    gaps.dedup();
    Some(Stack { bytes, is_complete: gaps.is_empty(), entries, gaps })
}

fn entry_points(image: &Image, facts: &ProgramFacts) -> IndexMap<SymbolId, EntryKind> {
    let mut entries = IndexMap::new();
    for &(id, root) in image.roots.iter().filter(|&&(id, _)| image.symbols[id].code.is_some()) {
        entries.entry(id).or_insert(match root {
            Root::Entry => EntryKind::Entry,
            Root::Vector => EntryKind::Handler,
            Root::Export => EntryKind::Export,
        });
    }
    for (id, symbol, _) in image.functions() {
        if facts.of(symbol).is_some_and(|facts| facts.is_interrupt_handler) {
            entries.insert(id, EntryKind::Handler);
        } else if symbol.names.iter().any(|name| name == "main") {
            // A C library's start-up code reaches it through a pointer.
            entries.entry(id).or_insert(EntryKind::Entry);
        }
    }
    entries
}

/// What the processor itself puts on the stack when it enters a handler.
fn exception_frame(image: &Image) -> u64 {
    let mut steps = image.functions().flat_map(|(_, _, code)| code.steps.iter().flatten());
    match image.processor {
        Processor::Arm if steps.any(|step| step.effect.uses_fpu) => EXCEPTION_FRAME_WITH_FPU,
        Processor::Arm => EXCEPTION_FRAME,
        Processor::X86 { bits } => X86_INTERRUPT_WORDS * u64::from(bits / 8),
        _ => 0,
    }
}
