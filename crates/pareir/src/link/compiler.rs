//! LLVM's two stages for a whole program: how it is cut into jobs, and which options they get.

use std::num::NonZeroUsize;

use anyhow::{Context as _, Result};
use pareir_ir::{Context, Module};
use pareir_link::{PartitionCount, Partitions, Purpose};
use pareir_toolchain::lld::{BackEnd, Link, Task};

use super::jobs::{FinishedJob, JobInput, Jobs, Request};
use super::levers::{Flags, Levers};
use super::passes::Version;
use super::session::{LinkSession, Reading};
use super::{LinkOptions, origins, program};

pub(super) const WHOLE: PartitionCount = PartitionCount::Exactly(NonZeroUsize::MIN);

pub(super) struct Compiler<'a> {
    pub(super) cx: &'a Context,
    pub(super) session: &'a LinkSession,
    pub(super) link: &'a Link,
    pub(super) back_end: &'a BackEnd<'a>,
    pub(super) jobs: &'a Jobs<'a>,
    pub(super) options: &'a LinkOptions<'a>,
    pub(super) levers: Levers<'a>,
}

/// A version of the program, with its objects.
#[derive(Clone)]
pub(super) struct Built {
    pub(super) version: Version,
    pub(super) objects: Vec<FinishedJob>,
}

impl Compiler<'_> {
    /// Whether the program stays whole for the sake of LLVM's machine outliner. That leaves our
    /// passes so little to save that they could not make up for what partitions lose.
    pub(super) fn is_left_to_machine_outliner(&self, program: &Module) -> bool {
        let by_default = || program::gets_machine_outlining(self.cx, program);
        self.options.partitions.is_none()
            && !self.link.is_wasm()
            && self.back_end.machine_outliner().unwrap_or_else(by_default)
    }

    /// Whether rustc has done the LTO itself, for a target that lld cannot be the back end of.
    pub(super) fn is_merged_by_rustc(&self) -> bool {
        self.link.rust_modules().is_some_and(|modules| modules.is_merged)
    }

    pub(super) fn count_for_optimizing(&self, program: &Module) -> PartitionCount {
        if self.back_end.needs_whole_program() || program::has_type_tests(self.cx, program) {
            return WHOLE;
        }
        self.count_by_options(program)
    }

    /// Whether the program may be several objects.
    pub(super) fn may_split_code(&self) -> bool {
        !self.link.shows_hidden_symbols() && !self.is_merged_by_rustc()
    }

    pub(super) fn count_for_generating(&self, program: &Module) -> PartitionCount {
        if self.may_split_code() { self.count_by_options(program) } else { WHOLE }
    }

    fn count_by_options(&self, program: &Module) -> PartitionCount {
        match self.options.partitions {
            Some(count) => PartitionCount::Exactly(count),
            None if self.is_left_to_machine_outliner(program) => WHOLE,
            None => PartitionCount::Automatic,
        }
    }

    /// Runs LLVM's link-time pipeline. `choose` gives the options for each partition.
    pub(super) fn optimize(
        &self,
        program: Module,
        count: PartitionCount,
        choose: impl FnOnce(&[JobInput]) -> Result<Vec<Flags>>,
    ) -> Result<(Module, Vec<FinishedJob>)> {
        let partitions = Partitions::new(self.cx, program, Purpose::Optimize, count);
        let inputs = JobInput::of_all(self.cx, &partitions)?;
        let flags = choose(&inputs)?;
        let requests = inputs.iter().zip(&flags).map(|(input, flags)| input.request(flags, 0));
        let read = |bitcode: &[u8]| {
            let _span = tracing::info_span!("read").entered();
            let read = || pareir_bitcode::read(self.cx, bitcode);
            self.session.module(bitcode, Reading::OneModule, read)
        };
        let (jobs, modules) = self.jobs.optimize(&Vec::from_iter(requests), read)?;
        let modules = modules.into_iter().collect::<Result<Vec<Module>, _>>();
        let modules = modules.with_context(|| format!("what LLVM made of {}", self.link.name()))?;
        Ok((partitions.rejoin(modules)?, jobs))
    }

    /// Generates code for each of `versions`, with the usual options.
    pub(super) fn generate(&self, mut versions: Vec<Version>) -> Result<Vec<Built>> {
        let mut inputs = Vec::new();
        for Version { program, .. } in &mut versions {
            program::release_comdats(program, self.link.is_wasm());
            if !self.link.is_relocatable() {
                origins::gather_tables(self.cx, program);
            }
            inputs.push(self.split(program, self.count_for_generating(program))?);
        }
        let flags = self.levers.usual(Task::GenerateCode);
        let lists =
            inputs.iter().enumerate().map(|(trial, inputs)| requests(inputs, &flags, trial));
        let objects = self.jobs.run_lists(Task::GenerateCode, lists.collect())?;
        let built = versions.into_iter().zip(objects);
        Ok(built.map(|(version, objects)| Built { version, objects }).collect())
    }

    pub(super) fn split(&self, program: &Module, count: PartitionCount) -> Result<Vec<JobInput>> {
        let partitions = Partitions::new(self.cx, program.clone(), Purpose::GenerateCode, count);
        JobInput::of_all(self.cx, &partitions)
    }

    /// The one of `candidates` that is smallest by the link's objective. Of equal ones, the first.
    pub(super) fn smallest(&self, mut candidates: Vec<Built>) -> Result<Built> {
        let mut best = (u64::MAX, 0);
        if candidates.len() > 1 {
            for (index, candidate) in candidates.iter().enumerate() {
                best = best.min((self.options.objective.of_objects(&candidate.objects)?, index));
            }
        }
        Ok(candidates.swap_remove(best.1))
    }
}

/// A job for each of `inputs`. See [`JobInput::request`].
pub(super) fn requests<'a>(
    inputs: &'a [JobInput],
    flags: &[&'static str],
    trial: usize,
) -> Vec<Request<'a>> {
    inputs.iter().map(|input| input.request(flags, trial)).collect()
}
