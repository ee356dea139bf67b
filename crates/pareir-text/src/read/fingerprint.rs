//! A hash of a function's text that ignores numbering, found without parsing the text.
//!
//! One new line of source renumbers metadata, attribute groups and strings all through a module. So
//! each reference is taken out of the text, and replaced with what the parser would learn from it:
//!
//! ```text
//! call void @log(ptr @.str.41) #3, !dbg !907
//! call void ____(ptr ________) __, !dbg ____
//!           |        |         |        `- the shape of that node, or which earlier node it is
//!           |        |         `- the attributes of that group
//!           `--------`- the facts of that symbol, or which earlier symbol it is
//! ```

use std::hash::Hash;
use std::iter::Peekable;

use indexmap::IndexSet;
use memchr::{Memchr3, memchr3_iter};
use pareir_ir::{AttrSet, Facts, GlobalId, Label, Metadata, NodeId, Shape, Surroundings};
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::Xxh3Default;

use super::entities::PendingBody;
use super::parser::Environment;
use crate::lexer::{Kind, Token, lex};

/// Two functions with one digest have equal bodies, if the names of types mean the same to both.
/// Their bindings correspond as their lists do.
pub(super) struct Fingerprint {
    pub(super) digest: u128,
    /// In order of first mention.
    pub(super) symbols: Box<[GlobalId]>,
    /// In order of first mention.
    pub(super) nodes: Box<[NodeId]>,
}

#[derive(Hash)]
enum Reference {
    NewSymbol(Facts),
    EarlierSymbol(usize),
    NewNode(Shape),
    EarlierNode(usize),
    Group(AttrSet),
}

/// Takes one fingerprint after another, reusing its tables.
pub(super) struct Scanner<'a> {
    env: Environment<'a>,
    surroundings: Surroundings<'a>,
    /// The text without its references.
    spelling: Vec<u8>,
    /// Each with its offset in `spelling`.
    references: Vec<(usize, Reference)>,
    symbols: IndexSet<GlobalId, FxBuildHasher>,
    nodes: IndexSet<NodeId, FxBuildHasher>,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(env: Environment<'a>, surroundings: Surroundings<'a>) -> Self {
        let (spelling, references, symbols, nodes) = Default::default();
        Self { env, surroundings, spelling, references, symbols, nodes }
    }

    pub(super) fn fingerprint(&mut self, function: &PendingBody) -> Fingerprint {
        self.spelling.clear();
        self.references.clear();
        let text = &self.env.text[..function.end as usize];
        let start = function.header as usize;
        let mut copied = start;
        let mut at = start;
        let mut sigils = memchr3_iter(b'@', b'!', b'#', &text[start..]).peekable();
        // Nothing is a reference in a string or a comment, which the lexer passes over.
        let mut openers = memchr3_iter(b'"', b';', b'/', &text[start..]).peekable();
        loop {
            let first_ahead = |found: &mut Peekable<Memchr3>| {
                while found.next_if(|offset| start + offset < at).is_some() {}
                found.peek().map(|offset| start + offset)
            };
            let Some(sigil) = first_ahead(&mut sigils) else { break };
            let next = first_ahead(&mut openers).map_or(sigil, |opener| opener.min(sigil));
            let token = lex(text, next as u32);
            at = token.end as usize;
            if let Some(reference) = self.reference(token) {
                self.spelling.extend_from_slice(&text[copied..token.start as usize]);
                self.references.push((self.spelling.len(), reference));
                copied = at;
            }
        }
        self.spelling.extend_from_slice(&text[copied..]);

        let mut hasher = Xxh3Default::new();
        (&self.spelling, &self.references).hash(&mut hasher);
        Fingerprint {
            digest: hasher.digest128(),
            symbols: self.symbols.drain(..).collect(),
            nodes: self.nodes.drain(..).collect(),
        }
    }

    /// `None` also for a name that is not defined, which then counts by its spelling.
    fn reference(&mut self, token: Token) -> Option<Reference> {
        let Environment { cx, text, names, .. } = self.env;
        match token.kind {
            Kind::Global => self.symbol(Label::Name(cx.name(token.contents(text)))),
            Kind::GlobalNumber => self.symbol(Label::Number(token.number)),
            Kind::MetadataNumber => self.node(NodeId(token.number)),
            Kind::AttributeGroup => {
                names.attribute_groups.get(&token.number).copied().map(Reference::Group)
            }
            _ => None,
        }
    }

    fn symbol(&mut self, label: Label) -> Option<Reference> {
        let &id = self.env.names.symbols.get(&label)?;
        Some(match self.symbols.insert_full(id) {
            (_, true) => Reference::NewSymbol(self.surroundings.facts_of(self.env.cx, id)),
            (index, false) => Reference::EarlierSymbol(index),
        })
    }

    fn node(&mut self, id: NodeId) -> Option<Reference> {
        let Surroundings { module, shapes, .. } = self.surroundings;
        let shape = || shapes.of(self.env.cx, &module.nodes, Metadata::Node(id));
        self.env.names.has_node(id).then(|| match self.nodes.insert_full(id) {
            (_, true) => Reference::NewNode(shape()),
            (index, false) => Reference::EarlierNode(index),
        })
    }
}
