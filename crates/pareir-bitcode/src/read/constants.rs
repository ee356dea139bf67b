//! Blocks of constants. A constant may come before its parts in the file, so constants with parts
//! are postponed until the whole block has been read.

use pareir_ir::{
    Const, ConstKind, Context, Global, GlobalId, InlineAsm, MAX_NESTING, Module, Type, TypeData,
};

use super::tables::Tables;
use crate::bitstream::{Record, Span};
use crate::codes::constant as code;
use crate::error::{Decoded, entry, require};
use crate::packing::{unpack_float, unpack_signed, unpack_wide};

/// A constant can hold another twice, so without a limit a few records could spell billions of
/// parts. It is in parts for each byte of the file.
const MAX_PARTS_PER_BYTE: u64 = 1024;

const TOO_LARGE: &str = "a constant is past the limit of 1,024 parts for each byte of the file";
const TOO_DEEP: &str = "a constant holds itself, or nests deeper than the limit of 256 levels";

#[derive(Clone, Copy)]
pub(super) struct Known {
    /// The constant, which names symbols as the module does, not by a body's slots.
    pub(super) constant: Const,
    pub(super) has_symbol: bool,
    depth: u16,
    parts: u64,
}

impl Known {
    fn leaf(constant: Const, has_symbol: bool) -> Self {
        Self { constant, has_symbol, depth: 1, parts: 1 }
    }
}

/// A block that a `blockaddress` names, with the offset of that constant's record.
pub(super) struct TakenBlock {
    pub(super) function: GlobalId,
    pub(super) index: u32,
    pub(super) offset: usize,
}

/// The constants of the module, or of one function.
#[derive(Default)]
pub(super) struct Pool {
    pub(super) known: Vec<Known>,
    pub(super) taken_blocks: Vec<TakenBlock>,
}

/// The record of a constant that has parts.
struct Postponed {
    ty: Type,
    code: u64,
    fields: Vec<u64>,
    offset: usize,
}

impl Pool {
    pub(super) fn of_symbols(cx: &Context, module: &Module) -> Self {
        let address =
            |(id, global): (_, &Global)| cx.constant(global.pointer_type, ConstKind::Global(id));
        let known =
            module.globals.iter().map(|symbol| Known::leaf(address(symbol), true)).collect();
        Self { known, taken_blocks: Vec::new() }
    }

    /// Reads a block of constants. The pool's own numbers start at `first`; lower numbers are those
    /// of `outer`.
    pub(super) fn read(
        &mut self,
        tables: &Tables,
        outer: &[Known],
        first: usize,
        span: Span,
    ) -> Decoded {
        self.add(tables, outer, first, Leaves::read(tables, span)?)
    }

    /// Like [`Self::read`], for a block of which the first half of the work is done.
    pub(super) fn add(
        &mut self,
        tables: &Tables,
        outer: &[Known],
        first: usize,
        Leaves { mut known, mut postponed }: Leaves,
    ) -> Decoded {
        postponed.iter_mut().for_each(|(index, _)| *index += self.known.len());
        self.known.append(&mut known);
        let Some(&(first_waiting, _)) = postponed.first() else { return Ok(()) };
        let sum = self.known[first_waiting];
        let mut resolver =
            Resolver { tables, outer, first, pool: self, postponed: &postponed, depth: 0, sum };
        postponed.iter().try_for_each(|&(index, _)| resolver.settle(index).map(drop))
    }
}

/// A block of constants, of which only those without parts are worked out. That needs no symbols.
pub(super) struct Leaves {
    known: Vec<Known>,
    /// Each with its position in `known`.
    postponed: Vec<(usize, Postponed)>,
}

impl Leaves {
    pub(super) fn read(tables: &Tables, span: Span) -> Decoded<Self> {
        let cx = tables.cx;
        let mut ty = Type::I32;
        let mut known = Vec::new();
        let mut postponed = Vec::new();
        let waiting = Known { depth: 0, ..Known::leaf(cx.poison(Type::I32), false) };
        tables.stream.each_record(span, |mut record| {
            if record.code == code::SET_TYPE {
                ty = tables.ty(&mut record)?;
                let has_values = cx[ty].can_be_parameter() && ty != Type::METADATA;
                return require(has_values, "no constant has this type");
            }
            let leaf = leaf(tables, ty, &mut record)?;
            if leaf.is_none() {
                let Record { code, fields, offset, .. } = record;
                postponed
                    .push((known.len(), Postponed { ty, code, fields: fields.to_vec(), offset }));
            }
            known.push(leaf.map_or(waiting, |constant| Known::leaf(constant, false)));
            Ok(())
        })?;
        Ok(Self { known, postponed })
    }
}

pub(super) fn narrow_integer(cx: &Context, ty: Type, packed: u64) -> Const {
    cx.int(ty, (unpack_signed(packed) as u64).into())
}

pub(super) fn wide_integer(cx: &Context, ty: Type, words: &[u64]) -> Const {
    cx.wide_int(ty, unpack_wide(words, cx.literal_bits(ty).expect("it is an integer").into()))
}

/// Reads a constant that has no parts. Gives `None` if the constant has parts.
fn leaf(tables: &Tables, ty: Type, record: &mut Record) -> Decoded<Option<Const>> {
    let cx = tables.cx;
    let lane = tables.cx.scalar_type(ty);
    let splat =
        |scalar| if lane == ty { scalar } else { cx.constant(ty, ConstKind::Splat(scalar)) };
    Ok(Some(match (record.code, &cx[lane]) {
        (code::ZERO, _) => cx.zero(ty),
        (code::UNDEF, _) => cx.undef(ty),
        (code::POISON, _) => cx.poison(ty),
        (code::INTEGER, TypeData::Int(_)) | (code::BYTE, TypeData::Byte(_)) => {
            splat(narrow_integer(cx, lane, record.number()?))
        }
        (code::WIDE_INTEGER, TypeData::Int(_)) | (code::WIDE_BYTE, TypeData::Byte(_)) => {
            splat(wide_integer(cx, lane, record.fields))
        }
        (code::FLOAT, &TypeData::Float(kind)) => {
            let bits = unpack_float(kind, record.number()?, record.or_zero());
            splat(cx.constant(lane, ConstKind::Float(bits)))
        }
        (code::STRING | code::DATA, _) => sequence(tables, ty, record.fields)?,
        (code::C_STRING, _) => sequence(tables, ty, &[record.fields, &[0]].concat())?,
        (code::ASSEMBLY, TypeData::Pointer { .. }) => {
            cx.constant(ty, inline_assembly(tables, record)?)
        }
        _ => return Ok(None),
    }))
}

fn sequence(tables: &Tables, ty: Type, values: &[u64]) -> Decoded<Const> {
    let cx = tables.cx;
    let (element, len) = match cx[ty] {
        TypeData::Array { element, len } => (element, len),
        TypeData::Vector { element, len, scalable: false } => (element, len.into()),
        _ => return Err("only an array or a vector can be data".into()),
    };
    require(len == values.len() as u64, "a constant's length is not that of its type")?;
    if cx.is_string(ty) {
        return Ok(
            cx.constant(ty, ConstKind::Bytes(values.iter().map(|&byte| byte as u8).collect()))
        );
    }
    if cx.is_table(ty) {
        let bits = |&value: &u64| match cx[element] {
            TypeData::Float(kind) => unpack_float(kind, value, 0) as u64,
            TypeData::Int(width) => value & (u64::MAX >> (64 - width)),
            _ => unreachable!("a table holds numbers"),
        };
        return Ok(cx.constant(ty, ConstKind::Numbers(values.iter().map(bits).collect())));
    }
    let members = values.iter().map(|&value| match cx[element] {
        TypeData::Int(_) | TypeData::Byte(_) => Ok(cx.int(element, value.into())),
        TypeData::Float(kind) => {
            Ok(cx.constant(element, ConstKind::Float(unpack_float(kind, value, 0))))
        }
        _ => Err("only numbers can be data".into()),
    });
    Ok(aggregate(tables, ty, members.collect::<Decoded<_>>()?))
}

/// An aggregate of `members`, spelled as the producer's own text would spell it.
pub(super) fn aggregate(tables: &Tables, ty: Type, members: Box<[Const]>) -> Const {
    let cx = tables.cx;
    let is_splat = !cx.is_aggregate(ty)
        && tables.version >= Some(20)
        && members.iter().all(|&member| member == members[0])
        && matches!(
            cx[members[0]].kind,
            ConstKind::Int(_) | ConstKind::WideInt(_) | ConstKind::Float(_)
        );
    cx.constant(ty, if is_splat { ConstKind::Splat(members[0]) } else { cx.aggregate(ty, members) })
}

fn inline_assembly(tables: &Tables, record: &mut Record) -> Decoded<ConstKind> {
    let _function_type = tables.ty(record)?;
    let bits = record.number()?;
    let [side_effects, align_stack, intel_dialect, unwinds] =
        [1, 2, 4, 8].map(|bit| bits & bit != 0);
    let mut string = || {
        let length = record.number()?;
        Decoded::Ok(tables.cx.name(Record { fields: record.take(length)?, ..*record }.text()))
    };
    let text = string()?;
    let constraints = string()?;
    let asm = InlineAsm { text, constraints, side_effects, align_stack, intel_dialect, unwinds };
    Ok(ConstKind::InlineAsm(Box::new(asm)))
}

/// Works out the postponed constants, each after its parts.
pub(super) struct Resolver<'a> {
    pub(super) tables: &'a Tables<'a>,
    outer: &'a [Known],
    first: usize,
    pub(super) pool: &'a mut Pool,
    /// The postponed records, each with its position in the pool, sorted by that position.
    postponed: &'a [(usize, Postponed)],
    depth: u32,
    /// The totals over the parts of the current constant that have been read so far.
    sum: Known,
}

impl Resolver<'_> {
    pub(super) fn part(&mut self, record: &mut Record) -> Decoded<Const> {
        let number = record.number()?;
        let part = match number.checked_sub(self.first as u64) {
            Some(index) => entry(&self.pool.known, index, "constant")
                .map(drop)
                .and_then(|()| self.settle(index as usize))?,
            None => *entry(self.outer, number, "constant")?,
        };
        self.sum.has_symbol |= part.has_symbol;
        self.sum.depth = self.sum.depth.max(part.depth + 1);
        self.sum.parts += part.parts;
        let most_parts = MAX_PARTS_PER_BYTE * self.tables.stream.len() as u64;
        // As in text, a constant without parts is no level.
        require(u32::from(part.depth) <= MAX_NESTING, TOO_DEEP)?;
        require(self.sum.parts <= most_parts, TOO_LARGE)?;
        let is_asm = self.tables.cx.is_inline_asm(part.constant);
        require(!is_asm, "inline assembly can only be called")?;
        Ok(part.constant)
    }

    fn settle(&mut self, index: usize) -> Decoded<Known> {
        let waiting = self.pool.known[index];
        if waiting.depth > 0 {
            return Ok(waiting);
        }
        require(self.depth < MAX_NESTING, TOO_DEEP)?;
        let position = self.postponed.partition_point(|&(earlier, _)| earlier < index);
        let (_, Postponed { ty, code, ref fields, offset }) = self.postponed[position];
        let outer_sum = std::mem::replace(&mut self.sum, Known { depth: 1, ..waiting });
        self.depth += 1;
        let constant = self.compound(ty, Record { code, fields, blob: &[], offset });
        self.depth -= 1;
        let constant = constant.map_err(|fault| fault.at(offset))?;
        self.pool.known[index] = Known { constant, ..self.sum };
        self.sum = outer_sum;
        Ok(self.pool.known[index])
    }
}
