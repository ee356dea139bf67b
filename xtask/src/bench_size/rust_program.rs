//! The Rust program of the corpus, built by Cargo at `opt-level = "z"`.
//!
//! Its manifest asks for fat LTO and one codegen unit. The dependencies stay built between runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use xshell::{Shell, cmd};

use super::program::{JOB_CACHE, Linkable, Linked};
use super::{Bench, SMALLEST_ELF};
use crate::corpus::Module;
use crate::llvm::Llvm;
use crate::{cache, pareir, process, project, toolbox, workload};

const BINARY: &str = "json-grep";

pub(super) struct RustProgram {
    package: PathBuf,
    /// Holds a copy of the package, Cargo's builds, the tools and pareir's cache.
    dir: PathBuf,
    is_timed: bool,
}

/// The value of `RUSTFLAGS` that links as small as lld can.
pub(super) fn rust_flags() -> String {
    format!("-Clink-arg=-fuse-ld=lld -Clink-arg={SMALLEST_ELF}")
}

impl RustProgram {
    pub(super) fn new(module: &Module, dir: &Path, is_timed: bool) -> RustProgram {
        RustProgram { package: workload::dir(module), dir: dir.to_owned(), is_timed }
    }

    fn tools_dir(&self) -> PathBuf {
        self.dir.join("tools")
    }

    fn shell(&self) -> Result<Shell> {
        let sh = Shell::new()?;
        sh.remove_path(self.tools_dir())?;
        toolbox::provide_llvm(&sh, &self.tools_dir())?;
        sh.change_dir(sh.create_dir(self.dir.join("source"))?);
        sh.set_var("CARGO_TARGET_DIR", self.dir.join("target"));
        sh.set_var("CARGO_PROFILE_RELEASE_OPT_LEVEL", "z");
        sh.set_var("RUSTFLAGS", rust_flags());
        Ok(sh)
    }

    /// Runs Cargo, which leaves the program in `output_dir` of its target folder.
    fn build(&self, sh: &Shell, arguments: &[&str], output_dir: &str) -> Result<Linked> {
        let rebuild = || {
            // The new copy's times make Cargo compile and link the last crate again.
            project::copy_files(&self.package, &sh.current_dir())?;
            process::run(cmd!(sh, "cargo {arguments...} --locked"))
        };
        if self.is_timed {
            // This build keeps the dependencies out of the time, and must not warm pareir's cache.
            let _no_cache = sh.push_env("PAREIR_CACHE", "");
            rebuild()?;
        }
        let start = Instant::now();
        rebuild()?;
        let seconds = start.elapsed().as_secs_f64();

        // The workload prints the program's name, and expects the one that links give it.
        let file = self.dir.join("program");
        fs::copy(self.dir.join("target").join(output_dir).join(BINARY), &file)?;
        Ok(Linked { file, seconds })
    }
}

impl Linkable for RustProgram {
    fn recipe(&self) -> Result<String> {
        let sh = Shell::new()?;
        let compiler = process::run(cmd!(sh, "rustc --version"))?;
        let lld = cache::version_of(&Llvm::CURRENT.tool("ld.lld")?)?;
        let sources = cache::hash_files(&self.package, &["Cargo.toml", "Cargo.lock", "src"])?;
        Ok(format!("{compiler}{lld}\n{}\n{sources}\n", rust_flags()))
    }

    fn link_stock(&self) -> Result<Linked> {
        self.build(&self.shell()?, &["build", "--release"], "release")
    }

    fn link_through_pareir(&self, bench: &Bench<'_>) -> Result<Linked> {
        let sh = self.shell()?;
        toolbox::install_pareir(&sh, &bench.pareir, &self.tools_dir())?;
        sh.set_var("PAREIR_CACHE", self.dir.join(JOB_CACHE));
        sh.set_var("PAREIR_OPTIONS", pareir::options_variable(&bench.link_options));
        self.build(&sh, &["pareir", "build"], "pareir/release")
    }
}
