//! The container: nested blocks of records, which are lists of numbers.

mod reader;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use self::reader::{Entry, Record, Span, Stream};
pub(crate) use self::writer::{BitWriter, BlockWriter};

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// The width in bits of an abbreviation ID outside all blocks.
pub(crate) const TOP_WIDTH: u32 = 2;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// How one number is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Literal(u64),
    Fixed(u32),
    /// A variable-width number, in chunks of this many bits. The highest bit of a chunk says that
    /// another follows.
    Vbr(u32),
    Char6,
}

/// What follows the single numbers of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tail {
    None,
    Array(Scalar),
    Blob,
}

/// A short form for records.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Abbreviation {
    code: Scalar,
    fields: Vec<Scalar>,
    tail: Tail,
}

impl Abbreviation {
    pub(crate) fn new(code: u64, fields: &[Scalar], tail: Tail) -> Self {
        Self { code: Scalar::Literal(code), fields: fields.to_vec(), tail }
    }
}
