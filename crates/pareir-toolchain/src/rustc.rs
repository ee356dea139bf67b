//! rustc: the command that Cargo gives it, and the one that it gives its linker.

mod crate_job;
mod link_job;

use std::env;

pub(crate) use self::crate_job::CrateJob;
pub(crate) use self::link_job::RustLinkJob;
use crate::version::ask_version;

/// The version of LLVM inside the rustc that Cargo would use.
pub(crate) fn llvm_version() -> Option<u32> {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    ask_version(&rustc, "-vV", "LLVM version:")
}
