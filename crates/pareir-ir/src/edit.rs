//! The ways to change code.

pub(crate) mod body;
pub(crate) mod module;
