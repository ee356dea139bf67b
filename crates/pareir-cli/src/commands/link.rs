//! `pareir link`: links with clang, and optimizes the whole program.

use anyhow::Result;
use pareir_toolchain::flows;

use super::build_optimizer::BuildOptimizer;
use crate::arguments::Tool;

pub(super) fn run(tool: &Tool) -> Result<()> {
    flows::link(&tool.command(), &BuildOptimizer)
}
