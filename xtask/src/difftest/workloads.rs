//! After a pipeline, a real program is valid, does not depend on the number of threads, and
//! behaves as before.

use anyhow::{Context, Result};

use super::{Job, Modules, Options};
use crate::corpus::Module;
use crate::pareir::Pareir;
use crate::workload::{self, Backend};
use crate::{compare, project};

struct Run {
    pipeline: &'static str,
    backend: Backend,
    modules: Modules,
}

const EVERY_PROGRAM: &[&str] =
    &["zlib", "lua", "sqlite", "zstd", "luau", "rust", "lua-clang14", "lua-clang16", "lua-clang19"];

const FROM_CLANG_23: &[&str] =
    &["zlib-clang23", "lua-clang23", "sqlite-clang23", "zstd-clang23", "luau-clang23"];

const OTHER_TARGETS: &[&str] = &["zlib-wasm32", "zlib-aarch64", "zlib-riscv64", "zlib-cortex-m"];

const SMALL_BUILDS: &[&str] = &["zlib.Oz", "lua.Oz", "sqlite.Oz", "zstd.Oz", "luau.Oz", "rust.Oz"];

const SHARE_EVERYTHING: &str = "tidy,merge-functions<no-cost>,localize,outline<no-cost>";

const SCALAR_PASSES: &str = "sroa,loop-idiom,common-gep";

const RUNS: &[Run] = &[
    Run {
        pipeline: "common-gep",
        backend: Backend::Plain,
        modules: Modules {
            quick: &["zlib.O2-g", "lua.fe", "lua.O2", "lua-clang14.fe"],
            full: EVERY_PROGRAM,
        },
    },
    Run {
        pipeline: "common-gep",
        backend: Backend::AfterO2,
        modules: Modules {
            quick: &["zlib.fe"],
            full: &["zlib.fe", "zlib.O2", "lua.fe", "lua.O2", "sqlite.fe", "zstd.O2", "rust.O2"],
        },
    },
    Run {
        pipeline: "common-gep",
        backend: Backend::Plain,
        modules: Modules { quick: &[], full: OTHER_TARGETS },
    },
    Run {
        pipeline: SCALAR_PASSES,
        backend: Backend::Plain,
        modules: Modules {
            quick: &["lua.fe", "sqlite.fe", "zstd.fe", "luau.Oz", "lua-clang14.fe"],
            full: EVERY_PROGRAM,
        },
    },
    Run {
        pipeline: SCALAR_PASSES,
        backend: Backend::AfterO2,
        modules: Modules {
            quick: &["zlib.fe", "lua.fe"],
            full: &["zlib.fe", "lua.fe", "sqlite.fe", "zstd.fe", "luau.fe", "rust.fe"],
        },
    },
    Run {
        pipeline: "default<Oz>",
        backend: Backend::Plain,
        modules: Modules {
            quick: &["lua.Oz", "zstd.Oz", "luau.Oz", "rust.Oz", "zlib.O2-g", "lua-clang14.fe"],
            full: EVERY_PROGRAM,
        },
    },
    Run {
        pipeline: "default<Oz>",
        backend: Backend::Plain,
        modules: Modules { quick: OTHER_TARGETS, full: OTHER_TARGETS },
    },
    Run {
        pipeline: "default<Oz>",
        backend: Backend::Plain,
        modules: Modules { quick: &["lua-clang23.Oz", "zlib-clang23.O2-g"], full: FROM_CLANG_23 },
    },
    Run {
        pipeline: SCALAR_PASSES,
        backend: Backend::Plain,
        modules: Modules { quick: &[], full: &["lua-clang23.fe"] },
    },
    Run {
        pipeline: SHARE_EVERYTHING,
        backend: Backend::Plain,
        modules: Modules { quick: &["zlib.Oz", "lua.Oz"], full: SMALL_BUILDS },
    },
    Run {
        pipeline: "outline<no-cost>",
        backend: Backend::Plain,
        modules: Modules { quick: &["zlib.O2-g"], full: SMALL_BUILDS },
    },
    Run {
        pipeline: "outline<no-cost>",
        backend: Backend::Plain,
        modules: Modules { quick: &["zlib-wasm32"], full: OTHER_TARGETS },
    },
    Run {
        pipeline: SHARE_EVERYTHING,
        backend: Backend::AfterO2,
        modules: Modules { quick: &["zlib.Oz"], full: &["zlib.Oz", "lua.Oz", "zlib.fe"] },
    },
];

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for run in RUNS {
        let further = if run.backend == Backend::AfterO2 { ", then opt -O2" } else { "" };
        for module in run.modules.select(options)? {
            let name = format!("{} {}{further}", module.name(), run.pipeline);
            jobs.push(Job::new(name, move |pareir| check(pareir, &module, run)));
        }
    }
    Ok(jobs)
}

fn check(pareir: &Pareir, module: &Module, run: &Run) -> Result<String> {
    let input = module.build()?;
    let scratch = project::scratch_dir()?;
    let output = scratch.path().join("j1.ll");
    pareir.opt(&input, &output, &["-p", run.pipeline, "-j", "1"])?;
    for threads in ["2", "8"] {
        let parallel = scratch.path().join(format!("j{threads}.ll"));
        pareir.opt(&input, &parallel, &["-p", run.pipeline, "-j", threads])?;
        compare::same_bytes(&output, &parallel)
            .with_context(|| format!("-j {threads} writes something else than -j 1"))?;
    }
    for judge in module.llvm.judges() {
        judge.verify(&output)?;
    }
    let coverage = workload::behaves_as_before(module, &output, run.backend)?;
    coverage.require_above_half()?;
    Ok(coverage.to_string())
}
