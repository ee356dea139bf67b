//! Reads a linked ELF file.

mod references;
mod vectors;

use std::ops::Range;

use anyhow::{Result, ensure};
use object::{
    Architecture, File, Object, ObjectKind, ObjectSection, ObjectSymbol, SectionFlags,
    SectionIndex, SectionKind, SymbolKind, elf,
};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::symbols::{self, Label, is_made_up};
use super::{Image, Kind, Processor, Reference, Root, Section, Target, frame_sizes};
use crate::decode::{self, Step};

/// What a mapping symbol says of the bytes from its address on.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Instructions,
    /// Arm's instructions of four bytes, which no Cortex-M has.
    A32,
    Data,
}

/// The symbol table's entries for one section.
#[derive(Default)]
struct Entries<'a> {
    labels: Vec<Label<'a>>,
    mapping: Vec<(u64, Content)>,
}

pub(super) fn read(bytes: &[u8]) -> Result<Image> {
    let file = File::parse(bytes)?;
    ensure!(file.kind() != ObjectKind::Relocatable, "it is not linked yet");
    let processor = processor_of(&file);
    let references = references::read(&file);
    let mut targets = Vec::from_iter(references.iter().filter_map(|(_, target)| target.address()));
    targets.sort_unstable();
    targets.dedup();

    let mut entries = entries_by_section(&file);
    let mut image = Image {
        processor,
        sections: Vec::new(),
        symbols: Vec::new(),
        roots: Vec::new(),
        code_digest: 0,
        debug_base: 0,
    };
    for (raw, section) in loaded_sections(&file) {
        let Entries { labels, mut mapping } = entries.remove(&raw.index()).unwrap_or_default();
        mapping.sort_by_key(|&(address, _)| address);
        let start = raw.address();
        let content = raw.data()?;
        let first_new = image.symbols.len();
        // Its addresses are those of the next section too.
        if raw.kind() != SectionKind::UninitializedTls {
            let range = start..start.saturating_add(section.bytes);
            symbols::cover(&mut image.symbols, image.sections.len(), range, labels, &targets);
        }
        for symbol in &mut image.symbols[first_new..] {
            if let Some(code) = &mut symbol.code {
                code.steps =
                    decode_function(processor, symbol.range.clone(), start, content, &mapping);
            }
        }
        if section.kind == Kind::Code {
            image.code_digest = xxh3_64_with_seed(content, image.code_digest ^ start);
        }
        image.sections.push(section);
    }
    image.symbols.sort_by_key(|symbol| symbol.range.start);

    add_references(&mut image, references);
    for (address, frame_bytes) in frame_sizes::read(&file)? {
        if let Some(code) = image.symbol_at(address).and_then(|id| image.symbols[id].code.as_mut())
        {
            code.frame_bytes = Some(frame_bytes);
        }
    }
    image.roots = roots(&file, &image);
    Ok(image)
}

/// The kinds follow `llvm-size`, which takes all that cannot be written for text.
pub(super) fn loaded_sections<'a, 'f>(
    file: &'f File<'a>,
) -> impl Iterator<Item = (object::Section<'a, 'f>, Section)> {
    file.sections().filter_map(|raw| {
        let SectionFlags::Elf { sh_flags, .. } = raw.flags() else { return None };
        let kind = if !sh_flags.contains(elf::SHF_ALLOC) {
            return None;
        } else if sh_flags.contains(elf::SHF_EXECINSTR) {
            Kind::Code
        } else if !sh_flags.contains(elf::SHF_WRITE) {
            Kind::Constant
        } else if raw.file_range().is_some() {
            Kind::Data
        } else {
            Kind::Bss
        };
        let name = String::from_utf8_lossy(raw.name_bytes().unwrap_or_default()).into_owned();
        let section = Section { name, bytes: raw.size(), kind };
        Some((raw, section))
    })
}

fn processor_of(file: &File<'_>) -> Processor {
    match file.architecture() {
        _ if !file.is_little_endian() => Processor::Other,
        Architecture::X86_64 => Processor::X86 { bits: 64 },
        Architecture::I386 => Processor::X86 { bits: 32 },
        Architecture::Aarch64 => Processor::AArch64,
        Architecture::Arm => Processor::Arm,
        Architecture::Riscv32 => Processor::RiscV { bits: 32 },
        Architecture::Riscv64 => Processor::RiscV { bits: 64 },
        _ => Processor::Other,
    }
}

/// The lowest bit of a Thumb function's address is set.
fn address_of(file: &File<'_>, symbol: &object::Symbol<'_, '_>) -> u64 {
    let is_thumb = file.architecture() == Architecture::Arm && symbol.kind() == SymbolKind::Text;
    symbol.address() & !u64::from(is_thumb)
}

fn entries_by_section<'a>(file: &File<'a>) -> FxHashMap<SectionIndex, Entries<'a>> {
    let mut all = FxHashMap::<SectionIndex, Entries<'a>>::default();
    let table = if file.symbol_table().is_some() { file.symbols() } else { file.dynamic_symbols() };
    for symbol in table {
        let Some(index) = symbol.section_index() else { continue };
        let Ok(name) = symbol.name() else { continue };
        let entries = all.entry(index).or_default();
        let address = address_of(file, &symbol);
        let is_in_code =
            || file.section_by_index(index).is_ok_and(|home| home.kind() == SectionKind::Text);
        let is_function = match (symbol.kind(), name.as_bytes()) {
            (SymbolKind::Unknown, [b'$', letter, ..]) => {
                let content = match letter {
                    b'd' => Content::Data,
                    b'a' => Content::A32,
                    _ => Content::Instructions,
                };
                entries.mapping.push((address, content));
                continue;
            }
            _ if is_made_up(name) => continue,
            (SymbolKind::Text, _) => true,
            (SymbolKind::Data, _) if symbol.size() > 0 => false,
            // Assembly need not say what a label is.
            (SymbolKind::Unknown, _) if symbol.is_global() && is_in_code() => true,
            _ => continue,
        };
        let is_global = symbol.is_global() && !symbol.is_weak();
        entries.labels.push(Label { name, address, bytes: symbol.size(), is_function, is_global });
    }
    all
}

/// `content` is that of the section, which begins at `base`.
fn decode_function(
    processor: Processor,
    range: Range<u64>,
    base: u64,
    content: &[u8],
    mapping: &[(u64, Content)],
) -> Option<Vec<Step>> {
    let next = mapping.partition_point(|&(address, _)| address <= range.start);
    let mut current = next.checked_sub(1).map_or(Content::Instructions, |last| mapping[last].1);
    let changes = mapping[next..].iter().copied().take_while(|&(address, _)| address < range.end);

    let mut steps = Vec::new();
    let mut start = range.start;
    for (end, following) in changes.chain([(range.end, Content::Data)]) {
        let bytes = content.get((start - base) as usize..(end - base) as usize)?;
        match current {
            Content::Instructions => steps.extend(decode::steps(processor, start, bytes)?),
            Content::A32 => return None,
            Content::Data => {}
        }
        (start, current) = (end, following);
    }
    Some(steps)
}

fn add_references(image: &mut Image, references: Vec<(u64, references::Referent)>) {
    for (at, referent) in references {
        let target = match referent {
            references::Referent::Address(address) => image.symbol_at(address).map(Target::Symbol),
            references::Referent::Import(name) => Some(Target::Import(name)),
        };
        if let Some(user) = image.symbol_at(at)
            && let Some(target) = target
        {
            image.symbols[user].references.push(Reference { at, target });
        }
    }
    for symbol in &mut image.symbols {
        symbol.references.sort_by_key(|reference| reference.at);
    }
}

fn roots(file: &File<'_>, image: &Image) -> Vec<(usize, Root)> {
    let mut roots = Vec::new();
    if image.processor == Processor::Arm {
        roots.extend(vectors::read(file, image));
    }
    let entry = image.symbol_at(file.entry()).filter(|&id| image.symbols[id].code.is_some());
    roots.extend(entry.filter(|_| roots.is_empty()).map(|id| (id, Root::Entry)));
    let exports = file.dynamic_symbols().filter(|symbol| symbol.is_definition());
    let exports = exports.filter_map(|symbol| image.symbol_at(symbol.address()));
    roots.extend(exports.map(|id| (id, Root::Export)));
    roots
}
