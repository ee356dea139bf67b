//! `pareir cc`: compiles with clang, and optimizes each module on its way to an object.

use anyhow::Result;
use pareir_toolchain::flows;

use super::build_optimizer::BuildOptimizer;
use crate::arguments::Cc;

pub(super) fn run(arguments: &Cc) -> Result<()> {
    let optimizer = BuildOptimizer { options: arguments.options.clone() };
    flows::compile(&arguments.tool.command(), &optimizer)
}
