//! Which functions differ from one version of the module to the next.

use pareir_ir::digest::Digest;
use pareir_ir::{Context, Global, GlobalId, Id, Label, Module};
use rustc_hash::FxHashSet;

use super::Session;

/// The defined functions that the last [`Session::load`] or a later edit has changed, by name.
///
/// A function has changed if its code or the declaration of a symbol that it uses has. Source
/// lines, the names of private variables and the content of any variable do not count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// In the module's order. After the first load, that is all of them.
    pub added: Vec<String>,
    /// In the module's order.
    pub changed: Vec<String>,
    /// In the order of the earlier module.
    pub removed: Vec<String>,
}

#[derive(Default)]
pub(super) struct ChangeLog {
    /// Whether each symbol was a defined function before. It is empty if none was.
    was_defined: Vec<bool>,
    edited: FxHashSet<GlobalId>,
    removed: Vec<String>,
}

impl ChangeLog {
    /// `old_version` finds the defined function of `old` that a symbol of `new` is a version of.
    pub(super) fn new(
        (old_cx, old): (&Context, &Module),
        new: &Module,
        old_version: impl Fn(&Global) -> Option<GlobalId>,
        is_same: impl Fn(GlobalId, GlobalId) -> bool,
    ) -> Self {
        let mut log = Self::default();
        let mut is_kept = vec![false; old.globals.len()];
        for (id, global) in new.globals.iter().take_while(|_| !old.globals.is_empty()) {
            let earlier = global.definition().and_then(|_| old_version(global));
            let earlier = earlier.filter(|&earlier| old.globals[earlier].definition().is_some());
            log.was_defined.push(earlier.is_some());
            log.edited.extend(earlier.filter(|&earlier| !is_same(earlier, id)).map(|_| id));
            earlier.iter().for_each(|earlier| is_kept[earlier.index()] = true);
        }
        let gone = old.definitions().filter(|(id, _)| !is_kept[id.index()]);
        log.removed.extend(gone.map(|(id, _)| old.globals[id].label.text(old_cx).into_owned()));
        log
    }

    /// For a session that starts afresh, whose bodies cannot be compared with those of the `old` one.
    pub(super) fn between(old: &Session, new: &Session) -> Self {
        let old_cx = &*old.engine.cx;
        let new_cx = &*new.engine.cx;
        let before = &old.input.snapshot;
        let after = &new.input.snapshot;
        let old_version = |global: &Global| {
            let name = global.label.name().map(|name| Label::Name(old_cx.name(&new_cx[name])));
            before.scope(old_cx).symbol(name.unwrap_or(global.label))
        };
        let is_same = |earlier, id| {
            let digest = Digest::of_body(old_cx, &before.definition(earlier).body);
            digest.is_some() && digest == Digest::of_body(new_cx, &after.definition(id).body)
        };
        Self::new((old_cx, &before.module), &after.module, old_version, is_same)
    }

    pub(super) fn note_edit(&mut self, id: GlobalId) {
        self.edited.insert(id);
    }
}

impl Session {
    /// What the last [`Self::load`], and any [`Self::replace_function`] since, did to the functions.
    /// It takes time in proportion to their number.
    ///
    /// ```
    /// let mut session = pareir::Session::new();
    /// session.load("in.ll", b"define i8 @f() { ret i8 1 }  define i8 @g() { ret i8 2 }")?;
    /// session.load("in.ll", b"define i8 @f() { ret i8 1 }  define i8 @g() { ret i8 3 }")?;
    /// assert_eq!(session.changes().changed, ["g"]);
    /// # Ok::<(), pareir::Error>(())
    /// ```
    pub fn changes(&self) -> Changes {
        let log = &self.changes;
        let module = &self.input.snapshot.module;
        let mut changes = Changes { removed: log.removed.clone(), ..Changes::default() };
        for (id, _) in module.definitions() {
            let name = || module.globals[id].label.text(&self.engine.cx).into_owned();
            if log.was_defined.get(id.index()) != Some(&true) {
                changes.added.push(name());
            } else if log.edited.contains(&id) {
                changes.changed.push(name());
            }
        }
        changes
    }
}
