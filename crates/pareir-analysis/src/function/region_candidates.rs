//! A function in the form in which repeated regions are searched for.
//!
//! Its instructions are a sequence of tokens in the order of the text. Each mention of a value or a
//! block says how far back the previous mention is. Two candidates map onto each other one to one,
//! branches and phi edges included, exactly when their tokens are equal and so are the distances
//! that stay inside them.

mod candidate;
mod mentions;
mod tokens;

use pareir_ir::{Body, Context, Inst, Op, Table, Value};

pub use self::candidate::Candidate;
pub use self::mentions::Role;
use self::mentions::{Mention, Mentions};
pub use self::tokens::{Token, block_tokens, body_tokens, forbids_outlining};
use crate::{FragileCode, Refusal, instruction_refusal, new_call_refusal, stays_with_caller};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RegionCandidates {
    /// The code, without debug information and markers. An index into this is a
    /// *position*. It is empty if nothing may be taken out of the function.
    pub insts: Vec<TokenizedInst>,
    mentions: Vec<Mention>,
    /// Why nothing may be taken out of the function, unless its author asked for that.
    pub refusal: Option<Refusal>,
}

/// An instruction with its token, and with what it takes to tell whether a run is a region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TokenizedInst {
    pub inst: Inst,
    /// `None` if no shared region may hold the instruction.
    pub token: Option<Token>,
    /// The positions from the first use of the result to the last.
    pub users: Option<Extent>,
    /// If the instruction starts a block, the positions from the first branch there to the last.
    branches: Option<Extent>,
    mentions: std::ops::Range<u32>,
    pub starts_block: bool,
    pub is_phi: bool,
    pub is_terminator: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub first: u32,
    pub last: u32,
}

impl RegionCandidates {
    /// `tokens` are those of all blocks, in order.
    pub fn new(cx: &Context, body: &Body, tokens: impl IntoIterator<Item = Option<Token>>) -> Self {
        if forbids_outlining(cx, body.signature(cx).function) {
            return Self::default();
        }
        if let refusal @ Some(_) = new_call_refusal(cx, body) {
            return Self { refusal, ..Self::default() };
        }
        let fragile = FragileCode::new(cx, body);
        let can_move =
            |inst| !fragile.contains(inst) && instruction_refusal(cx, body, inst).is_none();
        let code = body.all_insts().filter(|&inst| !body.inst(inst).op.is_debug()).zip(tokens);
        let code = code.filter(|&(inst, _)| !stays_with_caller(cx, body, inst));
        let mut insts = Vec::with_capacity(body.inst_count());
        let mut mentions = Mentions::new(body);
        let mut users = Table::filled(body.inst_count(), None);
        let mut branches = Table::filled(body.block_count(), None);
        let mut previous_block = None;
        for (position, (inst, token)) in (0..).zip(code) {
            let op = body.inst(inst).op;
            let block = body.block_of(inst);
            let starts_block = previous_block.replace(block) != Some(block);
            for &operand in body.operands(inst) {
                match operand {
                    Value::Block(to) if op != Op::Phi => extend(&mut branches[to], position),
                    Value::Inst(used) => extend(&mut users[used], position),
                    _ => {}
                }
            }
            insts.push(TokenizedInst {
                inst,
                token: token.filter(|_| can_move(inst)),
                users: None,
                branches: None,
                mentions: mentions.add_instruction(inst, starts_block),
                starts_block,
                is_phi: op == Op::Phi,
                is_terminator: op.is_terminator(),
            });
        }
        for (position, tokenized) in (0..).zip(&mut insts) {
            tokenized.users = users[tokenized.inst];
            tokenized.branches =
                branches[body.block_of(tokenized.inst)].filter(|_| tokenized.starts_block);
            if let Some(users) = tokenized.users {
                mentions.mark_last(tokenized.inst, users.first.min(position));
            }
        }
        Self { insts, mentions: mentions.into_list(), refusal: None }
    }

    /// What the instruction at `position` mentions, each with its distance as seen from a region
    /// that begins at `start`: zero where it is the region's first mention.
    #[inline]
    pub fn wiring(
        &self,
        start: usize,
        position: usize,
    ) -> impl DoubleEndedIterator<Item = (Role, u32)> {
        let horizon = self.insts[start].mentions.start;
        let range = &self.insts[position].mentions;
        let mentions_seen = range.start - horizon..range.end - horizon;
        self.mentions_at(position).iter().zip(mentions_seen).map(|(mention, seen)| {
            let distance = if mention.distance <= seen { mention.distance } else { 0 };
            (mention.role, distance)
        })
    }

    #[inline]
    fn mentions_at(&self, position: usize) -> &[Mention] {
        let range = &self.insts[position].mentions;
        &self.mentions[range.start as usize..range.end as usize]
    }
}

fn extend(extent: &mut Option<Extent>, position: u32) {
    extent.get_or_insert(Extent { first: position, last: position }).last = position;
}
