//! The products of one module and pipeline, as the engine asks for them.

use std::io;

use pareir_ir::{Body, Context, Linkage, Module, Name};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use crate::codec::Codec;
use crate::store::Store;
use crate::{BUILD, Folder, Product};

pub struct Pack {
    store: Store,
    function_count: usize,
}

impl Pack {
    /// A pack that is missing or cannot be read is an empty one.
    pub fn open(folder: &Folder, cx: &Context, module: &Module, pipeline: &str) -> Self {
        Self {
            store: Store::open(folder, pack_name(cx, module, pipeline)),
            function_count: module.definitions().count(),
        }
    }

    /// What `work`, which `compute` does, makes of `body`, and whether that was found in the pack.
    pub fn get_or_compute<Failure>(
        &self,
        cx: &Context,
        work: &str,
        body: &Body,
        compute: impl FnOnce() -> Result<Product, Failure>,
    ) -> Result<(Product, bool), Failure> {
        let Some(codec) = Codec::new(cx, work, body) else {
            return Ok((compute()?, false));
        };
        let key = codec.key.bits();
        if let Some(product) = self.store.get(key, |blob| codec.decode(blob)) {
            return Ok((product, true));
        }
        let product = compute()?;
        if let Some(blob) = codec.encode(&product) {
            self.store.insert(key, blob);
        }
        Ok((product, false))
    }

    /// What `decode` makes of the bytes that [`Self::insert`] was given in an earlier process.
    pub fn get<T>(&self, name: &[u8], decode: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        self.store.get(key_of(name), decode)
    }

    pub fn insert(&self, name: &[u8], bytes: Vec<u8>) {
        self.store.insert(key_of(name), bytes);
    }

    /// Keeps what was used, and about as much again of what came before, for edits that are undone.
    pub fn save(self) -> io::Result<()> {
        self.store.save(self.function_count)
    }
}

fn key_of(name: &[u8]) -> u128 {
    xxh3_128_with_seed(name, xxh3_64(BUILD.as_bytes()))
}

/// A pack's name says only where to look: the keys decide what is found.
fn pack_name(cx: &Context, module: &Module, pipeline: &str) -> u128 {
    let bytes_of = |name: Option<Name>| name.map_or(&[][..], |name| &cx[name]);
    let path = bytes_of(module.source_filename);
    let file = path.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or_default();
    let triple = bytes_of(cx[module.target].triple_text);
    let parts = [BUILD.as_bytes(), pipeline.as_bytes(), triple, file];
    xxh3_128_with_seed(&parts.join(&0), least_name_hash(cx, module))
}

/// The least hash of the functions' names tells modules apart, outlasts nearly every edit, and is
/// the same on every machine. Functions that other modules may define too come last.
fn least_name_hash(cx: &Context, module: &Module) -> u64 {
    let functions = module.definitions().map(|(id, _)| &module.globals[id]);
    let hashes = functions.filter_map(|function| {
        let is_shared = !(function.linkage == Linkage::External || function.linkage.is_local());
        Some((is_shared, xxh3_64(&cx[function.label.name()?])))
    });
    hashes.min().map_or(0, |(_, hash)| hash)
}
