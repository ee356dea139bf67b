//! A real browser draws the page of `pareir size`, and reads the module's names as text.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Result, ensure};
use xshell::Shell;

use super::{Job, Options};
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
    "--window-size=1240,1080",
];

/// Names of functions, each as the IR spells it, and as the browser prints it if it is text.
const NAMES: [(&str, &str); 3] = [
    ("<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;"),
    (r"\22><img src=x onerror=alert(1)>", "\"&gt;&lt;img src=x onerror=alert(1)&gt;"),
    ("a&amp;", "a&amp;amp;"),
];

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let jobs = [Job::new("names".to_owned(), names), Job::new("picture".to_owned(), picture)];
    Ok(Vec::from_iter(jobs.into_iter().filter(|_| !options.quick)))
}

fn names(pareir: &Pareir) -> Result<String> {
    let scratch = project::scratch_dir()?;
    let module = scratch.path().join("names.ll");
    let functions = NAMES.map(|(name, _)| format!("define void @\"{name}\"() {{ ret void }}\n"));
    fs::write(&module, functions.concat())?;
    let document = browse(pareir, &module, "--dump-dom")?;
    for (name, as_text) in NAMES {
        ensure!(document.contains(&format!(">{as_text}<")), "`{name}` is no element's text");
    }
    Ok(format!("{} names stay text", NAMES.len()))
}

/// The one in the README.
fn picture(pareir: &Pareir) -> Result<String> {
    let module = corpus::select(&["lua.O2-g"])?[0].build()?;
    let document = browse(pareir, &module, "--dump-dom")?;
    for part in ["<b>luaV_execute</b>", "copies of", "lvm.c:", "Best missed chances"] {
        ensure!(document.contains(part), "the page lacks `{part}`");
    }
    let picture = project::target_dir().join("size.png");
    browse(pareir, &module, &format!("--screenshot={}", picture.display()))?;
    Ok(format!("look at {}", picture.display()))
}

fn browse(pareir: &Pareir, module: &Path, action: &str) -> Result<String> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    let page = scratch.path().join("size.html");
    // The page is titled with the path that it was given.
    sh.change_dir(module.with_file_name(""));
    process::run(
        pareir.command(&sh).arg("size").args(module.file_name()).arg("--html").arg(&page),
    )?;
    let is_root = fs::metadata("/proc/self")?.uid() == 0;
    let chromium = process::with_time_limit(&sh, 120, process::tool("chromium", "chromium")?)
        .args(CHROMIUM_FLAGS)
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", scratch.path().join("profile").display()));
    process::run(chromium.arg(action).arg(page))
}
