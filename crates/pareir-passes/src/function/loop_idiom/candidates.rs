//! The instructions that could be one round of a fill or a copy, judged by themselves.

use pareir_analysis::is_volatile_call;
use pareir_ir::{
    Access, Align, Architecture, AttrKind, Body, Const, ConstData, ConstKind, Context, Inst,
    Intrinsic, Op, Target, Type, TypeData, Value,
};

use super::events::{Refusal, Routine};

/// How deeply the aggregates that are looked into may nest.
const MAX_TYPE_DEPTH: u32 = 4;

/// Library routines that a call of a memory intrinsic may end up in.
const ROUTINE_NAMES: &[&str] = &["memset", "memcpy", "memmove", "bzero", "bcopy"];

/// A store, or a call of `memset`, `memcpy` or `memmove`.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) destination: Operand,
    pub(super) content: Content,
}

/// Memory that an instruction reaches through one of its operands.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) inst: Inst,
    pub(super) pointer: Value,
    pub(super) length: Length,
    pub(super) access: Access,
}

#[derive(Clone, Copy)]
pub(super) enum Length {
    Of(Type),
    Bytes(Value),
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    Byte(Value),
    Copy(Operand),
}

impl Operand {
    /// The memory that `inst` reaches, if it is a load or a store.
    pub(super) fn of_access(cx: &Context, body: &Body, inst: Inst) -> Option<Self> {
        let (access, pointer, ty) = match (body.inst(inst).op, body.operands(inst)) {
            (Op::Load(access), &[pointer]) => (access, pointer, body.inst(inst).ty),
            (Op::Store(access), &[value, pointer]) => (access, pointer, body.type_of(cx, value)),
            _ => return None,
        };
        Some(Self { inst, pointer, length: Length::Of(ty), access })
    }

    fn of_argument(cx: &Context, body: &Body, inst: Inst, position: usize) -> Option<Self> {
        let arguments = body.arguments(cx, inst);
        let attributes = cx[body.inst(inst).op.call()?].signature.params[position];
        let align = attributes.int(cx, AttrKind::Align).and_then(Align::new);
        let access =
            Access { align, volatile: is_volatile_call(cx, body, inst), ..Access::default() };
        Some(Self {
            inst,
            pointer: arguments[position],
            length: Length::Bytes(arguments[2]),
            access,
        })
    }

    fn check(self, cx: &Context, body: &Body) -> Result<(), Refusal> {
        let space = cx.address_space(body.type_of(cx, self.pointer));
        match self.length {
            _ if self.access.volatile => Err(Refusal::Volatile),
            _ if !self.access.is_unordered() => Err(Refusal::Ordered),
            _ if body.inst(self.inst).attachment(cx, "nontemporal").is_some() => {
                Err(Refusal::Nontemporal)
            }
            Length::Of(ty) if !is_plain_bytes(cx, body.target, ty, 0) => {
                Err(Refusal::NotPlainBytes)
            }
            _ if !space.is_some_and(|space| has_routines(cx, body.target, space)) => {
                Err(Refusal::AddressSpace)
            }
            _ => Ok(()),
        }
    }
}

impl Candidate {
    /// `in_loop` says which instructions belong to the loop around `inst`.
    pub(super) fn new(
        cx: &Context,
        body: &Body,
        inst: Inst,
        in_loop: impl Fn(Inst) -> bool,
    ) -> Option<Self> {
        match body.inst(inst).op {
            Op::Store(_) => {
                let value = body.operands(inst)[0];
                let content = match value {
                    Value::Const(constant) => {
                        let byte = repeated_byte(cx, body.target, constant, 0)?;
                        Content::Byte(Value::Const(cx.int(Type::I8, byte.into())))
                    }
                    Value::Inst(load)
                        if matches!(body.inst(load).op, Op::Load(_)) && in_loop(load) =>
                    {
                        Content::Copy(Operand::of_access(cx, body, load)?)
                    }
                    _ if body.type_of(cx, value) == Type::I8 => Content::Byte(value),
                    _ => return None,
                };
                Some(Self { destination: Operand::of_access(cx, body, inst)?, content })
            }
            Op::Call(_) => {
                let content = match body.intrinsic(cx, inst)? {
                    Intrinsic::Memset => Content::Byte(body.arguments(cx, inst)[1]),
                    Intrinsic::Memcpy | Intrinsic::Memmove => {
                        Content::Copy(Operand::of_argument(cx, body, inst, 1)?)
                    }
                    _ => return None,
                };
                Some(Self { destination: Operand::of_argument(cx, body, inst, 0)?, content })
            }
            _ => None,
        }
    }

    pub(super) fn check(self, cx: &Context, body: &Body) -> Result<(), Refusal> {
        self.destination.check(cx, body)?;
        match self.content {
            Content::Byte(_) if !self.destination.access.is_simple() => Err(Refusal::AtomicElement),
            Content::Byte(_) => Ok(()),
            Content::Copy(source) => source.check(cx, body).and_then(|()| match source.length {
                Length::Of(ty)
                    if cx[body.target].layout.has_tagged_pointers
                        || has_padding(cx, body.target, ty) =>
                {
                    Err(Refusal::CopiesMore)
                }
                _ => Ok(()),
            }),
        }
    }
}

impl Routine {
    pub(super) fn check_callable(self, cx: &Context, body: &Body) -> Result<(), Refusal> {
        let name = cx[body.facts].name.map(|name| cx.text(name)).unwrap_or_default();
        let name = name.trim_start_matches(['\u{1}', '_']);
        if ROUTINE_NAMES.contains(&name) || name.starts_with("aeabi_mem") {
            return Err(Refusal::InsideRoutine);
        }
        let own = match self {
            Self::Memset => "no-builtin-memset",
            Self::Memcpy | Self::AtomicMemcpy => "no-builtin-memcpy",
            Self::Memmove => "no-builtin-memmove",
        };
        let has = |key| body.signature(cx).function.string(cx, key).is_some();
        if has("no-builtins") || has(own) { Err(Refusal::NoBuiltin) } else { Ok(()) }
    }
}

/// Whether the back end expands a memory intrinsic itself, or can pass its pointers to the library.
fn has_routines(cx: &Context, target: Target, space: u32) -> bool {
    /// From here on, x86's address spaces are segments, which no library routine can be given.
    const FIRST_SEGMENT: u32 = 256;
    match cx[target].triple.architecture {
        Architecture::Gpu => true,
        Architecture::X86_64 | Architecture::AArch64 => space < FIRST_SEGMENT,
        _ => space == 0,
    }
}

/// Whether some bytes of `ty` belong to no member. `ty` must be plain bytes.
fn has_padding(cx: &Context, target: Target, ty: Type) -> bool {
    let layout = |ty| target.layout_of(cx, ty).expect("plain bytes have a size");
    let (members, count) = match (&cx[ty], cx.struct_fields(ty)) {
        (_, Some((fields, _))) => (fields, 1),
        (TypeData::Array { element, len }, _) => (std::slice::from_ref(element), *len),
        _ => return false,
    };
    let filled: u64 = members.iter().map(|&member| layout(member).store_size()).sum();
    filled * count != layout(ty).store_size()
        || members.iter().any(|&member| has_padding(cx, target, member))
}

/// Whether a value of `ty` is whole bytes, which mean the same wherever they are put.
fn is_plain_bytes(cx: &Context, target: Target, ty: Type, depth: u32) -> bool {
    let is_plain = |part| depth < MAX_TYPE_DEPTH && is_plain_bytes(cx, target, part, depth + 1);
    target.layout_of(cx, ty).is_some_and(|layout| layout.bits % 8 == 0)
        && match cx[ty] {
            TypeData::Pointer { space, .. } => cx[target].layout.is_integral(space),
            TypeData::Array { element, .. } | TypeData::Vector { element, .. } => is_plain(element),
            _ => {
                cx.struct_fields(ty).is_none_or(|(fields, _)| fields.iter().copied().all(is_plain))
            }
        }
}

fn repeated_byte(cx: &Context, target: Target, constant: Const, depth: u32) -> Option<u8> {
    fn the_only(mut bytes: impl Iterator<Item = Option<u8>>) -> Option<u8> {
        let first = bytes.next()??;
        bytes.all(|byte| byte == Some(first)).then_some(first)
    }
    let ConstData { ty, ref kind } = cx[constant];
    match kind {
        ConstKind::Null | ConstKind::Zero | ConstKind::Int(0) => Some(0),
        ConstKind::Int(bits) | ConstKind::Float(bits) => {
            let size = target.layout_of(cx, ty)?.store_size() as usize;
            the_only(bits.to_le_bytes().get(..size)?.iter().copied().map(Some))
        }
        ConstKind::Bytes(bytes) => the_only(bytes.iter().copied().map(Some)),
        ConstKind::Numbers(numbers) if numbers.iter().all(|&bits| bits == numbers[0]) => {
            repeated_byte(cx, target, cx.number(cx.member_type(ty, 0)?, numbers[0]), depth)
        }
        ConstKind::Aggregate(_) | ConstKind::Splat(_) if depth < MAX_TYPE_DEPTH => {
            the_only(kind.parts().iter().map(|&part| repeated_byte(cx, target, part, depth + 1)))
        }
        _ => None,
    }
}
