//! The calls among a program's functions, each with the stack that is in use when it is made.
//!
//! Sharing code makes callees into parameters. So a function that calls its parameters has a node
//! for each set of functions that it is given, and the calls stay as exact as they were:
//!
//! ```text
//! f: outlined(g)        f -> outlined{g} -> g
//! h: outlined(k)        h -> outlined{k} -> k         and never f -> outlined -> k
//! ```
//!
//! Any other call through a pointer leads to all functions of its type whose address is taken.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::facts::{FunctionFacts, ProgramFacts, Signature};
use super::frame::{Exit, Frame};
use crate::decode::Flow;
use crate::image::{Image, Reference, Root, SymbolId, Target, is_machine_outlined};
use crate::report::GapReason;

/// Beyond this many nodes, what is passed for a parameter is no longer followed.
const MOST_NODES: usize = 500_000;

const START_UP_LISTS: [&str; 3] = [".preinit_array", ".init_array", ".fini_array"];

/// The name of one of lld's thunks ends in this and then the name of its target.
const THUNK: &str = "Thunk_";

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key<'a> {
    Function(Activation),
    /// All functions that a pointer of this type, or of any, can lead to.
    Pointer(Option<Signature>),
    Import(&'a str),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Activation {
    function: SymbolId,
    /// The function whose IR the code came from. That is another for what LLVM has outlined.
    owner: SymbolId,
    /// What the owner's parameters can be, if that is known.
    parameters: Option<Vec<SymbolId>>,
}

/// Who has a function's address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Taker {
    Program,
    /// Only a list of constructors or destructors, which start-up code goes through.
    StartUp,
}

#[derive(Default)]
pub(super) struct Node<'a> {
    /// `None` if it only stands for the targets of a pointer.
    pub(super) name: Option<&'a str>,
    pub(super) frame_bytes: u64,
    /// Each node that it leads to, with the stack in use by then.
    pub(super) edges: Vec<(usize, u64)>,
    pub(super) gaps: Vec<GapReason>,
}

pub(super) struct Graph<'a> {
    /// The entry points come first.
    pub(super) nodes: Vec<Node<'a>>,
}

struct Builder<'a> {
    image: &'a Image,
    facts: &'a ProgramFacts,
    by_name: FxHashMap<&'a str, SymbolId>,
    address_taken: Vec<(SymbolId, Taker)>,
    keys: IndexSet<Key<'a>, FxBuildHasher>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(
        image: &'a Image,
        facts: &'a ProgramFacts,
        entries: impl Iterator<Item = SymbolId>,
    ) -> Self {
        let names = |(id, symbol, _): (_, &'a crate::image::Symbol, _)| {
            symbol.names.iter().map(move |name| (name.as_str(), id))
        };
        let mut builder = Builder {
            image,
            facts,
            by_name: image.functions().flat_map(names).collect(),
            address_taken: address_taken(image, facts),
            keys: entries.map(|function| Key::Function(Activation::of(function))).collect(),
        };
        let mut nodes = Vec::new();
        while let Some(key) = builder.keys.get_index(nodes.len()).cloned() {
            nodes.push(match key {
                Key::Function(activation) => builder.function(&activation),
                Key::Pointer(signature) => builder.pointer(signature),
                Key::Import(name) => Node {
                    name: Some(name),
                    gaps: vec![GapReason::UnknownFrame],
                    ..Node::default()
                },
            });
        }
        Self { nodes }
    }
}

impl Activation {
    fn of(function: SymbolId) -> Self {
        Self { function, owner: function, parameters: None }
    }
}

impl<'a> Builder<'a> {
    fn number(&mut self, key: Key<'a>) -> usize {
        self.keys.insert_full(key).0
    }

    fn pointer(&mut self, signature: Option<Signature>) -> Node<'a> {
        let has_type = |&&(id, taker): &&(SymbolId, Taker)| {
            let mut types =
                self.facts.all_of(&self.image.symbols[id]).map(|facts| facts.signature).peekable();
            let is_any_type = types.peek().is_none() && taker == Taker::Program;
            signature.is_none() || is_any_type || types.any(|own| Some(own) == signature)
        };
        let targets = Vec::from_iter(self.address_taken.iter().filter(has_type).map(|&(id, _)| id));
        let edges =
            targets.into_iter().map(|id| (self.number(Key::Function(Activation::of(id))), 0));
        Node { edges: edges.collect(), ..Node::default() }
    }

    fn function(&mut self, activation: &Activation) -> Node<'a> {
        let image = self.image;
        let symbol = &image.symbols[activation.function];
        let code = symbol.code.as_ref().expect("it is a function");
        let facts = self.facts.of(&image.symbols[activation.owner]);
        let frame = Frame::new(image.processor, &symbol.range, code, facts.is_none());

        let mut node =
            Node { name: Some(symbol.name()), frame_bytes: frame.bytes, ..Node::default() };
        // Start-up code sets the stack pointer for the first time.
        let is_entry =
            image.roots.contains(&(activation.function, Root::Entry)) && code.steps.is_some();
        if self.facts.all_of(symbol).any(|facts| facts.has_dynamic_frame) {
            node.gaps.push(GapReason::DynamicAllocation);
        } else if frame.is_unknown && !is_entry {
            node.gaps.push(GapReason::UnknownFrame);
        }

        let mut deepest = FxHashMap::<usize, u64>::default();
        let (indirect, direct): (Vec<&Exit>, _) =
            frame.exits.iter().partition(|exit| exit.target.is_none());
        for exit in direct {
            let Some(key) = self.direct_target(activation, exit) else { continue };
            // What LLVM has outlined may hold the rest of the epilogue.
            let keeps_frame =
                matches!(&key, Key::Function(next) if next.function != next.owner) && !exit.is_call;
            let bytes = if keeps_frame {
                exit.bytes.max(code.frame_bytes.unwrap_or(0))
            } else {
                exit.bytes
            };
            let known = deepest.entry(self.number(key)).or_default();
            *known = bytes.max(*known);
        }
        if let Some(bytes) = indirect.iter().map(|exit| exit.bytes).max() {
            for key in self.indirect_targets(activation, &indirect) {
                if matches!(key, Key::Pointer(_)) {
                    node.gaps.push(GapReason::IndirectCall);
                }
                let known = deepest.entry(self.number(key)).or_default();
                *known = bytes.max(*known);
            }
        }
        node.edges = deepest.into_iter().collect();
        node.edges.sort_unstable();
        node
    }

    /// `None` for a call of a weak symbol that nothing defines, which is never made.
    fn direct_target(&self, from: &Activation, exit: &Exit) -> Option<Key<'a>> {
        let symbols = &self.image.symbols;
        let found = self.image.symbol_at(exit.target?);
        if let Some(id) = found.filter(|&id| symbols[id].code.is_some()) {
            return Some(self.enter(from, id));
        }
        match references_in(&symbols[from.function].references, exit)
            .first()
            .map(|reference| &reference.target)
        {
            Some(Target::Import(name)) => Some(Key::Import(name)),
            Some(&Target::Symbol(id)) if symbols[id].code.is_some() => Some(self.enter(from, id)),
            _ if exit.is_call || exit.target != Some(exit.instruction.end) => {
                found.map(|_| Key::Import("[code without a symbol]"))
            }
            _ => None,
        }
    }

    fn indirect_targets(&self, from: &Activation, exits: &[&Exit]) -> Vec<Key<'a>> {
        let symbols = &self.image.symbols;
        let own = &symbols[from.function];
        let owner = &symbols[from.owner];
        let thunk_target =
            own.name().split_once(THUNK).and_then(|(_, name)| self.by_name.get(name));
        if let Some(&target) = thunk_target.filter(|_| self.facts.of(own).is_none()) {
            return vec![self.enter(from, target)];
        }
        let all_facts = Vec::from_iter(self.facts.all_of(owner));
        let mut keys = Vec::new();

        // A back end may load the address of a function that the IR calls by name.
        let is_only_taken = |name: &str| {
            let takes = |facts: &&FunctionFacts| {
                facts.addresses.contains(name) && !facts.callees.contains(name)
            };
            !all_facts.is_empty() && all_facts.iter().all(takes)
        };
        let loaded = loaded_addresses(self.image, from.function)
            .chain(loaded_addresses(self.image, from.owner));
        for target in loaded {
            match *target {
                Target::Symbol(id) if id != from.function && symbols[id].code.is_some() => {
                    keys.extend((!is_only_taken(symbols[id].name())).then(|| self.enter(from, id)));
                }
                Target::Import(ref name)
                    if all_facts.iter().any(|facts| facts.callees.contains(name)) =>
                {
                    keys.push(Key::Import(name));
                }
                _ => {}
            }
        }
        let is_opaque = all_facts.is_empty() || all_facts.iter().any(|facts| facts.has_assembly);
        for exit in exits {
            match references_in(&own.references, exit) {
                [Reference { target: Target::Import(name), .. }, ..] => {
                    keys.push(Key::Import(name))
                }
                [] if is_opaque => keys.push(Key::Pointer(None)),
                _ => {}
            }
        }

        for facts in all_facts {
            let mut unknown = facts.other_indirect_calls.clone();
            match &from.parameters {
                _ if facts.parameter_calls.is_empty() => {}
                Some(passed) => {
                    keys.extend(passed.iter().map(|&id| Key::Function(Activation::of(id))))
                }
                None => unknown.extend(&facts.parameter_calls),
            }
            keys.extend(unknown.into_iter().map(|signature| Key::Pointer(Some(signature))));
        }
        // A jump that nothing explains is one through a table of blocks, but a call is not.
        if keys.is_empty() && exits.iter().any(|exit| exit.is_call) {
            keys.push(Key::Pointer(None));
        }
        keys
    }

    /// The node for `callee` when `from` calls it.
    fn enter(&self, from: &Activation, callee: SymbolId) -> Key<'a> {
        let symbols = &self.image.symbols;
        if self.keys.len() > MOST_NODES {
            return Key::Function(Activation::of(callee));
        }
        if is_machine_outlined(symbols[callee].name()) {
            return Key::Function(Activation { function: callee, ..from.clone() });
        }
        let callers = self.facts.all_of(&symbols[from.owner]);
        let passed = callers.flat_map(|facts| {
            symbols[callee].names.iter().filter_map(|name| facts.passed.get(name))
        });
        let mut passed = passed.peekable();
        let mut parameters = passed.peek().map(|_| Vec::new());
        for passed in passed {
            let named = passed.names.iter().map(|name| self.by_name.get(name.as_str()).copied());
            let inherited =
                if passed.has_parameters { from.parameters.clone() } else { Some(Vec::new()) };
            let all = parameters.zip(named.collect::<Option<Vec<_>>>()).zip(inherited);
            parameters = all
                .filter(|_| !passed.has_others)
                .map(|((old, named), inherited)| [old, named, inherited].concat());
        }
        if let Some(parameters) = &mut parameters {
            parameters.sort_unstable();
            parameters.dedup();
        }
        Key::Function(Activation { parameters, ..Activation::of(callee) })
    }
}

/// `references` are in the order of their addresses.
fn references_in<'a>(references: &'a [Reference], exit: &Exit) -> &'a [Reference] {
    let before = |address| references.partition_point(|reference| reference.at < address);
    &references[before(exit.instruction.start)..before(exit.instruction.end)]
}

/// What `user` refers to in other ways than by a direct call or jump.
fn loaded_addresses(image: &Image, user: SymbolId) -> impl Iterator<Item = &Target> {
    let symbol = &image.symbols[user];
    let steps = symbol.code.as_ref().and_then(|code| code.steps.as_deref()).unwrap_or_default();
    let is_direct = move |reference: &Reference| {
        // RISC-V has the relocation on the `auipc` before a distant call.
        let next = steps.partition_point(|step| step.range.end <= reference.at);
        let near = steps[next..].iter().take_while(|step| step.range.start <= reference.at + 4);
        near.into_iter().any(|step| match (step.effect.flow, &reference.target) {
            (Flow::Call(to) | Flow::Jump(to), &Target::Symbol(id)) => {
                image.symbol_at(to) == Some(id)
            }
            (Flow::Call(_) | Flow::Jump(_), Target::Import(_)) => {
                step.range.contains(&reference.at)
            }
            _ => false,
        })
    };
    symbol
        .references
        .iter()
        .filter(move |reference| !is_direct(reference))
        .map(|reference| &reference.target)
}

/// The functions that a pointer may lead to. The vector table makes no such pointer.
fn address_taken(image: &Image, facts: &ProgramFacts) -> Vec<(SymbolId, Taker)> {
    let entries = image.roots.iter().filter(|&&(_, root)| root != Root::Export);
    let entries = FxHashSet::from_iter(entries.map(|&(id, _)| id));
    let mut taken = Vec::new();
    for (user, symbol) in image.symbols.iter().enumerate() {
        let user_facts = Vec::from_iter(facts.all_of(symbol));
        let is_list = START_UP_LISTS.contains(&image.sections[symbol.section].name.as_str());
        for target in loaded_addresses(image, user) {
            let &Target::Symbol(id) = target else { continue };
            let names = &image.symbols[id].names;
            let takes =
                |facts: &&FunctionFacts| names.iter().any(|name| facts.addresses.contains(name));
            let is_taken =
                if user_facts.is_empty() { id != user } else { user_facts.iter().any(takes) };
            if is_taken && image.symbols[id].code.is_some() && !entries.contains(&id) {
                taken.push((id, if is_list { Taker::StartUp } else { Taker::Program }));
            }
        }
    }
    taken.sort_unstable();
    taken.dedup_by_key(|&mut (id, _)| id);
    taken
}
