//! A linked program as sections, symbols and references.

mod elf;
mod frame_sizes;
mod symbols;
mod wasm;

use std::ops::Range;

use anyhow::{Result, bail};
use object::FileKind;
use serde::{Deserialize, Serialize};

pub use self::frame_sizes::exclude_frame_sizes;
use crate::decode::Step;

/// A position in [`Image::symbols`].
pub(crate) type SymbolId = usize;

/// References need a file that was linked with `--emit-relocs`. In wasm, an address is an offset in
/// the file.
pub struct Image {
    pub(crate) processor: Processor,
    pub(crate) sections: Vec<Section>,
    /// In the order of their addresses. Those of one section cover it.
    pub(crate) symbols: Vec<Symbol>,
    /// What is used from outside, the most telling first.
    pub(crate) roots: Vec<(SymbolId, Root)>,
    /// Of the code and its addresses.
    pub(crate) code_digest: u64,
    /// What the addresses of the debug information are counted from.
    pub(crate) debug_base: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Processor {
    X86 { bits: u32 },
    AArch64,
    Arm,
    RiscV { bits: u32 },
    Wasm,
    Other,
}

pub(crate) struct Section {
    pub(crate) name: String,
    pub(crate) bytes: u64,
    pub(crate) kind: Kind,
}

/// `llvm-size` calls the first two text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Code,
    Constant,
    Data,
    /// It takes room in memory alone.
    Bss,
}

/// A named symbol, or a stretch of bytes between such symbols.
pub(crate) struct Symbol {
    /// The first is the one to show. A string literal has none.
    pub(crate) names: Vec<String>,
    pub(crate) range: Range<u64>,
    pub(crate) section: usize,
    pub(crate) references: Vec<Reference>,
    /// `None` if it is no function.
    pub(crate) code: Option<Code>,
}

#[derive(Default)]
pub(crate) struct Code {
    /// `None` for instructions that pareir cannot read.
    pub(crate) steps: Option<Vec<Step>>,
    /// As the back end recorded it. It records none for a frame of no fixed size.
    pub(crate) frame_bytes: Option<u64>,
}

pub(crate) struct Reference {
    /// The address of the field that holds it.
    pub(crate) at: u64,
    pub(crate) target: Target,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Target {
    Symbol(SymbolId),
    /// A symbol of a shared library or of the host.
    Import(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Root {
    Entry,
    /// In the vector table of a Cortex-M.
    Vector,
    Export,
}

impl Image {
    pub fn read(file: &[u8]) -> Result<Self> {
        let mut image = match FileKind::parse(file) {
            Ok(FileKind::Elf32 | FileKind::Elf64) => elf::read(file)?,
            Ok(FileKind::Wasm) => wasm::read(file)?,
            _ => bail!("it is no ELF or wasm file"),
        };
        image.roots.sort_by_key(|&(_, root)| root);
        Ok(image)
    }

    /// Whether `file` starts as one that [`Self::read`] takes.
    pub fn is_one(file: &[u8]) -> bool {
        matches!(FileKind::parse(file), Ok(FileKind::Elf32 | FileKind::Elf64 | FileKind::Wasm))
    }

    /// Whether both have the same code at the same addresses.
    pub fn has_code_of(&self, other: &Self) -> bool {
        self.code_digest == other.code_digest
    }

    pub(crate) fn symbol_at(&self, address: u64) -> Option<SymbolId> {
        symbols::find(&self.symbols, address)
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = (SymbolId, &Symbol, &Code)> {
        let symbols = self.symbols.iter().enumerate();
        symbols.filter_map(|(id, symbol)| Some((id, symbol, symbol.code.as_ref()?)))
    }
}

impl Symbol {
    /// Empty if it has none.
    pub(crate) fn name(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.range.end - self.range.start
    }
}

/// What a user has to store: text and data of ELF, as `llvm-size` counts them, or else the file.
pub fn shipped_bytes(file: &[u8]) -> Result<u64> {
    if !matches!(FileKind::parse(file), Ok(FileKind::Elf32 | FileKind::Elf64)) {
        return Ok(file.len() as u64);
    }
    let file = object::File::parse(file)?;
    let sections = elf::loaded_sections(&file).map(|(_, section)| section);
    Ok(sections.filter(|section| section.kind != Kind::Bss).map(|section| section.bytes).sum())
}

/// Whether `name` is that of a function that pareir or LLVM made of repeated code.
pub(crate) fn is_outlined(name: &str) -> bool {
    name.starts_with("outlined.") || is_machine_outlined(name)
}

/// LLVM makes these after code generation, so no IR knows them.
pub(crate) fn is_machine_outlined(name: &str) -> bool {
    name.starts_with("OUTLINED_FUNCTION_")
}
