//! Makes a panic an error like any other, with no backtrace.

use std::panic::{self, UnwindSafe};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow};

/// Where the latest panic was, and what it said.
static LATEST: Mutex<String> = Mutex::new(String::new());

/// Turns a panic in `run` into an error. No panic prints anything, since the library catches those
/// of passes and reports them itself.
pub(crate) fn contain(run: impl FnOnce() -> Result<()> + UnwindSafe) -> Result<()> {
    let latest = || LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    panic::set_hook(Box::new(move |info| *latest() = info.to_string().replacen('\n', " ", 1)));
    panic::catch_unwind(run).unwrap_or_else(|_| Err(anyhow!("pareir {}", *latest())))
}
