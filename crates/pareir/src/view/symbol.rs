//! Functions, variables, aliases and ifuncs.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};

use pareir_ir::{self as ir, Facts, FactsData, FactsKind, Global, GlobalId, GlobalKind, Label};
use rustc_hash::FxHashSet;

use super::{Attributes, Constant, Function, Linkage, Location, Module, Type, Visibility};
use crate::query::{Input, Part};

/// Something that has a name in the whole module. It displays as `@name`, is cheap to copy, and can
/// be the key of a map.
#[derive(Clone, Copy)]
pub struct Symbol<'s> {
    pub(crate) module: Module<'s>,
    /// `None` for a function that is called without a declaration, as intrinsics can be.
    pub(crate) id: Option<GlobalId>,
    /// The function in whose body it was found, and what that body knows about it. A query that
    /// looks no further depends on nothing else.
    found_in: Option<(GlobalId, Facts)>,
}

/// What a [`Symbol`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SymbolKind {
    /// A `define` or a `declare`.
    Function,
    /// A `global` or a `constant`.
    Variable,
    /// Another name for an address.
    Alias,
    /// A function that a resolver chooses when the program is loaded.
    IFunc,
}

impl<'s> Module<'s> {
    pub(crate) fn symbol_at(self, id: GlobalId) -> Symbol<'s> {
        Symbol { module: self, id: Some(id), found_in: None }
    }
}

impl<'s> Symbol<'s> {
    pub(super) fn in_body(
        module: Module<'s>,
        function: GlobalId,
        id: Option<GlobalId>,
        facts: Facts,
    ) -> Self {
        Self { module, id, found_in: Some((function, facts)) }
    }

    /// Without the `@`. Bytes that are not UTF-8 are replaced.
    pub fn name(self) -> Cow<'s, str> {
        self.label().text(self.module.cx())
    }

    /// The name as C++ or Rust source has it, without a hash. Any other name stays as it is.
    pub fn demangled_name(self) -> String {
        pareir_origins::demangle(&self.name())
    }

    /// What it is.
    pub fn kind(self) -> SymbolKind {
        match self.facts().kind {
            FactsKind::Function { .. } => SymbolKind::Function,
            FactsKind::Variable { .. } => SymbolKind::Variable,
            FactsKind::Alias => match self.global().map(|global| &global.kind) {
                Some(GlobalKind::IFunc(_)) => SymbolKind::IFunc,
                _ => SymbolKind::Alias,
            },
        }
    }

    /// Whether this module has its code or its data, and does not just declare it.
    pub fn is_definition(self) -> bool {
        self.facts().is_definition
    }

    /// Whether it is one of LLVM's `llvm.*` functions.
    pub fn is_intrinsic(self) -> bool {
        self.facts().intrinsic().is_some()
    }

    /// Whether it is a variable that nothing may write to.
    pub fn is_constant(self) -> bool {
        self.facts().kind == FactsKind::Variable { constant: true }
    }

    /// Whether each thread has its own.
    pub fn is_thread_local(self) -> bool {
        self.facts().thread_local
    }

    /// Whether it is `unnamed_addr`, and so may share its address with an equal symbol.
    pub fn is_address_unnamed(self) -> bool {
        self.global().is_some_and(|global| global.unnamed_addr == Some(ir::UnnamedAddr::Global))
    }

    /// How the linker treats it.
    pub fn linkage(self) -> Linkage {
        Linkage::of(self.facts().linkage)
    }

    /// Whether other shared objects can see it.
    pub fn visibility(self) -> Visibility {
        Visibility::of(self.facts().visibility)
    }

    /// The section that it asks for.
    pub fn section(self) -> Option<Cow<'s, str>> {
        Some(self.module.cx().text(self.global()?.section?))
    }

    /// The name of the comdat that it is in.
    pub fn comdat(self) -> Option<Cow<'s, str>> {
        Some(self.module.cx().text(self.global()?.comdat?))
    }

    /// In bytes, if it states one.
    pub fn alignment(self) -> Option<u64> {
        self.facts().align.map(ir::Align::bytes)
    }

    /// The type of a variable's content, or that of a function.
    pub fn value_type(self) -> Type<'s> {
        Type::new(self.module, self.facts().value_type)
    }

    /// Those of a function itself. Other symbols have none.
    pub fn attributes(self) -> Attributes<'s> {
        Attributes::new(self.module, self.signature().map(|signature| signature.function))
    }

    /// Those of a function's result.
    pub fn result_attributes(self) -> Attributes<'s> {
        Attributes::new(self.module, self.signature().map(|signature| signature.result))
    }

    /// Those of a function's parameter. There are none past the last.
    pub fn parameter_attributes(self, position: usize) -> Attributes<'s> {
        let set = self.signature().and_then(|signature| signature.params.get(position).copied());
        Attributes::new(self.module, set)
    }

    /// A function's calling convention, by LLVM's number: 0 is C's, and 8 is `fastcc`.
    pub fn calling_convention(self) -> Option<u32> {
        Some(self.signature()?.convention.0.into())
    }

    /// Its code, if it is a defined function.
    pub fn function(self) -> Option<Function<'s>> {
        Some(Function::new(self.module, self.defined_function()?))
    }

    /// The module that it is in.
    pub fn module(self) -> Module<'s> {
        self.module
    }

    /// The first content of a defined variable.
    pub fn initializer(self) -> Option<Constant<'s>> {
        let GlobalKind::Variable(variable) = &self.global()?.kind else { return None };
        variable.initializer.map(|constant| Constant::new(self.module, constant))
    }

    /// The address that an alias names, or the resolver of an ifunc.
    pub fn aliasee(self) -> Option<Constant<'s>> {
        match self.global()?.kind {
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                Some(Constant::new(self.module, target))
            }
            _ => None,
        }
    }

    /// The symbol that a chain of aliases leads to. Any other symbol leads to itself.
    pub fn resolved(self) -> Self {
        let mut seen = FxHashSet::default();
        let mut symbol = self;
        while symbol.kind() == SymbolKind::Alias
            && seen.insert(symbol.id)
            && let Some(target) = symbol.aliasee().and_then(Constant::symbol)
        {
            symbol = target;
        }
        symbol
    }

    /// The routine that unwinds a function.
    pub fn personality(self) -> Option<Constant<'s>> {
        Some(Constant::new(self.module, self.global()?.function()?.personality?))
    }

    /// Where the source defines it, if the module has debug information.
    pub fn location(self) -> Option<Location<'s>> {
        let global = self.module.world.global(self.id?);
        self.module.read(Input::Of(self.label(), Part::Lines));
        Location::of_definition(self.module, global.attachment(self.module.cx(), b"dbg")?)
    }

    /// The same, for as long as `module` lasts. One that was found through an instruction borrows
    /// the view of its function.
    ///
    /// # Panics
    ///
    /// If it is of another module.
    #[track_caller]
    pub fn in_module<'m>(self, module: Module<'m>) -> Symbol<'m> {
        assert!(self.module.is(module), "`{self}` is of another module");
        Symbol { module, id: self.id, found_in: self.found_in }
    }

    pub(crate) fn label(self) -> Label {
        let world = self.module.world;
        if let Some((function, facts)) = self.found_in {
            match world.cx()[facts].name {
                Some(name) => return Label::Name(name),
                None => self.module.read(Input::Of(world.global(function).label, Part::Slots)),
            }
        }
        world.global(self.id.expect("only a named function needs no declaration")).label
    }

    pub(super) fn defined_function(self) -> Option<GlobalId> {
        let facts = self.facts();
        self.id.filter(|_| facts.is_definition && facts.signature().is_some())
    }

    pub(super) fn global(self) -> Option<&'s Global> {
        let id = self.id?;
        self.module.read(Input::Of(self.label(), Part::Symbol));
        Some(self.module.world.global(id))
    }

    fn facts(self) -> &'s FactsData {
        let cx = self.module.cx();
        let of_module = || self.global().expect("it was found in the module").facts(cx);
        &cx[self.found_in.map_or_else(of_module, |(_, facts)| facts)]
    }

    fn signature(self) -> Option<&'s ir::SignatureData> {
        Some(&self.module.cx()[self.facts().signature()?])
    }
}

impl PartialEq for Symbol<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.module.is(other.module) && self.label() == other.label()
    }
}

impl Eq for Symbol<'_> {}

impl Hash for Symbol<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Display for Symbol<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("@{}", self.name()))
    }
}

impl fmt::Debug for Symbol<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
