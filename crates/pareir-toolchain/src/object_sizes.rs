//! Reads from an object file how much it adds to a program.

use anyhow::Result;
use object::{Object, ObjectSection, ObjectSymbol, Section, SectionFlags, SectionKind, SymbolKind};
use rustc_hash::FxHashMap;

/// The sizes in one object file.
#[derive(Debug)]
pub struct ObjectSizes {
    /// Code, data and unwind tables together.
    pub bytes: u64,
    /// The bytes of each function and its jump tables, where the object's format records them.
    pub functions: FxHashMap<String, u64>,
}

impl ObjectSizes {
    pub fn read(object: &[u8]) -> Result<Self> {
        let file = object::File::parse(object)?;
        let sections = file.sections().filter(is_in_the_program);
        let bytes = sections.map(|section| section.size()).sum();
        let mut functions = FxHashMap::default();
        for symbol in file.symbols() {
            if symbol.kind() == SymbolKind::Text
                && symbol.size() > 0
                && let Ok(name) = symbol.name()
            {
                functions.insert(name.to_owned(), symbol.size());
            }
        }
        for section in file.sections() {
            let owner = section.name().ok().and_then(|name| name.strip_prefix(".rodata."));
            if let Some(bytes) = owner.and_then(|name| functions.get_mut(name)) {
                *bytes += section.size();
            }
        }
        Ok(Self { bytes, functions })
    }
}

/// The code, data and unwind tables that `object` adds to a program, one after the other.
pub fn loaded_content(object: &[u8]) -> Result<Vec<u8>> {
    let file = object::File::parse(object)?;
    let mut content = Vec::new();
    for section in file.sections().filter(is_in_the_program) {
        content.extend_from_slice(section.data()?);
    }
    Ok(content)
}

fn is_in_the_program(section: &Section<'_, '_>) -> bool {
    use SectionKind::{Data, ReadOnlyData, ReadOnlyDataWithRel, ReadOnlyString, Text, Tls};
    let kind = section.kind();
    if kind.is_bss() {
        return false;
    }
    if let SectionFlags::Elf { sh_flags, .. } = section.flags() {
        return sh_flags.contains(object::elf::SHF_ALLOC);
    }
    matches!(kind, Text | Data | ReadOnlyData | ReadOnlyDataWithRel | ReadOnlyString | Tls)
}
