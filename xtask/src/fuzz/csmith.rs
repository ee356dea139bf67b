//! Random C programs, as clang compiles them.

use std::path::Path;

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

use super::Subject;
use super::judge::Judge;
use crate::llvm::Llvm;
use crate::process;

/// Programs of a few thousand instructions: larger ones cost more than they add.
const SIZE: &[&str] = &[
    "--max-funcs",
    "4",
    "--max-block-depth",
    "3",
    "--max-array-dim",
    "2",
    "--max-array-len-per-dim",
    "6",
];

const FRONTEND_PASSES: &[&str] = &[
    "sroa",
    "sroa",
    "mem2reg",
    "common-gep",
    "outline",
    "outline",
    "merge-functions",
    "tidy",
    "simplify-globals",
    "propagate-arguments",
    "infer-attributes",
];
const OPTIMIZED_PASSES: &[&str] = &[
    "outline",
    "outline",
    "outline",
    "common-gep",
    "tidy",
    "localize",
    "merge-functions",
    "frame-pointers",
];

const VARIANTS: &[(&str, &[&str], &[&str])] = &[
    ("fe", &["-O2", "-Xclang", "-disable-llvm-passes"], FRONTEND_PASSES),
    ("Oz", &["-Oz"], OPTIMIZED_PASSES),
    ("O2", &["-O2"], OPTIMIZED_PASSES),
];

/// Some of csmith's programs never end. One that takes longer than this gives way to another.
const TIME_LIMIT_SECONDS: u32 = 2;
const ATTEMPTS: u64 = 8;

/// Makes the program for `seed` in `dir`, and returns it with what it prints.
pub(super) fn program(judge: &Judge, seed: u64, dir: &Path) -> Result<(Subject, String)> {
    let csmith = process::tool("csmith", "csmith")?;
    let clang = Llvm::CURRENT.tool("clang")?;
    let headers = Path::new("/usr/include/csmith");
    if !headers.exists() {
        bail!("csmith's headers are missing; install them with `apt-get install libcsmith-dev`");
    }
    let (variant, flags, aimed_at) = VARIANTS[seed as usize % VARIANTS.len()];
    let debug = (seed % 2 == 1).then_some("-g");
    let sh = Shell::new()?;
    let input = dir.join("program.ll");
    sh.change_dir(dir);
    let mut last_error = None;
    for attempt in 0..ATTEMPTS {
        let csmith_seed = (seed * ATTEMPTS + attempt).to_string();
        process::run(cmd!(sh, "{csmith} --seed {csmith_seed} {SIZE...} -o program.c"))?;
        process::run(cmd!(
            sh,
            "{clang} -w {flags...} {debug...} -I{headers} -S -emit-llvm program.c -o {input}"
        ))?;
        match judge.run(&input, TIME_LIMIT_SECONDS) {
            Ok(expected) => {
                let name = format!("csmith-{seed}.{variant}{}", debug.unwrap_or_default());
                return Ok((Subject { name, seed, input, lowered: None, aimed_at }, expected));
            }
            Err(error) => last_error = Some(error),
        }
    }
    bail!("no program for seed {seed} ran: {:#}", last_error.expect("there were attempts"))
}
