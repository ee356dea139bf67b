//! Takes the chosen definitions of one input into the program, with all that they refer to.

use pareir_ir::{
    ComdatKind, Const, Context, Global, GlobalId, GlobalKind, Linkage, Metadata, Module, Name,
    Node, Table,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::linkage::is_optional;
use super::program::{Comdat, Program, Symbol, SymbolId, declaration_of, groups, is_emitted};
use super::{MergeError, appending, intrinsics};

/// Which definitions of an input the program takes. A local comes along if it is used.
#[derive(Default)]
pub(crate) struct Choice {
    pub(crate) roots: Vec<GlobalId>,
    /// Whether a `linkonce` or `available_externally` definition comes along if it is used.
    pub(crate) is_lazy: bool,
    /// The members of each comdat that come along with any other that is not local.
    pub(crate) companions: FxHashMap<Name, Vec<GlobalId>>,
    /// Definitions that will not be emitted. Their entries in `llvm.used` and the like are dropped.
    pub(crate) discarded: FxHashSet<GlobalId>,
}

pub(crate) fn take(
    program: &mut Program,
    input: usize,
    module: &mut Module,
    mut choice: Choice,
) -> Result<(), MergeError> {
    let cx = program.cx;
    let renamed_intrinsics = intrinsics::rename_clashing(program, module);
    let roots = std::mem::take(&mut choice.roots);
    let count = module.globals.len();
    program.bound.push(Table::filled(count, None));
    let mut mover = Mover {
        cx,
        program,
        input,
        module,
        choice,
        groups: groups(cx, module),
        comdat_kinds: module.comdats.iter().copied().collect(),
        is_wanted: Table::filled(count, false),
        pending: Vec::new(),
        pending_copies: Vec::new(),
        pending_attachments: Vec::new(),
        seen_nodes: nodes_mention_symbols(cx, module).then(|| vec![false; module.nodes.count()]),
    };
    roots.into_iter().for_each(|id| mover.want(id));
    mover.run()?;

    intrinsics::check_renamed(program, input, &renamed_intrinsics)?;
    // Named metadata can mention a symbol that no code of this input uses.
    for (id, global) in module.symbols() {
        if program.bound[input][id].is_none() {
            program.bound[input][id] = program.rival(global);
        }
    }
    Ok(())
}

struct Mover<'m, 'a> {
    cx: &'a Context,
    program: &'m mut Program<'a>,
    input: usize,
    module: &'m Module,
    choice: Choice,
    groups: Table<GlobalId, Option<Name>>,
    comdat_kinds: FxHashMap<Name, ComdatKind>,
    is_wanted: Table<GlobalId, bool>,
    pending: Vec<GlobalId>,
    pending_copies: Vec<GlobalId>,
    /// Those of new declarations.
    pending_attachments: Vec<Metadata>,
    /// `None` if there is no need to look into numbered nodes.
    seen_nodes: Option<Vec<bool>>,
}

impl Mover<'_, '_> {
    fn run(&mut self) -> Result<(), MergeError> {
        loop {
            if let Some(id) = self.pending.pop() {
                self.define(id)?;
            } else if let Some(id) = self.pending_copies.pop() {
                self.follow(&self.module.globals[id]);
            } else if let Some(node) = self.pending_attachments.pop() {
                self.follow_metadata(node);
            } else {
                return Ok(());
            }
        }
    }

    fn want(&mut self, id: GlobalId) {
        if std::mem::replace(&mut self.is_wanted[id], true) {
            return;
        }
        self.pending.push(id);
        if !self.module.globals[id].linkage.is_local()
            && let Some(group) = self.groups[id]
            && let Some(companions) = self.choice.companions.remove(&group)
        {
            companions.into_iter().for_each(|companion| self.want(companion));
        }
    }

    /// Whether a use of the symbol gets this input's definition, which is then taken.
    fn takes(&mut self, id: GlobalId) -> bool {
        let global = &self.module.globals[id];
        let is_defined_already = || {
            let rival = self.program.rival(global);
            rival.is_some_and(|rival| is_emitted(&self.program.symbols[rival].global))
        };
        let takes = self.is_wanted[id]
            || global.linkage.is_local()
            || self.module.erased.contains(&id)
            || (self.choice.is_lazy && is_optional(global) && !is_defined_already());
        if takes {
            self.want(id);
        }
        takes
    }

    fn define(&mut self, id: GlobalId) -> Result<(), MergeError> {
        let mut symbol = Symbol::new(self.input, id, self.module.globals[id].clone());
        symbol.is_erased = self.module.erased.contains(&id);
        if symbol.is_erased {
            self.program.bound[self.input][id] = Some(self.program.put(symbol));
            return Ok(());
        }
        if symbol.global.linkage == Linkage::Appending {
            let discarded = std::mem::take(&mut self.choice.discarded);
            appending::prune(self.cx, &mut symbol.global, &discarded, |key| self.takes(key));
            self.choice.discarded = discarded;
            if appending::is_empty_list_of_used(self.cx, &symbol.global) {
                return Ok(());
            }
        }
        symbol.earlier_parts = appending::earlier_parts(self.program, &symbol)?;
        self.follow(&symbol.global);
        self.program.bound[self.input][id] = Some(self.put(id, symbol));
        Ok(())
    }

    fn put(&mut self, id: GlobalId, mut symbol: Symbol) -> SymbolId {
        let group = self.groups[id];
        symbol.group = group;
        let member = self.program.put(symbol);
        if let Some(name) = group {
            let kind = self.comdat_kinds.get(&name).copied().unwrap_or(ComdatKind::Any);
            let empty = Comdat { kind, input: self.input, members: Vec::new() };
            let comdat = self.program.comdats.entry(name).or_insert(empty);
            comdat.kind = kind;
            comdat.members.push(member);
        }
        member
    }

    fn follow(&mut self, global: &Global) {
        let is_indirect = matches!(global.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_));
        for used in self.symbols_in(global.constants()) {
            if is_indirect { self.refer_from_alias(used) } else { self.refer(used) }
        }
        for &(_, node) in &global.attachments {
            self.follow_metadata(node);
        }
        if let Some(definition) = global.definition() {
            let bindings = &definition.bindings;
            bindings.globals.values().iter().flatten().for_each(|&used| self.refer(used));
            if self.seen_nodes.is_some() {
                bindings.metadata.values().iter().for_each(|&node| self.follow_metadata(node));
            }
        }
    }

    fn symbols_in(&self, constants: impl IntoIterator<Item = Const>) -> Vec<GlobalId> {
        let mut symbols = Vec::new();
        for constant in constants {
            self.cx.collect_symbols(constant, &mut symbols);
        }
        symbols
    }

    fn follow_metadata(&mut self, root: Metadata) {
        let nodes = &self.module.nodes;
        let Some(seen) = &mut self.seen_nodes else { return };
        let mut constants = Vec::new();
        let mut pending = vec![root];
        while let Some(metadata) = pending.pop() {
            let is_new = match metadata {
                Metadata::Const(constant) => {
                    constants.push(constant);
                    false
                }
                Metadata::Node(id) => {
                    nodes.position(id).is_some_and(|at| !std::mem::replace(&mut seen[at], true))
                }
                _ => true,
            };
            if is_new && let Some(node) = nodes.get(self.cx, metadata) {
                pending.extend(node.operands());
            }
        }
        self.symbols_in(constants).into_iter().for_each(|used| self.refer(used));
    }

    fn refer(&mut self, id: GlobalId) {
        if self.program.bound[self.input][id].is_some() || self.takes(id) {
            return;
        }
        let global = &self.module.globals[id];
        if let Some(rival) = self.program.rival(global) {
            self.program.bound[self.input][id] = Some(rival);
            return;
        }
        let declaration = declaration_of(self.cx, global);
        self.pending_attachments.extend(declaration.attachments.iter().map(|&(_, node)| node));
        let symbol = self.program.put(Symbol::new(self.input, id, declaration));
        self.program.bound[self.input][id] = Some(symbol);
    }

    /// An alias stands for its own input's definition, even if the name goes to another.
    fn refer_from_alias(&mut self, id: GlobalId) {
        let global = &self.module.globals[id];
        if self.takes(id) || !global.is_definition() {
            return self.refer(id);
        }
        if !self.program.copies.contains_key(&(self.input, id)) {
            let mut copy = global.clone();
            copy.make_local(Linkage::Internal);
            let copy = self.put(id, Symbol::new(self.input, id, copy));
            self.program.copies.insert((self.input, id), copy);
            self.pending_copies.push(id);
        }
    }
}

fn nodes_mention_symbols(cx: &Context, module: &Module) -> bool {
    fn mentions(cx: &Context, metadata: Metadata) -> bool {
        match metadata {
            Metadata::Const(constant) => {
                let mut symbols = Vec::new();
                cx.collect_symbols(constant, &mut symbols);
                !symbols.is_empty()
            }
            Metadata::Inline(node) => cx[node].operands().any(|part| mentions(cx, part)),
            _ => false,
        }
    }
    let numbered = module.nodes.iter().flat_map(|(_, node)| Node::operands(node));
    let attached = module.globals.values().flat_map(|global| &global.attachments);
    let bound = module.definitions().flat_map(|(_, code)| code.bindings.metadata.values());
    let roots = attached.map(|&(_, node)| node).chain(bound.copied());
    numbered.chain(roots).any(|metadata| mentions(cx, metadata))
}
