//! Reads blocks and records. No length is believed beyond the bits that are left.

use rustc_hash::FxHashMap;

use super::{
    Abbreviation, CHAR6, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, FIRST_ABBREVIATION, Scalar,
    TOP_WIDTH, Tail,
};
use crate::codes::lone;
use crate::error::{Decoded, Fault, entry, require, unknown};

/// Literals take no bits, so a longer abbreviation could make huge records from a tiny file.
const MAX_ABBREVIATION_FIELDS: usize = 64;

/// A block that has not been entered. Its ends are in bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub(crate) id: u64,
    width: u32,
    start: usize,
    end: usize,
}

impl Span {
    pub(crate) fn offset(self) -> usize {
        self.start / 8
    }

    pub(crate) fn bytes(self) -> usize {
        (self.end - self.start) / 8
    }
}

pub(crate) enum Entry<'a> {
    Block(Span),
    Record(Record<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub(crate) code: u64,
    /// The fields that have not been read yet.
    pub(crate) fields: &'a [u64],
    pub(crate) blob: &'a [u8],
    pub(crate) offset: usize,
}

impl<'a> Record<'a> {
    #[inline]
    pub(crate) fn optional(&mut self) -> Option<u64> {
        self.fields.split_off_first().copied()
    }

    #[inline]
    pub(crate) fn number(&mut self) -> Decoded<u64> {
        self.optional().ok_or_else(|| "a record is too short".into())
    }

    #[inline]
    pub(crate) fn small<T: TryFrom<u64>>(&mut self) -> Decoded<T> {
        T::try_from(self.number()?).map_err(|_| "a number is too large".into())
    }

    /// Reads a field that a later version of LLVM added to the record, or gives zero if it is
    /// absent.
    #[inline]
    pub(crate) fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn coded<T>(&mut self, what: &str, decode: fn(u64) -> Option<T>) -> Decoded<T> {
        let code = self.number()?;
        decode(code).ok_or_else(|| unknown(what, code))
    }

    pub(crate) fn take(&mut self, count: u64) -> Decoded<&'a [u64]> {
        let taken = usize::try_from(count).ok().and_then(|count| self.fields.split_off(..count));
        taken.ok_or_else(|| "a record is too short".into())
    }

    pub(crate) fn rest(&mut self) -> &'a [u64] {
        std::mem::take(&mut self.fields)
    }

    /// Reads the remaining fields as a string.
    pub(crate) fn text(&mut self) -> Vec<u8> {
        self.rest().iter().map(|&byte| byte as u8).collect()
    }

    /// Fails if the record has unread fields, whose meaning would otherwise be lost.
    #[inline]
    pub(crate) fn finish(self) -> Decoded {
        if self.fields.is_empty() {
            Ok(())
        } else {
            Err(unknown("longer form of record", self.code))
        }
    }
}

/// A file, and the abbreviations that it gives to all blocks of one kind.
pub(crate) struct Stream<'a> {
    bytes: &'a [u8],
    shared: FxHashMap<u64, Vec<Abbreviation>>,
}

impl<'a> Stream<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, shared: FxHashMap::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// The block that starts at the byte `offset`, outside all others, and the offset after it.
    pub(crate) fn top_block(&self, offset: usize) -> Decoded<(Span, usize)> {
        let mut bits = Bits::new(self.bytes, offset * 8);
        let span = require(bits.fixed(TOP_WIDTH) == ENTER_BLOCK, "expected a block")
            .and_then(|()| bits.block())
            .map_err(|fault| fault.at(offset))?;
        Ok((span, span.end / 8))
    }

    pub(crate) fn open(&self, span: Span) -> Cursor<'_> {
        Cursor {
            bits: Bits { bytes: self.bytes, at: span.start, end: span.end },
            width: span.width,
            shared: self.shared.get(&span.id).map_or(&[], Vec::as_slice),
            own: Vec::new(),
            fields: Vec::new(),
        }
    }

    /// Visits each entry of a block. An error from `visit` gets the offset of its entry.
    #[inline]
    pub(crate) fn each_entry(
        &self,
        span: Span,
        mut visit: impl FnMut(Entry) -> Decoded,
    ) -> Decoded {
        let mut cursor = self.open(span);
        loop {
            let offset = cursor.bits.at / 8;
            match cursor.next()? {
                Some(entry) => visit(entry).map_err(|fault| fault.at(offset))?,
                None => return Ok(()),
            }
        }
    }

    #[inline]
    pub(crate) fn each_record(
        &self,
        span: Span,
        mut visit: impl FnMut(Record) -> Decoded,
    ) -> Decoded {
        self.each_entry(span, |entry| match entry {
            Entry::Record(record) => visit(record),
            Entry::Block(inner) => Err(unknown("block", inner.id)),
        })
    }

    /// Reads the `BLOCKINFO` block, whose abbreviations belong to the kind of block that it named
    /// last.
    pub(crate) fn read_block_info(&mut self, span: Span) -> Decoded {
        let mut cursor = self.open(span);
        let mut owner = 0;
        let mut shared = FxHashMap::<u64, Vec<Abbreviation>>::default();
        loop {
            let next = cursor.next()?.map(|entry| match entry {
                Entry::Record(mut record) if record.code == lone::SET_BLOCK => record.or_zero(),
                _ => owner,
            });
            shared.entry(owner).or_default().append(&mut cursor.own);
            let Some(next) = next else { break };
            owner = next;
        }
        self.shared = shared;
        Ok(())
    }

    /// The `count` numbers that `bytes` holds in chunks of six bits.
    pub(crate) fn packed_numbers(bytes: &[u8], count: u64) -> Decoded<Vec<u64>> {
        let mut bits = Bits::new(bytes, 0);
        let mut numbers = Vec::new();
        bits.array(Scalar::Vbr(6), count, &mut numbers)?;
        bits.check_end()?;
        Ok(numbers)
    }
}

pub(crate) struct Cursor<'a> {
    bits: Bits<'a>,
    width: u32,
    shared: &'a [Abbreviation],
    own: Vec<Abbreviation>,
    fields: Vec<u64>,
}

impl Cursor<'_> {
    /// Steps over an inner block. Gives `None` at the end.
    #[inline]
    pub(crate) fn next(&mut self) -> Decoded<Option<Entry<'_>>> {
        loop {
            let offset = self.bits.at / 8;
            let locate = |fault: Fault| fault.at(offset);
            match self.bits.fixed(self.width) {
                END_BLOCK => {
                    let is_last = self.bits.at.next_multiple_of(32) == self.bits.end;
                    require(is_last, "a block does not end where it says").map_err(locate)?;
                    return Ok(None);
                }
                ENTER_BLOCK => return Ok(Some(Entry::Block(self.bits.block().map_err(locate)?))),
                DEFINE_ABBREVIATION => self.own.push(self.bits.abbreviation().map_err(locate)?),
                form => return Ok(Some(Entry::Record(self.record(form, offset).map_err(locate)?))),
            }
        }
    }

    #[inline]
    fn record(&mut self, form: u64, offset: usize) -> Decoded<Record<'_>> {
        let Self { bits, fields, .. } = self;
        fields.clear();
        let (code, tail) = match form.checked_sub(FIRST_ABBREVIATION) {
            None => (bits.vbr6(), Tail::Array(Scalar::Vbr(6))),
            Some(index) => {
                let abbreviation = match self.shared.get(index as usize) {
                    Some(shared) => shared,
                    None => entry(&self.own, index - self.shared.len() as u64, "abbreviation")?,
                };
                let code = bits.scalar(abbreviation.code);
                fields.extend(abbreviation.fields.iter().map(|&field| bits.scalar(field)));
                (code, abbreviation.tail)
            }
        };
        let mut blob = &[][..];
        match tail {
            Tail::None => {}
            Tail::Array(element) => {
                let count = bits.vbr6();
                bits.array(element, count, fields)?;
            }
            Tail::Blob => blob = bits.blob()?,
        }
        bits.check_end()?;
        Ok(Record { code, fields, blob, offset })
    }
}

/// A position in the bitstream. Reading past the end gives nonsense, which [`Self::check_end`] then
/// reports.
#[derive(Clone, Copy)]
struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
    end: usize,
}

impl<'a> Bits<'a> {
    fn new(bytes: &'a [u8], at: usize) -> Self {
        Self { bytes, at, end: bytes.len() * 8 }
    }

    #[inline]
    fn check_end(&self) -> Decoded {
        require(self.at <= self.end, "a record runs past the end of its block")
    }

    fn left(&self) -> u64 {
        self.end.saturating_sub(self.at) as u64
    }

    /// Reads a number of `width` bits, which must be at most 32.
    #[inline]
    fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.at += width as usize;
        value
    }

    /// At least the next 57 bits, as the lowest bits.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.at / 8..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(&word) => u64::from_le_bytes(word),
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        word >> (self.at % 8)
    }

    /// Reads a number in chunks of six bits, as most are. Up to four take no branch.
    #[inline(always)]
    fn vbr6(&mut self) -> u64 {
        const CONTINUES: u64 = 0b100000_100000_100000_100000;
        let word = self.peek();
        let last_chunks = !word & CONTINUES;
        if last_chunks == 0 {
            return self.vbr(6);
        }
        let length = last_chunks.trailing_zeros() + 1;
        self.at += length as usize;
        let chunks = word & ((1 << length) - 1);
        (0..4).map(|chunk| (chunks >> (6 * chunk) & 31) << (5 * chunk)).sum()
    }

    #[inline]
    fn vbr(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let mut value = 0;
        let mut shift = 0;
        while shift < 64 {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return value;
            }
            shift += width - 1;
        }
        self.at = self.end + 1;
        value
    }

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar) -> u64 {
        match scalar {
            Scalar::Literal(value) => value,
            Scalar::Fixed(width) => self.fixed(width),
            Scalar::Vbr(6) => self.vbr6(),
            Scalar::Vbr(width) => self.vbr(width),
            Scalar::Char6 => CHAR6[self.fixed(6) as usize].into(),
        }
    }

    #[inline]
    fn array(&mut self, element: Scalar, count: u64, into: &mut Vec<u64>) -> Decoded {
        let width = match element {
            Scalar::Fixed(width) | Scalar::Vbr(width) => width.into(),
            Scalar::Char6 => 6,
            Scalar::Literal(_) => return Err("the elements of an array take no bits".into()),
        };
        require(count.saturating_mul(width) <= self.left(), "a record is longer than its block")?;
        match element {
            Scalar::Vbr(6) => self.repeat(count, into, Self::vbr6),
            Scalar::Fixed(width) => self.repeat(count, into, |bits| bits.fixed(width)),
            _ => self.repeat(count, into, |bits| bits.scalar(element)),
        }
        Ok(())
    }

    /// Works on a copy, whose position can stay in a register.
    #[inline(always)]
    fn repeat(&mut self, count: u64, into: &mut Vec<u64>, read: impl Fn(&mut Self) -> u64) {
        let mut bits = *self;
        into.reserve(count as usize);
        for _ in 0..count {
            into.push(read(&mut bits));
        }
        *self = bits;
    }

    fn blob(&mut self) -> Decoded<&'a [u8]> {
        let length = self.vbr(6);
        self.at = self.at.next_multiple_of(32);
        self.check_end()?;
        require(length <= self.left() / 8, "a record is longer than its block")?;
        let blob = &self.bytes[self.at / 8..][..length as usize];
        self.at = (self.at + blob.len() * 8).next_multiple_of(32);
        Ok(blob)
    }

    fn block(&mut self) -> Decoded<Span> {
        let id = self.vbr(8);
        let width = self.vbr(4);
        self.at = self.at.next_multiple_of(32);
        let length = self.fixed(32) * 32;
        let fits = self.at <= self.end && length <= self.left();
        require(fits, "a block is longer than what is left: the file is cut off or damaged")?;
        require((2..=32).contains(&width), "a block's entries have no usable width")?;
        let start = self.at;
        self.at += length as usize;
        Ok(Span { id, width: width as u32, start, end: self.at })
    }

    fn abbreviation(&mut self) -> Decoded<Abbreviation> {
        let count = self.vbr(5);
        require(count <= MAX_ABBREVIATION_FIELDS as u64, "an abbreviation is too long")?;
        let mut fields = Vec::new();
        let mut tail = Tail::None;
        for left in (0..count).rev() {
            if self.fixed(1) == 1 {
                fields.push(Scalar::Literal(self.vbr(8)));
                continue;
            }
            match (self.fixed(3), left) {
                (kind @ (1 | 2), _) => fields.push(match (kind, self.vbr(5)) {
                    (_, 0) => Scalar::Literal(0),
                    (1, width @ 1..=32) => Scalar::Fixed(width as u32),
                    (2, width @ 2..=32) => Scalar::Vbr(width as u32),
                    (_, width) => return Err(unknown("width of a field", width)),
                }),
                (3, 1) => tail = Tail::Array(Scalar::Char6),
                (4, _) => fields.push(Scalar::Char6),
                (5, 0) if tail == Tail::None => tail = Tail::Blob,
                (kind, _) => return Err(unknown("kind of field", kind)),
            }
        }
        if let Tail::Array(element) = &mut tail {
            *element = fields.pop().expect("one field followed");
        }
        self.check_end()?;
        require(!fields.is_empty(), "an abbreviation has no code")?;
        Ok(Abbreviation { code: fields.remove(0), fields, tail })
    }
}
