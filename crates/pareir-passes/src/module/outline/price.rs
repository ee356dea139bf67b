//! What sharing a region is worth, in bytes.

use std::iter;
use std::ops::Range;

use pareir_analysis::{ArgumentKind, CostModel};
use pareir_ir::{CallingConvention, Context};

use super::sequence::TokenSequence;

/// The largest function that gets `preserve_most`. A longer one uses so many
/// registers that saving them costs more than its callers gain.
const MAX_PRESERVING_BYTES: u32 = 60;
/// How many registers a short function with the convention `preserve_most` typically saves.
const PRESERVED_REGISTERS: usize = 2;

/// What crosses the boundary of a region.
#[derive(Clone, Copy, Default)]
pub(super) struct Boundary {
    pub(super) parameters: usize,
    /// The size of the call with its arguments.
    pub(super) call: u32,
    pub(super) results: usize,
    /// Zero if the region returns, or never ends.
    pub(super) exits: usize,
}

/// The sums over the copies that pay.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) copies: usize,
    bodies: u64,
    calls: u64,
}

pub(super) struct Prices<'a> {
    cx: &'a Context,
    model: CostModel,
    counts_bytes: bool,
    /// What each call takes beyond its price in the model.
    padding: u32,
}

impl<'a> Prices<'a> {
    pub(super) fn new(cx: &'a Context, model: CostModel, counts_bytes: bool) -> Self {
        Self { cx, model, counts_bytes, padding: 0 }
    }

    /// For a link that may leave calls as long as they are in the object.
    pub(super) fn with_padded_calls(self) -> Self {
        Self { padding: self.model.call_padding(), ..self }
    }

    pub(super) fn counts_bytes(&self) -> bool {
        self.counts_bytes
    }

    pub(super) fn boundary(
        &self,
        inputs: usize,
        constants: &[ArgumentKind],
        results: usize,
        exits: usize,
    ) -> Boundary {
        let arguments =
            iter::repeat_n(ArgumentKind::Register, inputs).chain(constants.iter().copied());
        Boundary {
            parameters: inputs + constants.len(),
            call: self.call(arguments),
            results,
            exits,
        }
    }

    pub(super) fn call(&self, arguments: impl IntoIterator<Item = ArgumentKind>) -> u32 {
        self.model.call(arguments) + self.padding
    }

    #[inline]
    fn body(&self, sequence: &TokenSequence, positions: &Range<usize>) -> u32 {
        sequence.measures.bytes(positions) + sequence.measures.calls(positions) * self.padding
    }

    pub(super) fn convention(
        &self,
        sequence: &TokenSequence,
        positions: &Range<usize>,
        boundary: Boundary,
    ) -> CallingConvention {
        let is_leaf = sequence.measures.calls(positions) == 0;
        let is_short = sequence.measures.bytes(positions) <= MAX_PRESERVING_BYTES;
        if sequence.measures.supports_preserve_most && is_leaf && is_short && boundary.exits > 0 {
            CallingConvention::PRESERVE_MOST
        } else {
            CallingConvention::C
        }
    }

    /// Counts the copy at `positions`, if its call would be smaller.
    pub(super) fn add_copy(
        &self,
        tally: &mut Tally,
        sequence: &TokenSequence,
        positions: &Range<usize>,
        boundary: Boundary,
    ) -> bool {
        let body =
            if self.counts_bytes { self.body(sequence, positions) } else { positions.len() as u32 };
        let call =
            if self.counts_bytes { self.replacement(sequence, positions, boundary) } else { 1 };
        if body > call {
            tally.copies += 1;
            tally.bodies += u64::from(body);
            tally.calls += u64::from(call);
        }
        body > call
    }

    /// The most that `copies` could gain, if all are as large as the candidate at `positions`.
    pub(super) fn best_gain(
        &self,
        copies: usize,
        sequence: &TokenSequence,
        positions: &Range<usize>,
        boundary: Boundary,
    ) -> Option<u64> {
        let body = self.body(sequence, positions);
        let bodies = u64::from(body) * copies as u64;
        let calls = u64::from(boundary.call) * copies as u64;
        self.gain(Tally { copies, bodies, calls }, sequence, positions, boundary)
    }

    /// The bytes that sharing saves, if it is worth it. `positions` are those of any one copy.
    pub(super) fn gain(
        &self,
        tally: Tally,
        sequence: &TokenSequence,
        positions: &Range<usize>,
        boundary: Boundary,
    ) -> Option<u64> {
        let copies = u64::try_from(tally.copies).ok().filter(|&copies| copies > 1)?;
        let removed = tally.bodies - tally.bodies / copies;
        if !self.counts_bytes {
            return Some(removed);
        }
        let added = tally.calls + u64::from(self.function(sequence, positions, boundary));
        self.model.outlining_gain(removed, added)
    }

    /// The size of the call, and of what it does to the code around it.
    fn replacement(
        &self,
        sequence: &TokenSequence,
        positions: &Range<usize>,
        boundary: Boundary,
    ) -> u32 {
        let model = self.model;
        let measures = &sequence.measures;
        if boundary.exits == 0 {
            return boundary.call;
        }
        let call = boundary.call
            + model.receiving_outputs(boundary.results, boundary.exits)
            + model.choosing_exit(boundary.exits);
        if measures.calls(positions) > 0 {
            return call;
        }
        let is_preserving = self.convention(sequence, positions, boundary) != CallingConvention::C;
        let saved =
            if is_preserving { 0 } else { measures.unsaved_across(positions, boundary.results) };
        call + measures.missing_frame + model.live_across_call(saved)
    }

    /// The size of the new function, without the copy in it.
    fn function(
        &self,
        sequence: &TokenSequence,
        positions: &Range<usize>,
        boundary: Boundary,
    ) -> u32 {
        let model = self.model;
        // A call at the end becomes a jump.
        let makes_calls = sequence.measures.calls(&(positions.start..positions.end - 1)) > 0;
        let is_preserving = self.convention(sequence, positions, boundary) != CallingConvention::C;
        let saved = if makes_calls {
            (boundary.parameters + boundary.results).min(model.argument_registers())
        } else if is_preserving {
            PRESERVED_REGISTERS
        } else {
            0
        };
        model.new_function(self.cx, sequence.measures.attributes, makes_calls)
            + model.returning_outputs(boundary.results)
            + model.reporting_exit(boundary.exits)
            + model.live_across_call(saved)
    }
}
