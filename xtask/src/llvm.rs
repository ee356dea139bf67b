//! The installed versions of LLVM.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use xshell::{Shell, cmd};

use crate::process;

/// A major version of LLVM.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Llvm(pub(crate) u8);

impl Llvm {
    /// The version that pareir is judged by and compared with.
    pub(crate) const CURRENT: Llvm = Llvm(22);

    /// Finds a tool by its versioned name: a plain `opt` may be any version.
    pub(crate) fn tool(self, name: &str) -> Result<PathBuf> {
        let version = self.0;
        which::which(format!("{name}-{version}")).map_err(|_| {
            let package = match name {
                "clang" | "clang++" => format!("clang-{version}"),
                "FileCheck" => format!("llvm-{version}-tools"),
                "lli" => format!("llvm-{version}-runtime"),
                _ => format!("llvm-{version}"),
            };
            anyhow!("{name}-{version} is missing; install it with `apt-get install {package}`")
        })
    }

    /// The line of a tool's `--version` that names its exact release.
    pub(crate) fn release_of(self, name: &str) -> Result<String> {
        let (sh, tool) = (Shell::new()?, self.tool(name)?);
        let banner = process::run(cmd!(sh, "{tool} --version"))?;
        Ok(banner.lines().find(|line| line.contains("version")).unwrap_or(&banner).to_owned())
    }
}
