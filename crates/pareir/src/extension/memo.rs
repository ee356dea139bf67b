//! Keeps what code from outside computed from a function.
//!
//! Such code is no query: through a view it can see what a body leaves out, the names of private
//! variables and the numbers of metadata. So a result that may have looked at those holds only
//! while the function's text is the same, and any other while its body is.

use std::any::Any;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pareir_ir::{Body, Label};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::view::Function;

/// One function is seen as loaded, before each pass from outside, and at the end.
const VERSIONS_KEPT: usize = 4;

#[derive(Clone)]
struct Memo {
    body: Arc<Body>,
    text_hash: Option<u128>,
    result: Arc<dyn Any + Send + Sync>,
}

/// `Key` says what was computed.
pub(crate) struct Memos<Key>(Mutex<FxHashMap<(Key, Label), Vec<Memo>>>);

impl<Key> Default for Memos<Key> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Key: Copy + Eq + Hash> Memos<Key> {
    pub(crate) fn get_or_compute<Output: Any + Send + Sync>(
        &self,
        key: Key,
        function: &Function<'_>,
        compute: impl FnOnce() -> Output,
    ) -> Arc<Output> {
        let (key, body) = ((key, function.label()), function.body);
        let text_hash = || xxh3_128(function.to_string().as_bytes());
        let known = self.lock().get(&key).cloned().unwrap_or_default();
        // Printing the text also tells whoever asked that its own result depends on it.
        let holds = |it: &Memo| it.body == *body && it.text_hash.is_none_or(|it| it == text_hash());
        if let Some(memo) = known.into_iter().rev().find(holds) {
            return memo.result.downcast().expect("a key has one type of result");
        }

        let (result, has_shown_names) = function.watch_names(|| Arc::new(compute()));
        let text_hash = has_shown_names.then(text_hash);
        let mut memos = self.lock();
        let versions = memos.entry(key).or_default();
        if versions.len() == VERSIONS_KEPT {
            versions.remove(0);
        }
        versions.push(Memo { body: body.clone(), text_hash, result: result.clone() });
        result
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<(Key, Label), Vec<Memo>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
