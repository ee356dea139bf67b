//! One block as a string in which instructions that one body could serve are equal tokens.
//!
//! Tokens loosen the policy of [`BlockContent`] further. They leave out flags, attachments and a
//! call's attributes, and loosen each operand to its type and whether it is a constant.

use std::hash::{BuildHasher, Hash, Hasher};
use std::num::NonZeroU64;

use pareir_ir::digest::Operation;
use pareir_ir::{AttrKind, AttrSet, Body, Context, FactsData, InstData, Op, Type, Value};
use rustc_hash::FxBuildHasher;

use crate::{BlockContent, BlockInst, BlockOperand, is_memory_intrinsic, stated_alignments};

/// A hash of an operation and its types. It differs from run to run, and only proposes matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token(NonZeroU64);

/// What a token keeps of an operand: its type, and whether it is a constant. `None` for metadata.
type LooseOperand = Option<(Type, bool)>;

/// A token for each instruction of the block; `None` where copies must not be shared.
pub fn block_tokens(cx: &Context, content: &BlockContent) -> Vec<Option<Token>> {
    let loosen = |&operand: &BlockOperand| match operand {
        BlockOperand::Result(at) => Some((content.insts[at as usize].operation.ty, false)),
        BlockOperand::Input(at) => Some((content.inputs[at as usize], false)),
        BlockOperand::Block(_) => Some((Type::LABEL, false)),
        BlockOperand::Const(constant) => Some((cx[constant].ty, true)),
        BlockOperand::Metadata(_) => None,
    };
    let token_of = |inst: &BlockInst| {
        token(cx, inst.operation, || content.callee(cx, inst), inst.operands.iter().map(loosen))
    };
    content.insts.iter().map(token_of).collect()
}

/// The [`block_tokens`] of all blocks, in order, without the cost of making their contents.
pub fn body_tokens(cx: &Context, body: &Body) -> impl Iterator<Item = Option<Token>> {
    let loosen = move |&operand: &Value| match operand {
        Value::Metadata(_) => None,
        _ => Some((body.type_of(cx, operand), operand.as_const().is_some())),
    };
    body.all_insts().filter(|&inst| !body.inst(inst).op.is_debug()).map(move |inst| {
        let &InstData { op, ty, .. } = body.inst(inst);
        let operands = body.operands(inst).iter().map(loosen);
        token(cx, Operation { op, ty }, || body.callee(cx, inst), operands)
    })
}

/// Whether a function or a call is `nooutline`.
pub fn forbids_outlining(cx: &Context, attributes: AttrSet) -> bool {
    // `nooutline` was a string attribute until LLVM 23 made it a keyword.
    attributes.has(cx, AttrKind::NoOutline) || attributes.string(cx, "nooutline").is_some()
}

/// `callee` is asked only about a call.
#[inline]
fn token<'cx>(
    cx: &'cx Context,
    operation: Operation,
    callee: impl FnOnce() -> Option<&'cx FactsData>,
    operands: impl Iterator<Item = LooseOperand>,
) -> Option<Token> {
    let callee = operation.op.call().and_then(|_| callee());
    if !may_be_shared(cx, operation.op, callee) {
        return None;
    }
    let mut hasher = FxBuildHasher.build_hasher();
    match operation.op {
        // Copies may differ in what their calls promise.
        Op::Call(call) => {
            (cx[call].signature.ty, cx[call].signature.convention).hash(&mut hasher);
            if is_memory_intrinsic(callee.and_then(FactsData::intrinsic)) {
                stated_alignments(cx, &cx[call]).hash(&mut hasher);
            }
        }
        _ => operation.hash(&mut hasher),
    }
    for operand in operands {
        operand?.hash(&mut hasher);
    }
    Some(Token(NonZeroU64::MIN | hasher.finish()))
}

fn may_be_shared(cx: &Context, op: Op, callee: Option<&FactsData>) -> bool {
    match op {
        Op::Call(call) => {
            let declared = callee.and_then(FactsData::signature);
            let declared = declared.map(|signature| cx[signature].function);
            let forbids =
                |set: AttrSet| set.has(cx, AttrKind::NoMerge) || forbids_outlining(cx, set);
            cx[call].bundles.is_empty()
                && !declared.into_iter().chain([cx[call].signature.function]).any(forbids)
        }
        Op::Br | Op::Switch | Op::Ret | Op::Unreachable => true,
        Op::Alloca(_) | Op::VaArg => false,
        op => !op.is_terminator() && !op.is_pad(),
    }
}
