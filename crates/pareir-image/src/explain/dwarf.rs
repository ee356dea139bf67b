//! Reads line tables, inlined calls and tables of origins from DWARF.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use addr2line::{LookupContinuation, LookupResult};
use anyhow::Result;
use gimli::{DwTag, DwoId, Reader as _, RunTimeEndian, SectionId};
use object::{Object, ObjectSection};
use pareir_origins::{Frame, Origins, SYMBOL_ANNOTATION};
use rustc_hash::FxHashMap;

type Reader = gimli::EndianArcSlice<RunTimeEndian>;
type Dwarf = gimli::Dwarf<Reader>;
type Entry = gimli::DebuggingInformationEntry<Reader>;

/// Each with its name and its value.
type Annotations = Vec<(String, String)>;

const TAG_LLVM_ANNOTATION: DwTag = DwTag(0x6000);

pub(super) struct DebugInformation {
    main: Arc<Dwarf>,
    /// The units that `.dwo` and `.dwp` files have.
    split: FxHashMap<DwoId, Arc<Dwarf>>,
    lookup: addr2line::Context<Reader>,
    /// What the addresses in it are counted from.
    base: u64,
}

/// The function that a table is for.
pub(super) enum TableOwner {
    At(u64),
    Named(String),
}

#[derive(Default)]
pub(super) struct OwnedFrame {
    function: String,
    file: String,
    line: u32,
    column: u32,
    discriminator: u32,
}

impl OwnedFrame {
    pub(super) fn borrowed(&self) -> Frame<'_> {
        let &Self { ref function, ref file, line, column, discriminator } = self;
        Frame { function, file, line, column, discriminator, ..Frame::default() }
    }
}

impl DebugInformation {
    pub(super) fn read(file: &[u8], path: &Path, base: u64) -> Result<Self> {
        let file = object::File::parse(file)?;
        let main = Arc::new(Dwarf::load(|id| section(&file, Some(id.name())))?);
        let split = split_units(&main, path)?;
        Ok(Self { lookup: addr2line::Context::from_arc_dwarf(main.clone())?, main, split, base })
    }

    /// The discriminator of each row by its address, or `None` where a sequence of rows ends. The
    /// linker leaves the rows of what it has dropped, so a sequence must `start_in_code`.
    pub(super) fn rows(
        &self,
        starts_in_code: impl Fn(u64) -> bool,
    ) -> Result<BTreeMap<u64, Option<u32>>> {
        let mut all = BTreeMap::new();
        for header in self.main.units() {
            let Some(program) = self.main.unit(header?)?.line_program else { continue };
            let mut rows = program.rows();
            let mut is_live = None;
            while let Some((_, row)) = rows.next_row()? {
                let address = row.address().wrapping_add(self.base);
                match (*is_live.get_or_insert_with(|| starts_in_code(address)), row.end_sequence())
                {
                    (true, false) => _ = all.insert(address, Some(row.discriminator() as u32)),
                    (true, true) => _ = all.entry(address).or_default(),
                    (false, _) => {}
                }
                is_live = is_live.filter(|_| !row.end_sequence());
            }
        }
        Ok(all)
    }

    /// The innermost first.
    pub(super) fn frames_at(&self, address: u64, discriminator: u32) -> Result<Vec<OwnedFrame>> {
        let mut lookup = self.lookup.find_frames(address.wrapping_sub(self.base));
        let mut found = loop {
            match lookup {
                LookupResult::Output(found) => break found?,
                LookupResult::Load { load, continuation } => {
                    lookup = continuation.resume(self.split.get(&load.dwo_id).cloned());
                }
            }
        };
        let mut frames = Vec::new();
        while let Some(addr2line::Frame { function, location, .. }) = found.next()? {
            let location = location.as_ref();
            frames.push(OwnedFrame {
                function: function
                    .map(|function| function.raw_name().map(String::from))
                    .transpose()?
                    .unwrap_or_default(),
                file: location.and_then(|location| location.file).unwrap_or_default().to_owned(),
                line: location.and_then(|location| location.line).unwrap_or(0),
                column: location.and_then(|location| location.column).unwrap_or(0),
                discriminator: if frames.is_empty() { discriminator } else { 0 },
            });
        }
        Ok(frames)
    }

    pub(super) fn tables(&self) -> Result<Vec<(TableOwner, Origins)>> {
        let mut tables = Vec::new();
        for header in self.main.units() {
            let skeleton = self.main.unit(header?)?;
            let Some(dwarf) = skeleton.dwo_id.and_then(|id| self.split.get(&id)) else {
                self.add_tables(skeleton.unit_ref(&self.main), &mut tables)?;
                continue;
            };
            for header in dwarf.units() {
                let mut unit = dwarf.unit(header?)?;
                if unit.dwo_id == skeleton.dwo_id {
                    unit.copy_relocated_attributes(&skeleton);
                    self.add_tables(unit.unit_ref(dwarf), &mut tables)?;
                }
            }
        }
        Ok(tables)
    }

    /// An annotation is a child of what it annotates, and those of one entry follow each other.
    fn add_tables(
        &self,
        unit: gimli::UnitRef<'_, Reader>,
        tables: &mut Vec<(TableOwner, Origins)>,
    ) -> Result<()> {
        let text = |entry: &Entry, name| -> Result<String> {
            let Some(Ok(string)) = entry.attr_value(name).map(|value| unit.attr_string(value))
            else {
                return Ok(String::new());
            };
            Ok(string.to_string_lossy()?.into_owned())
        };
        // The address of each entry that is open, if it has one.
        let mut open: Vec<Option<u64>> = Vec::new();
        let mut lists: Vec<(Option<u64>, Annotations)> = Vec::new();
        let mut is_in_list = false;
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs()? {
            open.truncate(entry.depth() as usize);
            let is_annotation = entry.tag() == TAG_LLVM_ANNOTATION;
            if is_annotation && !is_in_list {
                lists.push((open.last().copied().flatten(), Vec::new()));
            }
            if let Some((_, list)) = lists.last_mut().filter(|_| is_annotation) {
                list.push((
                    text(entry, gimli::DW_AT_name)?,
                    text(entry, gimli::DW_AT_const_value)?,
                ));
            }
            is_in_list = is_annotation;
            let ranges = (entry.tag() == gimli::DW_TAG_subprogram).then(|| unit.die_ranges(entry));
            let first_range = ranges.map(|ranges| ranges?.next()).transpose()?.flatten();
            open.push(first_range.map(|range| range.begin));
        }
        for (address, list) in lists {
            let name = list.iter().find(|(name, _)| name == SYMBOL_ANNOTATION);
            let named = name.map(|(_, symbol)| TableOwner::Named(symbol.clone()));
            let owner =
                named.or(address.map(|address| TableOwner::At(address.wrapping_add(self.base))));
            tables.extend(owner.zip(Origins::from_annotations(&list)));
        }
        Ok(())
    }
}

/// Empty if the file has none of that `name`.
fn section(file: &object::File<'_>, name: Option<&str>) -> Result<Reader> {
    let found = name.and_then(|name| file.section_by_name(name));
    let bytes = found.map(|section| section.uncompressed_data()).transpose()?.unwrap_or_default();
    let endian = if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
    Ok(Reader::new(bytes.into(), endian))
}

/// A unit whose file is missing is left with the lines that the program itself has.
fn split_units(main: &Dwarf, program: &Path) -> Result<FxHashMap<DwoId, Arc<Dwarf>>> {
    let package = match fs::read(program.with_added_extension("dwp")) {
        Ok(bytes) => {
            let file = object::File::parse(&*bytes)?;
            Some(gimli::DwarfPackage::load(
                |id: SectionId| section(&file, id.dwo_name()),
                section(&file, None)?,
            )?)
        }
        Err(_) => None,
    };
    let mut units = FxHashMap::default();
    for header in main.units() {
        let unit = main.unit(header?)?;
        let Some(name) = unit.dwo_name()? else { continue };
        let Some(id) = unit.dwo_id else { continue };
        if let Some(dwarf) =
            package.as_ref().map(|package| package.find_cu(id, main)).transpose()?.flatten()
        {
            units.insert(id, Arc::new(dwarf));
            continue;
        }
        let folder = unit
            .comp_dir
            .as_ref()
            .map(|folder| folder.to_string_lossy())
            .transpose()?
            .unwrap_or_default();
        let path = Path::new(&*folder).join(&*main.attr_string(&unit, name)?.to_string_lossy()?);
        if let Ok(bytes) = fs::read(path) {
            let file = object::File::parse(&*bytes)?;
            let mut dwarf = Dwarf::load(|id| section(&file, id.dwo_name()))?;
            dwarf.make_dwo(main);
            units.insert(id, Arc::new(dwarf));
        }
    }
    Ok(units)
}
