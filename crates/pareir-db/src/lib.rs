//! The salsa inputs and queries of pareir.
//!
//! ```text
//! Function -> Version -> cfg -> dominators, post_dominators -> loops -> scalar_evolution
//!                    |-> gep_classes
//!                    |-> blocks -> block_summary
//!                    |-> verify
//!                    |-> summary
//!                    |-> run_pass -> the next Version
//! Rewrite -> rewritten
//! ```
//!
//! A body holds all that a pass may read, so no query looks at a module. No query may use rayon:
//! salsa would lose its dependencies.

mod analyses;
mod database;
mod executions;
mod module_steps;
mod per_block;
mod versions;

pub use analyses::*;
pub use database::*;
pub use executions::*;
pub use module_steps::*;
pub use per_block::*;
pub use versions::*;
