//! Values and blocks told apart by when they were last mentioned, and not by name.

use std::ops::Range;

use pareir_ir::{Body, Id, Inst, Op, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mention {
    pub(super) role: Role,
    /// How many mentions ago the same thing was mentioned; zero if never.
    pub(super) distance: u32,
    /// On the last mention of a result that has users, one more than the position of the first.
    /// Otherwise zero.
    pub(super) retires_since: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The instruction as the place that a branch goes to.
    Label,
    Result,
    Operand,
    Destination,
    /// The branch that a phi's value comes along.
    Edge,
}

pub(super) struct Mentions<'a> {
    body: &'a Body,
    list: Vec<Mention>,
    /// The index of the latest mention of each instruction, then each block, then each parameter.
    latest: Vec<Option<u32>>,
}

impl<'a> Mentions<'a> {
    pub(super) fn new(body: &'a Body) -> Self {
        let latest = vec![None; body.inst_count() + body.block_count() + body.params().len()];
        Self { body, list: Vec::with_capacity(body.inst_count() * 4), latest }
    }

    pub(super) fn add_instruction(&mut self, inst: Inst, starts_block: bool) -> Range<u32> {
        let body = self.body;
        let first = self.list.len() as u32;
        self.add(Role::Label, starts_block.then(|| Value::Block(body.block_of(inst))));
        self.add(Role::Result, Some(Value::Inst(inst)));
        for &operand in body.operands(inst) {
            match operand {
                Value::Block(from) if body.inst(inst).op == Op::Phi => {
                    self.add(Role::Edge, Some(Value::Inst(body.terminator(from))));
                }
                Value::Block(_) => self.add(Role::Destination, Some(operand)),
                Value::Inst(_) | Value::Param(_) => self.add(Role::Operand, Some(operand)),
                Value::Const(_) | Value::Metadata(_) => {}
            }
        }
        first..self.list.len() as u32
    }

    /// Marks the last mention of `inst`, which was first mentioned at position `since`.
    pub(super) fn mark_last(&mut self, inst: Inst, since: u32) {
        let last = self.latest[inst.index()].expect("its own token mentions it");
        self.list[last as usize].retires_since = since + 1;
    }

    pub(super) fn into_list(mut self) -> Vec<Mention> {
        self.list.shrink_to_fit();
        self.list
    }

    fn add(&mut self, role: Role, subject: Option<Value>) {
        let insts = self.body.inst_count();
        let blocks = self.body.block_count();
        let index = match subject {
            Some(Value::Inst(inst)) => Some(inst.index()),
            Some(Value::Block(block)) => Some(insts + block.index()),
            Some(Value::Param(param)) => Some(insts + blocks + param as usize),
            _ => None,
        };
        let now = self.list.len() as u32;
        let previous = index.and_then(|index| self.latest[index].replace(now));
        let distance = previous.map_or(0, |then| now - then);
        self.list.push(Mention { role, distance, retires_since: 0 });
    }
}
