//! Finds the source variables of a region that a debugger can show in the new function.
//!
//! Those are the ones that the region assigns, and the ones that hold an argument when it starts.

use indexmap::IndexSet;
use pareir_analysis::insts_of;
use pareir_ir::{
    Body, Context, DebugKind, DebugOp, Definition, Id, Inst, Location, MdSlot, Metadata, Nodes, Op,
    Shape, Value,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::RegionCopy;

const ASSIGN_ADDRESS: usize = 3;

/// The call at which a function was inlined, or `None` for the function that holds the code.
type Instance = Option<Metadata>;

/// The debug records of one function.
pub(crate) struct VariableIndex {
    /// The records that give a variable of an instance one value, or one address.
    by_value: FxHashMap<(Value, Instance), Vec<Inst>>,
    /// The next record about the same variable.
    next: FxHashMap<Inst, Inst>,
    /// The records that hold wherever their variable is in scope.
    lasting: FxHashSet<Inst>,
}

/// A record for the new function, still in the leader's ids and slots.
pub(super) struct Record {
    pub(super) op: DebugOp,
    pub(super) operands: Vec<Value>,
    pub(super) location: MdSlot,
    /// The position in the code that it goes before. `None` is the start of the function.
    pub(super) before: Option<usize>,
}

impl VariableIndex {
    pub(crate) fn new(cx: &Context, nodes: &Nodes, definition: &Definition) -> Self {
        let body = &definition.body;
        let mut by_value = FxHashMap::<_, Vec<Inst>>::default();
        let mut next = FxHashMap::default();
        let mut lasting = FxHashSet::default();
        let mut latest = FxHashMap::default();
        for inst in body.all_insts() {
            let Some(variable @ (_, instance)) = variable_of(cx, nodes, definition, inst) else {
                continue;
            };
            let earlier = latest.insert(variable, inst);
            if let Some(earlier) = earlier {
                next.insert(earlier, inst);
                if kind_of(body, earlier) == Some(DebugKind::Value) {
                    lasting.remove(&earlier);
                }
            } else {
                lasting.insert(inst);
            }
            if let Some(Record { operands, .. }) = plain_record(cx, body, inst, earlier.is_none())
                && let [_, _, value @ (Value::Inst(_) | Value::Param(_))] = operands[..]
            {
                by_value.entry((value, instance)).or_default().push(inst);
            }
        }
        Self { by_value, next, lasting }
    }

    /// The records for the function that `copy` moves to. `inputs` are what that gets from outside.
    pub(super) fn records(
        &self,
        cx: &Context,
        nodes: &Nodes,
        copy: &RegionCopy,
        inputs: impl Iterator<Item = Value>,
    ) -> Vec<Record> {
        let body = copy.body();
        let frames = copy.locations().flatten().flat_map(|at| Location::chain(cx, nodes, at));
        let instances =
            IndexSet::<_, FxBuildHasher>::from_iter(frames.map(|(_, frame)| frame.inlined_at));

        let keys =
            inputs.flat_map(|input| instances.iter().map(move |&instance| (input, instance)));
        let about_inputs = keys.filter_map(|key| self.by_value.get(&key)).flatten().copied();
        let at_start = about_inputs.filter(|&record| self.holds_at_start(copy, record));
        let mut records =
            Vec::from_iter(at_start.filter_map(|inst| plain_record(cx, body, inst, true)));

        let mut waiting = Vec::new();
        for inst in copy.interface.pieces.iter().flat_map(insts_of) {
            if let Some(position) = copy.position_of(Value::Inst(inst)) {
                let placed =
                    waiting.drain(..).map(|record| Record { before: Some(position), ..record });
                records.extend(placed);
            } else if variable_of(cx, nodes, copy.definition, inst)
                .is_some_and(|(_, instance)| instances.contains(&instance))
            {
                waiting.extend(plain_record(cx, body, inst, false));
            }
        }
        records
    }

    fn holds_at_start(&self, copy: &RegionCopy, record: Inst) -> bool {
        let body = copy.body();
        let pieces = &copy.interface.pieces;
        let start = *pieces[0].start();
        let is_latest = body.block_of(record) == body.block_of(start)
            && record.index() < start.index()
            && self.next.get(&record).is_none_or(|next| next.index() >= start.index());
        is_latest
            || (self.lasting.contains(&record)
                && !pieces.iter().any(|piece| piece.contains(&record)))
    }
}

fn kind_of(body: &Body, inst: Inst) -> Option<DebugKind> {
    let Op::Debug(op) = body.inst(inst).op else { return None };
    Some(op.kind)
}

/// The variable that `inst` is about, if it is such a record.
fn variable_of(
    cx: &Context,
    nodes: &Nodes,
    Definition { body, bindings }: &Definition,
    inst: Inst,
) -> Option<(Metadata, Instance)> {
    kind_of(body, inst).filter(|&kind| kind != DebugKind::Label)?;
    let variable = bindings.metadata[body.operands(inst)[0].as_metadata()?];
    let location = Location::read(cx, nodes, bindings.metadata[body.inst(inst).location?])?;
    Some((variable, location.inlined_at))
}

/// `inst` as a record that needs no link to a store. The `first` `dbg_assign` of a variable says
/// where it lives, and the later ones say nothing that a `dbg_declare` would not.
fn plain_record(cx: &Context, body: &Body, inst: Inst, is_first: bool) -> Option<Record> {
    let Op::Debug(op) = body.inst(inst).op else { return None };
    let location = body.inst(inst).location?;
    let operands = body.operands(inst);
    if op.kind != DebugKind::Assign {
        return Some(Record { op, operands: operands.to_vec(), location, before: None });
    }
    let Shape::Content(Metadata::Inline(offset)) =
        body.shape(operands[ASSIGN_ADDRESS + 1].as_metadata()?)
    else {
        return None;
    };
    let is_plain = is_first && op.call.is_none() && cx[offset].fields.is_empty();
    is_plain.then(|| Record {
        op: DebugOp { kind: DebugKind::Declare, arg_list: false, call: None },
        operands: vec![operands[0], operands[1], operands[ASSIGN_ADDRESS]],
        location,
        before: None,
    })
}
