//! What each symbol refers to, and how large it is.

use indexmap::IndexMap;
use pareir_ir::{
    Attachment, BinaryOp, Const, ConstKind, Context, Definition, GlobalId, Id, MdSlot, Metadata,
    Module, Name, NodeKind, Op, Shape, Table, Value,
};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::symbols::is_used_list;

/// Data is much quicker to compile than code. This many bytes or members count as one instruction.
const BYTES_PER_INSTRUCTION: usize = 256;
const MEMBERS_PER_INSTRUCTION: usize = 16;

#[derive(Default)]
pub(super) struct Uses {
    /// Each symbol once, in order of first use. Debug information uses nothing.
    pub(super) references: Vec<Reference>,
    /// Symbols that it uses in a way that no relocation can express.
    pub(super) inseparable: Vec<GlobalId>,
    /// Inline assembly, and other strings that can name a symbol.
    pub(super) texts: Vec<Name>,
    /// The slots of `!srcloc` attachments.
    pub(super) source_offsets: Vec<MdSlot>,
    /// In instructions.
    pub(super) size: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub(super) symbol: GlobalId,
    pub(super) calls: u32,
    pub(super) takes_address: bool,
}

impl Reference {
    pub(super) fn to(symbol: GlobalId) -> Self {
        Self { symbol, calls: 0, takes_address: false }
    }
}

impl Uses {
    pub(super) fn symbols(&self) -> impl DoubleEndedIterator<Item = GlobalId> {
        self.references.iter().map(|reference| reference.symbol)
    }
}

pub(super) fn survey(cx: &Context, module: &Module) -> Table<GlobalId, Uses> {
    let uses_of = |index| {
        let id = GlobalId::from_index(index);
        let global = &module.globals[id];
        if !global.is_definition() || is_used_list(cx, global) {
            return Uses::default();
        }
        let references = IndexMap::default();
        Survey { cx, module, id, references, members: 0, uses: Uses::default() }.run()
    };
    let all: Vec<Uses> = (0..module.globals.len()).into_par_iter().map(uses_of).collect();
    all.into()
}

/// The symbols in `metadata`, if it is a constant or a list of constants.
pub(super) fn symbols_in_list(cx: &Context, module: &Module, metadata: Metadata) -> Vec<GlobalId> {
    let list = module.nodes.get(cx, metadata).filter(|node| node.kind == NodeKind::Tuple);
    let mut found = Vec::new();
    for operand in list.into_iter().flat_map(|list| list.operands()).chain([metadata]) {
        if let Metadata::Const(constant) = operand {
            cx.collect_symbols(constant, &mut found);
        }
    }
    found.retain(|id| !module.erased.contains(id));
    found
}

struct Survey<'a> {
    cx: &'a Context,
    module: &'a Module,
    id: GlobalId,
    references: IndexMap<GlobalId, Reference, FxBuildHasher>,
    members: usize,
    uses: Uses,
}

impl Survey<'_> {
    fn run(mut self) -> Uses {
        let cx = self.cx;
        let global = &self.module.globals[self.id];
        for constant in global.constants() {
            self.constant(constant);
        }
        self.uses.size += self.members.div_ceil(MEMBERS_PER_INSTRUCTION);
        for &(kind, metadata) in &global.attachments {
            let mentioned = self.metadata(metadata);
            if &cx[kind] == b"associated" {
                self.uses.inseparable.extend(mentioned);
            }
        }
        if let Some(definition) = global.definition() {
            self.code(definition);
        }
        Uses { references: self.references.into_values().collect(), ..self.uses }
    }

    fn code(&mut self, Definition { body, bindings }: &Definition) {
        let cx = self.cx;
        for inst in body.all_insts() {
            let data = body.inst(inst);
            if data.op.is_debug() {
                continue;
            }
            self.uses.size += 1;
            let mut operands = body.operands(inst);
            if data.op.call().is_some()
                && let Some(callee) = operands[0].as_const().and_then(|callee| self.symbol(callee))
            {
                self.reference(callee).calls += 1;
                operands = &operands[1..];
            }
            for &operand in operands {
                match operand {
                    Value::Const(constant) => self.constant(constant),
                    Value::Metadata(slot) => match bindings.metadata[slot] {
                        Metadata::String(text) => self.uses.texts.push(text),
                        other => _ = self.metadata(other),
                    },
                    _ => {}
                }
            }
            for &Attachment { kind, slot } in &cx[data.attachments] {
                if &cx[kind] == b"srcloc" {
                    self.uses.source_offsets.push(slot);
                } else if body.shape(slot) == Shape::Opaque {
                    self.metadata(bindings.metadata[slot]);
                }
            }
        }
    }

    fn metadata(&mut self, metadata: Metadata) -> Vec<GlobalId> {
        let mentioned = symbols_in_list(self.cx, self.module, metadata);
        for &symbol in &mentioned {
            self.reference(symbol);
        }
        mentioned
    }

    fn constant(&mut self, constant: Const) {
        let cx = self.cx;
        self.members += 1;
        if let Some(symbol) = self.symbol(constant) {
            self.reference(symbol).takes_address = true;
        }
        let kind = &cx[constant].kind;
        match kind {
            ConstKind::Bytes(bytes) => self.uses.size += bytes.len() / BYTES_PER_INSTRUCTION,
            ConstKind::Numbers(numbers) => self.members += numbers.len(),
            ConstKind::InlineAsm(assembly) => self.uses.texts.push(assembly.text),
            ConstKind::BlockAddress { function, .. } => {
                self.uses.inseparable.extend(self.symbols_in(*function));
            }
            ConstKind::Expr(expr) if expr.op == Op::Binary(BinaryOp::Sub) => {
                // A relocation can subtract the place that it patches, and no other address.
                let subtracted = self.symbols_in(expr.operands[1]);
                let is_code = self.module.globals[self.id].function().is_some();
                if subtracted.iter().any(|&symbol| is_code || symbol != self.id) {
                    self.uses.inseparable.extend(self.symbols_in(expr.operands[0]));
                }
                self.uses.inseparable.extend(subtracted);
            }
            _ => {}
        }
        for &part in kind.parts() {
            self.constant(part);
        }
    }

    fn reference(&mut self, symbol: GlobalId) -> &mut Reference {
        self.references.entry(symbol).or_insert(Reference::to(symbol))
    }

    /// The symbol whose address `constant` is.
    fn symbol(&self, constant: Const) -> Option<GlobalId> {
        self.symbol_of_kind(&self.cx[constant].kind)
    }

    fn symbol_of_kind(&self, kind: &ConstKind) -> Option<GlobalId> {
        match *kind {
            ConstKind::Global(symbol) => Some(symbol),
            ConstKind::Slot(slot) => {
                self.module.globals[self.id].definition()?.bindings.global(slot)
            }
            _ => None,
        }
    }

    fn symbols_in(&self, constant: Const) -> Vec<GlobalId> {
        let mut found = Vec::new();
        self.cx.walk_constant(constant, &mut |part| found.extend(self.symbol_of_kind(&part.kind)));
        found
    }
}
