//! Makes local the definitions that nothing outside the module can name.

mod runtime;

use pareir_ir::{
    ComdatKind, Context, DllStorage, Global, GlobalId, GlobalKind, Label, Linkage, Module, Name,
    ObjectFormat,
};
use rustc_hash::FxHashSet;

use crate::assembly::AssemblyNames;
use crate::merge::program::{groups, is_emitted, shared_name};

/// Makes internal every definition that is not exported, nor in a comdat with one that is.
///
/// These count as exported: a `dllexport` or `externally_initialized` symbol, one that `llvm.used`,
/// `llvm.compiler.used` or module assembly names, and a routine that LLVM may add calls to.
pub fn internalize(cx: &Context, module: &mut Module, is_exported: impl Fn(&Global) -> bool) {
    let is_exported = |global: &Global| {
        let is_set_outside = matches!(&global.kind, GlobalKind::Variable(variable) if variable.externally_initialized);
        is_set_outside || global.dll_storage == Some(DllStorage::Export) || is_exported(global)
    };
    let mut chosen = candidates(cx, module);
    chosen.retain(|&id| !is_exported(&module.globals[id]));

    let groups = groups(cx, module);
    let is_chosen: FxHashSet<GlobalId> = chosen.iter().copied().collect();
    let staying = module
        .symbols()
        .filter(|(id, global)| !global.linkage.is_local() && !is_chosen.contains(id));
    let exported_groups: FxHashSet<Name> = staying.filter_map(|(id, _)| groups[id]).collect();
    chosen.retain(|&id| groups[id].is_none_or(|group| !exported_groups.contains(&group)));
    make_internal(cx, module, &chosen);
}

/// The definitions that can be local if nothing outside the module names them.
pub(crate) fn candidates(cx: &Context, module: &Module) -> Vec<GlobalId> {
    let assembly = AssemblyNames::of(cx, module);
    let lists = ["llvm.used", "llvm.compiler.used"].map(|name| Label::Name(cx.name(name)));
    let lists = module.symbols().filter(|(_, global)| lists.contains(&global.label));
    let used: FxHashSet<GlobalId> = lists.flat_map(|(id, _)| module.references(cx, id)).collect();
    let can_be_local = |&(id, global): &(GlobalId, &Global)| {
        let Some(name) = shared_name(global).map(|name| &cx[name]) else { return false };
        is_emitted(global)
            && global.linkage != Linkage::Appending
            && !name.starts_with(b"llvm.")
            && !used.contains(&id)
            && !assembly.mentions(name)
            && !runtime::may_be_called_by_llvm(name.strip_prefix(b"\x01").unwrap_or(name))
    };
    module.symbols().filter(can_be_local).map(|(id, _)| id).collect()
}

pub(crate) fn make_internal(cx: &Context, module: &mut Module, symbols: &[GlobalId]) {
    module.edit(cx, |editor| symbols.iter().for_each(|&id| editor.make_internal(id)));
    release_local_comdats(cx, module);
}

/// A comdat whose members are all local must not be discarded for another of its name.
///
/// It is dissolved, unless a member has a section of its own. Such a member may be data that the
/// linker keeps only for being in a group with live code.
fn release_local_comdats(cx: &Context, module: &mut Module) {
    let groups = groups(cx, module);
    let mut shared = FxHashSet::default();
    let mut with_sections = FxHashSet::default();
    for (id, global) in module.symbols() {
        if !global.linkage.is_local() {
            shared.extend(groups[id]);
        }
        if global.section.is_some_and(|section| !cx[section].starts_with(b".text")) {
            with_sections.extend(groups[id]);
        }
    }

    // Wasm has no other kind than `any`.
    let has_kinds = cx[module.target].triple.object_format != ObjectFormat::Wasm;
    let mut dissolved = FxHashSet::default();
    for (name, kind) in &mut module.comdats {
        if shared.contains(name) || *kind == ComdatKind::NoDeduplicate {
            continue;
        }
        if has_kinds && with_sections.contains(name) {
            *kind = ComdatKind::NoDeduplicate;
        } else {
            dissolved.insert(*name);
        }
    }
    module.comdats.retain(|(name, _)| !dissolved.contains(name));
    for global in module.globals.values_mut() {
        global.comdat.take_if(|name| dissolved.contains(name));
    }
}
