//! Runs pareir's own passes in a link, and collects what the options ask to know about them.

use anyhow::{Context as _, Result};
use pareir_db::Counters;
use pareir_ir::Module;
use pareir_toolchain::lld::{BackEnd, Link};

use super::{LinkOptions, LinkSession};
use crate::engine::Bisection;
use crate::{Pipeline, Remark};

/// The whole program, with the record of the passes that made it so.
#[derive(Clone)]
pub(super) struct Version {
    pub(super) program: Module,
    pub(super) remarks: Vec<Remark>,
    pub(super) counters: Counters,
}

pub(super) struct Passes<'a> {
    session: &'a LinkSession,
    link: &'a Link,
    options: &'a LinkOptions<'a>,
    /// `-mno-outline`
    forbids_outlining: bool,
    /// Numbers the rewrites of all stages in one sequence.
    bisection: Option<Bisection>,
}

impl Version {
    pub(super) fn of(program: Module) -> Self {
        Self { program, remarks: Vec::new(), counters: Counters::default() }
    }
}

impl<'a> Passes<'a> {
    pub(super) fn new(
        session: &'a LinkSession,
        link: &'a Link,
        back_end: &BackEnd<'_>,
        options: &'a LinkOptions<'a>,
    ) -> Self {
        let forbids_outlining = back_end.machine_outliner() == Some(false);
        let bisection = options.bisect_limit.map(Bisection::new);
        Self { session, link, options, forbids_outlining, bisection }
    }

    /// Runs `passes`, which skip what the user asked to.
    pub(super) fn run_named(&self, version: Version, passes: &str) -> Result<Version> {
        self.run(version, &self.options.pipeline.without_passes().then(passes)?)
    }

    /// Leaves alone each symbol that a linker script places by its name.
    pub(super) fn run(&self, mut version: Version, pipeline: &Pipeline) -> Result<Version> {
        let session = &self.session.session;
        let cx = self.session.cx();
        let pipeline =
            if self.forbids_outlining { pipeline.without_shared_code() } else { pipeline.clone() };
        let pipeline = pipeline.for_link();
        let names = version.program.symbols().map(|(_, global)| global.label.text(cx));
        let placed = names.filter(|name| self.link.placement().is_placed_by_name(name));
        let pipeline = pipeline.skip_symbols(placed.map(String::from));

        // A search learns from remarks who calls what was outlined.
        let wants_remarks = self.options.wants_remarks || self.options.searches();
        let remarks = wants_remarks.then_some(&mut version.remarks);
        let result = self.session.with_memories(&pipeline, |memories| {
            let bisection = self.bisection.as_ref();
            session.transform(version.program, &pipeline, memories, bisection, remarks)
        });
        // The list matters most when a pass has failed.
        for line in self.bisection.iter().flat_map(Bisection::take_lines) {
            (self.options.on_message)(&line);
        }
        version.program = result.with_context(|| self.link.name().to_owned())?;
        for (counter, count) in session.engine.work().take_counters() {
            *version.counters.entry(counter).or_default() += count;
        }
        Ok(version)
    }
}
