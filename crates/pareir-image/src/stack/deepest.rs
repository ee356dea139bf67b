//! Finds the deepest path from each node on which no function is active twice.
//!
//! In a graph with cycles that is a hard problem. The paths through a small cycle are all tried.
//! For a large one the frames of all its functions are added up, which no such path can exceed.

use pareir_origins::demangle;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::graph::{Graph, Node};
use crate::image::is_machine_outlined;
use crate::report::{Gap, GapReason, PathStep};

/// The most nodes of a cycle whose paths are tried, and the most steps spent on one.
const MOST_MEMBERS: usize = 128;
const MOST_STEPS: usize = 2_000_000;

/// The name of a cycle lists this many of its functions.
const MOST_NAMES: usize = 3;

pub(super) struct Depths<'g> {
    nodes: &'g [Node<'g>],
    /// The strongly connected components, with callees first.
    components: Vec<Component>,
    component_of: Vec<usize>,
    best: Vec<Route>,
}

struct Component {
    members: Vec<usize>,
    /// A cycle of jumps that push nothing is only a loop.
    recurses: bool,
    is_complete: bool,
}

/// A path to the end of a component.
#[derive(Clone, Default)]
struct Route {
    /// Of the whole path, with what follows it.
    bytes: u64,
    stages: Vec<(Stage, u64)>,
    /// The node of another component at which it goes on.
    next: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Node(usize),
    WholeComponent(usize),
}

impl<'g> Depths<'g> {
    pub(super) fn new(graph: &'g Graph<'g>) -> Self {
        let nodes = &graph.nodes[..];
        let mut shape = DiGraph::<(), ()>::new();
        nodes.iter().for_each(|_| _ = shape.add_node(()));
        for (from, node) in nodes.iter().enumerate() {
            shape.extend_with_edges(node.edges.iter().map(|&(to, _)| (from as u32, to as u32)));
        }
        let mut this = Self {
            nodes,
            components: Vec::new(),
            component_of: vec![usize::MAX; nodes.len()],
            best: vec![Route::default(); nodes.len()],
        };
        for members in kosaraju_scc(&shape) {
            let mut members = Vec::from_iter(members.into_iter().map(NodeIndex::index));
            members.sort_unstable();
            this.add_component(members);
        }
        this
    }

    pub(super) fn is_complete(&self, node: usize) -> bool {
        self.components[self.component_of[node]].is_complete
    }

    pub(super) fn gaps(&self) -> impl Iterator<Item = Gap> {
        self.nodes.iter().enumerate().flat_map(|(number, node)| {
            let recursion = self.components[self.component_of[number]].recurses
                && !node.name.is_some_and(is_machine_outlined);
            let recursion = recursion.then_some(GapReason::Recursion);
            let reasons = node.gaps.iter().copied().chain(recursion);
            reasons.filter_map(|reason| Some(Gap { reason, function: demangle(node.name?) }))
        })
    }

    pub(super) fn path(&self, start: usize) -> Vec<PathStep> {
        let routes =
            std::iter::successors(Some(&self.best[start]), |route| Some(&self.best[route.next?]));
        let mut path = Vec::new();
        let mut is_through_pointer = false;
        for &(stage, bytes) in routes.flat_map(|route| &route.stages) {
            let function = match stage {
                Stage::Node(node) => self.nodes[node].name.map(demangle),
                Stage::WholeComponent(number) => Some(self.name_of(&self.components[number])),
            };
            let was_pointer = std::mem::replace(&mut is_through_pointer, function.is_none());
            path.extend(function.map(|function| PathStep {
                function,
                bytes,
                is_indirect: was_pointer,
            }));
        }
        path
    }

    fn name_of(&self, component: &Component) -> String {
        let names =
            Vec::from_iter(component.members.iter().filter_map(|&member| self.nodes[member].name));
        let first = Vec::from_iter(names.iter().take(MOST_NAMES).map(|name| demangle(name)));
        format!("[{} functions that may call each other: {}, ...]", names.len(), first.join(", "))
    }

    fn add_component(&mut self, members: Vec<usize>) {
        let number = self.components.len();
        members.iter().for_each(|&member| self.component_of[member] = number);
        let edges = || members.iter().flat_map(|&member| &self.nodes[member].edges);
        let is_inside = |node: usize| self.component_of[node] == number;
        let recurses = edges().any(|&(to, bytes)| is_inside(to) && bytes > 0);
        let is_complete = !recurses
            && members.iter().all(|&member| self.nodes[member].gaps.is_empty())
            && edges().all(|&(to, _)| is_inside(to) || self.is_complete(to));

        let ends = Vec::from_iter(members.iter().map(|&member| self.best_end(member)));
        let mut search =
            Search { depths: self, members: &members, ends: &ends, path: Vec::new(), steps: 0 };
        let tried = members.iter().map(|&member| search.best_from(member, 0));
        let tried = (members.len() <= MOST_MEMBERS)
            .then(|| tried.collect::<Option<Vec<Route>>>())
            .flatten();
        let routes = tried
            .unwrap_or_else(|| vec![self.sum_of_frames(number, &members, &ends); members.len()]);
        members.iter().zip(routes).for_each(|(&member, route)| self.best[member] = route);
        self.components.push(Component { members, recurses, is_complete });
    }

    /// The deepest path that has nothing of `node`'s component but `node`.
    fn best_end(&self, node: usize) -> Route {
        let Node { frame_bytes, edges, .. } = &self.nodes[node];
        let mut best = Route {
            bytes: *frame_bytes,
            stages: vec![(Stage::Node(node), *frame_bytes)],
            next: None,
        };
        for &(to, bytes) in
            edges.iter().filter(|&&(to, _)| self.component_of[to] != self.component_of[node])
        {
            if bytes + self.best[to].bytes > best.bytes {
                best = Route {
                    bytes: bytes + self.best[to].bytes,
                    stages: vec![(Stage::Node(node), bytes)],
                    next: Some(to),
                };
            }
        }
        best
    }

    fn sum_of_frames(&self, component: usize, members: &[usize], ends: &[Route]) -> Route {
        let deepest_call = |&member: &usize| {
            let inside = self.nodes[member]
                .edges
                .iter()
                .filter(|&&(to, _)| self.component_of[to] == component);
            inside.map(|&(_, bytes)| bytes).max().unwrap_or(0)
        };
        let all: u64 = members.iter().map(deepest_call).sum();
        let ending_at = |(member, end): (&usize, &Route)| {
            let others = all - deepest_call(member);
            let stages = [&[(Stage::WholeComponent(component), others)], &end.stages[..]].concat();
            Route { bytes: others + end.bytes, stages, next: end.next }
        };
        members
            .iter()
            .zip(ends)
            .map(ending_at)
            .max_by_key(|route| route.bytes)
            .expect("a component has members")
    }
}

/// Tries all paths through one component.
struct Search<'a> {
    depths: &'a Depths<'a>,
    /// In ascending order.
    members: &'a [usize],
    /// For each member, the best way to leave from it.
    ends: &'a [Route],
    path: Vec<(Stage, u64)>,
    steps: usize,
}

impl Search<'_> {
    /// The best that [`Self::path`], which has `bytes`, can become if it goes on with `node`.
    /// `None` if finding it takes too many steps.
    fn best_from(&mut self, node: usize, bytes: u64) -> Option<Route> {
        let nodes = self.depths.nodes;
        let end = &self.ends[self.members.binary_search(&node).ok()?];
        let mut best = Route {
            bytes: bytes + end.bytes,
            stages: [&self.path[..], &end.stages].concat(),
            next: end.next,
        };
        for &(to, step) in &nodes[node].edges {
            self.steps += 1;
            if self.steps > MOST_STEPS {
                return None;
            }
            // Several calls on a path can go through pointers of one type.
            let is_active = nodes[to].name.is_some()
                && (to == node || self.path.iter().any(|&(stage, _)| stage == Stage::Node(to)));
            if !is_active && self.members.binary_search(&to).is_ok() {
                self.path.push((Stage::Node(node), step));
                let longer = self.best_from(to, bytes + step);
                self.path.pop();
                best = std::cmp::max_by_key(longer?, best, |route| route.bytes);
            }
        }
        Some(best)
    }
}

#[cfg(test)]
mod tests {
    use super::{Depths, MOST_MEMBERS};
    use crate::stack::graph::{Graph, Node};

    fn function(frame_bytes: u64, callees: &[usize]) -> Node<'static> {
        let edges = callees.iter().map(|&callee| (callee, frame_bytes)).collect();
        Node { name: Some("f"), frame_bytes, edges, gaps: Vec::new() }
    }

    fn frames(nodes: Vec<Node<'static>>) -> (Vec<u64>, bool) {
        let graph = Graph { nodes };
        let depths = Depths::new(&graph);
        (depths.path(0).iter().map(|step| step.bytes).collect(), depths.is_complete(0))
    }

    #[test]
    fn the_deepest_path_need_not_be_the_longest() {
        let nodes =
            vec![function(8, &[1, 3]), function(8, &[2]), function(8, &[]), function(24, &[])];
        assert_eq!(frames(nodes), (vec![8, 24], true));
    }

    #[test]
    fn a_small_cycle_counts_only_what_one_path_can_have() {
        let nodes = vec![
            function(1, &[1, 2]),
            function(10, &[0]),
            function(20, &[0, 3]),
            function(300, &[]),
        ];
        assert_eq!(frames(nodes), (vec![1, 20, 300], false));
    }

    #[test]
    fn a_loop_of_tail_calls_is_no_recursion() {
        let jumping_to = |to| Node { edges: vec![(to, 0)], ..function(16 + to as u64, &[]) };
        assert_eq!(frames(vec![jumping_to(1), jumping_to(0)]), (vec![17], true));
    }

    #[test]
    fn a_large_cycle_counts_all_its_frames() {
        let count = MOST_MEMBERS + 1;
        let nodes = (0..count).map(|node| function(8, &[(node + 1) % count])).collect();
        assert_eq!(frames(nodes), (vec![8 * MOST_MEMBERS as u64, 8], false));
    }
}
