//! The summaries that one run has asked for, by symbol.
//!
//! Most module passes ask about every function, and few functions change between two passes.
//! Comparing two pointers is many times quicker than finding a query by the body's content.

use std::sync::Arc;

use pareir_ir::{Body, GlobalId, Id};
use pareir_passes::{AnySummary, SummaryKind};
use rustc_hash::FxHashMap;

/// For each kind, a list that is indexed by symbol.
#[derive(Default)]
pub(super) struct LatestSummaries(FxHashMap<SummaryKind, Vec<Option<Summarized>>>);

#[derive(Clone)]
struct Summarized {
    body: Arc<Body>,
    summary: AnySummary,
}

impl LatestSummaries {
    pub(super) fn get(
        &self,
        kind: SummaryKind,
        id: GlobalId,
        body: &Arc<Body>,
    ) -> Option<AnySummary> {
        let latest = self.0.get(&kind)?.get(id.index())?.as_ref()?;
        Arc::ptr_eq(&latest.body, body).then(|| latest.summary.clone())
    }

    pub(super) fn insert(
        &mut self,
        kind: SummaryKind,
        id: GlobalId,
        body: Arc<Body>,
        summary: AnySummary,
    ) {
        let list = self.0.entry(kind).or_default();
        list.resize(list.len().max(id.index() + 1), None);
        list[id.index()] = Some(Summarized { body, summary });
    }
}
