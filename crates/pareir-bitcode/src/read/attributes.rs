//! Groups of attributes, and the lists of them that functions and calls have.

use pareir_ir::{
    Align, AttrKind, AttrSet, AttrSyntax, AttrValue, Attribute, CallingConvention, Context,
    Dialect, MAX_INT_BITS, Module, Name, SignatureData, Type,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{narrow_integer, wide_integer};
use super::file::Outline;
use super::tables::Tables;
use crate::bitstream::Record;
use crate::codes::{FUNCTION_ATTRIBUTES, attribute, block};
use crate::error::{Decoded, require, unknown};
use crate::packing::{dialect_of_memory, unpack_memory, unpack_signed};

/// Each set with its place: the function, 0 for the result, or a parameter counted from 1.
#[derive(Default)]
pub(super) struct AttributeList(Vec<(u64, AttrSet)>);

impl AttributeList {
    pub(super) fn at(&self, place: u64) -> AttrSet {
        let found = self.0.binary_search_by_key(&place, |&(place, _)| place);
        found.map_or(AttrSet::EMPTY, |index| self.0[index].1)
    }

    pub(super) fn signature(
        &self,
        ty: Type,
        convention: CallingConvention,
        params: usize,
    ) -> SignatureData {
        let params = (1..=params as u64).map(|place| self.at(place)).collect();
        SignatureData {
            ty,
            convention,
            function: self.at(FUNCTION_ATTRIBUTES),
            result: self.at(0),
            params,
        }
    }
}

/// Also numbers the groups of functions in `module`, which keeps its text short.
pub(super) fn read(
    tables: &Tables,
    outline: &Outline,
    module: &mut Module,
) -> Decoded<Vec<AttributeList>> {
    let (mut groups, mut numbered) = (FxHashMap::default(), FxHashSet::default());
    for span in outline.blocks(block::ATTRIBUTE_GROUPS) {
        tables.stream.each_record(span, |mut record| {
            let (number, place, mut attributes) = (record.number()?, record.number()?, Vec::new());
            while !record.fields.is_empty() {
                attributes.push(attribute(tables, &mut record, &mut module.dialect)?);
            }
            let set = tables.cx.intern(attributes.as_slice());
            if place == FUNCTION_ATTRIBUTES && numbered.insert(set) {
                module.attribute_groups.push((module.attribute_groups.len() as u32, set));
            }
            groups.insert(number, (place, set));
            Ok(())
        })?;
    }
    let mut lists = vec![AttributeList::default()];
    for span in outline.blocks(block::ATTRIBUTE_LISTS) {
        tables.stream.each_record(span, |record| {
            let list: Option<Vec<_>> =
                record.fields.iter().map(|it| groups.get(it).copied()).collect();
            let mut list = list.ok_or("a list has a group of attributes that does not exist")?;
            list.sort_by_key(|&(place, _)| place);
            lists.push(AttributeList(list));
            Ok(())
        })?;
    }
    Ok(lists)
}

/// Raises `dialect` if the attribute shows it to be newer, since not every producer names its LLVM.
fn attribute(tables: &Tables, record: &mut Record, dialect: &mut Dialect) -> Decoded<Attribute> {
    let (cx, form) = (tables.cx, record.number()?);
    if matches!(form, attribute::KEY | attribute::KEY_AND_VALUE) {
        let key = zero_ended(cx, record)?;
        let value = (form == attribute::KEY_AND_VALUE).then(|| zero_ended(cx, record));
        return Ok(Attribute::String(key, value.transpose()?));
    }
    let kind = record.coded("attribute", AttrKind::from_code)?;
    let value = match (form, kind.syntax()) {
        (attribute::FLAG, AttrSyntax::Flag | AttrSyntax::OptionalBytes) => AttrValue::None,
        (attribute::FLAG, _) if kind == AttrKind::UwTable => AttrValue::None,
        (attribute::NUMBER, _) => {
            let number = record.number()?;
            if kind == AttrKind::Memory {
                *dialect = dialect_of_memory(number).max(*dialect);
            }
            numeric_value(tables, kind, number)?
        }
        (attribute::TYPE, AttrSyntax::Type) => AttrValue::Type(tables.ty(record)?),
        (attribute::RANGE, AttrSyntax::Range) => range(cx, record)?,
        (attribute::RANGES, AttrSyntax::Ranges) => {
            let (count, _width) = (record.number()?, record.number()?);
            let ends = record.take(count.saturating_mul(2))?.as_chunks().0.iter();
            AttrValue::Ranges(ends.map(|ends| ends.map(unpack_signed).into()).collect())
        }
        _ => return Err(unknown(&format!("form of `{}`,", kind.keyword()), form)),
    };
    Ok(Attribute::Known(kind, value))
}

fn zero_ended(cx: &Context, record: &mut Record) -> Decoded<Name> {
    let length = record.fields.iter().take_while(|&&byte| byte != 0).count();
    let text = Record { fields: record.take(length as u64)?, ..*record }.text();
    record.number().map(|_| cx.name(text))
}

fn numeric_value(tables: &Tables, kind: AttrKind, number: u64) -> Decoded<AttrValue> {
    const ASYNCHRONOUS: u64 = 2;
    let (high, low) = ((number >> 32) as u32, number as u32);
    Ok(match kind.syntax() {
        _ if (kind, number) == (AttrKind::UwTable, ASYNCHRONOUS) => AttrValue::None,
        AttrSyntax::Alignment if Align::new(number).is_some() => AttrValue::Int(number),
        AttrSyntax::Int => AttrValue::Int(number),
        AttrSyntax::OptionalBytes if number == u64::MAX => AttrValue::None,
        AttrSyntax::OptionalBytes if number > 0 => AttrValue::Int(number),
        AttrSyntax::Denormals if number <= 0xff => AttrValue::Int(number),
        AttrSyntax::Words(words) | AttrSyntax::QuotedWords(words)
            if words.iter().fold(number, |rest, (_, bits)| rest & !bits) == 0 =>
        {
            AttrValue::Int(number)
        }
        AttrSyntax::Pair => AttrValue::Pair(high, (low != u32::MAX).then_some(low)),
        AttrSyntax::Memory => AttrValue::Memory(unpack_memory(number, tables.version)?),
        AttrSyntax::Captures if number <= 0xff => {
            let (other, returned) = (number as u8 >> 4, number as u8 & 0xf);
            AttrValue::Captures { other, returned: (returned != other).then_some(returned) }
        }
        _ => return Err(unknown(&format!("value of `{}`,", kind.keyword()), number)),
    })
}

fn range(cx: &Context, record: &mut Record) -> Decoded<AttrValue> {
    let bits = record.small()?;
    require((1..=MAX_INT_BITS).contains(&bits), "a range has no usable width")?;
    let ty = cx.int_type(bits);
    if bits <= 64 {
        let [start, end] =
            [record.number()?, record.number()?].map(|it| narrow_integer(cx, ty, it));
        return Ok(AttrValue::Range(start, end));
    }
    let words = record.number()?;
    let ends = [record.take(words & 0xffff_ffff)?, record.take(words >> 32)?];
    let [start, end] = ends.map(|words| wide_integer(cx, ty, words));
    Ok(AttrValue::Range(start, end))
}
