//! `--effort=max` and `--objective=compressed`: tries things, and keeps what is really smaller.
//!
//! | Step | Tries | Decides for |
//! |---|---|---|
//! | [`Search::inlining`] | Options of LLVM's inliner | Each partition |
//! | [`Search::sharing`] | All of `-Oz`, parts of it, and `-Oz` without what did not pay | Each function, and then the program |
//! | [`Search::conventions`] | Fewer and more of the new conventions | The program |
//! | [`variants`] | Options of the code generator | Each function |
//!
//! Each step starts from the winner of the one before, and has a fixed number of trials. A trial is
//! a set of ordinary jobs, so after an edit the cache answers for most of it.

mod variants;

use anyhow::Result;
use pareir_toolchain::ObjectSizes;
use pareir_toolchain::lld::Task;
use rustc_hash::FxHashMap;

use super::compiler::{Built, Compiler, requests};
use super::jobs::{FinishedJob, JobInput};
use super::levers::Flags;
use super::passes::{Passes, Version};
use super::stages::{CAUTIOUS, CONVENTIONS};
use super::stats::{SearchStep, Timeline};
use super::{Effort, Stage};
use crate::report::measure::{Measurement, functions_to_spare, sparing};

/// `-Oz` without one of its two ways to share code.
const WITHOUT_OUTLINING: &str =
    "merge-constants,global-dce,tidy,merge-functions,merge-constants,global-dce,frame-pointers";
const WITHOUT_SIMILAR_FUNCTIONS: &str = "merge-constants,global-dce,tidy,\
    merge-functions<no-similar>,merge-constants,outline<localize;tidy>,global-dce,frame-pointers";

const OTHER_CONVENTIONS: [&str; 2] = ["conventions<no-preserve>", "conventions<eager>"];

pub(super) struct Search<'a> {
    pub(super) compiler: &'a Compiler<'a>,
    pub(super) passes: &'a Passes<'a>,
    pub(super) timeline: &'a Timeline<'a>,
}

impl Search<'_> {
    /// For each of `inputs`, the options under which LLVM's optimizer leaves the least code.
    pub(super) fn inlining(&self, inputs: &[JobInput]) -> Result<Vec<Flags>> {
        let Compiler { jobs, levers, options, .. } = self.compiler;
        let alternatives = levers.alternatives(Task::Optimize);
        if options.effort != Effort::Max || alternatives.len() == 1 {
            return Ok(vec![alternatives[0].clone(); inputs.len()]);
        }
        self.timeline.search(SearchStep::Inlining);
        let lists = alternatives.iter().map(|flags| requests(inputs, flags, 0));
        let optimized = jobs.run_lists(Task::Optimize, lists.collect())?;

        let as_inputs = |jobs: &Vec<FinishedJob>| {
            Vec::from_iter(inputs.iter().zip(jobs).map(|(input, job)| input.after(job)))
        };
        let optimized = Vec::from_iter(optimized.iter().map(as_inputs));
        let usual = levers.usual(Task::GenerateCode);
        let lists = optimized.iter().enumerate().map(|(trial, all)| requests(all, &usual, trial));
        let objects = jobs.run_lists(Task::GenerateCode, lists.collect())?;

        let best_for = |partition: usize| {
            let mut best = (u64::MAX, 0);
            for (trial, objects) in objects.iter().enumerate() {
                best = best.min((options.objective.of_objects(&objects[partition..][..1])?, trial));
            }
            Ok(alternatives[best.1].clone())
        };
        (0..inputs.len()).map(best_for).collect()
    }

    /// Takes the program as LLVM has optimized it.
    pub(super) fn smallest(&self, version: Version) -> Result<Built> {
        let built = self.conventions(self.sharing(&version)?)?;
        if self.compiler.options.effort != Effort::Max {
            return Ok(built);
        }
        self.timeline.search(SearchStep::CodeGeneration);
        self.timeline.begin(Stage::Generate);
        variants::best_for_each_function(self.compiler, built)
    }

    fn sharing(&self, version: &Version) -> Result<Built> {
        let Self { compiler, passes, timeline } = self;
        let pipeline = &compiler.options.pipeline;
        timeline.search(SearchStep::Sharing);
        let mut versions = vec![passes.run(version.clone(), pipeline)?];
        for fewer_passes in [WITHOUT_OUTLINING, WITHOUT_SIMILAR_FUNCTIONS, CAUTIOUS] {
            versions.push(passes.run_named(version.clone(), fewer_passes)?);
        }
        let mut candidates = self.generate(versions)?;

        let [outlined, unoutlined] = [0, 1].map(|index| measure(&candidates[index].objects));
        let remarks = &candidates[0].version.remarks;
        let spare = |names| passes.run(version.clone(), &sparing(pipeline, names));
        let sets = functions_to_spare(remarks, &unoutlined?, &outlined?);
        let versions = sets.into_iter().map(spare).collect::<Result<_>>()?;
        candidates.extend(self.generate(versions)?);
        compiler.smallest(candidates)
    }

    fn conventions(&self, plain: Built) -> Result<Built> {
        self.timeline.search(SearchStep::Conventions);
        let mut versions: Vec<Version> = Vec::new();
        for passes in [CONVENTIONS].into_iter().chain(OTHER_CONVENTIONS) {
            let version = self.passes.run_named(plain.version.clone(), passes)?;
            // Most targets have fewer conventions to choose from, or none.
            let is_same = |earlier: &Version| earlier.counters == version.counters;
            if !is_same(&plain.version) && !versions.iter().any(is_same) {
                versions.push(version);
            }
        }
        let mut candidates = vec![plain];
        candidates.extend(self.generate(versions)?);
        self.compiler.smallest(candidates)
    }

    fn generate(&self, versions: Vec<Version>) -> Result<Vec<Built>> {
        self.timeline.begin(Stage::Generate);
        let built = self.compiler.generate(versions);
        self.timeline.begin(Stage::Shrink);
        built
    }
}

fn measure(objects: &[FinishedJob]) -> Result<Measurement> {
    let mut total = Measurement { bytes: 0, functions: FxHashMap::default() };
    for job in objects {
        let sizes = ObjectSizes::read(&job.output.product)?;
        total.bytes += sizes.bytes;
        total.functions.extend(sizes.functions);
    }
    Ok(total)
}
