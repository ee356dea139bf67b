//! Runs pareir's own passes in a link, and collects what the options ask to know about them.

use anyhow::{Context as _, Result};
use pareir_ir::Module;
use pareir_toolchain::lld::Link;

use super::LinkOptions;
use crate::engine::Bisection;
use crate::{Pipeline, Remark, Session};

pub(super) struct Passes<'a> {
    session: &'a Session,
    link: &'a Link,
    options: &'a LinkOptions<'a>,
    /// Numbers the rewrites of all stages in one sequence.
    bisection: Option<Bisection>,
    pub(super) remarks: Vec<Remark>,
}

impl<'a> Passes<'a> {
    pub(super) fn new(session: &'a Session, link: &'a Link, options: &'a LinkOptions<'a>) -> Self {
        let bisection = options.bisect_limit.map(Bisection::new);
        Self { session, link, options, bisection, remarks: Vec::new() }
    }

    /// Runs the passes that the user chose.
    pub(super) fn run_chosen(&mut self, program: Module) -> Result<Module> {
        self.transform(program, self.options.pipeline.clone())
    }

    /// Runs passes that every link needs. They too skip what the user asked to.
    pub(super) fn run_fixed(&mut self, program: Module, passes: &str) -> Result<Module> {
        self.transform(program, self.options.pipeline.without_passes().then(passes)?)
    }

    /// Leaves alone each symbol that a linker script places by its name.
    fn transform(&mut self, program: Module, pipeline: Pipeline) -> Result<Module> {
        let cx = &self.session.engine.cx;
        let names = program.symbols().map(|(_, global)| global.label.text(cx));
        let placed = names.filter(|name| self.link.placement().is_placed_by_name(name));
        let pipeline = pipeline.skip_symbols(placed.map(String::from));

        let remarks = self.options.wants_remarks.then_some(&mut self.remarks);
        let result = self.session.transform(program, &pipeline, self.bisection.as_ref(), remarks);
        // The list matters most when a pass has failed.
        for line in self.bisection.iter().flat_map(Bisection::take_lines) {
            (self.options.on_message)(&line);
        }
        result.with_context(|| self.link.name().to_owned())
    }
}
