//! Passes over one function at a time.

pub(crate) mod common_gep;
pub(crate) mod localize;
pub(crate) mod logical_sroa;
pub(crate) mod loop_idiom;
pub(crate) mod lower_atomics;
pub(crate) mod lower_structured;
pub(crate) mod mem2reg;
pub(crate) mod sroa;
pub(crate) mod tidy;
