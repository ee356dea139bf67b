//! Built file by file with `-flto` and linked through pareir, each program passes its workload.

use std::path::Path;

use anyhow::Result;

use super::{Job, Modules, Options, with_evidence};
use crate::corpus::{Module, Variant};
use crate::lto::{Build, Lto};
use crate::pareir::Pareir;
use crate::{project, workload};

const MODULES: Modules =
    Modules { quick: &["zlib.Oz"], full: &["zlib", "lua", "sqlite", "zstd", "luau"] };

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let mut modules = MODULES.select(options)?;
    modules.retain(|module| matches!(module.variant, Variant::Oz | Variant::O2 | Variant::O2G));
    let job = |module: Module| {
        Job::new(module.name(), move |pareir| {
            let scratch = project::scratch_dir()?;
            let selection = format!("--only link-workloads --filter {}", module.name());
            check(pareir, module, scratch.path())
                .map_err(|error| with_evidence(&error, scratch, pareir, &selection))
        })
    };
    Ok(modules.into_iter().map(job).collect())
}

fn check(pareir: &Pareir, module: Module, dir: &Path) -> Result<String> {
    let link = Build::new(module, Lto::Full, &[], dir)?.link;
    // One variant is linked as a program built for speed would be.
    let options: &[&str] = if module.variant == Variant::O2 { &["--passes="] } else { &[] };
    let stats = link.with_stats(pareir, options)?;
    workload::check_program(&module, &link.output())?;
    let bytes = module.llvm.text_and_data(&link.output())?;
    Ok(format!("{bytes} bytes from {} jobs", stats.total_jobs))
}
