//! Which definitions of one input take part in a link, in its IR and in its assembly.

use pareir_ir::{ComdatKind, Context, Global, GlobalId, GlobalKind, Linkage, Module, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::survey::{Survey, is_true_copy};
use super::{Resolution, linker_name};
use crate::assembly::AssemblyNames;
use crate::merge::mover::Choice;
use crate::merge::program::{groups, is_emitted, objects};

pub(super) fn choose(
    cx: &Context,
    input: usize,
    module: &mut Module,
    symbols: &FxHashMap<Name, Resolution>,
    survey: &Survey,
) -> Choice {
    discard_in_assembly(cx, module, symbols);
    // The linker has no say on the arrays that are for LLVM, or on a symbol with no name.
    let prevails = |global: &Global| match survey.verdict(cx, global) {
        Some(verdict) => verdict.definer == Some(input) && is_emitted(global),
        None => !global.linkage.is_local() && is_emitted(global),
    };
    let groups = groups(cx, module);
    let mut lost = FxHashSet::default();
    let mut kept = FxHashSet::default();
    let mut with_locals = FxHashSet::default();
    for (id, global) in module.symbols() {
        let Some(group) = groups[id] else { continue };
        match global.linkage.is_local() {
            true => with_locals.insert(group),
            false if prevails(global) => kept.insert(group),
            false => lost.insert(group),
        };
    }
    let never_lose = module.comdats.iter().filter(|(_, kind)| *kind == ComdatKind::NoDeduplicate);
    kept.extend(never_lose.map(|&(name, _)| name));
    lost.retain(|group| !kept.contains(group));

    let objects = objects(cx, module);
    let aliases = objects.iter().filter(|&(id, &object)| id != object);
    let aliased: FxHashSet<GlobalId> = aliases.map(|(_, &object)| object).collect();
    let mut choice = Choice::default();
    for (id, global) in module.globals.iter_mut().filter(|(id, _)| !module.erased.contains(id)) {
        if groups[id].is_some_and(|group| lost.contains(&group)) {
            global.comdat = None;
            if global.linkage.is_local() {
                choice.discarded.insert(id);
            }
        }
        if prevails(global) {
            choice.roots.push(id);
            continue;
        }
        let is_wanted_for_inlining = survey.verdict(cx, global).is_some_and(|verdict| {
            verdict.definer.is_none() && verdict.first_copy == Some(input) && !verdict.is_redefined
        });
        // Inlined, a copy would use its own comdat's locals and not those of the prevailing one.
        let stands_alone = matches!(global.kind, GlobalKind::Function(_) | GlobalKind::Variable(_))
            && !aliased.contains(&id)
            && groups[id].is_none_or(|group| !with_locals.contains(&group));
        if is_wanted_for_inlining && is_true_copy(global) && stands_alone {
            global.linkage = Linkage::AvailableExternally;
            global.comdat = None;
            choice.roots.push(id);
            choice.discarded.insert(id);
        }
    }
    choice
}

/// Has the assembler skip the definitions that do not prevail.
fn discard_in_assembly(cx: &Context, module: &mut Module, symbols: &FxHashMap<Name, Resolution>) {
    if module.assembly.is_empty() {
        return;
    }
    let assembly = AssemblyNames::of(cx, module);
    let in_ir: FxHashSet<Name> =
        module.symbols().filter_map(|(_, global)| linker_name(cx, global)).collect();
    let may_define = |name: Name| {
        assembly.defines_global(&cx[name])
            || (assembly.has_macros() && assembly.mentions(&cx[name]) && !in_ir.contains(&name))
    };
    let prevails = |name: &[u8]| symbols.get(&cx.name(name)).is_some_and(|symbol| symbol.prevails);
    let live_versions = assembly.versions.iter().filter(|(_, versioned)| prevails(versioned));
    let versioned: FxHashSet<&[u8]> = live_versions.map(|&(name, _)| name).collect();

    let losers = symbols.iter().filter(|&(&name, symbol)| !symbol.prevails && may_define(name));
    let mut names: Vec<&[u8]> = losers.map(|(&name, _)| &cx[name]).collect();
    names.retain(|name| !versioned.contains(name));
    if names.is_empty() {
        return;
    }
    names.sort_unstable();
    let directive = cx.name([b".lto_discard ", &names.join(&b", "[..])[..]].concat());
    for block in &mut module.assembly {
        block.lines.insert(0, directive);
        // Without operands, the directive ends the discarding.
        block.lines.push(cx.name(".lto_discard"));
    }
}
