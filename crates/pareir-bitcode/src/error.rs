//! What can be wrong with a file, and what a file cannot hold.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    pub message: String,
    /// Where the error is, in bytes from the start of the file.
    pub offset: usize,
    /// The tool that wrote the file, or `None` if the file breaks before it names one.
    pub producer: Option<String>,
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at byte {}: {}", self.offset, self.message)?;
        match &self.producer {
            Some(producer) => write!(f, " (written by {})", producer.escape_debug()),
            None => write!(f, " (its producer is not known)"),
        }
    }
}

impl std::error::Error for ReadError {}

/// The module holds something that has no encoding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WriteError(pub String);

impl fmt::Display for WriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bitcode cannot hold {}", self.0)
    }
}

impl std::error::Error for WriteError {}

/// An error that may not know its place yet. Boxed, because every decoding function returns one.
#[derive(Debug)]
pub(crate) struct Fault(Box<FaultData>);

#[derive(Debug)]
struct FaultData {
    offset: Option<usize>,
    message: String,
}

pub(crate) type Decoded<T = ()> = Result<T, Fault>;

impl<Message: Into<String>> From<Message> for Fault {
    #[cold]
    fn from(message: Message) -> Self {
        Self(Box::new(FaultData { offset: None, message: message.into() }))
    }
}

impl Fault {
    /// Sets the error's offset, unless an inner step has already set a more exact one.
    pub(crate) fn at(mut self, offset: usize) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    pub(crate) fn into_error(self, producer: Option<&[u8]>) -> ReadError {
        let FaultData { offset, message } = *self.0;
        let producer = producer.map(|name| String::from_utf8_lossy(name).into_owned());
        ReadError { message, offset: offset.unwrap_or(0), producer }
    }
}

#[cold]
pub(crate) fn unknown(what: &str, code: u64) -> Fault {
    format!("unknown {what} {code}: the file is damaged, or from an LLVM newer than 22").into()
}

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Decoded {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// The entry of a table that a record names.
#[inline]
pub(crate) fn entry<'a, T>(table: &'a [T], index: u64, what: &str) -> Decoded<&'a T> {
    let found = usize::try_from(index).ok().and_then(|index| table.get(index));
    found.ok_or_else(|| format!("there is no {what} {index}").into())
}
