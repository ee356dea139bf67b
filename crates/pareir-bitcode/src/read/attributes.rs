//! Groups of attributes, and the lists of them that functions and calls have.

use pareir_ir::{
    Align, AttrKind, AttrSet, AttrSyntax, AttrValue, Attribute, CallingConvention, Context,
    Dialect, MAX_INT_BITS, Module, Name, SignatureData, Type,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{narrow_integer, wide_integer};
use super::file::ModuleContents;
use super::tables::Tables;
use crate::bitstream::Record;
use crate::codes::{FUNCTION_ATTRIBUTES, attribute, block};
use crate::error::{Decoded, require, unknown};
use crate::packing::{dialect_of_memory, unpack_memory, unpack_signed};

/// The attribute sets of a function or a call, each with its place: the function, 0 for the result,
/// or a parameter counted from 1.
#[derive(Default)]
pub(super) struct AttributeList(Vec<(u64, AttrSet)>);

impl AttributeList {
    pub(super) fn at(&self, place: u64) -> AttrSet {
        let found = self.0.binary_search_by_key(&place, |&(place, _)| place);
        let Ok(index) = found else { return AttrSet::EMPTY };
        let (_, set) = self.0[index];
        set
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

/// Reads the attribute lists. Also numbers the groups of function attributes in `module`, which
/// keeps its text short.
pub(super) fn read(
    tables: &Tables,
    contents: &ModuleContents,
    module: &mut Module,
) -> Decoded<Vec<AttributeList>> {
    let mut groups = FxHashMap::default();
    let mut numbered = FxHashSet::default();
    for span in contents.blocks(block::ATTRIBUTE_GROUPS) {
        tables.stream.each_record(span, |mut record| {
            let number = record.number()?;
            let place = record.number()?;
            let mut attributes = Vec::new();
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
    for span in contents.blocks(block::ATTRIBUTE_LISTS) {
        tables.stream.each_record(span, |record| {
            let list: Option<Vec<_>> =
                record.fields.iter().map(|number| groups.get(number).copied()).collect();
            let mut list = list.ok_or("a list has a group of attributes that does not exist")?;
            list.sort_by_key(|&(place, _)| place);
            lists.push(AttributeList(list));
            Ok(())
        })?;
    }
    Ok(lists)
}

/// Reads one attribute. Raises `dialect` if the attribute shows it to be newer, since not every
/// producer names its LLVM.
fn attribute(tables: &Tables, record: &mut Record, dialect: &mut Dialect) -> Decoded<Attribute> {
    let cx = tables.cx;
    let form = record.number()?;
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
            let count = record.number()?;
            let _width = record.number()?;
            let (ends, _) = record.take(count.saturating_mul(2))?.as_chunks();
            let ranges = ends.iter().map(|pair| pair.map(unpack_signed).into());
            AttrValue::Ranges(ranges.collect())
        }
        _ => return Err(unknown(&format!("form of `{}`,", kind.keyword()), form)),
    };
    Ok(Attribute::Known(kind, value))
}

fn zero_ended(cx: &Context, record: &mut Record) -> Decoded<Name> {
    let length = record.fields.iter().take_while(|&&byte| byte != 0).count();
    let text = Record { fields: record.take(length as u64)?, ..*record }.text();
    let _terminator = record.number()?;
    Ok(cx.name(text))
}

fn numeric_value(tables: &Tables, kind: AttrKind, number: u64) -> Decoded<AttrValue> {
    const ASYNCHRONOUS: u64 = 2;
    let high = (number >> 32) as u32;
    let low = number as u32;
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
            let other = number as u8 >> 4;
            let returned = number as u8 & 0xf;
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
            [record.number()?, record.number()?].map(|word| narrow_integer(cx, ty, word));
        return Ok(AttrValue::Range(start, end));
    }
    let words = record.number()?;
    let ends = [record.take(words & 0xffff_ffff)?, record.take(words >> 32)?];
    let [start, end] = ends.map(|words| wide_integer(cx, ty, words));
    Ok(AttrValue::Range(start, end))
}
