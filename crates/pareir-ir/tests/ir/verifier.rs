use std::fs;

use expect_test::{Expect, expect, expect_file};
use pareir_ir::{
    Access, Block, Context, Editor, Flags, Id, Inst, InstData, Op, Position, Type, Value, verify,
};

use crate::{Fixture, test_data};

/// A file holds a prelude and then cases, each from a `; case:` line on. Every case is read after
/// the prelude, and its error is written under the line at fault.
fn check_cases(file: &str) {
    let path = test_data(&format!("verifier/{file}.cases"));
    let text = fs::read_to_string(&path).unwrap();
    let mut parts = vec![Vec::new()];
    for line in text.lines().filter(|line| !line.trim_start().starts_with("; error:")) {
        if line.starts_with("; case:") {
            parts.push(Vec::new());
        }
        parts.last_mut().unwrap().push(format!("{line}\n"));
    }
    let (prelude, cases) = parts.split_first_mut().unwrap();
    for case in cases {
        let module = prelude.concat() + &case.concat();
        if let Err(error) = pareir_text::read(&Context::default(), module.as_bytes()) {
            let line = error.line.checked_sub(prelude.len()).unwrap_or_else(|| panic!("{error}"));
            case.insert(line, format!("  ; error: {}\n", error.message));
        }
    }
    expect_file![path].assert_eq(&parts.concat().concat());
}

#[test]
fn types() {
    check_cases("types");
}

#[test]
fn memory() {
    check_cases("memory");
}

#[test]
fn control_flow() {
    check_cases("control-flow");
}

#[test]
fn exceptions() {
    check_cases("exceptions");
}

#[test]
fn calls() {
    check_cases("calls");
}

#[test]
fn llvm_23() {
    check_cases("llvm-23");
}

fn every_instruction() -> Fixture {
    Fixture::new(&fs::read_to_string(test_data("verifier/every-instruction.ll")).unwrap())
}

/// Makes a mistake that no text can express, in one instruction at a time, and lists the outcomes.
fn outcomes(damage: impl Fn(&mut Editor, Inst)) -> String {
    let fixture = every_instruction();
    let mut lines: Vec<String> = Vec::new();
    for inst in fixture.body().all_insts() {
        let mut editor = Editor::new(&fixture.cx, fixture.body());
        damage(&mut editor, inst);
        let Some(body) = editor.finish() else { continue };
        let outcome =
            verify(&fixture.cx, &body).map_or_else(|error| error.message, |()| "valid".into());
        lines.push(format!("{}: {outcome}\n", fixture.body().inst(inst).op.keyword()));
    }
    lines.dedup();
    lines.concat()
}

#[test]
fn mistakes_of_passes() {
    let with_operands = |change: fn(&mut Vec<Value>)| {
        outcomes(|editor, inst| {
            let mut operands = editor.operands(inst).to_vec();
            change(&mut operands);
            editor.set_operands(inst, &operands);
        })
    };
    let with_data =
        |change: fn(&mut InstData)| outcomes(|editor, inst| editor.update(inst, change));
    let sections = [
        ("no operands", with_operands(Vec::clear)),
        ("one operand more", with_operands(|operands| operands.push(Value::Param(0)))),
        ("operands reversed", with_operands(|operands| operands.reverse())),
        ("a result of type i16", with_data(|data| data.ty = Type::I16)),
    ];
    let text = sections.map(|(title, outcomes)| format!("# {title}\n{outcomes}")).join("\n");
    expect_file![test_data("verifier/mistakes-of-passes.txt")].assert_eq(&text);
}

/// Edits a small function, whose instructions have the ids that `edit` is given.
fn check_edit(edit: impl FnOnce(&mut Editor, [Inst; 4]), expected: Expect) {
    let fixture = Fixture::new(
        "define void @f(ptr %p) {
           %v = load i32, ptr %p
           store i32 %v, ptr %p
           fence acquire
           ret void
         }",
    );
    let mut editor = Editor::new(&fixture.cx, fixture.body());
    edit(&mut editor, [0, 1, 2, 3].map(Inst::from_index));
    let error = verify(&fixture.cx, &editor.finish().unwrap()).unwrap_err();
    expected.assert_eq(&format!("{}: {}", error.inst.index(), error.message));
}

#[test]
fn broken_blocks() {
    check_edit(
        |editor, [.., ret]| editor.erase(ret),
        expect!["2: a block must end in a terminator"],
    );
    check_edit(|editor, _| _ = editor.add_block(None, None), expect!["3: a block cannot be empty"]);
    check_edit(
        |editor, _| _ = editor.add_block(None, Some(Block::from_index(0))),
        expect!["0: a block cannot be empty"],
    );
    check_edit(
        |editor, [.., ret]| _ = editor.insert(Position::After(ret), *editor.inst(ret), &[]),
        expect!["3: `ret` must be the last instruction of its block"],
    );
}

#[test]
fn properties_that_text_cannot_have() {
    let scoped = |cx: &Context| Access { scope: Some(cx.name("agent")), ..Access::default() };
    check_edit(
        |editor, [load, ..]| editor.update(load, |data| data.flags = Flags::NUW),
        expect!["0: `load` cannot be `nuw`"],
    );
    check_edit(
        |editor, [load, ..]| {
            let op = Op::Load(scoped(editor.cx));
            editor.update(load, |data| data.op = op);
        },
        expect!["0: `load` has a scope but is not atomic"],
    );
    check_edit(
        |editor, [_, _, fence, _]| {
            editor.update(fence, |data| data.op = Op::Fence(Access::default()))
        },
        expect!["2: `fence` needs an ordering"],
    );
    check_edit(
        |editor, [load, _, fence, _]| {
            editor.replace_all_uses(Value::Inst(load), Value::Inst(fence))
        },
        expect!["1: an operand is an instruction that has no result"],
    );
}

#[test]
fn a_block_is_no_debug_value() {
    let fixture = every_instruction();
    let cx = &fixture.cx;
    let body = fixture.body();
    let record = body.all_insts().find(|&inst| body.inst(inst).op.is_debug_record()).unwrap();
    let mut operands = body.operands(record).to_vec();
    *operands.last_mut().unwrap() = Value::Block(body.entry());
    let mut editor = Editor::new(cx, body);
    editor.set_operands(record, &operands);
    let error = verify(cx, &editor.finish().unwrap()).unwrap_err();
    assert_eq!(error.message, "a block cannot be used as a value");
}

/// A quadratic verifier would not finish this.
#[test]
fn a_hundred_thousand_cases_and_predecessors() {
    let each = |line: fn(u32) -> String| (0..100_000).map(line).collect::<String>();
    let text = format!(
        "declare i32 @g()
         define i32 @f() personality ptr @g {{
           %n = invoke i32 @g() to label %head unwind label %pad
         head:
           switch i32 %n, label %head [\n{}]
         {}
         done:
           %r = phi i32 {}[ 0, %pad ]
           ret i32 %r
         pad:
           landingpad i32 cleanup
           br label %done
         }}",
        each(|case| format!("i32 {case}, label %b{case}\n")),
        each(|case| format!("b{case}:\n switch i32 %n, label %done [ i32 0, label %head ]\n")),
        each(|case| format!("[ %n, %b{} ], ", 99_999 - case)),
    );
    let fixture = Fixture::new(&text);
    assert_eq!(verify(&fixture.cx, fixture.body()), Ok(()));
}
