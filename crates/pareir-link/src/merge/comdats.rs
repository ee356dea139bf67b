//! Chooses between two comdats of one name, by their selection kind.

use pareir_ir::{ComdatKind, Const, Global, GlobalKind, Label, Module, Name};
use rustc_hash::FxHashMap;

use super::MergeError;
use super::program::{Program, base_symbol, declaration_of, objects};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Winner {
    Earlier,
    Later,
    Both,
}

/// Decides on each comdat of `module` that the program has too, and discards the members of the
/// program's comdats that lose.
pub(super) fn choose(
    program: &mut Program,
    input: usize,
    module: &Module,
) -> Result<FxHashMap<Name, Winner>, MergeError> {
    let cx = program.cx;
    let mut winners = FxHashMap::default();
    let mut tables = None;
    for &(name, kind) in &module.comdats {
        let Some(earlier) = program.comdats.get(&name) else { continue };
        let earlier_input = earlier.input;
        let refuse = |program: &Program, reason: &str| {
            MergeError(format!(
                "the comdat `${}` of {} and that of {} {reason}",
                cx.text(name),
                program.input_names[earlier_input],
                program.input_names[input],
            ))
        };
        let kind = match (earlier.kind, kind) {
            (ComdatKind::Any, ComdatKind::Largest) | (ComdatKind::Largest, ComdatKind::Any) => {
                ComdatKind::Largest
            }
            (earlier_kind, kind) if earlier_kind == kind => kind,
            _ => return Err(refuse(program, "have different selection kinds")),
        };
        let winner = match kind {
            ComdatKind::Any => Winner::Earlier,
            ComdatKind::NoDeduplicate => Winner::Both,
            ComdatKind::ExactMatch | ComdatKind::Largest | ComdatKind::SameSize => {
                let (labels, objects) =
                    tables.get_or_insert_with(|| (module.labels(), objects(cx, module)));
                let key = labels.get(&Label::Name(name));
                let later =
                    key.and_then(|&id| Key::of(program, input, &module.globals[objects[id]]));
                let keys = earlier_key(program, name).zip(later);
                let (earlier, later) = keys.ok_or_else(|| {
                    refuse(program, "are compared by content, so each needs a variable of its name")
                })?;
                compare(program, kind, earlier, later).map_err(|reason| refuse(program, reason))?
            }
        };
        if winner == Winner::Later {
            discard(program, name);
        }
        winners.insert(name, winner);
    }
    Ok(winners)
}

/// The variable that has the name of its comdat.
#[derive(Clone, Copy)]
struct Key {
    size: u64,
    initializer: Option<Const>,
}

impl Key {
    fn of(program: &Program, input: usize, global: &Global) -> Option<Self> {
        let GlobalKind::Variable(variable) = &global.kind else { return None };
        let size = program.size_of(input, global.value_type);
        Some(Self { size, initializer: variable.initializer })
    }
}

fn earlier_key(program: &Program, name: Name) -> Option<Key> {
    let local_member = || {
        let mut members = program.comdats[&name].members.iter();
        members.find(|&&id| program.symbols[id].global.label == Label::Name(name))
    };
    let mut symbol = &program.symbols[*program.by_name.get(&name).or_else(local_member)?];
    // The limit ends the loop on a cycle of aliases.
    for _ in 0..program.symbols.len() {
        let GlobalKind::Alias(target) = symbol.global.kind else { break };
        let target = program.bound[symbol.input][base_symbol(program.cx, target)?]?;
        symbol = &program.symbols[target];
    }
    Key::of(program, symbol.input, &symbol.global)
}

fn compare(
    program: &mut Program,
    kind: ComdatKind,
    earlier: Key,
    later: Key,
) -> Result<Winner, &'static str> {
    // The addresses in two inputs never count as equal.
    let mut content = |key: Key| {
        let initializer = key.initializer?;
        let mut symbols = Vec::new();
        program.cx.collect_symbols(initializer, &mut symbols);
        symbols.is_empty().then(|| program.retyper.constant(initializer))
    };
    match kind {
        ComdatKind::Largest if later.size > earlier.size => Ok(Winner::Later),
        ComdatKind::SameSize if later.size != earlier.size => {
            Err("are `samesize`, but differ in size")
        }
        ComdatKind::ExactMatch
            if content(earlier).is_none() || content(earlier) != content(later) =>
        {
            Err("are `exactmatch`, but differ in content")
        }
        _ => Ok(Winner::Earlier),
    }
}

fn discard(program: &mut Program, name: Name) {
    for id in std::mem::take(&mut program.comdats[&name].members) {
        let symbol = &mut program.symbols[id];
        if symbol.group != Some(name) {
            continue;
        }
        symbol.group = None;
        symbol.global.comdat = None;
        // No other input can define a local for the users that it may have.
        if !symbol.global.linkage.is_local() {
            symbol.global = declaration_of(program.cx, &symbol.global);
        }
    }
}
