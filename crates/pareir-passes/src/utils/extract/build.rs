//! Writes the body of the new function.

mod records;
mod returns;

use indexmap::IndexSet;
use pareir_ir::{
    Block, Body, BodyBuilder, CallData, Const, ConstKind, Context, Definition, GlobalId,
    GlobalSlot, Id, Inst, InstData, LocalName, Name, Nodes, Op, Param, Table, TailKind, Type,
    Value,
};
use rustc_hash::FxBuildHasher;

use self::returns::Returns;
use super::layout::Layout;
use super::metadata::NewMetadata;
use super::shared::{Operand, SharedInst};
use super::{Purpose, RegionCopy, SharedRegion};
use super::{Sources, content_hash};
use crate::utils::copies::common_flags;

struct Builder<'a> {
    cx: &'a Context,
    nodes: &'a Nodes,
    shared: &'a SharedRegion,
    copies: &'a [RegionCopy<'a>],
    layout: &'a Layout,
    keeps_names: bool,
    has_frame: bool,
    body: BodyBuilder,
    metadata: &'a mut NewMetadata,
    /// For each slot its symbol, or the name of an intrinsic that is not declared.
    symbols: IndexSet<(Option<GlobalId>, Option<Name>), FxBuildHasher>,
    /// The value in the new body for each position of the code.
    values: Vec<Value>,
    returns: Returns,
}

pub(super) struct BuiltBody {
    pub(super) body: Body,
    /// The symbol of each slot.
    pub(super) symbols: Table<GlobalSlot, Option<GlobalId>>,
    pub(super) content_hash: u64,
}

pub(super) fn build_body(
    sources: &Sources<'_>,
    shared: &SharedRegion,
    copies: &[RegionCopy],
    purpose: Purpose,
    body: BodyBuilder,
    metadata: &mut NewMetadata,
) -> BuiltBody {
    let cx = sources.cx;
    let nodes = &*sources.module.nodes;
    let layout = &Layout::new(shared, &copies[0]);
    let allocates = shared.code.iter().any(|inst| matches!(inst.op, Op::Alloca(_)));
    let mut builder = Builder {
        cx,
        nodes,
        shared,
        copies,
        layout,
        keeps_names: purpose == Purpose::Extract,
        has_frame: allocates || !copies[0].interface.sunk.is_empty(),
        body,
        metadata,
        symbols: IndexSet::default(),
        values: Vec::new(),
        returns: Returns::default(),
    };
    builder.number_values();
    builder.parameters();
    if layout.loops_to_start {
        builder.body.push_block(None);
        builder.sunk_allocas();
        builder.jump(layout.pieces[0].block);
    }
    for &piece in &layout.order {
        builder.piece(piece);
    }
    builder.return_block();
    // Debug records would shift the numbers that the hash takes in.
    let content_hash = content_hash::of(cx, &builder.body);
    let body = builder.with_debug_records(sources);
    let symbols = builder.symbols.iter().map(|&(symbol, _)| symbol).collect();
    BuiltBody { body, symbols, content_hash }
}

impl Builder<'_> {
    /// Works out the id of each instruction in advance, since code may use results that come later.
    fn number_values(&mut self) {
        let layout = self.layout;
        self.values = vec![Value::Const(self.cx.poison(Type::I1)); self.shared.code.len()];
        let mut next = self.copies[0].interface.sunk.len() + usize::from(layout.loops_to_start);
        for piece in layout.order.iter().map(|&piece| &layout.pieces[piece]) {
            for position in piece.code.clone() {
                if let Some(initial) = self.only_incoming(position) {
                    self.values[position] = self.value(initial);
                } else {
                    self.values[position] = Value::Inst(Inst::from_index(next));
                    next += 1;
                }
            }
            next +=
                usize::from(piece.leaves) + usize::from(piece.selects(self.shared.exit_count()));
        }
    }

    /// A leading phi with no back edge is just its first value.
    fn only_incoming(&self, position: usize) -> Option<Operand> {
        match self.shared.code[position].operands[..] {
            [initial, Operand::Start] => Some(initial),
            _ => None,
        }
    }

    fn parameters(&mut self) {
        let first = &self.copies[0];
        let body = self.copies[0].body();
        for &argument in self.shared.arguments(0) {
            let is_written = |position| self.only_incoming(position).is_none();
            let name = match argument {
                _ if first.position_of(argument).is_some_and(is_written) => None,
                Value::Inst(inst) => body.inst(inst).name,
                Value::Param(index) => body.params()[index as usize].name,
                _ => None,
            };
            let name = self.name(name);
            self.body.push_param(Param { ty: body.type_of(self.cx, argument), name });
        }
    }

    fn sunk_allocas(&mut self) {
        let body = self.copies[0].body();
        for &slot in &self.copies[0].interface.sunk {
            let &InstData { op, ty, name, .. } = body.inst(slot);
            let operands = body.operands(slot).iter();
            let count: Vec<_> =
                operands.map(|&count| self.value(Operand::Fixed(0, count))).collect();
            let name = self.name(name);
            self.body.push_inst(InstData::new(op, ty).with_name(name), &count);
        }
    }

    fn piece(&mut self, index: usize) {
        let first = &self.copies[0];
        let piece = &self.layout.pieces[index];
        let block = first.body().block_of(*first.interface.pieces[index].start());
        let name = self.name(first.body().block(block).name);
        if self.body.push_block(name) == self.body.entry() {
            self.sunk_allocas();
        }
        for position in piece.code.clone() {
            if self.only_incoming(position).is_none() {
                self.instruction(index, position);
            }
        }
        if piece.leaves {
            self.leave(index);
        }
    }

    fn instruction(&mut self, piece: usize, position: usize) {
        let cx = self.cx;
        let copies = self.copies;
        let SharedInst { op, operands } = &self.shared.code[position];
        let operands = operands.iter().map(|&operand| match operand {
            Operand::Exit(exit) => Value::Block(self.way_out(piece, exit)),
            _ => self.value(operand),
        });
        let operands: Vec<_> = operands.collect();
        let original = copies[0].inst(position);
        let mut data = InstData::new(*op, original.ty).with_name(self.name(original.name));
        data.flags = common_flags(copies.iter().map(|copy| copy.inst(position)));
        if let Op::Call(call) = *op
            && cx[call].tail.is_none()
            && self.is_in_tail_position(piece, position)
        {
            data.op =
                Op::Call(cx.intern(&CallData { tail: Some(TailKind::Tail), ..cx[call].clone() }));
        }
        data.location = self.metadata.location(&mut self.body, copies, position);
        data.attachments =
            self.metadata.attachments(cx, self.nodes, &mut self.body, copies, position);
        let inst = self.body.push_inst(data, &operands);
        debug_assert_eq!(Value::Inst(inst), self.values[position]);
    }

    fn value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Code(position) => self.values[position],
            Operand::Sunk(index) => Value::Inst(Inst::from_index(index)),
            Operand::Parameter(index) => Value::Param(index as u32),
            Operand::Piece(piece) => Value::Block(self.layout.pieces[piece].block),
            Operand::Start => Value::Block(self.body.entry()),
            Operand::Fixed(copy, Value::Const(constant)) => {
                Value::Const(self.constant(self.copies[copy].definition, constant))
            }
            Operand::Fixed(copy, Value::Metadata(slot)) => {
                Value::Metadata(self.metadata.keep(&mut self.body, &self.copies[copy], slot))
            }
            Operand::Fixed(..) | Operand::Exit(_) => unreachable!("it is not a shared value"),
        }
    }

    fn constant(&mut self, from: &Definition, constant: Const) -> Const {
        let cx = self.cx;
        cx.map_constant(constant, &mut |part| {
            let ConstKind::Slot(slot) = part.kind else { return None };
            let symbol = from.bindings.global(slot);
            let facts = from.body.global_slots()[slot];
            let name = cx[facts].name.filter(|_| symbol.is_none());
            let (index, is_new) = self.symbols.insert_full((symbol, name));
            if is_new {
                self.body.push_global(facts);
            }
            Some(cx.constant(part.ty, ConstKind::Slot(GlobalSlot::from_index(index))))
        })
    }

    fn name(&mut self, name: Option<LocalName>) -> Option<LocalName> {
        let name = name.filter(|_| self.keeps_names)?;
        Some(self.body.push_name(self.copies[0].body().name(name)))
    }

    /// Adds an instruction that no copy has.
    fn add(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        Value::Inst(self.body.push_inst(InstData::new(op, ty), operands))
    }

    fn jump(&mut self, to: Block) {
        self.add(Op::Br, Type::VOID, &[Value::Block(to)]);
    }
}
