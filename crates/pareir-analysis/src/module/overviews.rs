//! The overviews of all functions of a module.

use std::sync::Arc;

use pareir_ir::{GlobalId, Module, Table};

use crate::{Mentions, Overview};

/// An [`Overview`] for each function that a module defines.
#[derive(Default)]
pub struct Overviews(Table<GlobalId, Option<Arc<Overview>>>);

impl Overviews {
    pub fn insert(&mut self, function: GlobalId, overview: Arc<Overview>) {
        while self.0.get(function).is_none() {
            self.0.push(None);
        }
        self.0[function] = Some(overview);
    }

    pub fn of(&self, function: GlobalId) -> &Overview {
        self.0[function].as_ref().expect("every definition has an overview")
    }

    /// The symbols that the code of `user` mentions. There are none if it has no body.
    pub fn mentioned_by<'a>(
        &'a self,
        module: &'a Module,
        user: GlobalId,
    ) -> impl Iterator<Item = (GlobalId, Mentions)> + 'a {
        let definition = module.globals[user].definition().into_iter();
        definition.flat_map(move |definition| self.of(user).symbols(&definition.bindings))
    }
}
