//! `--report` and `--map`: links the program again, in other ways, and reads what comes out.
//!
//! | Link | Tells |
//! |---|---|
//! | With symbols | The source of each address, and how full each region is |
//! | With relocations too | What takes the bytes and the stack, and why it is kept |
//! | The same, without pareir's passes | What all that was before |
//! | As the user's, after each pass | What that pass saved |

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pareir_image::explain::SourceMap;
use pareir_image::report::{Build, Owners, PassRow, Report};
use pareir_image::{Image, ProgramFacts, exclude_frame_sizes, shipped_bytes};
use pareir_toolchain::lld::{BackEnd, LastLink, Products, Rehearsal, Rehearsed};

use super::stages::{self, Compiled, Observer};
use super::stats::Timeline;
use super::{Effort, LinkOptions, LinkReport, Objective};

/// The name of the difference between the last pass and the result.
const CHOICE: &str = "choosing the smallest build";

/// How much a link finds out about its program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inspection {
    /// Whether to fill [`LinkReport::sizes`].
    pub wants_sizes: bool,
    /// Whether those also say what pareir's passes have changed, which takes many builds.
    pub wants_comparison: bool,
    /// Whether to fill [`LinkReport::map`].
    pub wants_map: bool,
}

/// All that is known before the real link.
pub(super) struct Findings {
    unstripped: Rehearsed,
    annotated: Vec<u8>,
    facts: ProgramFacts,
    owners: Owners,
    before: Option<Build>,
    /// The size of the program after each step.
    steps: Vec<(String, u64)>,
}

impl Inspection {
    pub(super) fn is_on(self) -> bool {
        self.wants_sizes || self.wants_map
    }
}

/// Compiles the program. An error in the findings is for later, since the real link may have the
/// same and explain it better.
pub(super) fn compile(
    last_link: &dyn LastLink,
    options: &LinkOptions<'_>,
    timeline: &Timeline<'_>,
    report: &mut LinkReport,
) -> Result<(Compiled, Result<Findings>)> {
    let link = last_link.link();
    let back_end = BackEnd::new(link);
    let back_end =
        if options.inspection.wants_sizes { back_end.with_frame_sizes() } else { back_end };
    let mut steps = Vec::new();
    let mut measure = |name: &str, products: Products| {
        let shipped = last_link.rehearse(products, Rehearsal::AsShipped);
        steps.push(
            shipped.and_then(|shipped| Ok((name.to_owned(), shipped_bytes(&shipped.program)?))),
        );
    };
    let mut observer = Observer::default();
    if options.inspection.wants_comparison {
        observer.after_step = Some(&mut measure);
    }
    let mut compiled =
        stages::compile(link, &back_end, options, timeline, report, Some(&mut observer))?;
    let Observer { facts, mut owners, .. } = observer;

    let findings = last_link
        .rehearse(compiled.clone().into_products(), Rehearsal::Annotated)
        .and_then(|result| {
            owners.add_linker_map(&result.map);
            let before = options
                .inspection
                .wants_comparison
                .then(|| without_passes(last_link, &back_end, options, timeline));
            Ok(Findings {
                unstripped: last_link
                    .rehearse(compiled.clone().into_products(), Rehearsal::Unstripped)?,
                annotated: result.program,
                facts,
                owners,
                before: before.transpose()?,
                steps: steps.into_iter().collect::<Result<_>>()?,
            })
        });
    if back_end.adds_frame_sizes() {
        compiled
            .generated
            .iter_mut()
            .try_for_each(|job| exclude_frame_sizes(&mut job.output.product))?;
    }
    Ok((compiled, findings))
}

/// The build that `--passes=` gives.
fn without_passes(
    last_link: &dyn LastLink,
    back_end: &BackEnd<'_>,
    options: &LinkOptions<'_>,
    timeline: &Timeline<'_>,
) -> Result<Build> {
    let options = LinkOptions {
        pipeline: options.pipeline.without_passes(),
        effort: Effort::Default,
        objective: Objective::Size,
        wants_remarks: false,
        cache: options.cache.clone(),
        slots: options.slots.clone(),
        on_module: None,
        ..*options
    };
    let mut observer = Observer::default();
    let compiled = stages::compile(
        last_link.link(),
        back_end,
        &options,
        timeline,
        &mut LinkReport::default(),
        Some(&mut observer),
    )?;
    let mut products = compiled.into_products();
    let annotated = last_link.rehearse(products.clone(), Rehearsal::Annotated)?;
    products
        .objects
        .iter_mut()
        .try_for_each(|object| exclude_frame_sizes(&mut object.output.product))?;
    let shipped = last_link.rehearse(products, Rehearsal::AsShipped)?;
    Ok(Build {
        shipped: shipped.program,
        annotated: Image::read(&annotated.program)?,
        memory_usage: shipped.memory_usage,
        facts: observer.facts,
    })
}

impl Findings {
    /// Follows the real link, which has made `output`.
    pub(super) fn conclude(
        self,
        name: &str,
        output: &Path,
        inspection: Inspection,
        report: &mut LinkReport,
    ) -> Result<()> {
        let shipped = read(output)?;
        // A raw image cannot be compared.
        let is_same = !Image::is_one(&shipped)
            || Image::read(&shipped)?.has_code_of(&Image::read(&self.unstripped.program)?);
        if inspection.wants_map {
            ensure!(
                is_same,
                "no map would fit, since `wasm-opt` or `--compress-relocations` moves the code"
            );
            report.map = Some(SourceMap::of_program(&self.unstripped.program, output)?);
        }
        if inspection.wants_sizes {
            let annotated = Image::read(&self.annotated)?;
            let after = Build {
                shipped,
                annotated,
                memory_usage: self.unstripped.memory_usage,
                facts: self.facts,
            };
            let mut sizes = Report::new(name, self.before.as_ref(), &after, &self.owners)?;
            if let Some(before) = sizes.bytes.before {
                sizes.passes = savings(before, self.steps, sizes.bytes.after);
            }
            if !is_same {
                sizes.notes.push("Symbols and stack are as they were before `wasm-opt` or `--compress-relocations`.".into());
            }
            report.sizes = Some(sizes);
        }
        Ok(())
    }
}

/// For a `program` that the linker made without pareir.
pub(super) fn of_plain_link(
    program: &Path,
    inspection: Inspection,
    report: &mut LinkReport,
) -> Result<()> {
    if !inspection.is_on() {
        return Ok(());
    }
    let file = read(program)?;
    if inspection.wants_map {
        report.map = Some(SourceMap::of_program(&file, program)?);
    }
    if inspection.wants_sizes {
        let name = program.display().to_string();
        let mut sizes = Report::new(&name, None, &Build::of_file(file)?, &Owners::default())?;
        sizes
            .notes
            .push("The linker made it without pareir, so there is only its file to go by.".into());
        report.sizes = Some(sizes);
    }
    Ok(())
}

fn read(program: &Path) -> Result<Vec<u8>> {
    fs::read(program).with_context(|| format!("cannot read {}", program.display()))
}

/// A pass that runs twice gets one row.
fn savings(before: u64, steps: Vec<(String, u64)>, after: u64) -> Vec<PassRow> {
    let mut rows: Vec<PassRow> = Vec::new();
    let mut previous = before;
    for (name, bytes) in steps.into_iter().chain([(CHOICE.to_owned(), after)]) {
        let saved = previous.cast_signed() - bytes.cast_signed();
        match rows.iter_mut().find(|row| row.name == name) {
            Some(row) => row.saved += saved,
            None if name == CHOICE && saved == 0 => {}
            None => rows.push(PassRow { name, saved }),
        }
        previous = bytes;
    }
    rows
}
