//! Builds one partition.

use std::sync::Arc;

use indexmap::IndexMap;
use pareir_ir::{
    Bindings, ComdatKind, Const, ConstKind, Context, Global, GlobalId, GlobalKind, Id, Label,
    Linkage, Metadata, Module, Name, Node, NodeKind, Type, Variable,
};
use rustc_hash::FxBuildHasher;

use super::metadata::{Members, MetadataCopier, copy_constant};
use super::records::{FLAGS, Record, UNITS};
use super::sharing::Access;
use super::symbols::{
    declaration_of, drop_must_progress, mark_as_programs_own, used_list, variable_of,
};
use super::uses::symbols_in_list;
use super::{Layout, Partition, Purpose, wasm};

const SOURCE_FILENAME: &str = "pareir";

type Lists<Entry> = IndexMap<Name, Vec<Entry>, FxBuildHasher>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Definition,
    Copy,
    Declaration,
}

pub(super) fn extract(cx: &Context, program: &Module, layout: &Layout, index: usize) -> Module {
    let partition = &layout.partitions[index];
    let members = members(cx, program, layout, index);
    let module = Module {
        producer: program.producer,
        dialect: program.dialect,
        source_filename: Some(cx.name(SOURCE_FILENAME)),
        assembly: if index == 0 { program.assembly.clone() } else { Vec::new() },
        ..Module::new(program.target)
    };
    let metadata = MetadataCopier::new(cx, program, &members, &layout.units);
    let mut builder = Builder { cx, program, layout, members: &members, metadata, module };
    builder.add_members(partition);
    builder.add_aliases(partition);
    builder.add_comdats();
    builder.finish(index)
}

/// The definitions, then the copies, then what either needs declared.
fn members(cx: &Context, program: &Module, layout: &Layout, index: usize) -> Members {
    let Partition { definitions, copies, .. } = &layout.partitions[index];
    let defined = definitions.iter().chain(copies).copied();
    let mut members = Members::from_iter(defined.clone());
    members.extend(defined.flat_map(|user| layout.uses[user].symbols()));
    for record in layout.records.of_partition(index) {
        match record {
            Record::Used(_, _, symbol) => _ = members.insert(symbol),
            Record::Named(_, entry) => {
                let mentioned = symbols_in_list(cx, program, entry).into_iter();
                members.extend(mentioned.filter(|&id| !program.globals[id].is_definition()));
            }
            Record::CallCount(..) => {}
        }
    }
    members
}

struct Builder<'a> {
    cx: &'a Context,
    program: &'a Module,
    layout: &'a Layout,
    members: &'a Members,
    metadata: MetadataCopier<'a>,
    module: Module,
}

impl Builder<'_> {
    fn add_members(&mut self, partition: &Partition) {
        let definitions = std::iter::repeat_n(Role::Definition, partition.definitions.len());
        let copies = std::iter::repeat_n(Role::Copy, partition.copies.len());
        let roles = definitions.chain(copies).chain(std::iter::repeat(Role::Declaration));
        for (&id, role) in self.members.iter().zip(roles) {
            let global = self.symbol(id, role);
            let global = self.renumber(id, global);
            self.module.globals.alloc(global);
        }
        let kind = GlobalKind::Variable(Variable::plain(None));
        let absent =
            self.module.globals.alloc(Global::new(Label::Number(0), Type::I8, Type::PTR, kind));
        self.module.erased.insert(absent);
    }

    /// An erased symbol, to which the slots are bound that only debug information uses, or nothing.
    fn absent(&self) -> GlobalId {
        GlobalId::from_index(self.members.len())
    }

    /// The symbol as this partition has it, still in the program's ids.
    fn symbol(&self, id: GlobalId, role: Role) -> Global {
        let cx = self.cx;
        let original = &self.program.globals[id];
        let sharing = &self.layout.sharing;
        let is_declared = role == Role::Declaration && original.is_definition();
        let mut global =
            if is_declared { declaration_of(cx, self.program, id) } else { original.clone() };
        if !original.is_definition() {
            drop_must_progress(cx, &mut global);
        } else if is_declared && self.layout.purpose == Purpose::Optimize {
            mark_as_programs_own(cx, &mut global);
        }
        if role == Role::Copy && self.layout.homes[id].is_some() {
            global.linkage = Linkage::AvailableExternally;
            global.comdat = None;
            global.dll_storage = None;
            if variable_of(&global).is_some() {
                global.attachments = Box::default();
            }
        }
        match role {
            Role::Definition => sharing.adapt_definition(cx, id, &mut global),
            Role::Copy | Role::Declaration => sharing.expose(cx, id, &mut global),
        }
        global
    }

    /// Gives `global` this partition's ids for symbols and metadata.
    fn renumber(&mut self, id: GlobalId, mut global: Global) -> Global {
        let cx = self.cx;
        for (unit, entry) in self.layout.units.of_variable(cx, &global) {
            self.metadata.list_in_unit(unit, entry);
        }
        for constant in global.constants_mut() {
            *constant = self.constant(*constant);
        }
        let kept = global.attachments.iter().filter(|&&(kind, _)| &cx[kind] != b"srcloc");
        global.attachments = kept.map(|&(kind, node)| (kind, self.metadata.copy(node))).collect();
        if let Some(definition) = global.definition_mut() {
            definition.bindings = Arc::new(self.bindings(id, &definition.bindings));
        }
        global
    }

    fn constant(&self, constant: Const) -> Const {
        copy_constant(self.cx, self.members, constant).expect("all that is used is a member")
    }

    fn bindings(&mut self, function: GlobalId, old: &Bindings) -> Bindings {
        let cx = self.cx;
        let member =
            |id| self.members.get_index_of(&id).map_or(self.absent(), GlobalId::from_index);
        let globals = old.globals.values().iter().map(|symbol| symbol.map(member)).collect();

        // `!srcloc` is an offset in the source file, which any edit above it shifts. Zero is none.
        let mut metadata = old.metadata.clone();
        for &slot in &self.layout.uses[function].source_offsets {
            let nowhere = [Metadata::Const(cx.int(Type::I64, 0))];
            metadata[slot] =
                Metadata::Inline(cx.intern(&Node::positional(NodeKind::Tuple, nowhere)));
        }
        for node in metadata.values_mut() {
            *node = match (*node, self.metadata.copy(*node)) {
                (Metadata::Const(lost), Metadata::Null) => Metadata::Const(cx.poison(cx[lost].ty)),
                (_, copy) => copy,
            };
        }
        Bindings { globals, metadata, use_list_orders: Vec::new() }
    }

    fn add_aliases(&mut self, partition: &Partition) {
        let cx = self.cx;
        for (position, &id) in partition.definitions.iter().enumerate() {
            if self.layout.sharing.access[id] == Access::Aliased {
                let Global { label, value_type, pointer_type, thread_local, unnamed_addr, .. } =
                    self.program.globals[id];
                let target =
                    cx.constant(pointer_type, ConstKind::Global(GlobalId::from_index(position)));
                let plain = Global::new(label, value_type, pointer_type, GlobalKind::Alias(target));
                let mut alias = Global { thread_local, unnamed_addr, ..plain };
                self.layout.sharing.expose(cx, id, &mut alias);
                self.module.globals.alloc(alias);
            }
        }
    }

    fn add_comdats(&mut self) {
        let names = self.module.globals.values().filter_map(|global| global.comdat);
        let with_kind = |name| (name, self.layout.comdats[&name]);
        let comdats: IndexMap<Name, ComdatKind, FxBuildHasher> = names.map(with_kind).collect();
        self.module.comdats = comdats.into_iter().collect();
    }

    fn finish(mut self, index: usize) -> Module {
        let cx = self.cx;
        let (mut named, mut used) = self.copy_records(index);
        for &(unit, entry) in self.layout.units.of_partition(index) {
            self.metadata.list_in_unit(unit, entry);
        }
        let Self { mut module, metadata, layout, .. } = self;
        for carrier in
            wasm::add_carriers(cx, &mut module, &layout.processors, &layout.sharing.suffix)
        {
            used.entry(cx.name("llvm.compiler.used")).or_default().push(carrier);
        }
        for (name, entries) in used {
            module.globals.alloc(used_list(cx, &module, name, entries));
        }
        let (nodes, units) = metadata.finish();
        if !units.is_empty() {
            named.insert(cx.name(UNITS), units);
        }
        Module { nodes: Arc::new(nodes), named_metadata: named.into_iter().collect(), ..module }
    }

    /// The named metadata, and the lists of used symbols.
    fn copy_records(&mut self, index: usize) -> (Lists<Metadata>, Lists<Const>) {
        let cx = self.cx;
        let mut named = Lists::<Metadata>::default();
        let mut used = Lists::<Const>::default();
        let mut count_flag = None;
        let mut counts = Vec::new();
        for record in self.layout.records.of_partition(index) {
            match record {
                Record::Named(name, entry) => {
                    named.entry(name).or_default().push(self.metadata.copy(entry))
                }
                Record::Used(name, entry, _) => {
                    used.entry(name).or_default().push(self.constant(entry))
                }
                Record::CallCount(flag, count) => {
                    count_flag = self.program.nodes.get(cx, flag);
                    counts.push(count);
                }
            }
        }
        if let Some(flag) = count_flag {
            let counts = Metadata::Inline(cx.intern(&Node::positional(NodeKind::Tuple, counts)));
            let flag = self.metadata.copy_list(flag.operands().take(2).chain([counts]));
            named.entry(cx.name(FLAGS)).or_default().push(flag);
        }
        (named, used)
    }
}
