//! What cannot move to another function.

use pareir_ir::{
    AttrKind, Body, CallData, CallingConvention, CastOp, Const, ConstKind, Context, FactsData,
    FloatKind, Id, Inst, Op, Shape, SignatureData, StringRole, TailKind, TypeData, Unpassable,
    Value,
};

use super::intrinsics::{self, intrinsic_name};

/// Why a region stays where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Refusal {
    Empty,
    Unreachable,
    SeveralEntries,
    SomePhis,
    PadAsEntry,
    UnwindEdge,
    PartedHandler,
    Funclets,
    AddressTaken,
    AllocaOutlives,
    UnknownLifetime,
    StackRestore,
    VaStart,
    MustTail,
    ReturnsTwice,
    TypeId,
    Token,
    FrameQuery,
    InlineAssembly,
    Convergent,
    BoundCall,
    Exclusive,
    UnknownIntrinsic,
    QuietedNan,
    SpecialFrame,
    UnknownTarget,
    UnknownAttribute,
    UnknownAddressSpace,
    NoRegister,
    TooManyParameters,
    TooManyResults,
    SavesRegisters,
    ExcessPrecision,
    CopiesDiffer,
}

impl Refusal {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Empty => "the region holds no code",
            Self::Unreachable => "the region, or a part that it depends on, is never entered",
            Self::SeveralEntries => "the region has several entries",
            Self::SomePhis => "the region holds only some of a block's phis",
            Self::PadAsEntry => "the region starts at an exception pad",
            Self::UnwindEdge => "an unwind edge crosses the boundary",
            Self::PartedHandler => "a landing pad would be parted from its resume or eh.typeid.for",
            Self::Funclets => "the function uses funclets",
            Self::AddressTaken => "the region holds or uses a block whose address is taken",
            Self::AllocaOutlives => "an alloca may outlive the region",
            Self::UnknownLifetime => "a lifetime marker is not plainly about one alloca",
            Self::StackRestore => "a stacksave would be parted from its stackrestore",
            Self::VaStart => "va_start reads the arguments of its own function",
            Self::MustTail => "a guaranteed tail call must stay in its function",
            Self::ReturnsTwice => "a call returns twice",
            Self::TypeId => "eh.typeid.for is numbered within its function",
            Self::Token => "a token or a value like one crosses the boundary",
            Self::FrameQuery => "an intrinsic depends on the frame that it runs in",
            Self::InlineAssembly => "inline assembly may depend on the frame that it runs in",
            Self::Convergent => "a call is convergent or may not be duplicated",
            Self::BoundCall => "a call's bundle or metadata argument ties it to its function",
            Self::Exclusive => "a call could come between an exclusive load and its store",
            Self::UnknownIntrinsic => "an intrinsic is not known to mean the same elsewhere",
            Self::QuietedNan => "returning a number in an x87 register could change its bits",
            Self::SpecialFrame => "the function's frame follows special rules",
            Self::UnknownTarget => "the target is not known to support new calls",
            Self::UnknownAttribute => "the function has an attribute that pareir does not know",
            Self::UnknownAddressSpace => {
                "a pointer into another address space crosses the boundary"
            }
            Self::NoRegister => "a value at the boundary has no register on this target",
            Self::TooManyParameters => "the target allows no function with so many parameters",
            Self::TooManyResults => "the target cannot return so many values from such a function",
            Self::SavesRegisters => {
                "the function is an interrupt handler or the like, which saves all that a call may overwrite"
            }
            Self::ExcessPrecision => "a call would round numbers that the x87 holds with more bits",
            Self::CopiesDiffer => "the copies differ in something that cannot be a parameter",
        }
    }
}

impl From<Unpassable> for Refusal {
    fn from(cause: Unpassable) -> Self {
        match cause {
            Unpassable::NotData => Self::Token,
            Unpassable::AddressSpace => Self::UnknownAddressSpace,
            Unpassable::NoRegister => Self::NoRegister,
        }
    }
}

/// Erlang's convention, which has no keyword.
const HIPE: CallingConvention = CallingConvention(11);

/// Why `inst` can be part of no region, if so. An `alloca` also depends on the rest of the region.
pub fn instruction_refusal(cx: &Context, body: &Body, inst: Inst) -> Option<Refusal> {
    let takes_address = body.operands(inst).iter().any(|&operand| holds_block_address(cx, operand));
    match body.inst(inst).op {
        Op::Debug(_) => None,
        _ if takes_address => Some(Refusal::AddressTaken),
        Op::IndirectBr => Some(Refusal::AddressTaken),
        Op::CallBr(_) => Some(Refusal::InlineAssembly),
        Op::Ret | Op::Cast(CastOp::BitCast) => {
            let earlier = body.insts(body.block_of(inst)).start().index()..inst.index();
            let code = earlier
                .rev()
                .map(Inst::from_index)
                .filter(|&earlier| !body.inst(earlier).op.is_debug());
            let calls =
                code.take(2).filter(|&earlier| matches!(body.inst(earlier).op, Op::Call(_)));
            let mut sites = calls.filter_map(|call| CallSite::of(cx, body, call));
            sites.any(CallSite::must_end_its_function).then_some(Refusal::MustTail)
        }
        Op::Call(_) | Op::Invoke(_) => call_refusal(cx, body, inst),
        _ => None,
    }
}

pub(super) fn holds_block_address(cx: &Context, value: Value) -> bool {
    let mut found = false;
    if let Value::Const(constant) = value {
        cx.walk_constant(constant, &mut |part| {
            found |= matches!(part.kind, ConstKind::BlockAddress { .. });
        });
    }
    found
}

/// A call with its callee, which is looked up once.
#[derive(Clone, Copy)]
struct CallSite<'cx> {
    cx: &'cx Context,
    call: &'cx CallData,
    callee: Option<&'cx FactsData>,
}

impl<'cx> CallSite<'cx> {
    #[inline]
    fn of(cx: &'cx Context, body: &Body, inst: Inst) -> Option<Self> {
        Some(Self { cx, call: &cx[body.inst(inst).op.call()?], callee: body.callee(cx, inst) })
    }

    fn intrinsic_name(self) -> Option<&'cx [u8]> {
        intrinsics::name_if_intrinsic(self.cx, self.callee?)
    }

    #[inline]
    fn has_any(self, kinds: &[AttrKind]) -> bool {
        let cx = self.cx;
        let declared = self.callee.and_then(FactsData::signature);
        self.call.signature.function.has_any(cx, kinds)
            || declared.is_some_and(|signature| cx[signature].function.has_any(cx, kinds))
    }

    fn must_end_its_function(self) -> bool {
        let convention = self.call.signature.convention;
        match self.call.tail {
            Some(TailKind::MustTail) => true,
            Some(TailKind::Tail)
                if matches!(convention.keyword(), Some("tailcc" | "swifttailcc" | "ghccc"))
                    || convention == HIPE =>
            {
                true
            }
            _ => self
                .intrinsic_name()
                .is_some_and(|name| name.starts_with(b"experimental.deoptimize")),
        }
    }

    /// Some front ends, such as rustc, cannot mark these functions.
    fn returns_twice(self) -> bool {
        let name =
            self.callee.and_then(|callee| callee.name).map_or(&[][..], |name| &self.cx[name]);
        matches!(name, b"setjmp" | b"_setjmp" | b"sigsetjmp" | b"__sigsetjmp" | b"getcontext")
            || matches!(name, b"vfork" | b"llvm.eh.sjlj.setjmp")
            || self.has_any(&[AttrKind::ReturnsTwice])
    }
}

/// Whether a call or the function that it calls has this attribute.
#[inline]
pub fn call_has_attribute(cx: &Context, body: &Body, inst: Inst, kind: AttrKind) -> bool {
    CallSite::of(cx, body, inst).is_some_and(|site| site.has_any(&[kind]))
}

pub(super) fn returns_twice(cx: &Context, body: &Body, inst: Inst) -> bool {
    CallSite::of(cx, body, inst).is_some_and(CallSite::returns_twice)
}

fn call_refusal(cx: &Context, body: &Body, inst: Inst) -> Option<Refusal> {
    let site = CallSite::of(cx, body, inst)?;
    let operands = body.operands(inst);
    let name = site.intrinsic_name().unwrap_or_default();
    let is_opaque = |slot| !matches!(body.shape(slot), Shape::Content(_));
    let is_asm = |callee: Const| cx.is_inline_asm(callee);
    if matches!(body.inst(inst).op, Op::Call(_)) && site.must_end_its_function() {
        Some(Refusal::MustTail)
    } else if name.is_empty() && site.returns_twice() {
        Some(Refusal::ReturnsTwice)
    } else if site.has_any(&[AttrKind::Convergent, AttrKind::NoDuplicate]) {
        Some(Refusal::Convergent)
    } else if site.callee.is_none() && operands[0].as_const().is_some_and(is_asm) {
        Some(Refusal::InlineAssembly)
    } else if operands.iter().filter_map(|operand| operand.as_metadata()).any(is_opaque)
        || (name != b"assume" && site.call.bundles.iter().any(|bundle| &cx[bundle.tag] != b"kcfi"))
    {
        Some(Refusal::BoundCall)
    } else if name.is_empty() {
        None
    } else {
        intrinsics::tie(name)
    }
}

/// Why no part of `body` may be replaced by a call, if so.
pub fn new_call_refusal(cx: &Context, body: &Body) -> Option<Refusal> {
    let signature = body.signature(cx);
    if let Some(refusal) = function_refusal(cx, body) {
        Some(refusal)
    } else if !body.target.calls_freely(cx, signature.convention, signature.function) {
        Some(Refusal::SavesRegisters)
    } else {
        has_excess_precision(cx, body).then_some(Refusal::ExcessPrecision)
    }
}

/// Whether `body` computes numbers that change when they are stored, as they are across a call.
fn has_excess_precision(cx: &Context, body: &Body) -> bool {
    let subtarget = body.target.subtarget(cx, body.signature(cx).function);
    let is_too_precise = |inst: Inst| {
        let data = body.inst(inst);
        let is_computed =
            matches!(data.op, Op::Binary(_) | Op::Cast(CastOp::SIToFP | CastOp::UIToFP))
                || body.intrinsic(cx, inst).is_some();
        is_computed
            && matches!(cx[data.ty], TypeData::Float(kind) if subtarget.has_excess_precision(kind))
    };
    subtarget.has_excess_precision(FloatKind::Double) && body.all_insts().any(is_too_precise)
}

/// Why the code of `body` may be shared with no other code, if so.
pub fn function_refusal(cx: &Context, body: &Body) -> Option<Refusal> {
    use AttrKind::*;
    let signature = body.signature(cx);
    let pins_a_value = |signature: &SignatureData| {
        signature.params.iter().any(|set| set.has_any(cx, &[SwiftError, InAlloca, Preallocated]))
    };
    let roles = signature.function.string_roles(cx);
    if !body.target.allows_new_calls(cx) {
        return Some(Refusal::UnknownTarget);
    }
    if signature.function.has_unknown(cx) || roles.has(StringRole::Unknown) {
        return Some(Refusal::UnknownAttribute);
    }
    if pins_a_value(signature)
        || signature.function.has_any(cx, &[Naked, PresplitCoroutine])
        || roles.has(StringRole::SpecialFrame)
    {
        return Some(Refusal::SpecialFrame);
    }
    body.all_insts().find_map(|inst| match body.inst(inst).op {
        Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad => Some(Refusal::Funclets),
        Op::Alloca(slot) if slot.swift_error || slot.in_alloca => Some(Refusal::SpecialFrame),
        Op::Call(_)
            if intrinsic_name(cx, body, inst).is_some_and(intrinsics::is_exclusive_load) =>
        {
            Some(Refusal::Exclusive)
        }
        op => pins_a_value(&cx[op.call()?].signature).then_some(Refusal::SpecialFrame),
    })
}
