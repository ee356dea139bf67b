//! A statement added to SQLite renumbers nearly every line, string and metadata node after it.
//! Only its function is optimized again, and the output is that of a cold run.

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::{Job, Options};
use crate::pareir::Pareir;
use crate::{compare, corpus, process, project};

const PIPELINE: &str = "sroa,loop-idiom,common-gep";
const EDITED_FUNCTION: &str = "sqlite3_status64";

pub(super) fn jobs(_: &Options) -> Result<Vec<Job>> {
    Ok(vec![Job::new(EDITED_FUNCTION.into(), check)])
}

fn check(pareir: &Pareir) -> Result<String> {
    let build = |name| corpus::select(&[name])?[0].build();
    let (before, after) = (build("sqlite.fe-g")?, build("sqlite-edited.fe-g")?);
    let (sh, scratch) = (Shell::new()?, project::scratch_dir()?);
    let [incremental, cold] = ["incremental.ll", "cold.ll"].map(|name| scratch.path().join(name));

    sh.change_dir(project::root());
    let example = cmd!(sh, "cargo run --quiet --package pareir --example reoptimize --");
    let report = process::run(example.arg(PIPELINE).args([&incremental, &before, &after]))?;
    let [first, second] = [&before, &after].map(|version| {
        let prefix = format!("{}:", version.display());
        let names = report.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap_or_default();
        Vec::from_iter(names.split_whitespace())
    });
    ensure!(second == [EDITED_FUNCTION], "the edit recomputed {second:?}");

    pareir.opt(&after, &cold, &["-p", PIPELINE])?;
    compare::same_bytes(&cold, &incremental).context("the output is not a cold run's")?;
    Ok(format!("1 of {} functions optimized again, with a cold run's output", first.len()))
}
