//! How commands read modules and write their results.

pub(crate) mod input;
mod mapped;
pub(crate) mod output;
pub(crate) mod reports;
pub(crate) mod version;
