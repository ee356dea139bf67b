//! Errors in the text.

use std::fmt;

use memchr::{memchr, memchr_iter, memrchr};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    pub message: String,
    /// The number of the line, counted from 1.
    pub line: usize,
    /// The column, counted from 1, in characters of `source_line`.
    pub column: usize,
    pub source_line: String,
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for ReadError {}

/// An error at a byte offset. Boxed, because every parsing function returns one.
#[derive(Debug)]
pub(crate) struct Failure(Box<FailureData>);

#[derive(Debug)]
struct FailureData {
    offset: u32,
    message: String,
}

pub(crate) type Parsed<T> = Result<T, Failure>;

#[cold]
pub(crate) fn fail<T>(offset: u32, message: impl Into<String>) -> Parsed<T> {
    Err(Failure(Box::new(FailureData { offset, message: message.into() })))
}

impl Failure {
    pub(crate) fn locate(self, text: &[u8]) -> ReadError {
        let FailureData { offset, message } = *self.0;
        // The end of the file is shown on its last line of text.
        let (before, after) = text.split_at((offset as usize).min(text.trim_ascii_end().len()));
        let start = memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let end = before.len() + memchr(b'\n', after).unwrap_or(after.len());
        ReadError {
            message,
            line: memchr_iter(b'\n', before).count() + 1,
            column: String::from_utf8_lossy(&before[start..]).chars().count() + 1,
            source_line: String::from_utf8_lossy(&text[start..end]).trim_end_matches('\r').into(),
        }
    }
}
