//! The attribute groups that the writer prints.
//!
//! A set of function attributes that is no group of the module is printed attribute by attribute.
//! That does not work for a keyword that pareir does not know, which the reader accepts only inside
//! a group, so such a set gets a new group:
//!
//! ```llvm
//! declare void @f() #0 #1        ; becomes `declare void @f() #2`
//! attributes #0 = { novel }
//! attributes #1 = { cold }       ; is followed by `attributes #2 = { novel cold }`
//! ```

use pareir_ir::{AttrSet, Attribute, Context, Global, GlobalKind, Module, Op};
use rustc_hash::FxHashSet;

/// The module's groups and the new ones that it needs, in the order of their numbers.
pub(super) fn groups_to_print(cx: &Context, module: &Module) -> Vec<(u32, AttrSet)> {
    let mut groups = module.attribute_groups.clone();
    // An unknown function attribute can only have come from a group, so most modules need no walk.
    if !groups.iter().any(|&(_, set)| has_unknown_keyword(cx, set)) {
        return groups;
    }
    let mut seen: FxHashSet<AttrSet> = groups.iter().map(|&(_, set)| set).collect();
    let taken: FxHashSet<u32> = groups.iter().map(|&(number, _)| number).collect();
    let free_numbers = (0..).filter(|number| !taken.contains(number));
    let sets = module.symbols().flat_map(|(_, global)| function_attributes(cx, global));
    let ungrouped = sets.filter(|&set| has_unknown_keyword(cx, set) && seen.insert(set));
    groups.extend(free_numbers.zip(ungrouped));
    groups.sort_by_key(|&(number, _)| number);
    groups
}

pub(super) fn has_unknown_keyword(cx: &Context, set: AttrSet) -> bool {
    cx[set].iter().any(|attribute| matches!(attribute, Attribute::Unknown(..)))
}

/// The sets of `global` and of its call sites that text can spell as a group's number.
fn function_attributes(cx: &Context, global: &Global) -> impl Iterator<Item = AttrSet> {
    let own = match &global.kind {
        GlobalKind::Function(function) => Some(cx[function.signature].function),
        GlobalKind::Variable(variable) => Some(variable.attributes),
        _ => None,
    };
    let calls = global.definition().into_iter().flat_map(|definition| {
        let body = &definition.body;
        body.all_insts().filter_map(|inst| match body.inst(inst).op {
            Op::Debug(debug) => debug.call,
            op => op.call(),
        })
    });
    own.into_iter().chain(calls.map(|call| cx[call].signature.function))
}
