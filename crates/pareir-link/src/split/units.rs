//! Shares out what the compile units list: variables, enums, retained types, imports and macros.
//!
//! A variable's description goes with the variable. An entry in the scope of a function goes with
//! the function, and any other to the partition of the unit's first function.

use pareir_ir::{
    Context, FieldKey, Global, GlobalId, MAX_NESTING, Metadata, Module, NodeKind, Table,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Purpose;
use super::records::UNITS;
use super::symbols::variable_of;

pub(super) const LISTS: [FieldKey; 5] = [
    FieldKey::Enums,
    FieldKey::RetainedTypes,
    FieldKey::Globals,
    FieldKey::Imports,
    FieldKey::Macros,
];

/// An entry, and which of the [`LISTS`] it is in.
pub(super) type Entry = (FieldKey, Metadata);

#[derive(Default)]
pub(super) struct Units {
    /// The unit that lists the description of each variable that is still there.
    of_variables: FxHashMap<Metadata, Metadata>,
    /// Each partition's other entries, with their units.
    entries: FxHashMap<usize, Vec<(Metadata, Entry)>>,
    /// The `using namespace` directives of each unit, which a debugger needs in every copy.
    directives: FxHashMap<Metadata, Vec<Entry>>,
}

impl Units {
    pub(super) fn new(
        cx: &Context,
        module: &Module,
        purpose: Purpose,
        homes: &Table<GlobalId, Option<usize>>,
    ) -> Self {
        let mut this = Self::default();
        // Of subprograms and of units.
        let mut scope_homes = FxHashMap::default();
        let mut attached = FxHashSet::default();
        for (id, global) in module.symbols().filter(|(_, global)| global.is_definition()) {
            for description in descriptions(cx, global) {
                attached.insert(description);
                if let Some(home) = homes[id]
                    && let Some(unit) = field(cx, module, description, FieldKey::Unit)
                {
                    scope_homes.insert(description, home);
                    scope_homes.entry(unit).or_insert(home);
                }
            }
        }
        for unit in listed_units(cx, module) {
            for entry @ (list, node) in entries_of(cx, module, unit) {
                let function = enclosing_subprogram(cx, module, node);
                if attached.contains(&node) {
                    this.of_variables.insert(node, unit);
                } else if purpose == Purpose::GenerateCode
                    && list == FieldKey::Imports
                    && function.is_none()
                    && is_using_directive(cx, module, node)
                {
                    this.directives.entry(unit).or_default().push(entry);
                } else {
                    let scopes = function.into_iter().chain([unit]);
                    let home = scopes.filter_map(|scope| scope_homes.get(&scope)).next();
                    this.entries.entry(home.copied().unwrap_or(0)).or_default().push((unit, entry));
                }
            }
        }
        this
    }

    /// The entries of the variable, with their units.
    pub(super) fn of_variable(
        &self,
        cx: &Context,
        variable: &Global,
    ) -> impl Iterator<Item = (Metadata, Entry)> {
        descriptions(cx, variable)
            .filter_map(|node| Some((*self.of_variables.get(&node)?, (FieldKey::Globals, node))))
    }

    pub(super) fn of_partition(&self, index: usize) -> &[(Metadata, Entry)] {
        self.entries.get(&index).map_or(&[], Vec::as_slice)
    }

    pub(super) fn in_every_copy(&self, unit: Metadata) -> &[Entry] {
        self.directives.get(&unit).map_or(&[], Vec::as_slice)
    }
}

pub(super) fn listed_units(cx: &Context, module: &Module) -> impl Iterator<Item = Metadata> {
    let lists = module.named_metadata.iter().filter(|&&(name, _)| &cx[name] == UNITS);
    lists.flat_map(|(_, units)| units).copied()
}

pub(super) fn entries_of<'a>(
    cx: &'a Context,
    module: &'a Module,
    unit: Metadata,
) -> impl Iterator<Item = Entry> + 'a {
    LISTS.into_iter().flat_map(move |key| {
        let list = field(cx, module, unit, key).and_then(|list| module.nodes.get(cx, list));
        list.into_iter().flat_map(|list| list.operands()).map(move |entry| (key, entry))
    })
}

/// Each variable that is described as a static local, with the function that it is written in.
pub(super) fn functions_of_static_locals(
    cx: &Context,
    module: &Module,
) -> Vec<(GlobalId, GlobalId)> {
    let subprogram_of = |id: GlobalId| Some((module.globals[id].attachment(cx, b"dbg")?, id));
    let functions =
        FxHashMap::from_iter(module.definitions().filter_map(|(id, _)| subprogram_of(id)));
    let with_function = |(id, global): (GlobalId, &Global)| {
        variable_of(global)?.initializer?;
        let subprogram = enclosing_subprogram(cx, module, global.attachment(cx, b"dbg")?)?;
        Some((id, *functions.get(&subprogram)?))
    };
    module.symbols().filter_map(with_function).collect()
}

/// The name of the file that the symbol is written in.
pub fn source_file<'a>(cx: &'a Context, module: &Module, global: &Global) -> Option<&'a [u8]> {
    let description = global.attachment(cx, b"dbg")?;
    let description = field(cx, module, description, FieldKey::Var).unwrap_or(description);
    let file = field(cx, module, description, FieldKey::File)?;
    field(cx, module, file, FieldKey::Filename)?.as_bytes(cx)
}

pub(super) fn field(
    cx: &Context,
    module: &Module,
    node: Metadata,
    key: FieldKey,
) -> Option<Metadata> {
    module.nodes.get(cx, node)?.get(key)
}

fn descriptions(cx: &Context, global: &Global) -> impl Iterator<Item = Metadata> {
    global.attachments.iter().filter(|&&(kind, _)| &cx[kind] == b"dbg").map(|&(_, node)| node)
}

fn enclosing_subprogram(cx: &Context, module: &Module, entry: Metadata) -> Option<Metadata> {
    let entity = field(cx, module, entry, FieldKey::Var).unwrap_or(entry);
    let outer = |&scope: &Metadata| field(cx, module, scope, FieldKey::Scope);
    let mut scopes = std::iter::successors(outer(&entity), outer).take(MAX_NESTING as usize);
    scopes.find(|&scope| {
        module.nodes.get(cx, scope).is_some_and(|node| node.kind == NodeKind::Subprogram)
    })
}

fn is_using_directive(cx: &Context, module: &Module, import: Metadata) -> bool {
    let entity = field(cx, module, import, FieldKey::Entity);
    entity
        .and_then(|entity| module.nodes.get(cx, entity))
        .is_some_and(|node| node.kind == NodeKind::Namespace)
}
