//! The programs around pareir: clang, lld, llc, rustc and Cargo.
//!
//! Each tool has a module that parses its command line into a type with named operations. The
//! [`flows`] use those types to put an [`Optimizer`] in the middle of a compilation or a link.
//! This crate knows nothing of passes or sessions.

mod cargo;
mod clang;
mod command;
pub mod flows;
pub mod interruption;
mod job_slots;
mod llc;
pub mod lld;
mod object_sizes;
mod optimizer;
mod rustc;
mod version;

pub use self::cargo::{CargoBuild, Workspace};
pub use self::clang::OwnCommand;
pub use self::command::{ToolCommand, ToolFailed};
pub use self::job_slots::JobSlots;
pub use self::llc::{Llc, LlcFailed};
pub use self::object_sizes::{ObjectSizes, loaded_content};
pub use self::optimizer::{CodeRules, Optimizer};
pub use self::rustc::SizeLevel;
