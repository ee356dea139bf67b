//! The entries of one module and pipeline, which are read and written together.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use pareir_ir::{Body, Context, Linkage, Module};
use pareir_passes::Remark;
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128, xxh3_128_with_seed};

use crate::codec::{Decoder, Encoder, Stored};
use crate::{BUILD, Folder};

/// Ends in the version of the format.
const HEADER: &[u8] = b"pareir-pack\0\x01\0\0\0";

/// What some work made of a body.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Product {
    /// `None` if the body stayed as it was.
    pub body: Option<Arc<Body>>,
    /// Each with the position of its pass in the work.
    pub remarks: Vec<(u32, Remark)>,
}

pub struct Pack {
    folder: Folder,
    name: u128,
    bytes: Vec<u8>,
    /// The most recently used come first.
    old: IndexMap<u128, OldEntry, FxBuildHasher>,
    new: Mutex<Vec<(u128, Vec<u8>)>>,
    function_count: usize,
}

struct OldEntry {
    checksum: u64,
    payload: Range<usize>,
    is_used: AtomicBool,
}

impl Pack {
    /// A pack that is missing or cannot be read is an empty one.
    pub fn open(folder: &Folder, cx: &Context, module: &Module, pipeline: &str) -> Self {
        let name = pack_name(cx, module, pipeline);
        let bytes = folder.read(name).unwrap_or_default();
        let (mut old, mut rest) =
            (IndexMap::default(), bytes.strip_prefix(HEADER).unwrap_or_default());
        while let Some((key, checksum, length)) = entry_header(&mut rest)
            && rest.split_off(..length).is_some()
        {
            let end = bytes.len() - rest.len();
            old.insert(
                key,
                OldEntry { checksum, payload: end - length..end, is_used: false.into() },
            );
        }
        let function_count = module.definitions().count();
        Self { folder: folder.clone(), name, bytes, old, new: Mutex::default(), function_count }
    }

    /// What `work`, which `compute` does, makes of `body`. Also says whether it was found.
    pub fn get_or_compute<Failure>(
        &self,
        cx: &Context,
        work: &str,
        body: &Body,
        compute: impl FnOnce() -> Result<Product, Failure>,
    ) -> Result<(Product, bool), Failure> {
        let mut encoder = Encoder::new(cx);
        encoder.text(BUILD.as_bytes());
        encoder.text(work.as_bytes());
        body.put(&mut encoder);
        let Some(key) = encoder.take_bytes().map(|bytes| xxh3_128(&bytes)) else {
            return Ok((compute()?, false));
        };
        if let Some(entry) = self.old.get(&key)
            && let payload = &self.bytes[entry.payload.clone()]
            && checksum(key, payload) == entry.checksum
            && let Some(product) = decode(Decoder::after(&encoder, payload), body)
        {
            entry.is_used.store(true, Ordering::Relaxed);
            return Ok((product, true));
        }
        let product = compute()?;
        product.body.put(&mut encoder);
        product.remarks.put(&mut encoder);
        let payload = encoder.take_bytes().filter(|it| u32::try_from(it.len()).is_ok());
        self.new.lock().unwrap_or_else(PoisonError::into_inner).extend(payload.map(|it| (key, it)));
        Ok((product, false))
    }

    /// Keeps what was used, and about as much again of what came before, for edits that are undone.
    pub fn save(self) -> io::Result<()> {
        let mut new = self.new.into_inner().unwrap_or_else(PoisonError::into_inner);
        if new.is_empty() {
            return self.folder.mark_used(self.name);
        }
        new.sort_unstable_by_key(|&(key, _)| key);
        new.dedup_by_key(|&mut (key, _)| key);
        let kept =
            self.old.iter().filter(|(key, _)| new.binary_search_by_key(*key, |it| it.0).is_err());
        let (used, unused): (Vec<_>, Vec<_>) =
            kept.partition(|(_, it)| it.is_used.load(Ordering::Relaxed));
        let spare = 2 * self.function_count.max(new.len() + used.len()) - new.len() - used.len();

        let new = new.iter().map(|(key, payload)| (*key, checksum(*key, payload), &payload[..]));
        let old = used.into_iter().chain(unused.into_iter().take(spare));
        let mut bytes = HEADER.to_vec();
        for (key, checksum, payload) in
            new.chain(old.map(|(&key, it)| (key, it.checksum, &self.bytes[it.payload.clone()])))
        {
            for part in [
                &key.to_le_bytes()[..],
                &checksum.to_le_bytes(),
                &(payload.len() as u32).to_le_bytes(),
                payload,
            ] {
                bytes.extend_from_slice(part);
            }
        }
        self.folder.write(self.name, &bytes)
    }
}

fn decode(mut from: Decoder, input: &Body) -> Option<Product> {
    let (body, remarks): (Option<Arc<Body>>, Vec<(u32, Remark)>) = Stored::get(&mut from)?;
    let slots = body.as_deref().unwrap_or(input).metadata_slots();
    let is_sound = body.as_ref().is_none_or(|body| from.is_sound(input, body))
        && remarks
            .iter()
            .filter_map(|(_, remark)| remark.location)
            .all(|slot| slots.get(slot).is_some());
    is_sound.then_some(Product { body, remarks })
}

/// The key, the checksum and the length.
fn entry_header(rest: &mut &[u8]) -> Option<(u128, u64, usize)> {
    let key = u128::from_le_bytes(rest.split_off(..16)?.try_into().ok()?);
    let checksum = u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?);
    Some((key, checksum, u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?) as usize))
}

/// Covers the key too, so that a payload under the wrong one is refused.
fn checksum(key: u128, payload: &[u8]) -> u64 {
    xxh3_64_with_seed(payload, xxh3_64(&key.to_le_bytes()))
}

/// Says only where to look. The least hash of the functions' names tells modules apart, outlasts
/// nearly every edit, and is the same on every machine.
fn pack_name(cx: &Context, module: &Module, pipeline: &str) -> u128 {
    let functions = module.definitions().map(|(id, _)| &module.globals[id]);
    let marks = functions.filter_map(|it| {
        let is_shared = !(it.linkage == Linkage::External || it.linkage.is_local());
        Some((is_shared, xxh3_64(&cx[it.label.name()?])))
    });
    let path = module.source_filename.map_or(&[][..], |name| &cx[name]);
    let file = path.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or_default();
    let triple = cx[module.target].triple_text.map_or(&[][..], |name| &cx[name]);
    let parts = [BUILD.as_bytes(), pipeline.as_bytes(), triple, file];
    xxh3_128_with_seed(&parts.join(&0), marks.min().map_or(0, |(_, hash)| hash))
}
