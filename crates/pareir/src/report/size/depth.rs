//! How deep the calls of a module go.

use petgraph::Graph;
use petgraph::algo::kosaraju_scc;
use rustc_hash::FxHashMap;

use crate::Session;

/// The direct calls among the functions that a module defines. A node holds a function's name.
pub(super) struct DirectCalls(Graph<String, ()>);

impl DirectCalls {
    pub(super) fn of(session: &Session) -> Self {
        let mut graph = Graph::new();
        let mut nodes = FxHashMap::default();
        for function in session.functions() {
            let node = graph.add_node(function.name().into_owned());
            nodes.insert(function.name(), node);
        }
        for function in session.functions() {
            let caller = nodes[&function.name()];
            for name in function.instructions().filter_map(|instruction| instruction.callee()) {
                if let Some(&callee) = nodes.get(&*name) {
                    graph.add_edge(caller, callee, ());
                }
            }
        }
        Self(graph)
    }

    /// The most frames in a row of functions for which `counts` holds. A cycle is one frame.
    pub(super) fn longest_chain(&self, counts: impl Fn(&str) -> bool) -> usize {
        let graph = self.0.filter_map(|_, name| counts(name).then_some(()), |_, ()| Some(()));
        let mut depths = vec![0; graph.node_count()];
        // A component comes after all those that it calls.
        for component in kosaraju_scc(&graph) {
            let callees = component.iter().flat_map(|&caller| graph.neighbors(caller));
            let deepest_callee = callees.map(|callee| depths[callee.index()]).max().unwrap_or(0);
            for function in component {
                depths[function.index()] = deepest_callee + 1;
            }
        }
        depths.into_iter().max().unwrap_or(0)
    }
}
