//! How commands read modules and write their results.

pub(crate) mod input;
pub(crate) mod output;
pub(crate) mod reports;
