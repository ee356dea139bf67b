//! The steps that have to be computed: one for each class in use, and one for each access that
//! adds its own offset.

use la_arena::Idx;
use pareir_analysis::{ConstantRun, GepClassId, GepClasses, GepNodeId, GepParent, GepStep};
use pareir_ir::{Flags, Id, Lists, Table, Type, TypeData};

use super::Input;
use super::separate::Access;
use super::uses::GepUse;

pub(super) type LinkId = Idx<Link>;

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) parent: GepParent<LinkId>,
    /// Never [`GepStep::Scaled`].
    pub(super) step: GepStep,
    /// What all of its sources promise.
    pub(super) flags: Flags,
    pub(super) is_used: bool,
    pub(super) child_count: u32,
    pub(super) access: Option<Access>,
}

/// The links of a function. Parents come before their children.
pub(super) struct Links {
    pub(super) all: Table<LinkId, Link>,
    /// The nodes that each link stands for. A node that nothing depends on is no source, so it
    /// does not weaken the flags.
    pub(super) sources: Lists<LinkId, GepNodeId>,
    of_class: Table<GepClassId, Option<LinkId>>,
}

impl Links {
    pub(super) fn new(input: Input, uses: &[GepUse], accesses: &[Access]) -> Self {
        let geps = input.geps;
        let used =
            || uses.iter().filter_map(|gep_use| geps.members[gep_use.member].address.derived());
        let run_starts =
            accesses.iter().filter_map(|access| geps.nodes[access.node].run.start.derived());
        let needed = with_ancestors(geps, used().chain(run_starts));

        let mut of_class = Table::filled(geps.classes.len(), None);
        let mut next_id = (0..).map(LinkId::from_index);
        let mut pairs = Vec::with_capacity(needed.len() + accesses.len());
        for node in needed {
            let link = &mut of_class[geps.nodes[node].class];
            *link = link.or_else(|| next_id.next());
            pairs.extend(link.map(|link| (link, node)));
        }
        let class_count = next_id.clone().next().map_or(0, Id::index);
        pairs.extend(next_id.zip(accesses.iter().map(|access| access.node)));
        let sources = Lists::group(class_count + accesses.len(), &pairs);

        let mut links = Self { all: Table::with_capacity(sources.key_count()), sources, of_class };
        for id in (0..class_count).map(LinkId::from_index) {
            let (step, flags) = common_step(input, &links.sources[id]);
            links.push(geps, geps.nodes[links.sources[id][0]].parent, step, flags, None);
        }
        for &access in accesses {
            let ConstantRun { start, bytes, flags } = geps.nodes[access.node].run;
            links.push(geps, start, GepStep::Offset(bytes), flags, Some(access));
        }
        for node in used() {
            let id = links.of_needed(geps, node);
            links.all[id].is_used = true;
        }
        links
    }

    /// The link of the node's class, if that class is in use.
    pub(super) fn of(&self, geps: &GepClasses, node: GepNodeId) -> Option<LinkId> {
        self.of_class[geps.nodes[node].class]
    }

    pub(super) fn of_needed(&self, geps: &GepClasses, node: GepNodeId) -> LinkId {
        self.of(geps, node).expect("a node that code depends on has a link")
    }

    fn push(
        &mut self,
        geps: &GepClasses,
        parent: GepParent<GepNodeId>,
        step: GepStep,
        flags: Flags,
        access: Option<Access>,
    ) {
        let parent = parent.map(|node| self.of_needed(geps, node));
        if let GepParent::Derived(parent) = parent {
            self.all[parent].child_count += 1;
        }
        let is_used = access.is_some();
        self.all.push(Link { parent, step, flags, is_used, child_count: 0, access });
    }
}

/// `nodes` and their ancestors, ordered so that parents come first.
fn with_ancestors(geps: &GepClasses, nodes: impl Iterator<Item = GepNodeId>) -> Vec<GepNodeId> {
    let mut is_needed = Table::filled(geps.nodes.len(), false);
    for node in nodes {
        let mut next = Some(node);
        while let Some(node) = next.filter(|&node| !is_needed[node]) {
            is_needed[node] = true;
            next = geps.nodes[node].parent.derived();
        }
    }
    is_needed.iter().filter(|(_, is_needed)| **is_needed).map(|(node, _)| node).collect()
}

/// The step and the flags that stand for all `sources`. Where they derive their index in different
/// ways, only what they derive it from is sure to be at hand, and to be no more poisonous than each
/// of theirs.
fn common_step(Input { cx, geps, sizes, .. }: Input, sources: &[GepNodeId]) -> (GepStep, Flags) {
    let nodes = || sources.iter().map(|&node| &geps.nodes[node]);
    let first = &geps.nodes[sources[0]];
    match geps.classes[first.class].step {
        GepStep::Scaled { index, scale }
            if nodes().any(|node| node.step.index() != first.step.index()) =>
        {
            let has_size = |&ty: &Type| sizes.size_of(ty) == Some(scale);
            let written = nodes().find_map(|node| match node.step {
                GepStep::Element { ty, .. } => Some(ty).filter(has_size),
                _ => None,
            });
            let bytes = || cx.intern(&TypeData::Array { element: Type::I8, len: scale });
            let flags = nodes().fold(Flags::all(), |flags, node| flags & node.class_flags);
            (GepStep::Element { ty: written.unwrap_or_else(bytes), index }, flags)
        }
        _ => (first.step, nodes().fold(Flags::all(), |flags, node| flags & node.flags)),
    }
}
