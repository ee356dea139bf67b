//! Debug information stays valid, and has no effect on the code that pareir produces.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Job, Modules, Options};
use crate::corpus::Module;
use crate::pareir::Pareir;
use crate::{compare, ir_text, project};

/// The arguments of `pareir opt`.
const PIPELINES: &[&[&str]] = &[&["-p", "common-gep"], &["-Oz"], &["-p", "outline<no-cost>"]];

const MODULES: Modules = Modules {
    quick: &["zlib.O2-g"],
    full: &["zlib.O2-g", "lua.O2-g", "sqlite.O2-g", "zstd.O2-g", "luau.O2-g", "rust.O2-g"],
};

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for pipeline in PIPELINES {
        for module in MODULES.select(options)? {
            let name = format!("{} {}", module.name(), pipeline.join(" "));
            jobs.push(Job::new(name, move |pareir| check(pareir, &module, pipeline)));
        }
    }
    Ok(jobs)
}

fn check(pareir: &Pareir, module: &Module, pipeline: &[&str]) -> Result<String> {
    let input = module.build()?;
    let scratch = project::scratch_dir()?;
    let [stripped_input, output] =
        ["stripped.ll", "output.ll"].map(|name| scratch.path().join(name));
    let untouched = module.llvm.print_stripped(&input)?;
    fs::write(&stripped_input, &untouched)?;
    let code_from = |input: &Path| {
        pareir.opt(input, &output, pipeline)?;
        module.llvm.print_stripped(&output)
    };
    let stripped_before = code_from(&stripped_input).context("without debug information")?;
    let stripped_after = code_from(&input).context("with debug information")?;
    ensure!(
        fs::read_to_string(&output)?.contains("!DISubprogram("),
        "no debug information is left"
    );

    compare::same_module(&stripped_before, &stripped_after)
        .context("debug information changes the code")?;
    let is_unchanged = compare::same_module(&untouched, &stripped_after).is_ok();
    ensure!(!is_unchanged, "nothing was rewritten, so the run proves nothing");
    Ok(format!("the same code in {} functions", ir_text::functions(&stripped_after).len()))
}
