use expect_test::{Expect, expect};
use pareir_ir::{Metadata, NodeId, Shape, Shapes};

use crate::Fixture;

/// Shows the shape of each node, asked for in both directions. Equal contents get one number.
fn check(text: &str, expected: Expect) {
    let Fixture { cx, module } = Fixture::new(text);
    let ids: Vec<NodeId> = module.nodes.iter().map(|&(id, _)| id).collect();
    let shapes_in_order = |ids: &mut dyn Iterator<Item = &NodeId>| -> Vec<Shape> {
        let shapes = Shapes::new(&module.nodes);
        ids.map(|&id| shapes.of(&cx, &module.nodes, Metadata::Node(id))).collect()
    };
    let shapes = shapes_in_order(&mut ids.iter());
    assert!(shapes.iter().rev().eq(&shapes_in_order(&mut ids.iter().rev())));
    let describe = |(id, shape): (&NodeId, &Shape)| match shape {
        Shape::Content(_) => {
            let first = shapes.iter().position(|other| other == shape).unwrap();
            format!("!{}: content of !{}\n", id.0, ids[first].0)
        }
        _ => format!("!{}: {shape:?}\n", id.0),
    };
    expected.assert_eq(&ids.iter().zip(&shapes).map(describe).collect::<String>());
}

#[test]
fn content_ignores_numbering() {
    let text = r#"
!0 = !{!1, i64 0}
!1 = !{!"int"}
!2 = !{!3, i64 0}
!3 = !{!"int"}
!4 = !{!{!"int"}, i64 0}
!5 = !{!1, i64 4}"#;
    check(
        text,
        expect![[r#"
        !0: content of !0
        !1: content of !1
        !2: content of !0
        !3: content of !1
        !4: content of !0
        !5: content of !5
    "#]],
    );
}

#[test]
fn identity_positions_and_symbols_stay_hidden() {
    let text = r#"
@g = external global i8
!0 = distinct !{!"scope"}
!1 = !{!0}
!2 = !{ptr getelementptr (i8, ptr @g, i64 1)}
!3 = !{!4}
!4 = !{!3}
!5 = !{!5}
!6 = !{!7}
!7 = !DILocation(line: 1, scope: !8)
!8 = distinct !DISubprogram(name: "f")"#;
    check(
        text,
        expect![[r#"
        !0: Opaque
        !1: Opaque
        !2: Opaque
        !3: Opaque
        !4: Opaque
        !5: Opaque
        !6: Opaque
        !7: Opaque
        !8: Opaque
    "#]],
    );
}

#[test]
fn variables_have_the_size_of_their_type() {
    let text = r#"
!0 = !DILocalVariable(name: "through typedef", scope: !9, type: !3)
!1 = !DILocalVariable(name: "circular", scope: !9, type: !5)
!2 = !DILocalVariable(name: "untyped", scope: !9)
!3 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !4)
!4 = !DIBasicType(name: "int", size: 32)
!5 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !5)
!9 = distinct !DISubprogram(name: "f")"#;
    check(
        text,
        expect![[r#"
        !0: Variable { bits: Some(32) }
        !1: Variable { bits: None }
        !2: Variable { bits: None }
        !3: Opaque
        !4: Opaque
        !5: Opaque
        !9: Opaque
    "#]],
    );
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let links = (0..100_000).map(|id| format!("!{id} = !{{!{}}}\n", id + 1));
    let Fixture { cx, module } = Fixture::new(&(links.collect::<String>() + "!100000 = !{}"));
    let shape = Shapes::new(&module.nodes).of(&cx, &module.nodes, Metadata::Node(NodeId(0)));
    assert!(matches!(shape, Shape::Content(_)));
}
