//! The two kinds of pass.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use pareir_analysis::Analyses;
use pareir_ir::{AttrKind, AttrSet, Body, Context, ModuleEditor};

use super::{Driver, ModuleReport, OptionInfo, Options, Outcome};

/// Makes a new body from one body. The fields of the type are the pass's options.
pub trait FunctionPass {
    /// `analyses` are those of `body`.
    fn run(&self, cx: &Context, body: &Body, analyses: &dyn Analyses) -> Outcome;

    /// Whether LLVM could not build a function without this pass. It then runs even on `optnone`
    /// and `naked` functions.
    fn is_required(&self) -> bool {
        false
    }

    /// What the pass changes outside the functions, once their new bodies are in the module.
    fn module_step(&self) -> Option<fn(&Context, &mut ModuleEditor)> {
        None
    }
}

/// Decides for a whole module. The fields of the type are the pass's options.
pub trait ModulePass {
    /// Every slot of every body in `module` is bound, and its facts are up to date.
    fn run(&self, cx: &Context, module: &mut ModuleEditor, driver: &dyn Driver) -> ModuleReport;
}

/// A row of the table of passes.
#[derive(Debug)]
pub struct PassInfo {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub description: &'static str,
    pub options: &'static [OptionInfo],
    pub(crate) build: Build,
}

/// Makes a pass from its options.
#[derive(Debug)]
pub(crate) enum Build {
    Function(fn(&Options) -> Box<dyn FunctionPass + Send + Sync>),
    Module(fn(&Options) -> Box<dyn ModulePass + Send + Sync>),
}

/// A pass of the table, with its options set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pass {
    Function(BuiltInFunctionPass),
    Module(BuiltInModulePass),
}

pub type BuiltInFunctionPass = Configured<dyn FunctionPass + Send + Sync>;
pub type BuiltInModulePass = Configured<dyn ModulePass + Send + Sync>;

/// A pass of either kind. Its name and its options say all that it does, so they are its identity,
/// and its debug text is its key in the cache.
pub struct Configured<Kind: ?Sized>(Arc<Configuration<Kind>>);

struct Configuration<Kind: ?Sized> {
    name: &'static str,
    options: Options,
    pass: Box<Kind>,
}

impl PassInfo {
    pub(crate) fn configure(&self, options: Options) -> Pass {
        match self.build {
            Build::Function(build) => {
                Pass::Function(Configured::new(self.name, build(&options), options))
            }
            Build::Module(build) => {
                Pass::Module(Configured::new(self.name, build(&options), options))
            }
        }
    }
}

impl Pass {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Function(pass) => pass.name(),
            Self::Module(pass) => pass.name(),
        }
    }
}

impl<Kind: ?Sized> Configured<Kind> {
    fn new(name: &'static str, pass: Box<Kind>, options: Options) -> Self {
        Self(Arc::new(Configuration { name, options, pass }))
    }

    pub fn name(&self) -> &'static str {
        self.0.name
    }
}

impl<Kind: ?Sized> Deref for Configured<Kind> {
    type Target = Kind;

    fn deref(&self) -> &Kind {
        &self.0.pass
    }
}

impl<Kind: ?Sized> Clone for Configured<Kind> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<Kind: ?Sized> PartialEq for Configured<Kind> {
    fn eq(&self, other: &Self) -> bool {
        self.0.name == other.0.name && self.0.options == other.0.options
    }
}

impl<Kind: ?Sized> Eq for Configured<Kind> {}

impl<Kind: ?Sized> Hash for Configured<Kind> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.name.hash(state);
    }
}

impl<Kind: ?Sized> fmt::Debug for Configured<Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.0.name, self.0.options)
    }
}

/// Whether a function with these attributes must stay as it is.
pub fn is_hands_off(cx: &Context, attributes: AttrSet) -> bool {
    attributes.has_any(cx, &[AttrKind::OptNone, AttrKind::Naked])
}
