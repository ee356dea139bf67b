//! Variables, the headers of functions, aliases, and comdats.

use pareir_ir::{
    CallingConvention, ComdatKind, Context, DllStorage, Function, Global, GlobalId, GlobalKind,
    Label, Linkage, Module, Name, SanitizerMark, ThreadLocal, Type, UnnamedAddr, Variable,
    Visibility,
};
use rustc_hash::FxHashSet;

use super::constants::Known;
use super::file::ModuleContents;
use super::tables::Tables;
use crate::bitstream::Record;
use crate::codes::{CODE_MODELS, FUNCTION_ATTRIBUTES, module};
use crate::error::{Decoded, entry, require, unknown};
use crate::packing::unpack_align;

/// The constants of a symbol, which are read after it. Each is its number plus one, or zero.
pub(super) struct Link {
    symbol: GlobalId,
    constants: [u64; 3],
    offset: usize,
}

struct SymbolReader<'a> {
    tables: &'a Tables<'a>,
    strings: &'a [u8],
    sections: Vec<Name>,
    collectors: Vec<Name>,
    comdats: Vec<Name>,
    unnamed: u32,
}

pub(super) fn read(
    tables: &Tables,
    contents: &ModuleContents,
    strings: &[u8],
    module: &mut Module,
) -> Decoded<Vec<Link>> {
    let mut reader = SymbolReader {
        tables,
        strings,
        sections: Vec::new(),
        collectors: Vec::new(),
        comdats: Vec::new(),
        unnamed: 0,
    };
    let cx = tables.cx;
    let mut links = Vec::new();
    let mut labels = FxHashSet::default();
    contents.each_record(|mut record| {
        match record.code {
            module::SECTION => reader.sections.push(cx.name(record.text())),
            module::COLLECTOR => reader.collectors.push(cx.name(record.text())),
            module::COMDAT => {
                let name = reader.string(&mut record)?.unwrap_or_else(|| cx.name(""));
                module.comdats.push((name, record.coded("kind of comdat", ComdatKind::from_code)?));
                reader.comdats.push(name);
            }
            module::VARIABLE | module::FUNCTION | module::ALIAS | module::IFUNC => {
                let (global, constants) = reader.symbol(record)?;
                require(labels.insert(global.label), "two symbols have one name")?;
                links.push(Link {
                    symbol: module.globals.alloc(global),
                    constants,
                    offset: record.offset,
                });
            }
            module::VERSION | module::TRIPLE | module::DATA_LAYOUT => {}
            module::ASSEMBLY | module::ASSEMBLY_PROPERTY => {}
            // An index of the symbols' `!guid` attachments, for readers that skip metadata.
            module::GUIDS => {}
            module::SOURCE_FILENAME | module::NAMES_OFFSET | module::HASH => {}
            code => return Err(unknown("record of a module", code)),
        }
        Ok(())
    })?;
    Ok(links)
}

/// Decodes a field in which zero stands for none.
fn optional<T>(
    record: &mut Record,
    what: &str,
    decode: impl Fn(u64) -> Option<T>,
) -> Decoded<Option<T>> {
    match record.or_zero() {
        0 => Ok(None),
        code => decode(code).map(Some).ok_or_else(|| unknown(what, code)),
    }
}

fn listed(record: &mut Record, what: &str, names: &[Name]) -> Decoded<Option<Name>> {
    let Some(index) = record.or_zero().checked_sub(1) else { return Ok(None) };
    Ok(Some(*entry(names, index, what)?))
}

fn visibility(record: &mut Record) -> Decoded<Visibility> {
    Ok(optional(record, "visibility", Visibility::from_code)?.unwrap_or(Visibility::Default))
}

impl SymbolReader<'_> {
    /// Reads a name from the string table. Gives `None` if the name is empty.
    fn string(&self, record: &mut Record) -> Decoded<Option<Name>> {
        let [start, length] = [record.or_zero(), record.or_zero()].map(|word| word as usize);
        let text = self.strings.get(start..start.saturating_add(length));
        let text = text.ok_or("a name lies outside the table of strings")?;
        Ok((!text.is_empty()).then(|| self.tables.cx.name(text)))
    }

    fn symbol(&mut self, mut record: Record) -> Decoded<(Global, [u64; 3])> {
        let name = self.string(&mut record)?;
        let label = name.map_or(Label::Number(self.unnamed), Label::Name);
        self.unnamed += u32::from(name.is_none());
        let ty = self.tables.ty(&mut record)?;
        // The kind and the type of the address are filled in below.
        let mut global =
            Global::new(label, ty, ty, GlobalKind::Alias(self.tables.cx.poison(Type::PTR)));
        let (space, constants) = match record.code {
            module::VARIABLE => self.variable(&mut record, &mut global)?,
            module::FUNCTION => self.function(&mut record, &mut global)?,
            _ => self.alias(&mut record, &mut global)?,
        };
        record.finish()?;
        let cx = self.tables.cx;
        let space = u32::try_from(space).map_err(|_| unknown("address space", space))?;
        global.pointer_type = cx[self.tables.target].pointer_to(cx, ty, space);
        // Text leaves out `dso_local` where linkage or visibility implies it.
        global.dso_local &= !global.linkage.is_local()
            && (global.visibility == Visibility::Default || global.linkage == Linkage::ExternWeak);
        Ok((global, constants))
    }

    fn variable(&self, record: &mut Record, global: &mut Global) -> Decoded<(u64, [u64; 3])> {
        let cx = self.tables.cx;
        let bits = record.number()?;
        let initializer = record.number()?;
        require(
            bits & 2 != 0 && cx[global.value_type].can_be_member(),
            "a variable cannot have this type",
        )?;
        global.linkage = record.coded("linkage", Linkage::from_code)?;
        global.align = unpack_align(record.number()?)?;
        global.section = listed(record, "section", &self.sections)?;
        global.visibility = visibility(record)?;
        global.thread_local = optional(record, "thread-local model", ThreadLocal::from_code)?;
        global.unnamed_addr = optional(record, "kind of address", UnnamedAddr::from_code)?;
        let externally_initialized = record.or_zero() != 0;
        global.dll_storage = optional(record, "storage class", DllStorage::from_code)?;
        global.comdat = listed(record, "comdat", &self.comdats)?;
        let attributes =
            entry(&self.tables.attribute_lists, record.or_zero(), "list of attributes")?;
        global.dso_local = record.or_zero() != 0;
        global.partition = self.string(record)?;
        let marks = record.or_zero();
        let model = |code: u64| CODE_MODELS.get(code as usize - 1).map(|name| cx.name(name));
        global.kind = GlobalKind::Variable(Variable {
            constant: bits & 1 != 0,
            externally_initialized,
            initializer: None,
            code_model: optional(record, "code model", model)?,
            sanitizers: SanitizerMark::ALL
                .iter()
                .copied()
                .filter(|sanitizer| marks & sanitizer.code() != 0)
                .collect(),
            attributes: attributes.at(FUNCTION_ATTRIBUTES),
        });
        Ok((bits >> 2, [initializer, 0, 0]))
    }

    fn function(&self, record: &mut Record, global: &mut Global) -> Decoded<(u64, [u64; 3])> {
        let cx = self.tables.cx;
        let ty = global.value_type;
        let params = cx.function_type(ty).ok_or("a function needs a function type")?.params.len();
        let convention = CallingConvention(record.small()?);
        let is_declaration = record.number()? != 0;
        global.linkage = record.coded("linkage", Linkage::from_code)?;
        let attributes =
            entry(&self.tables.attribute_lists, record.number()?, "list of attributes")?;
        let signature = cx.intern(&attributes.signature(ty, convention, params));
        global.align = unpack_align(record.number()?)?;
        global.section = listed(record, "section", &self.sections)?;
        global.visibility = visibility(record)?;
        let gc = listed(record, "collector", &self.collectors)?;
        global.unnamed_addr = optional(record, "kind of address", UnnamedAddr::from_code)?;
        let prologue = record.or_zero();
        global.dll_storage = optional(record, "storage class", DllStorage::from_code)?;
        global.comdat = listed(record, "comdat", &self.comdats)?;
        let prefix = record.or_zero();
        let personality = record.or_zero();
        global.dso_local = record.or_zero() != 0;
        let space = record.optional().unwrap_or(cx[self.tables.target].layout.program_space.into());
        global.partition = self.string(record)?;
        global.kind = GlobalKind::Function(Function {
            preferred_align: unpack_align(record.or_zero())?,
            gc,
            is_declaration,
            ..Function::declaration(signature)
        });
        Ok((space, [prefix, prologue, personality]))
    }

    fn alias(&self, record: &mut Record, global: &mut Global) -> Decoded<(u64, [u64; 3])> {
        let space = record.number()?;
        let target = record.small::<u32>()?;
        global.linkage = record.coded("linkage", Linkage::from_code)?;
        global.visibility = visibility(record)?;
        if record.code == module::ALIAS {
            global.dll_storage = optional(record, "storage class", DllStorage::from_code)?;
            global.thread_local = optional(record, "thread-local model", ThreadLocal::from_code)?;
            global.unnamed_addr = optional(record, "kind of address", UnnamedAddr::from_code)?;
        } else {
            global.kind = GlobalKind::IFunc(self.tables.cx.poison(Type::PTR));
        }
        global.dso_local = record.or_zero() != 0;
        global.partition = self.string(record)?;
        Ok((space, [u64::from(target) + 1, 0, 0]))
    }
}

impl Link {
    pub(super) fn resolve(self, cx: &Context, values: &[Known], module: &mut Module) -> Decoded {
        let constant = |index: usize| {
            let Some(number) = self.constants[index].checked_sub(1) else {
                return Decoded::Ok(None);
            };
            Ok(Some(entry(values, number, "constant")?.constant))
        };
        let global = &mut module.globals[self.symbol];
        let mut resolve = || match &mut global.kind {
            GlobalKind::Function(function) => {
                function.prefix = constant(0)?;
                function.prologue = constant(1)?;
                function.personality = constant(2)?;
                Decoded::Ok(())
            }
            GlobalKind::Variable(variable) => {
                variable.initializer = constant(0)?;
                let fits = variable
                    .initializer
                    .is_none_or(|initializer| cx[initializer].ty == global.value_type);
                require(fits, "a variable's initializer has another type")
            }
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                let pointer =
                    constant(0)?.filter(|&pointer| cx.address_space(cx[pointer].ty).is_some());
                *target = pointer.ok_or("an alias or ifunc must refer to a pointer")?;
                Ok(())
            }
        };
        resolve().map_err(|fault| fault.at(self.offset))
    }
}
