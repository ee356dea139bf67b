//! One run of a pipeline.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pareir_cache::Pack;
use pareir_ir::{Global, Label, Module};
use pareir_passes::ModuleRemark;

use super::faults::damage_if_planted;
use super::summaries::LatestSummaries;
use super::{Bisection, Engine, Memories};
use crate::pipeline::Segment;
use crate::snapshot::Snapshot;
use crate::{Error, Pipeline, Remark};

pub(crate) enum PassRemark {
    /// With the name of the pass. It is spelled out only if someone asks.
    BuiltIn(&'static str, ModuleRemark),
    Own(Box<Remark>),
}

pub(crate) struct Run<'a> {
    pub(super) engine: &'a Engine,
    input: &'a Snapshot,
    pub(super) pipeline: &'a Pipeline,
    pub(super) bisection: Option<&'a Bisection>,
    /// The module's part of the disk cache.
    pub(super) pack: Option<Pack>,
    remarks: Mutex<Vec<PassRemark>>,
    summaries: Mutex<LatestSummaries>,
}

impl<'a> Run<'a> {
    pub(crate) fn new(
        engine: &'a Engine,
        input: &'a Snapshot,
        pipeline: &'a Pipeline,
        bisection: Option<&'a Bisection>,
    ) -> Self {
        let uses_cache = pipeline.has_function_passes() && bisection.is_none();
        let cache = engine.cache.as_ref().filter(|_| uses_cache);
        let pack = cache
            .map(|cache| Pack::open(&cache.0, &engine.cx, &input.module, &pipeline.to_string()));
        let remarks = Mutex::default();
        Self { engine, input, pipeline, bisection, pack, remarks, summaries: Mutex::default() }
    }

    /// Takes `module`, which was made from `input`, through `segments`. There are `memories` if
    /// the segments may run again.
    pub(crate) fn run_segments(
        &self,
        input: &Module,
        module: &mut Module,
        segments: &[Segment],
        memories: Option<&Memories>,
    ) -> Result<(), Error> {
        let mut last_pass = "";
        for (position, segment) in segments.iter().enumerate() {
            self.engine.check_cancelled()?;
            match segment {
                Segment::Functions(steps) => self.run_function_segment(module, steps)?,
                Segment::Module(pass) => {
                    self.run_module_pass(module, pass, memories.map(|all| (all, position)))?;
                }
                Segment::Own(pass) => {
                    self.run_own_pass(module, pass, memories.map(|all| (all, position)))?;
                }
                Segment::Verify => self.verify_changes(input, module, last_pass)?,
            }
            last_pass = segment.last_pass().unwrap_or(last_pass);
            damage_if_planted(&self.engine.cx, module, last_pass);
        }
        Ok(())
    }

    /// Saves what the cache gained, and gives the remarks of [`Self::run_segments`].
    pub(crate) fn finish(self) -> Vec<PassRemark> {
        // A cache that cannot be written only costs time.
        _ = self.pack.map(Pack::save);
        self.remarks.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn add_remarks(&self, remarks: impl IntoIterator<Item = PassRemark>) {
        self.remarks.lock().unwrap_or_else(PoisonError::into_inner).extend(remarks);
    }

    pub(super) fn summaries(&self) -> MutexGuard<'_, LatestSummaries> {
        self.summaries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the user excluded `symbol`, by an option or in its source.
    pub(super) fn skips(&self, symbol: &Global) -> bool {
        let cx = &self.engine.cx;
        let is_annotated = self.input.is_skipped_by_annotation(cx, symbol.label);
        (is_annotated && !self.pipeline.ignores_annotations) || self.pipeline.skips(cx, symbol)
    }

    /// Whether `pass` may do its next rewrite, which is of `symbols`.
    pub(super) fn allows(&self, pass: &str, symbols: impl IntoIterator<Item = Label>) -> bool {
        self.bisection.is_none_or(|bisection| bisection.allows(&self.engine.cx, pass, symbols))
    }
}
