//! Which passes to run, and on which functions.

mod syntax;

use std::fmt;
use std::str::FromStr;

use globset::{Glob, GlobSet};
use pareir_ir::{Context, Global};
use pareir_passes::{FUNCTION_PASSES, FunctionPass, MODULE_PASSES, ModulePass};

use crate::{Error, ErrorKind};

/// A list of passes, with options for running it. The default runs nothing.
///
/// Its text is `name,name<option;no-option>`. LLVM's wrappers `module(...)`, `function(...)`,
/// `loop(...)` and `loop-mssa(...)` are accepted and change nothing, and `default<Oz>` stands for
/// [`Pipeline::smallest`]. It displays as its passes.
///
/// ```
/// use pareir::Pipeline;
///
/// let pipeline: Pipeline = "function(hcommgep<no-hoist>, verify)".parse()?;
/// let pipeline = pipeline.skip("isr_*")?.skip_section(".boot");
/// assert_eq!(pipeline.to_string(), "common-gep<no-hoist>,verify");
/// # Ok::<(), pareir::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pipeline {
    steps: Vec<Step>,
    /// The steps, with no alias, wrapper or space.
    text: String,
    verify_each: bool,
    skipped_names: Vec<Pattern>,
    skipped_sections: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Pass(FunctionPass),
    Module(ModulePass),
    Verify,
}

#[derive(Clone, Debug)]
struct Pattern {
    glob: Glob,
    matcher: GlobSet,
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.glob == other.glob
    }
}

impl Eq for Pattern {}

/// A pass that a [`Pipeline`] can name.
#[derive(Clone, Copy, Debug)]
pub struct PassInfo {
    name: &'static str,
    description: &'static str,
    options: &'static [pareir_passes::OptionInfo],
}

const SMALLEST: &str =
    "merge-constants,global-dce,tidy,merge-functions,localize,outline,global-dce";

const VERIFY: PassInfo =
    PassInfo { name: "verify", description: "Check what the passes before it made", options: &[] };

impl Pipeline {
    /// Every pass that there is.
    pub fn known_passes() -> impl Iterator<Item = PassInfo> {
        let function_passes = FUNCTION_PASSES.iter().map(|pass| PassInfo::new(pass));
        function_passes.chain(MODULE_PASSES.iter().map(|pass| PassInfo::new(pass))).chain([VERIFY])
    }

    /// What `-Oz` runs: the passes that make the linked program smallest. Every exported symbol
    /// stays. Which passes those are can change from one release to the next.
    pub fn smallest() -> Self {
        SMALLEST.parse().expect("it names known passes")
    }

    /// Sets whether `verify` runs after every pass.
    #[must_use]
    pub fn verify_each(self, verify_each: bool) -> Self {
        Self { verify_each, ..self }
    }

    /// Also leaves the functions whose whole name matches `pattern` as they are. Names have no
    /// `@`; patterns can use `*`, `?`, `[a-z]` and `{this,that}`.
    pub fn skip(mut self, pattern: &str) -> Result<Self, Error> {
        let invalid = |cause: globset::Error| Error::new(ErrorKind::Pipeline, cause.to_string());
        let glob = Glob::new(pattern).map_err(invalid)?;
        self.skipped_names.push(Pattern { matcher: GlobSet::new([&glob]).map_err(invalid)?, glob });
        Ok(self)
    }

    /// Also leaves the functions of the section `name` as they are.
    #[must_use]
    pub fn skip_section(mut self, name: &str) -> Self {
        self.skipped_sections.push(name.to_owned());
        self
    }

    fn all_steps(&self) -> impl Iterator<Item = Step> {
        let after_each = self.verify_each.then_some(Step::Verify);
        self.steps.iter().flat_map(move |&step| std::iter::once(step).chain(after_each))
    }

    /// The steps before the first module pass, which each function goes through on its own.
    pub(crate) fn steps(&self) -> impl Iterator<Item = Step> {
        self.all_steps().take_while(|step| !matches!(step, Step::Module(_)))
    }

    /// The steps from the first module pass on.
    pub(crate) fn staged_steps(&self) -> impl Iterator<Item = Step> {
        self.all_steps().skip_while(|step| !matches!(step, Step::Module(_)))
    }

    /// Those of [`Self::steps`] that can change code.
    pub(crate) fn passes(&self) -> impl Iterator<Item = FunctionPass> {
        self.steps().filter_map(|step| match step {
            Step::Pass(pass) => Some(pass),
            _ => None,
        })
    }

    pub(crate) fn has_function_passes(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Pass(_)))
    }

    pub(crate) fn skips(&self, cx: &Context, function: &Global) -> bool {
        let is_its_section =
            |name: &String| function.section.is_some_and(|it| &cx[it] == name.as_bytes());
        self.skipped_sections.iter().any(is_its_section)
            || self.skipped_names.iter().any(|it| it.matcher.is_match(&*function.label.text(cx)))
    }
}

impl FromStr for Pipeline {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parsed = syntax::parse(text).map_err(|it| Error::new(ErrorKind::Pipeline, it))?;
        let (steps, spellings): (Vec<Step>, Vec<String>) = parsed.into_iter().unzip();
        Ok(Self { steps, text: spellings.join(","), ..Self::default() })
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl PassInfo {
    fn new<Pass>(pass: &pareir_passes::PassInfo<Pass>) -> Self {
        Self { name: pass.name, description: pass.description, options: pass.options }
    }

    /// What a pipeline calls it.
    pub fn name(&self) -> &str {
        self.name
    }

    /// What it does, in one line.
    pub fn description(&self) -> &str {
        self.description
    }

    /// The name and the description of each option.
    pub fn options(&self) -> impl Iterator<Item = (&str, &str)> {
        self.options.iter().map(|option| (option.name, option.description))
    }
}
