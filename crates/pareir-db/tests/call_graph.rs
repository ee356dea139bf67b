//! The components of a call graph are computed once for each shape.

use std::sync::Arc;

use pareir_analysis::{CallGraph, Overview, Overviews};
use pareir_db::{CallShape, Database, Db, call_components};

/// The number of components with `code` in a function that `@even` calls, and whether a query ran.
fn ask(db: &Database, code: &str) -> (usize, bool) {
    let cx = db.context();
    let text = format!(
        "define void @even() {{ call void @odd() ret void }} define void @odd() {{ {code} ret void }}"
    );
    let module = pareir_text::read(cx, text.as_bytes()).unwrap();
    let mut overviews = Overviews::default();
    for (id, definition) in module.definitions() {
        overviews.insert(id, Arc::new(Overview::new(cx, &definition.body)));
    }
    let shape = CallShape::new(db, Arc::new(CallGraph::new(cx, &module, &overviews)));
    let count = call_components(db, shape).bottom_up().count();
    (count, !db.take_executions().is_empty())
}

#[test]
fn an_edit_that_keeps_the_calls_keeps_the_components() {
    let db = Database::new(Arc::default());
    assert_eq!(ask(&db, "call void @even()"), (1, true));
    assert_eq!(ask(&db, "fence seq_cst call void @even()"), (1, false));
    assert_eq!(ask(&db, "fence seq_cst"), (2, true));
}
