//! What cannot move to another function.

use pareir_ir::*;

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
    SpecialFrame,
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
            Self::Convergent => "a call is convergent",
            Self::BoundCall => "a call's bundle or metadata argument ties it to its function",
            Self::SpecialFrame => "the function's frame follows special rules",
            Self::CopiesDiffer => "the copies differ in something that cannot be a parameter",
        }
    }
}

/// By the start of the name after `llvm.`.
const TIED_INTRINSICS: &[(Refusal, &[&str])] = &[
    (Refusal::VaStart, &["va_start"]),
    (Refusal::TypeId, &["eh.typeid.for"]),
    (Refusal::AllocaOutlives, &["structured.alloca"]),
    (Refusal::BoundCall, &["experimental.", "instrprof.", "pseudoprobe", "icall.", "callbr."]),
    (Refusal::BoundCall, &["is.constant", "objectsize", "type.", "public.type.", "preserve."]),
    (Refusal::BoundCall, &["loop.decrement", "set.loop.", "start.loop.", "test.", "ptrauth."]),
    // An exclusive load and its store may have no other memory access between them.
    (Refusal::BoundCall, &["arm.ld", "arm.st", "aarch64.ld", "aarch64.st", "hexagon.", "ppc."]),
    (
        Refusal::FrameQuery,
        &["returnaddress", "addressofreturnaddress", "frameaddress", "sponentry"],
    ),
    (Refusal::FrameQuery, &["local", "stackprotector", "stackaddress", "get.dynamic.area", "eh."]),
    (Refusal::FrameQuery, &["read_register", "read_volatile_register", "write_register", "gc"]),
    (Refusal::FrameQuery, &["coro.", "seh.", "x86.seh.", "swift.", "call.preallocated.", "wasm."]),
    (Refusal::FrameQuery, &["x86.rdssp", "x86.incssp", "x86.flags.", "aarch64.irg.sp", "xray."]),
];

/// Why `inst` can be part of no region, if so. An `alloca` also depends on the rest of the region.
pub fn instruction_refusal(cx: &Context, body: &Body, inst: Inst) -> Option<Refusal> {
    let mut takes_address = false;
    for constant in body.operands(inst).iter().filter_map(|operand| operand.as_const()) {
        cx.walk_constant(constant, &mut |part| {
            takes_address |= matches!(part.kind, ConstKind::BlockAddress { .. });
        });
    }
    match body.inst(inst).op {
        Op::Debug(_) => None,
        _ if takes_address => Some(Refusal::AddressTaken),
        Op::IndirectBr => Some(Refusal::AddressTaken),
        Op::CallBr(_) => Some(Refusal::InlineAssembly),
        Op::Ret | Op::Cast(CastOp::BitCast) => {
            let earlier = body.insts(body.block_of(inst)).start().index()..inst.index();
            let code =
                earlier.rev().map(Inst::from_index).filter(|&it| !body.inst(it).op.is_debug());
            code.take(2).any(|it| must_end_its_function(cx, body, it)).then_some(Refusal::MustTail)
        }
        Op::Call(call) | Op::Invoke(call) => call_refusal(cx, body, inst, &cx[call]),
        _ => None,
    }
}

fn must_end_its_function(cx: &Context, body: &Body, inst: Inst) -> bool {
    let Op::Call(call) = body.inst(inst).op else { return false };
    let convention = || cx[call].signature.convention.keyword();
    match cx[call].tail {
        Some(TailKind::MustTail) => true,
        Some(TailKind::Tail)
            if matches!(convention(), Some("tailcc" | "swifttailcc" | "ghccc")) =>
        {
            true
        }
        _ => intrinsic_name(cx, body, inst)
            .is_some_and(|it| it.starts_with(b"experimental.deoptimize")),
    }
}

pub(super) fn intrinsic_name<'cx>(cx: &'cx Context, body: &Body, inst: Inst) -> Option<&'cx [u8]> {
    cx[body.callee(cx, inst)?.name?].strip_prefix(b"llvm.")
}

/// Whether a call or the function that it calls has this attribute.
pub fn call_has_attribute(cx: &Context, body: &Body, inst: Inst, kind: AttrKind) -> bool {
    let declared = body.callee(cx, inst).and_then(|callee| callee.signature());
    body.inst(inst).op.call().is_some_and(|call| cx[call].signature.function.has(cx, kind))
        || declared.is_some_and(|signature| cx[signature].function.has(cx, kind))
}

fn call_refusal(cx: &Context, body: &Body, inst: Inst, call: &CallData) -> Option<Refusal> {
    let operands = body.operands(inst);
    let name = intrinsic_name(cx, body, inst).unwrap_or_default();
    let is_named = |stem: &&str| name.starts_with(stem.as_bytes());
    let is_arithmetic = ["experimental.constrained.", "experimental.vector."].iter().any(is_named);
    let is_opaque = |slot| !matches!(body.shape(slot), Shape::Content(_));
    let is_asm = |callee: Const| matches!(cx[callee].kind, ConstKind::InlineAsm(_));
    if must_end_its_function(cx, body, inst) {
        Some(Refusal::MustTail)
    } else if call_has_attribute(cx, body, inst, AttrKind::ReturnsTwice) {
        Some(Refusal::ReturnsTwice)
    } else if call_has_attribute(cx, body, inst, AttrKind::Convergent) {
        Some(Refusal::Convergent)
    } else if operands[0].as_const().is_some_and(is_asm) {
        Some(Refusal::InlineAssembly)
    } else if operands.iter().filter_map(|operand| operand.as_metadata()).any(is_opaque)
        || (name != b"assume" && call.bundles.iter().any(|bundle| &cx[bundle.tag] != b"kcfi"))
    {
        Some(Refusal::BoundCall)
    } else if name.is_empty() || is_arithmetic {
        None
    } else {
        TIED_INTRINSICS.iter().find(|(_, stems)| stems.iter().any(is_named)).map(|row| row.0)
    }
}

/// Why nothing may be taken out of `body`, if so.
pub fn function_refusal(cx: &Context, body: &Body) -> Option<Refusal> {
    use AttrKind::*;
    let signature = body.signature(cx);
    let pins_a_value = |signature: &SignatureData| {
        let mut attributes = signature.params.iter().flat_map(|&set| &cx[set]);
        attributes.any(|it| matches!(it.kind(), Some(SwiftError | InAlloca | Preallocated)))
    };
    let is_special = |attribute: &Attribute| match *attribute {
        Attribute::Known(kind, _) => matches!(kind, Naked | PresplitCoroutine),
        Attribute::String(key, _) => {
            cx[key].starts_with(b"aarch64_") || &cx[key] == b"coroutine.presplit"
        }
        Attribute::Unknown(..) => true,
    };
    if pins_a_value(signature) || cx[signature.function].iter().any(is_special) {
        return Some(Refusal::SpecialFrame);
    }
    body.all_insts().find_map(|inst| match body.inst(inst).op {
        Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad => Some(Refusal::Funclets),
        Op::Alloca(slot) if slot.swift_error || slot.in_alloca => Some(Refusal::SpecialFrame),
        op => pins_a_value(&cx[op.call()?].signature).then_some(Refusal::SpecialFrame),
    })
}

/// Whether a value of this type can be a parameter, and a member of a result.
pub fn can_be_passed(cx: &Context, ty: Type) -> bool {
    /// A struct can hold another twice, and so have exponentially many fields.
    const MAX_PARTS: u32 = 256;
    fn is_plain(cx: &Context, ty: Type, parts: &mut u32) -> bool {
        *parts += 1;
        *parts <= MAX_PARTS
            && match cx[ty] {
                TypeData::Int(_) | TypeData::Float(_) | TypeData::Pointer { .. } => true,
                TypeData::Vector { scalable, .. } => !scalable,
                TypeData::Array { element, .. } => is_plain(cx, element, parts),
                _ => cx
                    .struct_fields(ty)
                    .is_some_and(|(all, _)| all.iter().all(|&it| is_plain(cx, it, parts))),
            }
    }
    is_plain(cx, ty, &mut 0)
}

/// Intrinsics whose first three arguments need not be constants.
const ORDINARY_INTRINSICS: &[&str] = &[
    "memcpy.p",
    "memmove.p",
    "memset.p",
    "umin.",
    "umax.",
    "smin.",
    "smax.",
    "fshl.",
    "fshr.",
    "uadd.",
    "usub.",
    "umul.with.",
    "sadd.",
    "ssub.",
    "smul.with.",
    "fmuladd.",
];

/// Whether this operand, if it is a constant, may be replaced by a parameter.
pub fn can_be_parameter(cx: &Context, body: &Body, at: Use) -> bool {
    let (operands, index) = (body.operands(at.user), at.index as usize);
    let value = operands[index];
    if !can_be_passed(cx, body.type_of(cx, value)) {
        return false;
    }
    let Some(constant) = value.as_const() else { return true };
    !cx.may_trap(constant)
        && match body.inst(at.user).op {
            Op::Switch => index == 0,
            Op::ShuffleVector => index < 2,
            Op::Alloca(_) | Op::LandingPad { .. } => false,
            Op::Gep(source) if index >= 2 => {
                let reached = operands[2..index].iter().try_fold(source, |ty, step| {
                    cx.indexed_type(ty, step.as_const().and_then(|step| cx.field_index(step)))
                });
                reached.is_some_and(|ty| cx.struct_fields(ty).is_none())
            }
            Op::Call(call) | Op::Invoke(call) => match intrinsic_name(cx, body, at.user) {
                Some(name) => {
                    (1..=3).contains(&index)
                        && ORDINARY_INTRINSICS.iter().any(|stem| name.starts_with(stem.as_bytes()))
                }
                None if index == 0 => states_its_abi(cx, body, at.user, &cx[call].signature),
                None => index <= cx[call].signature.params.len(),
            },
            _ => true,
        }
}

/// Whether the call would pass its arguments in the same way if its callee were unknown.
fn states_its_abi(cx: &Context, body: &Body, inst: Inst, call: &SignatureData) -> bool {
    use AttrKind::*;
    let Some(declared) = body.callee(cx, inst).and_then(|callee| callee.signature()) else {
        return true;
    };
    let is_stated = |declared: AttrSet, stated: AttrSet| {
        cx[declared].iter().all(|attribute| match attribute.kind() {
            Some(ZeroExt | SignExt | InReg | ByVal | ByRef | SRet | Nest | AlignStack)
            | Some(SwiftSelf | SwiftAsync) => cx[stated].contains(attribute),
            Some(Align) if declared.has(cx, ByVal) => cx[stated].contains(attribute),
            _ => true,
        })
    };
    let declared = &cx[declared];
    declared.ty == call.ty
        && !declared.function.has(cx, NoCfCheck)
        && declared.function.string(cx, "no_callee_saved_registers").is_none()
        && is_stated(declared.result, call.result)
        && declared.params.iter().zip(&call.params).all(|(&a, &b)| is_stated(a, b))
}
