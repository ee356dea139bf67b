//! A pipeline as the engine runs it.

use pareir_ir::{Context, ModuleEditor};
use pareir_passes::{BuiltInFunctionPass, BuiltInModulePass};

use super::{OwnPass, Pipeline, VERIFY};

/// One item of a pipeline's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Function(FunctionStep),
    Module(BuiltInModulePass),
    Own(OwnPass),
}

/// What one function can go through on its own. The debug text of steps is their key in the disk
/// cache.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FunctionStep {
    BuiltIn(BuiltInFunctionPass),
    Verify,
}

/// All functions finish one segment before the next begins.
pub(crate) enum Segment {
    Functions(Vec<FunctionStep>),
    Module(BuiltInModulePass),
    /// A user's pass of either kind. It can read other functions, so it stands alone.
    Own(OwnPass),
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
                (Step::Own(pass), _) => segments.push(Segment::Own(pass)),
                (Step::Function(FunctionStep::Verify), _) if !is_leading => {
                    segments.push(Segment::Verify)
                }
                (Step::Function(step), Some(Segment::Functions(run))) => {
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
            Self::Own(pass) => Some(pass.name()),
            Self::Verify => None,
        }
    }
}

impl FunctionStep {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::BuiltIn(pass) => pass.name(),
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

    /// What the pass changes outside the functions.
    pub(crate) fn module_step(&self) -> Option<fn(&Context, &mut ModuleEditor)> {
        match self {
            Self::BuiltIn(pass) => pass.module_step(),
            Self::Verify => None,
        }
    }
}
