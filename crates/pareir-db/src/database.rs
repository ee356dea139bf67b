//! The database, and its record of the work it did.

use std::cell::RefCell;
use std::sync::Arc;

use pareir_ir::Context;

use crate::{Counters, Executions, Query};

/// What a query needs besides salsa.
#[salsa::db]
pub trait Db: salsa::Database {
    fn context(&self) -> &Context;
    /// Whether later versions of the functions may come.
    fn expects_edits(&self) -> bool;
    fn record(&self, query: Query);
    fn count(&self, pass: &'static str, counters: &[(&'static str, u32)]);
}

/// One thread's handle on the stored results.
///
/// Each clone keeps its own record of what ran through it, so recording takes no lock. Changing
/// an input waits until all other clones are dropped.
#[salsa::db]
pub struct Database {
    storage: salsa::Storage<Self>,
    cx: Arc<Context>,
    expects_edits: bool,
    executions: RefCell<Executions>,
    counters: RefCell<Counters>,
}

impl Database {
    pub fn new(cx: Arc<Context>) -> Self {
        Self::with_storage(salsa::Storage::default(), cx, true)
    }

    /// A database that keeps nothing for the sake of later versions. Its answers are the same.
    pub fn for_one_run(cx: Arc<Context>) -> Self {
        Self::with_storage(salsa::Storage::default(), cx, false)
    }

    fn with_storage(storage: salsa::Storage<Self>, cx: Arc<Context>, expects_edits: bool) -> Self {
        let (executions, counters) = Default::default();
        Self { storage, cx, expects_edits, executions, counters }
    }

    /// The queries that ran through this clone since the last call.
    pub fn take_executions(&self) -> Executions {
        self.executions.take()
    }

    /// What the passes that ran through this clone have counted since the last call.
    pub fn take_counters(&self) -> Counters {
        self.counters.take()
    }
}

impl Clone for Database {
    fn clone(&self) -> Self {
        Self::with_storage(self.storage.clone(), self.cx.clone(), self.expects_edits)
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn context(&self) -> &Context {
        &self.cx
    }

    fn expects_edits(&self) -> bool {
        self.expects_edits
    }

    fn record(&self, query: Query) {
        self.executions.borrow_mut().record(query);
    }

    fn count(&self, pass: &'static str, counters: &[(&'static str, u32)]) {
        let mut totals = self.counters.borrow_mut();
        for &(counter, count) in counters {
            *totals.entry((pass, counter)).or_default() += u64::from(count);
        }
    }
}
