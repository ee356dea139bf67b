//! Makes the stubs that stand in for bitcode in the last link: the same symbols, and no code.
//!
//! ```llvm
//! ; main.o, from the compiler          ; its stub
//! define i32 @main() { ... }           define weak void @main() { unreachable }
//! define i32 @inlined() { ... }
//! declare i32 @puts(ptr)               declare void @puts()
//! ```
//!
//! The partitions' objects define `main`, and replace the stub's weak definition. They no longer
//! define `inlined`, so its stub would end up in the program, and is left out.

use std::fmt::Write;

use anyhow::{Result, anyhow};
use pareir_ir::{
    Align, ComdatKind, Context, Global, Linkage, Metadata, Module, Name, Target, Visibility,
};
use pareir_link::{is_emitted, linker_name};
use pareir_toolchain::lld::{BitcodeInput, STUB_SUFFIX};
use rayon::prelude::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};
use rustc_hash::{FxHashMap, FxHashSet};

use super::jobs::encode;

/// What lld sees of one input.
pub(super) struct Interface {
    target: Target,
    symbols: Vec<Symbol>,
    /// From `#pragma comment(lib, ...)`.
    libraries: Vec<Name>,
}

#[derive(Clone, Copy)]
struct Symbol {
    name: Name,
    role: Role,
    prevails: bool,
    is_function: bool,
    is_thread_local: bool,
    visibility: Visibility,
    comdat: Option<Name>,
    /// The alignment of a common symbol.
    common_align: Option<Align>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Definition,
    Reference,
    WeakReference,
}

impl Interface {
    pub(super) fn of(cx: &Context, input: &BitcodeInput, modules: &[Module]) -> Self {
        let mut known = FxHashMap::<Name, Symbol>::default();
        let mut libraries = Vec::new();
        for module in modules {
            let shared =
                module.comdats.iter().filter(|(_, kind)| *kind != ComdatKind::NoDeduplicate);
            let shared_comdats = FxHashSet::from_iter(shared.map(|&(name, _)| name));
            for (_, global) in module.symbols() {
                let Some(name) = linker_name(cx, global) else { continue };
                let comdat = global.comdat.filter(|comdat| shared_comdats.contains(comdat));
                let symbol = Symbol::new(cx, name, global, comdat);
                if symbol.role == Role::Definition || !known.contains_key(&name) {
                    known.insert(name, symbol);
                }
            }
            libraries.extend(dependent_libraries(cx, module));
        }

        let prevailing = input.symbols.iter().filter(|symbol| symbol.prevails);
        let prevailing = FxHashMap::from_iter(prevailing.map(|symbol| (&symbol.name, symbol)));
        let mut seen = FxHashSet::default();
        let mut symbols = Vec::new();
        for listed in input.symbols.iter().filter(|listed| seen.insert(&listed.name)) {
            let name = cx.name(&listed.name);
            let known = known.get(&name).copied();
            let Some(resolved) = prevailing.get(&listed.name) else {
                // What only assembly refers to, the objects refer to as well.
                symbols.extend(known);
                continue;
            };
            let mut symbol = known.unwrap_or_else(|| Symbol::of_assembly(name));
            symbol.role = Role::Definition;
            symbol.prevails = true;
            if resolved.is_excluded {
                symbol.visibility = Visibility::Hidden;
            }
            symbols.push(symbol);
        }
        Self { target: modules[0].target, symbols, libraries }
    }
}

impl Symbol {
    fn new(cx: &Context, name: Name, global: &Global, comdat: Option<Name>) -> Self {
        let role = match global.linkage {
            _ if is_emitted(global) => Role::Definition,
            Linkage::ExternWeak => Role::WeakReference,
            _ => Role::Reference,
        };
        Self {
            name,
            role,
            prevails: false,
            is_function: cx.function_type(global.value_type).is_some(),
            is_thread_local: global.thread_local.is_some(),
            visibility: global.visibility,
            comdat,
            common_align: global.align.filter(|_| global.linkage == Linkage::Common),
        }
    }

    fn of_assembly(name: Name) -> Self {
        Self {
            name,
            role: Role::Definition,
            prevails: true,
            is_function: true,
            is_thread_local: false,
            visibility: Visibility::Default,
            comdat: None,
            common_align: None,
        }
    }
}

fn dependent_libraries(cx: &Context, module: &Module) -> Vec<Name> {
    let lists = module.named_metadata.iter();
    let lists = lists.filter(|&&(name, _)| &cx[name] == b"llvm.dependent-libraries");
    let library_in = |&entry: &Metadata| match module.nodes.get(cx, entry)?.operands().next()? {
        Metadata::String(library) => Some(library),
        _ => None,
    };
    lists.flat_map(|(_, entries)| entries).filter_map(library_in).collect()
}

pub(super) struct Stubs<'a> {
    cx: &'a Context,
    interfaces: &'a [Interface],
    /// The names whose definition lld took from bitcode.
    prevailing: FxHashSet<Name>,
    /// Those of `prevailing` that the objects do not define.
    gone: FxHashSet<Name>,
    /// Those of `gone` by which lld takes a lazy input. They stay, under another name.
    renamed: FxHashSet<Name>,
    /// One definition of each lazy input.
    anchors: Vec<Symbol>,
}

impl<'a> Stubs<'a> {
    /// `defined` has the names that the objects define.
    pub(super) fn new(
        cx: &'a Context,
        inputs: &[BitcodeInput],
        interfaces: &'a [Interface],
        defined: &FxHashSet<Name>,
    ) -> Self {
        let symbols = || interfaces.iter().flat_map(|interface| &interface.symbols);
        let prevailing = symbols().filter(|symbol| symbol.prevails).map(|symbol| symbol.name);
        let prevailing = FxHashSet::from_iter(prevailing);
        let gone = FxHashSet::from_iter(prevailing.difference(defined).copied());
        let references = symbols().filter(|symbol| symbol.role == Role::Reference);
        let referenced = FxHashSet::from_iter(references.map(|symbol| symbol.name));

        let mut renamed = FxHashSet::default();
        let mut anchors = Vec::new();
        for (_, lazy) in inputs.iter().zip(interfaces).filter(|(input, _)| input.is_lazy) {
            let anchor = lazy.symbols.iter().find(|symbol| symbol.prevails);
            anchors.extend(anchor);
            let definitions = lazy.symbols.iter().filter(|symbol| symbol.role == Role::Definition);
            let wanted = definitions.filter(|symbol| referenced.contains(&symbol.name));
            let names = wanted.chain(anchor).map(|symbol| symbol.name);
            renamed.extend(names.filter(|name| gone.contains(name)));
        }
        Self { cx, interfaces, prevailing, gone, renamed, anchors }
    }

    pub(super) fn for_inputs(&self) -> Result<Vec<Vec<u8>>> {
        let _span = tracing::info_span!("stubs").entered();
        let stub_for = |interface: &Interface| {
            let mut text = self.header(interface.target);
            self.write_symbols(&mut text, &interface.symbols);
            let libraries = interface
                .libraries
                .iter()
                .map(|&library| format!("!{{!{}}}", quoted(&self.cx[library])));
            write_list(&mut text, "llvm.dependent-libraries", libraries);
            self.assemble(&text)
        };
        self.interfaces.par_iter().with_max_len(1).map(stub_for).collect()
    }

    /// LLVM makes an empty object of the stubs, and lld holds what that object says about the
    /// processor and the ABI against the others. So this stub says what `program` does.
    pub(super) fn last(&self, program: &Module) -> Result<Vec<u8>> {
        let cx = self.cx;
        let mut text = self.header(program.target);
        let references =
            self.anchors.iter().map(|&anchor| Symbol { role: Role::Reference, ..anchor });
        self.write_symbols(&mut text, &Vec::from_iter(references));
        let flags = program.flags(cx).filter_map(|(key, value)| {
            let value = match value {
                Metadata::String(string) => format!("!{}", quoted(&cx[string])),
                Metadata::Const(number) => {
                    format!("i{} {}", cx.int_bits(cx[number].ty)?, cx.signed_value(number)?)
                }
                _ => return None,
            };
            Some(format!("!{{i32 1, !{}, {value}}}", quoted(key)))
        });
        write_list(&mut text, "llvm.module.flags", flags);
        if cx[program.target].triple.architecture.is_wasm() {
            write_wasm_features(cx, &mut text, program);
        }
        self.assemble(&text)
    }

    fn header(&self, target: Target) -> String {
        let text_of = |name: Option<Name>| quoted(name.map_or(&[], |name| &self.cx[name]));
        let layout = text_of(self.cx[target].layout_text);
        let triple = text_of(self.cx[target].triple_text);
        format!("target datalayout = {layout}\ntarget triple = {triple}\n")
    }

    fn write_symbols(&self, text: &mut String, symbols: &[Symbol]) {
        let mut comdats = FxHashSet::default();
        for symbol in symbols {
            let mut name = self.cx[symbol.name].to_vec();
            let mut symbol = *symbol;
            if self.renamed.contains(&symbol.name) {
                name.extend_from_slice(STUB_SUFFIX.as_bytes());
                symbol.visibility = Visibility::Hidden;
            } else if self.gone.contains(&symbol.name) {
                continue;
            }

            // A common symbol that loses to one in machine code still gives it its alignment.
            if let Some(align) = symbol.common_align
                && !self.prevailing.contains(&symbol.name)
            {
                write_common(text, &quoted(&name), symbol, align);
                continue;
            }

            let comdat = symbol.comdat.filter(|_| symbol.role == Role::Definition);
            let comdat = comdat.map(|comdat| (comdats.insert(comdat), quoted(&self.cx[comdat])));
            if let Some((true, comdat)) = &comdat {
                _ = writeln!(text, "${comdat} = comdat any");
            }
            let comdat = comdat.map(|(_, comdat)| format!("comdat(${comdat})"));
            write_symbol(text, &quoted(&name), symbol, comdat);
        }
    }

    fn assemble(&self, text: &str) -> Result<Vec<u8>> {
        let module = pareir_text::read(self.cx, text.as_bytes());
        encode(self.cx, &module.map_err(|error| anyhow!("cannot make a stub: {}", error.message))?)
    }
}

fn write_symbol(text: &mut String, name: &str, symbol: Symbol, comdat: Option<String>) {
    let visibility = symbol.visibility.keyword();
    let linkage = match symbol.role {
        Role::Definition => "weak",
        Role::Reference => "external",
        Role::WeakReference => "extern_weak",
    };
    let locality = if symbol.is_thread_local { "thread_local" } else { "" };
    _ = match (symbol.is_function, symbol.role) {
        (true, Role::Definition) => {
            let comdat = comdat.unwrap_or_default();
            writeln!(text, "define weak {visibility} void @{name}() {comdat} {{ unreachable }}")
        }
        (true, _) => writeln!(text, "declare {linkage} {visibility} void @{name}()"),
        (false, Role::Definition) => {
            let comdat = comdat.map(|comdat| format!(", {comdat}")).unwrap_or_default();
            writeln!(text, "@{name} = weak {visibility} {locality} global i8 0{comdat}")
        }
        (false, _) => writeln!(text, "@{name} = {linkage} {visibility} {locality} global i8"),
    };
}

fn write_common(text: &mut String, name: &str, symbol: Symbol, align: Align) {
    let visibility = symbol.visibility.keyword();
    let locality = if symbol.is_thread_local { "thread_local" } else { "" };
    let align = align.bytes();
    _ = writeln!(text, "@{name} = common {visibility} {locality} global i8 0, align {align}");
}

fn write_list(text: &mut String, name: &str, nodes: impl Iterator<Item = String>) {
    let mut numbers = Vec::new();
    for (number, node) in nodes.enumerate() {
        _ = writeln!(text, "!{number} = {node}");
        numbers.push(format!("!{number}"));
    }
    if !numbers.is_empty() {
        _ = writeln!(text, "!{name} = !{{{}}}", numbers.join(", "));
    }
}

/// A wasm object has the features of its functions, or with none those of LLVM's default processor.
/// The linker drops this function, since nothing calls it.
fn write_wasm_features(cx: &Context, text: &mut String, program: &Module) {
    let mut settings = Vec::new();
    for (_, definition) in program.definitions() {
        let attributes = definition.body.signature(cx).function;
        let setting =
            |key: &str| Some(format!("\"{key}\"={}", quoted(attributes.string(cx, key)?)));
        let setting = ["target-cpu", "target-features"].map(setting).map(Option::unwrap_or_default);
        if !settings.contains(&setting) {
            settings.push(setting);
        }
    }
    let mut functions = Vec::new();
    for (number, [processor, features]) in settings.iter().enumerate() {
        _ = writeln!(
            text,
            "define private void @f{number}{STUB_SUFFIX}() {processor} {features} {{ ret void }}"
        );
        functions.push(format!("ptr @f{number}{STUB_SUFFIX}"));
    }
    if !functions.is_empty() {
        let list = format!("[{} x ptr] [{}]", functions.len(), functions.join(", "));
        _ = writeln!(
            text,
            "@llvm.compiler.used = appending global {list}, section \"llvm.metadata\""
        );
    }
}

fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        if byte.is_ascii_graphic() && !b"\"\\".contains(&byte) {
            text.push(byte.into());
        } else {
            _ = write!(text, "\\{byte:02X}");
        }
    }
    text + "\""
}
