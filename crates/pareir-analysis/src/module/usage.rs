//! How the rest of a module uses each symbol.

use pareir_ir::{Context, GlobalId, GlobalKind, Module, Table};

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
    is_symbol_frozen: impl Fn(GlobalId) -> bool,
    is_body_frozen: impl Fn(GlobalId) -> bool,
) -> Table<GlobalId, Usage> {
    let mut usage = Table::filled(module.globals.len(), Usage::default());
    for (user, global) in module.symbols() {
        let is_alias = matches!(global.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_));
        for used in module.references(cx, user) {
            usage[used].is_address_taken = true;
            usage[used].is_frozen |= is_symbol_frozen(user);
            usage[used].is_aliased |= is_alias;
        }
    }
    for (user, definition) in module.definitions() {
        let is_frozen = is_body_frozen(user);
        for (used, mentions) in overviews.of(user).symbols(&definition.bindings) {
            if used != user {
                usage[used].calls += mentions.calls;
            }
            usage[used].is_address_taken |= mentions.takes_address;
            usage[used].is_frozen |= is_frozen;
        }
    }
    usage
}
