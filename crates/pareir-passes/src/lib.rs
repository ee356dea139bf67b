//! The optimization passes. Each takes a body and its analyses, and gives a new body.

mod common_gep;
mod dead_code;
mod expander;
mod logical_sroa;
mod loop_idiom;
mod lower_structured;
mod mem2reg;
mod pass;
mod report;
mod scalar;
mod sroa;
mod structured;

pub use common_gep::CommonGep;
pub use expander::Expander;
pub use pass::*;
pub use report::*;
