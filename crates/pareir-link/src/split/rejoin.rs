//! Makes one program of the optimized partitions.

mod order;
mod units;

use pareir_analysis::is_runtime_routine;
use pareir_ir::{Context, Global, GlobalId, Id, Label, Linkage, Module, UnnamedAddr};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::order::Rank;
use super::Layout;
use super::names::is_made_up;
use super::records::is_needed_everywhere;
use super::sharing::Access;
use super::symbols::{declaration_of, name_of, with_suffix};
use crate::{Input, MergeError, TypeNames, merge};

/// `optimized` has each module with the index of its partition.
pub(super) fn rejoin(
    cx: &Context,
    program: &Module,
    layout: &Layout,
    mut optimized: Vec<(usize, Module)>,
) -> Result<Module, MergeError> {
    let originals = program.labels();
    optimized.par_iter_mut().for_each(|(index, module)| {
        drop_copies(cx, module, layout, &originals, *index);
        rename_new_locals(cx, module, layout, &originals, *index);
    });
    let ranks = rank_symbols(&optimized, layout, &originals);
    let significant = significant_addresses(&optimized, &originals);

    let input = |(index, module)| Input { name: format!("partition {index}"), module };
    let inputs = optimized.into_iter().map(input).collect();
    let mut module = merge(cx, inputs, TypeNames::ByLayout)?.module;
    module.source_filename = program.source_filename;

    let mut pinned = Vec::new();
    for (id, global) in module.globals.iter_mut().filter(|(_, global)| global.is_definition()) {
        let Some(&original) = originals.get(&global.label) else { continue };
        if layout.sharing.access[original] != Access::Unchanged {
            restore_linkage(global, &program.globals[original]);
        }
        if !global.linkage.is_local() || layout.sharing.access[original] == Access::Promoted {
            restore_unnamed_addr(global, &program.globals[original], significant[original.index()]);
        }
        if layout.ties.is_named_in_text[original] || is_runtime_routine(name_of(cx, global)) {
            pinned.push(id);
        }
    }
    let mut symbols = order::live_symbols(cx, &module, pinned);
    symbols.sort_by_cached_key(|&id| {
        ranks.get(&module.globals[id].label).copied().unwrap_or(Rank::LAST)
    });
    units::fold(cx, &mut module);
    Ok(order::keep_in_order(cx, module, &symbols))
}

/// Leaves declarations in place of the copies of other partitions' definitions, if LLVM has not.
fn drop_copies(
    cx: &Context,
    module: &mut Module,
    layout: &Layout,
    originals: &FxHashMap<Label, GlobalId>,
    index: usize,
) {
    let is_copy = |&(_, global): &(GlobalId, &Global)| {
        global.linkage == Linkage::AvailableExternally
            && originals.get(&global.label).is_some_and(|&id| layout.homes[id].is_some())
    };
    for id in Vec::from_iter(module.symbols().filter(is_copy).map(|(id, _)| id)) {
        module.globals[id] = declaration_of(cx, module, id);
    }
    if index > 0 {
        module.named_metadata.retain(|&(name, _)| !is_needed_everywhere(&cx[name]));
    }
}

/// LLVM numbers the constants that it makes, alike in every partition. The merge would tell them
/// apart by a count that depends on all partitions before this one.
fn rename_new_locals(
    cx: &Context,
    module: &mut Module,
    layout: &Layout,
    originals: &FxHashMap<Label, GlobalId>,
    index: usize,
) {
    let identity = layout.partitions[index].identity;
    for (id, global) in module.globals.iter_mut() {
        let home = originals.get(&global.label).and_then(|&original| layout.homes[original]);
        if global.linkage.is_local() && home != Some(index) && is_made_up(cx, global) {
            let suffix = format!(".{identity:x}.{}", id.index());
            global.label = Label::Name(with_suffix(cx, global, &suffix));
        }
    }
}

/// The program's symbols keep their order, and a new definition follows the one that it follows in
/// its partition.
fn rank_symbols(
    optimized: &[(usize, Module)],
    layout: &Layout,
    originals: &FxHashMap<Label, GlobalId>,
) -> FxHashMap<Label, Rank> {
    let original_rank = |id: GlobalId| Rank { original: id.index(), step: 0 };
    let mut ranks =
        FxHashMap::from_iter(originals.iter().map(|(&label, &id)| (label, original_rank(id))));
    for (index, module) in optimized {
        let first = layout.partitions[*index].definitions.first();
        let mut rank = Rank { original: first.map_or(0, |first| first.index()), step: 0 };
        for (_, global) in module.symbols().filter(|(_, global)| global.is_definition()) {
            rank = match originals.get(&global.label) {
                Some(&id) => original_rank(id),
                None => Rank { step: rank.step + 1, ..rank },
            };
            ranks.entry(global.label).or_insert(rank);
        }
    }
    ranks
}

/// Says for each symbol of the program whether some partition may depend on its address.
fn significant_addresses(
    optimized: &[(usize, Module)],
    originals: &FxHashMap<Label, GlobalId>,
) -> Vec<bool> {
    let count = originals.values().map(|id| id.index() + 1).max().unwrap_or(0);
    let mut is_significant = vec![false; count];
    for (_, global) in optimized.iter().flat_map(|(_, module)| module.symbols()) {
        if let Some(original) = originals.get(&global.label) {
            is_significant[original.index()] |= global.unnamed_addr.is_none();
        }
    }
    is_significant
}

fn restore_linkage(global: &mut Global, original: &Global) {
    global.linkage = original.linkage;
    global.visibility = original.visibility;
    global.dso_local = original.dso_local;
}

/// What LLVM found out in one partition holds for the program only if it did so in all.
fn restore_unnamed_addr(global: &mut Global, original: &Global, is_significant: bool) {
    global.unnamed_addr = match original.unnamed_addr {
        stated if is_significant || stated == Some(UnnamedAddr::Global) => stated,
        _ if global.linkage.is_local() => Some(UnnamedAddr::Global),
        _ => Some(UnnamedAddr::Local),
    };
}
