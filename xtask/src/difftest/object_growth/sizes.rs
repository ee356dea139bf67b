//! The size of one object with and without pareir.
//!
//! `pareir cc` is three steps: clang to bitcode, pareir, and clang's back end. They run apart here,
//! so that the first runs once, and the last only for bitcode that it has not seen.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result};
use xshell::Shell;

use crate::corpus::TranslationUnit;
use crate::pareir::Pareir;
use crate::{cache, compare, process, project};

/// The name of pareir's output in a scratch directory.
const OPTIMIZED: &str = "optimized.bc";

/// Sizes in bytes of text and data.
#[derive(Default)]
pub(super) struct Sizes {
    pub(super) plain: u64,
    pub(super) optimized: u64,
}

impl Sizes {
    pub(super) fn measure(pareir: &Pareir, unit: &TranslationUnit) -> Result<Sizes> {
        let plain = cached_size(unit, "plain", |object| {
            let sh = Shell::new()?;
            process::run(unit.clang(&sh).arg(&unit.source).arg("-o").arg(object)).map(drop)
        })?;

        let scratch = project::scratch_dir()?;
        let bitcode = optimize(pareir, unit, scratch.path())?;
        let digest = cache::hash_files(scratch.path(), &[OPTIMIZED])?;
        let optimized = cached_size(unit, &digest, |object| back_end(unit, &bitcode, object))?;
        Ok(Sizes { plain, optimized })
    }
}

impl fmt::Display for Sizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let change = self.optimized as f64 - self.plain as f64;
        let percent = 100.0 * change / self.plain as f64;
        write!(f, "{} -> {} bytes ({change:+}, {percent:+.2}%)", self.plain, self.optimized)
    }
}

/// Fails unless the separate steps give the very object that `pareir cc` does.
pub(super) fn compare_with_launcher(pareir: &Pareir, unit: &TranslationUnit) -> Result<()> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    let [stepwise, launched] = ["stepwise.o", "launched.o"].map(|name| scratch.path().join(name));
    back_end(unit, &optimize(pareir, unit, scratch.path())?, &stepwise)?;

    sh.change_dir(&unit.root);
    let launcher = pareir.command(&sh).arg("cc").arg(&unit.compiler).args(&unit.flags);
    process::run(launcher.arg("-c").arg(&unit.source).arg("-o").arg(&launched))?;
    compare::same_bytes(&stepwise, &launched).context("`pareir cc` builds another object")
}

/// The bitcode that clang's own passes leave.
fn front_end(unit: &TranslationUnit) -> Result<PathBuf> {
    let path = cache_dir(unit).join("input.bc");
    cache::ensure(&path, &unit.recipe, |bitcode| {
        let sh = Shell::new()?;
        let clang = unit.clang(&sh).args(["-emit-llvm", "-Xclang", "-emit-llvm-uselists"]);
        process::run(clang.arg(&unit.source).arg("-o").arg(bitcode)).map(drop)
    })?;
    Ok(path)
}

/// Writes pareir's output into `dir`, and returns its path.
fn optimize(pareir: &Pareir, unit: &TranslationUnit, dir: &Path) -> Result<PathBuf> {
    let output = dir.join(OPTIMIZED);
    pareir.opt(&front_end(unit)?, &output, &["-Oz"])?;
    Ok(output)
}

fn back_end(unit: &TranslationUnit, bitcode: &Path, object: &Path) -> Result<()> {
    let sh = Shell::new()?;
    let clang = unit.clang(&sh).args(["-Xclang", "-disable-llvm-passes"]);
    process::run(clang.arg(bitcode).arg("-o").arg(object)).map(drop)
}

/// The size of the object that `compile` writes. It is kept under `name`.
fn cached_size(
    unit: &TranslationUnit,
    name: &str,
    compile: impl FnOnce(&Path) -> Result<()>,
) -> Result<u64> {
    let path = cache_dir(unit).join(format!("{name}.size"));
    cache::ensure(&path, &unit.recipe, |size| {
        let object = size.with_extension("o");
        compile(&object)?;
        Ok(fs::write(size, unit.module.llvm.text_and_data(&object)?.to_string())?)
    })?;
    Ok(fs::read_to_string(path)?.parse()?)
}

fn cache_dir(unit: &TranslationUnit) -> PathBuf {
    project::reference_dir().join("objects").join(unit.module.stem()).join(&unit.source)
}
