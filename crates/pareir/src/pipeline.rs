//! Which passes to run, and on which functions.

mod annotations;
mod own_pass;
mod segments;
mod syntax;

use std::collections::BTreeSet;
use std::fmt;
use std::hash::Hash;
use std::str::FromStr;
use std::sync::Arc;

use globset::{Glob, GlobSet};
use pareir_ir::{Context, Global};
use pareir_passes::PASSES;

pub(crate) use self::annotations::skipped_by_annotation;
pub(crate) use self::own_pass::{OwnCode, OwnPass};
use self::segments::Step;
pub(crate) use self::segments::{FunctionStep, Segment};
use crate::{Error, ErrorKind, ModulePass, Pass};
use pareir_origins::source_names;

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
    /// That of each step, with no alias, wrapper or space.
    spellings: Vec<String>,
    verify_each: bool,
    spared: BTreeSet<String>,
    skipped_names: Vec<Pattern>,
    /// Exact names, of which a linker script can give thousands.
    skipped_symbols: BTreeSet<String>,
    skipped_sections: Vec<String>,
    pub(crate) ignores_annotations: bool,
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

/// Tables of functions become equal once the functions are merged, so constants get a second turn.
const SMALLEST: &str = "merge-constants,global-dce,tidy,merge-functions,merge-constants,\
                        outline<localize;tidy>,global-dce,frame-pointers";

const SHARING_PASSES: [&str; 2] = ["merge-functions", "outline"];

const LINK_OPTIONS: [(&str, &str); 2] = [
    // A whole wasm program gains even if the padding stays, and most go through `wasm-opt`.
    ("outline", "no-padding"),
    // A link knows which names its script places, and spares those.
    ("merge-functions", "rename"),
];

const VERIFY: PassInfo =
    PassInfo { name: "verify", description: "Check what the passes before it made", options: &[] };

impl Pipeline {
    /// Every pass that there is.
    pub fn known_passes() -> impl Iterator<Item = PassInfo> {
        PASSES.iter().map(|pass| PassInfo::new(pass)).chain([VERIFY])
    }

    /// What `-Oz` runs: the passes that make the linked program smallest. Every exported symbol
    /// stays. Which passes those are can change from one release to the next.
    pub fn smallest() -> Self {
        SMALLEST.parse().expect("it names known passes")
    }

    /// Adds a pass of your own at the end. A session keeps its results for as long as it is given
    /// this pipeline or a clone.
    #[must_use]
    pub fn then_pass(self, pass: impl Pass) -> Self {
        self.then_own(OwnPass::new(OwnCode::Function(Arc::new(pass))))
    }

    /// Adds a module pass of your own at the end. A session keeps the answers to its queries for as
    /// long as it is given this pipeline or a clone.
    #[must_use]
    pub fn then_module_pass(self, pass: impl ModulePass) -> Self {
        self.then_own(OwnPass::new(OwnCode::Module(Arc::new(pass))))
    }

    fn then_own(mut self, pass: OwnPass) -> Self {
        let name = pass.name();
        self.push(Step::Own(pass), name);
        self
    }

    /// Adds built-in passes at the end, written as the text of a pipeline.
    pub fn then(mut self, passes: &str) -> Result<Self, Error> {
        let parsed =
            syntax::parse(passes).map_err(|cause| Error::new(ErrorKind::Pipeline, cause))?;
        for (step, spelling) in parsed {
            self.push(step, &spelling);
        }
        Ok(self)
    }

    fn push(&mut self, step: Step, spelling: &str) {
        self.spellings.push(spelling.to_owned());
        self.steps.push(step);
    }

    /// Sets whether `verify` runs after every pass.
    #[must_use]
    pub fn verify_each(self, verify_each: bool) -> Self {
        Self { verify_each, ..self }
    }

    /// Also leaves the functions whose whole name matches `pattern` as they are. Names have no
    /// `@`; patterns can use `*`, `?`, `[a-z]` and `{this,that}`. A C++ or Rust function also
    /// goes by its demangled name, with or without its parameters, as in `ns::Flash::*`.
    ///
    /// A function with `__attribute__((annotate("pareir:skip")))` is skipped with no pattern.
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

    /// Also outlines no code from the function of exactly this name. Other passes still change it.
    #[must_use]
    pub fn skip_outlining(mut self, name: &str) -> Self {
        self.spared.insert(name.to_owned());
        self
    }

    /// Drops the passes after which a function may call code that it used to hold, as
    /// `-mno-outline` asks.
    #[doc(hidden)]
    #[must_use]
    pub fn without_shared_code(&self) -> Self {
        let mut pipeline = self.without_passes();
        for (step, spelling) in self.steps.iter().zip(&self.spellings) {
            if !matches!(step, Step::Module(pass) if SHARING_PASSES.contains(&pass.name())) {
                pipeline.push(step.clone(), spelling);
            }
        }
        pipeline
    }

    /// Gives the passes the options that suit a link, unless their own say otherwise.
    pub(crate) fn for_link(&self) -> Self {
        let mut pipeline = self.without_passes();
        for (step, spelling) in self.steps.iter().zip(&self.spellings) {
            let is_for_step = |(name, _): &&(&str, &str)| matches!(step, Step::Module(pass) if pass.name() == *name);
            let Some((_, option)) = LINK_OPTIONS.iter().find(is_for_step) else {
                pipeline.push(step.clone(), spelling);
                continue;
            };
            let spelling = match spelling.split_once('<') {
                Some((name, options)) => format!("{name}<{option};{options}"),
                None => format!("{spelling}<{option}>"),
            };
            pipeline = pipeline.then(&spelling).expect("the pass has that option");
        }
        pipeline
    }

    /// Each pass by its name, as a pipeline of its own.
    pub(crate) fn each_pass(&self) -> impl Iterator<Item = (&str, Self)> {
        self.steps.iter().zip(&self.spellings).map(|(step, spelling)| {
            let mut alone = self.without_passes();
            alone.push(step.clone(), spelling);
            (spelling.split('<').next().unwrap_or(spelling), alone)
        })
    }

    /// Does to every function what `-mthread-model single` has a back end do.
    #[doc(hidden)]
    pub fn for_single_thread() -> Self {
        let pipeline = "lower-atomics".parse().expect("it names a known pass");
        Self { ignores_annotations: true, ..pipeline }
    }

    /// Keeps what to skip and whether to verify.
    pub(crate) fn without_passes(&self) -> Self {
        Self { steps: Vec::new(), spellings: Vec::new(), ..self.clone() }
    }

    /// Whether its passes are those of [`Self::smallest`].
    pub(crate) fn is_smallest(&self) -> bool {
        self.spellings.iter().eq(SMALLEST.split(','))
    }

    /// All that decides what its passes make of a module.
    pub(crate) fn identity(&self) -> impl Hash {
        let patterns = Vec::from_iter(self.skipped_names.iter().map(|pattern| &pattern.glob));
        let skipped = (patterns, &self.skipped_symbols, &self.skipped_sections);
        let own = self.steps.iter().filter_map(|step| match step {
            Step::Own(pass) => Some(pass.identity()),
            _ => None,
        });
        (&self.spellings, Vec::from_iter(own), self.verify_each, &self.spared, skipped)
    }

    pub(crate) fn skip_symbols(mut self, names: impl IntoIterator<Item = String>) -> Self {
        self.skipped_symbols.extend(names);
        self
    }

    pub(crate) fn spares(&self, cx: &Context, function: &Global) -> bool {
        !self.spared.is_empty() && self.spared.contains(&*function.label.text(cx))
    }

    /// Whether it may run a built-in function pass, whose results the disk cache can hold.
    pub(crate) fn has_function_passes(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Function(FunctionStep::BuiltIn(_))))
    }

    pub(crate) fn skips(&self, cx: &Context, function: &Global) -> bool {
        let is_its_section =
            |name: &String| function.section.is_some_and(|section| &cx[section] == name.as_bytes());
        let name = || function.label.text(cx);
        self.skipped_sections.iter().any(is_its_section)
            || (!self.skipped_names.is_empty() && self.has_pattern_for(&name()))
            || (!self.skipped_symbols.is_empty() && self.skipped_symbols.contains(&*name()))
    }

    fn has_pattern_for(&self, symbol: &str) -> bool {
        let matches =
            |name: &str| self.skipped_names.iter().any(|pattern| pattern.matcher.is_match(name));
        matches(symbol) || source_names(symbol).iter().any(|name| matches(name))
    }
}

impl FromStr for Pipeline {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::default().then(text)
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.spellings.join(","))
    }
}

impl PassInfo {
    fn new(pass: &pareir_passes::PassInfo) -> Self {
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
