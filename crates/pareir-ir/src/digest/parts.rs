//! The parts of a body. Every pattern is exhaustive, so a new field or variant cannot be left out
//! of the digests by mistake.

use crate::body::storage::Contents;
use crate::{
    Access, Align, Allocation, AtomicOrdering, Attachment, Attachments, AttrKind, AttrValue,
    Attribute, BinaryOp, Block, BlockData, Body, BodyBuilder, BuildSettings, Bundle, CallData,
    CallingConvention, CastOp, Code, ConstData, ConstExpr, ConstKind, DebugKind, DebugOp, Facts,
    FactsData, FactsKind, Field, FieldKey, Flags, FloatKind, FloatPredicate, FunctionType,
    GlobalSlot, Id, InRange, InlineAsm, Inst, InstData, IntPredicate, Intrinsic, Label, Linkage,
    LocalName, MdSlot, MdSlotData, MemoryAccess, MemoryEffects, MemoryKind, Metadata, NamedStruct,
    Node, NodeKind, Op, Param, RmwOp, Shape, SignatureData, TailKind, Target, TypeData, Use, Value,
    Visibility,
};
use num_bigint::BigUint;

use super::encoding::encoded_as;
use super::{Annotations, Decoder, Encodable, Encoder, InstParts, Operation, Policy};

macro_rules! structs {
    ($($ty:ident { $($field:ident),* })*) => {$(
        impl Encodable for $ty {
            #[inline]
            fn encode(&self, out: &mut Encoder) {
                let Self { $($field),* } = self;
                $($field.encode(out);)*
            }

            #[inline]
            fn decode(from: &mut Decoder) -> Option<Self> {
                Some(Self { $($field: Encodable::decode(from)?),* })
            }
        }
    )*};
}

macro_rules! enums {
    ($($ty:ident { $($variant:ident $(($($part:ident),*))? $({ $($field:ident),* })?),* })*) => {$(
        const _: () = {
            #[derive(Clone, Copy)]
            enum Tag { $($variant),* }

            impl Encodable for $ty {
                #[inline]
                fn encode(&self, out: &mut Encoder) {
                    match self {
                        $(Self::$variant $(($($part),*))? $({ $($field),* })? => {
                            out.number(Tag::$variant as u64);
                            $($($part.encode(out);)*)?
                            $($($field.encode(out);)*)?
                        })*
                    }
                }

                #[inline]
                fn decode(from: &mut Decoder) -> Option<Self> {
                    Some(match [$(Tag::$variant),*].get(usize::decode(from)?)? {
                        $(Tag::$variant => {
                            $($(let $part = Encodable::decode(from)?;)*)?
                            Self::$variant $(($($part),*))? $({ $($field: Encodable::decode(from)?),* })?
                        })*
                    })
                }
            }
        };
    )*};
}

macro_rules! keyword_enums {
    ($($ty:ty),*) => {
        encoded_as! { $($ty: usize = |&keyword| keyword as usize, |index| Self::ALL.get(index).copied();)* }
    };
}

macro_rules! local_ids {
    ($($ty:ty),*) => {
        encoded_as! { $($ty: u32 = |id| id.index() as u32, |index| Some(Self::from_index(index as usize));)* }
    };
}

keyword_enums! {
    AtomicOrdering, AttrKind, BinaryOp, CastOp, DebugKind, FieldKey, FloatKind, FloatPredicate,
    IntPredicate, Intrinsic, Linkage, MemoryAccess, NodeKind, RmwOp, TailKind, Visibility
}
local_ids! { Block, GlobalSlot, Inst, LocalName, MdSlot }

encoded_as! {
    Align: u64 = |align| align.bytes(), Align::new;
    BigUint: Vec<u32> = BigUint::to_u32_digits, |digits| Some(BigUint::new(digits));
    CallingConvention: u16 = |&Self(number)| number, |number| Some(Self(number));
    Flags: u16 = Flags::bits, Flags::from_bits;
    NamedStruct: (Label, u128) = |named| (named.label, named.digest()), |(label, digest)| Some(Self::identified_by(label, digest));
    [Option<MemoryAccess>; MemoryKind::ALL.len()]: Vec<Option<MemoryAccess>> = |accesses| accesses.to_vec(), |accesses| accesses.try_into().ok();
}

structs! {
    Access { align, volatile, ordering, scope, elementwise }
    Allocation { ty, align, in_alloca, swift_error }
    Attachment { kind, slot }
    BuildSettings {
        oldest_back_end, checks_indirect_calls, needs_landing_pads, is_position_independent,
        logical_pointers
    }
    Bundle { tag, len }
    CallData { signature, tail, bundles }
    ConstData { ty, kind }
    ConstExpr { op, flags, operands, in_range }
    DebugOp { kind, arg_list, call }
    FactsData {
        name, value_type, pointer_type, linkage, visibility, is_definition, thread_local, align,
        kind
    }
    Field { key, value }
    FunctionType { result, params, variadic }
    InlineAsm { text, constraints, side_effects, align_stack, intel_dialect, unwinds }
    MemoryEffects { other, stated }
    Node { kind, distinct, fields }
    Param { ty, name }
    SignatureData { ty, convention, function, result, params }
}

enums! {
    AttrValue {
        None, Int(a), Pair(a, b), Type(a), Range(a, b), Ranges(a), Memory(a),
        Captures { other, returned }
    }
    Attribute { Known(a, b), String(a, b), Unknown(a, b) }
    ConstKind {
        Int(a), WideInt(a), Float(a), Null, None, Undef, Poison, Zero, Bytes(a), Aggregate(a),
        Splat(a), Global(a), Slot(a), BlockAddress { function, block }, DsoLocalEquivalent(a),
        NoCfi(a), PtrAuth(a), Expr(a), InlineAsm(a), Numbers(a)
    }
    FactsKind { Function { signature, intrinsic, has_personality }, Variable { constant }, Alias }
    InRange { Offsets(a, b), Operand(a) }
    Label { Name(a), Number(a) }
    MdSlotData { Bound(a), Literal(a), MergedLocation(a, b), LineZero(a) }
    Metadata { Null, Node(a), Inline(a), String(a), Const(a), Bool(a), Int(a), WideInt(a), Word(a) }
    Op {
        Ret, Br, Switch, IndirectBr, Invoke(a), CallBr(a), Resume, Unreachable, CleanupRet,
        CatchRet, CatchSwitch { unwinds_to_caller }, FNeg, Binary(a), Cast(a), ICmp(a), FCmp(a),
        Select, Freeze, Phi, ExtractElement, InsertElement, ShuffleVector, ExtractValue(a),
        InsertValue(a), Alloca(a), Load(a), Store(a), Fence(a), CmpXchg { access, failure, weak },
        AtomicRmw(a, b), Gep(a), Call(a), VaArg, LandingPad { cleanup }, CatchPad, CleanupPad,
        Debug(a)
    }
    Shape { Opaque, Content(a), Variable { bits } }
    TypeData {
        Void, Label, Metadata, Token, X86Mmx, X86Amx, Int(a), Byte(a), Float(a),
        Pointer { pointee, space }, Array { element, len }, Vector { element, len, scalable },
        Struct { fields, packed }, Named(a), Function(a), Target { name, types, ints }
    }
    Value { Inst(a), Param(a), Const(a), Block(a), Metadata(a) }
}

/// The exact policy: it leaves out nothing and loosens nothing.
impl Policy for Encoder<'_> {
    type Key = ();

    #[inline]
    fn instruction(&mut self, parts: InstParts<'_>) {
        let InstParts { inst: _, operation, annotations, operands } = parts;
        let Operation { op, ty } = operation;
        let Annotations { flags, name, location, attachments } = annotations;
        op.encode(self);
        ty.encode(self);
        flags.encode(self);
        name.encode(self);
        location.encode(self);
        // Most instructions have no attachments, and this spares them a lookup.
        (attachments != Attachments::EMPTY).then_some(attachments).encode(self);
        operands.len().encode(self);
    }

    #[inline]
    fn operand(&mut self, (): &mut (), _: Use, operand: Value) {
        operand.encode(self);
    }
}

/// Reads an instruction up to the count of its operands.
#[inline]
fn decode_inst(from: &mut Decoder) -> Option<InstData> {
    let op = Op::decode(from)?;
    let mut data = InstData::new(op, Encodable::decode(from)?);
    data.flags = Flags::decode(from)?;
    data.name = Option::decode(from)?;
    data.location = Option::decode(from)?;
    data.attachments = Option::decode(from)?.unwrap_or(Attachments::EMPTY);
    Some(data)
}

impl Encodable for Body {
    fn encode(&self, out: &mut Encoder) {
        let Self { code, blocks, code_hash: _ } = self;
        let Code { target, facts, globals, storage } = code;
        let Contents {
            params,
            metadata,
            // `Code::walk` covers the instructions and their operands.
            insts: _,
            operands: _,
            // `Code::names` covers the local names.
            name_bytes: _,
            name_ends: _,
        } = &**storage;
        target.encode(out);
        facts.encode(out);
        code.names().len().encode(out);
        code.names().for_each(|name| out.text(name));
        out.list(params);
        out.list(globals.values());
        out.list(metadata.values());
        blocks.len().encode(out);
        for BlockData { name, address, insts } in blocks.values() {
            name.encode(out);
            address.encode(out);
            insts.len().encode(out);
            for inst in insts.clone() {
                code.walk(inst, out);
            }
        }
    }

    fn decode(from: &mut Decoder) -> Option<Self> {
        let target = Target::decode(from)?;
        let facts = Facts::decode(from)?;
        let mut builder = BodyBuilder::new(target, facts);
        for _ in 0..from.number()? {
            builder.push_name(from.text()?);
        }
        for _ in 0..from.number()? {
            builder.push_param(Param::decode(from)?);
        }
        for _ in 0..from.number()? {
            builder.push_global(Facts::decode(from)?);
        }
        for _ in 0..from.number()? {
            builder.push_metadata(MdSlotData::decode(from)?);
        }
        let mut addresses = Vec::new();
        let mut operands = Vec::new();
        for _ in 0..from.number()? {
            let block = builder.push_block(Option::decode(from)?);
            if let Some(label) = Option::decode(from)? {
                addresses.push((block, label));
            }
            for _ in 0..from.number()? {
                let data = decode_inst(from)?;
                operands.clear();
                for _ in 0..from.number()? {
                    operands.push(Value::decode(from)?);
                }
                builder.push_inst(data, &operands);
            }
        }
        let mut body = builder.take();
        for (block, label) in addresses {
            body.mark_address_taken(block, label);
        }
        Some(body)
    }
}
