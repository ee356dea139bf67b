//! A whole module.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use pareir_ir::{Context, GlobalId, GlobalSlot, Label};

use super::{Function, Symbol, Types};
use crate::query::{Input, Part, Tracker, World};

/// The module as the session now has it, optimized or not. It is cheap to copy.
///
/// ```
/// use pareir::view::Linkage;
///
/// let mut session = pareir::Session::new();
/// session.load("in.ll", b"
///     @handlers = internal constant [2 x ptr] [ptr @_ZN3app4stopEv, ptr null]
///     declare void @_ZN3app4stopEv()")?;
///
/// let table = session.module().symbol("handlers").unwrap();
/// assert_eq!(table.linkage(), Linkage::Internal);
/// let handlers = table.initializer().unwrap().symbols();
/// assert_eq!(handlers[0].demangled_name(), "app::stop()");
/// # Ok::<(), pareir::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Module<'s> {
    pub(crate) world: World<'s>,
    /// Present while a query or a pass is looking.
    pub(crate) tracker: Option<&'s Tracker<'s>>,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl<'s> Module<'s> {
    pub(crate) fn new(world: World<'s>) -> Self {
        Self { world, tracker: None, stays_on_its_thread: PhantomData }
    }

    pub(crate) fn tracked(world: World<'s>, tracker: &'s Tracker<'s>) -> Self {
        Self { tracker: Some(tracker), ..Self::new(world) }
    }

    /// Every function, variable, alias and ifunc, defined or not, in the module's order.
    ///
    /// An intrinsic can be called without being listed, as one that a built-in pass has brought in is.
    pub fn symbols(self) -> impl Iterator<Item = Symbol<'s>> {
        self.read(Input::SymbolList);
        self.world.module().symbols().map(move |(id, _)| self.symbol_at(id))
    }

    /// The symbol `@name`.
    pub fn symbol(self, name: &str) -> Option<Symbol<'s>> {
        let named = self.find(Label::Name(self.cx().name(name)));
        let numbered = || self.find(Label::Number(name.parse().ok()?));
        named.or_else(numbered).map(|id| self.symbol_at(id))
    }

    /// The functions that it defines, in the module's order.
    pub fn functions(self) -> impl Iterator<Item = Function<'s>> {
        self.read(Input::SymbolList);
        self.world.module().definitions().map(move |(id, _)| Function::new(self, id))
    }

    /// The function that is defined as `@name`.
    pub fn function(self, name: &str) -> Option<Function<'s>> {
        self.symbol(name)?.function()
    }

    /// Finds and makes types.
    pub fn types(self) -> Types<'s> {
        Types { module: self }
    }

    /// Its `source_filename`.
    pub fn source_file(self) -> Option<Cow<'s, str>> {
        self.read(Input::Header);
        Some(self.cx().text(self.world.module().source_filename?))
    }

    /// Its `target triple`.
    pub fn triple(self) -> Option<Cow<'s, str>> {
        Some(self.cx().text(self.cx()[self.world.module().target].triple_text?))
    }

    /// Its `target datalayout`.
    pub fn data_layout(self) -> Option<Cow<'s, str>> {
        Some(self.cx().text(self.cx()[self.world.module().target].layout_text?))
    }

    #[inline]
    pub(crate) fn cx(self) -> &'s Context {
        self.world.cx()
    }

    /// Tells the query that is running, if one is, that its answer depends on `input`.
    pub(crate) fn read(self, input: Input) {
        if let Some(tracker) = self.tracker {
            tracker.read(input);
        }
    }

    pub(crate) fn find(self, label: Label) -> Option<GlobalId> {
        self.read(Input::Of(label, Part::Symbol));
        self.world.find(label)
    }

    /// The symbol in a slot of the function `owner`, whose code must have been read.
    pub(super) fn symbol_in_slot(self, owner: GlobalId, slot: GlobalSlot) -> Symbol<'s> {
        let facts = self.world.body(owner).expect("a body has slots").global_slots()[slot];
        let bound = self.world.snapshot.definition(owner).bindings.global(slot);
        // A pass may have added the slot for a function that it knew by name alone.
        let id = bound.or_else(|| self.find(Label::Name(self.cx()[facts].name?)));
        Symbol::in_body(self, owner, id, facts)
    }

    pub(crate) fn is(self, other: Module<'_>) -> bool {
        std::ptr::eq(self.world.snapshot, other.world.snapshot)
    }
}

impl fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").finish_non_exhaustive()
    }
}
