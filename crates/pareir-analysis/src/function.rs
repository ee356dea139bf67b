//! Analyses of one body.

pub(crate) mod alias;
pub(crate) mod analyses;
pub(crate) mod block;
pub(crate) mod effects;
pub(crate) mod gep_classes;
pub(crate) mod library_calls;
pub(crate) mod loops;
pub(crate) mod post_dominators;
pub(crate) mod region;
pub(crate) mod region_candidates;
pub(crate) mod scalar_evolution;
pub(crate) mod sizes;
