//! The records of the module's own block: its target, its comdats and its symbols.

use pareir_ir::{
    Assembly, Const, Context, DllStorage, Global, GlobalKind, Name, ThreadLocal, UnnamedAddr,
};

use super::Written;
use super::numbering::{Numbers, Set, number_in};
use crate::WriteError;
use crate::bitstream::BlockWriter;
use crate::codes::{CODE_MODELS, module};
use crate::packing::pack_align;

/// How many fields a variable's record has at least.
const SHORT_VARIABLE: usize = 8;

struct SymbolWriter<'a> {
    numbers: &'a Numbers<'a>,
    sections: Set<Name>,
    collectors: Set<Name>,
    comdats: Set<Name>,
    /// The offset of each name in the string table.
    offsets: rustc_hash::FxHashMap<Name, u64>,
    strings: Vec<u8>,
}

/// Writes the module's own records, and gives the string table.
pub(super) fn write(out: &mut BlockWriter, numbers: &Numbers) -> Written<Vec<u8>> {
    let cx = numbers.cx;
    let source = numbers.module;
    let target = &numbers.cx[numbers.module.target];
    let mut writer = SymbolWriter {
        numbers,
        sections: numbers.globals().filter_map(|global| global.section).collect(),
        collectors: numbers.globals().filter_map(|global| global.function()?.gc).collect(),
        comdats: source.comdats.iter().map(|&(name, _)| name).collect(),
        offsets: Default::default(),
        strings: Vec::new(),
    };
    let texts = [
        (module::TRIPLE, target.triple_text),
        (module::DATA_LAYOUT, target.layout_text),
        (module::SOURCE_FILENAME, source.source_filename),
    ];
    let texts = (texts.into_iter().filter_map(|(code, text)| Some((code, text?))))
        .chain(writer.sections.iter().map(|&name| (module::SECTION, name)))
        .chain(writer.collectors.iter().map(|&name| (module::COLLECTOR, name)));
    texts.for_each(|(code, text)| out.text(code, &[], &cx[text]));
    source.assembly.iter().for_each(|assembly| write_assembly(out, cx, assembly));
    for &(name, kind) in &source.comdats {
        let [offset, length] = writer.string(Some(name));
        out.record(module::COMDAT, &[offset, length, kind.code()]);
    }
    for global in numbers.globals() {
        let (code, fields) = writer.symbol(global)?;
        out.record(code, &fields);
    }
    Ok(writer.strings)
}

fn write_assembly(out: &mut BlockWriter, cx: &Context, assembly: &Assembly) {
    let mut text = Vec::new();
    for &line in &assembly.lines {
        text.extend(&cx[line]);
        if text.last().is_some_and(|&last| last != b'\n') {
            text.push(b'\n');
        }
    }
    if text.is_empty() {
        return;
    }
    for &(key, value) in &assembly.properties {
        out.text(module::ASSEMBLY_PROPERTY, &[], &[&cx[key], &cx[value]].join(&0));
    }
    out.text(module::ASSEMBLY, &[], &text);
}

/// The position of `name` in `names`, counted from 1, or zero for no name.
fn listed(names: &Set<Name>, name: Option<Name>) -> u64 {
    name.map_or(0, |name| number_in(names, &name) + 1)
}

impl SymbolWriter<'_> {
    fn string(&mut self, name: Option<Name>) -> [u64; 2] {
        let Some(name) = name else { return [0, 0] };
        let text = &self.numbers.cx[name];
        let offset = self.offsets.entry(name).or_insert_with(|| {
            self.strings.extend(text);
            (self.strings.len() - text.len()) as u64
        });
        [*offset, text.len() as u64]
    }

    fn symbol(&mut self, global: &Global) -> Written<(u64, Vec<u64>)> {
        let numbers = self.numbers;
        let cx = self.numbers.cx;
        let constant = |stated: Option<Const>| stated.map_or(0, |stated| numbers.value(stated) + 1);
        let space: u64 =
            cx.address_space(global.pointer_type).expect("a symbol is a pointer").into();
        let linkage = global.linkage.code();
        let visibility = global.visibility.code();
        let align = pack_align(global.align);
        let section = listed(&self.sections, global.section);
        let comdat = listed(&self.comdats, global.comdat);
        let attributes = numbers.attributes.of_symbol(cx, global);
        let thread_local = global.thread_local.map_or(0, ThreadLocal::code);
        let unnamed_addr = global.unnamed_addr.map_or(0, UnnamedAddr::code);
        let storage = global.dll_storage.map_or(0, DllStorage::code);
        let dso_local = global.dso_local.into();
        let name = self.string(global.label.name());
        let partition = self.string(global.partition);

        let mut fields = vec![name[0], name[1], numbers.ty(global.value_type)];
        let code = match &global.kind {
            GlobalKind::Variable(variable) => {
                fields.extend([
                    space << 2 | 2 | u64::from(variable.constant),
                    constant(variable.initializer),
                    linkage,
                    align,
                    section,
                ]);
                fields.extend([
                    visibility,
                    thread_local,
                    unnamed_addr,
                    variable.externally_initialized.into(),
                    storage,
                    comdat,
                ]);
                fields.extend([attributes, dso_local, partition[0], partition[1]]);
                fields.extend([
                    variable.sanitizers.iter().map(|mark| mark.code()).sum(),
                    code_model(cx, variable.code_model)?,
                ]);
                fields.truncate(
                    SHORT_VARIABLE
                        .max(fields.iter().rposition(|&field| field != 0).unwrap_or(0) + 1),
                );
                module::VARIABLE
            }
            GlobalKind::Function(function) => {
                fields.extend([
                    cx[function.signature].convention.0.into(),
                    function.is_declaration.into(),
                    linkage,
                    attributes,
                ]);
                fields.extend([
                    align,
                    section,
                    visibility,
                    listed(&self.collectors, function.gc),
                    unnamed_addr,
                ]);
                fields.extend([
                    constant(function.prologue),
                    storage,
                    comdat,
                    constant(function.prefix),
                    constant(function.personality),
                ]);
                fields.extend([dso_local, space, partition[0], partition[1]]);
                fields.extend(function.preferred_align.map(|align| pack_align(Some(align))));
                module::FUNCTION
            }
            &GlobalKind::Alias(target) => {
                fields.extend([
                    space,
                    numbers.value(target),
                    linkage,
                    visibility,
                    storage,
                    thread_local,
                    unnamed_addr,
                ]);
                fields.extend([dso_local, partition[0], partition[1]]);
                module::ALIAS
            }
            &GlobalKind::IFunc(target) => {
                fields.extend([
                    space,
                    numbers.value(target),
                    linkage,
                    visibility,
                    dso_local,
                    partition[0],
                    partition[1],
                ]);
                module::IFUNC
            }
        };
        Ok((code, fields))
    }
}

fn code_model(cx: &Context, name: Option<Name>) -> Written<u64> {
    let Some(name) = name.map(|name| cx.text(name)) else { return Ok(0) };
    let known = (1..).zip(CODE_MODELS).find(|(_, known)| *known == name);
    known.map(|(code, _)| code).ok_or_else(|| WriteError(format!("the code model `{name}`")))
}
