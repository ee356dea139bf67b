//! Keeps track of who uses each value while a body is edited.

use std::num::NonZeroU32;

use super::chain::{Chain, Links};
use crate::*;

/// A position in the operand pool.
#[derive(Clone, Copy)]
struct Operand(NonZeroU32);

impl Id for Operand {
    fn from_index(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy, Default)]
struct List {
    operands: Chain<Operand>,
    count_in_code: u32,
}

pub(super) struct UseLists {
    /// For results, parameters and blocks, in that order.
    lists: [Vec<List>; 3],
    links: Links<Operand>,
    users: Vec<Inst>,
}

fn list_of(value: Value) -> Option<(usize, usize)> {
    match value {
        Value::Inst(inst) => Some((0, inst.index())),
        Value::Param(index) => Some((1, index as usize)),
        Value::Block(block) => Some((2, block.index())),
        Value::Const(_) | Value::Metadata(_) => None,
    }
}

impl UseLists {
    /// Empty lists, with room for `body`.
    pub(super) fn new(body: &Body) -> Self {
        let mut empty =
            Self { lists: Default::default(), links: Links::with_len(0), users: Vec::new() };
        empty.resize(body, body.block_count());
        empty
    }

    pub(super) fn resize(&mut self, code: &Code, block_count: usize) {
        let lens = [code.inst_count(), code.params.len(), block_count];
        for (lists, len) in self.lists.iter_mut().zip(lens) {
            lists.resize(len, List::default());
        }
        self.links.resize(code.operands.len());
        self.users.resize(code.operands.len(), Inst::from_index(0));
    }

    fn list(&self, value: Value) -> &List {
        let (kind, index) = list_of(value).expect("uses of constants and metadata are not tracked");
        &self.lists[kind][index]
    }

    pub(super) fn of(&self, value: Value, code: &Code) -> impl Iterator<Item = Use> {
        self.links.iter(&self.list(value).operands).map(|operand| {
            let user = self.users[operand.index()];
            Use { user, index: operand.index() as u32 - code.insts[user].first_operand }
        })
    }

    pub(super) fn first(&self, value: Value, code: &Code) -> Option<Use> {
        self.of(value, code).next()
    }

    pub(super) fn count_in_code(&self, value: Value) -> u32 {
        self.list(value).count_in_code
    }

    #[inline]
    pub(super) fn add(&mut self, at: Use, code: &Code) {
        let user = &code.insts[at.user];
        let position = (user.first_operand + at.index) as usize;
        if let Some((kind, index)) = list_of(code.operands[position]) {
            let list = &mut self.lists[kind][index];
            list.count_in_code += u32::from(!user.op.is_debug());
            self.links.insert(&mut list.operands, Operand::from_index(position), None);
            self.users[position] = at.user;
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, at: Use, code: &Code) {
        let user = &code.insts[at.user];
        let position = (user.first_operand + at.index) as usize;
        if let Some((kind, index)) = list_of(code.operands[position]) {
            let list = &mut self.lists[kind][index];
            list.count_in_code -= u32::from(!user.op.is_debug());
            self.links.remove(&mut list.operands, Operand::from_index(position));
        }
    }

    pub(super) fn add_all(&mut self, user: Inst, code: &Code) {
        (0..code.insts[user].operand_count).for_each(|index| self.add(Use { user, index }, code));
    }

    pub(super) fn remove_all(&mut self, user: Inst, code: &Code) {
        (0..code.insts[user].operand_count)
            .for_each(|index| self.remove(Use { user, index }, code));
    }
}
