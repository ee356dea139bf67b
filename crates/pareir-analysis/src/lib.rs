//! Analyses of one function. Each is a plain value, worked out from a body or from other analyses,
//! and equal for equal input, which is what lets a database stop recomputing at it.

mod alias;
mod analyses;
mod block;
mod cost;
mod effects;
mod gep_classes;
mod library_calls;
mod loops;
mod post_dominators;
mod region;
mod region_candidates;
mod scalar_evolution;
mod sizes;

pub use alias::*;
pub use analyses::*;
pub use block::*;
pub use cost::*;
pub use effects::*;
pub use gep_classes::*;
pub use library_calls::{FragileCode, is_memory_intrinsic, stated_alignments};
pub use loops::*;
pub use post_dominators::*;
pub use region::*;
pub use region_candidates::*;
pub use scalar_evolution::*;
pub use sizes::*;
