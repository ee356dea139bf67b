//! Reads a module in stages, each of which needs only the ones before it:
//!
//! 1. split the text into top-level items, in parallel;
//! 2. read the target, the types and the attribute groups, which all else mentions;
//! 3. read symbols and metadata, in parallel;
//! 4. read and verify the bodies that are not known from an earlier version, in parallel.

mod attributes;
mod block_addresses;
mod body;
mod calls;
mod clues;
mod constants;
mod entities;
mod fingerprint;
mod globals;
mod instructions;
mod known_bodies;
mod locals;
mod memory;
mod metadata;
mod parser;
mod preamble;
mod replacement;
mod split;
mod types;

use std::ops::Range;
use std::sync::Arc;

use pareir_ir::{Context, Definition, Dialect, Module, Shapes, Surroundings};
use rayon::prelude::*;
use tracing::info_span;

use self::body::BodyParser;
use self::clues::Clues;
use self::entities::{Entities, PendingBody};
use self::fingerprint::Scanner;
pub use self::known_bodies::KnownBodies;
use self::known_bodies::KnownBody;
use self::parser::{Environment, Mention};
pub use self::replacement::read_function;
use self::split::Item;
use crate::error::{Parsed, fail};
use crate::lexer::{Kind, lex};
use crate::{BATCH_BYTES, ReadError};

/// The limit on the size of the text, because offsets are 32 bits wide.
const MAX_TEXT_BYTES: usize = u32::MAX as usize - 1;

/// Is told of parts of the text that the reader is unlikely to look at again.
pub type OnRead<'a> = &'a (dyn Fn(&[u8]) + Sync);

/// Reads a module and verifies its bodies.
pub fn read(cx: &Context, text: &[u8]) -> Result<Module, ReadError> {
    read_in_parts(cx, text, &|_| {}, None)
}

/// Like [`read`], for a caller that can give back the memory of what has been read.
///
/// A function that is among the `known` bodies is not parsed. Unless there is an error, they are
/// then replaced with this module's.
pub fn read_in_parts(
    cx: &Context,
    text: &[u8],
    on_read: OnRead,
    mut known: Option<&mut KnownBodies>,
) -> Result<Module, ReadError> {
    let text = checked_text(text)?;
    let read_items = |items: Vec<Item>| {
        let clues = Clues::default();
        let mut attempt =
            |typed| read_module(cx, text, &items, typed, &clues, on_read, known.as_deref_mut());
        match attempt(starts_with_typed_pointers(text)) {
            // As in LLVM, one `ptr` makes every pointer opaque.
            Err(_) if clues.met_opaque_pointer() => attempt(false),
            result => result,
        }
    };
    split::split(cx, text).and_then(read_items).map_err(|failure| failure.locate(text))
}

fn checked_text(text: &[u8]) -> Result<&[u8], ReadError> {
    if text.len() > MAX_TEXT_BYTES {
        return fail(0, "the text is past the limit of 4 GiB")
            .map_err(|failure| failure.locate(&[]));
    }
    Ok(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text))
}

fn starts_with_typed_pointers(text: &[u8]) -> bool {
    let mut token = lex(text, 0);
    while !matches!(token.kind, Kind::Star | Kind::End) && token.text(text) != b"ptr" {
        token = lex(text, token.end);
    }
    match token.kind {
        // The text spells no pointer, but a pass may have to, and the compiler that wrote the text
        // must be able to read that pointer.
        Kind::End => memchr::memmem::find(text, b"clang version 14.").is_some(),
        kind => kind == Kind::Star,
    }
}

fn read_module(
    cx: &Context,
    text: &[u8],
    items: &[Item],
    typed_pointers: bool,
    clues: &Clues,
    on_read: OnRead,
    known: Option<&mut KnownBodies>,
) -> Parsed<Module> {
    let (mut module, names) = info_span!("types and attributes")
        .in_scope(|| preamble::read(cx, text, items, typed_pointers, clues))?;
    let target = module.target;
    let env = Environment { cx, text, target, names: &names, clues, lenient: true };
    let read_entities = |items: &[Item]| {
        let entities = Entities::read(env, items)?;
        if !entities.has_bodies() {
            on_read(&text[items[0].start as usize..items[items.len() - 1].end as usize]);
        }
        Ok(entities)
    };
    let batches = in_batches(items, |item| item.end - item.start, read_entities)?;
    let (bodies, mut mentions) = Entities::install(batches, &mut module);
    module.note_build_settings(cx);

    let env = Environment { target: module.target, ..env };
    let (facts, shapes) = rayon::join(|| module.all_facts(cx), || Shapes::new(&module.nodes));
    let surroundings = Surroundings { module: &module, shapes: &shapes, facts: Some(&facts) };
    let earlier = known.as_deref().filter(|known| known.hold_in(env, &module));
    let read_batch = |bodies: &[PendingBody]| {
        let batch = match known {
            Some(_) => Bodies::recognize(env, surroundings, bodies, earlier)?,
            None => Bodies::parse(env, surroundings, bodies)?,
        };
        on_read(&text[bodies[0].start as usize..bodies[bodies.len() - 1].end as usize]);
        Ok(batch)
    };
    let mut definitions = Vec::with_capacity(bodies.len());
    let mut known_bodies = Vec::new();
    for batch in in_batches(&bodies, |body| body.end - body.start, read_batch)? {
        definitions.extend(batch.definitions);
        mentions.extend(batch.mentions);
        known_bodies.extend(batch.known);
    }
    mentions.iter().try_for_each(|mention| mention.check_type(env, &module))?;
    let addresses = block_addresses::find(env, surroundings, &bodies, &mentions)?;
    let now_known = known.is_some().then(|| KnownBodies::new(env, known_bodies, earlier));
    if let Some((known, now_known)) = known.zip(now_known) {
        *known = now_known;
    }

    for (pending, definition) in bodies.iter().zip(definitions) {
        let function = module.globals[pending.id].function_mut();
        function.expect("only functions have bodies").definition = Some(definition);
    }
    for (id, block, label) in addresses {
        let definition = module.globals[id].definition_mut().expect("it has the block");
        Arc::make_mut(&mut definition.body).mark_address_taken(block, label);
    }
    module.dialect = clues.dialect().unwrap_or_else(|| Dialect::of_compiler(cx, &module));
    Ok(module)
}

/// What one batch of bodies gives.
struct Bodies {
    definitions: Vec<Definition>,
    mentions: Vec<Mention>,
    known: Vec<KnownBody>,
}

impl Bodies {
    fn parse(env: Environment, surroundings: Surroundings, bodies: &[PendingBody]) -> Parsed<Self> {
        let facts = |body: &PendingBody| surroundings.facts_of(env.cx, body.id);
        let mut parser = BodyParser::new(env, surroundings, facts(&bodies[0]));
        let definitions = bodies.iter().map(|body| parser.definition(body, facts(body)));
        let definitions = definitions.collect::<Parsed<_>>()?;
        Ok(Self { definitions, mentions: parser.into_mentions(), known: Vec::new() })
    }

    /// Parses only what `earlier` lacks, and prepares for the next version.
    fn recognize(
        env: Environment,
        surroundings: Surroundings,
        bodies: &[PendingBody],
        earlier: Option<&KnownBodies>,
    ) -> Parsed<Self> {
        let facts = |body: &PendingBody| surroundings.facts_of(env.cx, body.id);
        let mut parser = BodyParser::new(env, surroundings, facts(&bodies[0]));
        let mut scanner = Scanner::new(env, surroundings);
        let mut definitions = Vec::with_capacity(bodies.len());
        let mut known = Vec::with_capacity(bodies.len());
        for body in bodies {
            let fingerprint = scanner.fingerprint(body);
            let mention_count = parser.mentions.len();
            let definition = match earlier.and_then(|earlier| earlier.find(&fingerprint)) {
                Some(definition) => definition,
                None => parser.definition(body, facts(body))?,
            };
            if parser.mentions.len() == mention_count {
                known.extend(KnownBody::new(fingerprint, &definition));
            }
            definitions.push(definition);
        }
        Ok(Self { definitions, mentions: parser.into_mentions(), known })
    }
}

/// Runs `read` on runs of `items` in parallel. Of several errors, the first in the text is kept.
fn in_batches<Item: Sync, Output: Send>(
    items: &[Item],
    bytes: impl Fn(&Item) -> u32,
    read: impl Fn(&[Item]) -> Parsed<Output> + Sync,
) -> Parsed<Vec<Output>> {
    let mut batches: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    let mut size = 0;
    for (at, item) in items.iter().enumerate() {
        size += bytes(item) as usize;
        if size >= BATCH_BYTES || at + 1 == items.len() {
            batches.push(start..at + 1);
            start = at + 1;
            size = 0;
        }
    }
    let results: Vec<_> = batches
        .into_par_iter()
        .with_max_len(1)
        .map(|batch| info_span!("job").in_scope(|| read(&items[batch])))
        .collect();
    results.into_iter().collect()
}
