//! What several passes share.

pub(crate) mod closed_functions;
pub(crate) mod copies;
pub(crate) mod dead_code;
pub(crate) mod expander;
pub mod extract;
pub(crate) mod promises;
pub(crate) mod scalar;
pub(crate) mod shared_debug;
pub(crate) mod structured;
