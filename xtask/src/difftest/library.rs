//! What programs that are written against the library find and make, as LLVM judges it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use super::{Job, Modules, Options};
use crate::corpus::{self, Module};
use crate::llvm::Llvm;
use crate::lto::{Build, Lto};
use crate::{process, project, workload};

const GRAPHS: Modules = Modules {
    quick: &["lua.Oz"],
    full: &["lua.Oz", "luau.Oz", "sqlite.Oz", "rust.Oz", "rust.O2-g"],
};
const INSTRUMENTED: Modules =
    Modules { quick: &["lua.O2-g"], full: &["lua.Oz", "lua.O2-g", "lua-clang14.O2-g"] };

/// Names each function once, on standard error.
const TRACER: &str = r#"
    #include <stdio.h>
    static const char *seen[4096];
    extern "C" void trace(const char *name) {
        const char **place = &seen[(unsigned long)name % 4096];
        if (*place != name) fprintf(stderr, "enter %s\n", *place = name);
    }"#;

type Edges = BTreeSet<[String; 2]>;

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let mut jobs = vec![
        Job::new("built modules".to_owned(), |_| verify_built_modules()),
        Job::new("linker".to_owned(), |_| link_in_process()),
    ];
    for module in GRAPHS.select(options)? {
        jobs.push(Job::new(format!("call graph of {}", module.name()), move |_| {
            compare_graphs(&module)
        }));
    }
    for module in INSTRUMENTED.select(options)? {
        jobs.push(Job::new(format!("instrument {}", module.name()), move |_| instrument(&module)));
    }
    Ok(jobs)
}

/// Built as `cargo test` builds it, which has usually been done.
fn program(path: &str) -> Result<PathBuf> {
    let sh = Shell::new()?;
    let target_dir = project::target_dir();
    sh.change_dir(project::root());
    process::run(cmd!(
        sh,
        "cargo build --workspace --bin library-user --example instrument --target-dir {target_dir}"
    ))?;
    Ok(target_dir.join("debug").join(path))
}

/// The library's tests compare what they build with these files.
fn verify_built_modules() -> Result<String> {
    let files = project::files_under(&project::root().join("test-data/library"))?;
    for file in &files {
        let llvm = if file.ends_with("typed-pointers.ll") { Llvm(14) } else { Llvm::CURRENT };
        llvm.verify(file).with_context(|| file.display().to_string())?;
    }
    ensure!(!files.is_empty(), "there are no modules");
    Ok(format!("{} are valid", files.len()))
}

fn compare_graphs(module: &Module) -> Result<String> {
    let sh = Shell::new()?;
    let input = module.build()?;
    let user = program("library-user")?;
    let ours: Value = serde_json::from_str(&process::run(cmd!(sh, "{user} call-graph {input}"))?)?;
    let mut our_calls: Edges = serde_json::from_value(ours["calls"].clone())?;
    let our_taken: BTreeSet<String> = serde_json::from_value(ours["taken"].clone())?;
    // LLVM gives an intrinsic that can call back an edge to the outside instead.
    let is_intrinsic = |[_, callee]: &[String; 2]| callee.starts_with("llvm.");
    our_calls.retain(|call| !is_intrinsic(call));

    let (mut calls, taken) = graph_by_llvm(&input)?;
    calls.retain(|call| !is_intrinsic(call));
    let other_calls = Vec::from_iter(calls.symmetric_difference(&our_calls).take(5));
    ensure!(other_calls.is_empty(), "only one graph has {other_calls:?}");
    let other_taken = Vec::from_iter(taken.symmetric_difference(&our_taken).take(5));
    ensure!(other_taken.is_empty(), "only one graph takes the address of {other_taken:?}");
    Ok(format!("{} edges, {} addresses taken", calls.len(), taken.len()))
}

/// In LLVM's graph, the outside calls each function that is exported or has its address taken. So
/// all become internal first.
fn graph_by_llvm(input: &Path) -> Result<(Edges, BTreeSet<String>)> {
    let sh = Shell::new()?;
    let opt = Llvm::CURRENT.tool("opt")?;
    let passes = "-passes=internalize,print-callgraph";
    let output = process::capture(cmd!(sh, "{opt} {passes} -disable-output {input}"))?;
    ensure!(output.status.success(), process::describe_failure(&output));

    let text = fs::read_to_string(input)?;
    let headers = text.lines().filter(|line| line.starts_with("define "));
    let defined = BTreeSet::from_iter(headers.filter_map(|line| {
        let name = line.split_once(" @")?.1;
        name.strip_prefix('"').map_or(name.split_once('('), |name| name.split_once('"')).unzip().0
    }));
    let quoted = |line: &str| Some(line.split_once('\'')?.1.rsplit_once('\'')?.0.to_owned());
    let mut calls = Edges::new();
    let mut taken = BTreeSet::new();
    let mut caller = None;
    for line in String::from_utf8(output.stderr)?.lines() {
        match (quoted(line), &caller) {
            (name, _) if line.starts_with("Call graph node") => caller = name,
            (Some(callee), Some(caller)) => _ = calls.insert([caller.clone(), callee]),
            (Some(callee), None) if defined.contains(&*callee) => _ = taken.insert(callee),
            _ => {}
        }
    }
    Ok((calls, taken))
}

fn instrument(module: &Module) -> Result<String> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    sh.change_dir(scratch.path());
    let input = module.build()?;
    let example = program("examples/instrument")?;
    for output in ["traced.bc", "traced.ll"] {
        process::run(cmd!(sh, "{example} {input} {output} trace"))?;
        module.llvm.verify(&scratch.path().join(output))?;
    }

    sh.write_file("trace.cpp", TRACER)?;
    let text = sh.read_file("traced.ll")?;
    let lua = workload::build_program(
        module,
        &text,
        &[scratch.path().join("trace.cpp").into()],
        scratch.path(),
    )?;
    workload::check_program(module, &lua)?;

    sh.write_file("answer.lua", "print(6 * 7)")?;
    let run = process::capture(cmd!(sh, "{lua} answer.lua"))?;
    let trace = String::from_utf8(run.stderr)?;
    let is_right =
        trace.starts_with("enter luaL_newstate\n") && trace.contains("enter luaV_execute\n");
    ensure!(run.stdout == b"42\n" && is_right, "it printed {trace}");
    Ok(format!("the workload passes, and a trace has {} lines", trace.lines().count()))
}

fn link_in_process() -> Result<String> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    let module = corpus::select(&["zlib.Oz"])?[0];
    let link = Build::new(module, Lto::Full, &[], scratch.path())?.into_runnable_link()?;
    sh.change_dir(link.path(""));
    let user = program("library-user")?;
    let clang = Llvm::CURRENT.tool("clang")?;
    let arguments = &link.arguments;
    let output = link.output();
    let printed =
        process::run(cmd!(sh, "{user} link cache -- {clang} {arguments...} -o {output}"))?;
    let [cold, again, with_own_pass]: [u64; 3] = serde_json::from_str(&printed)?;
    ensure!(again == 0 && cold > 0 && with_own_pass > 0, "the links ran {printed} jobs");
    workload::check_program(&module, &output)?;
    Ok(format!("{cold} jobs, then none, then {with_own_pass} for another pipeline"))
}
