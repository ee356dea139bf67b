//! Keeps what users' analyses and passes computed from a function.
//!
//! Through a view, such code can see what a body leaves out: the names of private variables and the
//! numbers of metadata. A result that may have looked at those holds only while the function's text
//! is the same, and any other while its body is.

use std::any::Any;
use std::sync::Arc;

use pareir_db::{self as db, Executions, OwnCode, OwnResult, Query, Version};
use xxhash_rust::xxh3::xxh3_128;

use super::Function;

impl Function<'_> {
    /// What `code`, which `compute` runs, makes of this function.
    pub(crate) fn remember<Output: Any + Send + Sync>(
        &self,
        code: OwnCode,
        compute: impl FnOnce() -> Output,
    ) -> Arc<Output> {
        let db = self.engine.database();
        let version = Version::new(&db, self.body);
        let cell_for = |text_hash| db::own_result(&db, version, self.label(), code, text_hash);

        let mut cell = cell_for(None);
        if let Some(first_text) = cell.get().and_then(|first| first.text_hash) {
            // Printing the text also tells whoever asked that its own result depends on it.
            let text = self.text_hash();
            if text != first_text {
                cell = cell_for(Some(text));
            }
        }
        let result = match cell.get() {
            Some(known) => known.clone(),
            None => {
                // Computed outside the cell, so that no thread waits for code that pareir did not write.
                let computed = self.run_own_code(code, compute);
                _ = cell.set(computed.clone());
                computed
            }
        };
        result.value.downcast().expect("one piece of code has one type of result")
    }

    fn run_own_code<Output: Any + Send + Sync>(
        &self,
        code: OwnCode,
        compute: impl FnOnce() -> Output,
    ) -> OwnResult {
        let mut executions = Executions::default();
        executions.record(match code {
            OwnCode::Analysis(_) => Query::OwnAnalysis,
            OwnCode::Pass(_) => Query::OwnPass,
        });
        self.engine.work().record(self.label(), executions);

        let had_shown_names = self.has_shown_names.replace(false);
        let value = Arc::new(compute());
        let text_hash = self.has_shown_names.get().then(|| self.text_hash());
        self.has_shown_names.set(had_shown_names || text_hash.is_some());
        OwnResult { value, text_hash }
    }

    fn text_hash(&self) -> u128 {
        xxh3_128(self.to_string().as_bytes())
    }
}
