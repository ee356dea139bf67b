//! Keeps one copy of the code that several blocks end with, and a phi for each operand that differs.

use std::hash::Hash;

use indexmap::IndexMap;
use pareir_analysis::{ArgumentKind, CostModel, FragileCode, ParameterRules, Sizer};
use pareir_ir::digest::{InstParts, Operation, Policy};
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
struct Pattern {
    operation: Operation,
    operands: SmallVec<[Operand; 4]>,
}

#[derive(PartialEq, Eq, Hash)]
enum Operand {
    Any(Type),
    Exactly(Value),
    /// If two blocks agree in `goes_back` for all their successors, neither dominates a block, so
    /// only their own edges take their results out.
    Destination {
        to: Block,
        goes_back: bool,
    },
}

/// The end of a block, last instruction first, each with the number of its pattern.
struct Ending {
    block: Block,
    insts: Vec<Inst>,
    patterns: Vec<usize>,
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
    let sizes = model.sizer(cx, body);
    let handed_over = edges::handed_over(body);
    let tails = Tails { cx, body, model, sizes, handed_over };
    let mut merges = Vec::new();
    let mut taken = FxHashSet::default();
    for depth in DEPTHS {
        let mut groups = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
        for ending in endings.iter().filter(|ending| !taken.contains(&ending.block)) {
            if let Some(key) = ending.patterns.get(..depth) {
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

/// The endings of the blocks that share their destinations with another, in the order of the text.
/// Returns are left apart, since the calls before them may become jumps.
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
            let pattern = pattern(input, rules, inst).filter(|_| !fragile.contains(inst))?;
            Some((inst, *numbers.entry(pattern).or_insert(next)))
        });
        let (insts, patterns) = numbered.unzip();
        Ending { block, insts, patterns }
    };
    blocks.into_iter().map(ending).collect()
}

/// `None` if `inst` cannot be shared.
fn pattern(input: Input, rules: ParameterRules, inst: Inst) -> Option<Pattern> {
    let Input { cx, body, .. } = input;
    if body.inst(inst).op.is_pad() || !likeness::can_merge(cx, body, inst) {
        return None;
    }
    let intrinsic = body.intrinsic(cx, inst);
    Some(body.walk(inst, &mut PatternMaker { input, rules, intrinsic }))
}

/// The policy of tails, for one instruction. It leaves out annotations, and loosens an operand
/// that a phi could supply to its type.
struct PatternMaker<'a> {
    input: Input<'a>,
    rules: ParameterRules<'a>,
    /// The intrinsic that the instruction calls.
    intrinsic: Option<Intrinsic>,
}

impl Policy for PatternMaker<'_> {
    type Key = Pattern;

    #[inline]
    fn instruction(&mut self, InstParts { operation, operands, .. }: InstParts<'_>) -> Pattern {
        Pattern { operation, operands: SmallVec::with_capacity(operands.len()) }
    }

    #[inline]
    fn operand(&mut self, pattern: &mut Pattern, at: Use, value: Value) {
        let Input { cx, body, .. } = self.input;
        let is_marker =
            matches!(self.intrinsic, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd));
        // Any other constant is part of the machine instruction, or decides which one is used.
        let is_loaded_anyway = match pattern.operation.op {
            Op::Call(_) | Op::Invoke(_) => at.index > 0 && self.intrinsic.is_none(),
            Op::Store(_) => at.index == 0,
            _ => false,
        };
        pattern.operands.push(match value {
            Value::Block(to) => {
                let goes_back = self.input.goes_back(body.block_of(at.user), to);
                Operand::Destination { to, goes_back }
            }
            Value::Const(_) if !is_loaded_anyway => Operand::Exactly(value),
            _ if is_marker || !self.rules.can_be_parameter(at) => Operand::Exactly(value),
            _ => Operand::Any(body.type_of(cx, value)),
        });
    }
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
        let mut best_gain = i64::from(self.model.margin());
        let mut best_length = None;
        let mut has_call = false;
        let first = endings[0];
        let jump = i64::from(self.model.jump());
        let is_jump = self.body.operands(first.insts[0]).len() == 1;
        for (depth, pattern) in first.patterns.iter().enumerate() {
            if endings.iter().any(|ending| ending.patterns.get(depth) != Some(pattern)) {
                break;
            }
            let results = results(endings, depth);
            if phis.columns.remove(&results) {
                phis.bytes -= self.phi_size(&results);
                results.iter().for_each(|result| *phis.mentions.entry(*result).or_default() -= 1);
            }
            // A result that another column still holds is used in different places by the copies.
            if results
                .iter()
                .any(|result| phis.mentions.get(result).is_some_and(|&count| count > 0))
            {
                break;
            }
            self.operand_columns(endings, depth).for_each(|column| self.require(&mut phis, column));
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
            if depth > 0 && is_worth_phis && gain > best_gain {
                best_gain = gain;
                best_length = Some(depth + 1);
            }
        }
        best_length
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

    /// Moves the shared code to a new block. The successors' phis keep their entries for the old
    /// blocks, which the caller removes.
    fn rewrite(&self, editor: &mut Editor, &Merge { ref endings, length }: &Merge) {
        let body = self.body;
        let first = endings[0];
        let after_last = endings[endings.len() - 1].block.index() + 1;
        let name = editor.add_name("tail");
        let tail = editor.add_block(Some(name), body.blocks().nth(after_last));
        let mut values = FxHashMap::default();
        for depth in (0..length).rev() {
            let columns = self.operand_columns(endings, depth);
            let operands: Vec<_> = columns
                .map(|column| value_in(editor, tail, endings, &mut values, column))
                .collect();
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
            entries.flat_map(|(&value, from)| [value, Value::Block(from.block)]).collect();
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
