//! rustc: the command that Cargo gives it, what it knows of a target, and what it hands a linker.

mod archive;
mod code_generation;
mod crate_job;
mod inputs;
mod link_job;
mod queries;
mod target_spec;

pub(crate) use self::archive::write_archive;
pub(crate) use self::code_generation::CodeGeneration;
pub use self::code_generation::SizeLevel;
pub(crate) use self::crate_job::{CrateJob, ModuleForm};
pub(crate) use self::inputs::{Member, RustInputs, TextModules};
pub(crate) use self::link_job::RustLinkJob;
pub(crate) use self::queries::Toolchain;
pub(crate) use self::target_spec::TargetSpec;
