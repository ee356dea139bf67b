//! What can go wrong.

use std::fmt;

use pareir_text::ReadError;

/// Why a request failed. It displays as one line, such as `main.ll:3:7: expected a type`.
///
/// ```
/// use pareir::{ErrorKind, Session};
///
/// let error = Session::new().load("bad.ll", b"\ndefine void @f() { nonsense }").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Input);
/// assert_eq!(error.position().unwrap().line(), 2);
/// ```
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    position: Option<Box<Position>>,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is not valid IR, or is past a limit.
    Input,
    /// A pipeline or one of its options cannot be understood.
    Pipeline,
    /// The module defines no function, or the function no block, of that name.
    NotFound,
    /// A region cannot become a function of its own.
    Refused,
    /// A pass panicked, made a mistake in its edits or made invalid code, which is a bug in the pass.
    Pass,
    /// The flag given to [`Session::set_cancel_flag`](crate::Session::set_cancel_flag) was set.
    Cancelled,
    /// The operating system refused something.
    System,
    /// A link failed. What clang and lld had to say is on standard error.
    Link,
}

/// The place in the input that an [`Error`] is about.
#[derive(Clone, Debug)]
pub struct Position {
    file: String,
    line: usize,
    column: usize,
    source_line: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), position: None }
    }

    pub(crate) fn reading(file: &str, error: ReadError) -> Self {
        let ReadError { message, line, column, source_line } = error;
        let position = Position { file: file.to_owned(), line, column, source_line };
        Self { kind: ErrorKind::Input, message, position: Some(Box::new(position)) }
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What is wrong, without the position. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where the input is wrong, if one line of it is to blame.
    pub fn position(&self) -> Option<&Position> {
        self.position.as_deref()
    }
}

impl Position {
    /// The name given to [`Session::load`](crate::Session::load), or `<function>` for the text
    /// given to [`Session::replace_function`](crate::Session::replace_function).
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Counts from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Counts the characters of [`Self::source_line`] from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// The whole line without its ending. It can be very long.
    pub fn source_line(&self) -> &str {
        &self.source_line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Position { file, line, column, .. }) = self.position() {
            write!(f, "{file}:{line}:{column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
