//! What the commands show to a person.

pub(crate) mod diagnostic;
pub(crate) mod help;
pub(crate) mod link_progress;
pub(crate) mod panics;
pub(crate) mod progress;
pub(crate) mod size;
