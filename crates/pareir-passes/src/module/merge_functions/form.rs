//! A body as a skeleton of operations, and the constants that fill its holes.

mod skeleton;

use pareir_analysis::{
    self as analysis, Analyses, ArgumentKind, CostModel, FragileCode, ParameterRules, code,
    direct_callee,
};
use pareir_ir::{
    Attachment, AttrKind, BinaryOp, Body, Const, Context, Id, Inst, Op, Shape, StringRole,
    TypeData, Use,
};

pub(super) use self::skeleton::Skeleton;
use super::events::Refusal;
use super::similar::MAX_PARAMETERS;
use crate::Summary;

/// The conventions of functions that may be called through a stub, with more arguments.
const ORDINARY_CONVENTIONS: &[&str] =
    &["ccc", "fastcc", "coldcc", "arm_aapcscc", "arm_aapcs_vfpcc", "win64cc", "x86_64_sysvcc"];

pub(super) struct Form {
    pub(super) skeleton: Skeleton,
    pub(super) holes: Vec<Hole>,
    pub(super) refusal: Option<Refusal>,
    /// Whether a stub can pass the arguments on, and the body can take more.
    pub(super) can_forward: bool,
    /// Whether the target allows the most parameters that sharing can add.
    pub(super) has_room: bool,
    pub(super) makes_calls: bool,
    pub(super) bytes: u32,
}

/// An operand that is a constant.
pub(super) struct Hole {
    pub(super) at: Use,
    pub(super) value: Const,
    pub(super) is_callee: bool,
    /// The bytes that the code grows by with a parameter here, if there can be one.
    pub(super) growth: Option<i16>,
}

impl Summary for Form {
    fn of(cx: &Context, body: &Body, _: &dyn Analyses) -> Self {
        let (model, signature) = (CostModel::for_target(cx, body.target), body.signature(cx));
        let code: Vec<Inst> = code(cx, body).collect();
        let mut form = Self {
            skeleton: Skeleton::of(cx, body, &code),
            holes: Vec::new(),
            refusal: function_refusal(cx, body),
            can_forward: !signature.function_type(cx).variadic
                && !signature.params.iter().any(|it| it.has(cx, AttrKind::ByVal))
                && signature
                    .convention
                    .keyword()
                    .is_some_and(|it| ORDINARY_CONVENTIONS.contains(&it)),
            has_room: has_room(cx, body),
            makes_calls: false,
            bytes: model.function(cx, body),
        };
        let rules = ParameterRules::new(cx, body);
        let fragile = FragileCode::new(cx, body);
        let can_vary = |at: Use| !fragile.contains(at.user) && rules.can_be_parameter(at);
        for inst in code {
            form.add(cx, body, model, inst, can_vary);
        }
        form.holes.shrink_to_fit();
        form
    }
}

impl Form {
    fn add(
        &mut self,
        cx: &Context,
        body: &Body,
        model: CostModel,
        inst: Inst,
        can_vary: impl Fn(Use) -> bool,
    ) {
        let tie = analysis::instruction_refusal(cx, body, inst);
        self.refusal = self.refusal.or_else(|| instruction_refusal(cx, body, inst, tie));
        self.can_forward &= tie != Some(analysis::Refusal::MustTail);
        let is_call = body.inst(inst).op.call().is_some();
        self.makes_calls |= is_call && body.intrinsic(cx, inst).is_none();
        let callee = direct_callee(cx, body, inst);
        for (index, operand) in (0..).zip(body.operands(inst)) {
            let Some(value) = operand.as_const() else { continue };
            let (at, callee) = (Use { user: inst, index }, callee.filter(|_| index == 0));
            // How other values are passed depends on the caller's target features.
            let is_word = matches!(cx[cx[value].ty], TypeData::Int(_) | TypeData::Pointer { .. });
            let can_vary = is_word && tie.is_none() && can_vary(at);
            let growth = can_vary.then(|| growth(cx, body, model, at) as i16);
            self.holes.push(Hole { at, value, is_callee: callee.is_some(), growth });
        }
    }
}

fn has_room(cx: &Context, body: &Body) -> bool {
    let own = body.params().iter().map(|parameter| parameter.ty);
    let extra = std::iter::repeat_n(cx.int_type(128), MAX_PARAMETERS);
    body.target.can_take(cx, own.chain(extra))
}

/// A constant that was put in a register anyway gives way to a move. Any other was folded.
fn growth(cx: &Context, body: &Body, model: CostModel, at: Use) -> i32 {
    use ArgumentKind::Register;
    use BinaryOp::*;
    let value = body.operands(at.user)[at.index as usize];
    let moved = model.argument(Register) as i32;
    let replaced = moved - model.argument(ArgumentKind::of(cx, value)) as i32;
    match (body.inst(at.user).op, body.intrinsic(cx, at.user)) {
        (_, Some(_)) => moved,
        (Op::Call(_) | Op::Invoke(_), _) if at.index == 0 => 0,
        (Op::Call(_) | Op::Invoke(_) | Op::Phi | Op::Ret, _) => replaced,
        (Op::Store(_) | Op::ICmp(_), _) => 0,
        (Op::Binary(Shl | LShr | AShr | UDiv | SDiv | URem | SRem), _) => 2 * moved,
        _ => moved,
    }
}

fn function_refusal(cx: &Context, body: &Body) -> Option<Refusal> {
    let attributes = body.signature(cx).function;
    if attributes.has_any(cx, &[AttrKind::NoMerge, AttrKind::NoIpa]) {
        Some(Refusal::NoMerge)
    } else if [AttrKind::ReturnsTwice, AttrKind::JumpTable].iter().any(|&it| attributes.has(cx, it))
        || attributes.string_roles(cx).has(StringRole::SpecialEntry)
        || body.signature(cx).convention.keyword().is_some_and(is_entry_convention)
    {
        Some(Refusal::SpecialEntry)
    } else if body.address_taken_blocks().next().is_some() {
        Some(Refusal::Tied(analysis::Refusal::AddressTaken))
    } else {
        analysis::function_refusal(cx, body).map(Refusal::Tied)
    }
}

fn is_entry_convention(keyword: &str) -> bool {
    ["kernel", "intr", "signal", "amdgpu"].iter().any(|part| keyword.contains(part))
}

/// Most of what ties an instruction to its function is no obstacle, since all of that moves.
fn instruction_refusal(
    cx: &Context,
    body: &Body,
    inst: Inst,
    tie: Option<analysis::Refusal>,
) -> Option<Refusal> {
    use analysis::Refusal::*;
    let mut metadata = body.operands(inst).iter().filter_map(|it| it.as_metadata());
    // The one attachment that may not be dropped: it says which type a relocation is about.
    let is_relocation = |it: &Attachment| &cx[it.kind] == b"llvm.preserve.access.index";
    if analysis::call_has_attribute(cx, body, inst, AttrKind::NoMerge) {
        Some(Refusal::NoMerge)
    } else if metadata.any(|slot| !matches!(body.shape(slot), Shape::Content(_)))
        || cx[body.inst(inst).attachments].iter().any(is_relocation)
    {
        Some(Refusal::Tied(BoundCall))
    } else {
        tie.filter(|it| matches!(it, AddressTaken | FrameQuery | Convergent)).map(Refusal::Tied)
    }
}
