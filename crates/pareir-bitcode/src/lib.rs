//! Reads and writes LLVM bitcode for pareir, in parallel on the current rayon pool.
//!
//! The numbers of attributes, operations and debug fields stand beside their keywords, in
//! `pareir-ir`.

mod bitstream;
mod codes;
mod error;
mod packing;
mod read;
mod write;

pub use error::{ReadError, WriteError};
pub use read::{is_thin, read, read_all, read_without_debug_information};
pub use write::{Encoded, encode};

const MAGIC: &[u8] = b"BC\xC0\xDE";
/// The first bytes of the header that Apple's tools put around the bitstream.
const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// The major version in a producer such as `LLVM19.1.7`.
fn llvm_version(producer: &[u8]) -> Option<u32> {
    let major = producer.strip_prefix(b"LLVM")?.split(|&byte| byte == b'.').next()?;
    std::str::from_utf8(major).ok()?.parse().ok()
}
