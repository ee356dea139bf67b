//! Finds the *clusters*: sets of symbols that must be in one object file.

use pareir_analysis::is_runtime_routine;
use pareir_ir::{
    Context, Global, GlobalId, GlobalKind, Id, Linkage, Module, Name, Table, UnnamedAddr,
};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::assembly::{Assembly, without_prefix, words};
use super::symbols::{aliased_object, name_of, variable_of};
use super::units::functions_of_static_locals;
use super::uses::Uses;
use crate::merge::program::is_emitted;

/// What `#pragma clang section` leaves on a symbol.
const SECTION_ATTRIBUTES: &[&str] =
    &["bss-section", "data-section", "implicit-section-name", "relro-section", "rodata-section"];

/// Sections whose order means nothing: the first is not emitted, and the compiler picks the second.
const UNORDERED_SECTIONS: &[&[u8]] = &[b"llvm.metadata", b".text.startup"];

/// The back end adds the lists of constructors and destructors to these.
const CONSTRUCTOR_SECTIONS: &[&[u8]] = &[b".init_array", b".fini_array", b".ctors", b".dtors"];

pub(super) struct Ties {
    /// Over the symbols' indices and [`Self::anchor`].
    clusters: UnionFind<usize>,
    /// Stands for module assembly and the appending lists, which the first partition holds.
    anchor: usize,
    /// Whether the symbol was tied to anything.
    pub(super) is_tied: Table<GlobalId, bool>,
    /// Whether a copy in another partition would not work.
    pub(super) is_immobile: Table<GlobalId, bool>,
    /// Whether a string may name the symbol, which must then keep its name.
    pub(super) is_named_in_text: Table<GlobalId, bool>,
}

impl Ties {
    pub(super) fn new(cx: &Context, module: &Module, uses: &Table<GlobalId, Uses>) -> Self {
        let anchor = module.globals.len();
        let mut this = Self {
            clusters: UnionFind::new(anchor + 1),
            anchor,
            is_tied: Table::filled(anchor, false),
            is_immobile: Table::filled(anchor, false),
            is_named_in_text: Table::filled(anchor, false),
        };
        let mut sections = FxHashMap::default();
        let mut comdats = FxHashMap::<Name, usize>::default();
        for (id, global) in module.symbols().filter(|(_, global)| global.is_definition()) {
            if let Some(comdat) = global.comdat {
                this.tie(id.index(), *comdats.entry(comdat).or_insert(id.index()));
            }
            for section in sections_of(cx, global) {
                this.tie_to_section(id.index(), section, &mut sections);
            }
            this.tie_by_kind(cx, module, id, &uses[id]);
        }
        let private_symbols = this.tie_by_text(cx, module, uses, &mut sections);
        this.tie_to_users(cx, module, uses, private_symbols);
        // A debugger looks for a static local variable in the object file of its function.
        for (variable, function) in functions_of_static_locals(cx, module) {
            this.tie(variable.index(), function.index());
        }
        this
    }

    /// Makes one cluster of a program that has a local `memcpy` or a routine like it.
    ///
    /// The back end may call it by name from any function, and only its own object file can do so.
    /// Made global, it would replace the C library's routine, or be replaced by it.
    pub(super) fn tie_to_local_routine(&mut self, cx: &Context, module: &Module) {
        let is_local_routine =
            |global: &Global| global.linkage.is_local() && is_runtime_routine(name_of(cx, global));
        if !module.symbols().any(|(_, global)| is_local_routine(global)) {
            return;
        }
        for (id, _) in module.symbols().filter(|(_, global)| is_emitted(global)) {
            self.tie(id.index(), self.anchor);
        }
    }

    /// Makes a cluster of the panic locations of each source file, with the file's name.
    pub(super) fn tie_to_files(
        &mut self,
        module: &Module,
        uses: &Table<GlobalId, Uses>,
        locations: &Table<GlobalId, bool>,
    ) {
        for (id, _) in module.symbols().filter(|&(id, _)| locations[id]) {
            self.is_immobile[id] = true;
            uses[id].symbols().for_each(|file| self.tie(id.index(), file.index()));
        }
    }

    /// A number up to that of the symbols, which is the same for all members of a cluster.
    pub(super) fn cluster(&self, id: GlobalId) -> usize {
        self.clusters.find(id.index())
    }

    pub(super) fn anchor_cluster(&self) -> usize {
        self.clusters.find(self.anchor)
    }

    fn tie(&mut self, first: usize, second: usize) {
        self.clusters.union(first, second);
        for index in [first, second].into_iter().filter(|&index| index != self.anchor) {
            self.is_tied[GlobalId::from_index(index)] = true;
        }
    }

    /// Ties `user` to something that no other partition can refer to.
    fn confine(&mut self, user: usize, used: usize) {
        self.tie(user, used);
        self.immobilize(user);
    }

    fn immobilize(&mut self, index: usize) {
        if index != self.anchor {
            self.is_immobile[GlobalId::from_index(index)] = true;
        }
    }

    fn tie_to_section<'cx>(
        &mut self,
        member: usize,
        section: &'cx [u8],
        first_members: &mut FxHashMap<&'cx [u8], usize>,
    ) {
        if CONSTRUCTOR_SECTIONS.iter().any(|stem| section.starts_with(stem)) {
            self.tie(member, self.anchor);
        } else if !UNORDERED_SECTIONS.contains(&section) {
            self.tie(member, *first_members.entry(section).or_insert(member));
        }
    }

    fn tie_by_kind(&mut self, cx: &Context, module: &Module, id: GlobalId, uses: &Uses) {
        let global = &module.globals[id];
        for &other in &uses.inseparable {
            self.confine(id.index(), other.index());
        }
        if matches!(global.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_)) {
            uses.symbols().for_each(|target| self.tie(id.index(), target.index()));
        }
        if global.linkage == Linkage::Appending {
            self.tie(id.index(), self.anchor);
        }
        if matches!(name_of(cx, global), b"llvm.global_ctors" | b"llvm.global_dtors") {
            // The back end skips an entry whose key is only declared.
            let entries = global.constants().flat_map(|list| cx[list].kind.parts());
            let mut keys = Vec::new();
            for &key in entries.filter_map(|&entry| cx[entry].kind.parts().get(2)) {
                cx.collect_symbols(key, &mut keys);
            }
            keys.into_iter().for_each(|key| self.tie(key.index(), self.anchor));
        }
    }

    /// Returns the symbols whose meaning some assembly decides for its own object file, each with
    /// the holder of that assembly.
    fn tie_by_text<'cx>(
        &mut self,
        cx: &'cx Context,
        module: &Module,
        uses: &Table<GlobalId, Uses>,
        sections: &mut FxHashMap<&'cx [u8], usize>,
    ) -> FxHashMap<GlobalId, usize> {
        let pieces = assembly_pieces(cx, module, uses, self.anchor);
        let mut private_symbols = FxHashMap::default();
        if pieces.is_empty() {
            return private_symbols;
        }
        let by_first_word = symbols_by_first_word(cx, module, &pieces);
        let named_by = |word: &'cx [u8]| {
            without_prefix(word).filter_map(|stem| by_first_word.get(stem)).flatten().copied()
        };
        let mut definers = FxHashMap::default();
        for (holder, piece) in &pieces {
            for &word in &piece.private_words {
                self.confine(*holder, *definers.entry(word).or_insert(*holder));
                private_symbols.extend(named_by(word).map(|symbol| (symbol, *holder)));
            }
        }
        let includer = pieces.iter().find(|(_, piece)| piece.includes_file);
        for &(holder, ref piece) in &pieces {
            if piece.defines_words {
                self.immobilize(holder);
            }
            if let Some(&(includer, _)) = includer {
                self.confine(holder, includer);
            }
            for section in &piece.sections {
                self.tie_to_section(holder, section, sections);
            }
            for &word in &piece.words {
                if let Some(&definer) = definers.get(word) {
                    self.confine(holder, definer);
                }
                for symbol in named_by(word) {
                    let global = &module.globals[symbol];
                    if global.is_definition() && piece.may_name(name_of(cx, global)) {
                        self.is_named_in_text[symbol] = true;
                        self.confine(holder, symbol.index());
                    }
                }
            }
        }
        private_symbols
    }

    /// Ties the symbols that a declaration cannot stand for to all of their users.
    fn tie_to_users(
        &mut self,
        cx: &Context,
        module: &Module,
        uses: &Table<GlobalId, Uses>,
        private_symbols: FxHashMap<GlobalId, usize>,
    ) {
        for (user, uses) in uses.iter() {
            for reference in &uses.references {
                let global = &module.globals[reference.symbol];
                if let Some(&holder) = private_symbols.get(&reference.symbol) {
                    self.confine(user.index(), holder);
                }
                let needs_definition = match global.kind {
                    GlobalKind::IFunc(_) => global.linkage.is_local(),
                    // LLVM takes two declarations for two objects at different addresses.
                    GlobalKind::Alias(_) if reference.takes_address => {
                        global.unnamed_addr != Some(UnnamedAddr::Global)
                            || aliased_object(cx, module, reference.symbol).function().is_none()
                    }
                    _ => false,
                };
                if needs_definition {
                    self.confine(user.index(), reference.symbol.index());
                }
            }
        }
    }
}

fn sections_of<'cx>(cx: &'cx Context, global: &Global) -> impl Iterator<Item = &'cx [u8]> {
    let of_function = global.function().map(|function| cx[function.signature].function);
    let attributes = variable_of(global).map(|variable| variable.attributes).or(of_function);
    let by_pragma = SECTION_ATTRIBUTES.iter().filter_map(move |key| attributes?.string(cx, key));
    global.section.map(|section| &cx[section]).into_iter().chain(by_pragma)
}

/// The text of the module and of each function that has any, with the index of its holder.
fn assembly_pieces<'cx>(
    cx: &'cx Context,
    module: &Module,
    uses: &Table<GlobalId, Uses>,
    anchor: usize,
) -> Vec<(usize, Assembly<'cx>)> {
    let mut pieces = vec![(anchor, Assembly::read(module.assembly_lines().map(|line| &cx[line])))];
    let mut names_by_attributes = FxHashMap::default();
    let mut local_names = None;
    for (id, definition) in module.definitions() {
        let attributes = definition.body.signature(cx).function;
        let names: &Vec<&[u8]> = names_by_attributes.entry(attributes).or_insert_with(|| {
            let names = attributes.named_functions(cx);
            // The back end can call any other function by name from any partition.
            let is_local = |name: &&[u8]| {
                let locals = module.symbols().filter(|(_, global)| global.linkage.is_local());
                let all = || FxHashSet::from_iter(locals.map(|(_, global)| name_of(cx, global)));
                local_names.get_or_insert_with(all).contains(name)
            };
            names.filter(is_local).collect()
        });
        if !names.is_empty() || !uses[id].texts.is_empty() {
            let texts = uses[id].texts.iter().map(|&text| &cx[text]);
            pieces.push((id.index(), Assembly::read(texts.chain(names.iter().copied()))));
        }
    }
    pieces.retain(|(_, piece)| !piece.words.is_empty());
    pieces
}

/// Leaves out the symbols whose first word no piece has.
fn symbols_by_first_word<'cx>(
    cx: &'cx Context,
    module: &Module,
    pieces: &[(usize, Assembly<'cx>)],
) -> FxHashMap<&'cx [u8], Vec<GlobalId>> {
    let all_words = pieces.iter().flat_map(|(_, piece)| &piece.words);
    let stems = all_words.flat_map(|word| without_prefix(word));
    let mut symbols = FxHashMap::from_iter(stems.map(|stem| (stem, Vec::new())));
    for (id, global) in module.symbols() {
        if let Some(list) = words(name_of(cx, global)).next().and_then(|word| symbols.get_mut(word))
        {
            list.push(id);
        }
    }
    symbols
}
