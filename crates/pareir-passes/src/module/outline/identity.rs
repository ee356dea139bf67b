//! Constant operands in a form that is the same in every function.

use pareir_ir::{
    Const, ConstData, ConstKind, Context, Definition, Facts, Global, GlobalId, GlobalKind,
    GlobalSlot, Label, Module, Name, Table, Type,
};
use rustc_hash::FxHashSet;

/// Two operands of a module are the same constant exactly if they have the same identity.
/// Identities also survive an edit, which moves symbols and renumbers strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Named(Name),
    Numbered(u32),
    /// The first local constant that has this initializer.
    Holding(Const),
    /// An intrinsic that the module calls without declaring it.
    Undeclared(Facts),
    /// Any other constant, with a [stand-in](Self::stand_in) for each symbol in it.
    Other(Const),
}

impl Identity {
    /// `symbol` gives the identity of each part that is a symbol or a slot.
    fn of(cx: &Context, constant: Const, symbol: impl Fn(&ConstKind) -> Option<Self>) -> Self {
        let stand_in = &mut |part: &ConstData| Some(symbol(&part.kind)?.stand_in(cx, part.ty));
        let compound = || Self::Other(cx.map_constant(constant, stand_in));
        symbol(&cx[constant].kind).unwrap_or_else(compound)
    }

    /// `constant` is an operand of a body whose slots have the identities `slots`.
    pub(super) fn of_operand(
        cx: &Context,
        slots: &Table<GlobalSlot, Self>,
        constant: Const,
    ) -> Self {
        Self::of(cx, constant, |kind| match *kind {
            ConstKind::Slot(slot) => Some(slots[slot]),
            _ => None,
        })
    }

    /// A constant for this symbol alone, which no real code could have in the place of a `pointer`.
    fn stand_in(self, cx: &Context, pointer: Type) -> Const {
        let named = |name: Name| cx.constant(pointer, ConstKind::Bytes(cx[name].into()));
        match self {
            Self::Named(name) => named(name),
            Self::Undeclared(facts) => named(cx[facts].name.expect("an unbound slot has a name")),
            Self::Numbered(number) => cx.constant(pointer, ConstKind::Int(number.into())),
            Self::Holding(constant) | Self::Other(constant) => constant,
        }
    }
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

    pub(super) fn of_slots(&self, definition: &Definition) -> Table<GlobalSlot, Identity> {
        let Definition { body, bindings } = definition;
        let identity = |(slot, &facts): (GlobalSlot, &Facts)| match bindings.global(slot) {
            Some(symbol) => self.0[symbol],
            None => Identity::Undeclared(facts),
        };
        body.global_slots().iter().map(identity).collect()
    }

    /// `constant` belongs to no body.
    pub(super) fn of_constant(&self, cx: &Context, constant: Const) -> Identity {
        Identity::of(cx, constant, |kind| match *kind {
            ConstKind::Global(symbol) => Some(self.0[symbol]),
            _ => None,
        })
    }
}

/// The initializer of a local constant, unless it could mention a symbol.
fn plain_initializer(cx: &Context, global: &Global) -> Option<Const> {
    let GlobalKind::Variable(variable) = &global.kind else { return None };
    let is_plain = |&initializer: &Const| matches!(cx[initializer].kind, ConstKind::Bytes(_));
    variable.initializer.filter(is_plain).filter(|_| variable.constant && global.linkage.is_local())
}
