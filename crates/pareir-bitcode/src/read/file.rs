//! Finds the module in a file, and the blocks in the module.

use crate::bitstream::{Entry, Record, Span, Stream};
use crate::codes::{block, lone};
use crate::error::{Decoded, Fault, require, unknown};
use crate::{MAGIC, WRAPPER_MAGIC};

/// The least that a block takes. Archivers leave shorter padding after the last.
const SMALLEST_BLOCK_BYTES: usize = 12;

pub(super) struct File<'a> {
    pub(super) stream: Stream<'a>,
    pub(super) module: Span,
    /// The names of the symbols.
    pub(super) strings: Vec<u8>,
}

impl<'a> File<'a> {
    /// Sets `producer` as soon as it is known, for the sake of errors.
    pub(super) fn open(bytes: &'a [u8], producer: &mut Option<Vec<u8>>) -> Decoded<Self> {
        let (start, end) = bitstream_range(bytes)?;
        let (stream, mut offset) =
            (Stream::new(&bytes[..end.min(bytes.len())]), start + MAGIC.len());
        let (mut module, mut strings) = (None, None);
        while offset < stream.len() && !is_padding(&bytes[offset..stream.len()], strings.is_some())
        {
            let span;
            (span, offset) = stream.top_block(offset)?;
            match span.id {
                block::IDENTIFICATION => read_identification(&stream, span, producer)?,
                block::MODULE if module.replace(span).is_some() => {
                    let message = "the file holds several modules, as `-fsplit-lto-unit` makes";
                    return Err(Fault::from(message).at(span.offset()));
                }
                block::STRINGS => stream.each_record(span, |record| {
                    strings = Some(record.blob.to_vec());
                    Ok(())
                })?,
                _ => {}
            }
        }
        match module.zip(strings).filter(|_| end <= bytes.len()) {
            Some((module, strings)) => Ok(Self { stream, module, strings }),
            None => Err(Fault::from("the file is cut off, or older than LLVM 5")
                .at(offset.min(bytes.len()))),
        }
    }
}

fn is_padding(rest: &[u8], is_complete: bool) -> bool {
    is_complete && rest.len() < SMALLEST_BLOCK_BYTES
}

fn bitstream_range(bytes: &[u8]) -> Decoded<(usize, usize)> {
    let (start, end) = match bytes.as_chunks().0 {
        [magic, _, start, size, ..] if magic == WRAPPER_MAGIC => {
            let [start, size] = [start, size].map(|&word| u32::from_le_bytes(word) as usize);
            (start, start.saturating_add(size))
        }
        _ => (0, bytes.len()),
    };
    let is_found = start % 4 == 0 && bytes.get(start..).is_some_and(|it| it.starts_with(MAGIC));
    require(is_found, "the wrapper holds no bitcode").map(|()| (start, end))
}

fn read_identification(stream: &Stream, span: Span, producer: &mut Option<Vec<u8>>) -> Decoded {
    stream.each_record(span, |mut record| match (record.code, record.fields) {
        (lone::PRODUCER, _) => {
            *producer = Some(record.text());
            Ok(())
        }
        (lone::EPOCH, &[epoch]) if epoch != 0 => Err(unknown("epoch", epoch)),
        _ => Ok(()),
    })
}

/// The entries of the module's own block.
#[derive(Default)]
pub(super) struct Outline {
    blocks: Vec<Span>,
    /// Each code with its offset, and the end of its part of `fields`.
    records: Vec<(u64, usize, usize)>,
    fields: Vec<u64>,
}

impl Outline {
    pub(super) fn read(file: &mut File) -> Decoded<Self> {
        let mut outline = Self::default();
        file.stream.each_entry(file.module, |entry| {
            match entry {
                Entry::Block(span) => outline.blocks.push(span),
                Entry::Record(Record { code, fields, offset, .. }) => {
                    outline.fields.extend(fields);
                    outline.records.push((code, offset, outline.fields.len()));
                }
            }
            Ok(())
        })?;
        outline.blocks(block::BLOCK_INFO).try_for_each(|span| file.stream.read_block_info(span))?;
        Ok(outline)
    }

    pub(super) fn blocks(&self, id: u64) -> impl Iterator<Item = Span> {
        self.blocks.iter().copied().filter(move |span| span.id == id)
    }

    pub(super) fn each_record(&self, mut visit: impl FnMut(Record) -> Decoded) -> Decoded {
        let mut start = 0;
        self.records.iter().try_for_each(|&(code, offset, end)| {
            let fields = &self.fields[std::mem::replace(&mut start, end)..end];
            visit(Record { code, fields, blob: &[], offset }).map_err(|fault| fault.at(offset))
        })
    }
}
