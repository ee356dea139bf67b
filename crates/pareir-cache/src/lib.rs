//! Keeps what passes made of bodies on disk, for other processes. docs/cache.md has the format.

mod codec;
mod folder;
mod pack;

pub use folder::Folder;
pub use pack::{Pack, Product};

/// Is part of every key, so what another build stored is never found.
const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("SOURCE_DIGEST"));
