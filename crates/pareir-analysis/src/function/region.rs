//! Parts of a body that can become functions of their own, and what crosses their boundary.

mod crossing;
mod frame;
mod intrinsics;
mod markers;
mod parameters;
mod paths;
mod refusal;

use std::ops::RangeInclusive;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use pareir_ir::{
    Block, Body, Cfg, Context, DominatorTree, Id, Inst, Lists, MdSlot, Op, Subtarget, Table, Use,
    Value, uses_of_results,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::frame::{MarkerPlan, marked_allocation};
pub use self::markers::{declares_scope, is_lifetime_marker, stays_with_caller};
pub use self::parameters::ParameterRules;
pub use self::refusal::{
    Refusal, call_has_attribute, function_refusal, instruction_refusal, new_call_refusal,
};
use crate::ControlFlow;

/// Runs of instructions, each in a block of its own. Control enters at the first one, which may
/// start anywhere in its block. The others start where their blocks do. Any may stop short of its
/// terminator. Debug records and markers inside are not code: see [`stays_with_caller`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub pieces: Vec<RangeInclusive<Inst>>,
}

/// What all regions of one body share.
pub struct RegionTables {
    cfg: Arc<Cfg>,
    dominators: Arc<DominatorTree>,
    uses: Lists<Inst, Use>,
    /// The value of each phi for each block that it comes from.
    incoming: FxHashMap<(Inst, Block), Value>,
    markers: frame::Markers,
    refusal: Option<Refusal>,
    any_location: Option<MdSlot>,
    frame_is_private: bool,
    subtarget: Subtarget,
    needs_a_pad: Table<Block, bool>,
}

impl RegionTables {
    pub fn new(cx: &Context, body: &Body, control_flow: &ControlFlow) -> Self {
        let ControlFlow { cfg, dominators } = control_flow.clone();
        let phis = body.blocks().flat_map(|block| body.phis(block));
        let edges = |phi| body.incoming(phi).map(move |(value, from)| ((phi, from), value));
        Self {
            incoming: phis.flat_map(edges).collect(),
            dominators,
            uses: uses_of_results(body),
            markers: frame::Markers::new(cx, body),
            refusal: new_call_refusal(cx, body),
            any_location: body.all_insts().find_map(|inst| body.inst(inst).location),
            frame_is_private: frame::is_private(cx, body),
            subtarget: body.target.subtarget(cx, body.signature(cx).function),
            needs_a_pad: paths::blocks_that_need_a_pad(cx, body, &cfg),
            cfg,
        }
    }
}

/// Where control goes on leaving a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Destination {
    Block(Block),
    /// What is left of a block whose piece stops short.
    RestOf(Block),
    Return,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegionExit {
    pub destination: Destination,
    /// For each edge, the index of the piece that it leaves.
    pub edges: Vec<usize>,
    /// One for each phi of the destination, or for the returned value.
    pub values: Vec<ExitValue>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExitValue {
    /// `None` for the returned value.
    pub phi: Option<Inst>,
    /// One for each edge of the exit.
    pub by_edge: Vec<Value>,
}

impl ExitValue {
    /// The value, if it is the same on every edge. Otherwise it is one more result of the call.
    pub fn uniform(&self) -> Option<Value> {
        self.by_edge.iter().all(|&value| value == self.by_edge[0]).then_some(self.by_edge[0])
    }
}

/// A region that may be extracted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegionInterface {
    /// The pieces, in the order given, each with the debug records before it.
    pub pieces: Vec<RangeInclusive<Inst>>,
    /// The instructions that move, piece by piece.
    pub code: IndexSet<Inst, FxBuildHasher>,
    /// Allocations from outside that move too. See [`Self::sink_allocas`].
    pub sunk: IndexSet<Inst, FxBuildHasher>,
    /// Results and parameters from outside, in order of first use. A leading phi with several
    /// edges from outside stands here for the phi of those edges that stays behind.
    pub inputs: Vec<Value>,
    /// The results that are needed outside, in the order of `code`.
    pub outputs: Vec<Inst>,
    /// The ways out, in order of first use.
    pub exits: Vec<RegionExit>,
    pub markers: MarkerPlan,
    /// The location for the call.
    pub location: Option<MdSlot>,
    /// Whether the call may be marked `tail`.
    pub allows_tail_call: bool,
    piece_of: FxHashMap<Block, usize>,
}

/// The instructions of a piece.
pub fn insts_of(piece: &RangeInclusive<Inst>) -> impl DoubleEndedIterator<Item = Inst> + use<> {
    (piece.start().index()..=piece.end().index()).map(Inst::from_index)
}

impl RegionInterface {
    /// Checks that `region` may be extracted, and finds what crosses its boundary. This takes time
    /// in proportion to the region and the phis at its exits.
    pub fn new(
        cx: &Context,
        body: &Body,
        tables: &RegionTables,
        region: &Region,
    ) -> Result<Self, Refusal> {
        if let Some(refusal) = tables.refusal {
            return Err(refusal);
        }
        let pieces = region.pieces.iter().map(|piece| with_debug_records(body, piece));
        let pieces: Vec<_> = pieces.collect::<Option<_>>().ok_or(Refusal::Empty)?;
        let is_code = |&inst: &Inst| !stays_with_caller(cx, body, inst);
        let code: IndexSet<_, _> = pieces.iter().flat_map(insts_of).filter(is_code).collect();
        let location = code.iter().find_map(|&inst| body.inst(inst).location);
        let mut this = Self {
            piece_of: pieces.iter().map(|piece| body.block_of(*piece.start())).zip(0..).collect(),
            pieces,
            code,
            sunk: IndexSet::default(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            exits: Vec::new(),
            markers: MarkerPlan::default(),
            location: location.or(tables.any_location),
            allows_tail_call: tables.frame_is_private,
        };
        this.check_shape(body, tables)?;
        for &inst in &this.code {
            if let Some(refusal) = instruction_refusal(cx, body, inst) {
                return Err(refusal);
            }
        }
        this.check_frame(cx, body, tables)?;
        this.exits = this.find_exits(body, tables)?;
        this.inputs = this.find_inputs(body);
        this.check_unwinding(body, tables)?;
        this.check_dead_pieces(body, tables)?;
        this.markers = this.plan_markers(cx, body, tables)?;
        this.outputs = this.find_outputs(cx, body, tables);
        this.check_crossing(cx, body, tables)?;
        Ok(this)
    }

    /// The block in which the call will stand.
    pub fn entry(&self, body: &Body) -> Block {
        body.block_of(*self.pieces[0].start())
    }

    /// The piece that a branch to `block` enters, if it enters one.
    pub fn piece_entered(&self, body: &Body, block: Block) -> Option<usize> {
        let piece = *self.piece_of.get(&block)?;
        (*self.pieces[piece].start() == body.insts(block).start()).then_some(piece)
    }

    /// The piece that holds the terminator of `block`, if one does.
    pub fn piece_ending(&self, body: &Body, block: Block) -> Option<usize> {
        let piece = *self.piece_of.get(&block)?;
        (*self.pieces[piece].end() == body.terminator(block)).then_some(piece)
    }

    /// What a phi of the region receives from outside: the value on its one edge from there, or
    /// the phi itself if it has several.
    pub fn initial_value(&self, body: &Body, phi: Inst) -> Option<Value> {
        let mut outside =
            body.incoming(phi).filter(|&(_, from)| self.piece_ending(body, from).is_none());
        let (value, _) = outside.next()?;
        Some(if outside.next().is_none() { value } else { Value::Inst(phi) })
    }

    fn holds(&self, body: &Body, inst: Inst) -> bool {
        let piece = self.piece_of.get(&body.block_of(inst));
        piece.is_some_and(|&piece| self.pieces[piece].contains(&inst))
    }

    fn check_shape(&self, body: &Body, tables: &RegionTables) -> Result<(), Refusal> {
        if self.code.is_empty() {
            return Err(Refusal::Empty);
        }
        if self.piece_of.len() < self.pieces.len() {
            return Err(Refusal::SeveralEntries);
        }
        let goes_on = self.pieces.len() == 1 || self.piece_ending(body, self.entry(body)).is_some();
        if !goes_on || !tables.dominators.is_reachable(self.entry(body)) {
            return Err(Refusal::Unreachable);
        }
        for (index, piece) in self.pieces.iter().enumerate() {
            let first = *piece.start();
            let last = *piece.end();
            let block = body.block_of(first);
            assert_eq!(block, body.block_of(last), "a piece lies in one block");
            let is_entered = self.piece_entered(body, block).is_some();
            let is_phi = |inst| body.inst(inst).op == Op::Phi;
            let stops_at_phi =
                last != body.terminator(block) && is_phi(Inst::from_index(last.index() + 1));
            let is_inside = |&from: &Block| self.piece_ending(body, from).is_some();
            let pad = body.pad(block);
            if index == 0 && pad.is_some_and(|pad| first <= pad) {
                return Err(Refusal::PadAsEntry);
            } else if pad.is_some_and(|pad| last < pad) {
                return Err(Refusal::UnwindEdge);
            } else if stops_at_phi || (is_phi(first) && !is_entered) {
                return Err(Refusal::SomePhis);
            } else if is_entered && body.block(block).address.is_some() {
                return Err(Refusal::AddressTaken);
            } else if index > 0
                && (!is_entered
                    || block == body.entry()
                    || !tables.cfg.predecessors(block).iter().all(is_inside))
            {
                return Err(Refusal::SeveralEntries);
            }
        }
        Ok(())
    }

    fn find_exits(&self, body: &Body, tables: &RegionTables) -> Result<Vec<RegionExit>, Refusal> {
        let mut exits = IndexMap::<Destination, Vec<usize>, FxBuildHasher>::default();
        for (index, piece) in self.pieces.iter().enumerate() {
            let last = *piece.end();
            let op = body.inst(*piece.end()).op;
            let mut leave = |destination| exits.entry(destination).or_default().push(index);
            if op == Op::Ret {
                leave(Destination::Return);
            } else if !op.is_terminator() {
                leave(Destination::RestOf(body.block_of(last)));
            } else {
                for block in body.successors(last) {
                    match self.piece_entered(body, block) {
                        Some(_) => {}
                        None if body.pad(block).is_some() => return Err(Refusal::UnwindEdge),
                        None => leave(Destination::Block(block)),
                    }
                }
            }
        }
        let exits = exits.into_iter().map(|(destination, edges)| {
            let values = self.exit_values(body, tables, destination, &edges);
            RegionExit { destination, edges, values }
        });
        Ok(exits.collect())
    }

    fn exit_values(
        &self,
        body: &Body,
        tables: &RegionTables,
        to: Destination,
        edges: &[usize],
    ) -> Vec<ExitValue> {
        let ends = || edges.iter().map(|&piece| *self.pieces[piece].end());
        let of_phi = |phi| {
            let by_edge = ends().map(|end| tables.incoming[&(phi, body.block_of(end))]).collect();
            ExitValue { phi: Some(phi), by_edge }
        };
        match to {
            Destination::Block(block) => body.phis(block).map(of_phi).collect(),
            Destination::RestOf(_) => Vec::new(),
            Destination::Return => {
                let returned: Option<_> =
                    ends().map(|ret| body.operands(ret).first().copied()).collect();
                returned.map(|by_edge| ExitValue { phi: None, by_edge }).into_iter().collect()
            }
        }
    }

    fn find_inputs(&self, body: &Body) -> Vec<Value> {
        let mut inputs = IndexSet::<Value, FxBuildHasher>::default();
        let is_input = |value: &Value| match value {
            Value::Inst(inst) => !self.code.contains(inst) && !self.sunk.contains(inst),
            other => matches!(other, Value::Param(_)),
        };
        for &inst in &self.code {
            match body.inst(inst).op {
                Op::Ret => {}
                Op::Phi => {
                    let initial = self.initial_value(body, inst);
                    inputs.extend(initial.filter(|value| value.as_const().is_none()));
                    let inside = body
                        .incoming(inst)
                        .filter(|&(_, from)| self.piece_ending(body, from).is_some());
                    inputs.extend(inside.map(|(value, _)| value).filter(is_input));
                }
                _ => inputs.extend(body.operands(inst).iter().copied().filter(is_input)),
            }
        }
        let values = self.exits.iter().flat_map(|exit| &exit.values);
        let merged = values.filter(|value| value.uniform().is_none());
        inputs.extend(merged.flat_map(|value| &value.by_edge).copied().filter(is_input));
        inputs.into_iter().collect()
    }

    fn find_outputs(&self, cx: &Context, body: &Body, tables: &RegionTables) -> Vec<Inst> {
        let mut is_output = vec![false; self.code.len()];
        let values = self.exits.iter().flat_map(|exit| &exit.values);
        for inst in values.filter_map(|value| value.uniform()?.as_inst()) {
            if let Some(position) = self.code.get_index_of(&inst) {
                is_output[position] = true;
            }
        }
        let is_outside = |&at: &Use| match body.inst(at.user).op {
            Op::Debug(_) => false,
            Op::Phi => self.piece_ending(body, body.block_of_use(at)).is_none(),
            _ if is_lifetime_marker(cx, body, at.user) => tables.markers.slot(at.user).is_none(),
            _ => !self.code.contains(&at.user),
        };
        let code = self.code.iter().zip(is_output);
        code.filter(|&(&inst, is_output)| is_output || tables.uses[inst].iter().any(is_outside))
            .map(|(&inst, _)| inst)
            .collect()
    }
}

/// The piece from its first instruction's debug records to its last instruction, if it has one.
fn with_debug_records(body: &Body, piece: &RangeInclusive<Inst>) -> Option<RangeInclusive<Inst>> {
    let is_debug = |inst: &Inst| body.inst(*inst).op.is_debug();
    let last = insts_of(piece).rfind(|inst| !is_debug(inst))?;
    let before = body.insts(body.block_of(last)).start().index()..piece.start().index();
    let first = before.rev().map(Inst::from_index).take_while(is_debug).last();
    Some(first.unwrap_or(*piece.start())..=last)
}
