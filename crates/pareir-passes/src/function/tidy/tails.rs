//! Keeps one copy of the code that several blocks end with, and a phi for each operand that differs.

use std::hash::Hash;

use indexmap::IndexMap;
use pareir_analysis::{ArgumentKind, CostModel, FragileCode, ParameterRules, Sizer};
use pareir_ir::{
    Block, Body, Context, Editor, Id, Inst, InstData, Intrinsic, Lists, Op, Position, Type, Use,
    Value,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Input, code_of, edges, likeness};
use crate::Report;

/// Blocks are grouped by this many of their last instructions, the longest likeness first.
const DEPTHS: [usize; 4] = [8, 5, 3, 2];

/// A call puts its arguments in fixed registers anyway, so phis before it cost little. Before other
/// code they hide induction variables and addressing modes from the back end.
const LEAST_GAIN_WITHOUT_CALL: i64 = 40;

/// One operand, as each block of a group has it.
type Column = SmallVec<[Value; 4]>;

/// An instruction, without the operands that a phi could supply.
#[derive(PartialEq, Eq, Hash)]
struct Outline {
    op: Op,
    ty: Type,
    operands: SmallVec<[Operand; 4]>,
}

#[derive(PartialEq, Eq, Hash)]
enum Operand {
    Any(Type),
    Exactly(Value),
    /// With whether the edge goes back. If two blocks agree in that for all their successors,
    /// neither dominates a block, so only their own edges take their results out.
    Destination(Block, bool),
}

/// The end of a block, last instruction first, each with the number of its outline.
struct Ending {
    block: Block,
    insts: Vec<Inst>,
    outlines: Vec<usize>,
}

struct Merge<'a> {
    endings: Vec<&'a Ending>,
    length: usize,
}

pub(super) fn merge(input: Input, report: &mut Report) -> Option<Body> {
    let Input { cx, body, .. } = input;
    let endings = endings(input);
    if endings.is_empty() {
        return None;
    }
    let model = CostModel::for_target(cx, body.target);
    let (sizes, handed_over) = (model.sizer(cx, body), edges::handed_over(body));
    let tails = Tails { cx, body, model, sizes, handed_over };
    let (mut merges, mut taken) = (Vec::new(), FxHashSet::default());
    for depth in DEPTHS {
        let mut groups = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
        for ending in endings.iter().filter(|it| !taken.contains(&it.block)) {
            if let Some(key) = ending.outlines.get(..depth) {
                groups.entry(key).or_default().push(ending);
            }
        }
        for endings in groups.into_values().filter(|group| group.len() > 1) {
            if let Some(length) = tails.best_length(&endings) {
                taken.extend(endings.iter().map(|ending| ending.block));
                merges.push(Merge { endings, length });
            }
        }
    }
    if merges.is_empty() || !likeness::allows_merging(cx, body) {
        return None;
    }
    let mut editor = Editor::new(cx, body);
    merges.iter().for_each(|merge| tails.rewrite(&mut editor, merge));
    edges::retain_entries(&mut editor, body, |_, from| !taken.contains(&from));
    report.count("tails-merged", (taken.len() - merges.len()) as u32);
    editor.finish()
}

/// Of the blocks that share their destinations with another, in the order of the text. Returns are
/// left apart, since the calls before them may become jumps.
fn endings(input: Input) -> Vec<Ending> {
    let Input { cx, body, cfg, .. } = input;
    let is_join = |&block: &Block| cfg.predecessors(block).len() > 1;
    let can_end = |&block: &Block| {
        let op = body.inst(body.terminator(block)).op;
        matches!(op, Op::Br | Op::Switch | Op::Invoke(_) | Op::Unreachable)
            && cfg.successors(block).iter().all(is_join)
    };
    let blocks = likeness::with_a_match(body.blocks().filter(can_end), |block, hasher| {
        cfg.successors(block).hash(hasher);
        let last = code_of(body, block).rev().take(DEPTHS[DEPTHS.len() - 1]);
        last.for_each(|inst| body.inst(inst).op.hash(hasher));
    });
    if blocks.is_empty() {
        return Vec::new();
    }
    let rules = ParameterRules::new(cx, body);
    let fragile = FragileCode::new(cx, body);
    let mut numbers = FxHashMap::default();
    let ending = |block| {
        let numbered = code_of(body, block).rev().map_while(|inst| {
            let next = numbers.len();
            let outline = outline(input, rules, inst).filter(|_| !fragile.contains(inst))?;
            Some((inst, *numbers.entry(outline).or_insert(next)))
        });
        let (insts, outlines) = numbered.unzip();
        Ending { block, insts, outlines }
    };
    blocks.into_iter().map(ending).collect()
}

fn outline(input: Input, rules: ParameterRules, user: Inst) -> Option<Outline> {
    let Input { cx, body, .. } = input;
    let InstData { op, ty, .. } = *body.inst(user);
    if op.is_pad() || !likeness::can_merge(cx, body, user) {
        return None;
    }
    let intrinsic = body.intrinsic(cx, user);
    let is_marker = matches!(intrinsic, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd));
    let operands = (0..).zip(body.operands(user)).map(|(index, &value)| {
        // Any other constant is part of the machine instruction, or decides which one is used.
        let is_loaded_anyway = match op {
            Op::Call(_) | Op::Invoke(_) => index > 0 && intrinsic.is_none(),
            Op::Store(_) => index == 0,
            _ => false,
        };
        match value {
            Value::Block(to) => Operand::Destination(to, input.goes_back(body.block_of(user), to)),
            Value::Const(_) if !is_loaded_anyway => Operand::Exactly(value),
            _ if is_marker || !rules.can_be_parameter(Use { user, index }) => {
                Operand::Exactly(value)
            }
            _ => Operand::Any(body.type_of(cx, value)),
        }
    });
    Some(Outline { op, ty, operands: operands.collect() })
}

struct Tails<'a> {
    cx: &'a Context,
    body: &'a Body,
    model: CostModel,
    sizes: Sizer<'a>,
    handed_over: Lists<Block, Use>,
}

/// The columns that need a phi.
#[derive(Default)]
struct Phis {
    columns: FxHashSet<Column>,
    /// How many of the columns hold each value.
    mentions: FxHashMap<Value, usize>,
    bytes: i64,
}

impl Tails<'_> {
    /// How many instructions to share for the greatest saving, if there is one.
    fn best_length(&self, endings: &[&Ending]) -> Option<usize> {
        let mut phis = Phis::default();
        self.columns_handed_over(endings).for_each(|column| self.require(&mut phis, column));
        // The successors' phis lose these entries to the new block.
        let spared_phis = phis.bytes;
        let mut saved = 0;
        let mut best = (i64::from(self.model.margin()), None);
        let mut has_call = false;
        let first = endings[0];
        let jump = i64::from(self.model.jump());
        let is_jump = self.body.operands(first.insts[0]).len() == 1;
        for (depth, outline) in first.outlines.iter().enumerate() {
            if endings.iter().any(|ending| ending.outlines.get(depth) != Some(outline)) {
                break;
            }
            let results = results(endings, depth);
            if phis.columns.remove(&results) {
                phis.bytes -= self.phi_size(&results);
                results.iter().for_each(|it| *phis.mentions.entry(*it).or_default() -= 1);
            }
            // Otherwise the copies use this result in different places.
            if results.iter().any(|it| phis.mentions.get(it).is_some_and(|&count| count > 0)) {
                break;
            }
            self.operand_columns(endings, depth).for_each(|it| self.require(&mut phis, it));
            let sizes = endings[1..]
                .iter()
                .map(|ending| i64::from(self.sizes.instruction(ending.insts[depth])));
            saved += match depth {
                0 if is_jump => 0,
                0 => sizes.map(|size| size - jump).sum(),
                _ => sizes.sum::<i64>(),
            };
            let gain = spared_phis + self.model.credited(saved) - phis.bytes;
            let inst = first.insts[depth];
            has_call |= self.body.inst(inst).op.call().is_some()
                && self.body.intrinsic(self.cx, inst).is_none();
            let is_worth_phis = has_call || gain - spared_phis > LEAST_GAIN_WITHOUT_CALL;
            if depth > 0 && is_worth_phis && gain > best.0 {
                best = (gain, Some(depth + 1));
            }
        }
        best.1
    }

    fn require(&self, phis: &mut Phis, column: Column) {
        if differs(&column) && !phis.columns.contains(&column) {
            phis.bytes += self.phi_size(&column);
            column.iter().for_each(|&value| *phis.mentions.entry(value).or_default() += 1);
            phis.columns.insert(column);
        }
    }

    /// An address or a comparison is no longer absorbed by its user once a phi stands between.
    fn phi_size(&self, column: &Column) -> i64 {
        let kind = |value: Value| match value.as_inst().map(|inst| self.body.inst(inst).op) {
            Some(Op::Alloca(_) | Op::Gep(_)) => ArgumentKind::Wide,
            Some(Op::ICmp(_) | Op::FCmp(_)) => ArgumentKind::Huge,
            _ => ArgumentKind::of(self.cx, value),
        };
        column.iter().map(|&value| i64::from(self.model.argument(kind(value)))).sum()
    }

    fn operand_columns(&self, endings: &[&Ending], depth: usize) -> impl Iterator<Item = Column> {
        (0..self.body.operands(endings[0].insts[depth]).len()).map(move |index| {
            endings.iter().map(|ending| self.body.operands(ending.insts[depth])[index]).collect()
        })
    }

    fn columns_handed_over(&self, endings: &[&Ending]) -> impl Iterator<Item = Column> {
        (0..self.handed_over[endings[0].block].len()).map(move |position| {
            let uses = endings.iter().map(|ending| self.handed_over[ending.block][position]);
            uses.map(|at| self.body.operands(at.user)[at.index as usize]).collect()
        })
    }

    /// Leaves the phis of the successors their entries for the old blocks.
    fn rewrite(&self, editor: &mut Editor, &Merge { ref endings, length }: &Merge) {
        let (body, first) = (self.body, endings[0]);
        let after_last = endings[endings.len() - 1].block.index() + 1;
        let name = editor.add_name("tail");
        let tail = editor.add_block(Some(name), body.blocks().nth(after_last));
        let mut values = FxHashMap::default();
        for depth in (0..length).rev() {
            let columns = self.operand_columns(endings, depth);
            let operands: Vec<_> =
                columns.map(|it| value_in(editor, tail, endings, &mut values, it)).collect();
            let shared =
                editor.insert(Position::End(tail), *body.inst(first.insts[depth]), &operands);
            for other in &endings[1..] {
                likeness::absorb(editor, shared, body.inst(other.insts[depth]));
            }
            values.insert(results(endings, depth), Value::Inst(shared));
        }
        for (&at, column) in
            self.handed_over[first.block].iter().zip(self.columns_handed_over(endings))
        {
            let value = value_in(editor, tail, endings, &mut values, column);
            editor.set_operand(at, value);
            editor.set_operand(Use { index: at.index + 1, ..at }, Value::Block(tail));
        }
        for Ending { block, insts, .. } in endings {
            insts[..length].iter().for_each(|&inst| editor.erase(inst));
            let location = body.inst(insts[length - 1]).location;
            let jump = InstData::new(Op::Br, Type::VOID).with_location(location);
            editor.insert(Position::End(*block), jump, &[Value::Block(tail)]);
        }
    }
}

/// What stands for `column` in the block `tail`: a common value, a shared result or a phi.
fn value_in(
    editor: &mut Editor,
    tail: Block,
    endings: &[&Ending],
    values: &mut FxHashMap<Column, Value>,
    column: Column,
) -> Value {
    if !differs(&column) {
        return column[0];
    }
    *values.entry(column).or_insert_with_key(|column| {
        let entries = column.iter().zip(endings);
        let operands: Vec<_> =
            entries.flat_map(|(&it, from)| [it, Value::Block(from.block)]).collect();
        let phi = InstData::new(Op::Phi, editor.type_of(editor.cx, column[0]));
        Value::Inst(editor.insert(Position::Start(tail), phi, &operands))
    })
}

fn results(endings: &[&Ending], depth: usize) -> Column {
    endings.iter().map(|ending| Value::Inst(ending.insts[depth])).collect()
}

fn differs(column: &Column) -> bool {
    column.iter().any(|&value| value != column[0])
}
