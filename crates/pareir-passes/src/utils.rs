//! What several passes share.

pub(crate) mod call_graph;
pub(crate) mod dead_code;
pub(crate) mod expander;
pub mod extract;
pub(crate) mod own_attributes;
pub(crate) mod pinned;
pub(crate) mod profile;
pub(crate) mod promises;
pub(crate) mod scalar;
pub(crate) mod structured;
