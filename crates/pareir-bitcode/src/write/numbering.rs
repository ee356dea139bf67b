//! The number of everything that records name across the module.

use indexmap::IndexSet;
use pareir_ir::{
    Block, Const, ConstKind, Context, DebugKind, Facts, FactsData, Global, GlobalId, Label, Module,
    Name, SignatureData, Table, Type, UseListOrder,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::attributes::AttributeTable;
use super::constants::Pool;
use super::metadata::MetadataTable;
use super::survey::Needs;
use super::types::TypeTable;
use crate::llvm_version;

pub(super) type Set<T> = IndexSet<T, FxBuildHasher>;

#[inline]
pub(super) fn number_in<T: std::hash::Hash + Eq>(set: &Set<T>, item: &T) -> u64 {
    set.get_index_of(item).expect("the survey found it") as u64
}

pub(super) struct Numbers<'a> {
    pub(super) cx: &'a Context,
    pub(super) module: &'a Module,
    pub(super) version: Option<u32>,
    /// Declarations that the writer adds, because bitcode has no call without a declaration.
    missing_declarations: Vec<Global>,
    /// The number of each symbol, or `None` for an erased symbol.
    symbols: Table<GlobalId, Option<u64>>,
    pub(super) unbound: FxHashMap<Facts, u64>,
    pub(super) debug_intrinsics: FxHashMap<DebugKind, u64>,
    pub(super) taken_blocks: FxHashMap<(GlobalId, Label), Block>,
    pub(super) types: TypeTable,
    pub(super) attributes: AttributeTable,
    pub(super) constants: Pool,
    pub(super) metadata: MetadataTable,
    pub(super) metadata_kinds: Set<Name>,
    pub(super) bundle_tags: Set<Name>,
    pub(super) sync_scopes: Set<Name>,
}

impl<'a> Numbers<'a> {
    pub(super) fn new(cx: &'a Context, module: &'a Module, mut needs: Vec<Needs>) -> Self {
        let mut next = 0..;
        let symbols = module
            .globals
            .iter()
            .map(|(id, _)| if module.erased.contains(&id) { None } else { next.next() });
        let mut this = Self {
            cx,
            module,
            version: module.producer.and_then(|producer| llvm_version(&cx[producer])),
            missing_declarations: Vec::new(),
            symbols: symbols.collect(),
            unbound: FxHashMap::default(),
            debug_intrinsics: FxHashMap::default(),
            taken_blocks: needs.iter().flat_map(|batch| &batch.taken_blocks).copied().collect(),
            types: TypeTable::default(),
            attributes: AttributeTable::default(),
            constants: Pool::default(),
            metadata: MetadataTable::default(),
            metadata_kinds: Set::default(),
            bundle_tags: Set::default(),
            sync_scopes: [cx.name("singlethread"), cx.name("")].into_iter().collect(),
        };
        this.declare(&needs);

        let mut own = Needs::default();
        let mut constants = Vec::from_iter(this.module_use_lists().map(|order| order.subject));
        own.types.extend([Type::I32, Type::I64]);
        own.metadata.extend(module.named_metadata.iter().flat_map(|(_, nodes)| nodes));
        for global in this.globals() {
            own.types.extend([global.value_type, global.pointer_type]);
            own.metadata_kinds.extend(global.attachments.iter().map(|&(kind, _)| kind));
            own.metadata.extend(global.attachments.iter().map(|&(_, node)| node));
            constants.extend(global.constants());
        }
        let roots = [&own].into_iter().chain(&needs).flat_map(|batch| &batch.metadata);
        let number_attributes = || {
            let mut table = AttributeTable::default();
            this.globals().for_each(|global| table.add_symbol(cx, global));
            needs.iter().flat_map(|batch| &batch.calls).for_each(|&call| table.add_call(cx, call));
            table
        };
        let (metadata, attributes) =
            rayon::join(|| MetadataTable::new(cx, &module.nodes, roots), number_attributes);
        this.metadata = metadata;
        constants.extend(&this.metadata.constants);
        let mut pool = Pool::default();
        for constant in constants {
            own.constant(cx, constant);
            pool.add(&this, constant);
        }

        needs.insert(0, own);
        for needs in needs {
            this.metadata_kinds.extend(needs.metadata_kinds);
            this.sync_scopes.extend(needs.sync_scopes);
            needs.types.into_iter().for_each(|ty| this.types.add(cx, ty));
            for call in needs.calls {
                this.types.add(cx, cx[call].signature.ty);
                this.bundle_tags.extend(cx[call].bundles.iter().map(|bundle| bundle.tag));
            }
        }
        attributes.types(cx).for_each(|ty| this.types.add(cx, ty));
        pool.number_from(&this, this.globals().count() as u64);
        Self { constants: pool, attributes, ..this }
    }

    fn declare(&mut self, needs: &[Needs]) {
        let cx = self.cx;
        let module = self.module;
        let mut labels = None;
        let mut declared = Set::default();
        let mut number_of = |facts: &FactsData| {
            let name = facts.name.expect("an unbound slot has a name");
            let mut label = Label::Name(name);
            let known = labels.get_or_insert_with(|| module.labels()).get(&label);
            known.and_then(|&id| self.symbols[id]).unwrap_or_else(|| {
                // Text may call one intrinsic with several types. LLVM mends the suffix.
                if !declared.insert(name) {
                    let suffix = format!(".{}", self.missing_declarations.len());
                    label = Label::Name(cx.name([&cx[name], suffix.as_bytes()].concat()));
                }
                let declaration = facts.to_declaration(label);
                let own_symbols = module.globals.len() - module.erased.len();
                let number = own_symbols + self.missing_declarations.len();
                self.missing_declarations.push(declaration);
                number as u64
            })
        };
        for &facts in needs.iter().flat_map(|batch| &batch.unbound) {
            self.unbound.entry(facts).or_insert_with(|| number_of(&cx[facts]));
        }
        for &(kind, call) in needs.iter().flat_map(|batch| &batch.debug_intrinsics) {
            self.debug_intrinsics.entry(kind).or_insert_with(|| {
                let signature =
                    SignatureData::plain(cx, cx[call].signature.function_type(cx).clone());
                let pointer = cx[module.target].pointer_to(cx, signature.ty, 0);
                let name = cx.name(kind.intrinsic_name());
                number_of(&FactsData::declaration(cx, name, cx.intern(&signature), pointer))
            });
        }
    }

    /// The symbols to write, in the order of their numbers.
    pub(super) fn globals(&self) -> impl Iterator<Item = &Global> {
        self.module.symbols().map(|(_, global)| global).chain(&self.missing_declarations)
    }

    pub(super) fn module_use_lists(
        &self,
    ) -> impl Iterator<Item = &'a UseListOrder<Const>> + use<'a> {
        let module = self.module;
        module
            .use_list_orders
            .iter()
            .filter(move |_| module.producer.is_some())
            .map(|order| &order.directive)
    }

    #[inline]
    pub(super) fn symbol(&self, constant: Const) -> Option<u64> {
        let ConstKind::Global(id) = self.cx[constant].kind else { return None };
        self.symbols[id]
    }

    pub(super) fn symbol_number(&self, id: GlobalId) -> Option<u64> {
        self.symbols[id]
    }

    /// The number of a constant outside the functions.
    pub(super) fn value(&self, constant: Const) -> u64 {
        self.constants.number(self, constant)
    }

    #[inline]
    pub(super) fn ty(&self, ty: Type) -> u64 {
        self.types.number(ty)
    }
}
