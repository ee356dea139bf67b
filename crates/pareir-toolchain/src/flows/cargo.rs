//! Builds with Cargo, and links each program incrementally in place of rustc's fat LTO.
//!
//! One executable plays three roles, each started by the tool that the one before it runs:
//!
//! ```text
//! cargo pareir build -> subcommand -> cargo build -> wrapper -> rustc -> linker -> rust-lld, cc
//! ```
//!
//! | Role | Leaves for the next | Hears back |
//! |---|---|---|
//! | [`subcommand`] | A [`Build`], in a variable | A [`status`] line for each artifact |
//! | [`wrapper`] | A [`plan`], in a file | The linker's messages, which rustc would hide |

mod plan;
mod program;
mod status;
mod subcommand;
mod wrapper;

pub use self::program::{RustProgram, is_linker, link};
pub use self::subcommand::{Build, run};
pub use self::wrapper::compile;
