//! Shows an error, and chooses the exit status.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use pareir::{ErrorKind, Position};

use crate::tools::ToolFailed;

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
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    }
    // A reader such as `head` has seen enough, and wants no message.
    let is_broken_pipe =
        error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe);
    if !is_broken_pipe && !error.is::<ToolFailed>() {
        let in_color = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        _ = write!(io::stderr(), "{}", render(error, in_color));
    }
    ExitCode::from(status(error))
}

pub(crate) fn status(error: &anyhow::Error) -> u8 {
    let is_bad_pipeline =
        error.downcast_ref::<pareir::Error>().is_some_and(|it| it.kind() == ErrorKind::Pipeline);
    match error.downcast_ref() {
        Some(&ToolFailed(status)) => status,
        None if is_bad_pipeline || error.is::<BadUsage>() || error.is::<clap::Error>() => 2,
        None => 1,
    }
}

pub(crate) fn render(error: &anyhow::Error, in_color: bool) -> String {
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        return usage.to_string();
    }
    let ours = error.downcast_ref::<pareir::Error>();
    let group = match ours.and_then(|it| Some((it.message(), it.position()?))) {
        Some((message, position)) => with_source_line(message, position),
        None => Group::with_title(Level::ERROR.primary_title(format!("{error:#}"))),
    };
    let renderer = if in_color { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group]) + "\n"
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
