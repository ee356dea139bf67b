//! Random edits, which need not make sense as code.

use std::collections::HashSet;

use fastrand::Rng;
use pareir_ir::{Block, Code, Editor, Id, Inst, InstData, Op, Position, Type, Use, Value, verify};

use crate::{Fixture, local_values, test_data};

/// All that can be read from an editor.
#[derive(Debug, PartialEq)]
struct State {
    code: Code,
    layout: Vec<(Block, Vec<Inst>)>,
    uses: Vec<(Vec<Use>, bool)>,
}

impl State {
    fn of(editor: &Editor) -> Self {
        let uses_of = |value| (editor.uses(value).collect(), editor.is_used(value));
        Self {
            code: Code::clone(editor),
            layout: editor.blocks().map(|block| (block, editor.insts(block).collect())).collect(),
            uses: local_values(editor).into_iter().map(uses_of).collect(),
        }
    }
}

fn assert_use_lists_match_operands(editor: &Editor) {
    let mut operands = Vec::new();
    for user in editor.blocks().flat_map(|block| editor.insts(block)) {
        operands.extend(
            (0..).zip(editor.operands(user)).map(|(index, &value)| (value, Use { user, index })),
        );
    }
    for value in local_values(editor) {
        let uses: HashSet<Use> =
            operands.iter().filter(|&&(used, _)| used == value).map(|&(_, at)| at).collect();
        assert_eq!(editor.uses(value).count(), uses.len());
        assert!(editor.uses(value).all(|at| uses.contains(&at)));
        assert_eq!(
            editor.is_used(value),
            uses.iter().any(|at| !editor.inst(at.user).op.is_debug())
        );
    }
}

fn edit_at_random(editor: &mut Editor, rng: &mut Rng) {
    let locals = local_values(editor);
    let insts: Vec<Inst> = locals.iter().filter_map(|value| value.as_inst()).collect();
    let blocks: Vec<Block> = editor.blocks().collect();
    let [inst, other] = [(); 2].map(|()| *rng.choice(&insts).unwrap());
    let block = *rng.choice(&blocks).unwrap();
    let constant = Value::Const(editor.cx.int(Type::I32, 7));
    let values: Vec<Value> = (0..rng.usize(1..4))
        .map(|_| if rng.u8(..4) == 0 { constant } else { *rng.choice(&locals).unwrap() })
        .collect();
    let positions = [
        Position::Before(other),
        Position::After(other),
        Position::Start(block),
        Position::End(block),
    ];
    let position = rng.choice(positions).unwrap();
    let model = *editor.inst(other);
    match rng.u8(..11) {
        0 => {
            let name = editor.add_name("new");
            editor.insert(position, model.with_name(Some(name)), &values);
        }
        1 => editor.erase(inst),
        2 => editor.move_to(inst, position),
        3 => editor.set_operands(inst, &values[1..]),
        4 => editor.update(inst, |data| *data = model),
        5 => editor.replace_all_uses(*rng.choice(&locals).unwrap(), values[0]),
        6 => _ = editor.add_block(None, rng.bool().then_some(block)),
        7 if blocks.len() > 4 && block != blocks[0] => editor.erase_block(block),
        8 => _ = editor.merge_locations(model.location, editor.inst(inst).location),
        9 => {
            let signature = editor.cx[editor.facts].signature().unwrap();
            editor.declare_function(&format!("new{}", rng.u8(..4)), signature);
        }
        _ => {
            if let Some(index) = rng.choice(0..editor.operands(inst).len() as u32) {
                editor.set_operand(Use { user: inst, index }, values[0]);
            }
        }
    }
}

fn every_instruction() -> Fixture {
    Fixture::new(&std::fs::read_to_string(test_data("verifier/every-instruction.ll")).unwrap())
}

#[test]
fn rollback_restores_everything() {
    let fixture = every_instruction();
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let mut editor = Editor::new(&fixture.cx, fixture.body());
        let mut saved = vec![(editor.checkpoint(), State::of(&editor))];
        for _ in 0..8 {
            (0..rng.u8(..8)).for_each(|_| edit_at_random(&mut editor, &mut rng));
            assert_use_lists_match_operands(&editor);
            if rng.bool() {
                saved.push((editor.checkpoint(), State::of(&editor)));
            } else {
                saved.truncate(rng.usize(1..=saved.len()));
                let (checkpoint, state) = saved.last().unwrap();
                editor.roll_back(*checkpoint);
                assert!(State::of(&editor) == *state, "seed {seed}");
            }
        }
        editor.roll_back(saved[0].0);
        assert!(State::of(&editor) == saved[0].1, "seed {seed}");
        assert!(editor.finish().is_none(), "seed {seed}");
    }
}

#[test]
fn an_abandoned_attempt_leaves_no_trace_in_the_finished_body() {
    let fixture = every_instruction();
    let finish_after_attempt = |seed, edits| {
        let mut editor = Editor::new(&fixture.cx, fixture.body());
        let data = InstData::new(Op::Freeze, Type::I32).with_name(Some(editor.add_name("new")));
        let start = Position::Before(Inst::from_index(0));
        let first = editor.insert(start, data, &[Value::Param(0)]);
        let checkpoint = editor.checkpoint();
        let mut rng = Rng::with_seed(seed);
        (0..edits).for_each(|_| edit_at_random(&mut editor, &mut rng));
        editor.roll_back(checkpoint);
        editor.insert(start, data, &[Value::Inst(first)]);
        editor.finish().unwrap()
    };
    let undisturbed = finish_after_attempt(0, 0);
    for seed in 0..100 {
        assert!(finish_after_attempt(seed, 30) == undisturbed, "seed {seed}");
    }
}

#[test]
fn the_verifier_survives_any_edit() {
    let fixture = every_instruction();
    let mut rejected = 0;
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let mut editor = Editor::new(&fixture.cx, fixture.body());
        let checkpoint = editor.checkpoint();
        (0..rng.u8(1..4)).for_each(|_| edit_at_random(&mut editor, &mut rng));
        let present: HashSet<Value> = local_values(&editor).into_iter().collect();
        let mut operands = present
            .iter()
            .filter_map(|value| value.as_inst())
            .flat_map(|inst| editor.operands(inst));
        if operands.any(|operand| {
            matches!(operand, Value::Inst(_) | Value::Block(_)) && !present.contains(operand)
        }) {
            editor.roll_back(checkpoint);
        }
        rejected += editor.finish().map_or(0, |body| verify(&fixture.cx, &body).is_err().into());
    }
    assert!(rejected > 1000, "only {rejected} edits reached the verifier and were wrong");
}
