//! Finds what a batch of functions needs from the tables of the module.

use pareir_ir::{
    Allocation, Attachment, Block, Call, Const, ConstData, ConstKind, Context, DebugKind, DebugOp,
    Definition, Facts, GlobalId, InstData, Label, MdSlot, Metadata, Module, Name, Op, Table, Type,
    Value,
};
use rustc_hash::FxHashSet;

use super::nodes::references;
use super::numbering::Set;

/// What a batch of functions needs from the module's tables. Each set is in order of first use.
#[derive(Default)]
pub(super) struct Needs {
    pub(super) types: Set<Type>,
    pub(super) calls: Set<Call>,
    pub(super) sync_scopes: Set<Name>,
    pub(super) metadata_kinds: Set<Name>,
    pub(super) metadata: Set<Metadata>,
    /// Functions that bodies know only by name.
    pub(super) unbound: Set<Facts>,
    pub(super) debug_intrinsics: Set<(DebugKind, Call)>,
    pub(super) taken_blocks: Vec<((GlobalId, Label), Block)>,
    constants: FxHashSet<Const>,
}

pub(super) fn survey(cx: &Context, module: &Module, functions: &[GlobalId]) -> Needs {
    let mut needs = Needs::default();
    for &id in functions {
        let Definition { body, bindings } = module.globals[id].definition().expect("it has a body");
        let metadata = bindings.resolve_metadata(cx, &module.nodes, body);
        let mut is_seen = Table::filled(metadata.len(), false);
        let mut unseen =
            |slot: MdSlot| (!std::mem::replace(&mut is_seen[slot], true)).then(|| metadata[slot]);
        for inst in body.all_insts() {
            let data = body.inst(inst);
            needs.operation(data);
            for &operand in body.operands(inst) {
                match operand {
                    Value::Const(constant) => needs.constant(cx, constant),
                    Value::Metadata(slot) => needs.metadata.extend(unseen(slot)),
                    _ => {}
                }
            }
            for &Attachment { kind, slot } in &cx[data.attachments] {
                needs.metadata_kinds.insert(kind);
                needs.metadata.extend(unseen(slot));
            }
            // A location is written where it is used, unless it has an identity.
            let Some(location) = data.location.map(|slot| metadata[slot]) else { continue };
            match module.nodes.get(cx, location) {
                Some(node) if !(node.distinct && data.op.is_debug_record()) => {
                    let parts = references(cx, node);
                    needs.metadata.extend(parts.filter(|part| !matches!(part, Metadata::Int(_))));
                }
                _ => _ = needs.metadata.insert(location),
            }
        }
        let subjects = bindings.use_list_orders.iter().filter_map(|order| order.subject.as_const());
        subjects.for_each(|subject| needs.constant(cx, subject));
        let slots = body.global_slots().iter().filter(|&(slot, _)| bindings.global(slot).is_none());
        needs.unbound.extend(slots.map(|(_, &facts)| facts));
        needs
            .taken_blocks
            .extend(body.address_taken_blocks().map(|(block, label)| ((id, label), block)));
    }
    needs
}

impl Needs {
    fn operation(&mut self, data: &InstData) {
        self.types.insert(data.ty);
        match data.op {
            Op::Gep(ty) | Op::Alloca(Allocation { ty, .. }) => _ = self.types.insert(ty),
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => _ = self.calls.insert(call),
            Op::Debug(DebugOp { call: Some(call), .. }) => _ = self.calls.insert(call),
            Op::Load(access)
            | Op::Store(access)
            | Op::Fence(access)
            | Op::CmpXchg { access, .. }
            | Op::AtomicRmw(_, access) => {
                self.sync_scopes.extend(access.scope);
            }
            _ => {}
        }
        if let Op::Debug(DebugOp { kind, call: Some(call), .. }) = data.op {
            self.debug_intrinsics.insert((kind, call));
        }
    }

    pub(super) fn constant(&mut self, cx: &Context, constant: Const) {
        if self.constants.insert(constant) {
            let ConstData { ty, kind } = &cx[constant];
            self.types.insert(*ty);
            if let ConstKind::Expr(expr) = kind
                && let Op::Gep(source) = expr.op
            {
                self.types.insert(source);
            }
            kind.parts().iter().for_each(|&part| self.constant(cx, part));
        }
    }
}
