//! The call graph, and its components against a slow twin.

use std::fmt::Write;
use std::sync::Arc;

use expect_test::expect;
use pareir_analysis::{CallComponents, CallGraph, Overview, Overviews};
use pareir_ir::{Context, GlobalId, Module};

fn graph_of(cx: &Context, text: &str) -> (Module, CallGraph) {
    let module = pareir_text::read(cx, text.as_bytes()).unwrap_or_else(|error| panic!("{error}"));
    let mut overviews = Overviews::default();
    for (id, definition) in module.definitions() {
        overviews.insert(id, Arc::new(Overview::new(cx, &definition.body)));
    }
    let graph = CallGraph::new(cx, &module, &overviews);
    (module, graph)
}

/// A module in which function number `n` calls those in `callees[n]`.
fn module_text(callees: &[Vec<usize>]) -> String {
    let mut text = String::new();
    for (caller, callees) in callees.iter().enumerate() {
        writeln!(text, "define void @f{caller}() {{").unwrap();
        for callee in callees {
            writeln!(text, "call void @f{callee}()").unwrap();
        }
        text += "ret void }\n";
    }
    text
}

#[test]
fn has_calls_and_taken_addresses() {
    let cx = Context::default();
    let (module, graph) = graph_of(
        &cx,
        "@table = global [1 x ptr] [ptr @listed]
         declare void @llvm.donothing()
         declare void @register(ptr)
         define void @listed() { ret void }
         define void @passed() { call void @listed() ret void }
         define void @main(ptr %unknown) {
           call void @register(ptr @passed)
           call void @llvm.donothing()
           call void %unknown()
           ret void
         }",
    );
    let name = |id: GlobalId| module.globals[id].label.text(&cx);
    let mut edges = String::new();
    for (id, _) in module.symbols() {
        for &callee in graph.callees(id) {
            assert!(graph.callers(callee).contains(&id));
            writeln!(edges, "{} calls {}", name(id), name(callee)).unwrap();
        }
        for &taker in graph.address_takers(id) {
            writeln!(edges, "{} takes {}", name(taker), name(id)).unwrap();
        }
    }
    expect![[r#"
        table takes listed
        passed calls listed
        main takes passed
        main calls register
    "#]]
    .assert_eq(&edges);
}

/// Whether one call or more lead from one function to another, by Warshall's algorithm.
fn reachability(callees: &[Vec<usize>]) -> Vec<Vec<bool>> {
    let all = 0..callees.len();
    let row = |callees: &Vec<usize>| all.clone().map(|to| callees.contains(&to)).collect();
    let mut reaches: Vec<Vec<bool>> = callees.iter().map(row).collect();
    for via in all.clone() {
        for from in all.clone() {
            for to in all.clone() {
                reaches[from][to] |= reaches[from][via] && reaches[via][to];
            }
        }
    }
    reaches
}

#[test]
fn components_agree_with_reachability() {
    let mut random = fastrand::Rng::with_seed(1);
    let cx = Context::default();
    for _ in 0..300 {
        let count = random.usize(1..12);
        let mut pick_callees = || (0..random.usize(..3)).map(|_| random.usize(..count)).collect();
        let callees: Vec<Vec<usize>> = (0..count).map(|_| pick_callees()).collect();
        let (module, graph) = graph_of(&cx, &module_text(&callees));
        let components = CallComponents::new(&graph);
        let reaches = reachability(&callees);

        let functions = Vec::from_iter(module.definitions().map(|(id, _)| id));
        for (from, &caller) in functions.iter().enumerate() {
            let ours = components.component_of(caller);
            assert_eq!(components.is_recursive(ours), reaches[from][from]);
            for (to, &callee) in functions.iter().enumerate() {
                let theirs = components.component_of(callee);
                let is_together = from == to || (reaches[from][to] && reaches[to][from]);
                assert_eq!(ours == theirs, is_together);
                assert_eq!(components.members(ours).contains(&callee), is_together);
                assert!(!reaches[from][to] || theirs <= ours);
            }
        }
    }
}

#[test]
fn a_long_chain_of_calls_needs_no_stack() {
    let count = 10_000;
    let ring = Vec::from_iter((0..count).map(|caller| vec![(caller + 1) % count]));
    let (_, graph) = graph_of(&Context::default(), &module_text(&ring));
    let count_components = move || CallComponents::new(&graph).bottom_up().count();
    let thread = std::thread::Builder::new().stack_size(64 << 10).spawn(count_components).unwrap();
    assert_eq!(thread.join().unwrap(), 1);
}
