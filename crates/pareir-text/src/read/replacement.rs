//! Reads a new version of one function.

use std::sync::Arc;

use pareir_ir::{Block, Context, Global, GlobalId, Label, Module, Surroundings};

use super::body::BodyParser;
use super::checked_text;
use super::clues::Clues;
use super::parser::{Claim, Environment, Parser};
use crate::error::{Parsed, fail};
use crate::write::type_text;
use crate::{ReadError, Scope};

/// Reads one `define` of a function that `module` has, with the type that it has there.
pub fn read_function(
    cx: &Context,
    module: &Module,
    scope: &Scope,
    text: &[u8],
) -> Result<(GlobalId, Global), ReadError> {
    let text = checked_text(text)?;
    let clues = &Clues::default();
    let target = module.target;
    let names = &scope.names;
    let env = Environment { cx, text, target, names, clues, lenient: false };
    replacement(env, Surroundings { module, shapes: &scope.shapes, facts: None })
        .map_err(|failure| failure.locate(text))
}

fn replacement(env: Environment, surroundings: Surroundings) -> Parsed<(GlobalId, Global)> {
    let module = surroundings.module;
    let mut header = Parser::new(env, 0);
    let start = header.token.start;
    if header.word() != b"define" {
        return header.expected("`define`");
    }
    let (mut global, pending) = header.function(env.text.len() as u32)?;
    let pending = pending.expect("a definition has a body");
    let old = &module.globals[pending.id];
    if old.function().is_none()
        || (old.value_type, old.pointer_type) != (global.value_type, global.pointer_type)
    {
        let ty = type_text(env.cx, old.value_type);
        return fail(start, format!("a replacement must keep the symbol's type, `{ty}`"));
    }

    let facts = global.facts(env.cx);
    let mut parser = BodyParser::new(env, surroundings, facts);
    let mut definition = parser.definition(&pending, facts)?;
    let body = Arc::make_mut(&mut definition.body);
    for (was, label) in address_taken_blocks(old) {
        // Numbers shift with every edit, so a number is trusted only for a block that stays put.
        match parser
            .block_called(body, label)
            .filter(|&block| label.name().is_some() || block == was)
        {
            Some(block) => body.mark_address_taken(block, label),
            None => {
                let label = label.text(env.cx);
                return fail(start, format!("block `%{label}` must stay: its address is taken"));
            }
        }
    }
    for mention in header.mentions.iter().chain(&parser.parser.mentions) {
        mention.check_type(env, module)?;
        let Claim::HasBlock(label) = mention.claim else { continue };
        if mention.symbol == pending.id {
            let Some(block) = parser.block_called(body, label) else {
                return env.undefined(mention.at);
            };
            body.mark_address_taken(block, label);
        } else if address_taken_blocks(&module.globals[mention.symbol])
            .all(|(_, taken)| taken != label)
        {
            return fail(mention.at, "a replacement cannot newly take another function's block");
        }
    }
    global.function_mut().expect("it was read as a function").definition = Some(definition);
    Ok((pending.id, global))
}

fn address_taken_blocks(function: &Global) -> impl Iterator<Item = (Block, Label)> {
    let body = function.definition().map(|definition| &definition.body);
    body.into_iter().flat_map(|body| body.address_taken_blocks())
}
