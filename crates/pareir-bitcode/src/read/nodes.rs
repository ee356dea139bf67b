//! The record of one node, by the schema that text uses too.

use std::borrow::Cow;

use num_bigint::BigInt;
use pareir_ir::{
    CONVERT_OPERATION, Context, ENCODINGS, Field, FieldClass, FieldKey, FieldSchema, Form,
    Metadata, Node, NodeKind, OPERATIONS, Type, Vocabulary, argument_count,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::codes::{BEFORE_FRACTION, FRACTION, VERSIONED_LANGUAGE, metadata};
use crate::error::{Decoded, require, unknown};
use crate::packing::unpack_wide;

const TOO_SHORT: &str = "a record is too short";

/// The limit on the width of an enumerator, a numerator or a denominator.
const MAX_NUMBER_BITS: u64 = 1024;

pub(super) struct NodeReader<'a> {
    cx: &'a Context,
    words: FxHashMap<(&'static str, u64), Metadata>,
}

impl<'a> NodeReader<'a> {
    pub(super) fn new(cx: &'a Context) -> Self {
        Self { cx, words: FxHashMap::default() }
    }

    /// Decodes the record of a node. `find` gives the metadata that a number stands for.
    pub(super) fn read(
        &mut self,
        code: u64,
        words: &[u64],
        find: impl Fn(u64) -> Decoded<Metadata>,
    ) -> Decoded<Node> {
        let optional = |word: u64| word.checked_sub(1).map_or(Ok(Metadata::Null), &find);
        let operands = |words: &[u64]| {
            words.iter().map(|&word| optional(word)).collect::<Decoded<SmallVec<[_; 16]>>>()
        };
        if code == NodeKind::Tuple.record().code || code == metadata::DISTINCT_TUPLE {
            let distinct = code == metadata::DISTINCT_TUPLE;
            return Ok(Node { distinct, ..Node::positional(NodeKind::Tuple, operands(words)?) });
        }
        let kind = NodeKind::from_code(code).ok_or_else(|| unknown("kind of metadata", code))?;
        let layout = kind.record();
        let header = *words.first().ok_or(TOO_SHORT)?;
        if header & layout.header != layout.header {
            return Err(
                format!("this form of `{}` is older than pareir reads", kind.keyword()).into()
            );
        }
        let distinct = header & 1 == 1;
        let mut fields = SmallVec::<[Field; 24]>::new();
        // The fields that take any number of words, and follow the others in text.
        let mut trailing = Vec::new();
        let mut words = Cow::Borrowed(words);
        match kind {
            NodeKind::Expression => return Ok(Node { distinct, ..self.expression(&words[1..]) }),
            NodeKind::Enumerator => fields.extend(self.enumerator_value(&words)?),
            NodeKind::Generic => {
                require(words.get(2) == Some(&0), "a `GenericDINode` has an unknown version")?;
                let list = operands(words.get(layout.longest..).ok_or(TOO_SHORT)?)?;
                trailing = Node::positional(kind, list).fields.into_vec();
            }
            NodeKind::FixedPointType => trailing = self.take_fraction(words.to_mut())?,
            _ => {}
        }
        if words.len() > layout.longest && !matches!(kind, NodeKind::Enumerator | NodeKind::Generic)
        {
            return Err(unknown("longer form of metadata", code));
        }
        for &FieldSchema { key, class, required, storage } in kind.fields() {
            let Some(stored) = storage.read(&words).filter(|_| is_stated(key, &words)) else {
                continue;
            };
            let is_reference =
                storage.form.is_reference(class, header & layout.sizes_are_references != 0);
            let value = match (storage.form, class) {
                (Form::Direct, _) => find(stored)?,
                _ if stored == storage.default && !required && key != FieldKey::SpFlags => continue,
                (_, FieldClass::Text) => match optional(stored)? {
                    Metadata::Null => Metadata::String(self.cx.name("")),
                    text @ Metadata::String(_) => text,
                    _ => return Err("expected a string".into()),
                },
                (_, FieldClass::IntOrRef) if is_reference => {
                    self.bare_number(optional(stored)?, storage.form)
                }
                _ if is_reference => optional(stored)?,
                (Form::Words(vocabulary), _) => self.word(vocabulary, stored),
                (Form::Signed, _) => Metadata::from_signed(self.cx, (stored as i32).into()),
                (Form::PlusOne, _) => Metadata::from_int(self.cx, stored - 1),
                (_, FieldClass::Bool) => Metadata::Bool(stored != 0),
                _ => Metadata::from_int(self.cx, stored),
            };
            fields.push(Field { key, value });
        }
        fields.extend(trailing);
        Ok(Node { kind, distinct, fields: fields.as_slice().into() })
    }

    /// Text leaves out the type of a size or a bound that is a constant.
    fn bare_number(&self, metadata: Metadata, form: Form) -> Metadata {
        let cx = self.cx;
        let Metadata::Const(constant) = metadata else { return metadata };
        match cx.signed_value(constant).filter(|_| cx[constant].ty == Type::I64) {
            Some(value) if matches!(form, Form::Size) => Metadata::from_int(cx, value as u64),
            Some(value) => Metadata::from_signed(cx, value as i64),
            None => metadata,
        }
    }

    fn word(&mut self, vocabulary: &'static Vocabulary, number: u64) -> Metadata {
        let cx = self.cx;
        *self.words.entry((vocabulary.name, number)).or_insert_with(|| {
            match vocabulary.spell(number) {
                Some(word) => Metadata::Word(cx.name(word)),
                None => Metadata::from_int(cx, number),
            }
        })
    }

    fn expression(&mut self, mut numbers: &[u64]) -> Node {
        let mut operands = Vec::with_capacity(numbers.len());
        while let Some(&operation) = numbers.split_off_first() {
            operands.push(self.word(&OPERATIONS, operation));
            for (index, &number) in numbers
                .split_off(..argument_count(operation))
                .unwrap_or_default()
                .iter()
                .enumerate()
            {
                operands.push(match (operation, index) {
                    (CONVERT_OPERATION, 1) => self.word(&ENCODINGS, number),
                    _ => Metadata::from_int(self.cx, number),
                });
            }
        }
        Node::positional(NodeKind::Expression, operands)
    }

    fn enumerator_value(&self, words: &[u64]) -> Decoded<[Field; 2]> {
        let [header, width, _, ref digits @ ..] = *words else {
            return Err(TOO_SHORT.into());
        };
        let value = self.wide_number(digits, width, header & 2 == 0)?;
        Ok([
            Field { key: FieldKey::Value, value },
            Field { key: FieldKey::BitWidth, value: Metadata::Int(width as u32) },
        ])
    }

    /// Removes the numerator and the denominator from the record of a `DIFixedPointType`. Each is a
    /// word that holds its length and its width, and then its digits.
    fn take_fraction(&self, words: &mut Vec<u64>) -> Decoded<Vec<Field>> {
        let (fixed, mut rest) = words.split_at_checked(BEFORE_FRACTION).ok_or(TOO_SHORT)?;
        let encoding = NodeKind::FixedPointType.field(FieldKey::Encoding).expect("it has one");
        let is_signed = encoding.storage.read(fixed) == ENCODINGS.number("DW_ATE_signed_fixed");
        let mut fields = Vec::new();
        for (key, width_key) in FRACTION {
            let &shape = rest.split_off_first().ok_or(TOO_SHORT)?;
            let digits = rest.split_off(..(shape >> 32) as usize).ok_or(TOO_SHORT)?;
            let width = shape as u32;
            let value = self.wide_number(digits, width.into(), is_signed)?;
            if value != Metadata::Int(0) {
                fields.push(Field { key, value });
                fields.push(Field { key: width_key, value: Metadata::Int(width) });
            }
        }
        *words = [fixed, rest].concat();
        Ok(fields)
    }

    fn wide_number(&self, digits: &[u64], width: u64, is_signed: bool) -> Decoded<Metadata> {
        let is_usable = (1..=MAX_NUMBER_BITS).contains(&width);
        require(is_usable, "a number in debug information has no usable width")?;
        let bits = unpack_wide(digits, width);
        let is_negative = is_signed && bits.bit(width - 1);
        let value = BigInt::from(bits) - (BigInt::from(u8::from(is_negative)) << width);
        let wide = |_| Metadata::WideInt(self.cx.name(value.to_string()));
        Ok(u32::try_from(&value).map_or_else(wide, Metadata::Int))
    }
}

/// Whether the record holds the field `key`. A compile unit has one of two fields in the same
/// place.
fn is_stated(key: FieldKey, words: &[u64]) -> bool {
    let is_versioned = || words.get(1).is_some_and(|word| word & VERSIONED_LANGUAGE != 0);
    match key {
        FieldKey::Language => !is_versioned(),
        FieldKey::SourceLanguageName => is_versioned(),
        _ => true,
    }
}
