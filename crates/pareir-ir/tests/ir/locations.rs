use expect_test::{Expect, expect};
use pareir_ir::{Location, Metadata, NodeId};

use crate::Fixture;

const SCOPES: &str = r#"
!0 = distinct !DISubprogram(name: "caller")
!1 = distinct !DILexicalBlock(scope: !0, line: 10)
!2 = distinct !DILexicalBlock(scope: !1, line: 11)
!3 = distinct !DILexicalBlock(scope: !1, line: 12)
!4 = distinct !DISubprogram(name: "inlined", scope: !0)
!5 = distinct !DILocation(line: 20, column: 3, scope: !2)
!6 = distinct !DILocation(line: 20, column: 9, scope: !2)
!7 = distinct !DILexicalBlock(scope: !8)
!8 = distinct !DILexicalBlock(scope: !7)
"#;

/// Takes the fields of two `DILocation`s.
fn check(first: &str, second: &str, expected: Expect) {
    let text = format!("{SCOPES}!20 = !DILocation({first})\n!21 = !DILocation({second})\n");
    let Fixture { cx, module } = Fixture::new(&text);
    let nodes = &module.nodes;
    let [first, second] =
        [20, 21].map(|id| Location::read(&cx, nodes, Metadata::Node(NodeId(id))).unwrap());
    let merged = first.merge(second, &cx, nodes);
    assert_eq!(Location::read(&cx, nodes, merged.to_metadata(&cx)), Some(merged));
    let number = |node| match node {
        Metadata::Node(NodeId(number)) => number,
        _ => panic!("every scope has a number"),
    };
    let call = merged.inlined_at.map_or(String::new(), |call| format!(" at !{}", number(call)));
    let Location { line, column, scope, .. } = merged;
    expected.assert_eq(&format!("{line}:{column} in !{}{call}", number(scope)));
}

#[test]
fn keeps_what_both_agree_on() {
    let first = "line: 5, column: 2, scope: !2";
    check(first, first, expect!["5:2 in !2"]);
    check(first, "line: 5, column: 7, scope: !2", expect!["5:0 in !2"]);
    check(first, "line: 6, column: 2, scope: !2", expect!["0:0 in !2"]);
}

#[test]
fn finds_the_innermost_common_scope() {
    check("line: 5, scope: !2", "line: 5, scope: !3", expect!["0:0 in !1"]);
    check("line: 5, scope: !2", "line: 6, scope: !0", expect!["0:0 in !0"]);
    check("line: 6, scope: !0", "line: 5, scope: !2", expect!["0:0 in !0"]);
}

#[test]
fn inlined_code_meets_at_its_calls() {
    let first = "line: 1, column: 4, scope: !4, inlinedAt: !5";
    check(first, "line: 1, column: 8, scope: !4, inlinedAt: !5", expect!["1:0 in !4 at !5"]);
    check(first, "line: 1, column: 4, scope: !4, inlinedAt: !6", expect!["20:0 in !2"]);
    check(first, "line: 20, column: 3, scope: !2", expect!["20:3 in !2"]);
    check(first, "line: 20, column: 3, scope: !3", expect!["0:0 in !1"]);
}

#[test]
fn unrelated_or_circular_scopes_claim_no_line() {
    check("line: 5, scope: !0", "line: 5, scope: !4", expect!["0:0 in !0"]);
    check("line: 5, scope: !0", "line: 5, scope: !7", expect!["0:0 in !0"]);
}
