//! `common-gep` leaves no more variable GEP indices than LLVM's `hcommgep`.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::{Job, Modules, Options};
use crate::corpus::Module;
use crate::llvm::{HCOMMGEP, Llvm};
use crate::pareir::Pareir;
use crate::{cache, ir_text, process, project};

const PIPELINE: &str = "common-gep<no-separate-constants>";

const MODULES: Modules = Modules {
    // LLVM's pass lowers the count only in `zstd.fe` and `luau.fe`. In optimized IR it raises it.
    quick: &["zlib.O2", "lua.fe", "lua.O2", "zstd.fe", "luau.fe"],
    full: &["zlib", "lua", "sqlite", "zstd", "luau", "rust"],
};

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let job = |module: Module| Job::new(module.name(), move |pareir| check(pareir, &module));
    Ok(MODULES.select(options)?.into_iter().map(job).collect())
}

fn check(pareir: &Pareir, module: &Module) -> Result<String> {
    let (input, scratch) = (module.build()?, project::scratch_dir()?);
    let output = scratch.path().join("output.ll");
    pareir.opt(&input, &output, &["-p", PIPELINE])?;
    let before = ir_text::variable_gep_indices(&fs::read_to_string(&input)?);
    let ours = ir_text::variable_gep_indices(&Llvm::CURRENT.print(&output)?);
    let theirs = left_by_llvm(module, &input)?;
    let report = format!("of {before} variable indices, pareir leaves {ours} and LLVM {theirs}");
    ensure!(ours <= theirs, report);
    Ok(report)
}

fn left_by_llvm(module: &Module, input: &Path) -> Result<usize> {
    let path = project::reference_dir().join(format!("{}.hcommgep-indices", module.name()));
    let recipe = format!("{}\n{}\n", Llvm::CURRENT.release_of("opt")?, cache::version_of(input)?);
    cache::ensure(&path, &recipe, |path| {
        let (sh, opt) = (Shell::new()?, Llvm::CURRENT.tool("opt")?);
        let optimized = process::run(cmd!(sh, "{opt} {HCOMMGEP...} -S {input}"))?;
        Ok(fs::write(path, ir_text::variable_gep_indices(&optimized).to_string())?)
    })?;
    Ok(fs::read_to_string(path)?.parse()?)
}
