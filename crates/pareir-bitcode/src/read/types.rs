//! The table of types.

use pareir_ir::{
    Context, FloatKind, FunctionType, Label, MAX_INT_BITS, MAX_NESTING, NamedStruct,
    StructDefinition, Type, TypeData, TypeList,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bitstream::{Record, Span, Stream};
use crate::codes::ty;
use crate::error::{Decoded, entry, require, unknown};

/// A type can hold another twice, so without a limit a few records could spell billions of parts.
const MAX_PARTS: u32 = 1 << 22;

pub(super) struct Types {
    pub(super) all: Vec<Type>,
    pub(super) named: Vec<Type>,
    pub(super) has_typed_pointers: bool,
}

#[derive(Clone, Copy)]
struct Known {
    ty: Type,
    depth: u32,
    parts: u32,
}

/// Reads the table of types. Named structs can be used before their records, so a first pass finds
/// them.
pub(super) fn read(
    cx: &Context,
    stream: &Stream,
    mut spans: impl Iterator<Item = Span>,
) -> Decoded<Types> {
    let span = spans.next().ok_or("the file holds no code, at most a ThinLTO index")?;
    let mut reader =
        TypeReader { cx, known: named_structs(cx, stream, span)?, so_far: PartTotals::default() };
    let mut definitions = Vec::new();
    let mut name = Vec::new();
    let mut next = 0;
    let mut has_typed_pointers = false;
    stream.each_record(span, |mut record| {
        reader.so_far = PartTotals::default();
        has_typed_pointers |= record.code == ty::TYPED_POINTER;
        match (record.code, reader.known.get(next).copied().flatten()) {
            (ty::COUNT, _) => return Ok(()),
            (ty::NAME, _) => {
                name = record.text();
                return Ok(());
            }
            (code, Some(Known { ty, .. })) => {
                let TypeData::Named(NamedStruct { label, .. }) = cx[ty] else {
                    unreachable!("it came ahead")
                };
                let body = (code == ty::NAMED_STRUCT).then(|| reader.structure(&mut record));
                definitions.push(StructDefinition {
                    label,
                    body: body.transpose()?.map(|body| cx.intern(&body)),
                });
            }
            (_, None) => reader.known[next] = Some(reader.unnamed(record, &name)?),
        }
        name.clear();
        next += 1;
        Ok(())
    })?;

    let named = cx
        .define_structs(&definitions)
        .map_err(|_| "a struct holds itself, or nests deeper than the limit of 256 levels")?;
    let placeholders = definitions.iter().map(|definition| cx.placeholder(definition.label));
    let mut resolved: FxHashMap<Type, Type> = placeholders.zip(named.iter().copied()).collect();
    let all =
        reader.known.iter().flatten().map(|known| cx.replace_placeholders(known.ty, &mut resolved));
    Ok(Types { all: all.collect(), named, has_typed_pointers })
}

/// One entry for each type, with a placeholder if it is a named struct.
fn named_structs(cx: &Context, stream: &Stream, span: Span) -> Decoded<Vec<Option<Known>>> {
    let mut known = Vec::new();
    let mut name = None;
    let mut labels = FxHashSet::default();
    let mut numbers = (0..).map(Label::Number);
    stream.each_record(span, |mut record| {
        match record.code {
            ty::COUNT => {}
            ty::NAME => {
                name = (!record.fields.is_empty()).then(|| Label::Name(cx.name(record.text())))
            }
            ty::NAMED_STRUCT | ty::OPAQUE => {
                let label = name.take().or_else(|| numbers.next()).expect("numbers never end");
                require(labels.insert(label), "two structs have one name")?;
                known.push(Some(Known { ty: cx.placeholder(label), depth: 1, parts: 1 }));
            }
            _ => {
                name = None;
                known.push(None);
            }
        }
        Ok(())
    })?;
    Ok(known)
}

struct TypeReader<'a> {
    cx: &'a Context,
    known: Vec<Option<Known>>,
    /// What the parts of the current record add up to so far.
    so_far: PartTotals,
}

#[derive(Default)]
struct PartTotals {
    /// The depth of the deepest part.
    depth: u32,
    /// The number of parts, with the parts of parts.
    parts: u32,
}

impl TypeReader<'_> {
    fn unnamed(&mut self, mut record: Record, name: &[u8]) -> Decoded<Known> {
        let ty = self.data(&mut record, name).map(|data| self.cx.intern(&data))?;
        record.finish()?;
        Ok(Known { ty, depth: self.so_far.depth + 1, parts: self.so_far.parts + 1 })
    }

    fn data(&mut self, record: &mut Record, name: &[u8]) -> Decoded<TypeData> {
        Ok(match record.code {
            ty::VOID => TypeData::Void,
            ty::LABEL => TypeData::Label,
            ty::METADATA => TypeData::Metadata,
            ty::TOKEN => TypeData::Token,
            ty::MMX => TypeData::X86Mmx,
            ty::AMX => TypeData::X86Amx,
            ty::INTEGER => match record.small()? {
                bits @ 1..=MAX_INT_BITS => TypeData::Int(bits),
                bits => return Err(unknown("width of an integer", bits.into())),
            },
            ty::BYTE => match record.small()? {
                bits @ 1..=MAX_INT_BITS => TypeData::Byte(bits),
                bits => return Err(unknown("width of a byte type", bits.into())),
            },
            ty::POINTER => TypeData::Pointer { pointee: None, space: record.small()? },
            ty::TYPED_POINTER => TypeData::Pointer {
                pointee: Some(self.part(record, |pointee| {
                    pointee.can_be_member() || matches!(pointee, TypeData::Function(_))
                })?),
                space: record.small()?,
            },
            ty::ARRAY => TypeData::Array {
                len: record.number()?,
                element: self.part(record, TypeData::can_be_member)?,
            },
            ty::VECTOR => TypeData::Vector {
                len: record
                    .small()
                    .and_then(|len| require(len > 0, "a vector is empty").map(|()| len))?,
                element: self.part(record, TypeData::can_be_lane)?,
                scalable: record.or_zero() != 0,
            },
            ty::STRUCT => self.structure(record)?,
            ty::FUNCTION => TypeData::Function(FunctionType {
                variadic: record.number()? != 0,
                result: self.part(record, TypeData::can_be_result)?,
                params: self.parts(record, TypeData::can_be_parameter)?,
            }),
            ty::TARGET => {
                let count = record.number()?;
                let types =
                    self.parts(&mut Record { fields: record.take(count)?, ..*record }, |_| true)?;
                let ints = record.rest().iter().map(|&int| int as u32).collect();
                TypeData::Target { name: self.cx.name(name), types: types[..].into(), ints }
            }
            code => {
                TypeData::Float(FloatKind::from_code(code).ok_or_else(|| unknown("type", code))?)
            }
        })
    }

    fn structure(&mut self, record: &mut Record) -> Decoded<TypeData> {
        Ok(TypeData::Struct {
            packed: record.number()? != 0,
            fields: self.parts(record, TypeData::can_be_member)?,
        })
    }

    fn parts(&mut self, record: &mut Record, fits: fn(&TypeData) -> bool) -> Decoded<TypeList> {
        (0..record.fields.len()).map(|_| self.part(record, fits)).collect()
    }

    fn part(&mut self, record: &mut Record, fits: fn(&TypeData) -> bool) -> Decoded<Type> {
        let part = entry(&self.known, record.number()?, "type")?
            .ok_or("a type is used before its record")?;
        self.so_far.depth = self.so_far.depth.max(part.depth);
        self.so_far.parts += part.parts;
        require(
            self.so_far.depth < MAX_NESTING,
            "a type nests deeper than the limit of 256 levels",
        )?;
        require(self.so_far.parts < MAX_PARTS, "a type is past the limit of 2^22 parts")?;
        require(fits(&self.cx[part.ty]), "a type cannot have this part")?;
        Ok(part.ty)
    }
}
