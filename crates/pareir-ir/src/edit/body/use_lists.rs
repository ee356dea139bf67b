//! Keeps track of who uses each value while a body is edited.

use std::num::NonZeroU32;

use super::chain::{Chain, Links};
use crate::body::room_for;
use crate::{Body, Code, Id, Inst, Use, Value};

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
    /// The use lists of results, parameters and blocks, in that order.
    lists: [Vec<List>; 3],
    links: Links<Operand>,
    users: Vec<Inst>,
    /// Lets a rollback restore the order of each list, which a pass's later choices may follow.
    log: Vec<Undo>,
}

/// An operand, as a member of the list of its value.
#[derive(Clone, Copy)]
struct Entry {
    list: ListId,
    operand: Operand,
    is_code: bool,
}

#[derive(Clone, Copy)]
struct ListId {
    /// Which of [`UseLists::lists`] holds the list.
    kind: u8,
    index: u32,
}

enum Undo {
    Added(Entry),
    Removed { entry: Entry, before: Option<Operand> },
}

fn list_of(value: Value) -> Option<ListId> {
    match value {
        Value::Inst(inst) => Some(ListId { kind: 0, index: inst.index() as u32 }),
        Value::Param(index) => Some(ListId { kind: 1, index }),
        Value::Block(block) => Some(ListId { kind: 2, index: block.index() as u32 }),
        Value::Const(_) | Value::Metadata(_) => None,
    }
}

impl Entry {
    #[inline]
    fn of(at: Use, code: &Code) -> Option<Self> {
        let user = &code.storage.insts[at.user];
        let position = (user.first_operand + at.index) as usize;
        let operand = Operand::from_index(position);
        let is_code = !user.op.is_debug();
        Some(Self { list: list_of(code.storage.operands[position])?, operand, is_code })
    }
}

fn operands_of(user: Inst, code: &Code) -> impl Iterator<Item = Use> {
    (0..code.storage.insts[user].operand_count).map(move |index| Use { user, index })
}

impl UseLists {
    pub(super) fn new(body: &Body) -> Self {
        let mut uses = Self {
            lists: [Vec::with_capacity(room_for(body.inst_count())), Vec::new(), Vec::new()],
            links: Links::with_len(body.storage.operands.len()),
            users: Vec::with_capacity(room_for(body.storage.operands.len())),
            log: Vec::new(),
        };
        uses.resize(body, body.block_count());
        for at in body.all_insts().flat_map(|user| operands_of(user, body)) {
            if let Some(entry) = Entry::of(at, body) {
                uses.users[entry.operand.index()] = at.user;
                uses.link(entry, None);
            }
        }
        uses
    }

    pub(super) fn resize(&mut self, code: &Code, block_count: usize) {
        let lens = [code.inst_count(), code.storage.params.len(), block_count];
        for (lists, len) in self.lists.iter_mut().zip(lens) {
            lists.resize(len, List::default());
        }
        self.links.resize(code.storage.operands.len());
        self.users.resize(code.storage.operands.len(), Inst::from_index(0));
    }

    fn list(&self, value: Value) -> &List {
        let ListId { kind, index } =
            list_of(value).expect("uses of constants and metadata are not tracked");
        &self.lists[kind as usize][index as usize]
    }

    pub(super) fn of(&self, value: Value, code: &Code) -> impl Iterator<Item = Use> {
        self.links.iter(&self.list(value).operands).map(|operand| {
            let user = self.users[operand.index()];
            Use { user, index: operand.index() as u32 - code.storage.insts[user].first_operand }
        })
    }

    pub(super) fn first(&self, value: Value, code: &Code) -> Option<Use> {
        self.of(value, code).next()
    }

    pub(super) fn count_in_code(&self, value: Value) -> u32 {
        self.list(value).count_in_code
    }

    pub(super) fn add(&mut self, at: Use, code: &Code) {
        if let Some(entry) = Entry::of(at, code) {
            self.users[entry.operand.index()] = at.user;
            self.link(entry, None);
            self.log.push(Undo::Added(entry));
        }
    }

    pub(super) fn remove(&mut self, at: Use, code: &Code) {
        if let Some(entry) = Entry::of(at, code) {
            self.log.push(Undo::Removed { entry, before: self.links.next(entry.operand) });
            self.unlink(entry);
        }
    }

    pub(super) fn add_all(&mut self, user: Inst, code: &Code) {
        operands_of(user, code).for_each(|at| self.add(at, code));
    }

    pub(super) fn remove_all(&mut self, user: Inst, code: &Code) {
        operands_of(user, code).for_each(|at| self.remove(at, code));
    }

    pub(super) fn checkpoint(&self) -> usize {
        self.log.len()
    }

    pub(super) fn roll_back(&mut self, checkpoint: usize) {
        for undo in self.log.split_off(checkpoint).into_iter().rev() {
            match undo {
                Undo::Added(entry) => self.unlink(entry),
                Undo::Removed { entry, before } => self.link(entry, before),
            }
        }
    }

    #[inline]
    fn link(&mut self, entry: Entry, before: Option<Operand>) {
        let list = &mut self.lists[entry.list.kind as usize][entry.list.index as usize];
        list.count_in_code += u32::from(entry.is_code);
        self.links.insert(&mut list.operands, entry.operand, before);
    }

    fn unlink(&mut self, entry: Entry) {
        let list = &mut self.lists[entry.list.kind as usize][entry.list.index as usize];
        list.count_in_code -= u32::from(entry.is_code);
        self.links.remove(&mut list.operands, entry.operand);
    }
}
