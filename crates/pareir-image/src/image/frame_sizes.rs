//! The section in which LLVM's back end records the frame of each function.

use std::mem::offset_of;

use anyhow::Result;
use gimli::{EndianSlice, Reader, RunTimeEndian};
use object::elf::{self, FileHeader32, FileHeader64, SectionHeader32};
use object::read::elf::{FileHeader, SectionHeader};
use object::{Endianness, FileKind, Object, ObjectSection};

const SECTION: &str = ".stack_sizes";

/// The address and the frame of each function that has a record.
pub(super) fn read(file: &object::File<'_>) -> Result<Vec<(u64, u64)>> {
    let endian = if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
    let mut frames = Vec::new();
    for section in file.sections().filter(|section| section.name() == Ok(SECTION)) {
        let mut records = EndianSlice::new(section.data()?, endian);
        while !records.is_empty() {
            let address = records.read_address(if file.is_64() { 8 } else { 4 })?;
            frames.push((address, records.read_uleb128()?));
        }
    }
    Ok(frames)
}

/// Marks the records in `object` so that a linker leaves them out. A program is then the same
/// whether or not a report was made of it.
pub fn exclude_frame_sizes(object: &mut [u8]) -> Result<()> {
    let offsets = match FileKind::parse(&*object) {
        Ok(FileKind::Elf32) => offsets_of_flag::<FileHeader32<Endianness>>(object)?,
        Ok(FileKind::Elf64) => offsets_of_flag::<FileHeader64<Endianness>>(object)?,
        _ => Vec::new(),
    };
    offsets.into_iter().for_each(|offset| object[offset] |= EXCLUDE_BIT);
    Ok(())
}

/// `SHF_EXCLUDE` is in the fourth byte of the flags.
const EXCLUDE_BIT: u8 = (elf::SHF_EXCLUDE.0 >> 24) as u8;

fn offsets_of_flag<Elf: FileHeader<Endian = Endianness>>(object: &[u8]) -> Result<Vec<usize>> {
    let header = Elf::parse(object)?;
    let endian = header.endian()?;
    let sections = header.sections(endian, object)?;
    let byte = if header.is_little_endian() { 3 } else { size_of::<Elf::Word>() - 4 };
    let in_header = offset_of!(SectionHeader32<Endianness>, sh_flags) + byte;
    let has_records = |section: &&Elf::SectionHeader| {
        section.sh_type(endian) == elf::SHT_PROGBITS
            && sections.section_name(endian, section) == Ok(SECTION.as_bytes())
    };
    let offset = |section: &Elf::SectionHeader| {
        std::ptr::from_ref(section).addr() - object.as_ptr().addr() + in_header
    };
    Ok(sections.iter().filter(has_records).map(offset).collect())
}
