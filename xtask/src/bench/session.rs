//! The figures that need a live `Session`, which xtask/session-bench takes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use super::Pipeline;
use crate::pareir::Pareir;
use crate::{compare, process, project};

/// The times that a session takes, in seconds.
pub(super) struct SessionTimes {
    /// To load the same module again and optimize it.
    pub(super) no_edit: f64,
    /// To replace one function and get its optimized body.
    pub(super) one_edit: f64,
}

pub(super) struct SessionBench {
    binary: PathBuf,
}

impl SessionBench {
    pub(super) fn build(prebuilt: Option<&Path>) -> Result<SessionBench> {
        let binary = match prebuilt {
            Some(path) => path.canonicalize().with_context(|| format!("no {}", path.display()))?,
            None => project::build_release("session-bench", "session-bench")?,
        };
        Ok(SessionBench { binary })
    }

    /// Writes the `edited` input. Fails if the session did more than it had to, or ends with other output than a cold run.
    pub(super) fn measure(
        &self,
        pareir: &Pareir,
        input: &Path,
        edited: &Path,
        pipeline: &Pipeline,
        runs: u32,
    ) -> Result<SessionTimes> {
        let sh = Shell::new()?;
        let scratch = project::scratch_dir()?;
        let [incremental, cold] =
            ["incremental.ll", "cold.ll"].map(|name| scratch.path().join(name));
        let binary = &self.binary;
        let passes = pipeline.ours;
        let runs = runs.to_string();
        let command = cmd!(sh, "{binary} {input} {passes} {runs} {edited} {incremental}");
        let report: Value = serde_json::from_str(&process::run(command)?)?;

        pareir.opt(edited, &cold, &["-p", passes])?;
        compare::same_bytes(&cold, &incremental)
            .context("incremental output is not the cold one")?;
        Ok(SessionTimes {
            no_edit: seconds(&report, "no_edit", Some(0))?,
            one_edit: seconds(&report, "one_edit", (!pipeline.sees_whole_module).then_some(1))?,
        })
    }
}

fn seconds(report: &Value, step: &str, most_recomputed: Option<u64>) -> Result<f64> {
    let malformed = || format!("session-bench reported no {step}: {report}");
    let recomputed = report[step]["functions_recomputed"].as_u64().with_context(malformed)?;
    ensure!(
        most_recomputed.is_none_or(|most| recomputed <= most),
        "{step} recomputed {recomputed} functions"
    );
    report[step]["seconds"].as_f64().with_context(malformed)
}
