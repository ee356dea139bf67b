//! The parts of a module that users' code can read, and how to tell that one has changed.
//!
//! They are cut finely because a body leaves out what most edits shift: lines, and the names of
//! private variables. Only code that looked at those runs again when they do.

use std::sync::Arc;

use pareir_ir::digest::{Digest, Encodable, Encoder};
use pareir_ir::{Body, GlobalId, Label};
use serde::{Deserialize, Serialize};

use super::World;
use crate::view::{Function, Location, Module};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// No symbol needs to have the label: that there is none is an input too.
    Of(Label, Part),
    /// The source file's name and the named types.
    Header,
    /// Which symbols there are, and which of them are defined functions.
    SymbolList,
    /// Changes with every edit.
    Everything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Part {
    /// A function's body, with the facts that it holds of the symbols that it uses.
    Code,
    /// The names of the symbols whose facts have none, and which symbols are erased.
    Slots,
    /// The source locations of a symbol and of its instructions.
    Lines,
    /// A function as it is printed.
    Text,
    /// A symbol's properties and initializer.
    Symbol,
}

/// An input is unchanged if two stamps of it [match](Self::matches).
pub(super) enum Stamp {
    Body(Arc<Body>),
    Digest(Digest),
    Unknown,
}

impl Part {
    pub(super) const ALL: [Self; 5] =
        [Self::Code, Self::Slots, Self::Lines, Self::Text, Self::Symbol];
}

impl Stamp {
    pub(super) fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Body(first), Self::Body(second)) => first == second,
            (Self::Digest(first), Self::Digest(second)) => first == second,
            _ => false,
        }
    }
}

impl Input {
    pub(super) fn stamp(self, world: World<'_>) -> Stamp {
        if let Self::Of(label, Part::Code) = self
            && let Some(body) = world.find(label).and_then(|id| world.body(id))
        {
            return Stamp::Body(body.clone());
        }
        let digest = (self != Self::Everything).then(|| self.digest(world)).flatten();
        digest.map_or(Stamp::Unknown, Stamp::Digest)
    }

    /// The same in every process. `None` for metadata that is nested too deeply.
    pub(super) fn digest(self, world: World<'_>) -> Option<Digest> {
        let mut out = Encoder::in_module(world.cx(), world.module());
        self.encode(world, &mut out);
        out.take_digest()
    }

    fn encode(self, world: World<'_>, out: &mut Encoder) {
        let module = world.module();
        match self {
            Self::Of(label, part) => {
                if let Some(id) = world.find(label) {
                    encode_part(world, id, part, out);
                }
            }
            Self::Header => {
                module.source_filename.encode(out);
                module.types.encode(out);
            }
            Self::SymbolList => {
                for (_, global) in module.symbols() {
                    (global.label, global.definition().is_some()).encode(out);
                }
            }
            Self::Everything => match world.source_digest() {
                Some(digest) => digest.encode(out),
                None => {
                    Self::Header.encode(world, out);
                    Self::SymbolList.encode(world, out);
                    for (id, _) in module.symbols() {
                        Part::ALL.into_iter().for_each(|part| encode_part(world, id, part, out));
                    }
                }
            },
        }
    }
}

impl World<'_> {
    /// The digest of the file that this very module was read from, if that is known.
    pub(super) fn source_digest(self) -> Option<u128> {
        self.snapshot.source_digest.filter(|_| self.newer_bodies.is_none())
    }
}

fn encode_part(world: World<'_>, id: GlobalId, part: Part, out: &mut Encoder) {
    let cx = world.cx();
    let global = world.global(id);
    let module = Module::new(world);
    let function = world.body(id).map(|_| Function::new(module, id));
    match (part, &function) {
        (Part::Symbol, _) => {
            global.facts(cx).encode(out);
            (global.section, global.comdat).encode(out);
            global.unnamed_addr.map(|scope| scope.code()).encode(out);
            (module.symbol_at(id).kind() as u8).encode(out);
            Vec::from_iter(global.constants()).encode(out);
            global.function().and_then(|function| function.personality).encode(out);
        }
        (Part::Lines, _) => {
            Location::encode_chain(module.symbol_at(id).location(), out);
            // Most instructions share their place with the one before.
            let mut last = None;
            for inst in function.iter().flat_map(Function::instructions) {
                let node = inst.location_node();
                (node == last).encode(out);
                if node != last {
                    Location::encode_chain(inst.location(), out);
                }
                last = node;
            }
        }
        (Part::Code, Some(function)) => function.body.encode(out),
        (Part::Slots, Some(function)) => {
            for (slot, &facts) in function.body.global_slots().iter() {
                let bound = function.bindings.global(slot);
                bound.is_some_and(|id| world.module().erased.contains(&id)).encode(out);
                let unnamed = bound.filter(|_| cx[facts].name.is_none());
                unnamed.map(|id| world.global(id).label).encode(out);
            }
        }
        (Part::Text, Some(function)) => out.text(function.to_string().as_bytes()),
        (Part::Code | Part::Slots | Part::Text, None) => {}
    }
}
