//! With an empty pipeline, `pareir cc clang` prints, writes and returns what clang does.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::{Job, Options, build_tools};
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{process, project};

/// The arguments of a compiler that runs in test-data/build-tools/launcher, with zlib beside it.
const CALLS: &[&str] = &[
    "-Oz -c -DZ_HAVE_UNISTD_H zlib/*.c",
    "-O2 -g -gz -fPIC -ffunction-sections -c zlib/deflate.c zlib/inflate.c",
    "-O0 -g -c zlib/trees.c",
    "-Oz --target=thumbv7em-none-eabi -g -c good.c",
    "-Oz --target=wasm32 -c good.c",
    "-O2 -g -c throws.cpp",
    "-O2 -Wall -MD -c good.c",
    "-O2 -MMD -MP -MT target -MF other.d -c good.c -o other.o",
    "-O2 -g -gsplit-dwarf -c good.c",
    "-O2 -S good.c -o -",
    "-O2 -x c -c - -o piped.o <good.c",
    "-O2 good.c -o linked",
    "-O2 -c good.c -lunused",
    "-O2 -flto -c good.c",
    "@flags.rsp",
    "-c start.S",
    "-E good.c",
    "-fsyntax-only -Wall good.c",
    "--version",
    "-Wall -Werror -c good.c",
    "-c bad-syntax.c",
    "-c bad-syntax.c good.c",
    "bad-syntax.c good.c",
    "-c bad-assembly.c",
    "-c missing.c",
    "--no-such-option -c good.c",
];

pub(super) fn jobs(_: &Options) -> Result<Vec<Job>> {
    let job = |&call: &&'static str| Job::new(call.into(), move |pareir| check(pareir, call));
    Ok(CALLS.iter().map(job).collect())
}

fn check(pareir: &Pareir, call: &str) -> Result<String> {
    let scratch = project::scratch_dir()?;
    let clang = Llvm::CURRENT.tool("clang")?;
    let dir = scratch.path().join("project");
    let (direct, expected) = outcome(&dir, &format!("{} {call}", clang.display()))?;
    let launched = format!("PAREIR_PASSES= {} cc {}", pareir.binary.display(), clang.display());
    let (ours, actual) = outcome(&dir, &format!("{launched} {call}"))?;
    ensure!(ours == direct, "clang gave {direct:?}\nbut the launcher {ours:?}");
    for name in expected.keys().chain(actual.keys()) {
        ensure!(expected.get(name) == actual.get(name), "{} differs", name.display());
    }
    Ok(format!("{}, and the same files", ours.status))
}

/// Both calls run in the same place, since debug information records it.
fn outcome(dir: &Path, script: &str) -> Result<(Output, BTreeMap<PathBuf, Vec<u8>>)> {
    project::copy_files(&project::build_tools_dir().join("launcher"), dir)?;
    build_tools::copy_zlib(dir)?;
    let sh = Shell::new()?;
    sh.change_dir(dir);
    let output = process::capture(cmd!(sh, "bash -c {script}"))?;
    let files =
        project::files_under(dir)?.into_iter().map(|path| Ok((path.clone(), fs::read(path)?)));
    let files = files.collect::<Result<_>>()?;
    fs::remove_dir_all(dir)?;
    Ok((output, files))
}
