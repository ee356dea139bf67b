//! Keeps on disk what passes made of bodies, and what the jobs of a link made of partitions.
//! docs/cache.md has the format.
//!
//! `store` maps digests to blobs and knows nothing about IR. `codec` turns a [`Product`] into a
//! blob and back. A [`Pack`] joins the two for the engine.

mod codec;
mod pack;
mod store;

pub use codec::{Product, decode_change, encode_change};
pub use pack::Pack;
pub use store::{Folder, Usage};

/// Names this build of pareir. Every key covers it, so what another build stored is never found.
const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("SOURCE_DIGEST"));
