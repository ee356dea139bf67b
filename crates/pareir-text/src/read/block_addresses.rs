//! Finds the blocks that `blockaddress` and `uselistorder_bb` name from outside their function.

use pareir_ir::{Block, Definition, GlobalId, Label, Surroundings};
use rayon::prelude::*;

use super::body::BodyParser;
use super::entities::PendingBody;
use super::parser::{Claim, Environment, Mention};
use crate::error::{Parsed, fail};

/// Finds the blocks that `blockaddress` constants name. Few functions have such blocks, so those
/// functions are read again, and no table of labels is kept.
pub(super) fn find(
    env: Environment,
    surroundings: Surroundings,
    bodies: &[PendingBody],
    mentions: &[Mention],
) -> Parsed<Vec<(GlobalId, Block, Label)>> {
    let mut wanted: Vec<(GlobalId, Label, u32)> = mentions
        .iter()
        .filter_map(|mention| match mention.claim {
            Claim::HasBlock(label) => Some((mention.symbol, label, mention.at)),
            Claim::HasType(_) => None,
        })
        .collect();
    wanted.sort_by_key(|&(function, ..)| function);

    let in_function = |wanted: &[(GlobalId, Label, u32)]| {
        let (function, _, at) = wanted[0];
        let Ok(position) = bodies.binary_search_by_key(&function, |body| body.id) else {
            return fail(at, "only a function with a body has blocks");
        };
        let facts = surroundings.facts_of(env.cx, function);
        let mut parser = BodyParser::new(env, surroundings, facts);
        let Definition { body, .. } = parser.definition(&bodies[position], facts)?;
        let found = wanted.iter().map(|&(_, label, at)| match parser.block_called(&body, label) {
            Some(block) => Ok((function, block, label)),
            None => env.undefined(at),
        });
        found.collect::<Parsed<Vec<_>>>()
    };
    let found: Vec<_> =
        wanted.par_chunk_by(|(left, ..), (right, ..)| left == right).map(in_function).collect();
    Ok(found.into_iter().collect::<Parsed<Vec<_>>>()?.concat())
}
