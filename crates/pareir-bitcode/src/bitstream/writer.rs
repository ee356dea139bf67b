//! Writes blocks and records.

use super::{
    Abbreviation, CHAR6, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, FIRST_ABBREVIATION,
    PLAIN_RECORD, Scalar, Tail,
};

#[derive(Default)]
pub(crate) struct BitWriter {
    bytes: Vec<u8>,
    /// The `count` bits that do not fill a word yet.
    pending: u64,
    count: u32,
}

impl BitWriter {
    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes), ..Self::default() }
    }

    /// Writes `value` in `width` bits, which must be at most 32.
    #[inline]
    fn fixed(&mut self, value: u64, width: u32) {
        self.pending |= value << self.count;
        self.count += width;
        if self.count >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.count -= 32;
        }
    }

    #[inline]
    pub(crate) fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar, value: u64) {
        match scalar {
            Scalar::Literal(_) => {}
            Scalar::Fixed(width) => self.fixed(value, width),
            Scalar::Vbr(width) => self.vbr(value, width),
            Scalar::Char6 => self.fixed(char6(value).expect("it was found to fit"), 6),
        }
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.count) % 32);
    }

    /// The bytes written so far, padded to whole words.
    pub(crate) fn into_bytes(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }

    /// Starts to write entries that are announced in `width` bits.
    pub(crate) fn entries<'a>(
        &'a mut self,
        width: u32,
        known: &'a [Abbreviation],
    ) -> BlockWriter<'a> {
        BlockWriter { out: self, width, known }
    }
}

/// Writes the entries of one block, each record in the first abbreviation that it fits.
pub(crate) struct BlockWriter<'a> {
    out: &'a mut BitWriter,
    width: u32,
    known: &'a [Abbreviation],
}

impl BlockWriter<'_> {
    #[inline]
    pub(crate) fn record(&mut self, code: u64, fields: &[u64]) {
        let Some(index) = self.known.iter().position(|known| known.fits(code, fields)) else {
            self.out.fixed(PLAIN_RECORD, self.width);
            self.out.vbr(code, 6);
            return self.array(Scalar::Vbr(6), fields);
        };
        if let (Tail::Array(element), rest) = self.start_record(index, fields) {
            self.array(element, rest);
        }
    }

    pub(crate) fn text(&mut self, code: u64, before: &[u64], text: &[u8]) {
        let fields = before.iter().copied().chain(text.iter().map(|&byte| byte.into()));
        self.record(code, &fields.collect::<smallvec::SmallVec<[u64; 64]>>());
    }

    /// Writes a record with a blob. Only an abbreviation can hold a blob, so the block must have
    /// one for `code`.
    pub(crate) fn blob(&mut self, code: u64, fields: &[u64], blob: &[u8]) {
        let suits =
            |known: &Abbreviation| (known.code, known.tail) == (Scalar::Literal(code), Tail::Blob);
        self.start_record(self.known.iter().position(suits).expect("one has a blob"), fields);
        self.out.vbr(blob.len() as u64, 6);
        self.out.align();
        self.out.bytes.extend_from_slice(blob);
        self.out.bytes.resize(self.out.bytes.len().next_multiple_of(4), 0);
    }

    #[inline]
    fn start_record<'f>(&mut self, index: usize, fields: &'f [u64]) -> (Tail, &'f [u64]) {
        let abbreviation = &self.known[index];
        self.out.fixed(FIRST_ABBREVIATION + index as u64, self.width);
        abbreviation
            .fields
            .iter()
            .zip(fields)
            .for_each(|(&scalar, &value)| self.out.scalar(scalar, value));
        (abbreviation.tail, &fields[abbreviation.fields.len()..])
    }

    #[inline]
    fn array(&mut self, element: Scalar, values: &[u64]) {
        self.out.vbr(values.len() as u64, 6);
        match element {
            Scalar::Vbr(6) => values.iter().for_each(|&value| self.out.vbr(value, 6)),
            Scalar::Fixed(width) => values.iter().for_each(|&value| self.out.fixed(value, width)),
            _ => values.iter().for_each(|&value| self.out.scalar(element, value)),
        }
    }

    pub(crate) fn define(&mut self, abbreviations: &[Abbreviation]) {
        for Abbreviation { code, fields, tail } in abbreviations {
            let extra = match tail {
                Tail::None => 0,
                Tail::Blob => 1,
                Tail::Array(_) => 2,
            };
            self.out.fixed(DEFINE_ABBREVIATION, self.width);
            self.out.vbr(1 + fields.len() as u64 + extra, 5);
            [code].into_iter().chain(fields).for_each(|&field| self.describe(field));
            match *tail {
                Tail::None => {}
                Tail::Blob => self.out.fixed(5 << 1, 4),
                Tail::Array(element) => {
                    self.out.fixed(3 << 1, 4);
                    self.describe(element);
                }
            }
        }
    }

    fn describe(&mut self, scalar: Scalar) {
        match scalar {
            Scalar::Literal(value) => {
                self.out.fixed(1, 1);
                self.out.vbr(value, 8);
            }
            Scalar::Fixed(width) | Scalar::Vbr(width) => {
                self.out.fixed(if scalar == Scalar::Fixed(width) { 1 << 1 } else { 2 << 1 }, 4);
                self.out.vbr(width.into(), 5);
            }
            Scalar::Char6 => self.out.fixed(4 << 1, 4),
        }
    }

    /// Writes an inner block that knows these abbreviations, or defines them first thing.
    pub(crate) fn block<T>(
        &mut self,
        id: u64,
        known: &[Abbreviation],
        fill: impl FnOnce(&mut BlockWriter) -> T,
    ) -> T {
        let width = Self::width_for(known);
        self.start_block(id, width, 0);
        let start = self.out.bytes.len();
        let mut inner = self.out.entries(width, known);
        let result = fill(&mut inner);
        inner.end_block();
        let words = ((self.out.bytes.len() - start) / 4) as u32;
        self.out.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
        result
    }

    pub(crate) fn width_for(known: &[Abbreviation]) -> u32 {
        (PLAIN_RECORD + known.len() as u64).ilog2() + 1
    }

    /// Writes only the header of a block, whose content is written elsewhere.
    pub(crate) fn start_block(&mut self, id: u64, width: u32, words: u32) {
        self.out.fixed(ENTER_BLOCK, self.width);
        self.out.vbr(id, 8);
        self.out.vbr(width.into(), 4);
        self.out.align();
        self.out.fixed(words.into(), 32);
    }

    pub(crate) fn end_block(&mut self) {
        self.out.fixed(END_BLOCK, self.width);
        self.out.align();
    }

    /// Adds records that were written apart, with no block or blob among them.
    pub(crate) fn append(&mut self, records: &BitWriter) {
        let (words, _) = records.bytes.as_chunks();
        for &word in words {
            self.out.fixed(u32::from_le_bytes(word).into(), 32);
        }
        self.out.fixed(records.pending, records.count);
    }
}

impl Abbreviation {
    #[inline]
    fn fits(&self, code: u64, values: &[u64]) -> bool {
        if !matches!(self.code, Scalar::Literal(own) if own == code) {
            return false;
        }
        let Some((single, rest)) = values.split_at_checked(self.fields.len()) else { return false };
        self.fields.iter().zip(single).all(|(field, &value)| field.fits(value))
            && match self.tail {
                Tail::None => rest.is_empty(),
                Tail::Array(element) => rest.iter().all(|&value| element.fits(value)),
                Tail::Blob => false,
            }
    }
}

impl Scalar {
    #[inline]
    fn fits(self, value: u64) -> bool {
        match self {
            Self::Literal(literal) => value == literal,
            Self::Fixed(width) => value >> width == 0,
            Self::Vbr(_) => true,
            Self::Char6 => char6(value).is_some(),
        }
    }
}

#[inline]
fn char6(value: u64) -> Option<u64> {
    const CODES: [Option<u8>; 128] = {
        let mut codes = [None; 128];
        let mut code = 0;
        while code < CHAR6.len() {
            codes[CHAR6[code] as usize] = Some(code as u8);
            code += 1;
        }
        codes
    };
    CODES.get(usize::try_from(value).ok()?)?.map(u64::from)
}
