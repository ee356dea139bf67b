//! The benchmark's tables, in Markdown so that they can go into the docs as they are.

use std::time::Duration;

use super::measure::Cost;
use super::rebuild::RebuildTimes;
use super::{Figures, Input, Peer, Pipeline};

const COLUMNS: [&str; 14] = [
    "Module          ",
    "   MB",
    "  Cold",
    "Serial",
    " MiB",
    "    opt",
    "opt MiB",
    "Faster by",
    "Memory",
    "No edit",
    "One edit",
    "Of a cold run",
    "Cache",
    "Resident",
];

pub(super) fn without_llvm(why: &anyhow::Error) {
    println!("{why}");
    println!("Without LLVM only the generated modules run, and pareir verifies its own output.");
}

pub(super) fn heading(pipeline: &Pipeline) {
    let ours = pipeline.title();
    let theirs = pipeline.theirs.join(" ");
    println!("\n`{ours}`, against `opt {theirs}`:\n");
    print_cells(COLUMNS.map(str::to_owned));
    print_cells(COLUMNS.map(|title| "-".repeat(title.len())));
}

pub(super) fn row(name: &str, bytes: u64, threads: usize, figures: &Figures) {
    let Figures { cold: ours, session, rebuild, opt } = figures;
    let not_measured = || ["-"; 2].map(str::to_owned);
    let [cached, resident] = rebuild.as_ref().map_or_else(not_measured, RebuildTimes::shares);
    let [opt_time, opt_memory, faster_by, memory_ratio] = match *opt {
        Peer::Finished(theirs) => [
            time(theirs.seconds),
            mebibytes(&theirs),
            format!("{:.1}x", theirs.seconds / ours.seconds),
            format!("{:.2}x", ours.peak_bytes as f64 / theirs.peak_bytes as f64),
        ],
        Peer::OutOfTime { seconds } => {
            let at_least = f64::from(seconds) / ours.seconds;
            [format!(">{seconds}s"), "-".into(), format!(">{at_least:.1}x"), "-".into()]
        }
        Peer::NotInstalled => ["-"; 4].map(str::to_owned),
    };
    let speedup = ours.seconds / session.one_edit;
    print_cells([
        format!("{name:<width$}", width = COLUMNS[0].len()),
        format!("{:.1}", bytes as f64 / 1e6),
        time(ours.seconds),
        if threads > 1 {
            format!("{:.0}%", 100.0 * ours.serial_share(threads))
        } else {
            "-".into()
        },
        mebibytes(ours),
        opt_time,
        opt_memory,
        faster_by,
        memory_ratio,
        time(session.no_edit),
        time(session.one_edit),
        format!("1/{speedup:.*}", usize::from(speedup < 20.0)),
        cached,
        resident,
    ]);
}

pub(super) fn growth(small: &Input, before: &Figures, large: &Input, after: &Figures) -> String {
    let factor = after.cold.seconds / before.cold.seconds;
    format!("- From {} to {}: {factor:.1}x the time.", small.name, large.name)
}

fn print_cells(cells: [String; COLUMNS.len()]) {
    let padded = cells.iter().zip(COLUMNS).map(|(cell, title)| format!("{cell:>0$}", title.len()));
    println!("| {} |", padded.collect::<Vec<_>>().join(" | "));
}

/// To three significant digits.
pub(crate) fn time(seconds: f64) -> String {
    let leading_digits = seconds.log10().floor().rem_euclid(3.0) as usize;
    format!("{:.*?}", 2 - leading_digits.min(2), Duration::from_secs_f64(seconds))
}

fn mebibytes(cost: &Cost) -> String {
    (cost.peak_bytes >> 20).to_string()
}
