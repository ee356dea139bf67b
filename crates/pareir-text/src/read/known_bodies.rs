//! Spares the reader the functions that an earlier version of the module had too.

use std::iter::zip;
use std::sync::Arc;

use pareir_ir::{
    Bindings, Definition, Dialect, GlobalId, Label, Metadata, Module, NodeId, Shape, Target, Type,
};
use rustc_hash::FxHashMap;

use super::fingerprint::Fingerprint;
use super::parser::Environment;

/// What one read leaves for the next, which must use the same context.
#[derive(Default)]
pub struct KnownBodies {
    by_digest: FxHashMap<u128, KnownBody>,
    target: Option<Target>,
    types: FxHashMap<Label, Type>,
    /// Whether a spelling in one of the bodies may be all that shows the dialect to be LLVM 23's.
    may_set_dialect: bool,
}

/// A function as it was parsed. Its text takes the address of no block, and has no symbol inside
/// metadata, since those are checked against other functions.
pub(super) struct KnownBody {
    fingerprint: Fingerprint,
    definition: Definition,
}

impl KnownBody {
    /// `None` if a source variable is written in place. Its size is in nodes that the fingerprint
    /// does not look into.
    pub(super) fn new(fingerprint: Fingerprint, definition: &Definition) -> Option<Self> {
        let has_variable_in_place = definition.bindings.metadata.iter().any(|(slot, bound)| {
            matches!(
                (bound, definition.body.shape(slot)),
                (Metadata::Inline(_), Shape::Variable { .. })
            )
        });
        (!has_variable_in_place).then(|| Self { fingerprint, definition: definition.clone() })
    }
}

impl KnownBodies {
    /// `env` is that of a text that has been read whole, and `earlier` what was known during that.
    pub(super) fn new(env: Environment, bodies: Vec<KnownBody>, earlier: Option<&Self>) -> Self {
        let by_digest = bodies.into_iter().map(|body| (body.fingerprint.digest, body)).collect();
        let may_set_dialect =
            env.clues.dialect().is_some() || earlier.is_some_and(|earlier| earlier.may_set_dialect);
        Self {
            by_digest,
            target: Some(env.target),
            types: env.names.types.clone(),
            may_set_dialect,
        }
    }

    /// Whether a fingerprint means in `module`, of which all but the bodies is read, what it did.
    pub(super) fn hold_in(&self, env: Environment, module: &Module) -> bool {
        let dialect =
            || env.clues.dialect().unwrap_or_else(|| Dialect::of_compiler(env.cx, module));
        self.target == Some(env.target)
            && self.types.iter().all(|(label, ty)| env.names.types.get(label) == Some(ty))
            && (!self.may_set_dialect || dialect() == Dialect::From23)
    }

    /// What the parser would make of the function with this `fingerprint`, if that is known.
    pub(super) fn find(&self, fingerprint: &Fingerprint) -> Option<Definition> {
        let KnownBody { fingerprint: old, definition } = self.by_digest.get(&fingerprint.digest)?;
        if old.symbols == fingerprint.symbols && old.nodes == fingerprint.nodes {
            return Some(definition.clone());
        }
        let bindings = Arc::new(renumbered(definition, old, fingerprint)?);
        Some(Definition { body: definition.body.clone(), bindings })
    }
}

/// `None` if a node that is written in place may mention another.
fn renumbered(
    Definition { body, bindings }: &Definition,
    old: &Fingerprint,
    new: &Fingerprint,
) -> Option<Bindings> {
    let symbols: FxHashMap<&GlobalId, &GlobalId> = zip(&old.symbols, &new.symbols).collect();
    let nodes: FxHashMap<&NodeId, &NodeId> = zip(&old.nodes, &new.nodes).collect();
    let symbol = |bound: &Option<GlobalId>| bound.map(|id| *symbols[&id]);
    let metadata = |(slot, &bound)| match bound {
        Metadata::Node(id) => Some(Metadata::Node(*nodes[&id])),
        _ => (body.shape(slot) == Shape::Content(bound)).then_some(bound),
    };
    Some(Bindings {
        globals: bindings.globals.values().iter().map(symbol).collect(),
        metadata: bindings.metadata.iter().map(metadata).collect::<Option<_>>()?,
        use_list_orders: bindings.use_list_orders.clone(),
    })
}
