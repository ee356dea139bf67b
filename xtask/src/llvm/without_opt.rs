//! The work of `opt`, `llvm-as` and `llvm-link`, done by clang for the versions that lack them.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::Llvm;
use crate::process;

/// Makes clang read a module, verify it, and write it out unchanged.
const COPY: &[&str] =
    &["-x", "ir", "-emit-llvm", "-fno-discard-value-names", "-Xclang", "-disable-llvm-passes"];

pub(super) fn print(llvm: Llvm, module: &Path) -> Result<String> {
    let text = copy(llvm, module, ["-S", "-o", "-"].map(OsString::from))?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

pub(super) fn assemble(llvm: Llvm, text: &Path, bitcode: &Path) -> Result<()> {
    copy(llvm, text, ["-c".into(), "-o".into(), bitcode.into()]).map(drop)
}

pub(super) fn link(llvm: Llvm, parts: &[PathBuf], text: &Path) -> Result<()> {
    let (first, others) = parts.split_first().context("there is nothing to link")?;
    let mut arguments = vec!["-S".into(), "-o".into(), text.into()];
    for part in others {
        arguments.extend(["-Xclang", "-mlink-bitcode-file", "-Xclang"].map(OsString::from));
        arguments.push(part.into());
    }
    copy(llvm, first, arguments).map(drop)
}

/// Gives what clang printed.
fn copy(
    llvm: Llvm,
    module: &Path,
    arguments: impl IntoIterator<Item = OsString>,
) -> Result<Vec<u8>> {
    // The module goes in by standard input, or the file's name would become its default
    // `source_filename`.
    let input = File::open(module).with_context(|| format!("no {}", module.display()))?;
    let mut clang = Command::new(llvm.tool("clang")?);
    let output = clang.args(COPY).args(arguments).arg("-").stdin(input).output()?;
    // Broken debug information is only a warning.
    let is_valid = output.status.success() && output.stderr.is_empty();
    ensure!(is_valid, "invalid for LLVM {}: {}", llvm.0, process::describe_failure(&output));
    Ok(output.stdout)
}
