//! Constant operands in a form that is the same in every function.

use pareir_ir::{
    Const, ConstKind, Context, Definition, Facts, Global, GlobalId, GlobalKind, Label, Module,
    Name, Table,
};
use rustc_hash::FxHashSet;

/// Two operands of a module are the same constant exactly if they have the same identity. Most
/// identities also survive an edit, which moves symbols and renumbers strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Named(Name),
    Numbered(u32),
    /// The first local constant that has this initializer.
    Holding(Const),
    /// An intrinsic that the module calls without declaring it.
    Undeclared(Facts),
    /// Any other constant, with symbols of the module in place of slots.
    Other(Const),
}

/// The identity of each symbol.
pub(super) struct Identities(Table<GlobalId, Identity>);

impl Identities {
    pub(super) fn new(cx: &Context, module: &Module) -> Self {
        let mut initializers = FxHashSet::default();
        let identity = |global: &Global| match (plain_initializer(cx, global), global.label) {
            (Some(initializer), _) if initializers.insert(initializer) => {
                Identity::Holding(initializer)
            }
            (_, Label::Name(name)) => Identity::Named(name),
            (_, Label::Number(number)) => Identity::Numbered(number),
        };
        Self(module.globals.values().map(identity).collect())
    }

    /// `constant` is an operand in `definition`.
    pub(super) fn of(&self, cx: &Context, definition: &Definition, constant: Const) -> Identity {
        let Definition { body, bindings } = definition;
        let ConstKind::Slot(slot) = cx[constant].kind else {
            return Identity::Other(bindings.in_module(cx, constant));
        };
        match bindings.global(slot) {
            Some(symbol) => self.0[symbol],
            None => Identity::Undeclared(body.global_slots()[slot]),
        }
    }
}

/// The initializer of a local constant, unless it could mention a symbol.
fn plain_initializer(cx: &Context, global: &Global) -> Option<Const> {
    let GlobalKind::Variable(variable) = &global.kind else { return None };
    let is_plain = |&initializer: &Const| matches!(cx[initializer].kind, ConstKind::Bytes(_));
    variable.initializer.filter(is_plain).filter(|_| variable.constant && global.linkage.is_local())
}
