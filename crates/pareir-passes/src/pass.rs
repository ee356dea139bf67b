//! The list of passes, and how a pipeline names them.

use std::fmt;

use pareir_analysis::Analyses;
use pareir_ir::*;

use crate::*;

/// A pass over one function, with its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionPass {
    CommonGep(CommonGep),
    LogicalSroa,
    LowerStructured,
    Sroa,
    Mem2Reg,
    LoopIdiom,
    Localize,
    Tidy,
}

pub const FUNCTION_PASSES: &[&PassInfo] = &[
    &common_gep::INFO,
    &localize::INFO,
    &logical_sroa::INFO,
    &loop_idiom::INFO,
    &lower_structured::INFO,
    &mem2reg::INFO,
    &sroa::INFO,
    &tidy::INFO,
];

#[derive(Debug)]
pub struct PassInfo<Pass = FunctionPass> {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub description: &'static str,
    pub options: &'static [OptionInfo],
    /// Takes whether each option is on.
    pub(crate) build: fn(&[bool]) -> Pass,
}

/// A switch that `NAME` turns on and `no-NAME` turns off.
#[derive(Debug)]
pub struct OptionInfo {
    pub name: &'static str,
    pub description: &'static str,
    pub is_on_by_default: bool,
}

impl OptionInfo {
    pub(crate) const fn on(name: &'static str, description: &'static str) -> Self {
        Self { name, description, is_on_by_default: true }
    }

    pub(crate) const fn off(name: &'static str, description: &'static str) -> Self {
        Self { name, description, is_on_by_default: false }
    }
}

#[derive(Clone, Debug)]
pub enum ParsePassError {
    UnknownPass(String),
    UnknownOption { pass: &'static str, known: &'static [OptionInfo], option: String },
}

/// Where options contradict each other, the last one holds.
pub(crate) fn parse_pass<Pass>(
    passes: &[&PassInfo<Pass>],
    name: &str,
    options: &[&str],
) -> Result<Pass, ParsePassError> {
    let pass = (passes.iter())
        .find(|pass| pass.name == name || pass.aliases.contains(&name))
        .ok_or_else(|| ParsePassError::UnknownPass(name.to_owned()))?;
    let mut switches: Vec<bool> =
        pass.options.iter().map(|option| option.is_on_by_default).collect();
    for &option in options {
        let turned_off = option.strip_prefix("no-");
        let position = pass.options.iter().position(|it| it.name == turned_off.unwrap_or(option));
        let Some(position) = position else {
            let (pass, known, option) = (pass.name, pass.options, option.to_owned());
            return Err(ParsePassError::UnknownOption { pass, known, option });
        };
        switches[position] = turned_off.is_none();
    }
    Ok((pass.build)(&switches))
}

/// Whether a function with these attributes must stay as it is.
pub(crate) fn is_hands_off(cx: &Context, attributes: AttrSet) -> bool {
    attributes.has_any(cx, &[AttrKind::OptNone, AttrKind::Naked])
}

impl FunctionPass {
    pub fn parse(name: &str, options: &[&str]) -> Result<Self, ParsePassError> {
        parse_pass(FUNCTION_PASSES, name, options)
    }

    pub fn info(self) -> &'static PassInfo {
        match self {
            Self::CommonGep(_) => &common_gep::INFO,
            Self::LogicalSroa => &logical_sroa::INFO,
            Self::LowerStructured => &lower_structured::INFO,
            Self::LoopIdiom => &loop_idiom::INFO,
            Self::Mem2Reg => &mem2reg::INFO,
            Self::Sroa => &sroa::INFO,
            Self::Localize => &localize::INFO,
            Self::Tidy => &tidy::INFO,
        }
    }

    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// What the pass changes outside the functions, once their new bodies are installed.
    pub fn module_step(self) -> Option<fn(&Context, &mut Module)> {
        (self == Self::LowerStructured).then_some(lower_structured::remove_leftovers)
    }

    /// `analyses` must be those of `body`.
    pub fn run(self, cx: &Context, body: &Body, analyses: &dyn Analyses) -> Outcome {
        // Lowering is no optimization: LLVM cannot read a function without it.
        if is_hands_off(cx, body.signature(cx).function) && self != Self::LowerStructured {
            return Outcome::default();
        }
        match self {
            Self::CommonGep(options) => common_gep::run(options, cx, body, analyses),
            Self::LogicalSroa => logical_sroa::run(cx, body),
            Self::LowerStructured => lower_structured::run(cx, body),
            Self::LoopIdiom => loop_idiom::run(cx, body, analyses),
            Self::Mem2Reg => mem2reg::run(cx, body, analyses),
            Self::Sroa => sroa::run(cx, body, analyses),
            Self::Localize => localize::run(cx, body),
            Self::Tidy => tidy::run(cx, body),
        }
    }
}

impl fmt::Display for ParsePassError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownPass(name) => write!(f, "unknown pass `{name}`"),
            Self::UnknownOption { pass, known, option } => {
                let known: Vec<_> = known.iter().map(|known| known.name).collect();
                write!(f, "`{pass}` has no option `{option}`")?;
                if !known.is_empty() {
                    write!(f, "; it has {}, which `no-` turns off", known.join(", "))?;
                }
                Ok(())
            }
        }
    }
}

impl std::error::Error for ParsePassError {}
