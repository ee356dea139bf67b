//! A pipeline as the engine runs it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use pareir_db::OwnCode;
use pareir_ir::{Body, Context, ModuleEditor};
use pareir_passes::{BuiltInFunctionPass, BuiltInModulePass};

use super::{Pipeline, VERIFY};
use crate::view::Function;
use crate::{Edits, Pass};

/// One item of a pipeline's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Function(FunctionStep),
    Module(BuiltInModulePass),
}

/// What one function can go through on its own. The debug text of built-in steps is their key in
/// the disk cache.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FunctionStep {
    BuiltIn(BuiltInFunctionPass),
    Own(OwnPass),
    Verify,
}

/// All functions finish one segment before the next begins.
pub(crate) enum Segment {
    /// The passes are either all built in or all users' own, since only the former are cached.
    Functions(Vec<FunctionStep>),
    Module(BuiltInModulePass),
    /// `verify` after the leading passes, where it also checks the symbols.
    Verify,
}

impl Pipeline {
    /// The built-in function passes that the pipeline starts with, and the segments after them.
    pub(crate) fn segments(&self) -> (Vec<FunctionStep>, Vec<Segment>) {
        let verify = Step::Function(FunctionStep::Verify);
        let after_each = self.verify_each.then_some(&verify);
        let steps = self.steps.iter().flat_map(|step| std::iter::once(step).chain(after_each));

        let mut segments = vec![Segment::Functions(Vec::new())];
        for step in steps.cloned() {
            let is_leading = segments.len() == 1;
            match (step, segments.last_mut()) {
                (Step::Module(pass), _) => segments.push(Segment::Module(pass)),
                (Step::Function(FunctionStep::Verify), _) if !is_leading => {
                    segments.push(Segment::Verify)
                }
                (Step::Function(step), Some(Segment::Functions(run))) if step.can_follow(run) => {
                    run.push(step);
                }
                (Step::Function(step), _) => segments.push(Segment::Functions(vec![step])),
            }
        }
        let Segment::Functions(leading) = segments.remove(0) else {
            unreachable!("the list began with one");
        };
        (leading, segments)
    }
}

impl Segment {
    pub(crate) fn last_pass(&self) -> Option<&'static str> {
        match self {
            Self::Functions(steps) => {
                steps.iter().rfind(|step| step.is_pass()).map(FunctionStep::name)
            }
            Self::Module(pass) => Some(pass.name()),
            Self::Verify => None,
        }
    }
}

impl FunctionStep {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::BuiltIn(pass) => pass.name(),
            Self::Own(pass) => pass.name(),
            Self::Verify => VERIFY.name,
        }
    }

    /// The passes among `steps`, as a pipeline would list them.
    pub(crate) fn names(steps: &[Self]) -> String {
        let passes = steps.iter().filter(|step| step.is_pass());
        Vec::from_iter(passes.map(Self::name)).join(",")
    }

    pub(crate) fn is_pass(&self) -> bool {
        *self != Self::Verify
    }

    pub(crate) fn is_built_in(&self) -> bool {
        !matches!(self, Self::Own(_))
    }

    /// What the pass changes outside the functions.
    pub(crate) fn module_step(&self) -> Option<fn(&Context, &mut ModuleEditor)> {
        match self {
            Self::BuiltIn(pass) => pass.module_step(),
            Self::Own(_) | Self::Verify => None,
        }
    }

    fn can_follow(&self, run: &[Self]) -> bool {
        self.is_built_in() == run.iter().all(Self::is_built_in)
    }
}

/// A pass from outside this crate. Only its clones are equal to it.
#[derive(Clone)]
pub(crate) struct OwnPass {
    pass: Arc<dyn Pass>,
    number: u64,
}

impl OwnPass {
    pub(super) fn new(pass: impl Pass) -> Self {
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(0);
        Self { pass: Arc::new(pass), number: NEXT_NUMBER.fetch_add(1, Ordering::Relaxed) }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.pass.name()
    }

    /// The new body, if the pass changes it. It is not yet verified.
    pub(crate) fn run<'f>(&self, function: &'f Function<'f>) -> Option<Arc<Body>> {
        let body = function.remember(OwnCode::Pass(self.number), || {
            let mut edits = Edits::new(function);
            self.pass.run(function, &mut edits);
            edits.finish().map(Arc::new)
        });
        Option::clone(&body)
    }
}

impl PartialEq for OwnPass {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for OwnPass {}

impl fmt::Debug for OwnPass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
