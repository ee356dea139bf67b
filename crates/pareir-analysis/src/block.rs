//! One block, apart from the rest of its function.

use std::hash::Hash;

use pareir_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A block's code with everything that it refers to numbered in order of first use, so that an
/// edit to another block leaves it equal. Names and debug information are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockContent {
    pub insts: Vec<BlockInst>,
    /// The types of the values that come from other blocks, and of parameters.
    pub inputs: Vec<Type>,
    /// What the slots inside this block's constants stand for.
    pub symbols: Table<GlobalSlot, Facts>,
    pub metadata: Table<MdSlot, Shape>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BlockInst {
    pub op: Op,
    pub flags: Flags,
    pub ty: Type,
    pub operands: SmallVec<[BlockOperand; 3]>,
    pub attachments: SmallVec<[Attachment; 1]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlockOperand {
    /// A position in [`BlockContent::insts`].
    Result(u32),
    /// A position in [`BlockContent::inputs`].
    Input(u32),
    Const(Const),
    Block(u32),
    Metadata(MdSlot),
}

impl BlockContent {
    pub fn new(cx: &Context, body: &Body, block: Block) -> Self {
        let code: Vec<_> = body.insts(block).filter(|&it| !body.inst(it).op.is_debug()).collect();
        let (mut inputs, mut blocks) = (FirstUses::new(), FirstUses::new());
        let (mut symbols, mut metadata) = (FirstUses::new(), FirstUses::new());
        let mut insts = Vec::with_capacity(code.len());
        for &inst in &code {
            let localize = |&operand: &Value| match operand {
                Value::Inst(used) if let Ok(position) = code.binary_search(&used) => {
                    BlockOperand::Result(position as u32)
                }
                Value::Inst(_) | Value::Param(_) => BlockOperand::Input(inputs.number(operand)),
                Value::Block(block) => BlockOperand::Block(blocks.number(block)),
                Value::Metadata(slot) => BlockOperand::Metadata(metadata.renumber(slot)),
                Value::Const(constant) => {
                    BlockOperand::Const(cx.map_constant(constant, &mut |part| match part.kind {
                        ConstKind::Slot(slot) => {
                            Some(cx.constant(part.ty, ConstKind::Slot(symbols.renumber(slot))))
                        }
                        _ => None,
                    }))
                }
            };
            let operands = body.operands(inst).iter().map(localize).collect();
            let &InstData { op, flags, ty, attachments, .. } = body.inst(inst);
            let attachments = cx[attachments]
                .iter()
                .map(|&Attachment { kind, slot }| Attachment {
                    kind,
                    slot: metadata.renumber(slot),
                })
                .collect();
            insts.push(BlockInst { op, flags, ty, operands, attachments });
        }
        Self {
            insts,
            inputs: inputs.order.iter().map(|&value| body.type_of(cx, value)).collect(),
            symbols: symbols.order.iter().map(|&slot| body.global_slots()[slot]).collect(),
            metadata: metadata.order.iter().map(|&slot| body.shape(slot)).collect(),
        }
    }

    /// Whether `inst` may read memory, and whether it may write it.
    fn memory_effects(&self, cx: &Context, inst: &BlockInst) -> (bool, bool) {
        let is_ordered =
            |access: Access| access.volatile || access.ordering > Some(AtomicOrdering::Unordered);
        match inst.op {
            Op::Load(access) => (true, is_ordered(access)),
            Op::Store(access) => (is_ordered(access), true),
            Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::VaArg => (true, true),
            Op::CatchPad | Op::CatchRet => (true, true),
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                let (reads, writes) = allowed_effects(cx, cx[call].signature.function);
                // An operand bundle can do what the callee itself does not.
                let callee = self.callee(cx, inst).filter(|_| cx[call].bundles.is_empty());
                let callee = callee.map_or((true, true), |it| allowed_effects(cx, cx[it].function));
                (reads && callee.0, writes && callee.1)
            }
            _ => (false, false),
        }
    }

    fn callee(&self, cx: &Context, call: &BlockInst) -> Option<Signature> {
        let BlockOperand::Const(callee) = call.operands[0] else { return None };
        let ConstKind::Slot(slot) = cx[callee].kind else { return None };
        cx[self.symbols[slot]].signature()
    }
}

/// Whether a function with these attributes may read memory, and whether it may write it.
fn allowed_effects(cx: &Context, attributes: AttrSet) -> (bool, bool) {
    if let Some(AttrValue::Memory(effects)) = attributes.get(cx, AttrKind::Memory) {
        let accesses = || effects.stated.iter().flatten().chain([&effects.other]);
        return (accesses().any(|it| it.reads()), accesses().any(|it| it.writes()));
    }
    let unless = |kind| !attributes.has(cx, AttrKind::ReadNone) && !attributes.has(cx, kind);
    (unless(AttrKind::WriteOnly), unless(AttrKind::ReadOnly))
}

struct FirstUses<Key> {
    numbers: FxHashMap<Key, u32>,
    order: Vec<Key>,
}

impl<Key: Copy + Eq + Hash> FirstUses<Key> {
    fn new() -> Self {
        Self { numbers: FxHashMap::default(), order: Vec::new() }
    }

    fn number(&mut self, key: Key) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            self.order.push(key);
            self.order.len() as u32 - 1
        })
    }

    fn renumber(&mut self, key: Key) -> Key
    where
        Key: Id,
    {
        Key::from_index(self.number(key) as usize)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockSummary {
    pub instructions: u32,
    pub calls: u32,
    pub may_read_memory: bool,
    pub may_write_memory: bool,
}

impl BlockSummary {
    pub fn new(cx: &Context, content: &BlockContent) -> Self {
        let mut summary = Self::default();
        for inst in &content.insts {
            let (reads, writes) = content.memory_effects(cx, inst);
            summary.instructions += 1;
            summary.calls += u32::from(inst.op.call().is_some());
            summary.may_read_memory |= reads;
            summary.may_write_memory |= writes;
        }
        summary
    }
}
