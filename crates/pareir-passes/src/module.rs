//! Passes over a whole module. Each works in three steps: a summary of every function, one
//! decision, and a rewrite of the functions that the decision names.

pub(crate) mod conventions;
pub(crate) mod drop_unwind_tables;
pub(crate) mod frame_pointers;
pub(crate) mod global_dce;
pub(crate) mod infer_attributes;
pub(crate) mod merge_constants;
pub(crate) mod merge_functions;
pub(crate) mod outline;
pub(crate) mod propagate_arguments;
pub(crate) mod simplify_globals;
