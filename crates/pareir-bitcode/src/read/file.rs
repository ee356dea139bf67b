//! Finds the module in a file, and the blocks in the module.

use crate::bitstream::{Entry, Record, Span, Stream};
use crate::codes::{block, lone};
use crate::error::{Decoded, Fault, require, unknown};
use crate::{MAGIC, WRAPPER_MAGIC};

/// The size of the smallest block. Archivers leave padding after the last block, which is shorter
/// than this.
const SMALLEST_BLOCK_BYTES: usize = 12;

pub(super) struct File<'a> {
    pub(super) stream: Stream<'a>,
    /// The module to read.
    pub(super) module: Span,
    /// `-fsplit-lto-unit` makes files of two modules.
    pub(super) all_modules: Vec<Span>,
    /// The string table, which holds the names of the symbols.
    pub(super) strings: Vec<u8>,
}

impl<'a> File<'a> {
    /// Finds the first module in `bytes`. Sets `producer` as soon as it is known, so that an error can
    /// name it.
    pub(super) fn open(bytes: &'a [u8], producer: &mut Option<Vec<u8>>) -> Decoded<Self> {
        let (start, end) = bitstream_range(bytes)?;
        let stream = Stream::new(&bytes[..end.min(bytes.len())]);
        let mut offset = start + MAGIC.len();
        let mut all_modules = Vec::new();
        let mut strings = None;
        while offset < stream.len() && !is_padding(&bytes[offset..stream.len()], strings.is_some())
        {
            let span;
            (span, offset) = stream.top_block(offset)?;
            match span.id {
                block::IDENTIFICATION => read_identification(&stream, span, producer)?,
                block::MODULE => all_modules.push(span),
                block::STRINGS => stream.each_record(span, |record| {
                    strings = Some(record.blob.to_vec());
                    Ok(())
                })?,
                _ => {}
            }
        }
        match all_modules.first().copied().zip(strings).filter(|_| end <= bytes.len()) {
            Some((module, strings)) => Ok(Self { stream, module, all_modules, strings }),
            None => Err(Fault::from("the file is cut off, or older than LLVM 5")
                .at(offset.min(bytes.len()))),
        }
    }
}

fn is_padding(rest: &[u8], is_complete: bool) -> bool {
    is_complete && rest.len() < SMALLEST_BLOCK_BYTES
}

fn bitstream_range(bytes: &[u8]) -> Decoded<(usize, usize)> {
    let (words, _) = bytes.as_chunks();
    let (start, end) = match words {
        [magic, _, start, size, ..] if magic == WRAPPER_MAGIC => {
            let [start, size] = [start, size].map(|&word| u32::from_le_bytes(word) as usize);
            (start, start.saturating_add(size))
        }
        _ => (0, bytes.len()),
    };
    let is_found = start % 4 == 0 && bytes.get(start..).is_some_and(|rest| rest.starts_with(MAGIC));
    require(is_found, "the wrapper holds no bitcode")?;
    Ok((start, end))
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

/// The inner blocks and the records of the module's own block.
#[derive(Default)]
pub(super) struct ModuleContents {
    blocks: Vec<Span>,
    /// The module's records, in order. Their fields lie one after another in `fields`.
    records: Vec<StoredRecord>,
    fields: Vec<u64>,
}

struct StoredRecord {
    code: u64,
    offset: usize,
    /// Where the record's part of [`ModuleContents::fields`] ends.
    end: usize,
}

impl ModuleContents {
    pub(super) fn read(file: &mut File) -> Decoded<Self> {
        let mut contents = Self::default();
        file.stream.each_entry(file.module, |entry| {
            match entry {
                Entry::Block(span) => contents.blocks.push(span),
                Entry::Record(Record { code, fields, offset, .. }) => {
                    contents.fields.extend(fields);
                    let end = contents.fields.len();
                    contents.records.push(StoredRecord { code, offset, end });
                }
            }
            Ok(())
        })?;
        contents
            .blocks(block::BLOCK_INFO)
            .try_for_each(|span| file.stream.read_block_info(span))?;
        Ok(contents)
    }

    pub(super) fn blocks(&self, id: u64) -> impl Iterator<Item = Span> {
        self.blocks.iter().copied().filter(move |span| span.id == id)
    }

    pub(super) fn each_record(&self, mut visit: impl FnMut(Record) -> Decoded) -> Decoded {
        let mut start = 0;
        self.records.iter().try_for_each(|&StoredRecord { code, offset, end }| {
            let fields = &self.fields[start..end];
            start = end;
            visit(Record { code, fields, blob: &[], offset }).map_err(|fault| fault.at(offset))
        })
    }
}
