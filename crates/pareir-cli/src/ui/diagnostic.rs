//! Shows an error, and chooses the exit status.

use std::fmt;
use std::io::{self, IsTerminal, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use pareir::{ErrorKind, Position};
use pareir_toolchain::ToolFailed;

/// A request that makes no sense, whatever the input.
#[derive(Debug)]
pub(crate) struct BadUsage(pub(crate) &'static str);

impl fmt::Display for BadUsage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for BadUsage {}

/// A mistake in options that came from a variable or a file. It names the place.
#[derive(Debug)]
pub(crate) struct BadOptions(pub(crate) String);

impl fmt::Display for BadOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadOptions {}

/// Prints `error`, unless it needs no message, and returns the status to exit with.
pub(crate) fn report(error: &anyhow::Error) -> u8 {
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    }
    // A reader such as `head` has seen enough, and wants no message.
    let io_error = error.downcast_ref::<io::Error>();
    let is_broken_pipe = io_error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
    if !is_broken_pipe && !error.is::<ToolFailed>() {
        let in_color = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        _ = write!(io::stderr(), "{}", render(error, in_color));
    }
    status(error)
}

/// A failed tool's own status, 2 for a mistake in the command line, and 1 for all else.
pub(crate) fn status(error: &anyhow::Error) -> u8 {
    if let Some(&ToolFailed { status }) = error.downcast_ref() {
        return status;
    }
    let library_error = error.downcast_ref::<pareir::Error>();
    let is_bad_pipeline = library_error.is_some_and(|error| error.kind() == ErrorKind::Pipeline);
    let is_bad_option = error.is::<BadOptions>() || error.is::<clap::Error>();
    if is_bad_pipeline || is_bad_option || error.is::<BadUsage>() { 2 } else { 1 }
}

pub(crate) fn render(error: &anyhow::Error, in_color: bool) -> String {
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        return usage.to_string();
    }
    let group = if let Some(library_error) = error.downcast_ref::<pareir::Error>()
        && let Some(position) = library_error.position()
    {
        with_source_line(library_error.message(), position)
    } else {
        Group::with_title(Level::ERROR.primary_title(format!("{error:#}")))
    };
    let renderer = if in_color { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group]) + "\n"
}

/// Gives the renderer the whole source line, since it cuts a long one around the column itself.
fn with_source_line<'a>(message: &'a str, position: &'a Position) -> Group<'a> {
    let line = position.source_line();
    let character = line.char_indices().nth(position.column() - 1);
    let offset = character.map_or(line.len(), |(offset, _)| offset);
    let snippet = Snippet::source(line)
        .path(position.file())
        .line_start(position.line())
        .annotation(AnnotationKind::Primary.span(offset..offset));
    Level::ERROR.primary_title(message).element(snippet)
}
