//! Chains the steps of all GEPs together, and finds the equal ones by hashing.

use indexmap::IndexMap;
use pareir_ir::{Body, CastOp, Cfg, Context, Flags, Id, Inst, Lists, Op, Table};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::steps::{self, Cut, CutStep};
use super::{
    ConstantRun, GepClass, GepClassId, GepClasses, GepMember, GepMemberId, GepNode, GepNodeId,
    GepParent, GepStep, joined_gep_flags, wrap_to_index,
};
use crate::Sizes;

type Address = GepParent<GepNodeId>;

struct Forest {
    classes: Table<GepClassId, GepClass>,
    nodes: Table<GepNodeId, GepNode>,
    members: Table<GepMemberId, GepMember>,
    /// The classes, keyed by the last variable step and the step that follows it. Each comes with
    /// the constant that its first node has between the two steps. An index map keeps the part that
    /// is probed small enough to cache.
    by_key: IndexMap<(GepParent<GepClassId>, GepStep), (GepClassId, i64), FxBuildHasher>,
}

pub(super) fn build(cx: &Context, body: &Body) -> GepClasses {
    let gep_count =
        body.all_insts().filter(|&inst| matches!(body.inst(inst).op, Op::Gep(_))).count();
    let (blocks, inst_count) = match gep_count {
        0 => (Vec::new(), 0),
        _ => (Cfg::new(body).reverse_postorder(), body.inst_count()),
    };
    let mut forest = Forest {
        classes: Table::with_capacity(gep_count),
        nodes: Table::with_capacity(gep_count * 3 / 2),
        members: Table::with_capacity(gep_count),
        by_key: IndexMap::with_capacity_and_hasher(gep_count, FxBuildHasher),
    };
    let mut member_of_inst = Table::filled(inst_count, None);
    let mut casts = FxHashMap::default();
    let mut excluded = Vec::new();
    let sizes = Sizes::new(cx, body.target);

    for inst in blocks.into_iter().flat_map(|block| body.insts(block)) {
        let op @ (Op::Gep(_) | Op::Cast(CastOp::BitCast)) = body.inst(inst).op else { continue };
        let pointer = body.operands(inst)[0];
        let known = pointer.as_inst().and_then(|pointer| match member_of_inst[pointer] {
            Some(member) => Some(forest.members[member].address),
            None => casts.get(&pointer).copied(),
        });
        let start = known.unwrap_or(GepParent::Base(pointer));
        let Op::Gep(source) = op else {
            if cx.address_space(body.type_of(cx, pointer)).is_some()
                && steps::check_operand(cx, body, pointer).is_ok()
            {
                casts.insert(inst, start);
            }
            continue;
        };
        match steps::cut(cx, body, sizes, inst, source) {
            Ok(cut) if cut.steps.is_empty() && cx[body.target].typed_pointers => {
                casts.insert(inst, start);
            }
            Ok(cut) => member_of_inst[inst] = Some(forest.add_gep(inst, start, &cut)),
            Err(exclusion) => excluded.push((inst, exclusion)),
        }
    }

    forest.follow_class_parents();
    let Forest { classes, nodes, members, .. } = forest;
    let in_class = |member: &GepMember| Some((nodes[member.address.derived()?].class, member.inst));
    let pairs: Vec<_> = members.values().iter().filter_map(in_class).collect();
    let geps_of_class = Lists::group(classes.len(), &pairs);
    GepClasses { classes, nodes, members, excluded, member_of_inst, geps_of_class }
}

impl Forest {
    fn add_gep(&mut self, inst: Inst, start: Address, cut: &Cut) -> GepMemberId {
        let written_steps = (!cut.skips_index).then_some(cut.steps.len() as u32);
        let member = GepMember { inst, address: start, written_steps, is_plain: cut.is_plain };
        let member = self.members.push(member);
        for &step in &cut.steps {
            let from = self.members[member].address;
            self.members[member].address = match step.step {
                GepStep::Offset(bytes) => self.add_offset(member, from, bytes, step.flags, cut),
                _ => self.add_variable(member, from, step, cut),
            };
        }
        member
    }

    fn add_offset(
        &mut self,
        member: GepMemberId,
        from: Address,
        bytes: i64,
        flags: Flags,
        cut: &Cut,
    ) -> Address {
        let before = self.run_to(from);
        let sum = i128::from(before.bytes) + i128::from(bytes);
        let total = wrap_to_index(sum, cut.index_bits);
        if total == 0 {
            self.members[member].written_steps = None;
            return before.start;
        }
        let run_flags = match before.bytes {
            0 => flags,
            _ if sum == total.into() => joined_gep_flags(before.flags, flags),
            _ => Flags::empty(),
        };
        let start = self.class_of(before.start);
        let step = GepStep::Offset(bytes);
        let ours = GepClass { parent: self.class_of(from), step };
        let entry = self.by_key.entry((start, GepStep::Offset(total)));
        let (class, _) = *entry.or_insert_with(|| (self.classes.push(ours), 0));
        if self.classes[class] != ours {
            self.classes[class] = GepClass { parent: start, step: GepStep::Offset(total) };
        }
        let run = ConstantRun { start: before.start, bytes: total, flags: run_flags };
        let node = GepNode { member, class, parent: from, step, flags, class_flags: flags, run };
        GepParent::Derived(self.nodes.push(node))
    }

    fn add_variable(
        &mut self,
        member: GepMemberId,
        from: Address,
        step: CutStep,
        cut: &Cut,
    ) -> Address {
        let before = self.run_to(from);
        let ours = GepClass { parent: self.class_of(from), step: step.class_step };
        let (start, bytes) = if cut.may_reorder {
            (self.class_of(before.start), before.bytes)
        } else {
            (ours.parent, 0)
        };
        let entry = self.by_key.entry((start, step.class_step));
        let (class, leading) = *entry.or_insert_with(|| (self.classes.push(ours), bytes));
        if leading == bytes {
            return self.add_variable_node(member, class, from, step);
        }

        // Take the class's way, and make up for the difference afterwards. If no offset is
        // negative, the addresses on that way lie between two that this GEP vouches for.
        self.members[member].written_steps = None;
        let joined = joined_gep_flags(before.flags, step.flags);
        let stays_between = joined.contains(Flags::NUW) && (0..bytes).contains(&leading);
        let flags = if stays_between { joined } else { Flags::empty() };
        let from = match leading {
            0 => before.start,
            _ => self.add_offset(member, before.start, leading, flags, cut),
        };
        let step = CutStep { flags, class_flags: step.class_flags & flags, ..step };
        let from = self.add_variable_node(member, class, from, step);
        let rest = wrap_to_index(i128::from(bytes) - i128::from(leading), cut.index_bits);
        self.add_offset(member, from, rest, flags, cut)
    }

    fn add_variable_node(
        &mut self,
        member: GepMemberId,
        class: GepClassId,
        parent: Address,
        CutStep { step, flags, class_flags, .. }: CutStep,
    ) -> Address {
        let address = GepParent::Derived(GepNodeId::from_index(self.nodes.len()));
        let run = empty_run(address);
        self.nodes.push(GepNode { member, class, parent, step, flags, class_flags, run });
        address
    }

    /// A constant class that is reached in several ways counts from the start of its run, and so
    /// must each of its nodes.
    fn follow_class_parents(&mut self) {
        for id in (0..self.nodes.len()).map(GepNodeId::from_index) {
            let node @ GepNode { run, .. } = self.nodes[id];
            let GepClass { parent, step } = self.classes[node.class];
            if parent != self.class_of(node.parent) {
                let flags = run.flags;
                self.nodes[id] =
                    GepNode { parent: run.start, step, flags, class_flags: flags, ..node };
                self.members[node.member].written_steps = None;
            }
        }
    }

    fn run_to(&self, address: Address) -> ConstantRun {
        address.derived().map_or(empty_run(address), |node| self.nodes[node].run)
    }

    fn class_of(&self, address: Address) -> GepParent<GepClassId> {
        address.map(|node| self.nodes[node].class)
    }
}

fn empty_run(start: Address) -> ConstantRun {
    ConstantRun { start, bytes: 0, flags: Flags::empty() }
}
