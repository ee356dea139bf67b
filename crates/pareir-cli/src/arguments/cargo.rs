//! The command line of `cargo pareir`, and the options in a package's `Cargo.toml`.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use clap::Parser;
use toml::{Table, Value};

use super::Options;
use crate::ui::diagnostic::BadOptions;
use crate::ui::help;

/// Build with Cargo, and optimize each whole program
#[derive(Parser)]
#[command(name = "cargo-pareir", bin_name = "cargo pareir", version, after_help = help::FOR_CARGO)]
#[command(arg_required_else_help = true)]
pub(crate) struct CargoPareir {
    #[command(flatten)]
    pub(crate) options: Options,
    /// build, run, test, bench, install or size, and then Cargo's options
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    pub(crate) call: Vec<OsString>,
}

impl Options {
    /// Reads `[package.metadata.pareir]`. Each key is an option without its dashes.
    pub(crate) fn from_manifest(manifest: &Path) -> Result<Self> {
        let path = manifest.display();
        let text = fs::read_to_string(manifest).with_context(|| format!("cannot read {path}"))?;
        let document = Value::from(text.parse::<Table>().with_context(|| path.to_string())?);
        let keys = ["package", "metadata", "pareir"];
        let Some(table) = keys.into_iter().try_fold(&document, |table, key| table.get(key)) else {
            return Ok(Self::default());
        };

        let origin = format!("{path}: [package.metadata.pareir]");
        let Some(table) = table.as_table() else {
            bail!(BadOptions(format!("{origin}: expected a table")))
        };
        let words = table.iter().flat_map(|(key, value)| words_for(key, value));
        Ok(Self::from_words(&origin, words)?.relative_to(&manifest.with_file_name("")))
    }
}

fn words_for(key: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Boolean(true) => vec![format!("--{key}")],
        Value::Boolean(false) => Vec::new(),
        Value::String(text) => vec![format!("--{key}={text}")],
        Value::Array(values) => values.iter().flat_map(|value| words_for(key, value)).collect(),
        other => vec![format!("--{key}={other}")],
    }
}
