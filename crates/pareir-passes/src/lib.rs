//! The optimization passes. Each takes a body and its analyses, and gives a new body.

mod common_gep;
mod dead_code;
mod drop_unwind_tables;
mod expander;
mod global_dce;
mod logical_sroa;
mod loop_idiom;
mod lower_structured;
mod mem2reg;
mod merge_constants;
mod module_pass;
mod pass;
mod pinned;
mod report;
mod scalar;
mod sroa;
mod structured;

pub use common_gep::CommonGep;
pub use expander::Expander;
pub use module_pass::*;
pub use pass::*;
pub use report::*;
