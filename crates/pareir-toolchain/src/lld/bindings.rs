//! Changes symbol tables in place.
//!
//! In the last link, a weak definition in one of our objects has to win over the weak stub that
//! comes before it. So it is made strong in the object, and weak again in the output.

use std::mem::{offset_of, size_of};
use std::ops::Range;

use anyhow::{Context, Result};
use object::elf::{self, FileHeader32, FileHeader64, SectionHeader32, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{Endian, Endianness, FileKind};
use wasmparser::{KnownCustom, Linking, Parser, Payload, SymbolFlags, SymbolInfo};

/// A definition that is not local.
pub(super) struct Definition {
    pub(super) name: Vec<u8>,
    pub(super) is_weak: bool,
    /// The byte of the file that holds the binding.
    offset: usize,
    /// The bits in which a weak and a strong binding differ.
    weakness_bits: u8,
}

impl Definition {
    /// Makes a weak definition strong, or a strong one weak.
    pub(super) fn flip(&self, file: &mut [u8]) {
        file[self.offset] ^= self.weakness_bits;
    }
}

/// The definitions in all symbol tables of `file`. A raw image has none.
pub(super) fn definitions(file: &[u8]) -> Result<Vec<Definition>> {
    match FileKind::parse(file) {
        Ok(FileKind::Elf32) => elf_definitions::<FileHeader32<Endianness>>(file),
        Ok(FileKind::Elf64) => elf_definitions::<FileHeader64<Endianness>>(file),
        Ok(FileKind::Wasm) => wasm_definitions(file),
        _ => Ok(Vec::new()),
    }
}

fn elf_definitions<Elf: FileHeader<Endian = Endianness>>(file: &[u8]) -> Result<Vec<Definition>> {
    let header = Elf::parse(file)?;
    let endian = header.endian()?;
    let sections = header.sections(endian, file)?;
    let binding_offset = if header.is_type_64() {
        offset_of!(elf::Sym64<Endianness>, st_info)
    } else {
        offset_of!(elf::Sym32<Endianness>, st_info)
    };

    let mut definitions = Vec::new();
    for kind in [elf::SHT_SYMTAB, elf::SHT_DYNSYM] {
        let table = sections.symbols(endian, file, kind)?;
        for symbol in table.iter() {
            if symbol.is_weak() || symbol.st_bind() == elf::STB_GLOBAL {
                if symbol.is_undefined(endian) {
                    continue;
                }
                definitions.push(Definition {
                    name: table.symbol_name(endian, symbol)?.to_vec(),
                    is_weak: symbol.is_weak(),
                    offset: offset_in(file, symbol) + binding_offset,
                    weakness_bits: (elf::STB_WEAK.0 ^ elf::STB_GLOBAL.0) << 4,
                });
            }
        }
    }
    Ok(definitions)
}

fn wasm_definitions(file: &[u8]) -> Result<Vec<Definition>> {
    let mut definitions = Vec::new();
    for payload in Parser::new(0).parse_all(file) {
        let Payload::CustomSection(section) = payload? else { continue };
        let KnownCustom::Linking(linking) = section.as_known() else { continue };
        for subsection in linking.subsections() {
            let Linking::SymbolTable(symbols) = subsection? else { continue };
            for entry in symbols.into_iter_with_offsets() {
                let (offset, symbol) = entry?;
                definitions.extend(wasm_definition(offset as usize, symbol));
            }
        }
    }
    Ok(definitions)
}

fn wasm_definition(offset: usize, symbol: SymbolInfo<'_>) -> Option<Definition> {
    let (flags, name) = match symbol {
        SymbolInfo::Func { flags, name, .. }
        | SymbolInfo::Global { flags, name, .. }
        | SymbolInfo::Event { flags, name, .. }
        | SymbolInfo::Table { flags, name, .. } => (flags, name?),
        SymbolInfo::Data { flags, name, .. } => (flags, name),
        SymbolInfo::Section { .. } => return None,
    };
    let is_wanted = !flags.intersects(SymbolFlags::UNDEFINED | SymbolFlags::BINDING_LOCAL);
    is_wanted.then(|| Definition {
        name: name.into(),
        is_weak: flags.contains(SymbolFlags::BINDING_WEAK),
        // The flags follow one byte for the kind.
        offset: offset + 1,
        weakness_bits: SymbolFlags::BINDING_WEAK.bits() as u8,
    })
}

/// Takes the local symbols whose names end in `suffix` out of an ELF file's symbol table, so that
/// debuggers and profilers never show one. Returns whether there were any.
pub(super) fn remove_locals(file: &mut [u8], suffix: &str) -> Result<bool> {
    let table = match FileKind::parse(&*file) {
        Ok(FileKind::Elf32) => shorter_table::<FileHeader32<Endianness>>(file, suffix)?,
        Ok(FileKind::Elf64) => shorter_table::<FileHeader64<Endianness>>(file, suffix)?,
        _ => None,
    };
    let Some(table) = table else { return Ok(false) };
    file[table.old_range.clone()].fill(0);
    file[table.old_range.start..][..table.symbols.len()].copy_from_slice(&table.symbols);
    for (offset, bytes) in table.header_fields {
        file[offset..][..bytes.len()].copy_from_slice(&bytes);
    }
    Ok(true)
}

struct ShorterTable {
    old_range: Range<usize>,
    symbols: Vec<u8>,
    /// The new size and number of locals, each with its offset in the file.
    header_fields: [(usize, Vec<u8>); 2],
}

fn shorter_table<Elf: FileHeader<Endian = Endianness>>(
    file: &[u8],
    suffix: &str,
) -> Result<Option<ShorterTable>> {
    let header = Elf::parse(file)?;
    let endian = header.endian()?;
    let sections = header.sections(endian, file)?;
    let table = sections.symbols(endian, file, elf::SHT_SYMTAB)?;
    // Relocations, as under `--emit-relocs`, name symbols by their position.
    let refers_to_table =
        |section: &Elf::SectionHeader| section.sh_link(endian) as usize == table.section().0;
    if table.is_empty() || sections.iter().any(refers_to_table) {
        return Ok(None);
    }

    let mut symbols = Vec::new();
    let mut removed_count = 0;
    for symbol in table.iter() {
        if symbol.is_local() && table.symbol_name(endian, symbol)?.ends_with(suffix.as_bytes()) {
            removed_count += 1;
        } else {
            symbols.extend_from_slice(object::pod::bytes_of(symbol));
        }
    }

    let section = sections.section(table.section())?;
    let local_count = section.sh_info(endian).checked_sub(removed_count);
    let local_count = endian.write_u32(local_count.context("a local follows a global")?).to_vec();
    let section_offset = offset_in(file, section);
    let header_fields = if header.is_type_64() {
        let size = endian.write_u64(symbols.len() as u64).to_vec();
        [
            (section_offset + offset_of!(SectionHeader64<Endianness>, sh_size), size),
            (section_offset + offset_of!(SectionHeader64<Endianness>, sh_info), local_count),
        ]
    } else {
        let size = endian.write_u32(symbols.len() as u32).to_vec();
        [
            (section_offset + offset_of!(SectionHeader32<Endianness>, sh_size), size),
            (section_offset + offset_of!(SectionHeader32<Endianness>, sh_info), local_count),
        ]
    };
    let start = offset_in(file, &table.symbols()[0]);
    let old_range = start..start + table.len() * size_of::<Elf::Sym>();
    Ok((removed_count > 0).then_some(ShorterTable { old_range, symbols, header_fields }))
}

fn offset_in<Part>(file: &[u8], part: &Part) -> usize {
    std::ptr::from_ref(part).addr() - file.as_ptr().addr()
}
