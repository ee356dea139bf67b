//! What the passes that turn memory into SSA values have in common.

pub(crate) mod debug;
pub(crate) mod lifetime;
mod promote;
pub(crate) mod speculate;

pub(crate) use self::promote::{promote, survey};
