//! Rules about the paths through a region: those that exceptions take, and those never taken.

use pareir_ir::{Block, Body, Cfg, Context, Inst, Op, Table};

use super::intrinsics::intrinsic_name;
use super::{Destination, Refusal, RegionExit, RegionInterface, RegionTables};

/// The blocks from which, with no further pad, an exception may be resumed or matched by its
/// selector. A back end numbers selectors within a function, and deletes a `resume` that no pad of
/// its function leads to.
pub(super) fn blocks_that_need_a_pad(cx: &Context, body: &Body, cfg: &Cfg) -> Table<Block, bool> {
    let mut needs = Table::filled(body.block_count(), false);
    if body.blocks().all(|block| body.pad(block).is_none()) {
        return needs;
    }
    let handles = |&inst: &Inst| {
        body.inst(inst).op == Op::Resume
            || intrinsic_name(cx, body, inst).is_some_and(|name| name.starts_with(b"eh.typeid.for"))
    };
    let mut pending: Vec<_> =
        body.all_insts().filter(handles).map(|inst| body.block_of(inst)).collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut needs[block], true) && body.pad(block).is_none() {
            pending.extend(cfg.predecessors(block));
        }
    }
    needs
}

impl RegionInterface {
    pub(super) fn check_unwinding(
        &self,
        body: &Body,
        tables: &RegionTables,
    ) -> Result<(), Refusal> {
        let is_pad = |piece: usize| piece > 0 && body.pad(self.block(body, piece)).is_some();
        let resumes = |piece: usize| body.inst(*self.pieces[piece].end()).op == Op::Resume;
        let pieces = || 0..self.pieces.len();
        if !pieces().any(|piece| is_pad(piece) || resumes(piece)) {
            return Ok(());
        }
        let before_pads = self.reached(body, vec![0], |piece| !is_pad(piece));
        let after_pads =
            self.reached(body, pieces().filter(|&piece| is_pad(piece)).collect(), |_| true);
        let strands_a_handler = |exit: &RegionExit| match exit.destination {
            Destination::Block(block) | Destination::RestOf(block) => {
                tables.needs_a_pad[block] && exit.edges.iter().any(|&piece| after_pads[piece])
            }
            Destination::Return => false,
        };
        let is_parted = pieces().any(|piece| resumes(piece) && before_pads[piece])
            || self.exits.iter().any(strands_a_handler);
        if is_parted { Err(Refusal::PartedHandler) } else { Ok(()) }
    }

    /// Checks that the call can take over the inputs and exits of pieces that are never entered. Such
    /// a piece may use any value and lead anywhere, which the call may not.
    pub(super) fn check_dead_pieces(
        &self,
        body: &Body,
        tables: &RegionTables,
    ) -> Result<(), Refusal> {
        let is_live = |piece: usize| tables.dominators.is_reachable(self.block(body, piece));
        if (0..self.pieces.len()).all(is_live) {
            return Ok(());
        }
        let entry = self.entry(body);
        let is_at_hand = |inst: Inst| match body.block_of(inst) {
            _ if self.code.contains(&inst) => true,
            block if block == entry => inst < *self.pieces[0].start(),
            block => {
                tables.dominators.is_reachable(block)
                    && tables.dominators.dominates(block, entry)
                    && !body.inst(inst).op.is_terminator()
            }
        };
        let is_sound = self.inputs.iter().filter_map(|input| input.as_inst()).all(is_at_hand)
            && self.exits.iter().all(|exit| exit.edges.iter().copied().any(is_live));
        if is_sound { Ok(()) } else { Err(Refusal::Unreachable) }
    }

    fn block(&self, body: &Body, piece: usize) -> Block {
        body.block_of(*self.pieces[piece].start())
    }

    /// For each piece, whether a path from `pending` gets there through pieces that it `enters`.
    fn reached(
        &self,
        body: &Body,
        mut pending: Vec<usize>,
        enters: impl Fn(usize) -> bool,
    ) -> Vec<bool> {
        let mut seen = vec![false; self.pieces.len()];
        while let Some(piece) = pending.pop() {
            let end = *self.pieces[piece].end();
            if !std::mem::replace(&mut seen[piece], true) && body.inst(end).op.is_terminator() {
                let next = body.successors(end).filter_map(|block| self.piece_entered(body, block));
                pending.extend(next.filter(|&next| enters(next)));
            }
        }
        seen
    }
}
