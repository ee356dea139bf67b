//! The step that a flow runs between two tools.

use std::path::Path;

use anyhow::Result;

/// Turns one bitcode file into another.
pub trait Optimizer {
    /// `name` is what errors call the module, since `input` is a temporary file.
    fn optimize(&self, name: &str, input: &Path, output: &Path) -> Result<()>;
}
