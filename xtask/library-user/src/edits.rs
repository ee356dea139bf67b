//! Keeps `may_panic` up to date through edits to a generated program.

use std::fmt::Write;
use std::sync::Arc;

use anyhow::{Result, ensure};
use fastrand::Rng;
use pareir::{Query, Session};
use serde_json::{Value, json};

use crate::may_panic::MayPanic;
use crate::timed;

const PANIC: &str = "_ZN4core9panicking5panic17h0123456789abcdefE";
const EDITS: usize = 100;

type Answers = Vec<Arc<<MayPanic as Query>::Answer>>;

#[derive(Clone)]
struct Function {
    callees: Vec<usize>,
    panics: bool,
    constant: u32,
}

impl Function {
    /// It calls up to three of the functions after it.
    fn draw(number: usize, count: usize, random: &mut Rng) -> Self {
        let calls = if number + 1 < count { random.usize(..4) } else { 0 };
        let callees = (0..calls).map(|_| random.usize(number + 1..count)).collect();
        Self { callees, panics: random.u8(..20) == 0, constant: 1 }
    }

    fn write(&self, number: usize, out: &mut String) -> Result<()> {
        writeln!(out, "define i32 @f{number}(ptr %p) {{\n  %x = load i32, ptr %p")?;
        writeln!(out, "  %y = add i32 %x, {}\n  store i32 %y, ptr %p", self.constant)?;
        for callee in &self.callees {
            writeln!(out, "  call i32 @f{callee}(ptr %p)")?;
        }
        if self.panics {
            writeln!(out, "  %bad = icmp eq i32 %y, 0\n  br i1 %bad, label %panic, label %end")?;
            writeln!(out, "panic:\n  call void @{PANIC}()\n  unreachable\nend:")?;
        }
        Ok(writeln!(out, "  ret i32 %y\n}}")?)
    }
}

pub(crate) fn measure(count: usize) -> Result<Value> {
    let random = &mut Rng::with_seed(1);
    let mut functions =
        Vec::from_iter((0..count).map(|number| Function::draw(number, count, random)));
    // A few are recursive.
    for caller in (0..count).step_by(200) {
        if let Some(&callee) = functions[caller].callees.first() {
            functions[callee].callees.push(caller);
        }
    }

    let (mut session, loading, sweeping) = run_cold(&functions)?;
    let mut kinds = Vec::new();
    for moves_a_panic in [false, true] {
        let mut times = Vec::new();
        let mut recomputed = 0;
        let mut changed = 0;
        for _ in 0..EDITS {
            let number = random.usize(..count);
            functions[number].constant += 1;
            functions[number].panics ^= moves_a_panic;
            let mut text = String::new();
            functions[number].write(number, &mut text)?;

            let before = answers(&session);
            session.take_stats();
            let (outcome, seconds) = timed(|| {
                session.replace_function(&text).map(|()| _ = session.module().ask_each(&MayPanic))
            });
            outcome?;
            times.push(seconds);
            recomputed += session.take_stats().functions_recomputed();
            changed +=
                before.iter().zip(answers(&session)).filter(|(old, new)| *old != new).count();
        }
        ensure!(answers(&session) == answers(&run_cold(&functions)?.0), "a cold run differs");
        times.sort_by(f64::total_cmp);
        kinds.push(json!({
            "median": times[EDITS / 2],
            "slowest": times[EDITS - 1],
            "recomputed": recomputed as f64 / EDITS as f64,
            "changed": changed as f64 / EDITS as f64,
        }));
    }
    Ok(json!({ "loading": loading, "sweeping": sweeping, "kinds": kinds }))
}

/// A new session with all answers, and the seconds for loading and for those.
fn run_cold(functions: &[Function]) -> Result<(Session, f64, f64)> {
    let mut text = format!("declare void @{PANIC}() cold noreturn\n");
    functions
        .iter()
        .enumerate()
        .try_for_each(|(number, function)| function.write(number, &mut text))?;
    let mut session = Session::new();
    let (outcome, loading) = timed(|| session.load("generated.ll", text.as_bytes()));
    outcome?;
    let ((), sweeping) = timed(|| _ = session.module().ask_each(&MayPanic));
    Ok((session, loading, sweeping))
}

fn answers(session: &Session) -> Answers {
    session.module().ask_each(&MayPanic).map(|(_, answer)| answer).collect()
}
