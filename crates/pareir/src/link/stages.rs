//! The four stages between lld's two runs, which turn the bitcode into objects.

use std::mem::{self, ManuallyDrop};
use std::num::NonZeroUsize;

use anyhow::{Context as _, Result};
use pareir_ir::{Context, Module};
use pareir_link::{ALIAS_SUFFIX, Merged, PartitionCount, Partitions, Purpose};
use pareir_toolchain::lld::{BackEnd, Link, Object, Products, Task};
use rustc_hash::FxHashSet;

use super::jobs::{FinishedJob, Jobs, encode};
use super::passes::Passes;
use super::stats::Timeline;
use super::stubs::{Interface, Stubs};
use super::{LinkOptions, LinkReport, Moment, Stage, inputs, program, rust};
use crate::Session;

/// Does for the whole program what LLVM cannot do for a symbol that two partitions use.
const BEFORE_OPTIMIZING: &str =
    "global-dce,simplify-globals,propagate-arguments,infer-attributes,global-dce";

/// Erases what every other partition has inlined.
const AFTER_OPTIMIZING: &str = "global-dce";

/// The part of `-Oz` that takes nothing from the machine outliner.
const HARMLESS: &str = "merge-constants,merge-functions<no-similar>,global-dce";

const WHOLE: PartitionCount = PartitionCount::Exactly(NonZeroUsize::MIN);

#[derive(Default)]
pub(super) struct Compiled {
    pub(super) optimized: Vec<FinishedJob>,
    pub(super) generated: Vec<FinishedJob>,
    pub(super) stubs: Vec<Vec<u8>>,
    pub(super) last_stub: Vec<u8>,
    pub(super) warnings: Vec<String>,
}

impl Compiled {
    pub(super) fn into_products(self) -> Products {
        let object = |job: FinishedJob| Object { partition: job.partition, output: job.output };
        Products {
            stubs: self.stubs,
            last_stub: self.last_stub,
            optimized: self.optimized.into_iter().map(|job| job.output).collect(),
            objects: self.generated.into_iter().map(object).collect(),
            alias_suffix: ALIAS_SUFFIX,
        }
    }
}

pub(super) fn compile(
    link: &Link,
    back_end: &BackEnd<'_>,
    jobs: &Jobs<'_>,
    options: &LinkOptions<'_>,
    timeline: &Timeline<'_>,
    report: &mut LinkReport,
) -> Result<Compiled> {
    // The system reclaims a session's memory much faster than dropping it would.
    let session = ManuallyDrop::new(Session::with_threads(options.slots.limit())?);
    let stages =
        Stages { link, back_end, jobs, options, session: &session, cx: &session.engine.cx };
    session.engine.pool.install(|| stages.run(timeline, report))
}

struct Stages<'a> {
    link: &'a Link,
    back_end: &'a BackEnd<'a>,
    jobs: &'a Jobs<'a>,
    options: &'a LinkOptions<'a>,
    session: &'a Session,
    cx: &'a Context,
}

impl Stages<'_> {
    fn run(&self, timeline: &Timeline<'_>, report: &mut LinkReport) -> Result<Compiled> {
        let mut passes = Passes::new(self.session, self.link, self.options);
        timeline.begin(Stage::Merge);
        let (Merged { module: program, warnings }, interfaces) = self.merge()?;
        let count = self.count_for_optimizing(&program);
        let program = match count {
            WHOLE => program,
            _ => passes.run_fixed(program, BEFORE_OPTIMIZING)?,
        };

        timeline.begin(Stage::Optimize);
        let (mut program, optimized) = self.optimize(program, count)?;

        timeline.begin(Stage::Shrink);
        let earlier_remarks = mem::take(&mut passes.remarks);
        let cautious = self.may_grow(&program).then(|| passes.run_fixed(program.clone(), HARMLESS));
        let cautious = cautious.transpose()?;
        let cautious_remarks = mem::take(&mut passes.remarks);
        if !self.options.pipeline.is_smallest() {
            program = passes.run_fixed(program, AFTER_OPTIMIZING)?;
        }
        self.keep_module(Moment::BeforePasses, &program)?;
        let program = passes.run_chosen(program)?;

        timeline.begin(Stage::Generate);
        let (program, generated) = match cautious {
            Some(cautious) => {
                let (program, job) = self.generate_smaller([program, cautious])?;
                let is_cautious = job.partition == 1;
                if is_cautious {
                    passes.remarks = cautious_remarks;
                }
                (program, vec![job])
            }
            None => self.generate(program)?,
        };
        self.keep_module(Moment::AfterPasses, &program)?;
        report.remarks = [earlier_remarks, passes.remarks].concat();
        report.stats.passes = Some(self.session.take_stats());

        let mut compiled = Compiled { optimized, generated, warnings, ..Compiled::default() };
        if let Some(interfaces) = interfaces {
            self.add_stubs(&mut compiled, &program, &interfaces)?;
        }
        Ok(compiled)
    }

    /// Also gives the interface of each input, if the last link needs stubs.
    fn merge(&self) -> Result<(Merged, Option<Vec<Interface>>)> {
        let cx = self.cx;
        let (mut merged, interfaces) = match self.link.rust_modules() {
            Some(modules) => (rust::merge(cx, self.link, modules)?, None),
            None => {
                let inputs = inputs::read(cx, self.link)?;
                (pareir_link::merge_resolved(cx, inputs.modules)?, Some(inputs.interfaces))
            }
        };
        if let Some(is_independent) = self.link.is_position_independent()
            && self.link.is_wasm()
        {
            program::set_pic_level(cx, &mut merged.module, is_independent);
        }
        Ok((merged, interfaces))
    }

    fn add_stubs(
        &self,
        compiled: &mut Compiled,
        program: &Module,
        interfaces: &[Interface],
    ) -> Result<()> {
        let mut defined = FxHashSet::default();
        for job in &compiled.generated {
            defined.extend(job.output.definitions()?.iter().map(|name| self.cx.name(name)));
        }
        let stubs = Stubs::new(self.cx, self.link.inputs(), interfaces, &defined);
        compiled.stubs = stubs.for_inputs()?;
        compiled.last_stub = stubs.last(program)?;
        Ok(())
    }

    /// Whether rustc has done the LTO itself, for a target that lld cannot be the back end of.
    fn is_merged_by_rustc(&self) -> bool {
        self.link.rust_modules().is_some_and(|modules| modules.is_merged)
    }

    fn keep_module(&self, moment: Moment, program: &Module) -> Result<()> {
        let Some(on_module) = self.options.on_module else { return Ok(()) };
        on_module(self.link.name(), moment, &encode(self.cx, program)?)
    }

    /// Whether the program stays whole for the sake of LLVM's machine outliner. That leaves our
    /// passes so little to save that they could not make up for what partitions lose.
    fn is_left_to_machine_outliner(&self, program: &Module) -> bool {
        let by_default = || program::gets_machine_outlining(self.cx, program);
        self.options.partitions.is_none()
            && self.back_end.machine_outliner().unwrap_or_else(by_default)
    }

    /// Whether `-Oz` may take more from the machine outliner than it saves.
    fn may_grow(&self, program: &Module) -> bool {
        self.options.pipeline.is_smallest()
            && self.options.bisect_limit.is_none()
            && !self.link.is_wasm()
            && !self.is_merged_by_rustc()
            && self.is_left_to_machine_outliner(program)
    }

    fn count_for_optimizing(&self, program: &Module) -> PartitionCount {
        if self.back_end.needs_whole_program() || program::has_type_tests(self.cx, program) {
            return WHOLE;
        }
        self.count_by_options(program)
    }

    fn count_by_options(&self, program: &Module) -> PartitionCount {
        match self.options.partitions {
            _ if self.is_merged_by_rustc() => WHOLE,
            Some(count) => PartitionCount::Exactly(count),
            None if self.is_left_to_machine_outliner(program) => WHOLE,
            None => PartitionCount::Automatic,
        }
    }

    fn optimize(
        &self,
        program: Module,
        count: PartitionCount,
    ) -> Result<(Module, Vec<FinishedJob>)> {
        if self.is_merged_by_rustc() {
            return Ok((program, Vec::new()));
        }
        let partitions = Partitions::new(self.cx, program, Purpose::Optimize, count);
        let read = |bitcode: &[u8]| {
            tracing::info_span!("read").in_scope(|| pareir_bitcode::read(self.cx, bitcode))
        };
        let (jobs, modules) = self.jobs.optimize(self.cx, &partitions, read)?;
        let modules = modules.into_iter().collect::<Result<Vec<Module>, _>>();
        let modules = modules.with_context(|| format!("what LLVM made of {}", self.link.name()))?;
        Ok((partitions.rejoin(modules)?, jobs))
    }

    fn generate(&self, mut program: Module) -> Result<(Module, Vec<FinishedJob>)> {
        program::release_comdats(&mut program, self.link.is_wasm());
        let count =
            if self.link.shows_hidden_symbols() { WHOLE } else { self.count_by_options(&program) };
        let partitions = Partitions::new(self.cx, program.clone(), Purpose::GenerateCode, count);
        Ok((program, self.jobs.run(self.cx, Task::GenerateCode, &partitions)?))
    }

    /// Keeps the one of `variants` that gives the smaller object.
    fn generate_smaller(&self, mut variants: [Module; 2]) -> Result<(Module, FinishedJob)> {
        for variant in &mut variants {
            program::release_comdats(variant, self.link.is_wasm());
        }
        let job = self.jobs.smallest(self.cx, &variants)?;
        Ok((variants[job.partition as usize].clone(), job))
    }
}
