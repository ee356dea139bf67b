//! Checks that the symbols of a module and the bodies that use them fit together.
//!
//! The verifier of a body sees slots, and trusts their facts. This one checks the slots against the
//! symbols, in time proportional to the number of both. It reads instructions only in a function
//! with a slot for an erased symbol, to learn whether that slot is still in use.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Const, ConstKind, Context, Definition, Facts, FactsData, Global, GlobalId, GlobalKind, Linkage,
    Module, Table,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleFault {
    /// The symbol at fault.
    pub symbol: GlobalId,
    pub fault: SymbolFault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolFault {
    UsesErased(GlobalId),
    DuplicateName,
    UnboundSlot,
    /// The body's facts about this symbol are not the symbol's.
    WrongFacts(GlobalId),
    WrongOwnFacts,
    AliasOfDeclaration(GlobalId),
    AliasCycle,
}

impl SymbolFault {
    /// A clause in which "it" is the symbol at fault.
    pub fn describe(self, cx: &Context, module: &Module) -> String {
        let name = |id: GlobalId| module.globals[id].label.text(cx);
        match self {
            Self::UsesErased(id) => format!("it uses `@{}`, which was erased", name(id)),
            Self::DuplicateName => "an earlier symbol has the same name".into(),
            Self::UnboundSlot => "its body and its bindings do not have the same slots".into(),
            Self::WrongFacts(id) => format!("its body has outdated facts about `@{}`", name(id)),
            Self::WrongOwnFacts => "its body has outdated facts about the function itself".into(),
            Self::AliasOfDeclaration(id) => {
                format!("it is an alias of `@{}`, which is only declared", name(id))
            }
            Self::AliasCycle => "it is an alias that leads into a cycle of aliases".into(),
        }
    }
}

/// Gives every fault, in the order of the symbols. Slots that passes added must have been bound.
pub fn verify_module(cx: &Context, module: &Module) -> Vec<ModuleFault> {
    let facts = &module.all_facts(cx);
    let check_uses = |id: GlobalId| {
        let global = &module.globals[id];
        let mut verifier = ModuleVerifier { cx, module, facts, faults: Vec::new() };
        for constant in global.constants() {
            verifier.check_constant(id, constant);
        }
        if let Some(definition) = global.definition() {
            verifier.check_definition(id, definition);
        }
        verifier.faults
    };
    let symbols = module.par_ids().filter(|id| !module.erased.contains(id));
    let (mut faults, more_faults) = rayon::join(
        || Vec::from_par_iter(symbols.flat_map_iter(check_uses)),
        || faults_of_names_and_aliases(cx, module),
    );
    faults.extend(more_faults);
    faults.sort_by_key(|fault| fault.symbol);
    faults
}

fn faults_of_names_and_aliases(cx: &Context, module: &Module) -> Vec<ModuleFault> {
    let mut faults = Vec::new();
    let endless_aliases = endless_aliases(cx, module);
    let mut labels = FxHashSet::with_capacity_and_hasher(module.globals.len(), Default::default());
    for (symbol, global) in module.symbols() {
        if !labels.insert(global.label) {
            faults.push(ModuleFault { symbol, fault: SymbolFault::DuplicateName });
        }
        if endless_aliases.contains(&symbol) {
            faults.push(ModuleFault { symbol, fault: SymbolFault::AliasCycle });
        }
    }
    faults
}

struct ModuleVerifier<'a> {
    cx: &'a Context,
    module: &'a Module,
    facts: &'a Table<GlobalId, Facts>,
    faults: Vec<ModuleFault>,
}

impl ModuleVerifier<'_> {
    fn report(&mut self, symbol: GlobalId, fault: SymbolFault) {
        self.faults.push(ModuleFault { symbol, fault });
    }

    /// `constant` is one that `user` holds outside a body.
    fn check_constant(&mut self, user: GlobalId, constant: Const) {
        let cx = self.cx;
        let module = self.module;
        let needs_definition = is_alias(&module.globals[user]);
        cx.walk_constant(constant, &mut |part| {
            let ConstKind::Global(used) = part.kind else { return };
            if self.module.erased.contains(&used) {
                self.report(user, SymbolFault::UsesErased(used));
            } else if needs_definition && !module.globals[used].is_definition() {
                self.report(user, SymbolFault::AliasOfDeclaration(used));
            }
        });
    }

    fn check_definition(&mut self, id: GlobalId, definition: &Definition) {
        let cx = self.cx;
        let Definition { body, bindings } = definition;
        if self.facts[id] != body.facts {
            self.report(id, SymbolFault::WrongOwnFacts);
        }
        if bindings.globals.len() != body.global_slots().len()
            || bindings.metadata.len() != body.metadata_slots().len()
        {
            return self.report(id, SymbolFault::UnboundSlot);
        }

        let mut has_erased_slot = false;
        for (slot, &known) in body.global_slots().iter() {
            let Some(symbol) = bindings.globals[slot] else {
                if !is_intrinsic(cx, &cx[known]) {
                    self.report(id, SymbolFault::UnboundSlot);
                }
                continue;
            };
            let actual = self.facts[symbol];
            if self.module.erased.contains(&symbol) {
                has_erased_slot = true;
            } else if known != actual && !declares(&cx[known], &cx[actual]) {
                self.report(id, SymbolFault::WrongFacts(symbol));
            }
        }
        if has_erased_slot {
            self.check_uses_of_slots(id, definition);
        }
    }

    /// A slot outlasts its last use, and debug information may mention what is gone.
    fn check_uses_of_slots(&mut self, id: GlobalId, Definition { body, bindings }: &Definition) {
        let cx = self.cx;
        let code = body.all_insts().filter(|&inst| !body.inst(inst).op.is_debug());
        let operands = code.flat_map(|inst| body.operands(inst));
        for constant in operands.filter_map(|operand| operand.as_const()) {
            cx.walk_constant(constant, &mut |part| {
                if let ConstKind::Slot(slot) = part.kind
                    && let Some(used) = bindings.global(slot)
                    && self.module.erased.contains(&used)
                {
                    self.report(id, SymbolFault::UsesErased(used));
                }
            });
        }
    }
}

/// Only an intrinsic can be called without a symbol.
fn is_intrinsic(cx: &Context, facts: &FactsData) -> bool {
    facts.name.is_some_and(|name| cx[name].starts_with(b"llvm."))
}

/// A pass that adds a call cannot see the module. It declares the callee by name, with a signature
/// of its own choice, so such a slot need agree with the symbol in nothing but the name.
fn declares(known: &FactsData, actual: &FactsData) -> bool {
    let is_declaration = !known.is_definition && known.linkage == Linkage::External;
    is_declaration && known.signature().is_some() && known.name == actual.name
}

fn is_alias(global: &Global) -> bool {
    matches!(global.kind, GlobalKind::Alias(_))
}

/// The aliases that are left after removing, again and again, those that lead to no other.
fn endless_aliases(cx: &Context, module: &Module) -> FxHashSet<GlobalId> {
    let mut open_targets = FxHashMap::<GlobalId, usize>::default();
    let mut users = FxHashMap::<GlobalId, Vec<GlobalId>>::default();
    let mut resolved = Vec::new();
    for (alias, _) in module.symbols().filter(|(_, global)| is_alias(global)) {
        let mut targets = module.references(cx, alias);
        targets.retain(|&target| is_alias(&module.globals[target]));
        if targets.is_empty() {
            resolved.push(alias);
        }
        for target in targets {
            *open_targets.entry(alias).or_default() += 1;
            users.entry(target).or_default().push(alias);
        }
    }
    while let Some(alias) = resolved.pop() {
        for user in users.remove(&alias).unwrap_or_default() {
            let count = open_targets.entry(user).or_default();
            *count -= 1;
            if *count == 0 {
                open_targets.remove(&user);
                resolved.push(user);
            }
        }
    }
    open_targets.into_keys().collect()
}
