//! Reads a linked wasm module.

use std::ops::Range;

use anyhow::Result;
use rustc_hash::FxHashMap;
use wasmparser::{
    CustomSectionReader, ExternalKind, FunctionBody, KnownCustom, Linking, Name, Parser, Payload,
    RelocationEntry, RelocationType, SymbolInfo, TypeRef,
};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::symbols::{self, Label, is_made_up};
use super::{Image, Kind, Processor, Reference, Root, Section, Symbol, Target};
use crate::decode::wasm::{self, Callee};

const SECTION_NAMES: [&str; 14] = [
    "custom",
    "type",
    "import",
    "function",
    "table",
    "memory",
    "global",
    "export",
    "start",
    "element",
    "code",
    "data",
    "data count",
    "tag",
];
const CODE_SECTION: u8 = 10;
const DATA_SECTION: u8 = 11;

/// What the sections say, in the module's own numbers.
#[derive(Default)]
struct Module<'a> {
    /// Each with its size and number before it.
    sections: Vec<(Range<u64>, Section)>,
    /// Where the content of each section starts.
    contents: Vec<u64>,
    code_start: u64,
    imported_functions: Vec<&'a str>,
    bodies: Vec<FunctionBody<'a>>,
    /// Where the bytes of each data segment start.
    segments: Vec<u64>,
    /// The segment of zeros, which only a file with relocations has.
    bss: Option<usize>,
    function_names: FxHashMap<u32, &'a str>,
    stack_pointer: u32,
    roots: Vec<(u32, Root)>,
    symbols: Vec<SymbolInfo<'a>>,
    /// Each with the number of the section that it applies to.
    relocations: Vec<(u32, RelocationEntry)>,
}

pub(super) fn read(file: &[u8]) -> Result<Image> {
    let module = Module::read(file)?;
    let references =
        Vec::from_iter(module.relocations.iter().filter_map(|entry| module.reference(entry)));
    let mut targets = Vec::from_iter(references.iter().map(|&(_, target)| target));
    targets.sort_unstable();
    targets.dedup();

    let unnamed = Vec::from_iter(
        module.defined_functions().map(|(index, _)| format!("wasm-function[{index}]")),
    );
    let mut image = Image {
        processor: Processor::Wasm,
        sections: Vec::new(),
        symbols: Vec::new(),
        roots: Vec::new(),
        code_digest: 0,
        debug_base: module.code_start,
    };
    for (number, (range, section)) in module.sections.iter().enumerate() {
        let labels = match section.kind {
            Kind::Code => {
                let code = &file[range.start as usize..range.end as usize];
                image.code_digest = xxh3_64_with_seed(code, range.start);
                module.function_labels(&unnamed)
            }
            Kind::Data => module.data_labels(),
            Kind::Constant | Kind::Bss => Vec::new(),
        };
        symbols::cover(&mut image.symbols, number, range.clone(), labels, &targets);
    }

    for (at, target) in references {
        if let Some(user) = image.symbol_at(at)
            && let Some(target) = image.symbol_at(target)
        {
            image.symbols[user].references.push(Reference { at, target: Target::Symbol(target) });
        }
    }
    for (_, body) in module.defined_functions() {
        let Some(id) = image.symbol_at(body.range().start) else { continue };
        let (steps, imports) =
            wasm::steps(body, module.stack_pointer, |index| module.callee(index))?;
        let symbol = &mut image.symbols[id];
        symbol.code.get_or_insert_default().steps = Some(steps);
        let import =
            |(at, name): (u64, &str)| Reference { at, target: Target::Import(name.to_owned()) };
        symbol.references.extend(imports.into_iter().map(import));
        symbol.references.sort_by_key(|reference| reference.at);
    }
    let root =
        |&(index, root): &(u32, Root)| Some((image.symbol_at(module.address_of(index)?)?, root));
    image.roots = module.roots.iter().filter_map(root).collect();
    image.sections = module.sections.into_iter().map(|(_, section)| section).collect();
    // The linker puts it last.
    if let Some(&start) = module.bss.and_then(|bss| module.segments.get(bss)) {
        let is_data = |symbol: &&mut Symbol| image.sections[symbol.section].kind == Kind::Data;
        for symbol in
            image.symbols.iter_mut().filter(is_data).filter(|symbol| symbol.range.start >= start)
        {
            symbol.section = image.sections.len();
        }
        image.sections.push(Section { name: "bss".to_owned(), bytes: 0, kind: Kind::Bss });
    }
    Ok(image)
}

impl<'a> Module<'a> {
    fn read(file: &'a [u8]) -> Result<Self> {
        let mut this = Self::default();
        for payload in Parser::new(0).parse_all(file) {
            let payload = payload?;
            if let Some((id, content)) = payload.as_section() {
                anyhow::ensure!(content.end <= file.len() as u64, "a section is cut short");
                this.add_section(&payload, id, content);
            }
            match payload {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        let import = import?;
                        this.imported_functions
                            .extend(matches!(import.ty, TypeRef::Func(_)).then_some(import.name));
                    }
                }
                Payload::ExportSection(exports) => {
                    for export in exports {
                        let export = export?;
                        this.roots.extend(
                            (export.kind == ExternalKind::Func)
                                .then_some((export.index, Root::Export)),
                        );
                    }
                }
                Payload::StartSection { func, .. } => this.roots.push((func, Root::Entry)),
                Payload::CodeSectionStart { unchecked_range, .. } => {
                    this.code_start = unchecked_range.start
                }
                Payload::CodeSectionEntry(body) => this.bodies.push(body),
                Payload::DataSection(segments) => {
                    for segment in segments {
                        let segment = segment?;
                        this.segments.push(segment.range.end - segment.data.len() as u64);
                    }
                }
                Payload::CustomSection(section) => this.read_custom(&section)?,
                _ => {}
            }
        }
        Ok(this)
    }

    /// The first section also gets the header of the file.
    fn add_section(&mut self, payload: &Payload<'_>, id: u8, content: Range<u64>) {
        let name = match payload {
            Payload::CustomSection(section) => section.name(),
            _ => SECTION_NAMES.get(usize::from(id)).unwrap_or(&"unknown"),
        };
        let kind = match id {
            CODE_SECTION => Kind::Code,
            DATA_SECTION => Kind::Data,
            _ => Kind::Constant,
        };
        let range = self.sections.last().map_or(0, |(last, _)| last.end)..content.end;
        let section = Section { name: name.to_owned(), bytes: range.end - range.start, kind };
        self.sections.push((range, section));
        self.contents.push(content.start);
    }

    fn read_custom(&mut self, section: &CustomSectionReader<'a>) -> Result<()> {
        match section.as_known() {
            KnownCustom::Name(lists) => {
                for list in lists {
                    match list? {
                        Name::Function(names) => {
                            for naming in names {
                                let naming = naming?;
                                self.function_names.insert(naming.index, naming.name);
                            }
                        }
                        Name::Global(names) => {
                            let mut names = names.into_iter().flatten();
                            let found = names.find(|naming| naming.name == "__stack_pointer");
                            self.stack_pointer = found.map_or(0, |naming| naming.index);
                        }
                        _ => {}
                    }
                }
            }
            KnownCustom::Linking(linking) => {
                for subsection in linking.subsections() {
                    match subsection? {
                        Linking::SymbolTable(symbols) => {
                            self.symbols = symbols.into_iter().collect::<Result<_, _>>()?
                        }
                        Linking::SegmentInfo(segments) => {
                            self.bss = segments
                                .into_iter()
                                .flatten()
                                .position(|segment| segment.name == ".bss");
                        }
                        _ => {}
                    }
                }
            }
            KnownCustom::Reloc(list) if !section.name().starts_with("reloc..debug") => {
                for entry in list.entries() {
                    self.relocations.push((list.section_index(), entry?));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn defined_functions(&self) -> impl Iterator<Item = (u32, &FunctionBody<'a>)> {
        (self.imported_functions.len() as u32..).zip(&self.bodies)
    }

    fn address_of(&self, function: u32) -> Option<u64> {
        let position = (function as usize).checked_sub(self.imported_functions.len())?;
        Some(self.bodies.get(position)?.range().start)
    }

    fn callee(&self, function: u32) -> Callee<'a> {
        let imported = self.imported_functions.get(function as usize).copied();
        self.address_of(function).map_or(Callee::Import(imported.unwrap_or_default()), Callee::At)
    }

    fn function_labels<'s>(&'s self, unnamed: &'s [String]) -> Vec<Label<'s>> {
        let label = |((index, body), unnamed): ((u32, &FunctionBody<'_>), &'s String)| Label {
            name: self.function_names.get(&index).copied().unwrap_or(unnamed),
            address: body.range().start,
            bytes: body.range().end - body.range().start,
            is_function: true,
            is_global: false,
        };
        self.defined_functions().zip(unnamed).map(label).collect()
    }

    fn data_labels(&self) -> Vec<Label<'_>> {
        let labels = self.symbols.iter().filter_map(|symbol| {
            let &SymbolInfo::Data { name, symbol: Some(place), .. } = symbol else { return None };
            let address = self.address_of_symbol(symbol)?;
            let bytes = place.size.into();
            let label = Label { name, address, bytes, is_function: false, is_global: false };
            (bytes > 0 && !is_made_up(name)).then_some(label)
        });
        labels.collect()
    }

    fn address_of_symbol(&self, symbol: &SymbolInfo<'_>) -> Option<u64> {
        match *symbol {
            SymbolInfo::Func { index, .. } => self.address_of(index),
            SymbolInfo::Data { symbol: Some(place), .. } => {
                Some(self.segments.get(place.index as usize)? + u64::from(place.offset))
            }
            _ => None,
        }
    }

    /// The address of the field, and that of what it refers to.
    fn reference(&self, &(section, entry): &(u32, RelocationEntry)) -> Option<(u64, u64)> {
        let symbol = self
            .symbols
            .get(entry.index as usize)
            .filter(|_| entry.ty != RelocationType::TypeIndexLeb)?;
        Some((
            self.contents.get(section as usize)? + u64::from(entry.offset),
            self.address_of_symbol(symbol)?,
        ))
    }
}
