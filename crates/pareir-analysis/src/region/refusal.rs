//! What cannot move to another function.

use pareir_ir::*;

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
    LimitedCalls,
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
            Self::LimitedCalls => "the target cannot make every kind of call",
            Self::CopiesDiffer => "the copies differ in something that cannot be a parameter",
        }
    }
}

/// Erlang's convention, which has no keyword.
const HIPE: CallingConvention = CallingConvention(11);

/// Why `inst` can be part of no region, if so. An `alloca` also depends on the rest of the region.
pub fn instruction_refusal(cx: &Context, body: &Body, inst: Inst) -> Option<Refusal> {
    let takes_address = body.operands(inst).iter().any(|&it| holds_block_address(cx, it));
    match body.inst(inst).op {
        Op::Debug(_) => None,
        _ if takes_address => Some(Refusal::AddressTaken),
        Op::IndirectBr => Some(Refusal::AddressTaken),
        Op::CallBr(_) => Some(Refusal::InlineAssembly),
        Op::Ret | Op::Cast(CastOp::BitCast) => {
            let earlier = body.insts(body.block_of(inst)).start().index()..inst.index();
            let code =
                earlier.rev().map(Inst::from_index).filter(|&it| !body.inst(it).op.is_debug());
            let calls = code.take(2).filter(|&it| matches!(body.inst(it).op, Op::Call(_)));
            let mut sites = calls.filter_map(|it| CallSite::of(cx, body, it));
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
        let (cx, declared) = (self.cx, self.callee.and_then(FactsData::signature));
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
            _ => self.intrinsic_name().is_some_and(|it| it.starts_with(b"experimental.deoptimize")),
        }
    }

    /// Some front ends, such as rustc, cannot mark these functions.
    fn returns_twice(self) -> bool {
        let name = self.callee.and_then(|it| it.name).map_or(&[][..], |name| &self.cx[name]);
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
    let (site, operands) = (CallSite::of(cx, body, inst)?, body.operands(inst));
    let name = site.intrinsic_name().unwrap_or_default();
    let is_opaque = |slot| !matches!(body.shape(slot), Shape::Content(_));
    let is_asm = |callee: Const| matches!(cx[callee].kind, ConstKind::InlineAsm(_));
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

/// By the start of the triple. These limit who may call, or the arguments and results.
const TARGETS_WITH_LIMITED_CALLS: &[&str] = &["bpf", "spir", "dxil", "amdgcn", "r600"];

/// Why nothing may be taken out of `body`, if so.
pub fn function_refusal(cx: &Context, body: &Body) -> Option<Refusal> {
    use AttrKind::*;
    let signature = body.signature(cx);
    let pins_a_value = |signature: &SignatureData| {
        signature.params.iter().any(|set| set.has_any(cx, &[SwiftError, InAlloca, Preallocated]))
    };
    let is_special = |attribute: &Attribute| match *attribute {
        Attribute::Known(kind, _) => matches!(kind, Naked | PresplitCoroutine),
        Attribute::String(key, _) => {
            cx[key].starts_with(b"aarch64_") || &cx[key] == b"coroutine.presplit"
        }
        Attribute::Unknown(..) => true,
    };
    let triple = cx[body.target].triple.map_or(&[][..], |triple| &cx[triple]);
    if TARGETS_WITH_LIMITED_CALLS.iter().any(|stem| triple.starts_with(stem.as_bytes())) {
        return Some(Refusal::LimitedCalls);
    }
    if pins_a_value(signature) || cx[signature.function].iter().any(is_special) {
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
