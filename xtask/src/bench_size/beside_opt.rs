//! `pareir opt -Oz` beside LLVM's size passes, on each program as one module.

use std::path::Path;

use anyhow::{Context, Result};
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use xshell::{Shell, cmd};

use crate::corpus::Module;
use crate::llvm::SMALLEST;
use crate::pareir::Pareir;
use crate::table::{self, change};
use crate::{cache, process, project};

pub(super) fn run(pareir: &Pareir, modules: &[Module]) -> Result<()> {
    let row = |module: &Module| measure(pareir, module).with_context(|| module.name());
    let rows: Vec<_> = modules.par_iter().map(row).collect::<Result<_>>()?;
    table::heading(
        "Bytes of text and data in the object from `llc -O2`, unwind tables included.",
        &["Module", "Input", "After LLVM's passes", "After `pareir opt -Oz`"],
    );
    rows.iter().for_each(|cells| table::row(cells));
    Ok(())
}

fn measure(pareir: &Pareir, module: &Module) -> Result<[String; 4]> {
    let scratch = project::scratch_dir()?;
    let input = module.build()?;
    let output = scratch.path().join("module.ll");

    let record = project::reference_dir().join(format!("{}.object-sizes", module.name()));
    let release = module.llvm.release_of("opt")?;
    let flags = [SMALLEST, module.target.llc_flags()];
    let recipe = format!("{release}\n{flags:?}\n{}\n", cache::version_of(&input)?);
    let (before, after_llvm) = cache::value(&record, &recipe, || {
        let sh = Shell::new()?;
        let opt = module.llvm.tool("opt")?;
        process::run(cmd!(sh, "{opt} {SMALLEST...} -S {input} -o {output}"))?;
        let is_valid = module.llvm.verify(&output).is_ok();
        let after_llvm = is_valid.then(|| object_size(module, &output)).transpose()?;
        Ok((object_size(module, &input)?, after_llvm))
    })?;

    pareir.opt(&input, &output, &["-Oz"])?;
    module.llvm.verify(&output).context("after pareir")?;
    let ours = object_size(module, &output)?;

    let cell = |after: u64| format!("{after} ({})", change(before, after));
    let llvm = after_llvm.map_or("invalid IR".to_owned(), cell);
    Ok([module.stem(), before.to_string(), llvm, cell(ours)])
}

fn object_size(module: &Module, ir: &Path) -> Result<u64> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    let object = scratch.path().join("module.o");
    let llc = module.llvm.tool("llc")?;
    let flags = module.target.llc_flags();
    process::run(cmd!(sh, "{llc} -O2 {flags...} {ir} -o {object}"))?;
    module.llvm.text_and_data(&object)
}
