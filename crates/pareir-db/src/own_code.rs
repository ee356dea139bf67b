//! The results of analyses and passes that users wrote.
//!
//! Such code cannot run inside a query: it borrows the module for its views, and may use threads of
//! its own. So the query gives an empty cell, which the first caller fills.

use std::any::{Any, TypeId};
use std::sync::{Arc, OnceLock};

use pareir_ir::Label;

use crate::{Db, Version};

/// Which code computed a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OwnCode {
    Analysis(TypeId),
    /// A number that no other pass in the process has.
    Pass(u64),
}

#[derive(Clone)]
pub struct OwnResult {
    pub value: Arc<dyn Any + Send + Sync>,
    /// A hash of the function's text, if the code saw what a body leaves out, such as the names of
    /// private variables. The value then holds only for that text.
    pub text_hash: Option<u128>,
}

/// The cell for what `code` makes of the function `label`. The first result for a version goes into
/// the cell without a `text_hash`. Results for other texts of that version get a cell each.
pub fn own_result<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    label: Label,
    code: OwnCode,
    text_hash: Option<u128>,
) -> &'db OnceLock<OwnResult> {
    cell(db, OwnRun::new(db, version, label, code, text_hash))
}

#[salsa::interned(revisions = usize::MAX)]
struct OwnRun<'db> {
    version: Version<'db>,
    label: Label,
    code: OwnCode,
    text_hash: Option<u128>,
}

#[salsa::tracked(no_eq)]
fn cell<'db>(_db: &'db dyn Db, _run: OwnRun<'db>) -> OnceLock<OwnResult> {
    OnceLock::new()
}
