//! The step that a flow runs between two tools.

use std::path::Path;

use anyhow::Result;

/// Turns one bitcode file into another.
pub trait Optimizer {
    /// `name` is what errors call the module, since `input` is a temporary file.
    fn optimize(&self, name: &str, input: &Path, output: &Path, rules: CodeRules) -> Result<()>;
}

/// What a compiler's options demand of the code, and its bitcode does not say.
#[derive(Clone, Copy, Debug, Default)]
pub struct CodeRules {
    /// `-mno-outline`: no function may call code that was taken out of it.
    pub forbids_outlining: bool,
    /// `-mthread-model single`: atomic instructions must become plain ones.
    pub is_single_threaded: bool,
}
