//! Modules from Rust: fat LTO joins the program, its dependencies and the standard library.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use super::catalog::{Module, Variant};
use crate::{cache, process, project};

/// Leaves the IR as rustc's frontend made it. The standard library comes already optimized.
const NO_PASSES: &str = "-Cno-prepopulate-passes";

const TRIPLE: &str = "host-tuple";

pub(super) fn recipe(module: &Module) -> Result<String> {
    let sh = Shell::new()?;
    let compiler = process::run(cmd!(sh, "rustc --version"))?;
    let sources = cache::hash_files(&package_dir(module), &["Cargo.toml", "Cargo.lock", "src"])?;
    let flags = flags(module.variant);
    Ok(format!("{compiler}{flags:?}\n{TRIPLE}\n{sources}\n"))
}

pub(super) fn compile(module: &Module, output: &Path) -> Result<()> {
    let scratch = project::scratch_dir()?;
    let build_dir = scratch.path();
    let flags = flags(module.variant);
    let emitted = build_dir.join("module.ll");
    let sh = Shell::new()?;
    sh.change_dir(package_dir(module));
    sh.set_var("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    process::run(cmd!(
        sh,
        "cargo rustc --quiet --release --locked --target {TRIPLE} --target-dir {build_dir}
         -- --emit=llvm-ir={emitted}"
    ))?;
    if !flags.contains(&NO_PASSES) {
        return Ok(fs::rename(emitted, output)?);
    }
    // With no passes after linking, the module holds every function of every crate, used or not.
    let opt = module.llvm.tool("opt")?;
    process::run(cmd!(sh, "{opt} -passes=globaldce -S {emitted} -o {output}"))?;
    Ok(())
}

fn package_dir(module: &Module) -> PathBuf {
    project::workloads_dir().join(module.program.name)
}

/// The flags for every crate. They come after the profile's flags, and so override them.
fn flags(variant: Variant) -> &'static [&'static str] {
    match variant {
        Variant::Fe => &["-Copt-level=2", NO_PASSES],
        Variant::FeG => &["-Copt-level=2", NO_PASSES, "-Cdebuginfo=2"],
        Variant::Oz => &["-Copt-level=z"],
        Variant::O2 => &["-Copt-level=2"],
        Variant::O2G => &["-Copt-level=2", "-Cdebuginfo=2"],
    }
}
