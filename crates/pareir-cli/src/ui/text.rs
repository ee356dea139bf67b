//! Tables and names for a terminal.

use std::io::{self, Write};

/// Names are cut to this length, since a demangled template can run to thousands of characters.
const MOST_CHARACTERS: usize = 100;

/// Writes nothing, not even the heading, if there are no rows.
pub(super) fn section(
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

/// A name must not start a new line or give the terminal orders.
pub(crate) fn escaped(name: &str) -> String {
    let mut text = String::new();
    for character in name.chars() {
        match character {
            '\'' | '"' | '\\' => text.push(character),
            _ => text.extend(character.escape_debug()),
        }
    }
    text
}

/// Like [`escaped`], and short enough for a row.
pub(super) fn printable(name: &str) -> String {
    match name.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => escaped(&name[..end]) + "...",
        None => escaped(name),
    }
}
