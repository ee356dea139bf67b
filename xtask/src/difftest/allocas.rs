//! `sroa` leaves hardly more `alloca`s than LLVM's.

use std::fs;

use anyhow::{Result, ensure};

use super::{Job, Modules, Options};
use crate::corpus::Module;
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{ir_text, project};

/// The `alloca`s that pareir may leave, as a share of those that LLVM leaves.
const ALLOWED_PERCENT: usize = 105;

const MODULES: Modules = Modules {
    quick: &["zlib.fe", "lua.fe", "sqlite.fe", "zstd.fe", "lua-clang14.fe"],
    full: &[
        "zlib.fe",
        "lua.fe",
        "sqlite.fe",
        "sqlite.fe-g",
        "zstd.fe",
        "luau.fe",
        "rust.fe",
        "lua-clang14.fe",
        "lua-clang16.fe",
        "lua-clang19.fe",
    ],
};

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let job = |module: Module| Job::new(module.name(), move |pareir| check(pareir, &module));
    Ok(MODULES.select(options)?.into_iter().map(job).collect())
}

fn check(pareir: &Pareir, module: &Module) -> Result<String> {
    let input = module.build()?;
    let scratch = project::scratch_dir()?;
    let output = scratch.path().join("output.ll");
    pareir.opt(&input, &output, &["-p", "sroa"])?;
    let before = ir_text::allocas(&fs::read_to_string(&input)?);
    let ours = ir_text::allocas(&Llvm::CURRENT.print(&output)?);
    let name = format!("{}.sroa-allocas", module.name());
    let theirs = Llvm::CURRENT.count_after(&name, &input, &["-passes=sroa"], ir_text::allocas)?;
    let report = format!("of {before} allocas, pareir leaves {ours} and LLVM {theirs}");
    ensure!(100 * ours <= ALLOWED_PERCENT * theirs, report);
    Ok(report)
}
