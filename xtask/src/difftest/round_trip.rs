//! With no pipeline, every module of the corpus comes out as the same module.

use anyhow::{Context, Result};

use super::{Job, Options};
use crate::corpus::{self, Module};
use crate::pareir::Pareir;
use crate::{compare, project};

/// Every frontend and dialect, and each variant at least once.
const QUICK: &[&str] = &[
    "zlib",
    "lua.fe",
    "lua.O2",
    "sqlite.fe",
    "lua-clang14",
    "lua-clang16.fe",
    "lua-clang19.O2-g",
    "zlib-clang23.O2-g",
    "lua-clang23.Oz",
];

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let modules = if options.quick { corpus::select(QUICK)? } else { corpus::modules() };
    let job = |module: Module| Job::new(module.name(), move |pareir| check(pareir, &module));
    Ok(modules.into_iter().map(job).collect())
}

fn check(pareir: &Pareir, module: &Module) -> Result<String> {
    let input = module.build()?;
    let scratch = project::scratch_dir()?;
    let output = scratch.path().join("output.ll");
    pareir.opt(&input, &output, &[])?;
    let mut versions = Vec::new();
    for judge in module.llvm.judges() {
        compare::same_module(&judge.print(&input).context("the input")?, &judge.print(&output)?)
            .with_context(|| format!("LLVM {} prints another module", judge.0))?;
        versions.push(judge.0.to_string());
    }
    Ok(format!("the same for LLVM {}", versions.join(" and ")))
}
