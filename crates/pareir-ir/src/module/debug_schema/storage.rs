//! Where the fields of a debug node are in its bitcode record.

use crate::{FieldClass, Vocabulary};

#[derive(Clone, Copy, Debug)]
pub struct RecordLayout {
    pub code: u64,
    /// The number of words that LLVM 14 writes, and LLVM 23.
    pub shortest: usize,
    pub longest: usize,
    /// The bits of the first word that mark the present form. Its lowest says `distinct`.
    pub header: u64,
    /// The bit of the first word which says that sizes and offsets are metadata, if there is one.
    pub sizes_are_references: u64,
}

impl RecordLayout {
    pub(super) const fn header(self, header: u64) -> Self {
        Self { header, ..self }
    }

    pub(super) const fn sizes(self, sizes_are_references: u64) -> Self {
        Self { sizes_are_references, ..self }
    }
}

pub(super) const fn record(code: u64, shortest: usize, longest: usize) -> RecordLayout {
    RecordLayout { code, shortest, longest, header: 0, sizes_are_references: 0 }
}

#[derive(Clone, Copy, Debug)]
pub struct Storage {
    pub word: usize,
    shift: u32,
    mask: u64,
    /// What is stored for a field that text leaves out.
    pub default: u64,
    pub form: Form,
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// A number as it is, or metadata as its number plus one.
    Plain,
    /// Metadata that cannot be null, as its number.
    Direct,
    Signed,
    PlusOne,
    Words(&'static Vocabulary),
    /// A number or metadata, as the record's first word says.
    Size,
    /// The field has no place of its own.
    Apart,
}

impl Form {
    #[inline]
    pub fn is_reference(self, class: FieldClass, sizes_are_references: bool) -> bool {
        match self {
            Self::Size => sizes_are_references,
            _ => matches!(class, FieldClass::Text | FieldClass::Ref | FieldClass::IntOrRef),
        }
    }
}

pub(super) const fn at(word: usize) -> Storage {
    Storage { word, shift: 0, mask: u64::MAX, default: 0, form: Form::Plain }
}

pub(super) const APART: Storage = at(0).form(Form::Apart);

impl Storage {
    pub(super) const fn form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub(super) const fn of(self, vocabulary: &'static Vocabulary) -> Self {
        self.form(Form::Words(vocabulary))
    }

    pub(super) const fn size(self) -> Self {
        self.form(Form::Size)
    }

    pub(super) const fn bits(self, shift: u32, count: u32) -> Self {
        Self { shift, mask: (1 << count) - 1, ..self }
    }

    pub(super) const fn or(self, default: u64) -> Self {
        Self { default, ..self }
    }

    /// `None` if the record does not have the field.
    #[inline]
    pub fn read(self, words: &[u64]) -> Option<u64> {
        let word = words.get(self.word).filter(|_| !matches!(self.form, Form::Apart))?;
        Some(word >> self.shift & self.mask)
    }

    #[inline]
    pub fn write(self, words: &mut [u64], value: u64) {
        let others = words[self.word] & !(self.mask << self.shift);
        words[self.word] = others | (value & self.mask) << self.shift;
    }
}
