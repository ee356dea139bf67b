//! Joins the inputs' `llvm.module.flags`, each by its behaviour.

use indexmap::IndexMap;
use pareir_ir::{Context, Metadata, Name, Node, NodeKind, Type};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::MergeError;
use super::identity::Identity;
use super::metadata::NodeTable;

pub(crate) const FLAGS: &[u8] = b"llvm.module.flags";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Behaviour {
    Error = 1,
    Warning,
    Require,
    Override,
    Append,
    AppendUnique,
    Max,
    Min,
}

/// Metadata, and the input whose ids it has.
type Operand = (usize, Metadata);

struct Flag {
    behaviour: Behaviour,
    /// The behaviour that the input states, if newer versions of LLVM read it as another.
    outdated: Option<Behaviour>,
    key: Name,
    value: Operand,
    /// The list so far, once another has been appended to `value`.
    elements: Option<Vec<Operand>>,
}

/// A key has one flag, and any number of requirements.
type Flags = IndexMap<(Name, Option<Identity>), Flag, FxBuildHasher>;

pub(super) fn merge(
    table: &mut NodeTable,
    warnings: &mut Vec<String>,
) -> Result<Vec<Metadata>, MergeError> {
    let cx = table.addresses.cx;
    let mut merged = Flags::default();
    for input in 0..table.inputs.len() {
        let Some(flags) = read(table, input)? else { continue };
        let is_first = merged.is_empty();
        let mut on_both_sides = FxHashSet::default();
        for flag in flags {
            let is_requirement = flag.behaviour == Behaviour::Require;
            let slot = (flag.key, is_requirement.then(|| identity(table, flag.value)));
            match merged.get_mut(&slot) {
                Some(_) if is_requirement => {}
                Some(old) => {
                    on_both_sides.insert(flag.key);
                    combine(table, old, flag, warnings)?;
                }
                None => _ = merged.insert(slot, flag),
            }
        }
        for flag in merged.values_mut().filter(|_| !is_first) {
            // A module that lacks such a flag counts as having 0.
            if flag.behaviour == Behaviour::Min
                && !on_both_sides.contains(&flag.key)
                && let Metadata::Const(value) = flag.value.1
            {
                flag.value.1 = Metadata::Const(cx.zero(cx[value].ty));
            }
        }
        check_requirements(table, &merged)?;
    }
    Ok(merged.into_values().map(|flag| write(table, flag)).collect())
}

/// `None` if the input has no list of flags at all.
fn read(table: &NodeTable, input: usize) -> Result<Option<Vec<Flag>>, MergeError> {
    use Behaviour::{Append, AppendUnique, Error, Max, Min, Override, Require, Warning};
    let cx = table.addresses.cx;
    let module = &table.inputs[input].module;
    let lists: Vec<_> =
        module.named_metadata.iter().filter(|(name, _)| &cx[*name] == FLAGS).collect();
    let parse = |&entry: &Metadata| {
        let [number, Metadata::String(key), value] = *operands(table, (input, entry)) else {
            return None;
        };
        let all = [Error, Warning, Require, Override, Append, AppendUnique, Max, Min];
        let behaviour = all.into_iter().find(|&known| Some(known as u64) == number.as_int(cx))?;
        let current = upgraded(&cx[key], behaviour);
        let outdated = (current != behaviour).then_some(behaviour);
        Some(Flag { behaviour: current, outdated, key, value: (input, value), elements: None })
    };
    let flags: Option<Vec<Flag>> = lists.iter().flat_map(|(_, list)| list).map(parse).collect();
    let malformed =
        || MergeError(format!("{} has a malformed module flag", table.inputs[input].name));
    Ok(Some(flags.ok_or_else(malformed)?).filter(|_| !lists.is_empty()))
}

/// The behaviour that newer versions of LLVM give to a flag of older ones.
fn upgraded(key: &[u8], behaviour: Behaviour) -> Behaviour {
    let protects_branches =
        key == b"branch-target-enforcement" || key.starts_with(b"sign-return-address");
    match (key, behaviour) {
        (b"PIC Level", Behaviour::Error | Behaviour::Max) => Behaviour::Min,
        (b"PIE Level", Behaviour::Error) => Behaviour::Max,
        (_, Behaviour::Error) if protects_branches => Behaviour::Min,
        _ => behaviour,
    }
}

fn combine(
    table: &NodeTable,
    old: &mut Flag,
    new: Flag,
    warnings: &mut Vec<String>,
) -> Result<(), MergeError> {
    use Behaviour::{Append, AppendUnique, Error, Max, Min, Override, Warning};
    let cx = table.addresses.cx;
    let differs = identity(table, old.value) != identity(table, new.value);
    let conflict = |what: &str, old: &Flag| {
        let first = &table.inputs[old.value.0].name;
        let second = &table.inputs[new.value.0].name;
        format!(
            "the module flag `{}` has different {what} in {first} and {second}",
            cx.text(new.key)
        )
    };
    match (old.behaviour, new.behaviour) {
        (Override, Override) | (Error, Error) if differs => {
            return Err(MergeError(conflict(&values(cx, old, &new), old)));
        }
        (Override, _) | (Error, Error) => {}
        (_, Override) => *old = new,
        (Warning, kept @ (Warning | Min | Max))
        | (kept @ (Min | Max), Warning)
        | (kept @ Min, Min)
        | (kept @ Max, Max) => {
            if differs && [old.behaviour, new.behaviour].contains(&Warning) {
                warnings.push(conflict(&values(cx, old, &new), old));
            }
            let order = new.value.1.as_int(cx).cmp(&old.value.1.as_int(cx));
            if (kept == Min && order.is_lt()) || (kept == Max && order.is_gt()) {
                old.value = new.value;
            }
            old.behaviour = kept;
        }
        (Append, Append) | (AppendUnique, AppendUnique) => {
            let elements = |list: Operand| {
                operands(table, list).into_iter().map(move |element| (list.0, element))
            };
            let first = old.value;
            let list = old.elements.get_or_insert_with(|| elements(first).collect());
            list.extend(elements(new.value));
        }
        _ => return Err(MergeError(conflict("behaviours", old))),
    }
    Ok(())
}

/// Such as "values (2 and 4)".
fn values(cx: &Context, old: &Flag, new: &Flag) -> String {
    let text = |flag: &Flag| match flag.value.1 {
        Metadata::String(text) => Some(format!("`{}`", cx.text(text))),
        other => other.as_int(cx).map(|number| number.to_string()),
    };
    match text(old).zip(text(new)) {
        Some((old, new)) => format!("values ({old} and {new})"),
        None => "values".into(),
    }
}

fn check_requirements(table: &NodeTable, flags: &Flags) -> Result<(), MergeError> {
    let cx = table.addresses.cx;
    for requirement in flags.values().filter(|flag| flag.behaviour == Behaviour::Require) {
        let (input, _) = requirement.value;
        let name = &table.inputs[input].name;
        let [Metadata::String(key), wanted] = *operands(table, requirement.value) else {
            return Err(MergeError(format!("{name} has a malformed module flag")));
        };
        let fault = match flags.get(&(key, None)) {
            Some(flag) if identity(table, flag.value) == identity(table, (input, wanted)) => {
                continue;
            }
            Some(flag) => format!("has another in {}", table.inputs[flag.value.0].name),
            None => "is missing".into(),
        };
        let key = cx.text(key);
        return Err(MergeError(format!(
            "{name} requires a value of the module flag `{key}`, which {fault}"
        )));
    }
    Ok(())
}

fn write(table: &mut NodeTable, flag: Flag) -> Metadata {
    let cx = table.addresses.cx;
    let value = match flag.elements {
        None => table.import(flag.value.0, flag.value.1),
        Some(mut elements) => {
            if flag.behaviour == Behaviour::AppendUnique {
                let mut seen = FxHashSet::default();
                elements.retain(|&element| seen.insert(identity(table, element)));
            }
            let imported =
                elements.into_iter().map(|(input, element)| table.import(input, element));
            let list = Node::positional(NodeKind::Tuple, imported);
            table.add(list)
        }
    };
    // The versions of LLVM that have typed pointers lack `Min`.
    let outdated = flag.outdated.filter(|_| table.addresses.has_typed_pointers());
    let behaviour = Metadata::Const(cx.int(Type::I32, outdated.unwrap_or(flag.behaviour) as i128));
    table.add(Node::positional(NodeKind::Tuple, [behaviour, Metadata::String(flag.key), value]))
}

fn identity(table: &NodeTable, (input, metadata): Operand) -> Identity {
    table.identity(input, metadata)
}

/// Empty for anything but a node.
fn operands(table: &NodeTable, (input, metadata): Operand) -> Vec<Metadata> {
    let node = table.inputs[input].module.nodes.get(table.addresses.cx, metadata);
    node.into_iter().flat_map(Node::operands).collect()
}
