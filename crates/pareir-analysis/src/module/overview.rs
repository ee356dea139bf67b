//! The little that module passes need to know about every function.

use std::hash::{Hash, Hasher};

use pareir_ir::digest::{InstParts, Operation, Policy};
use pareir_ir::{
    Bindings, Body, ConstKind, Context, GlobalId, GlobalSlot, Inst, Metadata, Name, Op, Shape,
    Table, TailKind, Use, Value,
};
use rustc_hash::FxHasher;

use crate::declares_scope;

/// Depends on one body alone, so it survives every change to the rest of the module.
pub struct Overview {
    mentions: Table<GlobalSlot, Mentions>,
    /// Whether the function calls anything but intrinsics.
    pub makes_calls: bool,
    /// Equal for bodies with the same kinds of instruction in the same order.
    pub fingerprint: u64,
    /// The strings in which the code can name symbols: assembly, and the operands of intrinsics
    /// such as `llvm.reloc.none`.
    pub texts: Vec<Name>,
}

/// How [`code`] uses a symbol.
#[derive(Clone, Copy, Default)]
pub struct Mentions {
    /// The number of call sites whose [`direct_callee`] is the symbol.
    pub calls: u32,
    /// Whether the symbol is used other than as a [`direct_callee`].
    pub takes_address: bool,
    /// Whether the symbol is the callee of any kind of call. Intrinsics do not count.
    pub is_called: bool,
}

/// The instructions, without debug information and declarations of alias scopes.
pub fn code<'a>(cx: &'a Context, body: &'a Body) -> impl Iterator<Item = Inst> + 'a {
    body.all_insts()
        .filter(|&inst| !body.inst(inst).op.is_debug() && !declares_scope(cx, body, inst))
}

/// The function that `inst` calls, if the call could as well go to another with more arguments.
pub fn direct_callee(cx: &Context, body: &Body, inst: Inst) -> Option<GlobalSlot> {
    let (Op::Call(call) | Op::Invoke(call)) = body.inst(inst).op else { return None };
    let call = &cx[call];
    let slot = body.symbol(cx, body.operands(inst)[0])?;
    let is_plain = call.tail != Some(TailKind::MustTail) && call.bundles.is_empty();
    (is_plain && cx[body.global_slots()[slot]].value_type == call.signature.ty).then_some(slot)
}

impl Overview {
    pub fn new(cx: &Context, body: &Body) -> Self {
        let mut mentions = Table::filled(body.global_slots().len(), Mentions::default());
        let mut makes_calls = false;
        let mut fingerprint = Fingerprint(FxHasher::default());
        let mut texts = Vec::new();
        for inst in code(cx, body) {
            let data = body.inst(inst);
            let mut operands = body.operands(inst);
            body.walk(inst, &mut fingerprint);
            if data.op.call().is_some() && body.intrinsic(cx, inst).is_none() {
                makes_calls = true;
                if let Some(slot) = body.symbol(cx, operands[0]) {
                    mentions[slot].is_called = true;
                }
            }
            if data.op.call().is_some() {
                texts.extend(operands.iter().filter_map(|&operand| text_of(cx, body, operand)));
            }
            if let Some(slot) = direct_callee(cx, body, inst) {
                mentions[slot].calls += 1;
                operands = &operands[1..];
            }
            for constant in operands.iter().filter_map(|operand| operand.as_const()) {
                cx.walk_constant(constant, &mut |part| {
                    if let ConstKind::Slot(slot) = part.kind {
                        mentions[slot].takes_address = true;
                    }
                });
            }
        }
        Self { mentions, makes_calls, fingerprint: fingerprint.finish(), texts }
    }
}

/// The policy of fingerprints. It keeps an instruction's opcode, its type and the number of its
/// operands, so bodies with equal skeletons, which the function merger compares, are alike here too.
struct Fingerprint(FxHasher);

impl Fingerprint {
    fn finish(&self) -> u64 {
        self.0.finish()
    }
}

impl Policy for Fingerprint {
    type Key = ();

    #[inline]
    fn instruction(&mut self, InstParts { operation, operands, .. }: InstParts<'_>) {
        let Operation { op, ty } = operation;
        (std::mem::discriminant(&op), ty, operands.len()).hash(&mut self.0);
    }

    #[inline]
    fn operand(&mut self, (): &mut (), _: Use, _: Value) {}
}

fn text_of(cx: &Context, body: &Body, operand: Value) -> Option<Name> {
    match operand {
        Value::Const(constant) => match &cx[constant].kind {
            ConstKind::InlineAsm(assembly) => Some(assembly.text),
            _ => None,
        },
        Value::Metadata(slot) => match body.shape(slot) {
            Shape::Content(Metadata::String(text)) => Some(text),
            _ => None,
        },
        _ => None,
    }
}

impl Overview {
    /// The symbols that the code mentions.
    pub fn symbols<'a>(
        &'a self,
        bindings: &'a Bindings,
    ) -> impl Iterator<Item = (GlobalId, Mentions)> + 'a {
        let mentioned =
            self.mentions.iter().filter(|(_, uses)| uses.calls > 0 || uses.takes_address);
        mentioned.filter_map(|(slot, &uses)| Some((bindings.global(slot)?, uses)))
    }
}
