//! A real project as one module, for the benchmark of `pareir opt`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::build::{Build, Settings};
use super::catalog::Project;
use crate::llvm::Llvm;
use crate::pareir::{self, Pareir};
use crate::{cache, process, project};

/// The text of the project's largest program, as a link hands it to pareir's passes.
pub(crate) fn build(project: &'static Project, pareir: &Pareir) -> Result<PathBuf> {
    let sh = Shell::new()?;
    let path = project::target_dir().join(format!("corpus/{}.linked.ll", project.name));
    let recipe = format!("{project:?}\n{}\n", Llvm::CURRENT.release_of("clang")?);
    cache::ensure(&path, &recipe, |draft| {
        let kept = project::scratch_dir()?;
        let keep = format!("--keep-modules={}", kept.path().display());
        let options = pareir::options_variable(&[keep]);
        let usual = Settings::for_size("one-module", Some(pareir));
        let variables = &[usual.variables, &[("PAREIR_OPTIONS", &options)]].concat();
        Build::prepare(project, Settings { variables, ..usual })?.cold()?;

        let mut modules = project::files_under(kept.path())?;
        modules.retain(|module| module.to_string_lossy().ends_with(".before.bc"));
        let size = |module: &&PathBuf| module.metadata().map_or(0, |file| file.len());
        let largest = modules.iter().max_by_key(size).context("the build kept no module")?;
        let disassembler = Llvm::CURRENT.tool("llvm-dis")?;
        process::run(cmd!(sh, "{disassembler} {largest} -o {draft}")).map(drop)
    })?;
    Ok(path)
}
