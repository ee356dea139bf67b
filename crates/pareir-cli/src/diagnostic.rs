//! Shows an error, and chooses the exit status.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use pareir::{ErrorKind, Position};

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
    if bad_pipeline { ExitCode::from(2) } else { ExitCode::FAILURE }
}

/// The renderer cuts a long line around the column.
fn with_source_line<'a>(message: &'a str, position: &'a Position) -> Group<'a> {
    let line = position.source_line();
    let at = line.char_indices().nth(position.column() - 1).map_or(line.len(), |(at, _)| at);
    let snippet = Snippet::source(line)
        .path(position.file())
        .line_start(position.line())
        .annotation(AnnotationKind::Primary.span(at..at));
    Level::ERROR.primary_title(message).element(snippet)
}
