//! `pareir verify` agrees with `opt`, on mutations of real functions and on its own goldens.

mod mutation;
mod samples;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use xshell::{Shell, cmd};

use super::{Job, Modules, Options};
use crate::corpus::Module;
use crate::llvm::{self, Llvm};
use crate::pareir::Pareir;
use crate::{process, project};

const MODULES: Modules = Modules {
    quick: &["lua.O2"],
    full: &["lua.fe", "lua.O2", "zlib.O2-g", "zstd.O2", "luau.O2", "rust.Oz", "lua-clang14.O2-g"],
};

const MUTATIONS_PER_MODULE: usize = 200;

/// The least share of the mutations that must be valid, and also the least share that only a
/// verifier can reject.
const REQUIRED_PERCENT: usize = 15;

/// What `opt` says when it enforces a rule that docs/verifier.md does not claim.
const UNCLAIMED: &[&str] = &["applied to incompatible type", "Range types must match"];

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for module in MODULES.select(options)? {
        jobs.push(Job::new(module.name(), move |pareir| check_mutations(pareir, &module)));
    }
    for file in project::files_under(&project::root().join("test-data/verifier"))? {
        if file.extension().is_some_and(|extension| extension == "cases") {
            let name = file.file_name().unwrap_or_default().display().to_string();
            jobs.push(Job::new(name, move |_| check_goldens(&file)));
        }
    }
    Ok(jobs)
}

fn check_mutations(pareir: &Pareir, module: &Module) -> Result<String> {
    let samples = samples::of(module)?;
    let scratch = project::scratch_dir()?;
    let path = scratch.path().join("mutant.ll");
    let mut valid = 0;
    let mut unreadable = 0;
    let mut broken = 0;
    let mut unclaimed = 0;
    let mut seed = 0;
    while valid + unreadable + broken < MUTATIONS_PER_MODULE {
        seed += 1;
        let sample = &samples[seed % samples.len()];
        fs::write(&path, mutation::apply(sample, &mut Rng::with_seed(seed as u64)))?;
        let agreement = match (judge(module.llvm, &path)?, objection(pareir, &path)) {
            (_, Err(crash)) => Err(format!("{crash:#}")),
            (Verdict::Valid, Ok(None)) => Ok(&mut valid),
            (Verdict::Unreadable(_), Ok(Some(_))) => Ok(&mut unreadable),
            (Verdict::Broken(_), Ok(Some(_))) => Ok(&mut broken),
            (Verdict::Valid, Ok(Some(ours))) => Err(format!("only pareir rejects it: {ours}")),
            (Verdict::Unreadable(why) | Verdict::Broken(why), Ok(None)) => {
                let is_unclaimed = UNCLAIMED.iter().any(|message| why.contains(message));
                is_unclaimed.then_some(&mut unclaimed).ok_or(format!("only opt rejects it: {why}"))
            }
        };
        match agreement {
            Ok(count) => *count += 1,
            Err(problem) => bail!("{}: {problem}", scratch.keep().join("mutant.ll").display()),
        }
    }
    let report = format!(
        "agrees with opt {} on {valid} valid mutations, {broken} that its verifier rejects and \
         {unreadable} that its parser rejects; {unclaimed} more break only unclaimed rules",
        module.llvm.0
    );
    let is_balanced = 100 * valid.min(broken) >= REQUIRED_PERCENT * MUTATIONS_PER_MODULE;
    ensure!(is_balanced, "the mutations are too one-sided: {report}");
    Ok(report)
}

/// A case is judged by the current LLVM, unless a `; judge:` line names another version or `none`.
fn check_goldens(file: &Path) -> Result<String> {
    let text = fs::read_to_string(file)?;
    let scratch = project::scratch_dir()?;
    let path = scratch.path().join("case.ll");
    let (prelude, cases) = text.split_once("; case:").context("there are no cases")?;
    let mut judged = 0;
    for case in cases.split("; case:") {
        let llvm = match case.lines().find_map(|line| line.strip_prefix("; judge: ")) {
            Some("none") => continue,
            Some(version) => Llvm(version.parse()?),
            None => Llvm::CURRENT,
        };
        fs::write(&path, format!("{prelude};{case}"))?;
        let is_valid = if llvm.is_clang_only() {
            llvm.tool("clang")?;
            llvm.verify(&path).is_ok()
        } else {
            matches!(judge(llvm, &path)?, Verdict::Valid)
        };
        ensure!(is_valid != case.contains("; error:"), "LLVM {} disagrees on{case}", llvm.0);
        judged += 1;
    }
    Ok(format!("LLVM agrees on {judged} cases"))
}

/// What `opt` makes of a module, with the first line of its complaint.
enum Verdict {
    Valid,
    Unreadable(String),
    Broken(String),
}

fn judge(llvm: Llvm, module: &Path) -> Result<Verdict> {
    let sh = Shell::new()?;
    let opt = llvm.tool("opt")?;
    let flags = llvm::VERIFY;
    let run = process::capture(cmd!(sh, "{opt} {flags...} -disable-output {module}"))?;
    let errors = String::from_utf8_lossy(&run.stderr);
    let complaint = errors.lines().next().unwrap_or_default().to_owned();
    Ok(match run.status.code() {
        Some(0) => Verdict::Valid,
        Some(1) if errors.contains("input module is broken") => Verdict::Broken(complaint),
        Some(1) => Verdict::Unreadable(complaint),
        _ => bail!("opt crashed: {}", process::describe_failure(&run)),
    })
}

/// pareir's message, if it rejects the module. Fails on a crash.
fn objection(pareir: &Pareir, module: &Path) -> Result<Option<String>> {
    let sh = Shell::new()?;
    let run = process::capture(pareir.command(&sh).arg("verify").arg(module))?;
    let errors = String::from_utf8_lossy(&run.stderr);
    match run.status.code() {
        Some(0) => Ok(None),
        Some(1) if !errors.contains("panicked") => Ok(Some(errors.into_owned())),
        _ => bail!("pareir crashed: {}", process::describe_failure(&run)),
    }
}
