//! Queries about a module's call graph.

use std::sync::Arc;

use pareir_analysis::{CallComponents, CallGraph};

use crate::{Db, Query};

/// A call graph, shared by every version of a module that has this shape. What is keyed on it
/// survives each edit and pass that keeps the symbols and the edges between them.
#[salsa::interned(revisions = usize::MAX)]
pub struct CallShape<'db> {
    pub graph: Arc<CallGraph>,
}

#[salsa::tracked]
pub fn call_components<'db>(db: &'db dyn Db, shape: CallShape<'db>) -> Arc<CallComponents> {
    db.record(Query::CallComponents);
    Arc::new(CallComponents::new(shape.graph(db)))
}
