//! Takes the README's picture: the report on Lua, in a real browser.

use std::fs;
use std::os::unix::fs::MetadataExt;

use anyhow::{Result, ensure};
use xshell::Shell;

use super::{Job, Options};
use crate::lto::{Build, Lto};
use crate::pareir::Pareir;
use crate::{corpus, process, project};

const CHROMIUM_FLAGS: &[&str] = &[
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--window-size=1240,1130",
];

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    Ok(Vec::from_iter((!options.quick).then(|| Job::new("picture".to_owned(), picture))))
}

fn picture(pareir: &Pareir) -> Result<String> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    let module = corpus::select(&["lua.Oz"])?[0];
    let link = Build::new(module, Lto::Full, &[], scratch.path())?.into_runnable_link()?;
    link.through(pareir, &["--report", "size.html"])?;

    let picture = project::target_dir().join("size.png");
    let is_root = fs::metadata("/proc/self")?.uid() == 0;
    let chromium = process::with_time_limit(&sh, 120, process::tool("chromium", "chromium")?)
        .args(CHROMIUM_FLAGS)
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", scratch.path().join("profile").display()))
        .args(["--dump-dom", &format!("--screenshot={}", picture.display())]);
    let document = process::run(chromium.arg(link.path("size.html")))?;
    for part in ["<b>luaV_execute</b>", "<b>lvm.c</b>", "What each pass saved"] {
        ensure!(document.contains(part), "the page lacks `{part}`");
    }
    Ok(format!("look at {}", picture.display()))
}
