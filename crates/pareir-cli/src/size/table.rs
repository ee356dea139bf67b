//! The report for a terminal.

use std::io::{self, Write};

use super::report::{ESTIMATES, Function, Place, Report};

/// Demangled templates can run to thousands.
const MOST_CHARACTERS: usize = 100;

pub(super) fn write(out: &mut impl Write, report: &Report, rows: usize) -> io::Result<()> {
    writeln!(out, "{}\n{ESTIMATES}\n{}", report.headline(), report.call_depth())?;

    let shared = Function {
        name: "(new shared functions)".to_owned(),
        before: 0,
        after: report.shared_bytes,
    };
    let functions = report.functions.iter().take(rows).filter(|it| it.saved() > 0);
    let functions = functions.chain((shared.after > 0).then_some(&shared)).map(|function| {
        let Function { name, before, after } = function;
        format!("{:>8} {before:>8} {after:>8}  {}", function.saved(), printable(name))
    });
    section(out, "   Saved   Before    After  Function", functions)?;

    let regions = report.regions.iter().take(rows).map(|region| {
        let (saved, bytes, copies) = (region.saved, region.bytes, region.copies.len());
        format!("{saved:>8} {bytes:>8} {copies:>8}  {}", place(&region.copies[0]))
    });
    section(out, "   Saved     Size   Copies  Repeated region, by its first copy", regions)?;

    let misses = report.misses.iter().take(rows);
    let misses =
        misses.map(|it| format!("{:>8}  {}\n          {}", it.bytes, place(&it.place), it.reason));
    section(out, " At most  Missed chance", misses)
}

fn section(
    out: &mut impl Write,
    heading: &str,
    rows: impl Iterator<Item = String>,
) -> io::Result<()> {
    let mut rows = rows.peekable();
    if rows.peek().is_some() {
        writeln!(out, "\n{heading}")?;
    }
    rows.try_for_each(|row| writeln!(out, "{row}"))
}

fn place(Place { function, line }: &Place) -> String {
    let line = line.as_ref().map(|line| format!(" at {}", printable(line)));
    printable(function) + &line.unwrap_or_default()
}

/// A name must not start a new line or give the terminal orders.
fn printable(name: &str) -> String {
    let mut text = String::new();
    for (count, character) in name.chars().enumerate() {
        match character {
            _ if count == MOST_CHARACTERS => return text + "...",
            '\'' | '"' | '\\' => text.push(character),
            _ => text.extend(character.escape_debug()),
        }
    }
    text
}
