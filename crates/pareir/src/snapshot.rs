//! A module at one point of a pipeline.

use std::sync::OnceLock;

use pareir_ir::{Context, Definition, GlobalId, Label, Module};
use pareir_text::Scope;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pipeline::skipped_by_annotation;
use crate::{Error, ErrorKind};

/// What views borrow: a module, and the table of its names.
pub(crate) struct Snapshot {
    pub(crate) module: Module,
    /// That of the file which it was read from, if a cache may want it.
    pub(crate) source_digest: Option<u128>,
    scope: OnceLock<Scope>,
    /// Stands in for the scope, which takes time for each node of metadata too.
    labels: OnceLock<FxHashMap<Label, GlobalId>>,
    skipped_by_annotation: OnceLock<FxHashSet<Label>>,
}

impl Snapshot {
    pub(crate) fn new(module: Module) -> Self {
        Self {
            module,
            source_digest: None,
            scope: OnceLock::default(),
            labels: OnceLock::default(),
            skipped_by_annotation: OnceLock::default(),
        }
    }

    pub(crate) fn find(&self, label: Label) -> Option<GlobalId> {
        match self.scope.get() {
            Some(scope) => scope.symbol(label),
            None => self.labels.get_or_init(|| self.module.labels()).get(&label).copied(),
        }
    }

    /// Made when first asked for. After that the module must keep its symbols and their names.
    pub(crate) fn scope(&self, cx: &Context) -> &Scope {
        self.scope.get_or_init(|| Scope::new(cx, &self.module))
    }

    /// Whether the source marks the symbol with `pareir:skip`.
    pub(crate) fn is_skipped_by_annotation(&self, cx: &Context, symbol: Label) -> bool {
        let find = || skipped_by_annotation(cx, &self.module);
        self.skipped_by_annotation.get_or_init(find).contains(&symbol)
    }

    pub(crate) fn label(&self, id: GlobalId) -> Label {
        self.module.globals[id].label
    }

    pub(crate) fn definition(&self, id: GlobalId) -> &Definition {
        self.module.globals[id].definition().expect("the symbol is a defined function")
    }

    /// The function defined as `@name`.
    pub(crate) fn find_definition(&self, cx: &Context, name: &str) -> Result<GlobalId, Error> {
        let scope = self.scope(cx);
        let named = scope.symbol(Label::Name(cx.name(name)));
        let numbered = || scope.symbol(Label::Number(name.parse().ok()?));
        let problem = match named.or_else(numbered) {
            Some(id) if self.module.globals[id].definition().is_some() => return Ok(id),
            Some(id) if self.module.globals[id].function().is_some() => "is only declared",
            Some(_) => "is not a function",
            None => "is not in the module",
        };
        Err(Error::new(ErrorKind::NotFound, format!("`@{name}` {problem}")))
    }
}
