//! How long the corpus's programs take to link: cold, with nothing changed, and after edits.

use anyhow::{Context, Result, ensure};

use super::{Bench, table};
use crate::bench::report::time;
use crate::corpus::{self, Module};
use crate::lto::{Build, Edit, EditKind, Editor, Lines, Lto, Stats};
use crate::{compare, project};

/// Every run makes the same edits, so their objects are compiled only once.
const SEED: u64 = 0;

/// Wall times. The relinks are medians.
struct Times {
    full_lto: f64,
    thin_relink: f64,
    cold: Stats,
    unchanged: Stats,
    relink: Stats,
    resident_relink: f64,
}

/// Wall times with `-g`.
struct DebugTimes {
    full_lto: f64,
    lines_stay: Stats,
    lines_move: Stats,
}

pub(super) fn run(bench: &Bench<'_>) -> Result<()> {
    let variant = bench.options.variant.name();
    let names: Vec<_> =
        bench.options.program.iter().map(|name| format!("{name}.{variant}")).collect();
    let modules = corpus::select(&names)?;
    let times = modules.iter().map(|module| measure(bench, *module));
    report(&modules, &times.collect::<Result<Vec<_>>>()?);
    if !bench.options.no_debug_info {
        let times = modules.iter().map(|module| measure_with_debug_info(bench, *module));
        report_with_debug_info(&modules, &times.collect::<Result<Vec<_>>>()?);
    }
    Ok(())
}

fn measure(bench: &Bench<'_>, module: Module) -> Result<Times> {
    let scratch = project::scratch_dir()?;
    let full = Build::new(module, Lto::Full, &[], &scratch.path().join("full"))?;
    let mut thin = Build::new(module, Lto::Thin, &[], &scratch.path().join("thin"))?;
    thin.link.arguments.push("-Wl,--thinlto-cache-dir=thin-cache".to_owned());
    let link =
        |what: &str| link_through_pareir(bench, &full, &format!("{}, {what}", module.name()));

    // Its cache is its own, so that it runs the same jobs.
    let kept = Build::new(module, Lto::Full, &[], &scratch.path().join("kept"))?;
    let resident_options = [&bench.link_options[..], &["--resident"]].concat();
    let link_resident = || kept.link.through(&bench.pareir, &resident_options);

    link_resident()?;
    thin.link.plain()?;
    let full_lto = full.link.plain()?.seconds;
    let plain = full.link.keep_output("plain")?;
    let cold = link("cold")?;
    let cold_output = full.link.keep_output("cold")?;
    let unchanged = link("nothing changed")?;
    compare::same_bytes(&cold_output, &full.link.output())
        .context("the cache changes the program")?;

    let mut editor = Editor::new(&full, SEED)?.within(&plain)?;
    let mut relinks = Vec::new();
    let mut thin_relinks = Vec::new();
    let mut resident_relinks = Vec::new();
    while relinks.len() < bench.options.edits {
        let edit = editor.edit(EditKind::nth(relinks.len()), bench.options.lines)?;
        editor.recompile(&edit, &thin)?;
        editor.recompile(&edit, &kept)?;
        let thin_relink = thin.link.plain()?.seconds;
        // The program may have only a namesake of the edited function.
        if !edit.is_in(&thin.link.output())? {
            continue;
        }
        thin_relinks.push(thin_relink);
        relinks.push(link(&edit.to_string())?);
        check_edit(&full, &edit)?;
        resident_relinks.push(link_resident()?.seconds);
        compare::same_bytes(&full.link.output(), &kept.link.output())
            .context("the resident process changes the program")?;
    }
    bench.pareir.stop_residents()?;
    let resident_relink = table::median(resident_relinks, |seconds| *seconds);
    let thin_relink = table::median(thin_relinks, |seconds| *seconds);
    let relink = table::median(relinks, |stats| stats.cost.seconds);
    Ok(Times { full_lto, thin_relink, cold, unchanged, relink, resident_relink })
}

fn measure_with_debug_info(bench: &Bench<'_>, module: Module) -> Result<DebugTimes> {
    let scratch = project::scratch_dir()?;
    let build = Build::new(module, Lto::Full, &["-g"], scratch.path())?;
    let link =
        |what: &str| link_through_pareir(bench, &build, &format!("{} -g, {what}", module.name()));

    let full_lto = build.link.plain()?.seconds;
    let plain = build.link.keep_output("plain")?;
    link("cold")?;
    let mut editor = Editor::new(&build, SEED)?.within(&plain)?;
    let mut relink = |lines| -> Result<Stats> {
        let edit = editor.edit(EditKind::Statement, lines)?;
        let stats = link(&edit.to_string())?;
        check_edit(&build, &edit)?;
        Ok(stats)
    };
    Ok(DebugTimes { full_lto, lines_stay: relink(Lines::Stay)?, lines_move: relink(Lines::Move)? })
}

fn link_through_pareir(bench: &Bench<'_>, build: &Build, what: &str) -> Result<Stats> {
    let stats = build.link.with_stats(&bench.pareir, &bench.link_options)?;
    table::progress(what, &stats);
    Ok(stats)
}

fn check_edit(build: &Build, edit: &Edit) -> Result<()> {
    ensure!(edit.is_in(&build.link.output())?, "the program lacks the edit: {edit}");
    Ok(())
}

fn report(modules: &[Module], times: &[Times]) {
    table::heading(
        "Wall time, and in brackets how many times as fast as full LTO. Relinks are medians.",
        &[
            "Program",
            "Full LTO",
            "ThinLTO relink",
            "Cold",
            "Nothing changed",
            "Relink",
            "Resident",
            "Jobs run",
        ],
    );
    for (module, times) in modules.iter().zip(times) {
        let cell = |seconds| compared(seconds, times.full_lto);
        table::row(&[
            module.name(),
            time(times.full_lto),
            cell(times.thin_relink),
            cell(times.cold.cost.seconds),
            cell(times.unchanged.cost.seconds),
            cell(times.relink.cost.seconds),
            cell(times.resident_relink),
            table::jobs(&times.relink),
        ]);
    }
    let ratios: Vec<_> =
        times.iter().map(|times| times.thin_relink / times.relink.cost.seconds).collect();
    let mean = table::geometric_mean(&ratios);
    println!("\nBy geometric mean, a relink is {mean:.2}x as fast as ThinLTO's.");
}

fn report_with_debug_info(modules: &[Module], times: &[DebugTimes]) {
    table::heading(
        "With -g, after one edit.",
        &["Program", "Full LTO", "No line moves", "Jobs run", "Lines move", "Jobs run"],
    );
    for (module, times) in modules.iter().zip(times) {
        table::row(&[
            module.name(),
            time(times.full_lto),
            compared(times.lines_stay.cost.seconds, times.full_lto),
            table::jobs(&times.lines_stay),
            compared(times.lines_move.cost.seconds, times.full_lto),
            table::jobs(&times.lines_move),
        ]);
    }
}

fn compared(seconds: f64, full_lto: f64) -> String {
    format!("{} ({:.1}x)", time(seconds), full_lto / seconds)
}
