//! Runs pipelines.
//!
//! A pipeline is a list of segments: a run of function passes, one module pass, or one pass of a
//! user's. A [`Run`] takes a module through them.
//! All work on single functions, for whichever kind of pass, goes through
//! the one [`scheduler`] and ends in a query.

mod bisect;
mod faults;
mod function_segment;
mod memory;
mod module_segment;
mod own_segment;
mod run;
mod scheduler;
mod summaries;
#[cfg(test)]
mod tests;
mod verify;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pareir_db::Database;
use pareir_ir::Context;
use rayon::ThreadPool;

pub(crate) use self::bisect::Bisection;
pub(crate) use self::faults::panic_if_planted;
pub(crate) use self::function_segment::{FunctionResult, install_results};
pub(crate) use self::memory::Memories;
pub(crate) use self::run::{PassRemark, Run};
use crate::report::{ProgressCallback, Work};
use crate::{Cache, Error, ErrorKind};

/// All that a session has apart from its modules.
pub(crate) struct Engine {
    pub(crate) pool: Arc<ThreadPool>,
    pub(crate) cx: Arc<Context>,
    /// Locked only to be cloned: a handle cannot be shared between threads.
    db: Mutex<Database>,
    work: Mutex<Work>,
    pub(crate) cache: Option<Cache>,
    pub(crate) is_cancelled: Arc<AtomicBool>,
    pub(crate) progress: Option<ProgressCallback>,
    /// Whether a pipeline may run again after an edit.
    pub(crate) runs_again: bool,
}

impl Engine {
    pub(crate) fn new(pool: Arc<ThreadPool>) -> Self {
        let cx = Arc::new(Context::default());
        Self {
            pool,
            db: Mutex::new(Database::new(cx.clone())),
            cx,
            work: Mutex::default(),
            cache: None,
            is_cancelled: Arc::default(),
            progress: None,
            runs_again: true,
        }
    }

    /// A handle for this thread.
    pub(crate) fn database(&self) -> Database {
        self.db.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Frees the results of all queries.
    pub(crate) fn clear_database(&mut self) {
        let new = if self.runs_again { Database::new } else { Database::for_one_run };
        self.db = Mutex::new(new(self.cx.clone()));
    }

    pub(crate) fn work(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn check_cancelled(&self) -> Result<(), Error> {
        if self.is_cancelled.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Cancelled, "the request was cancelled"));
        }
        Ok(())
    }
}
