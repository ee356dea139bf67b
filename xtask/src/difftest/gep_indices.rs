//! `common-gep` leaves no more variable GEP indices than LLVM's `hcommgep`.

use std::fs;

use anyhow::{Result, ensure};

use super::{Job, Modules, Options};
use crate::corpus::Module;
use crate::llvm::{HCOMMGEP, Llvm};
use crate::pareir::Pareir;
use crate::{ir_text, project};

const PIPELINE: &str = "common-gep<no-separate-constants>";

const MODULES: Modules = Modules {
    // LLVM's pass lowers the count only in `zstd.fe` and `luau.fe`. In optimized IR it raises it.
    quick: &["zlib.O2", "lua.fe", "lua.O2", "zstd.fe"],
    full: &["zlib", "lua", "sqlite", "zstd", "luau", "rust"],
};

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let job = |module: Module| Job::new(module.name(), move |pareir| check(pareir, &module));
    Ok(MODULES.select(options)?.into_iter().map(job).collect())
}

fn check(pareir: &Pareir, module: &Module) -> Result<String> {
    let input = module.build()?;
    let scratch = project::scratch_dir()?;
    let output = scratch.path().join("output.ll");
    pareir.opt(&input, &output, &["-p", PIPELINE])?;
    let before = ir_text::variable_gep_indices(&fs::read_to_string(&input)?);
    let ours = ir_text::variable_gep_indices(&Llvm::CURRENT.print(&output)?);
    let name = format!("{}.hcommgep-indices", module.name());
    let theirs =
        Llvm::CURRENT.count_after(&name, &input, HCOMMGEP, ir_text::variable_gep_indices)?;
    let report = format!("of {before} variable indices, pareir leaves {ours} and LLVM {theirs}");
    ensure!(ours <= theirs, report);
    Ok(report)
}
