//! The results of analyses that users wrote, where those depend on one version of a function alone.
//!
//! Such code cannot run inside a query: it borrows the module for its views, and may use threads of
//! its own. So the query gives an empty cell, which the first caller fills.

use std::any::{Any, TypeId};
use std::sync::{Arc, OnceLock};

use pareir_ir::Label;

use crate::{Db, Version};

type OwnResult = Arc<dyn Any + Send + Sync>;

/// The cell for what `analysis` makes of the function `label`.
pub fn own_result<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    label: Label,
    analysis: TypeId,
) -> &'db OnceLock<OwnResult> {
    cell(db, OwnRun::new(db, version, label, analysis))
}

#[salsa::interned(revisions = usize::MAX)]
struct OwnRun<'db> {
    version: Version<'db>,
    label: Label,
    analysis: TypeId,
}

#[salsa::tracked(no_eq)]
fn cell<'db>(_db: &'db dyn Db, _run: OwnRun<'db>) -> OnceLock<OwnResult> {
    OnceLock::new()
}
