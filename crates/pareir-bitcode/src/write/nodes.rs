//! The record of one node, by the schema that text uses too.

use num_bigint::{BigInt, Sign};
use pareir_ir::{
    Context, ENCODINGS, Field, FieldKey, FieldSchema, Form, Metadata, Name, Node, NodeKind,
    OPERATIONS, RecordLayout, Type, VIRTUALITIES, Vocabulary,
};
use rustc_hash::FxHashMap;

use super::Written;
use super::numbering::Numbers;
use crate::WriteError;
use crate::bitstream::BlockWriter;
use crate::codes::{BEFORE_FRACTION, FRACTION, VERSIONED_LANGUAGE, metadata};
use crate::packing::pack_wide;

/// What a node's record names by number.
pub(super) fn references<'a>(
    cx: &'a Context,
    node: &'a Node,
) -> impl Iterator<Item = Metadata> + 'a {
    let has_bare_references = has_bounds(node.kind) || sizes_are_references(node);
    node.fields.iter().map(move |&field| match field.value {
        Metadata::Int(_) | Metadata::WideInt(_) if has_bare_references => {
            as_stored(cx, node, field)
        }
        value => value,
    })
}

fn has_bounds(kind: NodeKind) -> bool {
    use NodeKind::*;
    matches!(kind, Subrange | GenericSubrange | SubrangeType | CompositeType)
}

/// Whether `node` stores its sizes as references. They are plain numbers, unless one of them is
/// worked out at run time.
fn sizes_are_references(node: &Node) -> bool {
    let is_computed = |field: &Field| {
        matches!(field.key, FieldKey::Size | FieldKey::Offset)
            && !matches!(field.value, Metadata::Int(_) | Metadata::WideInt(_))
    };
    node.kind.record().sizes_are_references != 0 && node.fields.iter().any(is_computed)
}

/// Gives a bare number the node or the constant that stands for it, where one has to.
fn as_stored(cx: &Context, node: &Node, Field { key, value }: Field) -> Metadata {
    let (Some(schema), Some(number)) = (node.kind.field(key), integer(cx, value)) else {
        return value;
    };
    if !schema.storage.form.is_reference(schema.class, sizes_are_references(node)) {
        value
    } else if node.kind == NodeKind::GenericSubrange {
        let operands = [Metadata::Word(cx.name("DW_OP_consts")), Metadata::from_int(cx, number)];
        Metadata::Inline(cx.intern(&Node::positional(NodeKind::Expression, operands)))
    } else {
        Metadata::Const(cx.int(Type::I64, number.into()))
    }
}

/// The bits of `value` in two's complement, if it is an integer.
fn integer(cx: &Context, value: Metadata) -> Option<u64> {
    match value {
        Metadata::Int(number) => Some(number.into()),
        Metadata::WideInt(decimal) => {
            cx.text(decimal).parse::<i128>().ok().map(|value| value as u64)
        }
        _ => None,
    }
}

fn big_integer(cx: &Context, value: Metadata) -> Option<BigInt> {
    match value {
        Metadata::WideInt(decimal) => BigInt::parse_bytes(&cx[decimal], 10),
        _ => value.as_int(cx).map(BigInt::from),
    }
}

/// The lowest `width` bits of `value`, in two's complement.
fn digits(value: BigInt, width: u64) -> Vec<u64> {
    pack_wide((value & ((BigInt::from(1) << width) - 1u8)).magnitude())
}

/// The words of the numerator and the denominator of a `DIFixedPointType`.
fn fraction(cx: &Context, node: &Node) -> Vec<u64> {
    let mut words = Vec::new();
    for (key, width_key) in FRACTION {
        let value = node.get(key).and_then(|value| big_integer(cx, value)).unwrap_or_default();
        // LLVM gives a number in text the fewest bits that hold it, with a sign only if it has one.
        let fewest = match value.sign() {
            Sign::Minus => (!&value).bits() + 1,
            _ => value.bits().max(1),
        };
        let width = node.get(width_key).and_then(|width| width.as_int(cx)).unwrap_or(fewest);
        let digits = digits(value, width);
        words.push((digits.len() as u64) << 32 | width);
        words.extend(digits);
    }
    words
}

/// Where the record of `node` has the field `key`.
fn word_of(node: &Node, key: FieldKey) -> usize {
    node.kind.field(key).expect("this kind of node has the field").storage.word
}

pub(super) struct NodeWriter<'a> {
    numbers: &'a Numbers<'a>,
    known_words: FxHashMap<Name, u64>,
    words: Vec<u64>,
}

impl<'a> NodeWriter<'a> {
    pub(super) fn new(numbers: &'a Numbers<'a>) -> Self {
        Self { numbers, known_words: FxHashMap::default(), words: Vec::new() }
    }

    pub(super) fn write(&mut self, out: &mut BlockWriter, node: Metadata) -> Written {
        let node = self.numbers.module.nodes.get(self.numbers.cx, node).expect("it is a node");
        let code = match (node.kind, node.distinct) {
            (NodeKind::Tuple, true) => metadata::DISTINCT_TUPLE,
            (kind, _) => kind.record().code,
        };
        self.encode(node).map(|words| out.record(code, words))
    }

    pub(super) fn encode(&mut self, node: &Node) -> Written<&[u64]> {
        let layout = node.kind.record();
        self.words.clear();
        self.words.push(layout.header | u64::from(node.distinct));
        match node.kind {
            NodeKind::Tuple => {
                self.words =
                    node.operands().map(|operand| self.optional(operand)).collect::<Written<_>>()?
            }
            NodeKind::Expression => {
                for operand in node.operands() {
                    let number = self.number(operand, &[&OPERATIONS, &ENCODINGS])?;
                    self.words.push(number);
                }
            }
            NodeKind::Generic => {
                self.fields(node, layout)?;
                for operand in node.fields.iter().filter(|field| field.key == FieldKey::Operand) {
                    self.words.push(self.optional(operand.value)?);
                }
            }
            NodeKind::FixedPointType => {
                self.fields(node, layout)?;
                let fraction = fraction(self.numbers.cx, node);
                self.words.splice(BEFORE_FRACTION..BEFORE_FRACTION, fraction);
            }
            _ => self.fields(node, layout)?,
        }
        Ok(&self.words)
    }

    fn fields(&mut self, node: &Node, layout: RecordLayout) -> Written {
        let cx = self.numbers.cx;
        let schema = node.kind.fields();
        let computed = sizes_are_references(node);
        self.words.resize(layout.longest, 0);
        self.words[0] |= if computed { layout.sizes_are_references } else { 0 };
        schema
            .iter()
            .filter(|field| field.storage.default != 0)
            .for_each(|field| field.storage.write(&mut self.words, field.storage.default));
        let mut length = layout.shortest;
        for &field in node.fields.iter().filter(|field| field.key != FieldKey::Operand) {
            let FieldSchema { key, class, storage, .. } =
                *node.kind.field(field.key).expect("the reader checked it");
            let stored = match (storage.form, field.value) {
                (Form::Apart, _) => continue,
                (_, Metadata::String(text)) if cx[text].is_empty() && key != FieldKey::Source => 0,
                (Form::Direct, value) => self
                    .optional(value)?
                    .checked_sub(1)
                    .ok_or_else(|| WriteError("a location with no scope".into()))?,
                (form, _) if form.is_reference(class, computed) => {
                    self.optional(as_stored(cx, node, field))?
                }
                (Form::Words(vocabulary), value) => self.number(value, &[vocabulary])?,
                (Form::PlusOne, value) => self.number(value, &[])?.wrapping_add(1),
                (_, value) => self.number(value, &[])?,
            };
            storage.write(&mut self.words, stored);
            length = length.max(if stored == storage.default { 0 } else { storage.word + 1 });
        }
        match node.kind {
            // LLVM takes the two fields of an atom only together.
            NodeKind::Location if length > layout.shortest => length = layout.longest,
            // LLVM takes the file, the line and the scope of these types only together.
            NodeKind::BasicType | NodeKind::FixedPointType
                if length > word_of(node, FieldKey::File) =>
            {
                length = layout.longest;
            }
            // LLVM 19 added a word after the annotations, and from then on takes both only together.
            NodeKind::DerivedType
                if node.get(FieldKey::Annotations).is_some()
                    && cx[self.numbers.module.target].build.oldest_back_end >= Some(19) =>
            {
                length = layout.longest;
            }
            NodeKind::CompileUnit if node.get(FieldKey::SourceLanguageName).is_some() => {
                self.words[1] |= VERSIONED_LANGUAGE;
                length = length.max(word_of(node, FieldKey::SourceLanguageVersion) + 1);
            }
            NodeKind::Subprogram if node.get(FieldKey::SpFlags).is_none() => {
                self.fold_old_flags(node)?
            }
            NodeKind::Enumerator => return self.enumerator_value(node),
            _ => {}
        }
        self.words.truncate(length);
        Ok(())
    }

    /// The number of `metadata` plus one, or zero for null.
    fn optional(&self, metadata: Metadata) -> Written<u64> {
        match metadata {
            Metadata::Null => Ok(0),
            Metadata::Node(_) | Metadata::Inline(_) | Metadata::String(_) | Metadata::Const(_) => {
                Ok(self.numbers.metadata(metadata) + 1)
            }
            _ => Err(WriteError("a number of more than 128 bits in debug information".into())),
        }
    }

    fn number(&mut self, value: Metadata, vocabularies: &[&Vocabulary]) -> Written<u64> {
        let cx = self.numbers.cx;
        let Metadata::Word(word) = value else {
            let number = if let Metadata::Bool(is_set) = value {
                Some(is_set.into())
            } else {
                integer(cx, value)
            };
            return number.ok_or_else(|| {
                WriteError("a number of more than 128 bits in debug information".into())
            });
        };
        if let Some(&known) = self.known_words.get(&word) {
            return Ok(known);
        }
        let number = vocabularies.iter().find_map(|vocabulary| vocabulary.number(&cx.text(word)));
        let number = number
            .ok_or_else(|| WriteError(format!("the unknown enumerator `{}`", cx.text(word))))?;
        Ok(*self.known_words.entry(word).or_insert(number))
    }

    /// Merges into a subprogram's flags those that text may spell as fields of their own.
    fn fold_old_flags(&mut self, node: &Node) -> Written {
        let mut flags = node
            .get(FieldKey::Virtuality)
            .map_or(Ok(0), |value| self.number(value, &[&VIRTUALITIES]))?;
        for (key, default, bit) in [
            (FieldKey::IsLocal, false, 4),
            (FieldKey::IsDefinition, true, 8),
            (FieldKey::IsOptimized, false, 16),
        ] {
            flags |= if node.get(key).map_or(default, |value| value == Metadata::Bool(true)) {
                bit
            } else {
                0
            };
        }
        node.kind
            .field(FieldKey::SpFlags)
            .expect("it is a subprogram")
            .storage
            .write(&mut self.words, flags);
        Ok(())
    }

    fn enumerator_value(&mut self, node: &Node) -> Written {
        let cx = self.numbers.cx;
        let value = node.get(FieldKey::Value).and_then(|value| big_integer(cx, value));
        let value = value.ok_or_else(|| WriteError("an enumerator with no value".into()))?;
        let needed =
            value.bits() + u64::from(node.get(FieldKey::IsUnsigned) != Some(Metadata::Bool(true)));
        let width = node
            .get(FieldKey::BitWidth)
            .and_then(|width| width.as_int(cx))
            .unwrap_or(needed.max(64));
        self.words[1] = width;
        self.words.extend(digits(value, width));
        Ok(())
    }
}
