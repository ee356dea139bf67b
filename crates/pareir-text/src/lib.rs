//! Reads and writes textual LLVM IR for pareir, in parallel on the current rayon pool.

mod error;
mod float;
mod lexer;
mod read;
mod scope;
mod write;

pub use error::ReadError;
pub use read::{KnownBodies, OnRead, read, read_function, read_in_parts};
pub use scope::Scope;
pub use write::{
    FunctionPrinter, WrittenBodies, attribute_text, constant_text, type_text, write, write_again,
};

/// Roughly how much text one parallel job reads or writes.
const BATCH_BYTES: usize = 64 << 10;

/// The limit on the digits of an integer, because converting decimal digits takes quadratic time.
const MAX_DIGITS: usize = 20_000;
