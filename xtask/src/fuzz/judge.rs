//! What a program does, according to LLVM.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::llvm::Llvm;
use crate::{cache, compare, process, project};

/// The limit on a run, in processor time, so that a busy machine changes no verdict.
const TIME_LIMIT_SECONDS: u32 = 20;

/// LLVM 22's back end miscompiles right IR: it can sink a dead register copy into a landing pad,
/// over the exception pointer. Generated module 7440 shows it.
const LLI_FLAGS: [&str; 2] = ["-O0", "-disable-postra-machine-sink"];

pub(super) struct Judge {
    /// What generated modules call. As an archive, it stays out of a program that has a `main`.
    runtime: PathBuf,
}

impl Judge {
    pub(super) fn new() -> Result<Judge> {
        let source = project::root().join("test-data/fuzz/runtime.cpp");
        let runtime = project::reference_dir().join("fuzz-runtime.a");
        let recipe = Llvm::CURRENT.release_of("clang++")? + &fs::read_to_string(&source)?;
        cache::ensure(&runtime, &recipe, |archive| {
            let sh = Shell::new()?;
            let object = archive.with_extension("o");
            let clang = Llvm::CURRENT.tool("clang++")?;
            let ar = Llvm::CURRENT.tool("llvm-ar")?;
            process::run(cmd!(sh, "{clang} -O2 -fPIC -c {source} -o {object}"))?;
            process::run(cmd!(sh, "{ar} rcs {archive} {object}")).map(drop)
        })?;
        Ok(Judge { runtime })
    }

    /// What the modules print when they are linked and run.
    pub(super) fn behaviour(&self, modules: &[&Path]) -> Result<String> {
        self.run(&link(modules)?, TIME_LIMIT_SECONDS)
    }

    /// Fails unless the modules are valid and print `expected`, also after `opt -O2`, which acts
    /// on flags and attributes and so shows one that was wrongly kept.
    pub(super) fn compare(&self, modules: &[&Path], expected: &str) -> Result<()> {
        let sh = Shell::new()?;
        let opt = Llvm::CURRENT.tool("opt")?;
        let program = link(modules)?;
        let optimized = program.with_extension("O2.bc");
        // The flag makes broken debug information an error, and is for text only.
        let strict = (modules.len() == 1).then_some("-disable-upgrade-debug-info");
        process::run(cmd!(sh, "{opt} -O2 {strict...} {program} -o {optimized}"))?;
        let prints_expected = |program: &Path| {
            compare::same_lines(expected.lines(), self.run(program, TIME_LIMIT_SECONDS)?.lines())
        };
        prints_expected(&program)?;
        prints_expected(&optimized).context("after a further `opt -O2`")
    }

    pub(super) fn run(&self, program: &Path, seconds: u32) -> Result<String> {
        let sh = Shell::new()?;
        let lli = Llvm::CURRENT.tool("lli")?;
        let runtime = &self.runtime;
        let prlimit = process::tool("prlimit", "util-linux")?;
        let limit = seconds.to_string();
        process::run(cmd!(
            sh,
            "{prlimit} --cpu={limit} --core=0 {lli} {LLI_FLAGS...} --extra-archive={runtime} {program}"
        ))
    }
}

fn link(modules: &[&Path]) -> Result<PathBuf> {
    if let [only] = modules {
        return Ok(only.to_path_buf());
    }
    let sh = Shell::new()?;
    let linker = Llvm::CURRENT.tool("llvm-link")?;
    let linked = modules[0].with_extension("linked.bc");
    process::run(cmd!(sh, "{linker} {modules...} -o {linked}"))?;
    Ok(linked)
}
