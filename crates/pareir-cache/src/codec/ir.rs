//! The parts of a body. Every pattern is exhaustive, so a new field or variant cannot be left out
//! of the keys by mistake.

use num_bigint::BigUint;
use pareir_ir::{
    Access, Align, Allocation, AtomicOrdering, Attachment, Attachments, AttrKind, AttrValue,
    Attribute, BinaryOp, Block, Body, BodyBuilder, BuildSettings, Bundle, CallData,
    CallingConvention, CastOp, ConstData, ConstExpr, ConstKind, DebugKind, DebugOp, Facts,
    FactsData, FactsKind, Field, FieldKey, Flags, FloatKind, FloatPredicate, FunctionType,
    GlobalId, GlobalSlot, Id, InRange, InlineAsm, Inst, InstData, IntPredicate, Intrinsic, Label,
    Linkage, LocalName, MdSlot, MdSlotData, MemoryAccess, MemoryEffects, MemoryKind, Metadata,
    NamedStruct, Node, NodeId, NodeKind, Op, Param, RmwOp, Shape, SignatureData, TailKind, Target,
    TypeData, Value, Visibility,
};
use pareir_passes::Remark;

use super::{Decoder, Encoder, Stored, stored_as};

macro_rules! structs {
    ($($ty:ident { $($field:ident),* })*) => {$(
        impl Stored for $ty {
            #[inline]
            fn put(&self, out: &mut Encoder) {
                let Self { $($field),* } = self;
                $($field.put(out);)*
            }

            #[inline]
            fn get(from: &mut Decoder) -> Option<Self> {
                Some(Self { $($field: Stored::get(from)?),* })
            }
        }
    )*};
}

macro_rules! enums {
    ($($ty:ident { $($variant:ident $(($($part:ident),*))? $({ $($field:ident),* })?),* })*) => {$(
        const _: () = {
            #[derive(Clone, Copy)]
            enum Tag { $($variant),* }

            impl Stored for $ty {
                #[inline]
                fn put(&self, out: &mut Encoder) {
                    match self {
                        $(Self::$variant $(($($part),*))? $({ $($field),* })? => {
                            out.number(Tag::$variant as u64);
                            $($($part.put(out);)*)?
                            $($($field.put(out);)*)?
                        })*
                    }
                }

                #[inline]
                fn get(from: &mut Decoder) -> Option<Self> {
                    Some(match [$(Tag::$variant),*].get(usize::get(from)?)? {
                        $(Tag::$variant => {
                            $($(let $part = Stored::get(from)?;)*)?
                            Self::$variant $(($($part),*))? $({ $($field: Stored::get(from)?),* })?
                        })*
                    })
                }
            }
        };
    )*};
}

macro_rules! keywords {
    ($($ty:ty),*) => {
        stored_as! { $($ty: usize = |&it| it as usize, |it| Self::ALL.get(it).copied();)* }
    };
}

macro_rules! local_ids {
    ($($ty:ty),*) => {
        stored_as! { $($ty: u32 = |it| it.index() as u32, |it| Some(Self::from_index(it as usize));)* }
    };
}

/// Ids that mean nothing outside their module. No body holds one.
macro_rules! unstorable {
    ($($ty:ty),*) => {$(
        impl Stored for $ty {
            fn put(&self, out: &mut Encoder) {
                out.is_storable = false;
            }

            fn get(_: &mut Decoder) -> Option<Self> {
                None
            }
        }
    )*};
}

keywords! {
    AtomicOrdering, AttrKind, BinaryOp, CastOp, DebugKind, FieldKey, FloatKind, FloatPredicate,
    IntPredicate, Intrinsic, Linkage, MemoryAccess, NodeKind, RmwOp, TailKind, Visibility
}
local_ids! { Block, GlobalSlot, Inst, LocalName, MdSlot }
unstorable! { GlobalId, NodeId }

stored_as! {
    Align: u64 = |it| it.bytes(), Align::new;
    BigUint: Vec<u32> = BigUint::to_u32_digits, |it| Some(BigUint::new(it));
    CallingConvention: u16 = |it| it.0, |it| Some(Self(it));
    Flags: u16 = Flags::bits, Flags::from_bits;
    NamedStruct: (Label, u128) = |it| (it.label, it.digest()), |(label, digest)| Some(Self::identified_by(label, digest));
    [Option<MemoryAccess>; MemoryKind::ALL.len()]: Vec<Option<MemoryAccess>> = |it| it.to_vec(), |it| it.try_into().ok();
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
    Remark { passed, name, reason, location }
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
        NoCfi(a), PtrAuth(a), Expr(a), InlineAsm(a)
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

impl Stored for Body {
    fn put(&self, out: &mut Encoder) {
        (self.target, self.facts).put(out);
        self.names().len().put(out);
        self.names().for_each(|name| out.text(name));
        out.list(self.params());
        out.list(self.global_slots().values());
        out.list(self.metadata_slots().values());
        self.block_count().put(out);
        for block in self.blocks() {
            ((self.block(block).name, self.block(block).address), self.insts(block).len()).put(out);
            for inst in self.insts(block) {
                let InstData { op, flags, ty, name, location, attachments, .. } = *self.inst(inst);
                let attachments = (attachments != Attachments::EMPTY).then_some(attachments);
                (((op, flags), (ty, name)), (location, attachments)).put(out);
                out.list(self.operands(inst));
            }
        }
    }

    fn get(from: &mut Decoder) -> Option<Self> {
        let mut body = BodyBuilder::new(Target::get(from)?, Facts::get(from)?);
        for _ in 0..from.number()? {
            body.push_name(from.text()?);
        }
        Vec::get(from)?.into_iter().for_each(|param| _ = body.push_param(param));
        Vec::get(from)?.into_iter().for_each(|facts| _ = body.push_global(facts));
        Vec::get(from)?.into_iter().for_each(|slot| _ = body.push_metadata(slot));
        let (mut addresses, mut operands) = (Vec::new(), Vec::new());
        for _ in 0..from.number()? {
            let block = body.push_block(Stored::get(from)?);
            addresses.extend(Option::get(from)?.map(|label| (block, label)));
            for _ in 0..from.number()? {
                let ((op, flags), (ty, name)) = Stored::get(from)?;
                let mut data = InstData::new(op, ty)
                    .with_flags(flags)
                    .with_name(name)
                    .with_location(Stored::get(from)?);
                data.attachments = Option::get(from)?.unwrap_or(Attachments::EMPTY);
                operands.clear();
                for _ in 0..from.number()? {
                    operands.push(Value::get(from)?);
                }
                body.push_inst(data, &operands);
            }
        }
        let mut body = body.take();
        addresses.into_iter().for_each(|(block, label)| body.mark_address_taken(block, label));
        Some(body)
    }
}
