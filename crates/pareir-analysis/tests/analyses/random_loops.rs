//! Runs random loops on narrow integers, and compares all that scalar evolution claims with what
//! happens.

mod generator;
mod machine;

use pareir_analysis::{Algebra, FreshAnalyses, Induction, LoopExit, Recurrence};
use pareir_ir::{Context, Id, Value};

use self::machine::{Run, fits, read};
use crate::with_function;

const RUNS_PER_LOOP: usize = 24;

/// How many claims were put to the test.
#[derive(Debug, Default)]
struct Checked {
    counts: usize,
    wide_recurrences: usize,
    wrap_flags: usize,
}

#[test]
fn expressions_counts_and_flags_match_execution() {
    let cx = Context::default();
    let mut checked = Checked::default();
    for seed in 0..6000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = generator::function(&mut random);
        with_function(&cx, &text, |body, _| {
            let analyses = FreshAnalyses::new(&cx, body);
            let mut algebra = Algebra::new(&cx, body, &analyses);
            for _ in 0..RUNS_PER_LOOP {
                let arguments = [(); 3].map(|()| generator::number(&mut random));
                let Some(run) = Run::new(&cx, body, arguments) else { continue };
                if let Err(fault) = check(&mut algebra, &run, &mut checked) {
                    panic!("seed {seed}, arguments {arguments:?}: {fault}\n{text}");
                }
            }
        });
    }
    assert!(
        checked.counts.min(checked.wide_recurrences).min(checked.wrap_flags) > 10_000,
        "{checked:?}"
    );
}

fn check(algebra: &mut Algebra, run: &Run, checked: &mut Checked) -> Result<(), String> {
    let (id, _) = algebra.loops.iter().next().unwrap();
    for (round, values) in (0..).zip(&run.rounds) {
        for (inst, expr) in algebra.values() {
            let Some(actual) = values[inst] else { continue };
            if run.evaluate(algebra, expr, round) != Some(actual) {
                return Err(format!("instruction {} is {actual} in round {round}", inst.index()));
            }
        }
    }
    let all: Vec<_> = algebra.values().collect();
    checked.wide_recurrences += (all.into_iter())
        .filter(|&(_, expr)| {
            algebra[expr].bits > generator::BITS && algebra.innermost_recurrence(expr).is_some()
        })
        .count();

    let last = run.rounds.len() as u64 - 1;
    let evolution = algebra.of_loop(id).clone();
    if evolution.last_round.is_some_and(|limit| last > limit) {
        return Err(format!("round {last} is reached"));
    }
    for LoopExit { exiting, count } in evolution.exits {
        let Some(count) = count.and_then(|count| run.evaluate(algebra, count, 0)) else { continue };
        let stayed = run.stays[exiting];
        if count < stayed || (run.left_at == Some(exiting) && count != stayed) {
            return Err(format!("block {} stays {stayed} times, not {count}", exiting.index()));
        }
        checked.counts += 1;
    }
    for Induction { phi, no_unsigned_wrap, no_signed_wrap } in evolution.inductions {
        let expr = algebra.of(Value::Inst(phi)).unwrap();
        let Recurrence { start, step } = algebra.recurrence(expr, id).unwrap();
        let [start, step] = [start, step].map(|part| run.evaluate(algebra, part, 0).unwrap());
        for (signed, is_claimed) in [(false, no_unsigned_wrap), (true, no_signed_wrap)] {
            let bits = algebra[expr].bits;
            let end = read(start, bits, signed) + read(step, bits, true) * i128::from(last);
            if is_claimed && !fits(end, bits, signed) {
                return Err(format!("instruction {} reaches {end}", phi.index()));
            }
            checked.wrap_flags += usize::from(is_claimed);
        }
    }
    Ok(())
}
