//! One program of the corpus on one target, linked without pareir and through it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::Shell;

use super::Bench;
use super::c_program::CProgram;
use super::figures::Format;
use super::report::{Figures, Row};
use super::rust_program::RustProgram;
use crate::corpus::{Module, Source, Target};
use crate::{cache, project, workload};

/// The folder of pareir's cache, inside that of a program.
pub(super) const JOB_CACHE: &str = "cache";

/// A program whose parts are compiled.
pub(super) trait Linkable {
    /// All that the stock build depends on.
    fn recipe(&self) -> Result<String>;

    fn link_stock(&self) -> Result<Linked>;

    fn link_through_pareir(&self, bench: &Bench<'_>) -> Result<Linked>;
}

pub(super) struct Linked {
    /// The next link may overwrite it.
    pub(super) file: PathBuf,
    pub(super) seconds: f64,
}

pub(super) fn measure(bench: &Bench<'_>, module: &Module) -> Result<(Module, Row)> {
    let dir = project::target_dir().join("bench-size").join(module.stem());
    if !bench.options.keep_cache {
        Shell::new()?.remove_path(dir.join(JOB_CACHE))?;
    }
    let program: Box<dyn Linkable> = match &module.program.source {
        Source::Clang(library) => Box::new(CProgram::compile(module, library, &dir)?),
        Source::Rustc => Box::new(RustProgram::new(module, &dir, bench.options.time)),
    };
    let stock = stock_figures(bench, module, &*program).context("without pareir")?;
    let ours = our_figures(bench, module, &*program).context("through pareir")?;
    eprintln!(
        "{}: {} bytes, and {} without pareir",
        module.stem(),
        ours.sizes.code_and_data,
        stock.sizes.code_and_data
    );
    Ok((*module, Row { name: module.program.name.to_owned(), stock, ours }))
}

fn our_figures(bench: &Bench<'_>, module: &Module, program: &dyn Linkable) -> Result<Figures> {
    let Linked { file, seconds } = program.link_through_pareir(bench)?;
    let count = || workload::instructions_of_program(module, &file);
    Ok(Figures {
        sizes: format_of(module).measure(&file)?,
        instructions: counts_instructions(bench, module).then(count).transpose()?,
        seconds: bench.options.time.then_some(seconds),
    })
}

/// Only the time is measured again on a second run.
fn stock_figures(bench: &Bench<'_>, module: &Module, program: &dyn Linkable) -> Result<Figures> {
    let dir = project::reference_dir().join("size").join(module.stem());
    let file = dir.join("program");
    let mut seconds = None;
    cache::ensure(&file, &program.recipe()?, |draft| {
        let linked = program.link_stock()?;
        seconds = Some(linked.seconds);
        fs::copy(linked.file, draft)?;
        Ok(())
    })?;
    if bench.options.time && seconds.is_none() {
        seconds = Some(program.link_stock()?.seconds);
    }

    let format = format_of(module);
    let recipe = format!("{}\n{}\n", cache::version_of(&file)?, format.recipe()?);
    let count = || stock_instructions(module, &file);
    Ok(Figures {
        sizes: cache::value(&dir.join("sizes.json"), &recipe, || format.measure(&file))?,
        instructions: counts_instructions(bench, module).then(count).transpose()?,
        seconds: seconds.filter(|_| bench.options.time),
    })
}

fn stock_instructions(module: &Module, file: &Path) -> Result<u64> {
    let recipe = format!("{}\n{}\n", cache::version_of(file)?, workload::hash_sources(module)?);
    let record = file.with_file_name("instructions.json");
    cache::value(&record, &recipe, || workload::instructions_of_program(module, file))
}

/// Valgrind runs only the host's programs. Debian's qemu has no plugin that counts, nor has node.
fn counts_instructions(bench: &Bench<'_>, module: &Module) -> bool {
    module.target == Target::X86_64 && !bench.options.no_instructions
}

fn format_of(module: &Module) -> Format {
    if module.target == Target::Wasm32 { Format::Wasm } else { Format::Elf }
}
