//! Chooses among the definitions of a name by their linkage, as `llvm-link` does.

use pareir_ir::{
    DllStorage, Global, GlobalId, GlobalKind, Label, Linkage, Module, Name, UnnamedAddr,
};
use rustc_hash::FxHashSet;

use super::MergeError;
use super::comdats::{self, Winner};
use super::mover::Choice;
use super::program::{Program, Symbol, SymbolId, groups, is_emitted, narrower, objects};

/// Decides which definitions of `module` the program takes.
pub(super) fn choose(
    program: &mut Program,
    input: usize,
    module: &mut Module,
) -> Result<Choice, MergeError> {
    let cx = program.cx;
    let winners = comdats::choose(program, input, module)?;
    release_private_members(program, module, |name| winners.get(&name) == Some(&Winner::Earlier));
    let groups = groups(cx, module);

    let mut choice = Choice { is_lazy: true, ..Choice::default() };
    let ids: Vec<GlobalId> = module.symbols().map(|(id, _)| id).collect();
    for id in ids {
        let rival = program.rival(&module.globals[id]);
        if let Some(rival) = rival {
            reconcile(&mut program.symbols[rival].global, &mut module.globals[id]);
        }
        let global = &module.globals[id];
        if !global.is_definition() {
            continue;
        }
        let beats_rival = rival.map_or(Ok(true), |rival| beats(program, input, global, rival));
        if let Some(group) = groups[id]
            && is_link_once(global)
            && matches!(beats_rival, Ok(true))
        {
            choice.companions.entry(group).or_default().push(id);
        }

        let winner = groups[id].and_then(|group| winners.get(&group).copied());
        let waits_for_a_use = rival.is_none() && (global.linkage.is_local() || is_optional(global));
        if waits_for_a_use || winner == Some(Winner::Earlier) {
            continue;
        }
        let beats_rival = beats_rival?;
        if beats_rival {
            choice.roots.push(id);
        }
        match (winner, rival) {
            (Some(Winner::Both), Some(rival)) if beats_rival => {
                let Symbol { global, input, place, group, .. } = &program.symbols[rival];
                let global = unnamed_copy(program, global, *input)?;
                let copy =
                    Symbol { place: *place, group: *group, ..Symbol::new(*input, id, global) };
                program.put(copy);
            }
            (Some(Winner::Both), Some(_)) => {
                let copy = unnamed_copy(program, global, input)?;
                choice.roots.push(module.globals.alloc(copy));
            }
            _ => {}
        }
    }
    Ok(choice)
}

pub(crate) fn is_link_once(global: &Global) -> bool {
    matches!(global.linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr)
}

/// Whether every input that needs the definition has its own, so that an unused one can go.
pub(super) fn is_optional(global: &Global) -> bool {
    is_link_once(global) || global.linkage == Linkage::AvailableExternally
}

fn is_weak(global: &Global) -> bool {
    matches!(global.linkage, Linkage::Weak | Linkage::WeakOdr)
}

/// Whether the definition `new` replaces what the program has under its name.
fn beats(
    program: &Program,
    input: usize,
    new: &Global,
    rival: SymbolId,
) -> Result<bool, MergeError> {
    let Symbol { global: old, input: old_input, .. } = &program.symbols[rival];
    let old_gives_way = is_link_once(old) || is_weak(old);
    Ok(match (old.linkage, new.linkage) {
        (Linkage::Appending, _) | (_, Linkage::Appending) => true,
        (_, Linkage::AvailableExternally) if new.dll_storage == Some(DllStorage::Import) => {
            !is_emitted(old)
        }
        (_, Linkage::AvailableExternally) => !old.is_definition(),
        _ if !is_emitted(old) => true,
        (Linkage::Common, Linkage::Common) => {
            program.size_of(input, new.value_type) > program.size_of(*old_input, old.value_type)
        }
        (_, Linkage::Common) => old_gives_way,
        _ if is_weak(new) => is_link_once(old),
        _ if is_link_once(new) => false,
        _ if old_gives_way || old.linkage == Linkage::Common => true,
        _ => {
            return Err(MergeError(format!(
                "`@{}` is defined in both {} and {}",
                new.label.text(program.cx),
                program.input_names[*old_input],
                program.input_names[input],
            )));
        }
    })
}

/// Leaves both symbols with only the promises that both make, whichever of them stays.
fn reconcile(old: &mut Global, new: &mut Global) {
    if new.linkage == Linkage::Appending {
        return;
    }
    if let (GlobalKind::Variable(old), GlobalKind::Variable(new)) = (&mut old.kind, &mut new.kind)
        && old.initializer.is_none()
        && new.initializer.is_none()
    {
        old.constant &= new.constant;
    }
    if old.linkage == Linkage::Common && new.linkage == Linkage::Common {
        old.align = old.align.max(new.align);
        new.align = old.align;
    }
    old.visibility = narrower(old.visibility, new.visibility);
    new.visibility = old.visibility;
    old.unnamed_addr = match (old.unnamed_addr, new.unnamed_addr) {
        (None, _) | (_, None) => None,
        (Some(UnnamedAddr::Global), other) | (other, Some(UnnamedAddr::Global)) => other,
        _ => Some(UnnamedAddr::Local),
    };
    new.unnamed_addr = old.unnamed_addr;
}

/// The private members of a comdat that lost must not join the one that won.
fn release_private_members(
    program: &Program,
    module: &mut Module,
    has_lost: impl Fn(Name) -> bool,
) {
    let objects = objects(program.cx, module);
    let aliases = objects.iter().filter(|&(id, &object)| id != object);
    let aliased: FxHashSet<GlobalId> = aliases.map(|(_, &object)| object).collect();
    for (id, global) in module.globals.iter_mut() {
        if global.linkage == Linkage::Private
            && global.comdat.is_some_and(&has_lost)
            && !aliased.contains(&id)
        {
            global.comdat = None;
        }
    }
}

/// A `nodeduplicate` comdat keeps the content of a variable that has lost its name.
fn unnamed_copy(program: &Program, loser: &Global, input: usize) -> Result<Global, MergeError> {
    if !matches!(loser.kind, GlobalKind::Variable(_)) || !loser.is_definition() {
        return Err(MergeError(format!(
            "`@{}` of {} is replaced in a `nodeduplicate` comdat, and is not a defined variable",
            loser.label.text(program.cx),
            program.input_names[input],
        )));
    }
    let mut copy = Global { label: Label::Number(0), attachments: Box::default(), ..loser.clone() };
    copy.make_local(Linkage::Private);
    Ok(copy)
}
