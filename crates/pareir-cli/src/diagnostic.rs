//! Shows an error, and chooses the exit status.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use pareir::{ErrorKind, Position};

/// A request that makes no sense, whatever the input.
#[derive(Debug)]
pub(crate) struct BadUsage(pub(crate) &'static str);

impl fmt::Display for BadUsage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for BadUsage {}

pub(crate) fn report(error: &anyhow::Error) -> ExitCode {
    // A reader such as `head` has seen enough, and wants no message.
    if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::FAILURE;
    }
    let ours = error.downcast_ref::<pareir::Error>();
    let group = match ours.and_then(|it| Some((it.message(), it.position()?))) {
        Some((message, position)) => with_source_line(message, position),
        None => Group::with_title(Level::ERROR.primary_title(format!("{error:#}"))),
    };
    let in_color = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if in_color { Renderer::styled() } else { Renderer::plain() };
    _ = writeln!(io::stderr(), "{}", renderer.render(&[group]));

    let bad_pipeline = ours.is_some_and(|it| it.kind() == ErrorKind::Pipeline);
    if bad_pipeline || error.is::<BadUsage>() { ExitCode::from(2) } else { ExitCode::FAILURE }
}

fn with_source_line<'a>(message: &'a str, position: &'a Position) -> Group<'a> {
    let origin = Origin::path(position.file()).line(position.line()).char_column(position.column());
    let (excerpt, at) = excerpt(position.source_line(), position.column() - 1);
    let snippet = Snippet::source(excerpt)
        .line_start(position.line())
        .annotation(AnnotationKind::Primary.span(at..at));
    Level::ERROR.primary_title(message).element(origin).element(snippet)
}

/// The part of `line` around its character number `fault`, and that character's offset in it.
fn excerpt(line: &str, fault: usize) -> (String, usize) {
    const REACH: usize = 60;
    let skipped = fault.saturating_sub(REACH);
    let mut rest = line.chars().skip(skipped);
    let mut excerpt = String::from(if skipped > 0 { "..." } else { "" });
    excerpt.extend(rest.by_ref().take(fault - skipped));
    let at = excerpt.len();
    excerpt.extend(rest.by_ref().take(2 * REACH - (fault - skipped)));
    if rest.next().is_some() {
        excerpt.push_str("...");
    }
    (excerpt, at)
}
