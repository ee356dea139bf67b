//! How the rest of a module uses each symbol.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use pareir_ir::{Context, GlobalId, GlobalKind, Module, Table};
use rayon::prelude::ParallelIterator;

use crate::Overviews;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The number of direct calls from other functions.
    pub calls: u32,
    pub is_address_taken: bool,
    /// Whether something that must not change mentions the symbol.
    pub is_frozen: bool,
    /// Whether an alias or an ifunc mentions the symbol.
    pub is_aliased: bool,
}

/// `is_symbol_frozen` says whether the constants that a symbol holds must stay as they are, and
/// `is_body_frozen` says it of a function's code.
pub fn symbol_usage(
    cx: &Context,
    module: &Module,
    overviews: &Overviews,
    is_symbol_frozen: impl Fn(GlobalId) -> bool + Sync,
    is_body_frozen: impl Fn(GlobalId) -> bool + Sync,
) -> Table<GlobalId, Usage> {
    let tallies: Table<GlobalId, Tally> = module.globals.iter().map(|_| Tally::default()).collect();
    module.par_ids().filter(|id| !module.erased.contains(id)).for_each(|user| {
        let global = &module.globals[user];
        let is_aliased = matches!(global.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_));
        for used in module.references(cx, user) {
            let is_frozen = is_symbol_frozen(user);
            tallies[used].add(Usage { calls: 0, is_address_taken: true, is_frozen, is_aliased });
        }
        let is_frozen = global.definition().is_some() && is_body_frozen(user);
        for (used, mentions) in overviews.mentioned_by(module, user) {
            let calls = if used == user { 0 } else { mentions.calls };
            let is_address_taken = mentions.takes_address;
            tallies[used].add(Usage { calls, is_address_taken, is_frozen, is_aliased: false });
        }
    });
    tallies.values().iter().map(Tally::total).collect()
}

/// A [`Usage`] that all threads add to.
#[derive(Default)]
struct Tally {
    calls: AtomicU32,
    is_address_taken: AtomicBool,
    is_frozen: AtomicBool,
    is_aliased: AtomicBool,
}

impl Tally {
    fn add(&self, usage: Usage) {
        let raise = |flag: &AtomicBool, is_true: bool| {
            if is_true {
                flag.store(true, Relaxed);
            }
        };
        if usage.calls > 0 {
            self.calls.fetch_add(usage.calls, Relaxed);
        }
        raise(&self.is_address_taken, usage.is_address_taken);
        raise(&self.is_frozen, usage.is_frozen);
        raise(&self.is_aliased, usage.is_aliased);
    }

    fn total(&self) -> Usage {
        Usage {
            calls: self.calls.load(Relaxed),
            is_address_taken: self.is_address_taken.load(Relaxed),
            is_frozen: self.is_frozen.load(Relaxed),
            is_aliased: self.is_aliased.load(Relaxed),
        }
    }
}
