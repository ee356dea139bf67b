//! The report for a terminal.

use std::io::{self, Write};

use pareir::unstable::{FunctionSize, MissedChance, RepeatedRegion, SizeReport, SourcePlace};

use super::{ESTIMATES, call_depth, headline};
use crate::ui::text::{printable, section};

pub(crate) fn write(out: &mut impl Write, report: &SizeReport, rows: usize) -> io::Result<()> {
    writeln!(out, "{}\n{ESTIMATES}\n{}", headline(report), call_depth(report))?;

    let shrunk = report.functions.iter().take(rows).filter(|function| function.saved() > 0);
    let mut functions = Vec::from_iter(shrunk.map(function_row));
    if report.shared_bytes > 0 {
        let name = "(new shared functions)".to_owned();
        functions.push(function_row(&FunctionSize {
            name,
            group: String::new(),
            before: 0,
            after: report.shared_bytes,
        }));
    }
    section(out, "   Saved   Before    After  Function", functions.into_iter())?;

    let regions = report.regions.iter().take(rows).map(region_row);
    section(out, "   Saved     Size   Copies  Repeated region, by its first copy", regions)?;

    let misses = report.misses.iter().take(rows).map(miss_row);
    section(out, " At most  Missed chance", misses)
}

fn function_row(function: &FunctionSize) -> String {
    let FunctionSize { name, before, after, .. } = function;
    format!("{:>8} {before:>8} {after:>8}  {}", function.saved(), printable(name))
}

fn region_row(region: &RepeatedRegion) -> String {
    let RepeatedRegion { saved, bytes, copies, .. } = region;
    format!("{saved:>8} {bytes:>8} {:>8}  {}", copies.len(), place(&copies[0]))
}

fn miss_row(miss: &MissedChance) -> String {
    format!("{:>8}  {}\n          {}", miss.bytes, place(&miss.place), miss.reason)
}

fn place(SourcePlace { function, line }: &SourcePlace) -> String {
    match line {
        Some(line) => format!("{} at {}", printable(function), printable(line)),
        None => printable(function),
    }
}
