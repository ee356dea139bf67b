//! Built file by file with `-flto` and linked through pareir, each program passes its workload.

use std::path::Path;

use anyhow::Result;

use super::{Job, Modules, Options, with_evidence};
use crate::corpus::{Module, Variant};
use crate::lto::{Build, Lto};
use crate::pareir::Pareir;
use crate::{process, project, workload};

/// SQLite is missing on Cortex-M, where it is built without an operating system and opens no file.
const MODULES: Modules = Modules {
    quick: &["zlib.Oz", "zlib-aarch64", "zlib-riscv64", "zlib-cortex-m", "zlib-wasm32"],
    full: &[
        "zlib",
        "zlib-aarch64",
        "zlib-riscv64",
        "zlib-cortex-m",
        "zlib-wasm32",
        "lua",
        "lua-aarch64",
        "lua-riscv64",
        "lua-cortex-m",
        "sqlite",
        "sqlite-aarch64",
        "sqlite-riscv64",
        "sqlite-wasm32",
        "zstd",
        "zstd-aarch64",
        "zstd-riscv64",
        "zstd-cortex-m",
        "zstd-wasm32",
        "luau",
    ],
};

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let mut modules = MODULES.select(options)?;
    modules.retain(|module| matches!(module.variant, Variant::Oz | Variant::O2 | Variant::O2G));
    let job = |module: Module| {
        let link_options = options.link_option.clone();
        Job::new(module.name(), move |pareir| {
            let scratch = project::scratch_dir()?;
            let mut selection = format!("--only link-workloads --filter {}", module.name());
            for option in &link_options {
                selection += &format!(" --link-option={}", process::quote(option));
            }
            check(pareir, module, &link_options, scratch.path())
                .map_err(|error| with_evidence(&error, scratch, pareir, &selection))
        })
    };
    Ok(modules.into_iter().map(job).collect())
}

fn check(pareir: &Pareir, module: Module, link_options: &[String], dir: &Path) -> Result<String> {
    let link = Build::new(module, Lto::Full, &[], dir)?.into_runnable_link()?;
    let mut options: Vec<_> = link_options.iter().map(String::as_str).collect();
    // One variant is linked as a program built for speed would be.
    if module.variant == Variant::O2 {
        options.push("--passes=");
    }
    let stats = link.with_stats(pareir, &options)?;
    workload::check_program(&module, &link.output())?;
    let bytes = module.llvm.text_and_data(&link.output())?;
    Ok(format!("{bytes} bytes from {} jobs", stats.total_jobs))
}
