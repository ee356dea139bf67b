//! Commands that stand in for a compiler or a linker. They take their settings from the
//! environment, since their arguments are the tool's.

pub(crate) mod cargo;
pub(crate) mod cc;
mod driver;
pub(crate) mod link;

use std::fs::{self, File};
use std::io::Read;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::Command;
use std::{env, fmt};

use anyhow::{Context, Result, bail};
use clap::Parser;
use pareir::{Pipeline, Session};

use crate::arguments::CacheOptions;

const PASSES_VARIABLE: &str = "PAREIR_PASSES";

/// A tool failed, and has said why. pareir exits with its status.
#[derive(Debug)]
pub(crate) struct ToolFailed(pub(crate) u8);

impl fmt::Display for ToolFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a tool exited with status {}", self.0)
    }
}

impl std::error::Error for ToolFailed {}

fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot run {name}"))?;
    match status.code() {
        Some(0) => Ok(()),
        Some(code) => bail!(ToolFailed(code as u8)),
        None => bail!("{name} ended with {status}"),
    }
}

/// The major version that follows `marker` in what a tool says about itself.
fn version_after(marker: &str, banner: &[u8]) -> Option<u32> {
    String::from_utf8_lossy(banner).split_once(marker)?.1.split('.').next()?.trim().parse().ok()
}

fn is_bitcode_file(path: &Path) -> bool {
    let mut magic = [0; 4];
    let is_read =
        path.is_file() && File::open(path).and_then(|mut it| it.read_exact(&mut magic)).is_ok();
    is_read && pareir_bitcode::is_bitcode(&magic)
}

/// Errors call the module `name`.
fn optimize_bitcode(name: &str, input: &Path, output: &Path) -> Result<()> {
    let pipeline = match env::var_os(PASSES_VARIABLE) {
        Some(passes) => passes.to_string_lossy().parse().context(PASSES_VARIABLE)?,
        None => Pipeline::smallest(),
    };
    let mut session = Session::with_threads(0)?;
    session.set_cache(CacheOptions::try_parse_from(["pareir"])?.cache());
    session.load(
        name,
        &fs::read(input).with_context(|| format!("cannot read the bitcode of {name}"))?,
    )?;
    session.optimize(&pipeline).with_context(|| name.to_owned())?;
    let written = File::create(output)
        .and_then(|mut file| ManuallyDrop::new(session).write_bitcode(&mut file));
    written.with_context(|| format!("cannot write the bitcode of {name}"))
}
