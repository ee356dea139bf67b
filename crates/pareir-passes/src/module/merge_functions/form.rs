//! A body as a skeleton of operations, and the constants that fill its holes.

mod skeleton;

use pareir_analysis::{
    self as analysis, Analyses, ArgumentKind, CostModel, FragileCode, ParameterRules, code,
    direct_callee,
};
use pareir_ir::{
    Attachment, AttrKind, BinaryOp, Body, Const, Context, Inst, Op, Shape, SignatureData,
    StringRole, TypeData, Use,
};

pub(super) use self::skeleton::Skeleton;
use super::events::Obstacle;
use super::similar::MAX_PARAMETERS;
use crate::Summary;

/// The conventions of functions that may be called through a stub, with more arguments.
const ORDINARY_CONVENTIONS: &[&str] =
    &["ccc", "fastcc", "coldcc", "arm_aapcscc", "arm_aapcs_vfpcc", "win64cc", "x86_64_sysvcc"];

pub(super) struct Form {
    pub(super) skeleton: Skeleton,
    pub(super) holes: Vec<Hole>,
    pub(super) obstacle: Option<Obstacle>,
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
        let model = CostModel::for_target(cx, body.target);
        let code: Vec<Inst> = code(cx, body).collect();
        let mut form = Self {
            skeleton: Skeleton::of(cx, body, &code),
            holes: Vec::new(),
            obstacle: function_obstacle(cx, body),
            can_forward: can_forward(cx, body.signature(cx)),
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
        self.obstacle = self.obstacle.or_else(|| instruction_obstacle(cx, body, inst, tie));
        self.can_forward &= tie != Some(analysis::Refusal::MustTail);
        let is_call = body.inst(inst).op.call().is_some();
        self.makes_calls |= is_call && body.intrinsic(cx, inst).is_none();
        let callee = direct_callee(cx, body, inst);
        for (index, operand) in (0..).zip(body.operands(inst)) {
            let Some(value) = operand.as_const() else { continue };
            let at = Use { user: inst, index };
            let is_callee = index == 0 && callee.is_some();
            // How values other than words are passed depends on the caller's target features.
            let is_word = matches!(cx[cx[value].ty], TypeData::Int(_) | TypeData::Pointer { .. });
            let can_vary = is_word && tie.is_none() && can_vary(at);
            let growth = can_vary.then(|| growth(cx, body, model, at) as i16);
            self.holes.push(Hole { at, value, is_callee, growth });
        }
    }
}

fn can_forward(cx: &Context, signature: &SignatureData) -> bool {
    let convention = signature.convention.keyword();
    !signature.function_type(cx).variadic
        && !signature.params.iter().any(|param| param.has(cx, AttrKind::ByVal))
        && convention.is_some_and(|keyword| ORDINARY_CONVENTIONS.contains(&keyword))
}

fn has_room(cx: &Context, body: &Body) -> bool {
    let own = body.params().iter().map(|parameter| parameter.ty);
    let extra = std::iter::repeat_n(cx.int_type(128), MAX_PARAMETERS);
    body.target.can_take(cx, own.chain(extra))
}

/// The bytes that the code grows by if the constant `at` becomes a parameter. A constant that was
/// put in a register anyway gives way to a move. Any other was folded into its instruction.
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

fn function_obstacle(cx: &Context, body: &Body) -> Option<Obstacle> {
    let attributes = body.signature(cx).function;
    if attributes.has_any(cx, &[AttrKind::NoMerge, AttrKind::NoIpa]) {
        Some(Obstacle::NoMerge)
    } else if analysis::forbids_outlining(cx, attributes) {
        // A stub is a call of code that was taken out of the function.
        Some(Obstacle::NoOutline)
    } else if attributes.has_any(cx, &[AttrKind::ReturnsTwice, AttrKind::JumpTable])
        || attributes.string_roles(cx).has(StringRole::SpecialEntry)
        || body.signature(cx).convention.keyword().is_some_and(is_entry_convention)
    {
        Some(Obstacle::SpecialEntry)
    } else if body.address_taken_blocks().next().is_some() {
        Some(Obstacle::Tied(analysis::Refusal::AddressTaken))
    } else {
        analysis::function_refusal(cx, body).map(Obstacle::Tied)
    }
}

fn is_entry_convention(keyword: &str) -> bool {
    ["kernel", "intr", "signal", "amdgpu"].iter().any(|part| keyword.contains(part))
}

/// Most of what ties an instruction to its function is no obstacle, since the whole body moves.
fn instruction_obstacle(
    cx: &Context,
    body: &Body,
    inst: Inst,
    tie: Option<analysis::Refusal>,
) -> Option<Obstacle> {
    use analysis::Refusal::*;
    let mut metadata = body.operands(inst).iter().filter_map(|operand| operand.as_metadata());
    // The one attachment that may not be dropped: it says which type a relocation is about.
    let is_relocation =
        |attachment: &Attachment| &cx[attachment.kind] == b"llvm.preserve.access.index";
    if analysis::call_has_attribute(cx, body, inst, AttrKind::NoMerge) {
        Some(Obstacle::NoMerge)
    } else if metadata.any(|slot| !matches!(body.shape(slot), Shape::Content(_)))
        || cx[body.inst(inst).attachments].iter().any(is_relocation)
    {
        Some(Obstacle::Tied(BoundCall))
    } else {
        tie.filter(|tie| matches!(tie, AddressTaken | FrameQuery | Convergent)).map(Obstacle::Tied)
    }
}
