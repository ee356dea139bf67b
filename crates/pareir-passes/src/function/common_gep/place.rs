//! Chooses where each link is computed.

mod hoist;

use std::cell::OnceCell;

use pareir_analysis::{Analyses, GepNodeId, GepParent, Loops};
use pareir_ir::{Block, Body, DominatorTree, Inst, Op, Table, Value};

use self::hoist::Hoister;
use super::events::{Change, Refusal};
use super::links::{LinkId, Links};
use super::separate::{self, Access};
use super::uses::GepUse;
use super::{CommonGep, Input};

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The link is computed just before this instruction, or by it.
    pub(super) site: Inst,
    /// Whether the site is outside the nearest block that dominates the original GEPs.
    pub(super) is_away: bool,
    pub(super) motion: Option<Change>,
    /// Why the link stays in a loop in which it does not change.
    pub(super) refusal: Option<Refusal>,
}

pub(super) fn place_all(
    input: Input,
    options: CommonGep,
    analyses: &dyn Analyses,
    links: &Links,
    uses: &[GepUse],
    accesses: &[Access],
) -> Table<LinkId, Place> {
    let Input { body, geps, .. } = input;
    let mut placer = Placer {
        input,
        options,
        analyses,
        dominators: analyses.dominators(),
        occupied: Table::filled(body.block_count(), false),
        hosts: OnceCell::new(),
        hoister: OnceCell::new(),
    };
    let earliest = placer.earliest_blocks(links);

    let mut deadlines = Table::filled(links.all.len(), None);
    for &GepUse { at, member } in uses {
        let Some(node) = geps.members[member].address.derived() else { continue };
        let site = match body.inst(at.user).op {
            Op::Phi => body.terminator(body.block_of_use(at)),
            Op::Store(_) => separate::start_of(at.user, accesses),
            // Nothing but phis may come before a pad in its block.
            op if op.is_pad() => {
                let above = placer.dominators.immediate_dominator(body.block_of(at.user));
                body.terminator(above.expect("a pad is not in the entry block"))
            }
            _ => at.user,
        };
        placer.bring_forward(&mut deadlines[links.of_needed(geps, node)], site);
    }
    let mut places = Vec::with_capacity(links.all.len());
    for (id, link) in links.all.iter().rev() {
        let place = match link.access {
            Some(Access { site, node, .. }) => {
                let is_away = body.block_of(site) != body.block_of(input.gep_of(node));
                Place { site, is_away, motion: None, refusal: None }
            }
            None => {
                let deadline = deadlines[id].expect("a link has a user or a child");
                placer.place(&links.sources[id], earliest[id], deadline)
            }
        };
        placer.occupied[body.block_of(place.site)] = true;
        if let GepParent::Derived(parent) = link.parent {
            placer.bring_forward(&mut deadlines[parent], place.site);
        }
        places.push(place);
    }
    places.reverse();
    places.into_iter().collect()
}

struct Placer<'a> {
    input: Input<'a>,
    options: CommonGep,
    analyses: &'a dyn Analyses,
    dominators: &'a DominatorTree,
    /// The blocks in which a link has been placed.
    occupied: Table<Block, bool>,
    hosts: OnceCell<Table<Block, Host>>,
    hoister: OnceCell<Hoister<'a>>,
}

/// A block, or else its nearest dominator that is better at holding a GEP.
#[derive(Clone, Copy)]
struct Host {
    /// The nearest dominator, or the block itself, that is not a `catchswitch` block.
    possible: Block,
    /// The nearest possible host that is not empty. An empty block can be folded away.
    preferred: Block,
}

impl Placer<'_> {
    /// The first block in which all that a link and its ancestors need is defined.
    fn earliest_blocks(&self, links: &Links) -> Table<LinkId, Block> {
        let body = self.input.body;
        let defined_in = |value: Option<Value>| match value.and_then(Value::as_inst) {
            // The result exists only on the normal edge, which dominates the GEPs that use it.
            Some(inst) if matches!(body.inst(inst).op, Op::Invoke(_)) => {
                body.successors(inst).next().expect("an invoke has a normal destination")
            }
            Some(inst) => body.block_of(inst),
            None => body.entry(),
        };
        let mut earliest = Table::with_capacity(links.all.len());
        for link in links.all.values() {
            let parent = match link.parent {
                GepParent::Base(base) => defined_in(Some(base)),
                GepParent::Derived(parent) => earliest[parent],
            };
            let index = defined_in(link.step.index());
            earliest.push(if self.dominators.dominates(parent, index) { index } else { parent });
        }
        earliest
    }

    /// Makes `deadline` the last instruction that comes no later than itself and `site`.
    fn bring_forward(&self, deadline: &mut Option<Inst>, site: Inst) {
        let body = self.input.body;
        let other = deadline.unwrap_or(site);
        let block =
            self.dominators.nearest_common_dominator(body.block_of(site), body.block_of(other));
        *deadline = Some(self.first_in(block, [site, other]));
    }

    /// The first of `insts` that is in `block`, or else its terminator.
    fn first_in(&self, block: Block, insts: impl IntoIterator<Item = Inst>) -> Inst {
        let body = self.input.body;
        let inside = insts.into_iter().filter(|&inst| body.block_of(inst) == block);
        inside.fold(body.terminator(block), Inst::min)
    }

    fn place(&self, sources: &[GepNodeId], earliest: Block, deadline: Inst) -> Place {
        let body = self.input.body;
        let dominators = self.dominators;
        let geps = || sources.iter().map(|&node| self.input.gep_of(node));
        let home = (geps().map(|gep| body.block_of(gep)))
            .reduce(|home, block| dominators.nearest_common_dominator(home, block))
            .expect("a link has a source");

        let mut block = self.pass_over_empty(body.block_of(deadline), earliest);
        let sinks = block != home && dominators.dominates(home, block);
        if sinks && !self.runs_less_often(block, home) {
            block = home;
        }
        if is_catchswitch(body, block) {
            block = self.hosts()[block].possible;
        }
        let (target, refusal) = self.hoist(block, earliest);
        let motion = if target != block {
            Some(Change::Hoisted)
        } else if sinks && block != home {
            Some(Change::Sunk)
        } else {
            None
        };
        let site = self.first_in(target, geps().chain([deadline]));
        Place { site, is_away: target != home, motion, refusal }
    }

    fn pass_over_empty(&self, block: Block, earliest: Block) -> Block {
        if self.occupied[block] || !is_empty(self.input.body, block) {
            return block;
        }
        let host = self.hosts()[block].preferred;
        let fits = self.dominators.dominates(earliest, host)
            && !enters_loop(self.analyses.loops(), block, host);
        if fits { host } else { block }
    }

    /// Whether `block` is a cheaper place than its dominator `home`.
    fn runs_less_often(&self, block: Block, home: Block) -> bool {
        let loops = self.analyses.loops();
        !enters_loop(loops, home, block)
            && (loops.loop_of(block) != loops.loop_of(home)
                || !self.analyses.post_dominators().post_dominates(block, home))
    }

    fn hoist(&self, block: Block, earliest: Block) -> (Block, Option<Refusal>) {
        let is_invariant =
            || block != earliest && enters_loop(self.analyses.loops(), earliest, block);
        if !self.options.hoist || !is_invariant() {
            return (block, None);
        }
        let hoister = || Hoister::new(self.analyses, self.hosts(), self.options.speculate);
        self.hoister.get_or_init(hoister).hoist(block, earliest)
    }

    fn hosts(&self) -> &Table<Block, Host> {
        self.hosts.get_or_init(|| {
            let body = self.input.body;
            let mut hosts: Table<Block, Host> =
                body.blocks().map(|block| Host { possible: block, preferred: block }).collect();
            for &block in self.dominators.preorder() {
                let Some(above) = self.dominators.immediate_dominator(block) else { continue };
                if is_catchswitch(body, block) {
                    hosts[block] = hosts[above];
                } else if is_empty(body, block) {
                    hosts[block].preferred = hosts[above].preferred;
                }
            }
            hosts
        })
    }
}

fn is_catchswitch(body: &Body, block: Block) -> bool {
    body.inst(body.terminator(block)).op.is_pad()
}

fn is_empty(body: &Body, block: Block) -> bool {
    let is_branch = matches!(body.inst(body.terminator(block)).op, Op::Br | Op::Switch);
    is_branch && body.insts(block).rev().skip(1).all(|inst| body.inst(inst).op.is_debug())
}

/// Whether `to` is in a loop that `from` is not in.
fn enters_loop(loops: &Loops, from: Block, to: Block) -> bool {
    loops.loop_of(to).is_some_and(|entered| !loops.contains(entered, from))
}
