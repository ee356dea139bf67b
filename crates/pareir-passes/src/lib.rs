//! The optimization passes. Each takes a body and its analyses, and gives a new body.

mod call_graph;
mod common_gep;
mod dead_code;
mod drop_unwind_tables;
mod expander;
pub mod extract;
mod frame_pointers;
mod global_dce;
mod localize;
mod logical_sroa;
mod loop_idiom;
mod lower_structured;
mod mem2reg;
mod merge_constants;
mod merge_functions;
mod module_pass;
mod outline;
mod overview;
mod own_attributes;
mod pass;
mod pinned;
mod profile;
mod promises;
mod report;
mod scalar;
mod sroa;
mod structured;
mod tidy;

pub use common_gep::CommonGep;
pub use expander::Expander;
pub use module_pass::*;
pub use outline::Outline;
pub use pass::*;
pub use report::*;
