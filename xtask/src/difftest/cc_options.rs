//! With no passes, `pareir cc` does what clang does under seeded draws from clang's own options.

mod draw;
mod outcome;

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use self::draw::{Call, Catalog};
use self::outcome::{Difference, Outcome};
use super::{Job, Options, with_evidence};
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::project;

const DRAWS: u64 = 500;
const QUICK_DRAWS: u64 = 20;

/// A part of the object that may differ, as docs/cc.md lists. The code must still be the same.
struct Exception {
    part: &'static str,
    /// It applies if clang's jobs contain all of these.
    marks: &'static [&'static str],
}

const EXCEPTIONS: &[Exception] = &[
    Exception { part: "what it embeds", marks: &["-fembed-bitcode"] },
    Exception { part: "Arm's number model", marks: &[r#""-triple" "thumb"#, "-menable-no-nans"] },
    Exception {
        part: "Arm's number model",
        marks: &[r#""-triple" "thumb"#, "-cl-fast-relaxed-math"],
    },
];

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let catalog = Arc::new(Catalog::ask(&Llvm::CURRENT.tool("clang")?)?);
    let count = options.draws.unwrap_or(if options.quick { QUICK_DRAWS } else { DRAWS });
    let job = |seed: u64| {
        let catalog = catalog.clone();
        let name = format!("seed {seed:04}");
        let selection = format!("--only cc-options --draws {count} --filter '{name}'");
        Job::new(name, move |pareir| {
            let scratch = project::scratch_dir()?;
            let call = catalog.call(seed)?;
            let verdict = check(pareir, &call, scratch.path());
            let verdict = verdict.map_err(|error| {
                with_evidence(&error.context(call.to_string()), scratch, pareir, &selection)
            })?;
            Ok(format!("{verdict}: {call}"))
        })
    };
    Ok((0..count).map(job).collect())
}

fn check(pareir: &Pareir, call: &Call, scratch: &Path) -> Result<String> {
    let stats = scratch.join("stats.json");
    let launcher: [OsString; 5] = [
        pareir.binary.clone().into(),
        "cc".into(),
        "--passes=".into(),
        "--stats".into(),
        stats.clone().into(),
    ];
    let plain = Outcome::of(&call.words(), scratch, "plain")?;
    let ours = Outcome::of(&[&launcher[..], &call.words()].concat(), scratch, "ours")?;
    let was_split = stats.exists();
    ensure!(was_split || !plain.has_succeeded(), "the module never reached pareir");

    let mut differences = plain.differences(&ours);
    let mut verdict = if was_split { "split" } else { "refused" }.to_owned();
    if !differences.is_empty() {
        // Times, process ids and temporary names change from one run of clang to the next.
        let unsteady = plain.differences(&Outcome::of(&call.words(), scratch, "again")?);
        differences
            .retain(|difference| !(difference.is_in_content() && unsteady.contains(difference)));
        if !unsteady.is_empty() {
            verdict += ", apart from what varies";
        }
    }
    if differences.iter().any(Difference::is_in_object)
        && let Some(exception) = exception_for(call, scratch)?
        && plain.has_same_code(&ours)?
    {
        differences.retain(|difference| !difference.is_in_object());
        verdict += &format!(", apart from {exception}");
    }
    ensure!(differences.is_empty(), "pareir cc differs in {differences:?}");
    Ok(verdict)
}

fn exception_for(call: &Call, scratch: &Path) -> Result<Option<&'static str>> {
    let jobs = call.compiling_jobs(&scratch.join("jobs"))?.unwrap_or_default();
    let applies = |exception: &&Exception| exception.marks.iter().all(|mark| jobs.contains(mark));
    Ok(EXCEPTIONS.iter().find(applies).map(|exception| exception.part))
}
