//! Brings the output up to date with the input.

use pareir_ir::{GlobalId, Id, Module};

use super::Session;
use super::output::{LaterResult, Output};
use crate::engine::{Bisection, Engine, FunctionResult, Memories, Run};
use crate::pipeline::{FunctionStep, Segment};
use crate::snapshot::Snapshot;
use crate::{Error, Phase, Pipeline, Remark};

impl Session {
    /// Runs `pipeline` on the module as it was loaded, not on the result of an earlier call.
    ///
    /// With the same pipeline as last time, only the functions that changed since then are
    /// looked at; a module pass decides anew, from the summaries that it kept. A pipeline with
    /// module passes verifies what it changed. After an error, which names the first function that
    /// failed, the module reads as it was loaded.
    pub fn optimize(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        self.run(pipeline, None)
    }

    /// Like [`Self::optimize`], but does only the first `limit` rewrites, for finding one that is
    /// at fault. A rewrite is a function pass changing one function, or one decision of a module
    /// pass. Their order depends on the module and the pipeline alone.
    ///
    /// `list` gets a line about each rewrite, done or skipped, even if the pipeline then fails. The
    /// wording may change between releases. The cache is not used.
    ///
    /// ```
    /// let mut session = pareir::Session::new();
    /// session.load("f.ll", b"
    ///     define void @f() { alloca i8 ret void }
    ///     define void @g() { alloca i8 ret void }")?;
    /// session.bisect(&"sroa".parse()?, 1, |line| eprintln!("{line}"))?;
    /// assert!(!session.function_text("f")?.contains("alloca"));
    /// assert!(session.function_text("g")?.contains("alloca"));
    /// # Ok::<(), pareir::Error>(())
    /// ```
    pub fn bisect(
        &mut self,
        pipeline: &Pipeline,
        limit: usize,
        list: impl FnMut(&str),
    ) -> Result<(), Error> {
        let bisection = Bisection::new(limit);
        let outcome = self.run(pipeline, Some(&bisection));
        // What passes do in passing, such as dropping a module flag, goes with the first rewrite.
        if limit == 0 {
            self.output = None;
        }
        bisection.take_lines().iter().map(String::as_str).for_each(list);
        outcome
    }

    /// What `pipeline` makes of `module`, which must be of this session's context. `memories` are
    /// those of the pipeline's last run.
    pub(crate) fn transform(
        &self,
        module: Module,
        pipeline: &Pipeline,
        memories: &mut Memories,
        bisection: Option<&Bisection>,
        remarks: Option<&mut Vec<Remark>>,
    ) -> Result<Module, Error> {
        let engine = &self.engine;
        let is_only_listed = bisection.is_some_and(Bisection::is_at_limit);
        let input = Snapshot::new(module);
        let mut output = Output::new(&input.module, pipeline);
        output.memories = std::mem::take(memories);
        engine.pool.install(|| {
            update(engine, &input, &mut output, bisection)?;
            *memories = std::mem::take(&mut output.memories);
            if is_only_listed {
                return Ok(input.module);
            }
            if let Some(remarks) = remarks {
                remarks.extend(output.remarks(&engine.cx, &input.module));
            }
            match output.later_result.take() {
                Some(result) => Ok(result.snapshot.module),
                None => Ok(output.after_leading_steps(&engine.cx, &input.module)?.into_owned()),
            }
        })
    }

    fn run(&mut self, pipeline: &Pipeline, bisection: Option<&Bisection>) -> Result<(), Error> {
        let engine = &self.engine;
        let input = &self.input.snapshot;
        let stopwatch = engine.begin(Phase::Optimize);

        let is_reusable = |output: &Output| {
            output.pipeline == *pipeline && !output.is_bisected && bisection.is_none()
        };
        let earlier = self.output.take().filter(is_reusable);
        let output =
            self.output.insert(earlier.unwrap_or_else(|| Output::new(&input.module, pipeline)));
        output.is_bisected = bisection.is_some();

        let outcome = engine.pool.install(|| update(engine, input, output, bisection));
        engine.end(stopwatch);
        outcome
    }
}

/// Spares a new `session` the work that would only pay in a run after an edit.
pub fn expect_no_edits(session: &mut Session) {
    session.engine.runs_again = false;
    session.engine.clear_database();
}

fn update(
    engine: &Engine,
    input: &Snapshot,
    output: &mut Output,
    bisection: Option<&Bisection>,
) -> Result<(), Error> {
    output.is_current = false;
    if let Some(outdated) = output.later_result.take() {
        // The first passes leave another thread idle, which can free the module meanwhile.
        rayon::spawn(|| drop(outdated));
    }
    let pipeline = output.pipeline.clone();
    let run = Run::new(engine, input, &pipeline, bisection);

    let later_module = run_leading_steps(&run, input, output).and_then(|()| {
        if output.later_segments.is_empty() {
            return Ok(None);
        }
        output.answers.note_new_module();
        let mut module = output.after_leading_steps(&engine.cx, &input.module)?.into_owned();
        let memories = engine.runs_again.then_some(&output.memories);
        run.run_segments(&input.module, &mut module, &output.later_segments, memories)?;
        // Users' passes have verified what they made.
        let is_own = |segment: &Segment| matches!(segment, Segment::Own(_));
        if output.leading_steps.is_empty() && output.later_segments.iter().all(is_own) {
            return Ok(Some(module));
        }
        run.verify_changes(&input.module, &module, &pipeline.to_string()).map_err(|error| {
            let first_fault =
                bisection.is_none().then(|| find_first_fault(engine, input, &pipeline));
            first_fault.flatten().unwrap_or(error)
        })?;
        Ok(Some(module))
    });
    let remarks = run.finish();

    let later_snapshot = later_module?.map(Snapshot::new);
    output.later_result = later_snapshot.map(|snapshot| LaterResult { snapshot, remarks });
    output.is_current = true;
    Ok(())
}

/// Takes time in proportion to the outdated functions alone. Those that fail stay outdated.
fn run_leading_steps(run: &Run<'_>, input: &Snapshot, output: &mut Output) -> Result<(), Error> {
    if !output.leading_steps.iter().any(FunctionStep::is_pass) {
        output.outdated.clear();
        return Ok(());
    }
    output.outdated.sort_unstable_by_key(|id| id.index());
    output.outdated.dedup();
    let outcomes = run.run_on_functions(input, &output.outdated, &output.leading_steps, true);

    let functions: Vec<GlobalId> = std::mem::take(&mut output.outdated);
    let mut first_error = None;
    for (id, outcome) in functions.into_iter().zip(outcomes) {
        output.leading_results[id] = outcome.unwrap_or_else(|error| {
            output.outdated.push(id);
            first_error.get_or_insert(error);
            FunctionResult::default()
        });
    }
    first_error.map_or(Ok(()), Err)
}

/// To save time, a pipeline verifies only its last result. If that is invalid, a second run that
/// verifies after every pass finds the one at fault.
fn find_first_fault(engine: &Engine, input: &Snapshot, pipeline: &Pipeline) -> Option<Error> {
    let careful = pipeline.clone().verify_each(true);
    if careful == *pipeline {
        return None;
    }
    update(engine, input, &mut Output::new(&input.module, &careful), None).err()
}
