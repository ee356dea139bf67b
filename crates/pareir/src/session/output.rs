//! What a pipeline made of the input.
//!
//! The function passes that a pipeline starts with leave the symbols as they are. So their results
//! are kept beside the input, function by function, and an edit outdates only its own. The later
//! segments make a module of their own.

use std::borrow::Cow;
use std::sync::Arc;

use pareir_ir::{Body, Context, GlobalId, Module, Table};

use crate::engine::{FunctionResult, Memories, PassRemark, install_results};
use crate::pipeline::{FunctionStep, Segment};
use crate::query::Answers;
use crate::snapshot::Snapshot;
use crate::{Error, Pipeline, Remark};

pub(super) struct Output {
    pub(super) pipeline: Pipeline,
    pub(super) leading_steps: Vec<FunctionStep>,
    pub(super) later_segments: Vec<Segment>,
    /// What the leading steps made of each symbol of the input.
    pub(super) leading_results: Table<GlobalId, FunctionResult>,
    /// The functions whose leading result is missing or outdated. May have repeats.
    pub(super) outdated: Vec<GlobalId>,
    /// `None` if there are no later segments.
    pub(super) later_result: Option<LaterResult>,
    pub(super) memories: Memories,
    /// To users' queries about the optimized module.
    pub(super) answers: Answers,
    /// Whether all of it was made from the present input.
    pub(super) is_current: bool,
    /// A limit skipped some rewrites, so the next run can use nothing of it.
    pub(super) is_bisected: bool,
}

pub(super) struct LaterResult {
    pub(super) snapshot: Snapshot,
    pub(super) remarks: Vec<PassRemark>,
}

impl Output {
    /// With everything still to do.
    pub(super) fn new(input: &Module, pipeline: &Pipeline) -> Self {
        let (leading_steps, later_segments) = pipeline.segments();
        Self {
            pipeline: pipeline.clone(),
            leading_steps,
            later_segments,
            leading_results: input.globals.iter().map(|_| FunctionResult::default()).collect(),
            outdated: input.definitions().map(|(id, _)| id).collect(),
            later_result: None,
            memories: Memories::default(),
            answers: Answers::default(),
            is_current: false,
            is_bisected: false,
        }
    }

    /// The optimized module, if it has symbols of its own.
    pub(super) fn snapshot(&self) -> Option<&Snapshot> {
        self.later_result.as_ref().map(|result| &result.snapshot)
    }

    /// `input` as the leading steps left it.
    pub(super) fn after_leading_steps<'a>(
        &self,
        cx: &Context,
        input: &'a Module,
    ) -> Result<Cow<'a, Module>, Error> {
        let results = self.leading_results.iter();
        let bodies: Vec<(GlobalId, Arc<Body>)> =
            results.filter_map(|(id, result)| Some((id, result.body()?.clone()))).collect();
        let has_module_step = self.leading_steps.iter().any(|step| step.module_step().is_some());
        if bodies.is_empty() && !has_module_step {
            return Ok(Cow::Borrowed(input));
        }
        let mut module = input.clone();
        let binds_slots = !self.later_segments.is_empty();
        install_results(cx, &mut module, bodies, &self.leading_steps, binds_slots)?;
        Ok(Cow::Owned(module))
    }

    pub(super) fn remarks(&self, cx: &Context, input: &Module) -> Vec<Remark> {
        let leading_results = self.leading_results.iter();
        let leading = leading_results
            .flat_map(|(id, result)| result.remarks(cx, input, id, &self.leading_steps));
        let later = self.later_result.iter().flat_map(|result| &result.remarks);
        // Passes only add nodes, so the last module has all that remarks can mention.
        let nodes = &self.snapshot().map_or(input, |snapshot| &snapshot.module).nodes;
        let spell = |remark: &PassRemark| match remark {
            PassRemark::BuiltIn(pass, remark) => Remark::new(cx, nodes, pass, remark),
            PassRemark::Own(remark) => Remark::clone(remark),
        };
        leading.map(|remark| spell(&remark)).chain(later.map(spell)).collect()
    }

    /// Follows the functions to their ids in a new version of the input. `unchanged` has an entry
    /// for each of its symbols: the old id of a function whose result still holds.
    pub(super) fn carry_over(&mut self, input: &Module, unchanged: &[Option<GlobalId>]) {
        let mut was_outdated = Table::filled(self.leading_results.len(), false);
        for id in self.outdated.drain(..) {
            was_outdated[id] = true;
        }
        let mut old_results = std::mem::take(&mut self.leading_results);
        for ((id, global), old) in input.globals.iter().zip(unchanged) {
            let kept = old.filter(|&old| !was_outdated[old]);
            if kept.is_none() && global.definition().is_some() {
                self.outdated.push(id);
            }
            let result = kept.map(|old| std::mem::take(&mut old_results[old]));
            self.leading_results.push(result.unwrap_or_default());
        }
        self.answers.note_new_module();
        self.is_current = false;
    }
}
