//! A defined function, and the way to its analyses.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::fmt;
use std::sync::Arc;

use pareir_analysis::CostModel;
use pareir_db::{self as db, Database, Version};
use pareir_ir::{self as ir, Bindings, Body, Context, GlobalId, MdSlot, Metadata, Table};
use pareir_text::FunctionPrinter;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    Block, Call, Cfg, Dominators, GepClasses, Instruction, Loops, Module, PostDominators, Region,
    ScalarEvolution, Symbol, Value,
};
use crate::query::{Input, Part};

type Users = FxHashMap<ir::Value, SmallVec<[ir::Inst; 4]>>;

/// A defined function as the session now has it, optimized or not. It displays as its definition.
///
/// A view stays on its thread; to work in parallel, ask a [`Query`](crate::Query), or share the
/// session and make views on each thread.
pub struct Function<'s> {
    pub(crate) module: Module<'s>,
    pub(crate) id: GlobalId,
    pub(crate) body: &'s Arc<Body>,
    pub(crate) bindings: &'s Bindings,
    /// A bit for each [`Part`] whose reading has been recorded.
    parts_read: Cell<u8>,
    numbering: OnceCell<ir::Numbering>,
    /// That of all slots, if passes have added any.
    derived_metadata: OnceCell<Table<MdSlot, Metadata>>,
    users: OnceCell<Users>,
}

impl<'s> Function<'s> {
    /// `id` is a defined function.
    pub(crate) fn new(module: Module<'s>, id: GlobalId) -> Self {
        let body = module.world.body(id).expect("the symbol is a defined function");
        let bindings = &module.world.snapshot.definition(id).bindings;
        let function = Self {
            module,
            id,
            body,
            bindings,
            parts_read: Cell::default(),
            numbering: OnceCell::default(),
            derived_metadata: OnceCell::default(),
            users: OnceCell::default(),
        };
        function.read(Part::Code);
        function
    }

    /// The module that it is in.
    pub fn module(&self) -> Module<'s> {
        self.module
    }

    /// Its linkage, type, attributes and so on.
    pub fn symbol(&self) -> Symbol<'s> {
        Symbol::in_body(self.module, self.id, Some(self.id), self.body.facts)
    }

    /// Without the `@`. Bytes that are not UTF-8 are replaced.
    pub fn name(&self) -> Cow<'s, str> {
        self.label().text(self.cx())
    }

    /// The parameters, in order.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = Value<'_>> {
        (0..self.body.params().len() as u32).map(|index| self.value(ir::Value::Param(index)))
    }

    /// The block at which the function starts.
    pub fn entry(&self) -> Block<'_> {
        self.block(self.body.entry())
    }

    /// In the order of the text, unreachable ones included.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block<'_>> + ExactSizeIterator {
        self.body.blocks().map(|block| self.block(block))
    }

    /// In the order of the text, debug records included.
    pub fn instructions(
        &self,
    ) -> impl DoubleEndedIterator<Item = Instruction<'_>> + ExactSizeIterator {
        self.body.all_insts().map(|inst| self.instruction(inst))
    }

    /// Its `call`s, `invoke`s and `callbr`s, in the order of the text.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = Call<'_>> {
        self.instructions().filter_map(Instruction::call)
    }

    /// The control-flow graph.
    pub fn cfg(&self) -> Cfg<'_> {
        let graph = self.query(|db, version| db::cfg(db, version).graph(db).clone());
        Cfg { function: self, graph }
    }

    /// The dominator tree.
    pub fn dominators(&self) -> Dominators<'_> {
        Dominators { function: self, tree: self.query_shape(db::dominators) }
    }

    /// The post-dominator tree.
    pub fn post_dominators(&self) -> PostDominators<'_> {
        PostDominators { function: self, tree: self.query_shape(db::post_dominators) }
    }

    /// The natural loops.
    pub fn loops(&self) -> Loops<'_> {
        Loops { function: self, loops: self.query_shape(db::loops) }
    }

    /// The recurrences and trip counts of the loops.
    pub fn scalar_evolution(&self) -> ScalarEvolution<'_> {
        let known = self.query(|db, version| (**db::scalar_evolution(db, version)).clone());
        ScalarEvolution::new(self, known)
    }

    /// The addresses that the function's `getelementptr`s compute, with equal ones grouped.
    pub fn gep_classes(&self) -> GepClasses<'_> {
        let classes = self.query(|db, version| db::gep_classes(db, version).clone());
        GepClasses { function: self, classes }
    }

    /// The stretches of code that `outline` may take regions from, in the order of the text.
    pub fn regions(&self) -> impl ExactSizeIterator<Item = Region<'_>> {
        let candidates = self.query(|db, version| db::region_candidates(db, version).clone());
        let regions =
            candidates.longest_regions().map(|candidate| Region::new(self, &candidates, candidate));
        Vec::from_iter(regions).into_iter()
    }

    /// An estimate of the bytes that its machine code and its unwind tables take. It is 0 for an
    /// `available_externally` function, which is not emitted.
    pub fn estimated_bytes(&self) -> u64 {
        if self.cx()[self.body.facts].linkage == ir::Linkage::AvailableExternally {
            return 0;
        }
        CostModel::for_target(self.cx(), self.body.target).function(self.cx(), self.body).into()
    }

    /// Puts a question about the body to the database.
    pub(super) fn query<Answer>(
        &self,
        ask: impl for<'db> FnOnce(&'db Database, Version<'db>) -> Answer,
    ) -> Answer {
        let engine = self.module.world.engine;
        let db = engine.database();
        let answer = ask(&db, Version::new(&db, self.body));
        engine.work().record(self.label(), db.take_executions());
        answer
    }

    /// Tells the query that is running, if one is, that its answer depends on `part`.
    #[inline]
    pub(crate) fn read(&self, part: Part) {
        let bit = 1 << part as u8;
        if let Some(tracker) = self.module.tracker
            && self.parts_read.replace(self.parts_read.get() | bit) & bit == 0
        {
            tracker.read(Input::Of(self.label(), part));
        }
    }

    /// For values, which hold no numbers of metadata or of attribute groups.
    pub(crate) fn printer(&self) -> FunctionPrinter<'_> {
        self.read(Part::Slots);
        let cx = self.cx();
        let snapshot = self.module.world.snapshot;
        let numbering = self.numbering.get_or_init(|| self.body.numbering());
        let module = &snapshot.module;
        let scope = snapshot.scope(cx);
        let metadata = self.metadata();
        FunctionPrinter::prepared(cx, module, scope, self.id, self.body, numbering, metadata)
    }

    /// Takes no time for the function's own values, which a constant cannot name.
    pub(super) fn constant_text(self, constant: ir::Const) -> String {
        self.numbering.get_or_init(ir::Numbering::default);
        self.derived_metadata.get_or_init(Table::default);
        self.printer().value(ir::Value::Const(constant))
    }

    /// For anything.
    pub(super) fn full_printer(&self) -> FunctionPrinter<'_> {
        self.read(Part::Text);
        self.printer()
    }

    pub(super) fn metadata(&self) -> &Table<MdSlot, Metadata> {
        if self.bindings.metadata.len() == self.body.metadata_slots().len() {
            return &self.bindings.metadata;
        }
        let nodes = &self.module.world.module().nodes;
        let resolve = || self.bindings.resolve_metadata(self.cx(), nodes, self.body).into_owned();
        self.derived_metadata.get_or_init(resolve)
    }

    pub(super) fn users_of(&self, value: ir::Value) -> &[ir::Inst] {
        let users = self.users.get_or_init(|| {
            let mut users = Users::default();
            for user in self.body.all_insts().filter(|&inst| !self.body.inst(inst).op.is_debug()) {
                for &operand in self.body.operands(user) {
                    let list = users.entry(operand).or_default();
                    list.extend((list.last() != Some(&user)).then_some(user));
                }
            }
            users
        });
        users.get(&value).map_or(&[], |list| list)
    }

    pub(crate) fn label(&self) -> ir::Label {
        self.module.world.global(self.id).label
    }

    fn query_shape<Answer: Clone>(
        &self,
        query: for<'db> fn(&'db dyn db::Db, db::Shape<'db>) -> &'db Answer,
    ) -> Answer {
        self.query(|db, version| query(db, db::cfg(db, version)).clone())
    }

    #[inline]
    pub(crate) fn cx(&self) -> &'s Context {
        self.module.world.cx()
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        self.module.is(other.module) && self.id == other.id
    }

    #[inline]
    pub(super) fn block(&self, id: ir::Block) -> Block<'_> {
        Block { function: self, id }
    }

    #[inline]
    pub(super) fn each_block<'f>(
        &'f self,
        ids: &[ir::Block],
    ) -> impl ExactSizeIterator<Item = Block<'f>> {
        ids.iter().map(|&id| self.block(id))
    }

    #[inline]
    pub(super) fn instruction(&self, id: ir::Inst) -> Instruction<'_> {
        Instruction { function: self, id }
    }

    #[inline]
    pub(super) fn value(&self, id: ir::Value) -> Value<'_> {
        Value { function: self, id }
    }

    #[track_caller]
    pub(super) fn id_of(&self, block: Block<'_>) -> ir::Block {
        assert!(self.is(block.function), "{block} is not a block of {self:?}");
        block.id
    }
}

impl fmt::Display for Function<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.full_printer().function())
    }
}

impl fmt::Debug for Function<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.name())
    }
}
