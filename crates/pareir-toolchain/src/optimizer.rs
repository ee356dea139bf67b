//! The step that a flow runs between two tools.

use std::path::Path;

use anyhow::Result;

/// Turns one bitcode file into another.
pub trait Optimizer {
    /// The environment variables that change the result, so that a build tool can watch them.
    const VARIABLES: &[&str];

    /// `name` is what errors call the module, since `input` is a temporary file.
    fn optimize(&self, name: &str, input: &Path, output: &Path) -> Result<()>;
}
