//! A whole module.

pub(crate) mod debug_schema;
pub(crate) mod dialect;
pub(crate) mod global;
pub(crate) mod location;
pub(crate) mod metadata;
mod symbols;

use std::sync::Arc;

use la_arena::Arena;
use rustc_hash::FxHashSet;

use crate::{
    AttrSet, Bindings, Body, BuildSettings, ComdatKind, Const, ConstKind, Context, Definition,
    Dialect, Facts, Global, GlobalId, Intrinsic, Label, Metadata, Name, Nodes, Target, TargetData,
    Type, UseListOrder, Value,
};

/// The symbols and metadata of one file of IR. A clone shares the bodies and metadata.
#[derive(Clone, Debug)]
pub struct Module {
    /// What wrote the bitcode that the module was read from; `None` if it was text.
    pub producer: Option<Name>,
    pub dialect: Dialect,
    pub source_filename: Option<Name>,
    pub target: Target,
    pub assembly: Vec<Assembly>,
    /// Named structs, in source order.
    pub types: Vec<Type>,
    pub comdats: Vec<(Name, ComdatKind)>,
    /// In source order, on which the meaning of use-list orders depends.
    pub globals: Arena<Global>,
    /// Symbols that nothing refers to and that are not written. They stay so that ids hold.
    pub erased: FxHashSet<GlobalId>,
    /// The attribute sets that have a number, as in `#3`. Others are written where they are used.
    pub attribute_groups: Vec<(u32, AttrSet)>,
    pub named_metadata: Vec<(Name, Vec<Metadata>)>,
    pub nodes: Arc<Nodes>,
    pub use_list_orders: Vec<ModuleUseListOrder>,
    /// The entries of a ThinLTO summary, as text. They hold only while the code is unchanged.
    pub summary: Vec<Name>,
}

/// Lines of `module asm` that are assembled with the same settings.
#[derive(Clone, Debug)]
pub struct Assembly {
    /// Each key, such as `target_features`, with its value. There are none before LLVM 23.
    pub properties: Vec<(Name, Name)>,
    pub lines: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct ModuleUseListOrder {
    /// How many symbols precede the directive, which covers only the uses seen by then.
    pub position: usize,
    /// The subject is a block of this function, and not the function itself.
    pub block: Option<Label>,
    pub directive: UseListOrder<Const>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Bitcode,
}

impl Module {
    pub fn new(target: Target) -> Self {
        Self {
            producer: None,
            dialect: Dialect::UpTo22,
            source_filename: None,
            target,
            assembly: Vec::new(),
            types: Vec::new(),
            comdats: Vec::new(),
            globals: Arena::new(),
            erased: FxHashSet::default(),
            attribute_groups: Vec::new(),
            named_metadata: Vec::new(),
            nodes: Arc::default(),
            use_list_orders: Vec::new(),
            summary: Vec::new(),
        }
    }

    pub fn definitions(&self) -> impl Iterator<Item = (GlobalId, &Definition)> {
        self.globals.iter().filter_map(|(id, global)| Some((id, global.definition()?)))
    }

    pub fn assembly_lines(&self) -> impl Iterator<Item = Name> {
        self.assembly.iter().flat_map(|assembly| &assembly.lines).copied()
    }

    pub fn append_assembly(&mut self, assembly: Assembly) {
        match self.assembly.last_mut() {
            Some(last) if last.properties == assembly.properties => {
                last.lines.extend(assembly.lines);
            }
            _ => self.assembly.push(assembly),
        }
    }

    pub fn format(&self) -> Format {
        if self.producer.is_some() { Format::Bitcode } else { Format::Text }
    }

    /// The entries of `llvm.module.flags`: each key with its value.
    pub fn flags<'a>(&'a self, cx: &'a Context) -> impl Iterator<Item = (&'a [u8], Metadata)> {
        let lists =
            self.named_metadata.iter().filter(|&&(name, _)| &cx[name] == b"llvm.module.flags");
        let flags = lists.flat_map(|(_, flags)| flags);
        flags.filter_map(|&flag| match *self.nodes.get(cx, flag)?.fields {
            [_, key, value] => Some((key.value.as_bytes(cx)?, value.value)),
            _ => None,
        })
    }

    /// Brings the target in line with the module's flags and producer, before bodies are read.
    pub fn note_build_settings(&mut self, cx: &Context) {
        let build = BuildSettings::of(cx, self);
        self.target = cx.intern(&TargetData { build, ..cx[self.target].clone() });
    }

    /// The use-list orders of a function that hold if it is written in `format`. LLVM's two readers build
    /// the same lists only for values whose uses are all in one function.
    pub fn use_list_orders_for<'a>(
        &self,
        Definition { body, bindings }: &'a Definition,
        format: Format,
    ) -> impl Iterator<Item = &'a UseListOrder<Value>> + use<'a> {
        let is_same_format = format == self.format();
        bindings.use_list_orders.iter().filter(move |order| match order.subject {
            Value::Inst(_) | Value::Param(_) => true,
            Value::Block(block) if body.block(block).address.is_none() => true,
            _ => is_same_format,
        })
    }

    /// Installs bodies that passes made from the present ones, with the declarations they need.
    pub fn install_bodies(&mut self, cx: &Context, bodies: Vec<(GlobalId, Arc<Body>)>) {
        let changed: Vec<GlobalId> = bodies.iter().map(|&(id, _)| id).collect();
        self.forget_stale_records(cx, &changed);
        let mut wanted = Vec::new();
        for (id, body) in bodies {
            let definition = self.globals[id].definition_mut().expect("only definitions change");
            wanted.extend(&body.global_slots().values()[definition.bindings.globals.len()..]);
            definition.body = body;
        }
        self.declare(cx, &wanted);
    }

    fn declare(&mut self, cx: &Context, wanted: &[Facts]) {
        if wanted.is_empty() {
            return;
        }
        let mut taken: FxHashSet<Label> = self.symbols().map(|(_, global)| global.label).collect();
        for facts in wanted.iter().map(|&facts| &cx[facts]) {
            if let Some(name) = facts.name
                && facts.signature().is_some()
                && taken.insert(Label::Name(name))
            {
                self.globals.alloc(facts.to_declaration(Label::Name(name)));
            }
        }
    }

    /// Drops the summary and the use-list orders that a change to these functions outdates.
    /// LLVM rejects a directive whose length is not the number of uses.
    pub fn forget_stale_records(&mut self, cx: &Context, changed: &[GlobalId]) {
        if changed.is_empty() {
            return;
        }
        self.summary.clear();
        let has_orders =
            |(_, definition): (_, &Definition)| !definition.bindings.use_list_orders.is_empty();
        if self.use_list_orders.is_empty() && !self.definitions().any(has_orders) {
            return;
        }

        let mut touched: FxHashSet<GlobalId> = changed.iter().copied().collect();
        for definition in changed.iter().filter_map(|&id| self.globals[id].definition()) {
            touched.extend(definition.bindings.globals.values().iter().flatten());
        }
        // Passes add calls to intrinsics, and uses of any constant that is not a symbol.
        touched.extend(self.globals.iter().filter_map(|(id, global)| {
            Intrinsic::from_name(&cx[global.label.name()?]).map(|_| id)
        }));
        let still_holds = |subject: Const, bindings: Option<&Bindings>| {
            let symbol = match cx[subject].kind {
                ConstKind::Global(id) => Some(id),
                ConstKind::Slot(slot) => bindings.and_then(|bindings| bindings.global(slot)),
                _ => None,
            };
            symbol.is_some_and(|id| !touched.contains(&id))
        };

        self.use_list_orders.retain(|order| still_holds(order.directive.subject, None));
        let changed: FxHashSet<GlobalId> = changed.iter().copied().collect();
        for (id, global) in self.globals.iter_mut() {
            let Some(definition) = global.definition_mut() else { continue };
            if definition.bindings.use_list_orders.is_empty() {
                continue;
            }
            let bindings = Arc::make_mut(&mut definition.bindings);
            let mut orders = std::mem::take(&mut bindings.use_list_orders);
            orders.retain(|order| match order.subject {
                _ if changed.contains(&id) => false,
                Value::Const(subject) => still_holds(subject, Some(bindings)),
                // An address-taken block is also used by `blockaddress` constants.
                Value::Block(block) => {
                    definition.body.block(block).address.is_none() || !touched.contains(&id)
                }
                _ => true,
            });
            bindings.use_list_orders = orders;
        }
    }
}
