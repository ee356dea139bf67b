//! Keeps each cluster with its dominator in the graph of references, while the *group* stays small.
//!
//! ```text
//! main -> parse -> next_token        {main, parse, next_token}, {emit}, {grow}
//!   |        `---> grow              if `emit` is large. `next_token` stays local, so that
//!   `---> emit --> grow              LLVM can inline it and drop the original.
//! ```

use pareir_ir::{Block, Cfg, Context, DominatorTree, GlobalId, Id, Module, Table};
use xxhash_rust::xxh3::xxh3_64;

use super::Purpose;
use super::symbols::name_of;
use super::ties::Ties;
use super::units::source_file;
use super::uses::Uses;

/// How many instructions a cluster may take into its group.
const MAX_DEPENDENTS_SIZE: usize = 2500;

/// A vertex of the graph. The dominator tree is written for blocks, so clusters pose as blocks.
type Vertex = Block;

pub(super) struct Group {
    /// Of the name of the first symbol of the cluster that dominates the others.
    pub(super) hash: u64,
    /// In instructions.
    pub(super) size: usize,
    /// Whether it is made of panic locations.
    pub(super) holds_locations: bool,
    /// See [`Partitions::by_class`](super::Partitions::by_class).
    pub(super) class: u8,
    pub(super) members: Vec<GlobalId>,
}

/// A cluster, with the clusters that have joined it so far.
#[derive(Clone, Default)]
struct Cluster<'cx> {
    /// The first member. The root of the graph and the anchor need have none.
    head: Option<GlobalId>,
    size: usize,
    has_code: bool,
    has_home: bool,
    holds_locations: bool,
    /// Something other than a reference keeps it alive.
    is_entry: bool,
    /// Where debug information says that the first member is written.
    file: Option<&'cx [u8]>,
    joins_dominator: bool,
}

/// The groups, in the order in which partitions take them. The first holds the anchor.
pub(super) fn find(
    cx: &Context,
    module: &Module,
    purpose: Purpose,
    uses: &Table<GlobalId, Uses>,
    ties: &Ties,
    locations: &Table<GlobalId, bool>,
    has_home: &Table<GlobalId, bool>,
) -> Vec<Group> {
    let vertex = |id| Vertex::from_index(ties.cluster(id) + 1);
    let anchor = Vertex::from_index(ties.anchor_cluster() + 1);
    let mut clusters = Table::filled(module.globals.len() + 2, Cluster::default());
    let mut edges = Vec::new();
    for (id, global) in module.symbols().filter(|(_, global)| global.is_definition()) {
        let user = vertex(id);
        let cluster = &mut clusters[user];
        if has_home[id] && cluster.head.is_none() {
            cluster.head = Some(id);
            cluster.file = source_file(cx, module, global);
        }
        cluster.size += uses[id].size;
        cluster.has_code |= global.function().is_some();
        cluster.has_home |= has_home[id];
        cluster.holds_locations |= locations[id];
        cluster.is_entry |= !global.linkage.is_local() || !has_home[id] || locations[id];
        let used = uses[id].symbols().filter(|&used| has_home[used]).map(vertex);
        edges.extend(used.filter(|&used| used != user).map(|used| (user, used)));
    }
    clusters[anchor].is_entry = true;

    let graph = graph_from_root(&clusters, edges);
    let tree = DominatorTree::new(&graph);
    for &parent in tree.preorder()[1..].iter().rev() {
        take_in_dependents(&mut clusters, &graph, &tree, parent, purpose);
    }

    let mut leaders = Table::from_iter(graph.blocks());
    for &vertex in tree.preorder() {
        if clusters[vertex].joins_dominator {
            leaders[vertex] = leaders[tree.immediate_dominator(vertex).expect("it joined one")];
        }
    }
    let mut members: Table<Vertex, Vec<GlobalId>> = Table::filled(clusters.len(), Vec::new());
    for (id, _) in module.symbols().filter(|&(id, _)| has_home[id]) {
        members[leaders[vertex(id)]].push(id);
    }
    let is_leader = |&vertex: &Vertex| vertex == anchor || !members[vertex].is_empty();
    let mut order = Vec::from_iter(graph.blocks().filter(is_leader));
    order.sort_by_key(|&leader| {
        let cluster = &clusters[leader];
        (leader != anchor, cluster.holds_locations, cluster.file, cluster.head)
    });
    let group = |leader: Vertex| {
        let Cluster { head, size, holds_locations, .. } = clusters[leader];
        let head = head.filter(|_| leader != anchor);
        let hash = head.map_or(0, |head| xxh3_64(name_of(cx, &module.globals[head])));
        Group {
            hash,
            size,
            holds_locations,
            class: 0,
            members: std::mem::take(&mut members[leader]),
        }
    };
    order.into_iter().map(group).collect()
}

/// Adds an edge from the root to each entry, and to each cluster that nothing uses.
fn graph_from_root(clusters: &Table<Vertex, Cluster>, mut edges: Vec<(Vertex, Vertex)>) -> Cfg {
    let mut is_used = Table::filled(clusters.len(), false);
    for &(_, used) in &edges {
        is_used[used] = true;
    }
    for (vertex, cluster) in clusters.iter() {
        if cluster.is_entry || (cluster.has_home && !is_used[vertex]) {
            edges.push((Vertex::from_index(0), vertex));
        }
    }
    Cfg::from_edges(clusters.len(), edges)
}

/// Decides which children of `parent` join it. Their own dependents are decided.
fn take_in_dependents(
    clusters: &mut Table<Vertex, Cluster>,
    graph: &Cfg,
    tree: &DominatorTree,
    parent: Vertex,
    purpose: Purpose,
) {
    let Cluster { has_home, has_code, file, .. } = clusters[parent];
    if !has_home {
        return;
    }
    // Once nothing more is inlined, it is better that a moved line touches fewer partitions.
    let may_join = |&child: &Vertex| {
        let child = &clusters[child];
        purpose == Purpose::Optimize
            || !child.has_code
            || child.file.is_none()
            || child.file == file
    };
    let has_one_user = |child| graph.predecessors(child).iter().all(|&user| user == parent);
    let (mut close, distant): (Vec<_>, Vec<_>) = (tree.children(parent).filter(may_join))
        .partition(|&child| has_one_user(child) && (has_code || !clusters[child].has_code));
    close.sort_by_key(|&child| (clusters[child].size, clusters[child].head));

    let mut room = MAX_DEPENDENTS_SIZE;
    let mut joining = Vec::new();
    for child in close {
        let child_size = clusters[child].size;
        if child_size <= room || !clusters[child].has_code {
            room = room.saturating_sub(child_size);
            joining.push(child);
        }
    }
    // All of these join or none, since a line drawn among many would move with every edit.
    if distant.iter().map(|&child| clusters[child].size).sum::<usize>() <= room {
        joining.extend(distant);
    }
    for child in joining {
        clusters[child].joins_dominator = true;
        clusters[parent].size += clusters[child].size;
        clusters[parent].has_code |= clusters[child].has_code;
    }
}
