//! What the commands show to a person.

pub(crate) mod diagnostic;
pub(crate) mod explain;
pub(crate) mod help;
pub(crate) mod link_progress;
mod page;
pub(crate) mod panics;
pub(crate) mod progress;
pub(crate) mod report;
pub(crate) mod size;
pub(crate) mod text;
