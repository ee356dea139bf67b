//! How small and how fast the linked programs are, beside those of plain full LTO.

use std::fs;

use anyhow::{Context, Result};

use super::{Bench, table};
use crate::corpus::{self, Module, Target, Variant};
use crate::llvm::Llvm;
use crate::lto::{Build, Link, Lto};
use crate::pareir::Pareir;
use crate::{cache, project, workload};

pub(super) fn sizes(bench: &Bench<'_>) -> Result<()> {
    let targets = &bench.options.target;
    let mut modules = select(bench, Variant::Oz);
    modules.retain(|module| targets.is_empty() || targets.contains(&module.target));
    let baseline = bench.options.baseline.as_deref().map(Pareir::at).transpose()?;

    table::heading(
        "Bytes of text and data in the linked program.",
        &["Program", "pareir", "Full LTO", "Against it", "Baseline", "Against it"],
    );
    for module in modules {
        let scratch = project::scratch_dir()?;
        let mut link = Build::new(module, Lto::Full, &[], scratch.path())?.link;
        if module.target != Target::Wasm32 {
            link.arguments.push("-Wl,--icf=all".to_owned());
        }
        let size = || module.llvm.text_and_data(&link.output());

        link.through(&bench.pareir, &bench.link_options)?;
        let ours = size()?;
        let plain = reference(&module, &link, "size", None, size)?;
        let mut cells =
            vec![module.name(), ours.to_string(), plain.to_string(), change(plain, ours)];
        match &baseline {
            Some(baseline) => {
                let old = reference(&module, &link, "baseline-size", Some(baseline), size)?;
                cells.extend([old.to_string(), change(old, ours)]);
            }
            None => cells.extend(["-", "-"].map(str::to_owned)),
        }
        table::row(&cells);
    }
    Ok(())
}

pub(super) fn instructions(bench: &Bench<'_>) -> Result<()> {
    table::heading(
        "Instructions that the workload executes, built at -O2.",
        &["Program", "pareir with `--passes=`", "Full LTO", "Against it"],
    );
    for module in select(bench, Variant::O2) {
        let scratch = project::scratch_dir()?;
        let link = Build::new(module, Lto::Full, &[], scratch.path())?.link;
        let count = || workload::instructions_of_program(&module, &link.output());

        link.through(&bench.pareir, &[&["--passes="], bench.link_options.as_slice()].concat())?;
        let ours = count().with_context(|| module.name())?;
        let plain = reference(&module, &link, "instructions", None, count)?;
        table::row(&[module.name(), ours.to_string(), plain.to_string(), change(plain, ours)]);
    }
    Ok(())
}

fn select(bench: &Bench<'_>, variant: Variant) -> Vec<Module> {
    let mut modules = corpus::modules();
    modules.retain(|module| module.variant == variant && module.llvm == Llvm::CURRENT);
    modules.retain(|module| bench.options.program.iter().any(|name| name == module.program.name));
    modules
}

/// What `measure` finds after a plain link, or one through `baseline`. It is kept under `name`.
fn reference(
    module: &Module,
    link: &Link,
    name: &str,
    baseline: Option<&Pareir>,
    measure: impl FnOnce() -> Result<u64>,
) -> Result<u64> {
    let path = project::reference_dir().join(format!("{}.linked-{name}", module.name()));
    let objects = link.arguments.iter().map(String::as_str).filter(|word| word.ends_with(".o"));
    let recipe = format!(
        "{:?}\n{}\n{}\n{}\n{:?}\n",
        link.arguments,
        cache::hash_files(&link.path(""), &objects.collect::<Vec<_>>())?,
        workload::hash_sources(module)?,
        cache::version_of(&module.llvm.tool("ld.lld")?)?,
        baseline.map(|pareir| cache::version_of(&pareir.binary)).transpose()?
    );
    cache::ensure(&path, &recipe, |path| {
        match baseline {
            Some(baseline) => link.through(baseline, &[])?,
            None => link.plain()?,
        };
        Ok(fs::write(path, measure()?.to_string())?)
    })?;
    Ok(fs::read_to_string(path)?.parse()?)
}

fn change(before: u64, after: u64) -> String {
    format!("{:+.2}%", 100.0 * (after as f64 / before as f64 - 1.0))
}
