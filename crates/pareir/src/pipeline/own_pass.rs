//! A pass from outside this crate, as a step of a pipeline.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::Arc;

use crate::{ModulePass, Pass};

/// Only its clones are equal to it.
#[derive(Clone)]
pub(crate) struct OwnPass {
    pub(crate) code: OwnCode,
    /// Drawn at random, so that no other pass has it, in this process or in another.
    number: u64,
}

#[derive(Clone)]
pub(crate) enum OwnCode {
    Function(Arc<dyn Pass>),
    Module(Arc<dyn ModulePass>),
}

impl OwnPass {
    pub(super) fn new(code: OwnCode) -> Self {
        Self { code, number: RandomState::new().hash_one(()) }
    }

    pub(crate) fn name(&self) -> &'static str {
        match &self.code {
            OwnCode::Function(pass) => pass.name(),
            OwnCode::Module(pass) => pass.name(),
        }
    }

    /// What decides its results, apart from its name and its input.
    pub(super) fn identity(&self) -> impl Hash + use<> {
        let version = match &self.code {
            OwnCode::Function(pass) => pass.version(),
            OwnCode::Module(pass) => pass.version(),
        };
        version.ok_or(self.number)
    }
}

impl PartialEq for OwnPass {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for OwnPass {}

impl Hash for OwnPass {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

impl fmt::Debug for OwnPass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
