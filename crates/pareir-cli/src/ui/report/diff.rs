//! What `pareir size --diff` prints.

use std::io::{self, Write};

use pareir_image::report::{Change, Diff};

use crate::ui::text::{printable, section};

pub(crate) fn write(out: &mut impl Write, diff: &Diff, rows: usize) -> io::Result<()> {
    let totals = [("Size", Some(&diff.bytes)), ("Stack", diff.stack.as_ref())];
    for (name, change) in totals.into_iter().filter_map(|(name, change)| Some((name, change?))) {
        writeln!(
            out,
            "{name}: {:+} bytes, from {} to {}.",
            change.growth(),
            change.old,
            change.new
        )?;
    }
    for (heading, changes) in [
        ("Region", &diff.regions),
        ("Section", &diff.sections),
        ("Crate or file", &diff.groups),
        ("Symbol", &diff.symbols),
        ("Stack of entry point", &diff.entry_points),
    ] {
        let (listed, others) = changes.split_at(rows.min(changes.len()));
        let sum = |side: fn(&Change) -> u64| others.iter().map(side).fold(0, u64::saturating_add);
        let rest = Change {
            name: format!("[{} more]", others.len()),
            old: sum(|change| change.old),
            new: sum(|change| change.new),
        };
        let changes = listed.iter().chain((!others.is_empty()).then_some(&rest));
        section(out, &format!("  Change      Old      New  {heading}"), changes.map(row))?;
    }
    Ok(())
}

fn row(change: &Change) -> String {
    format!(
        "{:>+8} {:>8} {:>8}  {}",
        change.growth(),
        change.old,
        change.new,
        printable(&change.name)
    )
}
