//! Ties each symbol to the merged module.
//!
//! A body reaches symbols and metadata through slots, so most need only new bindings and facts.
//! Instructions are rewritten, in place, only where a type, an address or a call changes.

use std::sync::Arc;

use pareir_ir::{
    Attachments, Bindings, Body, Const, ConstKind, Context, DebugKind, Definition, Facts,
    FactsData, Global, GlobalId, GlobalKind, Id, Label, MdSlotData, Metadata, Module, Name,
    NodeKind, Op, Shape, Shapes, Table, Target, Value,
};
use rayon::prelude::{
    IndexedParallelIterator, IntoParallelRefIterator, IntoParallelRefMutIterator, ParallelIterator,
};
use rustc_hash::FxHashMap;

use super::addresses::{Holder, SYMBOLS_PER_JOB, readdress};
use super::metadata::NodeTable;
use super::program::Symbol;
use super::retype::Retyper;
use super::types::TypeMap;
use super::{Input, MergeError, alignments, appending, callbacks};

/// Why the instructions of one input need rewriting.
pub(super) struct Rewrites {
    types: bool,
    /// Its calls to `llvm.dbg.*` become records, since a module cannot have both.
    debug_calls: bool,
    /// It may mention blocks of a function whose definition lost to another.
    block_addresses: bool,
}

impl Rewrites {
    pub(super) fn of(
        cx: &Context,
        types: &TypeMap,
        inputs: &[Input],
    ) -> Result<Vec<Self>, MergeError> {
        let uses_records =
            |input: &Input| Some(ops(&input.module).find(|op| op.is_debug())?.is_debug_record());
        let forms: Vec<Option<bool>> = inputs.par_iter().map(uses_records).collect();
        let with_records = forms.iter().position(|&form| form == Some(true));

        let rewrites = |(Input { name, module }, &form): (&Input, &Option<bool>)| {
            let debug_calls = with_records.filter(|_| form == Some(false));
            let has_no_record =
                |op| matches!(op, Op::Debug(debug) if debug.kind == DebugKind::Addr);
            if let Some(other) = debug_calls
                && ops(module).any(has_no_record)
            {
                return Err(MergeError(format!(
                    "{name} calls `llvm.dbg.addr`, which cannot join the debug records of {}",
                    inputs[other].name,
                )));
            }
            let mut bodies = module.definitions().map(|(_, definition)| &definition.body);
            Ok(Self {
                types: types.changes(cx, module),
                debug_calls: debug_calls.is_some(),
                block_addresses: bodies.any(|body| body.address_taken_blocks().next().is_some()),
            })
        };
        // Collecting first makes the error the same on any number of threads.
        let all: Vec<_> = inputs.par_iter().zip(&forms).map(rewrites).collect();
        all.into_iter().collect()
    }
}

fn ops(module: &Module) -> impl Iterator<Item = Op> {
    let bodies = module.definitions().map(|(_, definition)| &definition.body);
    bodies.flat_map(|body| body.all_insts().map(|inst| body.inst(inst).op))
}

/// Gives `module`, which has its metadata, its symbols.
pub(super) fn fill(
    module: &mut Module,
    symbols: Vec<Symbol>,
    table: &NodeTable,
    rewrites: &[Rewrites],
) {
    let cx = table.addresses.cx;
    let mut sources = Vec::with_capacity(symbols.len());
    let mut intrinsics = FxHashMap::default();
    for Symbol { global, input, earlier_parts, is_erased, .. } in symbols {
        let label = global.label;
        let id = module.globals.alloc(global);
        if is_erased {
            module.erased.insert(id);
        } else if let Label::Name(name) = label
            && cx[name].starts_with(b"llvm.")
        {
            intrinsics.insert(name, id);
        }
        sources.push((input, earlier_parts));
    }
    module.note_build_settings(cx);

    let mut globals: Vec<&mut Global> = module.globals.values_mut().collect();
    let facts: Vec<Facts> = globals.par_iter().map(|global| global.facts(cx)).collect();
    let shapes = Shapes::new(&module.nodes);
    let binder = Binder {
        cx,
        table,
        target: module.target,
        facts: facts.into(),
        intrinsics,
        shape_of: &|metadata| shapes.of(cx, &module.nodes, metadata),
    };
    let jobs = globals.par_iter_mut().zip(&sources).enumerate().with_min_len(SYMBOLS_PER_JOB);
    jobs.for_each_init(
        || table.addresses.retyper(),
        |retyper, (index, (global, (input, earlier_parts)))| {
            binder.bind_symbol(global, *input, earlier_parts, retyper);
            if let Some(definition) = global.definition_mut() {
                let id = GlobalId::from_index(index);
                binder.bind_body(id, definition, *input, &rewrites[*input], retyper);
            }
        },
    );
}

struct Binder<'a> {
    cx: &'a Context,
    table: &'a NodeTable<'a>,
    target: Target,
    facts: Table<GlobalId, Facts>,
    intrinsics: FxHashMap<Name, GlobalId>,
    shape_of: &'a (dyn Fn(Metadata) -> Shape + Sync),
}

impl Binder<'_> {
    fn bind_symbol(
        &self,
        global: &mut Global,
        input: usize,
        earlier_parts: &[(usize, Const)],
        retyper: &mut Retyper,
    ) {
        let holder = match global.kind {
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => Holder::Alias,
            _ => Holder::Other,
        };
        let mut translate = |(input, constant)| {
            let constant = self.table.addresses.constant(input, constant, holder, retyper);
            constant.expect("all that a symbol mentions was taken")
        };
        for constant in global.constants_mut() {
            *constant = translate((input, *constant));
            if !earlier_parts.is_empty() {
                let earlier = earlier_parts.iter().copied().map(&mut translate);
                let parts: Vec<_> = earlier.chain([*constant]).collect();
                *constant = appending::join(self.cx, &parts);
            }
        }
        for (_, node) in &mut global.attachments {
            *node = self.table.translate(input, *node, retyper);
        }
    }

    fn bind_body(
        &self,
        id: GlobalId,
        Definition { body, bindings }: &mut Definition,
        input: usize,
        rewrites: &Rewrites,
        retyper: &mut Retyper,
    ) {
        let cx = self.cx;
        let body = Arc::make_mut(body);
        let Bindings { globals, metadata, use_list_orders } = Arc::make_mut(bindings);
        use_list_orders.clear();
        if body.target != self.target && cx[body.target].layout != cx[self.target].layout {
            alignments::make_explicit(cx, body);
        }
        body.set_target(self.target);
        *body.parts_mut().facts = self.facts[id];
        for node in metadata.values_mut() {
            *node = self.table.translate(input, *node, retyper);
        }

        let mut needs_casts = false;
        for (index, symbol) in globals.values_mut().iter_mut().enumerate() {
            let slot = Id::from_index(index);
            let old = &cx[body.global_slots()[slot]];
            let facts = match *symbol {
                Some(old_id) => {
                    *symbol = self.table.addresses.symbol(input, old_id);
                    self.facts[symbol.expect("all that a body mentions was taken")]
                }
                None => self.bind_undeclared(old, symbol, retyper),
            };
            needs_casts |= cx[facts].pointer_type != retyper.ty(old.pointer_type);
            body.set_facts(slot, facts);
        }

        callbacks::allow_from_calls(cx, body);
        if rewrites.types {
            self.retype(body, metadata.values(), retyper);
        }
        if needs_casts || rewrites.block_addresses {
            let mut find = |kind: &ConstKind| {
                let &ConstKind::Slot(slot) = kind else { return None };
                Some(self.table.addresses.address(input, globals[slot]?, kind.clone()))
            };
            for operand in body.parts_mut().operands {
                if let Value::Const(constant) = operand {
                    *constant = readdress(cx, *constant, &mut find);
                }
            }
        }
        if rewrites.debug_calls {
            for inst in body.parts_mut().insts {
                if let Op::Debug(debug) = &mut inst.op
                    && inst.location.is_some()
                {
                    debug.call = None;
                    inst.attachments = Attachments::EMPTY;
                }
            }
        }
    }

    /// An intrinsic that one input calls without declaring it may be declared by another.
    fn bind_undeclared(
        &self,
        old: &FactsData,
        symbol: &mut Option<GlobalId>,
        retyper: &mut Retyper,
    ) -> Facts {
        let cx = self.cx;
        let (name, signature) = old.name.zip(old.signature()).expect("it is a named function");
        let signature = cx.intern(&retyper.signature(&cx[signature]));
        let has_same_type = |id: &GlobalId| cx[self.facts[*id]].value_type == cx[signature].ty;
        *symbol = self.intrinsics.get(&name).copied().filter(has_same_type);
        match *symbol {
            Some(id) => self.facts[id],
            None => {
                let pointer_type = retyper.ty(old.pointer_type);
                cx.intern(&FactsData::declaration(cx, name, signature, pointer_type))
            }
        }
    }

    fn retype(&self, body: &mut Body, metadata: &[Metadata], retyper: &mut Retyper) {
        let parts = body.parts_mut();
        for param in parts.params {
            param.ty = retyper.ty(param.ty);
        }
        for inst in parts.insts {
            inst.ty = retyper.ty(inst.ty);
            inst.op = retyper.op(inst.op);
        }
        for operand in parts.operands {
            if let Value::Const(constant) = operand {
                *constant = retyper.constant(*constant);
            }
        }
        // The content of a tuple can have constants, and so types.
        for (slot, &node) in parts.metadata.iter_mut().zip(metadata) {
            if let MdSlotData::Bound(shape @ Shape::Content(_)) = slot
                && !matches!(node, Metadata::Inline(inline) if self.cx[inline].kind == NodeKind::Expression)
            {
                *shape = (self.shape_of)(node);
            }
        }
    }
}
