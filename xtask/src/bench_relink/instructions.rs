//! How fast programs built for speed are after `pareir link`, beside those of plain full LTO.

use anyhow::{Context, Result};

use super::Bench;
use crate::corpus::{self, Module};
use crate::lto::{Build, Link, Lto};
use crate::table::{self, change};
use crate::{cache, project, workload};

pub(super) fn run(bench: &Bench<'_>) -> Result<()> {
    table::heading(
        "Instructions that the workload executes, built at -O2.",
        &["Program", "pareir with `--passes=`", "Full LTO", "Against it"],
    );
    let names: Vec<_> = bench.options.program.iter().map(|name| format!("{name}.O2")).collect();
    for module in corpus::select(&names)? {
        let scratch = project::scratch_dir()?;
        let link = Build::new(module, Lto::Full, &[], scratch.path())?.link;

        link.through(&bench.pareir, &[&["--passes="], bench.link_options.as_slice()].concat())?;
        let ours = workload::instructions_of_program(&module, &link.output())
            .with_context(|| module.name())?;
        let plain = after_plain_link(&module, &link)?;
        table::row(&[module.name(), ours.to_string(), plain.to_string(), change(plain, ours)]);
    }
    Ok(())
}

fn after_plain_link(module: &Module, link: &Link) -> Result<u64> {
    let record = project::reference_dir().join(format!("{}.linked-instructions", module.name()));
    let lld = cache::version_of(&module.llvm.tool("ld.lld")?)?;
    let recipe = format!("{}\n{}\n{lld}\n", link.recipe()?, workload::hash_sources(module)?);
    cache::value(&record, &recipe, || {
        link.plain()?;
        workload::instructions_of_program(module, &link.output())
    })
}
