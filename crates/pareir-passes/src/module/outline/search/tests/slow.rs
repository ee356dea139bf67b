//! The slow twin of the search. It writes out every run of instructions in a normal form and puts
//! equal ones together. It reads the IR, and knows nothing of tokens, distances or hashes.

use std::ops::Range;

use pareir_ir::{BinaryOp, Body, Const, Context, Inst, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::module::outline::constants::Strictness;
use crate::module::outline::sequence::Site;

/// All runs of one length that have the same normal form.
pub(super) struct Class {
    pub(super) length: usize,
    /// The runs that are regions, in order.
    pub(super) regions: Vec<Site>,
    /// The runs that no earlier code branches into. The regions are among them.
    pub(super) runs: Vec<Site>,
    pub(super) inputs: usize,
    pub(super) constants: usize,
    /// Whether the same operation comes before each of the runs.
    pub(super) extends_left: bool,
}

impl Class {
    /// How many instructions go if one function serves as many regions as do not overlap.
    pub(super) fn removed_instructions(&self) -> u64 {
        let mut disjoint: Vec<Site> = Vec::new();
        for &site in &self.regions {
            if disjoint.last().is_none_or(|last| !last.overlaps(site, self.length)) {
                disjoint.push(site);
            }
        }
        (disjoint.len().saturating_sub(1) * self.length) as u64
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Operand {
    Variable(Type),
    Block,
    /// The value is left out if it may differ between copies.
    Constant(Type, Option<Const>),
}

/// An instruction without the names of its values and blocks.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Operation {
    op: Op,
    ty: Type,
    operands: Vec<Operand>,
}

#[derive(PartialEq, Eq, Hash)]
struct NormalForm {
    operations: Vec<Operation>,
    /// Each value and block that the run mentions, numbered in the order of first mention.
    names: Vec<usize>,
}

struct Function<'a> {
    cx: &'a Context,
    body: &'a Body,
    insts: Vec<Inst>,
    strictness: Strictness,
}

pub(super) fn classes(cx: &Context, bodies: &[&Body], strictness: Strictness) -> Vec<Class> {
    let functions: Vec<_> = bodies
        .iter()
        .map(|&body| Function { cx, body, insts: body.all_insts().collect(), strictness })
        .collect();
    let mut equal_runs = FxHashMap::<NormalForm, Vec<Site>>::default();
    for (index, function) in functions.iter().enumerate() {
        for start in (0..function.insts.len()).filter(|&start| function.can_cut_before(start)) {
            for end in start + 1..=function.insts.len() {
                if function.branches_into(start..end).all(|branch| branch >= start) {
                    let site = Site { function: index as u32, start: start as u32 };
                    equal_runs.entry(function.normal_form(start..end)).or_default().push(site);
                }
            }
        }
    }

    let function_of = |site: Site| &functions[site.function as usize];
    let class = |(form, runs): (NormalForm, Vec<Site>)| {
        let length = form.operations.len();
        let is_region = |site: &Site| function_of(*site).is_region(site.positions(length));
        let before = |site: Site| {
            let position = (site.start as usize).checked_sub(1)?;
            Some(function_of(site).operation(position))
        };
        let first = runs[0];
        let operands = form.operations.iter().flat_map(|operation| &operation.operands);
        Class {
            length,
            regions: runs.iter().copied().filter(is_region).collect(),
            inputs: function_of(first).inputs(first.positions(length)),
            constants: operands.filter(|operand| matches!(operand, Operand::Constant(..))).count(),
            extends_left: before(first).is_some()
                && runs.iter().all(|&run| before(run) == before(first)),
            runs,
        }
    };
    equal_runs.into_iter().filter(|(_, runs)| runs.len() > 1).map(class).collect()
}

impl Function<'_> {
    fn starts_block(&self, inst: Inst) -> bool {
        self.body.insts(self.body.block_of(inst)).start() == inst
    }

    fn can_cut_before(&self, position: usize) -> bool {
        let Some(&inst) = self.insts.get(position) else { return true };
        self.starts_block(inst) || self.body.inst(inst).op != Op::Phi
    }

    /// The positions of the branches that enter `run` after its first instruction.
    fn branches_into(&self, run: Range<usize>) -> impl Iterator<Item = usize> {
        let body = self.body;
        let inner = &self.insts[run.start + 1..run.end];
        (0..self.insts.len()).filter(move |&position| {
            let inst = self.insts[position];
            body.inst(inst).op.is_terminator()
                && body.successors(inst).any(|block| inner.contains(&body.insts(block).start()))
        })
    }

    fn is_region(&self, run: Range<usize>) -> bool {
        self.can_cut_before(run.end)
            && self.branches_into(run.clone()).all(|branch| run.contains(&branch))
    }

    fn inputs(&self, run: Range<usize>) -> usize {
        let insts = &self.insts[run];
        let is_input = |operand: &&Value| match operand {
            Value::Inst(inst) => !insts.contains(inst),
            other => matches!(other, Value::Param(_)),
        };
        let operands = insts.iter().flat_map(|&inst| self.body.operands(inst));
        operands.filter(is_input).collect::<FxHashSet<_>>().len()
    }

    fn operation(&self, position: usize) -> Operation {
        let inst = self.insts[position];
        let data = self.body.inst(inst);
        let operand = |(index, &value): (usize, &Value)| match value {
            Value::Block(_) => Operand::Block,
            Value::Const(constant) => {
                let is_divisor = data.op == Op::Binary(BinaryOp::UDiv) && index == 1;
                let must_agree = is_divisor || self.strictness == Strictness::Exact;
                Operand::Constant(self.cx[constant].ty, must_agree.then_some(constant))
            }
            _ => Operand::Variable(self.body.type_of(self.cx, value)),
        };
        let operands = self.body.operands(inst).iter().enumerate().map(operand).collect();
        Operation { op: data.op, ty: data.ty, operands }
    }

    fn normal_form(&self, run: Range<usize>) -> NormalForm {
        let body = self.body;
        // `None` is a place in the middle of a block, which nothing else can mention.
        let mut mentioned: Vec<Option<Value>> = Vec::new();
        for &inst in &self.insts[run.clone()] {
            mentioned.push(self.starts_block(inst).then(|| Value::Block(body.block_of(inst))));
            mentioned.push(Some(Value::Inst(inst)));
            for &operand in body.operands(inst) {
                match operand {
                    Value::Const(_) => {}
                    // A phi names the end of a block, and a run may hold that without the start.
                    Value::Block(from) if body.inst(inst).op == Op::Phi => {
                        mentioned.push(Some(Value::Inst(body.terminator(from))));
                    }
                    _ => mentioned.push(Some(operand)),
                }
            }
        }
        let first_mention = |index: usize| match mentioned[index] {
            Some(_) => mentioned.iter().position(|&other| other == mentioned[index]).unwrap(),
            None => index,
        };
        NormalForm {
            operations: run.map(|position| self.operation(position)).collect(),
            names: (0..mentioned.len()).map(first_mention).collect(),
        }
    }
}
