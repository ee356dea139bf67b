//! What `--report` adds to the time of a link.

use std::fs;

use anyhow::Result;

use super::Bench;
use crate::lto::{Build, Lto};
use crate::{corpus, project, table};

pub(super) fn run(bench: &Bench<'_>) -> Result<()> {
    table::heading(
        "Seconds for a link through pareir.",
        &["Program", "Cold", "Cold, with `--report`", "Again, with `--report`"],
    );
    let names: Vec<_> = bench.options.program.iter().map(|name| format!("{name}.Oz")).collect();
    for module in corpus::select(&names)? {
        let scratch = project::scratch_dir()?;
        let link = Build::new(module, Lto::Full, &[], scratch.path())?.into_runnable_link()?;
        let time = |options: &[&str]| {
            let cost = link.through(&bench.pareir, &[options, &bench.link_options].concat())?;
            anyhow::Ok(format!("{:.1}", cost.seconds))
        };

        let plain = time(&[])?;
        fs::remove_dir_all(link.path("cache"))?;
        let report = ["--report", "report.json"];
        table::row(&[module.name(), plain, time(&report)?, time(&report)?]);
    }
    Ok(())
}
