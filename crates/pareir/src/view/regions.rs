//! Candidates for outlining.

use pareir_analysis::{Candidate, RegionCandidates};
use pareir_ir as ir;

use super::{Block, Function, Instruction};

/// Instructions that follow each other in the text, have one entry, and hold nothing that must
/// stay in its function.
#[derive(Clone, Debug)]
pub struct Region<'f> {
    function: &'f Function<'f>,
    code: Vec<ir::Inst>,
    outputs: usize,
}

impl<'f> Region<'f> {
    pub(super) fn new(
        function: &'f Function<'f>,
        candidates: &RegionCandidates,
        candidate: Candidate,
    ) -> Self {
        let code = candidates.insts[candidate.positions()].iter().map(|it| it.inst).collect();
        Self { function, code, outputs: candidate.outputs() }
    }

    /// Without debug records and lifetime markers. There is at least one.
    pub fn instructions(
        &self,
    ) -> impl DoubleEndedIterator<Item = Instruction<'f>> + ExactSizeIterator {
        self.code.iter().map(|&inst| self.function.instruction(inst))
    }

    /// The blocks that it holds all or part of. It is entered in the first.
    pub fn blocks(&self) -> impl Iterator<Item = Block<'f>> {
        let block_of = |inst: &ir::Inst| self.function.body.block_of(*inst);
        let runs = self.code.chunk_by(move |a, b| block_of(a) == block_of(b));
        runs.map(move |run| self.function.block(block_of(&run[0])))
    }

    /// How many of its results are used outside it.
    pub fn output_count(&self) -> usize {
        self.outputs
    }
}
