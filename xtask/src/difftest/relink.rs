//! After each of many edits, a link with a warm cache gives the bytes of one without a cache, on
//! any number of threads. So does one in a resident process.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use super::{Job, Options, with_evidence};
use crate::lto::{Build, EditKind, Editor, Lines, Link, Lto, Stats};
use crate::pareir::Pareir;
use crate::{compare, corpus, project};

/// Each edit costs a cold link, so the program is the smallest that has many files.
const MODULE: &str = "zlib.Oz";

/// Its largest files are linked as machine code, which halves that cost.
const LARGEST_FILES: &[&str] = &["deflate.c", "infback.c", "inflate.c"];

const THREADS: [&str; 4] = ["1", "2", "3", "8"];

/// A run of edits that builds on one cache. Its position in [`SERIES`] is its seed.
struct Series {
    name: &'static str,
    compiler_flags: &'static [&'static str],
    link_options: &'static [&'static str],
}

const SERIES: &[Series] = &[
    Series { name: "16-partitions", compiler_flags: &[], link_options: &["--partitions", "16"] },
    Series { name: "debug-info", compiler_flags: &["-g"], link_options: &["--partitions", "8"] },
    Series {
        name: "no-passes",
        compiler_flags: &[],
        link_options: &["--passes=", "--partitions", "8"],
    },
    Series { name: "defaults", compiler_flags: &[], link_options: &[] },
];

const QUICK_SERIES: usize = 2;

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let selected = if options.quick { &SERIES[..QUICK_SERIES] } else { SERIES };
    let edits = options.edits.unwrap_or(if options.quick { 2 } else { 50 });
    let job = |(series, seed): (&'static Series, u64)| {
        Job::new(series.name.to_owned(), move |pareir| {
            let scratch = project::scratch_dir()?;
            let selection = format!("--only relink --filter {} --edits {edits}", series.name);
            check(pareir, series, seed, edits, scratch.path())
                .map_err(|error| with_evidence(&error, scratch, pareir, &selection))
        })
    };
    Ok(selected.iter().zip(0..).map(job).collect())
}

fn check(pareir: &Pareir, series: &Series, seed: u64, edits: usize, dir: &Path) -> Result<String> {
    let module = corpus::select(&[MODULE])?[0];
    let mut build = Build::new(module, Lto::Full, series.compiler_flags, dir)?;
    build.use_machine_code_for(LARGEST_FILES)?;
    build.link.through(pareir, series.link_options)?;

    let mut editor = Editor::new(&build, seed)?;
    let mut rng = Rng::with_seed(!seed);
    let mut jobs_run = 0;
    let mut total_jobs = 0;
    for number in 0..edits {
        let lines = if rng.bool() { Lines::Stay } else { Lines::Move };
        let edit = editor.edit(EditKind::nth(number + seed as usize), lines)?;
        let stats = compare_links(pareir, &build.link, series.link_options, &mut rng)
            .with_context(|| format!("after edit {}, {edit}", number + 1))?;
        jobs_run += stats.jobs_run;
        total_jobs += stats.total_jobs;
    }
    let note = format!("{edits} relinks ran {jobs_run} of {total_jobs} jobs");
    ensure!(jobs_run < total_jobs, "the cache was never used: {note}");
    Ok(note)
}

/// Returns what the warm link did.
fn compare_links(pareir: &Pareir, link: &Link, options: &[&str], rng: &mut Rng) -> Result<Stats> {
    let [warm_threads, cold_threads] = [(); 2].map(|()| THREADS[rng.usize(..THREADS.len())]);
    let stats = link.with_stats(pareir, &[options, &["-j", warm_threads]].concat())?;
    let warm = link.keep_output("warm")?;
    link.through(pareir, &[options, &["--no-cache", "-j", cold_threads]].concat())?;
    let cold = link.keep_output("cold")?;
    compare::same_bytes(&cold, &warm)
        .with_context(|| format!("`warm` (-j {warm_threads}) is not `cold` (-j {cold_threads})"))?;

    // With `--remarks` the passes run, although the cache has the whole link by now.
    link.through(pareir, &[options, &["--resident", "--remarks", "/dev/null"]].concat())?;
    compare::same_bytes(&cold, &link.output()).context("`program` of --resident is not `cold`")?;
    Ok(stats)
}
