//! What it means for a program to be small.

use std::io::Write;

use anyhow::Result;
use pareir_toolchain::{ObjectSizes, loaded_content};

use super::jobs::FinishedJob;

const GZIP_LEVEL: u8 = 9;

/// The settings of `brotli` with no options.
const BROTLI_QUALITY: u32 = 11;
const BROTLI_WINDOW_BITS: u32 = 24;

/// Which size a link makes small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Objective {
    /// That of the code and data.
    #[default]
    Size,
    /// That of the file after gzip or brotli.
    Compressed,
}

impl Objective {
    /// A quick measure for comparing two builds of one program, before they are linked.
    pub(super) fn of_objects(self, objects: &[FinishedJob]) -> Result<u64> {
        let mut content = Vec::new();
        for job in objects {
            content.extend(loaded_content(&job.output.product)?);
        }
        match self {
            Self::Size => Ok(content.len() as u64),
            Self::Compressed => Ok(deflated_size(&content)),
        }
    }

    /// Whether the linked file `ours` is larger than `theirs` in any way that counts.
    pub(super) fn is_larger(self, ours: &[u8], theirs: &[u8]) -> Result<bool> {
        if self == Self::Size {
            return Ok(linked_size(ours) > linked_size(theirs));
        }
        let (our_brotli, their_brotli) = rayon::join(|| brotli_size(ours), || brotli_size(theirs));
        Ok(our_brotli? > their_brotli? || deflated_size(ours) > deflated_size(theirs))
    }
}

/// A wasm file or a raw image is loaded whole.
fn linked_size(file: &[u8]) -> u64 {
    let sizes = ObjectSizes::read(file).ok().filter(|_| file.starts_with(b"\x7fELF"));
    sizes.map_or(file.len() as u64, |sizes| sizes.bytes)
}

fn deflated_size(bytes: &[u8]) -> u64 {
    miniz_oxide::deflate::compress_to_vec(bytes, GZIP_LEVEL).len() as u64
}

fn brotli_size(bytes: &[u8]) -> Result<u64> {
    let buffer_bytes = 1 << 16;
    let mut encoder =
        brotli::CompressorWriter::new(Vec::new(), buffer_bytes, BROTLI_QUALITY, BROTLI_WINDOW_BITS);
    encoder.write_all(bytes)?;
    Ok(encoder.into_inner().len() as u64)
}
