//! Which function calls which, and who takes whose address.

use pareir_ir::{Context, GlobalId, Lists, Module, Table};

use crate::Overviews;

/// The nodes are a module's symbols. A call edge goes to the symbol that a call site names, which
/// may be an alias; intrinsics have none. A call through a pointer has no edge either: it can reach
/// any function whose address is taken, or that is visible outside the module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallGraph {
    callees: Lists<GlobalId, GlobalId>,
    callers: Lists<GlobalId, GlobalId>,
    address_takers: Lists<GlobalId, GlobalId>,
}

impl CallGraph {
    pub fn new(cx: &Context, module: &Module, overviews: &Overviews) -> Self {
        let mut calls = Vec::new();
        let mut taken = Vec::new();
        let mut in_constants = Vec::new();
        let is_function = |id: GlobalId| module.globals[id].function().is_some();
        for (user, global) in module.symbols() {
            for constant in global.constants() {
                cx.collect_symbols(constant, &mut in_constants);
            }
            let functions = in_constants.drain(..).filter(|&used| is_function(used));
            taken.extend(functions.map(|function| (function, user)));
            for (used, mentions) in overviews.mentioned_by(module, user) {
                if mentions.is_called {
                    calls.push((user, used));
                }
                if mentions.takes_address && is_function(used) {
                    taken.push((used, user));
                }
            }
        }

        let symbols = module.globals.len();
        let reversed = Vec::from_iter(calls.iter().map(|&(caller, callee)| (callee, caller)));
        Self {
            callees: Lists::group(symbols, &calls),
            callers: Lists::group(symbols, &reversed),
            address_takers: Lists::group(symbols, &taken),
        }
    }

    pub fn symbol_count(&self) -> usize {
        self.callees.key_count()
    }

    pub fn callees(&self, caller: GlobalId) -> &[GlobalId] {
        &self.callees[caller]
    }

    pub fn callers(&self, callee: GlobalId) -> &[GlobalId] {
        &self.callers[callee]
    }

    /// The symbols whose code, initializer or alias target uses `function` other than as a
    /// [`direct_callee`](crate::direct_callee). One may be listed several times.
    pub fn address_takers(&self, function: GlobalId) -> &[GlobalId] {
        &self.address_takers[function]
    }

    /// Marks `targets`, and the callers of each marked function that `is_followed`.
    pub fn leading_to(
        &self,
        targets: Vec<GlobalId>,
        is_followed: impl Fn(GlobalId) -> bool,
    ) -> Table<GlobalId, bool> {
        let mut is_marked = Table::filled(self.symbol_count(), false);
        let mut pending = targets;
        while let Some(id) = pending.pop() {
            let was_marked = std::mem::replace(&mut is_marked[id], true);
            if !was_marked && is_followed(id) {
                pending.extend(self.callers(id));
            }
        }
        is_marked
    }
}
