//! Read-only views of a function and its analyses.
//!
//! Start from [`Session::function`](crate::Session::function) or
//! [`Session::functions`](crate::Session::functions). An analysis is computed when it is
//! first asked for, and kept until an edit changes what it depends on. Blocks, instructions and
//! values are cheap to copy, can be keys of a map, and display as they do in the IR.
//!
//! ```
//! let mut session = pareir::Session::new();
//! session.load("example.ll", b"
//!     declare i1 @more()
//!     define void @drain() {
//!     entry:
//!       br label %again
//!     again:
//!       %go = call i1 @more()
//!       br i1 %go, label %again, label %done
//!     done:
//!       ret void
//!     }")?;
//!
//! // Which calls are in a loop?
//! let function = session.function("drain")?;
//! let loops = function.loops();
//! let calls: Vec<String> = function
//!     .instructions()
//!     .filter(|inst| inst.callee().is_some() && loops.loop_of(inst.block()).is_some())
//!     .map(|inst| inst.to_string())
//!     .collect();
//! assert_eq!(calls, ["%go = call i1 @more()"]);
//! # Ok::<(), pareir::Error>(())
//! ```
//!
//! # Panics
//!
//! An analysis panics if it is given a block of another function.

/// Makes a view equal to any other of the same entity, and debug as it displays.
macro_rules! identified_by_id {
    ($view:ident) => {
        impl PartialEq for $view<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.function.is(other.function) && self.id == other.id
            }
        }

        impl Eq for $view<'_> {}

        impl std::hash::Hash for $view<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                (self.function.id, self.id).hash(state);
            }
        }

        impl std::fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}

mod code;
mod control_flow;
mod gep_classes;
mod loops;
mod own_code;
mod regions;
mod scalar_evolution;

use std::any::TypeId;
use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use pareir_analysis::CostModel;
use pareir_db::{self as db, Database, OwnCode, Version};
use pareir_ir::{self as ir, Body, Context, GlobalId};
use pareir_text::FunctionPrinter;

pub use self::code::{Block, BlockSummary, Instruction, Value};
pub use self::control_flow::{Cfg, Dominators, PostDominators};
pub use self::gep_classes::{GepClass, GepClasses};
pub use self::loops::{Loop, Loops};
pub use self::regions::Region;
pub use self::scalar_evolution::{Expression, Induction, ScalarEvolution};
use crate::Analysis;
use crate::engine::Engine;
use crate::snapshot::Snapshot;

/// A defined function as the session now has it, optimized or not. It displays as its definition.
///
/// Making one takes time in proportion to the function. A view stays on its thread; to work in
/// parallel, share the session and make views on each thread.
pub struct Function<'s> {
    engine: &'s Engine,
    snapshot: &'s Snapshot,
    id: GlobalId,
    pub(crate) body: &'s Arc<Body>,
    printer: FunctionPrinter<'s>,
    /// Whether it may have shown something that is not in the body.
    has_shown_names: Cell<bool>,
    /// Leaves room for a view that holds one thread's handle on the database.
    stays_on_its_thread: PhantomData<*const ()>,
}

impl<'s> Function<'s> {
    /// `body` is that of the definition `id`, or one that passes made from it.
    pub(crate) fn new(
        engine: &'s Engine,
        snapshot: &'s Snapshot,
        id: GlobalId,
        body: &'s Arc<Body>,
    ) -> Self {
        let cx = &engine.cx;
        let printer = FunctionPrinter::new(cx, &snapshot.module, snapshot.scope(cx), id, body);
        Self {
            engine,
            snapshot,
            id,
            body,
            printer,
            has_shown_names: Cell::new(false),
            stays_on_its_thread: PhantomData,
        }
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
        if self.snapshot.module.globals[self.id].linkage == ir::Linkage::AvailableExternally {
            return 0;
        }
        CostModel::for_target(self.cx(), self.body.target).function(self.cx(), self.body).into()
    }

    /// An analysis of your own. It is computed again only once the function has changed.
    pub fn analysis<A: Analysis>(&self) -> Arc<A> {
        self.remember(OwnCode::Analysis(TypeId::of::<A>()), || A::compute(self))
    }

    /// Puts a question about the body to the database.
    fn query<Answer>(
        &self,
        ask: impl for<'db> FnOnce(&'db Database, Version<'db>) -> Answer,
    ) -> Answer {
        let db = self.engine.database();
        let answer = ask(&db, Version::new(&db, self.body));
        self.engine.work().record(self.label(), db.take_executions());
        answer
    }

    pub(crate) fn printer(&self) -> &FunctionPrinter<'s> {
        self.has_shown_names.set(true);
        &self.printer
    }

    pub(crate) fn label(&self) -> ir::Label {
        self.snapshot.label(self.id)
    }

    fn query_shape<Answer: Clone>(
        &self,
        query: for<'db> fn(&'db dyn db::Db, db::Shape<'db>) -> &'db Answer,
    ) -> Answer {
        self.query(|db, version| query(db, db::cfg(db, version)).clone())
    }

    pub(crate) fn cx(&self) -> &'s Context {
        &self.engine.cx
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.snapshot, other.snapshot) && self.id == other.id
    }

    fn block(&self, id: ir::Block) -> Block<'_> {
        Block { function: self, id }
    }

    fn each_block<'f>(&'f self, ids: &[ir::Block]) -> impl ExactSizeIterator<Item = Block<'f>> {
        ids.iter().map(|&id| self.block(id))
    }

    fn instruction(&self, id: ir::Inst) -> Instruction<'_> {
        Instruction { function: self, id }
    }

    fn value(&self, id: ir::Value) -> Value<'_> {
        Value { function: self, id }
    }

    #[track_caller]
    fn id_of(&self, block: Block<'_>) -> ir::Block {
        assert!(self.is(block.function), "{block} is not a block of {self:?}");
        block.id
    }
}

impl fmt::Display for Function<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.printer().function())
    }
}

impl fmt::Debug for Function<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.name())
    }
}
