//! Valid files from elsewhere are still valid after each pipeline.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::{Job, Options};
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::project;

const PIPELINES: &[&str] = &[
    "common-gep",
    "mem2reg",
    "loop-idiom",
    "sroa,loop-idiom,common-gep",
    "default<Oz>",
    "outline<no-cost>",
    "merge-functions<no-cost>",
];

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let job = |dir: &PathBuf, pipeline: &'static str| {
        let dir = dir.clone();
        Job::new(pipeline.into(), move |pareir| check_directory(pareir, &dir, pipeline))
    };
    let dirs = options.external.iter();
    Ok(dirs.flat_map(|dir| PIPELINES.iter().map(move |pipeline| job(dir, pipeline))).collect())
}

fn check_directory(pareir: &Pareir, dir: &Path, pipeline: &str) -> Result<String> {
    let files = super::external::files_to_judge(dir)?;
    let outcomes: Vec<_> =
        files.par_iter().map(|file| check_file(pareir, file, pipeline)).collect();
    let mut changed = 0;
    let mut listing = String::new();
    for (file, outcome) in files.iter().zip(outcomes) {
        match outcome {
            Ok(was_changed) => changed += usize::from(was_changed),
            Err(error) => listing += &format!("\n{}: {error:#}", file.strip_prefix(dir)?.display()),
        }
    }
    ensure!(listing.is_empty(), "these did not stay valid:{listing}");
    ensure!(changed > 0, "the pipeline changed no file");
    Ok(format!("changed {changed} of {} files, and all stay valid", files.len()))
}

/// Says whether the pipeline changed the file. One that cannot be read is the `external` check's.
fn check_file(pareir: &Pareir, input: &Path, pipeline: &str) -> Result<bool> {
    let scratch = project::scratch_dir()?;
    let [plain, output] = ["plain.ll", "output.ll"].map(|name| scratch.path().join(name));
    if pareir.opt(input, &plain, &[]).is_err() {
        return Ok(false);
    }
    pareir.opt(input, &output, &["-p", pipeline, "--verify-each"])?;
    if crate::compare::same_bytes(&plain, &output).is_ok() {
        return Ok(false);
    }
    // A file that spells no pointer is in today's dialect, though LLVM 14 may happen to read it.
    let is_typed = fs::read(&plain)?.contains(&b'*');
    for judge in if is_typed { Llvm::TYPED_POINTERS } else { Llvm::CURRENT }.judges() {
        let mut strictest_first = [Llvm::print, Llvm::print_upgraded].into_iter();
        if let Some(print) = strictest_first.find(|print| print(judge, input).is_ok()) {
            print(judge, &output).context("the output")?;
        }
    }
    Ok(true)
}
