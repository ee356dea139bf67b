//! Linked programs, in ELF or wasm: what takes their bytes and their stack, and where their code
//! came from.
//!
//! | Module | Gives |
//! |---|---|
//! | `image` | An [`Image`]: sections, symbols, and the references among them |
//! | `decode` | The calls of each function, and what it does to the stack pointer |
//! | `stack` | A bound on the stack of each entry point |
//! | [`report`] | Two builds side by side, as `--report` writes them |
//! | [`explain`] | The source of an address |
//!
//! This crate knows nothing of IR, and runs no tool.

mod decode;
pub mod explain;
mod image;
pub mod report;
mod stack;

pub use self::image::{Image, exclude_frame_sizes, shipped_bytes};
pub use self::stack::{FunctionFacts, PassedFunctions, ProgramFacts};
