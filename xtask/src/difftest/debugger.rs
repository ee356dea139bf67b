//! gdb still shows the variables of a `-g` program after they have left memory.

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::{Job, Options};
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{process, project};

/// The pipelines to try, each with the number of `alloca`s that it leaves.
const PIPELINES: &[(&str, usize)] = &[("mem2reg", 1), ("sroa", 0)];

/// The ways in which a module says where its variables are, and the LLVM pass that gives each.
const DIALECTS: &[(&str, Llvm, &str)] = &[
    ("dbg_declare", Llvm::CURRENT, "verify"),
    ("dbg_assign", Llvm::CURRENT, "declare-to-assign"),
    ("llvm.dbg.declare", Llvm(14), "verify"),
];

const VALUES: &[&str] = &["count = 4", "sum = 70", "chosen = 42", "where = {x = 8, y = 700}"];

const FRONTEND_ONLY: &[&str] = &["-O2", "-Xclang", "-disable-llvm-passes"];
const TIME_LIMIT_SECONDS: u32 = 60;

pub(super) fn jobs(_: &Options) -> Result<Vec<Job>> {
    let job = |pipeline: (&'static str, usize), dialect: (&'static str, Llvm, &'static str)| {
        let (passes, _) = pipeline;
        let (record, ..) = dialect;
        Job::new(format!("{record} {passes}"), move |pareir| check(pareir, pipeline, dialect))
    };
    let jobs_of = |&pipeline| DIALECTS.iter().map(move |&dialect| job(pipeline, dialect));
    Ok(PIPELINES.iter().flat_map(jobs_of).collect())
}

fn check(
    pareir: &Pareir,
    (pipeline, allocas): (&str, usize),
    (record, llvm, prepare): (&str, Llvm, &str),
) -> Result<String> {
    let gdb =
        which::which("gdb").context("gdb is missing; install it with `apt-get install gdb`")?;
    let clang = llvm.tool("clang")?;
    let opt = llvm.tool("opt")?;
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    let source = project::root().join("test-data/debugger/variables.c");
    let [frontend, input, output, program] =
        ["frontend.bc", "input.ll", "output.ll", "program"].map(|name| scratch.path().join(name));

    process::run(cmd!(sh, "{clang} -g {FRONTEND_ONLY...} -c -emit-llvm {source} -o {frontend}"))?;
    process::run(cmd!(sh, "{opt} -passes={prepare} -S {frontend} -o {input}"))?;
    ensure!(sh.read_file(&input)?.contains(record), "the input has no {record}");
    pareir.opt(&input, &output, &["-p", pipeline])?;
    llvm.judges().into_iter().try_for_each(|judge| judge.verify(&output))?;
    let left = sh.read_file(&output)?.matches(" = alloca ").count();
    ensure!(left == allocas, "{left} allocas are left, not {allocas}");
    process::run(cmd!(sh, "{clang} {FRONTEND_ONLY...} {output} -o {program}"))?;

    let script = ["break stop", "run", "up", "info args", "info locals"];
    let session = process::with_time_limit(&sh, TIME_LIMIT_SECONDS, gdb)
        .args(["--batch", "--nx", "-iex", "set debuginfod enabled off"])
        .args(script.into_iter().flat_map(|command| ["-ex", command]));
    let shown = process::run(session.arg(program))?;
    for value in VALUES {
        ensure!(shown.lines().any(|line| line == *value), "gdb does not show `{value}`:\n{shown}");
    }
    Ok(format!("gdb shows {} variables", VALUES.len()))
}
