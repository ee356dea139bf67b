//! A program that is written against the public library alone. The `library` check and
//! `cargo xtask bench-library` run it, and read the JSON that it prints.

mod edits;
#[path = "../../../crates/pareir/examples/localize.rs"]
#[expect(dead_code, reason = "the example has a `main`")]
mod localize;
#[path = "../../../crates/pareir/examples/may_panic.rs"]
#[expect(dead_code, reason = "the example has a `main`")]
mod may_panic;
mod sweeps;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use pareir::view::InstructionKind;
use pareir::{Cache, Linker, Pipeline, Session};
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Each time is the best of this many.
const RUNS: usize = 7;

#[derive(Parser)]
enum Command {
    /// List the direct calls, and the defined functions whose address is taken
    CallGraph { module: PathBuf },
    /// Carry out a link twice, then with a pass of our own, and count the jobs of each
    Link { cache: PathBuf, command: Vec<String> },
    /// Time loading a module and looking at each instruction
    Visit { module: PathBuf },
    /// Time the example `localize` and the built-in pass, which must agree
    Localize { module: PathBuf },
    /// Time the example `may_panic` on a generated module, cold and after edits
    Edits { functions: usize },
    /// Time sweeps of queries, computed and cached
    Sweeps { module: PathBuf },
}

fn main() -> Result<()> {
    let report = match Command::parse() {
        Command::CallGraph { module } => call_graph(&load(&module)?),
        Command::Link { cache, command } => link(&cache, &command)?,
        Command::Visit { module } => visit(&module)?,
        Command::Localize { module } => compare_localize(&module)?,
        Command::Edits { functions } => edits::measure(functions)?,
        Command::Sweeps { module } => sweeps::measure(&fs::read(module)?)?,
    };
    println!("{report}");
    Ok(())
}

fn load(path: &Path) -> Result<Session> {
    let mut session = Session::new();
    session.load(&path.to_string_lossy(), &fs::read(path)?)?;
    Ok(session)
}

/// What `work` gives, and how many seconds it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

fn call_graph(session: &Session) -> Value {
    let module = session.module();
    let graph = session.module().call_graph();
    let mut calls = Vec::new();
    for caller in module.functions().map(|function| function.symbol()) {
        let callees = graph.callees(caller).filter(|callee| callee.aliasee().is_none());
        calls.extend(callees.map(|callee| [caller.name(), callee.name()]));
    }
    let taken = graph.address_taken().filter(|function| function.is_definition());
    json!({ "calls": calls, "taken": Vec::from_iter(taken.map(|function| function.name())) })
}

fn link(cache: &Path, command: &[String]) -> Result<Value> {
    let mut linker = Linker::new(Cache::new(cache))?;
    let mut jobs = vec![linker.link(command)?.jobs_run, linker.link(command)?.jobs_run];
    linker.set_pipeline(Pipeline::default().then_pass(localize::Localize));
    jobs.push(linker.link(command)?.jobs_run);
    Ok(json!(jobs))
}

fn visit(path: &Path) -> Result<Value> {
    let run = || {
        let session = load(path)?;
        let mut instructions = 0;
        let mut calls = 0;
        for function in session.functions() {
            for instruction in function.blocks().flat_map(|block| block.instructions()) {
                instructions += 1;
                let is_call = matches!(instruction.kind(), InstructionKind::Call(_));
                calls += usize::from(is_call && !instruction.is_terminator());
            }
        }
        anyhow::Ok((session, [instructions, calls]))
    };
    let mut counts = [0; 2];
    let mut best = f64::INFINITY;
    for _ in 0..RUNS {
        let (outcome, seconds) = timed(run);
        (counts, best) = (outcome?.1, best.min(seconds));
    }
    Ok(json!({ "counts": counts, "seconds": best }))
}

fn compare_localize(path: &Path) -> Result<Value> {
    let pipelines = ["localize".parse()?, Pipeline::default().then_pass(localize::Localize)];
    let mut pass = [f64::INFINITY; 2];
    let mut whole = [f64::INFINITY; 2];
    let mut outputs = [Vec::new(), Vec::new()];
    for side in [0, 1].repeat(RUNS) {
        let (session, loading) = timed(|| load(path));
        let mut session = session?;
        let (outcome, optimizing) = timed(|| session.optimize(&pipelines[side]));
        outcome?;
        outputs[side].clear();
        let (outcome, writing) = timed(|| session.write_text(&mut outputs[side]));
        outcome?;
        pass[side] = pass[side].min(optimizing);
        whole[side] = whole[side].min(loading + optimizing + writing);
    }
    ensure!(outputs[0] == outputs[1], "the example's output is not the built-in pass's");
    Ok(json!({ "pass": pass, "whole": whole }))
}
