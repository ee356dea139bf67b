//! One block as a string in which instructions that one body could serve are equal tokens.
//!
//! Tokens loosen the policy of [`BlockContent`] further. They leave out flags, attachments and a
//! call's attributes, and loosen each operand to its type and whether it is a constant.

use std::hash::{BuildHasher, Hash, Hasher};
use std::num::NonZeroU64;

use pareir_ir::{AttrKind, AttrSet, Context, FactsData, Op, Type};
use rustc_hash::FxBuildHasher;

use crate::{BlockContent, BlockInst, BlockOperand, is_memory_intrinsic, stated_alignments};

/// A hash of an operation and its types. It differs from run to run, and only proposes matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token(NonZeroU64);

/// A token for each instruction of the block; `None` where copies must not be shared.
pub fn block_tokens(cx: &Context, content: &BlockContent) -> Vec<Option<Token>> {
    content.insts.iter().map(|inst| token(cx, content, inst)).collect()
}

/// Whether a function or a call is `nooutline`.
pub fn forbids_outlining(cx: &Context, attributes: AttrSet) -> bool {
    // `nooutline` was a string attribute until LLVM 23 made it a keyword.
    attributes.has(cx, AttrKind::NoOutline) || attributes.string(cx, "nooutline").is_some()
}

fn token(cx: &Context, content: &BlockContent, inst: &BlockInst) -> Option<Token> {
    if !may_be_shared(cx, content, inst) {
        return None;
    }
    let mut hasher = FxBuildHasher.build_hasher();
    match inst.operation.op {
        // Copies may differ in what their calls promise.
        Op::Call(call) => {
            (cx[call].signature.ty, cx[call].signature.convention).hash(&mut hasher);
            if is_memory_intrinsic(content.callee(cx, inst).and_then(FactsData::intrinsic)) {
                stated_alignments(cx, &cx[call]).hash(&mut hasher);
            }
        }
        _ => inst.operation.hash(&mut hasher),
    }
    for &operand in &inst.operands {
        let ty = match operand {
            BlockOperand::Result(position) => content.insts[position as usize].operation.ty,
            BlockOperand::Input(position) => content.inputs[position as usize],
            BlockOperand::Block(_) => Type::LABEL,
            BlockOperand::Metadata(_) => return None,
            BlockOperand::Const(constant) => cx[constant].ty,
        };
        (ty, matches!(operand, BlockOperand::Const(_))).hash(&mut hasher);
    }
    Some(Token(NonZeroU64::MIN | hasher.finish()))
}

fn may_be_shared(cx: &Context, content: &BlockContent, inst: &BlockInst) -> bool {
    match inst.operation.op {
        Op::Call(call) => {
            let declared = content.callee(cx, inst).and_then(FactsData::signature);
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
