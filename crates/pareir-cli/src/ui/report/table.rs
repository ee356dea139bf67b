//! The report for a terminal.

use std::io::{self, Write};

use pareir_image::report::{Kind, Report, Sizes, Stack};

use super::{
    bytes_before, code_and_data, gaps, headline, or_dash, share_used, stack_headline, step,
};
use crate::ui::text::{escaped, printable, section};

/// The page and the JSON have all.
const MOST_ROWS: usize = 20;
const MOST_NAMES: usize = 8;
/// A longer path from a root is shown by its ends.
const MOST_LINKS: usize = 6;

const COLUMNS: &str = "   After   Before    Saved";

pub(crate) fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    writeln!(out, "{}: {}", escaped(&report.program), headline(report))?;
    report.notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;

    let regions = report.regions.iter().map(|region| {
        format!(
            "{}  {}: {} of {}",
            sizes(region.bytes),
            printable(&region.name),
            share_used(region),
            region.capacity
        )
    });
    section(out, &format!("{COLUMNS}  Region"), regions)?;
    let sections = report
        .sections
        .iter()
        .map(|row| format!("{}  {}", sizes(row.bytes), name_of(&row.name, row.kind)));
    section(out, &format!("{COLUMNS}  Section"), sections)?;
    section(
        out,
        "   Saved  Pass",
        report.passes.iter().map(|pass| format!("{:>8}  {}", pass.saved, pass.name)),
    )?;

    let groups = report.groups.iter().take(MOST_ROWS).map(|group| {
        let [code, data, bss] = [group.code, group.data, group.bss].map(|bytes| bytes.after);
        format!(
            "{} {code:>8} {data:>8} {bss:>8}  {}",
            sizes(code_and_data(group.code, group.data)),
            printable(&group.name)
        )
    });
    section(out, &format!("{COLUMNS}     Code     Data      Bss  Crate or file"), groups)?;
    let symbols = report.symbols.iter().enumerate().take(MOST_ROWS).map(|(position, symbol)| {
        format!(
            "{}  {}{}",
            sizes(symbol.bytes),
            name_of(&symbol.name, symbol.kind),
            why_kept(report, position)
        )
    });
    section(out, &format!("{COLUMNS}  Symbol, and what keeps it"), symbols)?;
    report.stack.after.iter().try_for_each(|stack| write_stack(out, report, stack))
}

fn sizes(bytes: Sizes) -> String {
    format!("{:>8} {:>8} {:>8}", bytes.after, or_dash(bytes.before), or_dash(bytes.saved()))
}

fn name_of(name: &str, kind: Kind) -> String {
    printable(name) + if kind == Kind::Bss { " (bss)" } else { "" }
}

/// A line of its own, or nothing.
fn why_kept(report: &Report, position: usize) -> String {
    let Some((reason, path)) = report.why_kept(position) else { return String::new() };
    let mut users = Vec::from_iter(path[..path.len() - 1].iter().map(|name| printable(name)));
    if users.len() > MOST_LINKS {
        users.splice(MOST_LINKS / 2..users.len() - MOST_LINKS / 2, ["...".to_owned()]);
    }
    let cause = if users.is_empty() { reason.to_owned() } else { users.join(" > ") };
    format!("\n{:width$}    {cause}", "", width = COLUMNS.len())
}

fn write_stack(out: &mut impl Write, report: &Report, stack: &Stack) -> io::Result<()> {
    writeln!(out, "\n{}", stack_headline(report, stack))?;
    let entries = stack.entries.iter().take(MOST_ROWS).map(|entry| {
        let doubt = if entry.is_complete { "" } else { " (incomplete)" };
        format!(
            "{:>8} {:>8}  {}{doubt}",
            entry.bytes,
            or_dash(bytes_before(report, entry)),
            printable(&entry.function)
        )
    });
    section(out, "   After   Before  Entry point or handler", entries)?;
    let deepest = stack.entries.first().into_iter().flat_map(|entry| &entry.path);
    section(
        out,
        "   Bytes  Deepest path",
        deepest.map(|frame| format!("{:>8}  {}", frame.bytes, printable(&step(frame)))),
    )?;
    write_gaps(out, stack)
}

pub(crate) fn write_gaps(out: &mut impl Write, stack: &Stack) -> io::Result<()> {
    let rows = gaps(stack).map(|(reason, functions)| {
        let mut names =
            Vec::from_iter(functions.iter().take(MOST_NAMES).map(|name| printable(name)));
        names.extend(
            functions
                .len()
                .checked_sub(MOST_NAMES + 1)
                .map(|more| format!("and {} more", more + 1)),
        );
        format!("  {reason}: {}", names.join(", "))
    });
    section(out, "Why the bound is incomplete", rows)
}
