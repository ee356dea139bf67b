//! Analyses of a whole module. They read each function's [`Overview`](crate::Overview), never its
//! instructions. Some use several threads, so none but the call graph's components may run inside
//! a query.

pub(crate) mod call_graph;
pub(crate) mod components;
pub(crate) mod overview;
pub(crate) mod overviews;
pub(crate) mod pinned;
pub(crate) mod profile;
pub(crate) mod usage;
