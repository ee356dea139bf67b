//! Queries about one block.

use pareir_analysis::{BlockContent, BlockSummary, Token};

use crate::{Db, Query, Version};

/// A block's identity is its content, so it outlives edits to the other blocks and any
/// renumbering that they cause. Equal blocks of all functions are one.
#[salsa::interned(revisions = usize::MAX)]
pub struct Block<'db> {
    content: BlockContent,
}

/// The blocks of a body, in its order. Nothing asks for them unless it needs them, since making
/// them takes about as long as reading the function.
#[salsa::tracked(returns(deref))]
pub fn blocks<'db>(db: &'db dyn Db, version: Version<'db>) -> Vec<Block<'db>> {
    db.record(Query::Blocks);
    let body = version.body(db);
    body.blocks()
        .map(|block| Block::new(db, BlockContent::new(db.context(), body, block)))
        .collect()
}

#[salsa::tracked]
pub fn block_summary<'db>(db: &'db dyn Db, block: Block<'db>) -> BlockSummary {
    db.record(Query::BlockSummary);
    BlockSummary::new(db.context(), block.content(db))
}

#[salsa::tracked(returns(deref))]
pub fn block_tokens<'db>(db: &'db dyn Db, block: Block<'db>) -> Vec<Option<Token>> {
    db.record(Query::BlockTokens);
    pareir_analysis::block_tokens(db.context(), block.content(db))
}
