//! Places the entries of named metadata and of `llvm.used`, which belong to the module as a whole.

use pareir_ir::{Const, Context, GlobalId, Metadata, Module, Name, Table};
use rustc_hash::FxHashSet;

use super::symbols::is_used_list;
use super::uses::{Reference, Uses, symbols_in_list};

pub(super) const FLAGS: &[u8] = b"llvm.module.flags";
pub(super) const UNITS: &[u8] = b"llvm.dbg.cu";

/// The flag that lists callers, callees and counts.
const CALL_COUNTS: &[u8] = b"CG Profile";

/// The behaviour of a flag whose values add up when modules are joined.
const APPEND: u64 = 5;

/// Named metadata with these prefixes says how to compile any function.
const NEEDED_EVERYWHERE: &[&[u8]] = &[
    b"llvm.errno.tbaa",
    b"llvm.named.register.",
    b"llvm.pseudo_probe_desc",
    b"opencl.",
    b"spirv.",
];

#[derive(Clone, Copy)]
pub(super) enum Record {
    /// An entry of the named metadata of this name.
    Named(Name, Metadata),
    /// An entry of `llvm.used` or `llvm.compiler.used`, and the symbol that it names.
    Used(Name, Const, GlobalId),
    /// An entry of the flag `CG Profile`, which comes first.
    CallCount(Metadata, Metadata),
}

#[derive(Default)]
pub(super) struct Records {
    everywhere: Vec<Record>,
    /// Each goes to the partition of its symbol, or to the first. [`Self::distribute`] empties it.
    once: Vec<(Option<GlobalId>, Record)>,
    by_partition: Vec<Vec<Record>>,
    mentioned: FxHashSet<GlobalId>,
}

pub(super) fn is_needed_everywhere(name: &[u8]) -> bool {
    NEEDED_EVERYWHERE.iter().any(|prefix| name.starts_with(prefix))
}

impl Records {
    /// An entry that mentions symbols goes with the first, which then uses the others.
    pub(super) fn new(cx: &Context, module: &Module, uses: &mut Table<GlobalId, Uses>) -> Self {
        let mut this = Self::default();
        for &(name, ref entries) in &module.named_metadata {
            for &entry in entries {
                let record = Record::Named(name, entry);
                match &cx[name] {
                    UNITS => {}
                    FLAGS => this.add_flag(cx, module, name, entry),
                    other if is_needed_everywhere(other) => this.everywhere.push(record),
                    _ => {
                        let symbols = symbols_in_list(cx, module, entry);
                        let owner = symbols.iter().find(|&&id| module.globals[id].is_definition());
                        if let Some(&owner) = owner {
                            uses[owner]
                                .references
                                .extend(symbols.iter().copied().map(Reference::to));
                        }
                        this.once.push((owner.copied(), record));
                        this.mentioned.extend(symbols);
                    }
                }
            }
        }
        for (_, list) in module.symbols().filter(|(_, global)| is_used_list(cx, global)) {
            let name = list.label.name().expect("a list is known by its name");
            for &entry in list.constants().flat_map(|entries| cx[entries].kind.parts()) {
                let mut symbols = Vec::new();
                cx.collect_symbols(entry, &mut symbols);
                if let Some(&symbol) = symbols.first() {
                    this.once.push((Some(symbol), Record::Used(name, entry, symbol)));
                    this.mentioned.insert(symbol);
                }
            }
        }
        this
    }

    fn add_flag(&mut self, cx: &Context, module: &Module, name: Name, flag: Metadata) {
        let operands = module.nodes.get(cx, flag).into_iter().flat_map(|node| node.operands());
        match *Vec::from_iter(operands) {
            [_, key, counts] if key.as_bytes(cx) == Some(CALL_COUNTS) => {
                for count in module.nodes.get(cx, counts).into_iter().flat_map(|all| all.operands())
                {
                    let caller = symbols_in_list(cx, module, count).first().copied();
                    self.once.push((caller, Record::CallCount(flag, count)));
                }
            }
            [behaviour, _, _] if behaviour.as_int(cx) == Some(APPEND) => {
                self.once.push((None, Record::Named(name, flag)));
            }
            _ => self.everywhere.push(Record::Named(name, flag)),
        }
    }

    /// Whether a record needs the symbol to be defined.
    pub(super) fn mentions(&self, id: GlobalId) -> bool {
        self.mentioned.contains(&id)
    }

    pub(super) fn distribute(&mut self, homes: &Table<GlobalId, Option<usize>>, count: usize) {
        self.by_partition = vec![Vec::new(); count];
        for (owner, record) in self.once.drain(..) {
            self.by_partition[owner.and_then(|owner| homes[owner]).unwrap_or(0)].push(record);
        }
    }

    pub(super) fn of_partition(&self, index: usize) -> impl Iterator<Item = Record> {
        self.everywhere.iter().chain(&self.by_partition[index]).copied()
    }
}
