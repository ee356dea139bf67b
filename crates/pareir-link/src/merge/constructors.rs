//! Keeps the order of constructors and destructors when inputs that would have become several
//! objects become one.
//!
//! In an ELF object, each entry with a key has a section of its own. Those without share one
//! section for each priority, which stands where the first of them does. So in one object, a later
//! input's plain constructor would run before the initializer of an inline variable that it reads.

use pareir_ir::{Const, ConstKind, Context, GlobalKind, Variable};
use rustc_hash::FxHashMap;

use super::appending::{array_of, array_type};
use super::program::{Program, Symbol};

const LISTS: [&str; 2] = ["llvm.global_ctors", "llvm.global_dtors"];

/// Sorts the entries as they would run if each input went into `objects[input]`, and drops their
/// keys, so that the back end leaves them in that order.
pub(crate) fn keep_order_of_objects(program: &mut Program, objects: &[usize]) {
    let cx = program.cx;
    for name in LISTS {
        if let Some(&list) = program.by_name.get(&cx.name(name)) {
            sort(cx, &mut program.symbols[list], objects);
        }
    }
}

fn sort(cx: &Context, list: &mut Symbol, objects: &[usize]) {
    let GlobalKind::Variable(Variable { initializer: Some(last_part), .. }) = &mut list.global.kind
    else {
        return;
    };
    let Some((element_type, _)) = array_type(cx, cx[*last_part].ty) else { return };

    let mut sections = FxHashMap::default();
    let mut entries = Vec::new();
    for &(input, part) in list.earlier_parts.iter().chain(&[(list.input, *last_part)]) {
        for &entry in cx[part].kind.parts() {
            let &[priority, function, key] = cx[entry].kind.parts() else { return };
            let no_key = cx.zero(cx[key].ty);
            let own_section = (key != no_key).then_some((input, key));
            let next_section = sections.len();
            let section = sections.entry((objects[input], priority, own_section));
            let fields = ConstKind::Aggregate([priority, function, no_key].into());
            let entry: Const = cx.constant(cx[entry].ty, fields);
            let part = array_of(cx, cx[entry].ty, vec![entry]);
            entries.push((*section.or_insert(next_section), (input, part)));
        }
    }
    entries.sort_by_key(|&(section, _)| section);

    // Each part is translated as a constant of its own input.
    list.earlier_parts = entries.into_iter().map(|(_, part)| part).collect();
    *last_part = array_of(cx, element_type, Vec::new());
    list.global.value_type = cx[*last_part].ty;
}
