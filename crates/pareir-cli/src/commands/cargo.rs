//! `pareir cargo`: what `cargo-pareir` runs, as Cargo's subcommand, rustc's wrapper or the linker.

use std::env;

use anyhow::Result;
use pareir_toolchain::flows::CargoRole;

use super::build_optimizer::BuildOptimizer;
use crate::arguments::{Options, Tool};
use crate::ui::diagnostic::BadUsage;

pub(super) fn run(tool: &Tool) -> Result<()> {
    let usage = BadUsage("usage: cargo pareir build|run [CARGO'S OPTIONS]");
    let role = CargoRole::detect(&tool.call).ok_or(usage)?;
    let name = format!("cargo-pareir{}", env::consts::EXE_SUFFIX);
    let executable = env::current_exe()?.with_file_name(name);
    role.play(
        &executable,
        &BuildOptimizer { options: Options::default().with_build_environment()? },
    )
}
