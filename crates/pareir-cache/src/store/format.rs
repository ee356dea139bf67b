//! The bytes of a pack file: a header, and then entries up to the end.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The start of every pack. Its last four bytes are the version of the format.
pub(super) const HEADER: &[u8] = b"pareir-pack\0\x01\0\0\0";

pub(super) struct Entry<'a> {
    pub(super) key: u128,
    pub(super) checksum: u64,
    pub(super) blob: &'a [u8],
}

impl<'a> Entry<'a> {
    pub(super) fn new(key: u128, blob: &'a [u8]) -> Self {
        Self { key, checksum: checksum(key, blob), blob }
    }

    /// Takes one entry off the front of `rest`, unless the file ends within it.
    pub(super) fn read(rest: &mut &'a [u8]) -> Option<Self> {
        let key = u128::from_le_bytes(take(rest)?);
        let checksum = u64::from_le_bytes(take(rest)?);
        let length = u32::from_le_bytes(take(rest)?);
        let blob = rest.split_off(..length as usize)?;
        Some(Self { key, checksum, blob })
    }

    pub(super) fn write(&self, file: &mut Vec<u8>) {
        file.extend_from_slice(&self.key.to_le_bytes());
        file.extend_from_slice(&self.checksum.to_le_bytes());
        file.extend_from_slice(&(self.blob.len() as u32).to_le_bytes());
        file.extend_from_slice(self.blob);
    }

    pub(super) fn is_intact(&self) -> bool {
        checksum(self.key, self.blob) == self.checksum
    }
}

fn take<const LENGTH: usize>(rest: &mut &[u8]) -> Option<[u8; LENGTH]> {
    rest.split_off(..LENGTH)?.try_into().ok()
}

/// The checksum covers the key too, so that a blob under the wrong key is refused.
fn checksum(key: u128, blob: &[u8]) -> u64 {
    xxh3_64_with_seed(blob, xxh3_64(&key.to_le_bytes()))
}
