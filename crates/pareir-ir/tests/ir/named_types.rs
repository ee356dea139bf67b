use expect_test::{Expect, expect};
use pareir_ir::{Type, TypeData};

use crate::{Fixture, read};

/// Lists the named structs of `new` that are not the same types as any in `old`.
fn check(old: &str, new: &str, expected: Expect) {
    let Fixture { cx, module: old } = Fixture::new(old);
    let changed = read(&cx, new).types.into_iter().filter(|ty| !old.types.contains(ty));
    let names = changed.map(|ty| match &cx[ty] {
        TypeData::Named(named) => named.label.text(&cx),
        _ => panic!("a module lists only named structs"),
    });
    expected.assert_eq(&names.collect::<Vec<_>>().join(" "));
}

const NESTED: &str = "
%outer = type { i8, [2 x %middle] }
%middle = type { %inner }
%inner = type { i32 }
%other = type { i32 }";

const LIST: &str = "
%list = type { %node* }
%node = type { %list*, %node*, i32 }
%other = type { i32* }";

#[test]
fn order_and_neighbours_do_not_matter() {
    let reversed: Vec<&str> = NESTED.lines().rev().collect();
    check(NESTED, &(reversed.join("\n") + "%new = type {}"), expect!["new"]);
}

#[test]
fn a_change_reaches_every_struct_around_it() {
    for inner in ["{ i64 }", "<{ i32 }>", "{ i32, i32 }", "{ [1 x i32] }", "opaque"] {
        check(NESTED, &NESTED.replacen("{ i32 }", inner, 1), expect!["outer middle inner"]);
    }
    check(NESTED, &NESTED.replace("[2 x", "[3 x"), expect!["outer"]);
    check(NESTED, &NESTED.replace("{ %inner }", "{ %other }"), expect!["outer middle"]);
}

#[test]
fn a_change_reaches_through_recursive_typed_pointers() {
    check(LIST, LIST, expect![""]);
    check(LIST, &LIST.replace("i32 }", "i64 }"), expect!["list node"]);
}

#[test]
fn a_recursive_struct_points_to_itself() {
    let Fixture { cx, module } = Fixture::new(LIST);
    let (fields, _) = cx.struct_fields(module.types[1]).unwrap();
    let pointees: Vec<Type> = fields.iter().filter_map(|&field| cx.pointee(field)).collect();
    assert_eq!(pointees, module.types[..2]);
}

#[test]
fn sharing_does_not_make_sizes_exponential_to_find() {
    let level = |at: u32| format!("%t{at} = type {{ %t{0}, %t{0} }}\n", at + 1);
    let Fixture { cx, module } =
        Fixture::new(&((0..100).map(level).collect::<String>() + "%t100 = type {}"));
    assert!(cx.is_sized(module.types[0]));
    assert_eq!(module.target.layout_of(&cx, module.types[0]).map(|layout| layout.size), Some(0));
}
