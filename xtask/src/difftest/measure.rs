//! `-Oz --measure` gives no more real bytes than the input or plain `-Oz`, and reports them rightly.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::{Job, Modules, Options};
use crate::corpus::Module;
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{process, project};

const MODULES: Modules =
    Modules { quick: &["zlib.Oz"], full: &["zlib.Oz", "lua.Oz", "sqlite.Oz", "zlib-aarch64"] };

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let job = |module: Module| Job::new(module.name(), move |pareir| check(pareir, &module));
    Ok(MODULES.select(options)?.into_iter().map(job).collect())
}

fn check(pareir: &Pareir, module: &Module) -> Result<String> {
    let sh = Shell::new()?;
    let input = module.build()?;
    let scratch = project::scratch_dir()?;
    let [plain, measured] = ["plain.ll", "measured.ll"].map(|name| scratch.path().join(name));
    pareir.opt(&input, &plain, &["-Oz"])?;
    let run =
        process::capture(pareir.opt_command(&sh, &input, &measured).args(["-Oz", "--measure"]))?;
    ensure!(run.status.success(), process::describe_failure(&run));
    Llvm::CURRENT.verify(&measured)?;

    let input = real_bytes(module, &input)?;
    let plain = real_bytes(module, &plain)?;
    let measured = real_bytes(module, &measured)?;
    let truth = format!("measured {measured} bytes; the input has {input}, plain -Oz {plain}");
    let claim = String::from_utf8_lossy(&run.stderr);
    ensure!(claim.trim() == truth, "pareir said: {claim}llvm-size says: {truth}");
    ensure!(measured <= input.min(plain), truth);
    Ok(truth)
}

/// Text and data of the object that `llc` makes of `ir`, a version of `module`.
pub(super) fn real_bytes(module: &Module, ir: &Path) -> Result<u64> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    let object = scratch.path().join("module.o");
    let llc = Llvm::CURRENT.tool("llc")?;
    let flags = module.target.llc_flags();
    process::run(cmd!(sh, "{llc} {flags...} {ir} -o {object}"))?;
    Llvm::CURRENT.text_and_data(&object)
}
