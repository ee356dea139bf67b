//! Whole programs: merging modules, splitting them, and the incremental link.
//!
//! A link has six [stages](Stage). lld does the first and the last, and the jobs of two others.
//! Each job is cached by its input, so after an edit only those run whose partition changed.

mod compiler;
mod facts;
mod inputs;
mod inspection;
mod jobs;
mod levers;
mod linker;
pub(crate) mod merge;
mod objective;
mod origins;
mod passes;
mod program;
mod record;
mod rust;
mod search;
mod session;
pub(crate) mod split;
mod stages;
mod stats;
mod stubs;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::{fs, thread};

use anyhow::{Context, Result};
use pareir_image::explain::SourceMap;
use pareir_image::report::Report;
use pareir_toolchain::flows::cargo::RustProgram;
use pareir_toolchain::lld::{BackEnd, LastLink, Link, Products};
use pareir_toolchain::{JobSlots, ToolCommand, flows};

use self::inspection::Findings;
pub use self::inspection::Inspection;
pub use self::linker::{Linked, Linker};
pub use self::objective::Objective;
pub(crate) use self::program::gets_machine_outlining;
use self::record::Record;
pub use self::session::LinkSession;
use self::stats::Timeline;
pub use self::stats::{LinkProgress, LinkStats, SearchStep, Stage};
use crate::{Cache, Pipeline, Remark};

/// How to link.
pub struct LinkOptions<'a> {
    /// What runs on the whole program, between LLVM's optimizer and its code generator.
    pub pipeline: Pipeline,
    /// What is done beyond the pipeline, if that is `-Oz`.
    pub effort: Effort,
    /// Which size is made small, if the pipeline is `-Oz`.
    pub objective: Objective,
    /// Only this many of pareir's rewrites are done, and each gets a message.
    pub bisect_limit: Option<usize>,
    /// Whether to fill [`LinkReport::remarks`].
    pub wants_remarks: bool,
    /// What to find out about the program.
    pub inspection: Inspection,
    /// `None` makes as many as keep each one small.
    pub partitions: Option<NonZeroUsize>,
    /// Where the results of jobs are kept.
    pub cache: Option<Cache>,
    /// What earlier links of this program left in memory, if the caller outlives a link.
    pub session: Option<&'a LinkSession>,
    /// How many jobs may run at once.
    pub slots: JobSlots,
    /// Is called from any thread, when a stage begins and when a job ends.
    pub on_progress: &'a (dyn Fn(LinkProgress) + Sync),
    /// Gets each line for the user, such as a warning.
    pub on_message: &'a (dyn Fn(&str) + Sync),
    /// Gets the whole program at each [`Moment`].
    pub on_module: Option<&'a ModuleCallback<'a>>,
}

/// How much time a link spends on size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Effort {
    /// The pipeline alone.
    Low,
    /// Also new calling conventions and options for LLVM, by fixed rules.
    #[default]
    Default,
    /// Also compiles the program in many ways, and keeps the smallest of each part.
    Max,
}

/// Takes the name of a program, a moment, and the program as bitcode.
type ModuleCallback<'a> = dyn Fn(&str, Moment, &[u8]) -> Result<()> + Sync + 'a;

/// When a module is kept for the user to look at.
#[derive(Clone, Copy, Debug)]
pub enum Moment {
    /// As the pipeline gets it.
    BeforePasses,
    /// As it goes on to the code generator.
    AfterPasses,
}

/// What a link did.
#[derive(Default)]
pub struct LinkReport {
    /// The file that was made. `None` if the command links nothing.
    pub output: Option<PathBuf>,
    /// What messages call it. `None` if no bitcode went into it.
    pub program: Option<String>,
    /// Its times and counts.
    pub stats: LinkStats,
    /// What pareir's passes did and declined to do.
    pub remarks: Vec<Remark>,
    /// These two are `None` unless they were asked for, and the output is a linked program.
    pub sizes: Option<Report>,
    /// What `pareir explain` needs.
    pub map: Option<SourceMap>,
}

impl std::fmt::Debug for LinkReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LinkReport").field("program", &self.program).finish_non_exhaustive()
    }
}

impl LinkOptions<'_> {
    /// Whether the link compiles the program in several ways.
    fn searches(&self) -> bool {
        self.effort == Effort::Max || self.objective == Objective::Compressed
    }
}

impl std::fmt::Debug for LinkOptions<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LinkOptions").field("pipeline", &self.pipeline).finish_non_exhaustive()
    }
}

/// Carries out `call`, a command of clang, and optimizes the whole program that it links.
pub fn link(call: &ToolCommand, options: &LinkOptions<'_>) -> Result<LinkReport> {
    let timeline = Timeline::start(options.on_progress);
    let mut report = LinkReport::default();
    let plain_output = flows::link(call, |link| {
        let (compiled, stock) = thread::scope(|scope| {
            let stock = options.searches().then(|| scope.spawn(|| link.stock_program()));
            let compiled = compile(link, options, &timeline, &mut report);
            (compiled, stock.map(|thread| thread.join().expect("a link does not panic")))
        });
        let (products, findings) = compiled?;
        while_trimming(options, || link.finish(products))?;
        match stock.transpose()?.flatten() {
            Some(stock) if takes_the_smaller(link, &stock, options)? => {
                let wanted = Some(options.inspection).filter(|_| findings.is_some());
                inspection::of_plain_link(link.output(), wanted.unwrap_or_default(), &mut report)
            }
            _ => conclude(link, findings, options, &mut report),
        }
    })?;
    if let Some(output) = plain_output {
        let inspected = inspection::of_plain_link(&output, options.inspection, &mut report);
        inspected.with_context(|| format!("cannot report on {}", output.display()))?;
        report.output = Some(output);
    }
    timeline.finish(&mut report.stats);
    Ok(report)
}

/// Has lld link without pareir after all, if that gives the smaller program, as `stock` is.
fn takes_the_smaller(link: &Link, stock: &[u8], options: &LinkOptions<'_>) -> Result<bool> {
    let name = link.name();
    let ours = fs::read(name).with_context(|| format!("cannot read {name}"))?;
    let is_larger = options.objective.is_larger(&ours, stock)?;
    if is_larger {
        (options.on_message)(&format!("note: {name} is smallest without pareir, so lld links it"));
        link.link_stock_program()?;
    }
    Ok(is_larger)
}

/// Optimizes `program`, and finishes it.
pub fn link_rust(program: &RustProgram, options: &LinkOptions<'_>) -> Result<LinkReport> {
    let timeline = Timeline::start(options.on_progress);
    let mut report = LinkReport::default();
    let (products, findings) = compile(program, options, &timeline, &mut report)?;
    while_trimming(options, || program.finish(products))?;
    conclude(program, findings, options, &mut report)?;
    timeline.finish(&mut report.stats);
    Ok(report)
}

/// Turns the link's bitcode into objects. There are findings if the program is inspected.
fn compile(
    last_link: &dyn LastLink,
    options: &LinkOptions<'_>,
    timeline: &Timeline<'_>,
    report: &mut LinkReport,
) -> Result<(Products, Option<Result<Findings>>)> {
    let link = last_link.link();
    report.program = Some(link.name().to_owned());
    report.output = Some(last_link.output().to_owned());
    let (compiled, findings) = if options.inspection.is_on() && !link.is_relocatable() {
        let (compiled, findings) = inspection::compile(last_link, options, timeline, report)?;
        (compiled, Some(findings))
    } else {
        let back_end = BackEnd::new(link);
        let record = Record::of(link, &back_end, options);
        if let Some(products) = record.find(timeline) {
            timeline.begin(Stage::Link);
            return Ok((products, None));
        }
        let compiled = stages::compile(link, &back_end, options, timeline, report, None)?;
        record.keep(&compiled);
        (compiled, None)
    };
    timeline.begin(Stage::Link);
    for warning in &compiled.warnings {
        (options.on_message)(&format!("warning: {warning}"));
    }
    Ok((compiled.into_products(), findings))
}

fn conclude(
    last_link: &dyn LastLink,
    findings: Option<Result<Findings>>,
    options: &LinkOptions<'_>,
    report: &mut LinkReport,
) -> Result<()> {
    let Some(findings) = findings else { return Ok(()) };
    let name = last_link.link().name();
    let output = last_link.output();
    let concluded =
        findings.and_then(|findings| findings.conclude(name, output, options.inspection, report));
    // A build tool would take the program for up to date, and never ask for the report again.
    concluded
        .inspect_err(|_| _ = fs::remove_file(output))
        .with_context(|| format!("cannot report on {name}"))
}

/// The last link is one process, so it leaves a core for keeping the cache within its limit.
fn while_trimming(options: &LinkOptions<'_>, last_link: impl FnOnce() -> Result<()>) -> Result<()> {
    thread::scope(|scope| {
        // A cache that cannot be trimmed only costs space.
        scope.spawn(|| options.cache.as_ref().map(|cache| cache.0.trim()));
        last_link()
    })
}
