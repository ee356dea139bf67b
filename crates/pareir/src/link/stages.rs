//! The four stages between lld's two runs, which turn the bitcode into objects.

use std::mem::ManuallyDrop;

use anyhow::Result;
use pareir_image::ProgramFacts;
use pareir_image::report::Owners;
use pareir_ir::{Context, Module};
use pareir_link::{ALIAS_SUFFIX, Merged};
use pareir_toolchain::lld::{BackEnd, Link, Object, Products, Task};
use rustc_hash::FxHashSet;

use super::compiler::{Built, Compiler, WHOLE};
use super::jobs::{FinishedJob, JobInput, Jobs, encode};
use super::levers::Levers;
use super::passes::{Passes, Version};
use super::search::Search;
use super::stats::Timeline;
use super::stubs::{Interface, Stubs};
use super::{
    Effort, LinkOptions, LinkReport, LinkSession, Moment, Stage, facts, inputs, program, rust,
};

/// Does for the whole program what LLVM cannot do for a symbol that two partitions use.
const BEFORE_OPTIMIZING: &str =
    "global-dce,simplify-globals,propagate-arguments,infer-attributes,global-dce";

/// Erases what every other partition has inlined.
const AFTER_OPTIMIZING: &str = "global-dce";

/// The part of `-Oz` that takes nothing from the machine outliner.
pub(super) const CAUTIOUS: &str = "merge-constants,merge-functions<no-similar>,global-dce";

/// Follows `-Oz` in a link alone, where no optimizer of LLVM's comes after it.
pub(super) const CONVENTIONS: &str = "conventions";

/// What a report calls the difference between a link with no passes and one with `-Oz`, before that runs.
const LEVERS: &str = "options for LLVM";

type StepCallback<'a> = dyn FnMut(&str, Products) + Send + 'a;

/// Learns about a link, for a report.
#[derive(Default)]
pub(super) struct Observer<'a> {
    /// Gets the name of each step that shrinks the program, and the objects as they are after it.
    pub(super) after_step: Option<&'a mut StepCallback<'a>>,
    pub(super) owners: Owners,
    /// Of the program as it is compiled in the end.
    pub(super) facts: ProgramFacts,
}

#[derive(Clone, Default)]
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
    options: &LinkOptions<'_>,
    timeline: &Timeline<'_>,
    report: &mut LinkReport,
    mut observer: Option<&mut Observer<'_>>,
) -> Result<Compiled> {
    // The system reclaims a session's memory much faster than dropping it would.
    let own_session;
    let session = match options.session {
        Some(session) => session,
        None => {
            own_session = ManuallyDrop::new(LinkSession::for_one_link(options.slots.limit())?);
            &own_session
        }
    };
    let cx = session.cx();
    session.session.engine.pool.install(|| {
        session.begin_link();
        timeline.begin(Stage::Merge);
        let owners = observer.as_mut().map(|observer| &mut observer.owners);
        let (Merged { module, warnings }, interfaces) = merge(session, link, options, owners)?;
        let jobs = &Jobs::new(back_end, options, timeline);
        let levers = Levers::new(cx, &module, link, back_end, options);
        let stages = Stages {
            compiler: Compiler { cx, session, link, back_end, jobs, options, levers },
            passes: Passes::new(session, link, back_end, options),
            timeline,
        };
        let (version, optimized) = stages.optimize(Version::of(module))?;
        let with_stubs = |Built { version, objects }: &Built| {
            let mut compiled = Compiled { generated: objects.clone(), ..Compiled::default() };
            if let Some(interfaces) = &interfaces {
                add_stubs(cx, link, &mut compiled, &version.program, interfaces)?;
            }
            anyhow::Ok(compiled)
        };
        if let Some(after_step) =
            observer.as_mut().and_then(|observer| observer.after_step.as_mut())
        {
            stages.build_each_step(version.clone(), |name, built| {
                after_step(name, with_stubs(built)?.into_products());
                Ok(())
            })?;
        }

        let built = stages.shrink_and_generate(version)?;
        let compiled = Compiled { optimized, warnings, ..with_stubs(&built)? };
        let Version { program, remarks, counters } = built.version;
        stages.keep_module(Moment::AfterPasses, &program)?;
        report.remarks = remarks;
        report.stats.counters = counters;
        if let Some(observer) = observer {
            observer.facts = facts::of_program(cx, &program);
        }
        Ok(compiled)
    })
}

/// Also gives the interface of each input, if the last link needs stubs.
fn merge(
    session: &LinkSession,
    link: &Link,
    options: &LinkOptions<'_>,
    owners: Option<&mut Owners>,
) -> Result<(Merged, Option<Vec<Interface>>)> {
    let cx = session.cx();
    let (mut merged, interfaces) = match link.rust_modules() {
        Some(modules) => {
            let inputs = rust::read_all(session, link, modules, options.inspection.wants_map)?;
            if let Some(owners) = owners {
                let groups = inputs.iter().map(|input| (rust::crate_name(input), &input.module));
                *owners = facts::owners(cx, &Vec::from_iter(groups));
            }
            (rust::merge(cx, inputs, modules)?, None)
        }
        None => {
            let inputs = inputs::read(session, link)?;
            if let Some(owners) = owners {
                let groups = inputs.modules.iter().map(|resolved| {
                    (inputs::source_name(cx, &resolved.input), &resolved.input.module)
                });
                *owners = facts::owners(cx, &Vec::from_iter(groups));
            }
            (pareir_link::merge_resolved(cx, inputs.modules)?, Some(inputs.interfaces))
        }
    };
    if let Some(is_independent) = link.is_position_independent().filter(|_| link.is_wasm()) {
        program::set_pic_level(cx, &mut merged.module, is_independent);
    }
    Ok((merged, interfaces))
}

fn add_stubs(
    cx: &Context,
    link: &Link,
    compiled: &mut Compiled,
    program: &Module,
    interfaces: &[Interface],
) -> Result<()> {
    let mut defined = FxHashSet::default();
    for job in &compiled.generated {
        defined.extend(job.output.definitions()?.iter().map(|name| cx.name(name)));
    }
    let stubs = Stubs::new(cx, link.inputs(), interfaces, &defined);
    compiled.stubs = stubs.for_inputs()?;
    compiled.last_stub = stubs.last(program)?;
    Ok(())
}

struct Stages<'a> {
    compiler: Compiler<'a>,
    passes: Passes<'a>,
    timeline: &'a Timeline<'a>,
}

impl Stages<'_> {
    fn search(&self) -> Option<Search<'_>> {
        let Self { compiler, passes, timeline } = self;
        compiler.options.searches().then_some(Search { compiler, passes, timeline })
    }

    fn optimize(&self, mut version: Version) -> Result<(Version, Vec<FinishedJob>)> {
        let compiler = &self.compiler;
        if compiler.is_merged_by_rustc() {
            return Ok((version, Vec::new()));
        }
        let count = compiler.count_for_optimizing(&version.program);
        if count != WHOLE {
            version = self.passes.run_named(version, BEFORE_OPTIMIZING)?;
        }

        self.timeline.begin(Stage::Optimize);
        let choose = |inputs: &[JobInput]| match self.search() {
            Some(search) => search.inlining(inputs),
            None => Ok(vec![compiler.levers.usual(Task::Optimize); inputs.len()]),
        };
        let (program, jobs) = compiler.optimize(version.program, count, choose)?;
        Ok((Version { program, ..version }, jobs))
    }

    fn shrink_and_generate(&self, mut version: Version) -> Result<Built> {
        let Self { compiler, passes, timeline } = self;
        let options = compiler.options;
        timeline.begin(Stage::Shrink);
        if !options.pipeline.is_smallest() {
            version = passes.run_named(version, AFTER_OPTIMIZING)?;
        }
        self.keep_module(Moment::BeforePasses, &version.program)?;
        if let Some(search) = self.search() {
            return search.smallest(version);
        }

        let cautious = self.may_grow(&version.program).then(|| version.clone());
        let mut versions = vec![passes.run(version, &options.pipeline)?];
        versions.extend(cautious.map(|version| passes.run_named(version, CAUTIOUS)).transpose()?);
        if options.pipeline.is_smallest() && options.effort != Effort::Low {
            let with_conventions = |version| passes.run_named(version, CONVENTIONS);
            versions = versions.into_iter().map(with_conventions).collect::<Result<_>>()?;
        }
        timeline.begin(Stage::Generate);
        compiler.smallest(compiler.generate(versions)?)
    }

    /// Generates code after each pass that [`Self::shrink_and_generate`] runs by default.
    fn build_each_step(
        &self,
        mut version: Version,
        mut on_step: impl FnMut(&str, &Built) -> Result<()>,
    ) -> Result<()> {
        let Self { compiler, passes, timeline } = self;
        let options = compiler.options;
        let mut pipeline = options.pipeline.clone();
        let mut build = |name: &str, version: &Version| {
            timeline.begin(Stage::Generate);
            on_step(name, &compiler.generate(vec![version.clone()])?[0])
        };
        if pipeline.is_smallest() && options.effort != Effort::Low {
            build(LEVERS, &passes.run_named(version.clone(), AFTER_OPTIMIZING)?)?;
            pipeline = pipeline.then(CONVENTIONS)?;
        }
        if !options.pipeline.is_smallest() {
            version = passes.run_named(version, AFTER_OPTIMIZING)?;
        }
        // What LLVM has left unused is gone before too, so it must not count against the first passes.
        for (name, pass) in pipeline.each_pass() {
            timeline.begin(Stage::Shrink);
            version = passes.run(version, &pass)?;
            build(name, &passes.run_named(version.clone(), AFTER_OPTIMIZING)?)?;
        }
        Ok(())
    }

    /// Whether `-Oz` may take more from the machine outliner than it saves.
    fn may_grow(&self, program: &Module) -> bool {
        let options = self.compiler.options;
        options.pipeline.is_smallest()
            && options.bisect_limit.is_none()
            && self.compiler.is_left_to_machine_outliner(program)
    }

    fn keep_module(&self, moment: Moment, program: &Module) -> Result<()> {
        let Compiler { cx, link, options, .. } = self.compiler;
        let Some(on_module) = options.on_module else { return Ok(()) };
        on_module(link.name(), moment, &encode(cx, program)?)
    }
}
