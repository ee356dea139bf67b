//! Rules of LLVM's that the verifier leaves out, since no compiler breaks them. A pass can, so the
//! instructions that it has made or changed are checked here.

use pareir_ir::{
    AttrKind, CastOp, Const, Editor, Flags, Inst, InstData, Op, RmwOp, TypeData, Value,
};

use super::Attempt;

/// The last version of LLVM in which typed pointers are the default.
const LAST_WITH_TYPED_POINTERS: u32 = 14;

pub(super) fn check(editor: &Editor<'_>, inst: Inst) -> Attempt {
    let cx = editor.cx;
    let data = editor.inst(inst);
    let operands = editor.operands(inst);
    let target = &cx[editor.target];
    let typed = target.typed_pointers.then_some(LAST_WITH_TYPED_POINTERS);
    if let Some(version) = target.build.oldest_back_end.or(typed)
        && version < first_version_with(data)
    {
        return Err(format!("is too new for LLVM {version}, which made the module"));
    }

    let fault = match data.op {
        Op::Phi if operands.is_empty() => Some("has no entries"),
        Op::VaArg if cx.address_space(editor.type_of(cx, operands[0])).is_none() => {
            Some("needs the address of a list")
        }
        Op::AtomicRmw(_, access) if !access.elementwise => {
            let is_of_integers = cx.int_bits(cx.scalar_type(data.ty)).is_some();
            let is_vector = matches!(cx[data.ty], TypeData::Vector { .. });
            (is_vector && is_of_integers).then_some("cannot work on a vector of integers")
        }
        _ => None,
    };
    let is_misused = |(position, &operand)| {
        is_swift_error(editor, operand) && !may_take_swift_error(editor, data.op, position)
    };
    let misuses = operands.iter().enumerate().any(is_misused);
    let fault = fault.or(misuses.then_some("uses a `swifterror` value as an ordinary one"));
    fault.map_or(Ok(()), |fault| Err(fault.into()))
}

fn first_version_with(data: &InstData) -> u32 {
    let has = |flags| data.flags.intersects(flags);
    let only_wraps = has(Flags::NUSW) && !data.flags.contains(Flags::INBOUNDS);
    match data.op {
        Op::AtomicRmw(RmwOp::FMaximumNum | RmwOp::FMinimumNum, _) => 23,
        Op::Cast(CastOp::UIToFP | CastOp::SIToFP) if has(Flags::FAST) => 23,
        Op::Cast(CastOp::PtrToAddr) => 22,
        Op::AtomicRmw(RmwOp::FMaximum | RmwOp::FMinimum, _) => 21,
        Op::AtomicRmw(RmwOp::USubCond | RmwOp::USubSat, _) => 20,
        Op::ICmp(_) | Op::Cast(CastOp::FPTrunc | CastOp::FPExt) if !data.flags.is_empty() => 20,
        Op::Cast(CastOp::Trunc | CastOp::UIToFP) if !data.flags.is_empty() => 19,
        Op::Gep(_) if has(Flags::NUW) || only_wraps => 19,
        _ if has(Flags::DISJOINT | Flags::NNEG) => 18,
        Op::AtomicRmw(RmwOp::UIncWrap | RmwOp::UDecWrap, _) => 16,
        Op::AtomicRmw(RmwOp::FMax | RmwOp::FMin, _) | Op::CallBr(_) => 15,
        _ => 0,
    }
}

fn is_swift_error(editor: &Editor<'_>, value: Value) -> bool {
    match value {
        Value::Param(position) => editor.signature(editor.cx).params[position as usize]
            .has(editor.cx, AttrKind::SwiftError),
        Value::Inst(inst) => {
            matches!(editor.inst(inst).op, Op::Alloca(allocation) if allocation.swift_error)
        }
        _ => false,
    }
}

fn may_take_swift_error(editor: &Editor<'_>, op: Op, position: usize) -> bool {
    let is_marked = || {
        let attributes = editor.cx[op.call()?].signature.params.get(position.checked_sub(1)?)?;
        Some(attributes.has(editor.cx, AttrKind::SwiftError))
    };
    matches!((op, position), (Op::Load(_) | Op::Debug(_), _) | (Op::Store(_), 1))
        || is_marked() == Some(true)
}

/// Checks that the attributes of `call` still fit if the operand at `position` becomes `new`.
pub(super) fn check_new_operand(
    editor: &Editor<'_>,
    call: Inst,
    position: usize,
    new: Value,
) -> Attempt {
    let cx = editor.cx;
    let Some(signature) = editor.inst(call).op.call().map(|call| &cx[call].signature) else {
        return Ok(());
    };
    let old = editor.operands(call)[position];
    let is_special = |callee: Value| {
        let is_assembly = |constant: Const| cx.is_inline_asm(constant);
        let facts = editor.symbol(cx, callee).map(|slot| &cx[editor.global_slots()[slot]]);
        facts.is_some_and(|facts| facts.intrinsic().is_some())
            || callee.as_const().is_some_and(is_assembly)
    };
    let fits = match position.checked_sub(1) {
        None => old == new || !(is_special(old) || is_special(new)),
        Some(argument) => {
            let has_attributes =
                signature.params.get(argument).is_some_and(|&set| !cx[set].is_empty());
            !has_attributes || editor.type_of(cx, old) == editor.type_of(cx, new)
        }
    };
    if fits { Ok(()) } else { Err("the call's attributes would not fit; build a new call".into()) }
}
