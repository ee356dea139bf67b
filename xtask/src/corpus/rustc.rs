//! Modules from Rust: fat LTO joins the program, its dependencies and the standard library.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use super::catalog::{Module, Variant};
use crate::{cache, process, project};

pub(super) fn recipe(module: &Module) -> Result<String> {
    let sh = Shell::new()?;
    let compiler = process::run(cmd!(sh, "rustc --version"))?;
    let sources = cache::hash_files(&package_dir(module), &["Cargo.toml", "Cargo.lock", "src"])?;
    Ok(format!(
        "{compiler}{:?}\n{}\n{sources}\n",
        flags(module.variant),
        module.target.rustc_triple
    ))
}

pub(super) fn compile(module: &Module, output: &Path) -> Result<()> {
    let scratch = project::scratch_dir()?;
    let (build_dir, triple) = (scratch.path(), module.target.rustc_triple);
    let sh = Shell::new()?;
    sh.change_dir(package_dir(module));
    sh.set_var("CARGO_ENCODED_RUSTFLAGS", flags(module.variant).join("\x1f"));
    process::run(cmd!(
        sh,
        "cargo rustc --quiet --release --locked --target {triple} --target-dir {build_dir}
         -- --emit=llvm-ir={output}"
    ))?;
    Ok(())
}

fn package_dir(module: &Module) -> PathBuf {
    project::workloads_dir().join(module.program.name)
}

/// For every crate. They come after the profile's flags, and so override them.
fn flags(variant: Variant) -> Vec<&'static str> {
    // Without `globaldce` all of the standard library would stay in the module, used or not.
    let frontend = ["-Copt-level=2", "-Cno-prepopulate-passes", "-Cpasses=globaldce"];
    match variant {
        Variant::Fe => frontend.to_vec(),
        Variant::FeG => [&frontend[..], &["-Cdebuginfo=2"]].concat(),
        Variant::Oz => vec!["-Copt-level=z"],
        Variant::O2 => vec!["-Copt-level=2"],
        Variant::O2G => vec!["-Copt-level=2", "-Cdebuginfo=2"],
    }
}
