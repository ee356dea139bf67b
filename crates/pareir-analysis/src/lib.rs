//! Analyses of one function. Each is a plain value, worked out from a body or from other analyses,
//! and equal for equal input, which is what lets a database stop recomputing at it.

mod cost;
mod function;

pub use cost::*;
pub use function::alias::*;
pub use function::analyses::*;
pub use function::block::*;
pub use function::effects::*;
pub use function::gep_classes::*;
pub use function::library_calls::{FragileCode, is_memory_intrinsic, stated_alignments};
pub use function::loops::*;
pub use function::post_dominators::*;
pub use function::region::*;
pub use function::region_candidates::*;
pub use function::scalar_evolution::*;
pub use function::sizes::*;
