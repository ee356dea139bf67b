//! Splits a session's module into partitions that can be compiled apart.

use std::num::NonZeroUsize;

use crate::{Error, Session};

/// The bitcode of each partition.
pub fn split(_session: &Session, _count: NonZeroUsize) -> Result<Vec<Vec<u8>>, Error> {
    todo!()
}
