//! `pareir link`: links with clang, and optimizes the whole program.

use std::io::Write;

use anyhow::Result;
use pareir::unstable::{LinkOptions, link};
use pareir_toolchain::JobSlots;

use super::build_optimizer::pipeline_from_environment;
use super::trace::Trace;
use crate::arguments::Link;
use crate::files::output::Outputs;
use crate::ui::link_progress::LinkProgressLine;
use crate::ui::progress::ProgressLine;

pub(super) fn run(arguments: &Link) -> Result<()> {
    // SAFETY: the process has only parsed its arguments so far, and holds no file open.
    let slots = unsafe { JobSlots::from_environment(arguments.threads.map_or(0, usize::from)) };
    let trace = arguments.trace.as_deref().map(Trace::start).transpose()?;
    let progress = LinkProgressLine::new();
    let options = LinkOptions {
        pipeline: arguments.passes.clone().map_or_else(pipeline_from_environment, Ok)?,
        partitions: arguments.partitions,
        cache: arguments.cache.cache_or_default().filter(|_| !arguments.no_cache),
        slots,
        on_progress: &|state| progress.draw(state),
    };
    let stats = link(&arguments.tool.command(), &options)?;

    if let Some(path) = &arguments.stats {
        let mut outputs = Outputs::new(ProgressLine::hidden());
        outputs.write(path, |out| out.write_all(stats.to_json().as_bytes()))?;
        outputs.publish()?;
    }
    trace.map_or(Ok(()), Trace::save)
}
