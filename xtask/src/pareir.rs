//! The `pareir` binary under test.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell};

use crate::{process, project};

/// Far more than any module of the corpus needs. It turns a hang into a failure.
const TIME_LIMIT_SECONDS: u32 = 300;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    /// Use this binary instead of building one
    #[arg(long, value_name = "PATH")]
    pareir: Option<PathBuf>,
}

pub(crate) struct Pareir {
    pub(crate) binary: PathBuf,
}

impl Pareir {
    pub(crate) fn build(options: &Options) -> Result<Pareir> {
        match &options.pareir {
            Some(path) => Pareir::at(path),
            None => Ok(Pareir { binary: project::build_release("pareir-cli", "pareir")? }),
        }
    }

    pub(crate) fn at(path: &Path) -> Result<Pareir> {
        let binary = path.canonicalize().with_context(|| format!("no {}", path.display()))?;
        Ok(Pareir { binary })
    }

    pub(crate) fn command<'a>(&self, sh: &'a Shell) -> Cmd<'a> {
        process::with_time_limit(sh, TIME_LIMIT_SECONDS, &self.binary)
    }

    /// For a failure's message: the command that runs xtask with `arguments` on this binary.
    pub(crate) fn repeat_command(&self, arguments: &str) -> String {
        format!("cargo xtask {arguments} --pareir {}", self.binary.display())
    }

    /// Ends the processes that `--resident` has left, which hold memory and would answer a cold run.
    pub(crate) fn stop_residents(&self) -> Result<()> {
        process::run(self.command(&Shell::new()?).args(["cache", "stop"])).map(drop)
    }

    /// `pareir opt` with no pipeline yet.
    pub(crate) fn opt_command<'a>(&self, sh: &'a Shell, input: &Path, output: &Path) -> Cmd<'a> {
        self.command(sh).arg("opt").arg(input).arg("-o").arg(output)
    }

    /// Runs `pareir opt` with `arguments`, and fails if it does.
    pub(crate) fn opt(&self, input: &Path, output: &Path, arguments: &[&str]) -> Result<()> {
        process::run(self.opt_command(&Shell::new()?, input, output).args(arguments))?;
        Ok(())
    }
}

/// The value of `PAREIR_OPTIONS` that passes `options` on.
pub(crate) fn options_variable(options: &[String]) -> String {
    let words: Vec<_> = options.iter().map(|option| process::quote(option)).collect();
    words.join(" ")
}
