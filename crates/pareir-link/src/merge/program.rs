//! The symbols that have been taken from the inputs so far.

use indexmap::IndexMap;
use pareir_ir::{
    ComdatKind, Const, ConstKind, Context, Function, Global, GlobalId, GlobalKind, Id, Linkage,
    Module, Name, SignatureData, Table, Target, Type, Variable, Visibility,
};
use rayon::prelude::{IntoParallelRefMutIterator, ParallelIterator};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Input;
use super::retype::Retyper;
use super::types::TypeMap;

/// A position in [`Program::symbols`]. A definition takes over the position of the one that it
/// beats, and so all of its users.
pub(crate) type SymbolId = usize;

pub(crate) struct Symbol {
    /// Still has the ids and types of `input`.
    pub(crate) global: Global,
    pub(crate) input: usize,
    /// An input and a position in it, which give the order of the merged module.
    pub(crate) place: (usize, usize),
    /// The comdat that the symbol goes with. For an alias, that of its target.
    pub(super) group: Option<Name>,
    /// What earlier inputs gave to an `appending` array.
    pub(super) earlier_parts: Vec<(usize, Const)>,
    pub(super) is_erased: bool,
}

pub(super) struct Comdat {
    pub(super) kind: ComdatKind,
    pub(super) input: usize,
    /// Some may have been replaced since; see [`Symbol::group`].
    pub(super) members: Vec<SymbolId>,
}

pub(crate) struct Program<'a> {
    pub(crate) cx: &'a Context,
    pub(super) types: &'a TypeMap,
    pub(super) retyper: Retyper<'a>,
    pub(super) input_names: Vec<String>,
    targets: Vec<Target>,
    pub(crate) symbols: Vec<Symbol>,
    /// The symbols that are not local.
    pub(super) by_name: FxHashMap<Name, SymbolId>,
    pub(super) comdats: IndexMap<Name, Comdat, FxBuildHasher>,
    /// For each input, what its symbols became.
    pub(crate) bound: Vec<Table<GlobalId, Option<SymbolId>>>,
    /// The local copies that an input's aliases have of targets that lost to other definitions.
    pub(super) copies: FxHashMap<(usize, GlobalId), SymbolId>,
    /// Names that no local may keep, beyond those in `by_name`.
    pub(crate) reserved: FxHashSet<Name>,
}

impl<'a> Program<'a> {
    pub(crate) fn new(cx: &'a Context, types: &'a TypeMap, inputs: &mut [Input]) -> Self {
        inputs.par_iter_mut().for_each(|Input { module, .. }| {
            let functions: Vec<GlobalId> = module.definitions().map(|(id, _)| id).collect();
            module.bind_new_slots(cx, &functions);
        });
        Self {
            cx,
            types,
            retyper: Retyper::new(cx, types),
            input_names: inputs.iter().map(|input| input.name.clone()).collect(),
            targets: inputs.iter().map(|input| input.module.target).collect(),
            symbols: Vec::new(),
            by_name: FxHashMap::default(),
            comdats: IndexMap::default(),
            bound: Vec::new(),
            copies: FxHashMap::default(),
            reserved: FxHashSet::default(),
        }
    }

    /// The symbol that has the name of `global`, unless either is local.
    pub(crate) fn rival(&self, global: &Global) -> Option<SymbolId> {
        self.by_name.get(&shared_name(global)?).copied()
    }

    /// Adds a symbol, in place of its rival if it has one.
    pub(super) fn put(&mut self, symbol: Symbol) -> SymbolId {
        let next = self.symbols.len();
        let id = match shared_name(&symbol.global).filter(|_| !symbol.is_erased) {
            Some(name) => *self.by_name.entry(name).or_insert(next),
            None => next,
        };
        match self.symbols.get_mut(id) {
            Some(rival) => *rival = symbol,
            None => self.symbols.push(symbol),
        }
        id
    }

    /// The bytes that a variable of `input` takes.
    pub(crate) fn size_of(&self, input: usize, ty: Type) -> u64 {
        self.targets[input].layout_of(self.cx, ty).map_or(0, |layout| layout.size)
    }

    pub(super) fn comdats_in_use(&self) -> Vec<(Name, ComdatKind)> {
        let used: FxHashSet<Name> =
            self.symbols.iter().filter_map(|symbol| symbol.global.comdat).collect();
        let comdats = self.comdats.iter().map(|(&name, comdat)| (name, comdat.kind));
        comdats.filter(|(name, _)| used.contains(name)).collect()
    }

    /// Puts the symbols in their final order, so that a [`SymbolId`] is the merged module's id.
    pub(super) fn sort(&mut self) {
        let key = |symbol: &Symbol| {
            let section = match symbol.global.kind {
                GlobalKind::Variable(_) => 0,
                GlobalKind::Alias(_) => 1,
                GlobalKind::IFunc(_) => 2,
                GlobalKind::Function(_) => 3,
            };
            (section, symbol.place)
        };
        let mut order: Vec<SymbolId> = (0..self.symbols.len()).collect();
        order.sort_by_cached_key(|&id| key(&self.symbols[id]));
        self.symbols.sort_by_cached_key(key);

        let mut new_ids = vec![0; order.len()];
        for (new, old) in order.into_iter().enumerate() {
            new_ids[old] = new;
        }
        let bound = self.bound.iter_mut().flat_map(|table| table.values_mut()).flatten();
        for id in bound.chain(self.by_name.values_mut()).chain(self.copies.values_mut()) {
            *id = new_ids[*id];
        }
        self.comdats.clear();
    }
}

impl Symbol {
    pub(super) fn new(input: usize, id: GlobalId, global: Global) -> Self {
        Self {
            global,
            input,
            place: (input, id.index()),
            group: None,
            earlier_parts: Vec::new(),
            is_erased: false,
        }
    }
}

/// The name by which other inputs can reach the symbol.
pub(crate) fn shared_name(global: &Global) -> Option<Name> {
    global.label.name().filter(|_| !global.linkage.is_local())
}

/// Whether an object file would define the symbol.
pub fn is_emitted(global: &Global) -> bool {
    global.is_definition() && global.linkage != Linkage::AvailableExternally
}

pub(crate) fn narrower(first: Visibility, second: Visibility) -> Visibility {
    match (first, second) {
        (Visibility::Hidden, _) | (_, Visibility::Default) => first,
        _ => second,
    }
}

/// The symbol that a constant is an address in, behind casts and offsets.
pub(crate) fn base_symbol(cx: &Context, constant: Const) -> Option<GlobalId> {
    match &cx[constant].kind {
        ConstKind::Global(id) => Some(*id),
        ConstKind::Expr(expr) => expr.operands.iter().find_map(|&part| base_symbol(cx, part)),
        _ => None,
    }
}

/// For each symbol, the function or variable that it is or that it is an alias of.
pub(crate) fn objects(cx: &Context, module: &Module) -> Table<GlobalId, GlobalId> {
    let target = |(id, global): (GlobalId, &Global)| match global.kind {
        GlobalKind::Alias(target) => base_symbol(cx, target).unwrap_or(id),
        _ => id,
    };
    let mut objects: Table<GlobalId, GlobalId> = module.globals.iter().map(target).collect();
    // Each round halves every chain of aliases. The limit ends the loop on a cycle.
    for _ in 0..u32::BITS {
        let next: Table<_, _> = objects.values().iter().map(|&id| objects[id]).collect();
        if next == objects {
            break;
        }
        objects = next;
    }
    objects
}

/// The comdat of each symbol. An alias goes with its target's.
pub(crate) fn groups(cx: &Context, module: &Module) -> Table<GlobalId, Option<Name>> {
    objects(cx, module).values().iter().map(|&object| module.globals[object].comdat).collect()
}

/// What is left of a symbol without its definition.
pub(super) fn declaration_of(cx: &Context, global: &Global) -> Global {
    if !global.is_definition() {
        return global.clone();
    }
    let mut declaration = Global { linkage: Linkage::External, comdat: None, ..global.clone() };
    declaration.kind = match (&global.kind, cx.function_type(global.value_type)) {
        (GlobalKind::Variable(variable), _) => {
            GlobalKind::Variable(Variable { initializer: None, ..variable.clone() })
        }
        (GlobalKind::Function(function), _) => {
            declaration.attachments = Box::default();
            GlobalKind::Function(Function {
                gc: function.gc,
                ..Function::declaration(function.signature)
            })
        }
        (_, Some(ty)) => {
            declaration.attachments = Box::default();
            let signature = cx.intern(&SignatureData::plain(cx, ty.clone()));
            GlobalKind::Function(Function::declaration(signature))
        }
        (_, None) => GlobalKind::Variable(Variable::plain(None)),
    };
    declaration
}
