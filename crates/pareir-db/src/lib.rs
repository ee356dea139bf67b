//! The salsa queries of pareir.
//!
//! ```text
//! Version -> cfg -> dominators, post_dominators -> loops -> scalar_evolution
//!        |-> gep_classes
//!        |-> blocks -> block_summary
//!        |         |-> block_tokens -> region_candidates
//!        |-> verify
//!        |-> summary
//!        |-> run_pass, rewritten -> another Version
//!
//! CallShape -> call_components
//! ```
//!
//! A body holds all that a pass may read, so every query is keyed on content: an edit makes a new
//! [`Version`], and whatever is known about the others still holds. Nothing is ever invalidated.
//!
//! No query may use rayon: salsa keeps the running query in a thread-local.

mod analyses;
mod call_graph;
mod database;
mod executions;
mod module_steps;
mod own_code;
mod per_block;
mod versions;

pub use self::analyses::{
    QueriedAnalyses, Shape, cfg, dominators, gep_classes, loops, post_dominators,
    region_candidates, scalar_evolution,
};
pub use self::call_graph::{CallShape, call_components};
pub use self::database::{Database, Db};
pub use self::executions::{Counters, Executions, Query};
pub use self::module_steps::{rewritten, summary};
pub use self::own_code::own_result;
pub use self::per_block::{Block, block_summary, block_tokens, blocks};
pub use self::versions::{PassResult, Version, run_pass, verify};
