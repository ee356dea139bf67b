//! Groups of attributes, and the lists of them that functions and calls have.

use pareir_ir::{
    AttrKind, AttrSet, AttrValue, Attribute, Call, Context, Global, GlobalKind, SignatureData, Type,
};
use rustc_hash::FxHashMap;

use super::Written;
use super::constants::integer_words;
use super::numbering::{Numbers, Set, number_in};
use crate::WriteError;
use crate::bitstream::BlockWriter;
use crate::codes::{FUNCTION_ATTRIBUTES, attribute, block, lone};
use crate::packing::{pack_memory, pack_signed};

/// The attribute sets of a function or a call, each with its place: the function, 0 for the result,
/// or a parameter counted from 1.
type List = Vec<(u64, AttrSet)>;

/// The module's attribute groups and attribute lists. Both are numbered from 1.
#[derive(Default)]
pub(super) struct AttributeTable {
    groups: Set<(u64, AttrSet)>,
    lists: Set<List>,
    of_calls: FxHashMap<Call, u64>,
}

fn list(function: AttrSet, others: impl Iterator<Item = AttrSet>) -> List {
    let all = [(FUNCTION_ATTRIBUTES, function)].into_iter().chain((0..).zip(others));
    all.filter(|&(_, set)| set != AttrSet::EMPTY).collect()
}

fn list_of_signature(signature: &SignatureData) -> List {
    list(signature.function, [signature.result].into_iter().chain(signature.params.iter().copied()))
}

fn list_of_symbol(cx: &Context, global: &Global) -> List {
    match &global.kind {
        GlobalKind::Function(function) => list_of_signature(&cx[function.signature]),
        GlobalKind::Variable(variable) => list(variable.attributes, std::iter::empty()),
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => List::new(),
    }
}

impl AttributeTable {
    fn add(&mut self, list: List) -> u64 {
        self.groups.extend(&list);
        if list.is_empty() {
            return 0;
        }
        let (index, _) = self.lists.insert_full(list);
        index as u64 + 1
    }

    pub(super) fn add_symbol(&mut self, cx: &Context, global: &Global) {
        self.add(list_of_symbol(cx, global));
    }

    pub(super) fn add_call(&mut self, cx: &Context, call: Call) {
        if !self.of_calls.contains_key(&call) {
            let number = self.add(list_of_signature(&cx[call].signature));
            self.of_calls.insert(call, number);
        }
    }

    pub(super) fn of_symbol(&self, cx: &Context, global: &Global) -> u64 {
        self.lists.get_index_of(&list_of_symbol(cx, global)).map_or(0, |index| index as u64 + 1)
    }

    #[inline]
    pub(super) fn of_call(&self, call: Call) -> u64 {
        self.of_calls[&call]
    }

    pub(super) fn types(&self, cx: &Context) -> impl Iterator<Item = Type> {
        self.groups.iter().flat_map(|&(_, set)| &cx[set]).filter_map(|attribute| match attribute {
            Attribute::Known(_, AttrValue::Type(ty)) => Some(*ty),
            _ => None,
        })
    }
}

pub(super) fn write(out: &mut BlockWriter, numbers: &Numbers) -> Written {
    let AttributeTable { groups, lists, .. } = &numbers.attributes;
    out.block(block::ATTRIBUTE_GROUPS, &[], |out| {
        (1..).zip(groups).try_for_each(|(number, &(place, set))| {
            let mut fields = vec![number, place];
            numbers.cx[set]
                .iter()
                .try_for_each(|attribute| encode(numbers, attribute, &mut fields))?;
            out.record(lone::ATTRIBUTE_GROUP, &fields);
            Ok(())
        })
    })?;
    out.block(block::ATTRIBUTE_LISTS, &[], |out| {
        for list in lists {
            out.record(
                lone::ATTRIBUTE_LIST,
                &Vec::from_iter(list.iter().map(|group| number_in(groups, group) + 1)),
            );
        }
    });
    Ok(())
}

fn encode(numbers: &Numbers, attribute: &Attribute, fields: &mut Vec<u64>) -> Written {
    let cx = numbers.cx;
    match *attribute {
        Attribute::Known(kind, ref value) => {
            let (form, value) = encode_value(numbers, kind, value);
            fields.extend([form, kind.code()].into_iter().chain(value));
        }
        Attribute::String(key, value) => {
            let value = value.filter(|&value| !cx[value].is_empty());
            fields.push(if value.is_some() { attribute::KEY_AND_VALUE } else { attribute::KEY });
            for text in [key].into_iter().chain(value) {
                fields.extend(cx[text].iter().map(|&byte| u64::from(byte)).chain([0]));
            }
        }
        Attribute::Unknown(name, _) => {
            return Err(WriteError(format!("the unknown attribute `{}`", cx.text(name))));
        }
    }
    Ok(())
}

fn encode_value(numbers: &Numbers, kind: AttrKind, value: &AttrValue) -> (u64, Vec<u64>) {
    let cx = numbers.cx;
    let number = match *value {
        AttrValue::None => return (attribute::FLAG, Vec::new()),
        AttrValue::Type(ty) => return (attribute::TYPE, vec![numbers.ty(ty)]),
        AttrValue::Range(start, end) => {
            let bits = cx.int_bits(cx[start].ty).expect("a range is of integers");
            let [start, end] = [start, end].map(|bound| integer_words(cx, bound));
            let lengths = (bits > 64).then_some((end.len() as u64) << 32 | start.len() as u64);
            return (
                attribute::RANGE,
                [bits.into()].into_iter().chain(lengths).chain(start).chain(end).collect(),
            );
        }
        AttrValue::Ranges(ref ranges) => {
            let ends = ranges.iter().flat_map(|&(start, end)| [start, end].map(pack_signed));
            return (
                attribute::RANGES,
                [ranges.len() as u64, 64].into_iter().chain(ends).collect(),
            );
        }
        AttrValue::Int(number) => number,
        AttrValue::Pair(first, second) => {
            let absent = if kind == AttrKind::AllocSize { u32::MAX } else { first };
            u64::from(first) << 32 | u64::from(second.unwrap_or(absent))
        }
        AttrValue::Memory(ref effects) => {
            pack_memory(effects, numbers.version, numbers.module.dialect)
        }
        AttrValue::Captures { other, returned } => (other << 4 | returned.unwrap_or(other)).into(),
    };
    (attribute::NUMBER, vec![number])
}
