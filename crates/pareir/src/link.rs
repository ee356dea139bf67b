//! Whole programs: merging modules, splitting them, and the incremental link.
//!
//! A link has six [stages](Stage). lld does the first and the last, and the jobs of two others.
//! Each job is cached by its input, so after an edit only those run whose partition changed.

mod inputs;
mod jobs;
pub(crate) mod merge;
mod program;
mod record;
pub(crate) mod split;
mod stages;
mod stats;
mod stubs;

use std::num::NonZeroUsize;
use std::thread;

use anyhow::Result;
use pareir_toolchain::lld::{BackEnd, Link};
use pareir_toolchain::{JobSlots, ToolCommand, flows};

use self::jobs::Jobs;
use self::record::Record;
use self::stats::Timeline;
pub use self::stats::{LinkProgress, LinkStats, Stage};
use crate::{Cache, Pipeline};

/// How to link.
pub struct LinkOptions<'a> {
    /// What runs on the whole program, between LLVM's optimizer and its code generator.
    pub pipeline: Pipeline,
    /// `None` makes as many as keep each one small.
    pub partitions: Option<NonZeroUsize>,
    /// Where the results of jobs are kept.
    pub cache: Option<Cache>,
    /// How many jobs may run at once.
    pub slots: JobSlots,
    /// Is called from any thread, when a stage begins and when a job ends.
    pub on_progress: &'a (dyn Fn(LinkProgress) + Sync),
}

impl std::fmt::Debug for LinkOptions<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LinkOptions").field("pipeline", &self.pipeline).finish_non_exhaustive()
    }
}

/// Carries out `call`, a command of clang, and optimizes the whole program that it links.
pub fn link(call: &ToolCommand, options: &LinkOptions<'_>) -> Result<LinkStats> {
    let timeline = Timeline::start(options.on_progress);
    flows::link(call, |link| link_bitcode(link, options, &timeline))?;
    Ok(timeline.finish())
}

fn link_bitcode(link: &Link, options: &LinkOptions<'_>, timeline: &Timeline<'_>) -> Result<()> {
    let back_end = BackEnd::new(link);
    let jobs = Jobs::new(&back_end, options, timeline);
    let record = Record::of(link, &back_end, options);
    if let Some(products) = record.find(timeline) {
        timeline.begin(Stage::Link);
        return link.finish(products);
    }

    let compiled = stages::compile(link, &back_end, &jobs, options, timeline)?;
    timeline.begin(Stage::Link);
    record.keep(&compiled);
    compiled.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    thread::scope(|scope| {
        // A cache that cannot be trimmed only costs space.
        scope.spawn(|| options.cache.as_ref().map(|cache| cache.0.trim()));
        link.finish(compiled.into_products())
    })
}
