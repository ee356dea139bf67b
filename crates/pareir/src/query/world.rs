//! One state of a module, with the answers that hold for it.

use std::sync::Arc;

use pareir_db::{self as db, Executions};
use pareir_ir::{Body, Context, Global, GlobalId, Label, Module, Table};

use super::Answers;
use crate::engine::{Engine, FunctionResult};
use crate::snapshot::Snapshot;

#[derive(Clone, Copy)]
pub(crate) struct World<'s> {
    pub(crate) engine: &'s Engine,
    pub(crate) snapshot: &'s Snapshot,
    /// What function passes made of the snapshot's bodies.
    pub(crate) newer_bodies: Option<&'s Table<GlobalId, FunctionResult>>,
    pub(crate) answers: &'s Answers,
}

impl<'s> World<'s> {
    pub(crate) fn new(engine: &'s Engine, snapshot: &'s Snapshot, answers: &'s Answers) -> Self {
        Self { engine, snapshot, newer_bodies: None, answers }
    }

    #[inline]
    pub(crate) fn cx(self) -> &'s Context {
        &self.engine.cx
    }

    #[inline]
    pub(crate) fn module(self) -> &'s Module {
        &self.snapshot.module
    }

    #[inline]
    pub(crate) fn global(self, id: GlobalId) -> &'s Global {
        &self.snapshot.module.globals[id]
    }

    pub(crate) fn find(self, label: Label) -> Option<GlobalId> {
        self.snapshot.find(label)
    }

    /// `None` unless the symbol is a defined function.
    pub(crate) fn body(self, id: GlobalId) -> Option<&'s Arc<Body>> {
        let newer = self.newer_bodies.and_then(|results| results[id].body());
        newer.or_else(|| Some(&self.global(id).definition()?.body))
    }

    /// Counts one run of a user's code, on a function or on the module.
    pub(crate) fn count_run(self, query: db::Query, function: Option<GlobalId>) {
        let mut executions = Executions::default();
        executions.record(query);
        let mut work = self.engine.work();
        match function {
            Some(id) => work.record(self.global(id).label, executions),
            None => work.module_executions += executions,
        }
    }
}
