//! What `pareir explain` prints.

use std::fmt::Write as _;
use std::io::{self, Write};

use pareir_image::explain::{Answer, Source, SourceFrame};

use super::text::escaped;

/// Each line starts with `prefix`, or with as many spaces.
pub(crate) fn write(
    out: &mut impl Write,
    answer: &Answer,
    prefix: &str,
    most_sources: usize,
) -> io::Result<()> {
    let Answer { address, symbols, offset, copies, sources } = answer;
    write!(out, "{prefix}{address:#x} in {}+{offset:#x}", escaped(&symbols.join(" = ")))?;
    match *copies {
        1 => writeln!(out)?,
        _ if sources.len() == *copies => writeln!(out, ", shared by {copies} copies")?,
        _ => writeln!(out, ", for {} of {copies} copies", sources.len())?,
    }
    let indent = " ".repeat(prefix.len() + 2);
    for source in sources.iter().take(most_sources) {
        writeln!(out, "{indent}{}", escaped(&describe(source)))?;
    }
    match sources.len().saturating_sub(most_sources) {
        0 => Ok(()),
        more => writeln!(out, "{indent}and {more} more"),
    }
}

fn describe(source: &Source) -> String {
    let mut text = Vec::from_iter(source.frames.iter().map(frame)).join(", inlined in ");
    if !source.lines.is_empty() {
        _ = write!(
            text,
            "; lines {}",
            Vec::from_iter(source.lines.iter().map(u32::to_string)).join(" ")
        );
    }
    text
}

fn frame(SourceFrame { function, file, line, column }: &SourceFrame) -> String {
    match (line, column) {
        (0, _) => function.clone(),
        (_, 0) => format!("{function} at {file}:{line}"),
        _ => format!("{function} at {file}:{line}:{column}"),
    }
}
