//! `pareir cc`: compiles with clang, and optimizes each module on its way to an object.

use anyhow::Result;
use pareir_toolchain::flows;

use super::build_optimizer::BuildOptimizer;
use crate::arguments::Tool;

pub(super) fn run(tool: &Tool) -> Result<()> {
    flows::compile(&tool.command(), &BuildOptimizer)
}
