//! Reads what refers to what, from the relocations that `--emit-relocs` has left.

use object::{
    Architecture, File, Object, ObjectSection, ObjectSymbol, Relocation, RelocationFlags,
    RelocationKind, RelocationTarget, Section, SymbolKind, elf,
};

use super::{address_of, loaded_sections};
use crate::image::Kind;

/// These have an entry for each function, and keep none alive.
const UNWIND_TABLES: [&str; 2] = [".eh_frame", ".ARM.exidx"];

pub(super) enum Referent {
    Address(u64),
    Import(String),
}

impl Referent {
    pub(super) fn address(&self) -> Option<u64> {
        match *self {
            Self::Address(address) => Some(address),
            Self::Import(_) => None,
        }
    }
}

/// Each with the address of the field that holds it.
pub(super) fn read(file: &File<'_>) -> Vec<(u64, Referent)> {
    let mut references = Vec::new();
    for (raw, section) in loaded_sections(file) {
        if UNWIND_TABLES.iter().any(|table| section.name.starts_with(table)) {
            continue;
        }
        let is_code = section.kind == Kind::Code;
        let with_referent =
            |(at, relocation)| Some((at, referent(file, &raw, is_code, at, &relocation)?));
        references.extend(raw.relocations().filter_map(with_referent));
    }
    references
}

fn referent(
    file: &File<'_>,
    section: &Section<'_, '_>,
    is_in_code: bool,
    at: u64,
    relocation: &Relocation,
) -> Option<Referent> {
    let RelocationTarget::Symbol(index) = relocation.target() else { return None };
    let symbol = file.symbol_by_index(index).ok()?;
    if symbol.is_undefined() {
        // A weak symbol that nothing defines is tested and then skipped.
        let name = symbol.name().ok().filter(|name| !name.is_empty() && !symbol.is_weak())?;
        return Some(Referent::Import(name.split('@').next()?.to_owned()));
    }
    symbol.section_index()?;
    match symbol.kind() {
        SymbolKind::Section => {}
        SymbolKind::Tls => return None,
        _ => return Some(Referent::Address(address_of(file, &symbol))),
    }

    // A local symbol has become its section and an offset.
    let is_relative =
        matches!(relocation.kind(), RelocationKind::Relative | RelocationKind::PltRelative);
    if relocation.has_implicit_addend() {
        // The linker has overwritten the offset with the result.
        let word = u32::from_le_bytes(*section.data_range(at, 4).ok()??.first_chunk()?);
        let is_address = relocation.kind() == RelocationKind::Absolute
            || relocation.flags() == (RelocationFlags::Elf { r_type: elf::R_ARM_TARGET1 });
        return is_address.then_some(Referent::Address(word.into()));
    }
    let address = match (file.architecture(), is_relative, is_in_code) {
        // x86 counts from the end of the instruction.
        (Architecture::X86_64, true, true) => symbol.address().wrapping_add(4),
        // An entry of a jump table counts from the table, and leads back into its user.
        (Architecture::X86_64, true, false) => return None,
        _ => symbol.address(),
    };
    Some(Referent::Address(address.wrapping_add_signed(relocation.addend())))
}
