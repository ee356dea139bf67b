//! After each random edit, a session that has been through all of them, a new one on a warm cache
//! and a cold one must agree. `PAREIR_RANDOM_EDITS` sets the number of edits.

use std::collections::BTreeMap;

use fastrand::Rng;
use pareir::{Cache, Pipeline, Session};

use crate::random_program::Program;
use crate::{analyses, pipeline, text};

const THREADS: [usize; 3] = [1, 2, 8];
const EDITS_PER_PROGRAM: usize = 50;
const FUNCTION_PASSES: &str = "sroa,loop-idiom,common-gep,tidy";
const OTHER_PIPELINES: &[&str] = &[
    "common-gep<no-hoist>,verify,common-gep",
    "common-gep<no-separate-constants>,mem2reg",
    "sroa,loop-idiom,default<Oz>,verify,common-gep",
    "drop-unwind-tables,merge-functions<no-cost>,outline<no-cost>,sroa",
    "",
];
const MUST_FIRE: [&str; 7] = [
    "sroa",
    "loop-idiom",
    "common-gep",
    "merge-constants",
    "global-dce",
    "merge-functions",
    "outline",
];

/// Shows that the comparisons had something to compare.
#[derive(Debug, Default)]
struct Tally {
    edits: usize,
    /// By pass, the comparisons in which it changed something.
    fired: BTreeMap<&'static str, usize>,
    cache_hits: u64,
    functions: u64,
}

/// A session that lives as long as its program.
struct Lane {
    session: Session,
    pipeline: Pipeline,
    threads: usize,
}

fn new_session(threads: usize, module: &str) -> Session {
    let mut session = Session::with_threads(threads).unwrap();
    session
        .load("random.ll", module.as_bytes())
        .unwrap_or_else(|error| panic!("{error}\n{module}"));
    session
}

fn bitcode(session: &Session) -> Vec<u8> {
    let mut bytes = Vec::new();
    session.write_bitcode(&mut bytes).unwrap();
    bytes
}

fn random_pipeline(rng: &mut Rng) -> Pipeline {
    let pipeline = pipeline(rng.choice(OTHER_PIPELINES).unwrap()).verify_each(rng.bool());
    let pipeline = if rng.bool() { pipeline.skip_section("cold") } else { pipeline };
    if rng.bool() { pipeline.skip("f1*").unwrap() } else { pipeline }
}

impl Lane {
    fn compare(&mut self, rng: &mut Rng, module: &str, cache: &Cache, tally: &mut Tally, at: &str) {
        let at = format!("{at}, pipeline `{}`", self.pipeline);
        let mut cold = new_session(rng.choice(THREADS).unwrap(), module);
        let mut cached = new_session(self.threads, module);
        cached.set_cache(Some(cache.clone()));
        let stats = [&mut cold, &mut self.session, &mut cached].map(|session| {
            session
                .optimize(&self.pipeline)
                .unwrap_or_else(|error| panic!("{at}: {error}\n{module}"));
            session.take_stats()
        });
        for run in &stats {
            assert_eq!(run.functions_total(), stats[0].functions_total(), "{at}");
            assert!(run.functions_recomputed() <= run.functions_total(), "{at}");
        }

        let expected = text(&cold);
        let remarks = cold.remarks();
        let is_thorough = rng.usize(..12) == 0;
        for (way, session) in [("incremental", &self.session), ("cached", &cached)] {
            assert!(text(session) == expected, "{way} text, {at}");
            if is_thorough {
                assert!(bitcode(session) == bitcode(&cold), "{way} bitcode, {at}");
                assert!(session.remarks() == remarks, "{way} remarks, {at}");
                assert!(analyses(session) == analyses(&cold), "{way} analyses, {at}");
            }
        }

        for pass in MUST_FIRE {
            let has_fired =
                remarks.iter().any(|remark| remark.pass() == pass && remark.is_passed());
            *tally.fired.entry(pass).or_default() += usize::from(has_fired);
        }
        tally.cache_hits += stats[2].cache_hits();
        tally.functions += stats[2].functions_total() as u64;
    }
}

fn follow_program(seed: u64, threads: usize, edits: usize, tally: &mut Tally) {
    let rng = &mut Rng::with_seed(seed);
    // Most are small, for speed. The others are more than one job of a module pass.
    let mut program = Program::random(rng, if seed % 20 < 3 { 20 } else { 9 });
    if seed % 64 == 63 {
        program.enlarge(rng);
    }
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::new(folder.path());
    let mut lanes =
        [pipeline(FUNCTION_PASSES), Pipeline::smallest(), random_pipeline(rng)].map(|pipeline| {
            let mut session = new_session(threads, &program.text());
            session.optimize(&pipeline).unwrap();
            Lane { session, pipeline, threads }
        });
    for edit in 0..edits {
        let function = (rng.usize(..5) < 2).then(|| program.edit_function(rng));
        if function.is_none() {
            program.edit(rng);
        }
        let module = program.text();
        for Lane { session, .. } in &mut lanes {
            if rng.usize(..16) == 0 {
                session.load("bad.ll", b"define void @f0.0() {").unwrap_err();
            }
            match &function {
                Some(function) => session.replace_function(function).unwrap(),
                None => session.load("random.ll", module.as_bytes()).unwrap(),
            }
        }
        // In the last lane edits pile up before a run, and the pipeline changes.
        if rng.usize(..16) == 0 {
            lanes[2].pipeline = random_pipeline(rng);
        }
        let compared = if rng.usize(..6) == 0 { 3 } else { 2 };
        for lane in &mut lanes[..compared] {
            lane.compare(rng, &module, &cache, tally, &format!("seed {seed}, edit {edit}"));
        }
        tally.edits += 1;
    }
}

/// Each number of threads gets its share of the edits, on programs of its own.
fn check(share: usize) {
    let edits = std::env::var("PAREIR_RANDOM_EDITS").map_or(30, |count| count.parse().unwrap());
    let edits = (share..edits).step_by(THREADS.len()).count();
    let mut tally = Tally::default();
    let mut seeds = (share as u64..).step_by(THREADS.len());
    while tally.edits < edits {
        let edits = EDITS_PER_PROGRAM.min(edits - tally.edits);
        follow_program(seeds.next().unwrap(), THREADS[share], edits, &mut tally);
    }
    println!("{tally:?}");
    assert!(tally.fired.values().all(|&count| count >= edits / 4), "a pass has too little to do");
    assert!(tally.cache_hits >= tally.functions / 2, "the cache misses too often");
}

#[test]
fn on_one_thread() {
    check(0);
}

#[test]
fn on_two_threads() {
    check(1);
}

#[test]
fn on_eight_threads() {
    check(2);
}
