//! How deep the calls of a module go.

use pareir::Session;
use petgraph::Graph;
use petgraph::algo::kosaraju_scc;
use rustc_hash::FxHashMap;

/// The direct calls among the functions that a module defines.
pub(super) struct CallGraph(Graph<String, ()>);

impl CallGraph {
    pub(super) fn of(session: &Session) -> Self {
        let (mut graph, mut nodes) = (Graph::new(), FxHashMap::default());
        for function in session.functions() {
            nodes.insert(function.name(), graph.add_node(function.name().into_owned()));
        }
        for function in session.functions() {
            let caller = nodes[&function.name()];
            let callees = function.instructions().filter_map(|it| nodes.get(&*it.callee()?));
            graph.extend_with_edges(callees.map(|&callee| (caller, callee)));
        }
        Self(graph)
    }

    /// The most frames in a row of functions that `counts`. A cycle is one frame.
    pub(super) fn longest_chain(&self, counts: impl Fn(&str) -> bool) -> usize {
        let graph = self.0.filter_map(|_, name| counts(name).then_some(()), |_, ()| Some(()));
        let mut depths = vec![0; graph.node_count()];
        // Callees come first.
        for cycle in kosaraju_scc(&graph) {
            let callees = cycle.iter().flat_map(|&caller| graph.neighbors(caller));
            let depth = 1 + callees.map(|callee| depths[callee.index()]).max().unwrap_or(0);
            cycle.iter().for_each(|function| depths[function.index()] = depth);
        }
        depths.into_iter().max().unwrap_or(0)
    }
}
