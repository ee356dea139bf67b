//! Gives loops a preheader and moves their invariants into it, which is valid by itself.
//!
//! A loop that tests first may run no round, so the loads of its body go behind a copy of that test:
//!
//! ```llvm
//!   %first = icmp slt i32 0, %n
//!   br i1 %first, label %loop.loads, label %loop.before
//! loop.loads:
//!   %loaded = load ptr, ptr %field
//!   br label %loop.before
//! loop.before:
//!   %base = phi ptr [ poison, %entry ], [ %loaded, %loop.loads ]
//! ```

use pareir_ir::{
    Attachments, Block, Body, Editor, Flags, Id, Inst, InstData, IntPredicate, Op, Position, Table,
    Type, Use, Value,
};
use rustc_hash::FxHashMap;

use super::Input;
use super::survey::Site;

/// The new body and the sites in it, or `None` if the loops are ready as they are.
pub(super) fn loops(input: Input, sites: &[Site]) -> Option<(Body, Vec<Site>)> {
    let is_ready = |site: &Site| site.invariants.is_empty() && preheader_of(input, site).is_some();
    if sites.iter().all(is_ready) {
        return None;
    }
    let mut editor = Editor::new(input.cx, input.body);
    for site in sites {
        let preheader =
            preheader_of(input, site).unwrap_or_else(|| add_preheader(&mut editor, input, site));
        hoist(&mut editor, input, site, preheader);
    }

    let mut new_blocks = FxHashMap::default();
    let mut new_insts = Table::filled(editor.inst_count(), None);
    let mut positions = 0..;
    for (position, block) in editor.blocks().enumerate() {
        new_blocks.insert(block, Block::from_index(position));
        for inst in editor.insts(block) {
            new_insts[inst] = positions.next().map(Inst::from_index);
        }
    }
    let follow = |site: &Site| Site {
        header: new_blocks[&site.header],
        writes: site.writes.iter().filter_map(|&write| new_insts[write]).collect(),
        invariants: Vec::new(),
    };
    Some((editor.finish()?, sites.iter().map(follow).collect()))
}

/// The blocks outside the loop that branch to its header, once for each edge.
fn entries(Input { analyses, .. }: Input, header: Block) -> impl Iterator<Item = Block> {
    let loops = analyses.loops();
    let is_outside =
        move |&from: &Block| !loops.loop_of(header).is_some_and(|id| loops.contains(id, from));
    analyses.cfg().predecessors(header).iter().copied().filter(is_outside)
}

fn preheader_of(input: Input, site: &Site) -> Option<Block> {
    let mut entries = entries(input, site.header);
    let only = entries.next().filter(|_| entries.next().is_none())?;
    (input.body.operands(input.body.terminator(only)).len() == 1).then_some(only)
}

fn add_preheader(editor: &mut Editor, input: Input, site: &Site) -> Block {
    let header = site.header;
    let body = input.body;
    let preheader = add_block(editor, "loop.entry", header);
    let mut entries: Vec<_> = entries(input, header).collect();
    entries.dedup();
    for &from in &entries {
        retarget(editor, body.terminator(from), header, preheader);
    }
    for phi in body.phis(header) {
        let (outside, inside): (Vec<_>, Vec<_>) =
            editor.incoming(phi).partition(|(_, from)| entries.binary_search(from).is_ok());
        let operands = |edges: &[(Value, Block)]| -> Vec<_> {
            edges.iter().flat_map(|&(value, from)| [value, Value::Block(from)]).collect()
        };
        let (mut start, _) = outside[0];
        if outside.iter().any(|&(value, _)| value != start) {
            let data = InstData::new(Op::Phi, body.inst(phi).ty);
            start = Value::Inst(editor.insert(Position::End(preheader), data, &operands(&outside)));
        }
        editor.set_operands(phi, &[operands(&[(start, preheader)]), operands(&inside)].concat());
    }
    jump(editor, preheader, header);
    preheader
}

fn hoist(editor: &mut Editor, input: Input, site: &Site, preheader: Block) {
    let with_guard = |is_guarded| {
        site.invariants
            .iter()
            .filter(move |invariant| invariant.is_guarded == is_guarded)
            .map(|invariant| invariant.inst)
    };
    let entering = editor.terminator(preheader).expect("a preheader ends in a branch");
    let mut seen = FxHashMap::default();
    for inst in with_guard(false) {
        move_out(editor, inst, Position::Before(entering), &mut seen);
    }
    if with_guard(true).next().is_none() {
        return;
    }
    let (condition, copies) = first_test(editor, site.header, entering);
    let stays_if = stays_if(input, site.header);
    if constant_truth(editor, condition) == Some(stays_if) {
        erase_copies(editor, copies);
        for inst in with_guard(true) {
            move_out(editor, inst, Position::Before(entering), &mut seen);
        }
        return;
    }

    let loads = add_block(editor, "loop.loads", site.header);
    let before = add_block(editor, "loop.before", site.header);
    let end = jump(editor, loads, before);
    let kept: Vec<_> = with_guard(true)
        .filter(|&inst| move_out(editor, inst, Position::Before(end), &mut seen))
        .collect();
    for inst in kept {
        let uses: Vec<_> =
            editor.uses(Value::Inst(inst)).filter(|at| editor.block_of(at.user) != loads).collect();
        let ty = editor.inst(inst).ty;
        let unused = Value::Const(editor.cx.poison(ty));
        let edges = [unused, Value::Block(preheader), Value::Inst(inst), Value::Block(loads)];
        let phi = editor.insert(Position::End(before), InstData::new(Op::Phi, ty), &edges);
        for at in uses {
            editor.set_operand(at, Value::Inst(phi));
        }
        if !editor.is_used(Value::Inst(phi)) {
            editor.erase(phi);
        }
    }
    jump(editor, before, site.header);
    for phi in phis(editor, site.header) {
        retarget(editor, phi, preheader, before);
    }
    let [stay, leave] = [loads, before].map(Value::Block);
    let (then, otherwise) = if stays_if { (stay, leave) } else { (leave, stay) };
    editor.set_operands(entering, &[condition, then, otherwise]);
    erase_copies(editor, copies);
}

type Computation = (Op, Flags, Type, Attachments, Vec<Value>);

/// Moves `inst` out of its loop, and returns whether it is still there: a repeat of an earlier
/// computation is replaced with that one.
fn move_out(
    editor: &mut Editor,
    inst: Inst,
    to: Position,
    seen: &mut FxHashMap<Computation, Inst>,
) -> bool {
    let data = for_outside(editor, inst);
    let key = (data.op, data.flags, data.ty, data.attachments, editor.operands(inst).to_vec());
    let first = *seen.entry(key).or_insert(inst);
    if first == inst {
        editor.update(inst, |old| *old = data);
        editor.move_to(inst, to);
    } else {
        editor.replace_all_uses(Value::Inst(inst), Value::Inst(first));
        editor.erase(inst);
    }
    first == inst
}

/// `inst` as it can stand outside its loop: without a location, and without metadata that may hold
/// for one round only.
fn for_outside(editor: &Editor, inst: Inst) -> InstData {
    let cx = editor.cx;
    let mut data = *editor.inst(inst);
    let tag =
        cx[data.attachments].iter().find(|attachment| &cx[attachment.kind] == b"tbaa").copied();
    data.attachments = cx.intern(tag.as_slice());
    data.with_location(None)
}

/// Copies the header's first round to before `entering`. Returns its condition and the copies.
fn first_test(editor: &mut Editor, header: Block, entering: Inst) -> (Value, Vec<Inst>) {
    let preheader = editor.block_of(entering);
    let mut first_round = FxHashMap::default();
    let mut copies = Vec::new();
    let mut code: Vec<_> =
        editor.insts(header).filter(|&inst| !editor.inst(inst).op.is_debug()).collect();
    let branch = code.pop().expect("a header ends in a branch");
    for inst in code {
        let start = editor.incoming(inst).find(|&(_, from)| from == preheader);
        let value = start.map(|(value, _)| value).unwrap_or_else(|| {
            let translate = |operand| *first_round.get(operand).unwrap_or(operand);
            let operands: Vec<_> = editor.operands(inst).iter().map(translate).collect();
            let data = for_outside(editor, inst).with_name(None);
            let copy = editor.insert(Position::Before(entering), data, &operands);
            copies.push(copy);
            Value::Inst(copy)
        });
        first_round.insert(Value::Inst(inst), value);
    }
    let condition = editor.operands(branch)[0];
    (*first_round.get(&condition).unwrap_or(&condition), copies)
}

fn erase_copies(editor: &mut Editor, copies: Vec<Inst>) {
    for copy in copies.into_iter().rev() {
        if !editor.is_used(Value::Inst(copy)) {
            editor.erase(copy);
        }
    }
}

/// The value of the header's condition that keeps the loop going.
fn stays_if(Input { body, analyses, .. }: Input, header: Block) -> bool {
    let loops = analyses.loops();
    let then = body.successors(body.terminator(header)).next();
    loops.loop_of(header).zip(then).is_some_and(|(id, then)| loops.contains(id, then))
}

/// The result of a comparison of two numbers.
fn constant_truth(editor: &Editor, condition: Value) -> Option<bool> {
    use IntPredicate::*;
    let cx = editor.cx;
    let compare = condition.as_inst()?;
    let (Op::ICmp(predicate), &[Value::Const(left), Value::Const(right)]) =
        (editor.inst(compare).op, editor.operands(compare))
    else {
        return None;
    };
    let order = match predicate {
        Sgt | Sge | Slt | Sle => cx.signed_value(left)?.cmp(&cx.signed_value(right)?),
        _ => cx.unsigned_value(left)?.cmp(&cx.unsigned_value(right)?),
    };
    Some(match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    })
}

pub(super) fn phis(editor: &Editor, block: Block) -> Vec<Inst> {
    editor.insts(block).take_while(|&inst| editor.inst(inst).op == Op::Phi).collect()
}

fn add_block(editor: &mut Editor, name: &str, before: Block) -> Block {
    let name = editor.add_name(name);
    editor.add_block(Some(name), Some(before))
}

fn jump(editor: &mut Editor, from: Block, to: Block) -> Inst {
    editor.insert(Position::End(from), InstData::new(Op::Br, Type::VOID), &[Value::Block(to)])
}

/// Makes a terminator or a phi name `new` where it names `old`.
pub(super) fn retarget(editor: &mut Editor, user: Inst, old: Block, new: Block) {
    for index in 0..editor.operands(user).len() {
        if editor.operands(user)[index] == Value::Block(old) {
            editor.set_operand(Use { user, index: index as u32 }, Value::Block(new));
        }
    }
}
