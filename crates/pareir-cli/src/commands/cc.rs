//! `pareir cc`: compiles with clang, and optimizes each module on its way to an object.

use std::env;
use std::hash::Hash;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use pareir_toolchain::flows;
use xxhash_rust::xxh3::Xxh3Default;

use super::build_optimizer::BuildOptimizer;
use crate::arguments::{Cc, Options};

pub(super) fn run(arguments: &Cc) -> Result<()> {
    let identity = identity(&arguments.options)?;
    if arguments.identity {
        let identity =
            identity.context("these options ask for reports, which no cache can give")?;
        let compiler = &arguments.tool.call[0];
        let found = which::which(compiler);
        let found = found.with_context(|| format!("cannot find {}", compiler.display()))?;
        return Ok(writeln!(io::stdout(), "{identity}\ncompiler: {}", stamp(&found)?)?);
    }
    let optimizer = BuildOptimizer { options: arguments.options.clone() };
    flows::compile(&arguments.tool.command(), &optimizer, identity.as_deref())
}

/// Changes whenever pareir could make other code of a module. `None` if it has to run anyway.
fn identity(options: &Options) -> Result<Option<String>> {
    if options.wants_reports() {
        return Ok(None);
    }
    let mut hasher = Xxh3Default::new();
    options.identity().hash(&mut hasher);
    let program = stamp(&env::current_exe()?)?;
    Ok(Some(format!("pareir: {program}\noptions: {:032x}", hasher.digest128())))
}

/// The size and time of `program`, which is how ccache tells one compiler from another.
fn stamp(program: &Path) -> Result<String> {
    let metadata =
        program.metadata().with_context(|| format!("cannot read {}", program.display()))?;
    Ok(format!("{} bytes, {:?}", metadata.len(), metadata.modified()?))
}
