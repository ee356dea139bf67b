//! The optimizing step of `pareir cc` and `cargo pareir`.

use std::env;
use std::fs::{self, File};
use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::{Context, Result};
use clap::Parser;
use pareir::{Pipeline, Session};
use pareir_toolchain::Optimizer;

use crate::arguments::CacheOptions;

const PASSES_VARIABLE: &str = "PAREIR_PASSES";

pub(super) fn pipeline_from_environment() -> Result<Pipeline> {
    match env::var_os(PASSES_VARIABLE) {
        Some(passes) => passes.to_string_lossy().parse().context(PASSES_VARIABLE),
        None => Ok(Pipeline::smallest()),
    }
}

/// Takes its settings from the environment, since the command's arguments are the tool's.
pub(super) struct BuildOptimizer;

impl Optimizer for BuildOptimizer {
    const VARIABLES: &[&str] = &[PASSES_VARIABLE];

    fn optimize(&self, name: &str, input: &Path, output: &Path) -> Result<()> {
        let pipeline = pipeline_from_environment()?;
        let mut session = Session::with_threads(0)?;
        // With no arguments, clap reads the options from their variables.
        session.set_cache(CacheOptions::try_parse_from(["pareir"])?.cache());
        let bitcode =
            fs::read(input).with_context(|| format!("cannot read the bitcode of {name}"))?;
        session.load(name, &bitcode)?;
        drop(bitcode);
        session.optimize(&pipeline).with_context(|| name.to_owned())?;

        // The system reclaims a session's memory much faster than dropping it would.
        let session = ManuallyDrop::new(session);
        let written = File::create(output).and_then(|mut file| session.write_bitcode(&mut file));
        written.with_context(|| format!("cannot write the bitcode of {name}"))
    }
}
