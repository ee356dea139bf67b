//! `pareir link` follows `--target`: the program works there, and is no larger.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::{Job, Options, build_tools};
use crate::corpus::Target;
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{compare, process, project, workload};

pub(super) fn jobs(_: &Options) -> Result<Vec<Job>> {
    let job = |target: Target| Job::new(target.name().into(), move |pareir| check(pareir, target));
    Ok([Target::Wasm32, Target::Aarch64].map(job).into())
}

fn check(pareir: &Pareir, target: Target) -> Result<String> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    build_tools::copy_zlib(scratch.path())?;
    sh.change_dir(scratch.path());
    sh.set_var("PAREIR_CACHE", scratch.path().join("cache"));
    let clang =
        format!("{} {}", Llvm::CURRENT.tool("clang")?.display(), target.clang_flags()?.join(" "));
    let compile = format!("{clang} -Oz -flto -c -DZ_HAVE_UNISTD_H -Izlib zlib/*.c driver.c");
    process::run(cmd!(sh, "bash -c {compile}"))?;

    let outcome = |launcher: &str| -> Result<_> {
        let link = format!("{launcher} {clang} -Oz -flto -fuse-ld=lld -static *.o -o program");
        process::run(cmd!(sh, "bash -c {link}"))?;
        let run = sh.cmd("env").args(workload::launcher(target)?).env("SCRATCH", scratch.path());
        let printed = process::run(run.arg("program").arg(scratch.path().join("sample.gz")))?;
        Ok((printed, Llvm::CURRENT.text_and_data(&scratch.path().join("program"))?))
    };
    let (expected, before) = outcome("")?;
    let (printed, after) = outcome(&format!("{} link", pareir.binary.display()))?;
    compare::same_lines(expected.lines(), printed.lines())?;
    let note = format!("{after} bytes, and {before} without pareir");
    // On AArch64, LLVM's machine outliner can leave nothing to save.
    ensure!(after < before || (after == before && target == Target::Aarch64), note);
    Ok(note)
}
