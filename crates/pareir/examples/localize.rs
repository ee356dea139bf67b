//! The built-in pass `localize`, written against the public API. It repeats constant offsets beside
//! the loads, stores and calls that use them.
//!
//! ```text
//! $ cargo run --example localize -- in.ll > out.ll
//! ```

use std::error::Error;
use std::iter::successors;
use std::{env, fs, io};

use pareir::view::{Function, Instruction, InstructionKind};
use pareir::{Edits, Pass, Pipeline, Session};

pub(crate) struct Localize;

impl Pass for Localize {
    fn name(&self) -> &'static str {
        "own-localize"
    }

    fn run<'f>(&self, function: &'f Function<'f>, edits: &mut Edits<'f>) {
        for user in function.instructions().filter(|&inst| folds_offsets(inst) && !are_beside(inst))
        {
            for (position, gep) in offsets(user) {
                let copy = edits.before(user).copy(gep);
                edits.set_operand(user, position, copy);
                if !edits.is_used(gep) {
                    edits.erase(gep);
                }
                edits.count("offsets", 1);
            }
        }
    }
}

fn folds_offsets(user: Instruction<'_>) -> bool {
    match user.kind() {
        InstructionKind::Load { .. } | InstructionKind::Store { .. } => true,
        InstructionKind::Call(call) => !user.is_terminator() || call.unwind_block().is_some(),
        _ => false,
    }
}

/// The operands of `user` that add a constant to a pointer, each with its position.
fn offsets(user: Instruction<'_>) -> impl DoubleEndedIterator<Item = (usize, Instruction<'_>)> {
    user.operands().enumerate().filter_map(|(position, operand)| {
        let gep = operand.instruction()?;
        let InstructionKind::Gep { base, mut indices, .. } = gep.kind() else { return None };
        (!base.is_constant() && indices.all(|index| index.is_constant())).then_some((position, gep))
    })
}

/// Whether the offsets of `user` stand directly before it, in the order of its operands.
fn are_beside(user: Instruction<'_>) -> bool {
    let mut before =
        successors(user.previous(), |inst| inst.previous()).filter(|inst| !inst.is_debug());
    offsets(user).rev().all(|(_, gep)| before.next() == Some(gep))
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args().nth(1).ok_or("usage: FILE")?;
    let mut session = Session::new();
    session.load(&path, &fs::read(&path)?)?;
    session.optimize(&Pipeline::default().then_pass(Localize))?;
    Ok(session.write_text(&mut io::stdout())?)
}

#[test]
fn it_does_what_the_built_in_pass_does() {
    let module = b"
        declare void @use(ptr, ptr)
        define void @f(ptr %p) {
          %a = getelementptr inbounds i8, ptr %p, i64 8
          %b = getelementptr i8, ptr %a, i64 4
          call void @use(ptr %b, ptr %a)
          store i32 0, ptr %a
          ret void
        }";
    let after = |pipeline: Pipeline| {
        let mut session = Session::new();
        session.load("in.ll", module).unwrap();
        session.optimize(&pipeline).unwrap();
        session.function_text("f").unwrap()
    };
    let ours = after(Pipeline::default().then_pass(Localize));
    assert_eq!(ours, after("localize".parse().unwrap()));
    assert_ne!(ours, after(Pipeline::default()));
}
