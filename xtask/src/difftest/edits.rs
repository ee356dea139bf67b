//! A statement added to a function renumbers nearly every line, string and metadata node after it.
//! Through the cache and through the worker, only that function is optimized again, and the output
//! is that of a cold run.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use super::{Job, Options};
use crate::pareir::Pareir;
use crate::worker::Worker;
use crate::{compare, corpus, process, project};

const FUNCTION_PASSES: &str = "sroa,loop-idiom,common-gep";

pub(super) fn jobs(_: &Options) -> Result<Vec<Job>> {
    Ok(vec![
        Job::new("sqlite".into(), |pareir| {
            let build = |name| corpus::select(&[name])?[0].build();
            check(pareir, &[build("sqlite.fe-g")?, build("sqlite-edited.fe-g")?])
        }),
        Job::new("rust".into(), |pareir| {
            let scratch = project::scratch_dir()?;
            check(pareir, &rust_versions(scratch.path())?)
        }),
        Job::new("worker memory".into(), memory_stays_bounded),
    ])
}

/// Unoptimized, with debug information.
fn rust_versions(dir: &Path) -> Result<[PathBuf; 2]> {
    project::copy_files(&project::build_tools_dir().join("rust"), dir)?;
    let sh = Shell::new()?;
    sh.change_dir(dir);
    let compile = |name| -> Result<PathBuf> {
        let output = dir.join(name);
        let flags = ["-Ccodegen-units=1", "-Cdebuginfo=2"];
        process::run(cmd!(sh, "cargo rustc --locked -- {flags...} --emit=llvm-ir={output}"))?;
        Ok(output)
    };
    let before = compile("before.ll")?;
    project::replace_once(
        &dir.join("src/main.rs"),
        "\"first\"",
        "let text = \"second\";\n    text",
    )?;
    Ok([before, compile("after.ll")?])
}

fn check(pareir: &Pareir, versions: &[PathBuf; 2]) -> Result<String> {
    let scratch = project::scratch_dir()?;
    let [input, output, cold, stats, cache] =
        ["in.ll", "out.ll", "cold.ll", "stats.json", "cache"].map(|name| scratch.path().join(name));
    let mut worker = Worker::start(pareir)?;
    let mut total = Value::Null;
    for pipeline in [FUNCTION_PASSES, "default<Oz>"] {
        pareir.opt(&versions[1], &cold, &["-p", pipeline])?;
        let arguments = ["-p", pipeline, "--stats", &stats.to_string_lossy()];
        for way in ["cache", "worker"] {
            for version in versions {
                fs::copy(version, &input)?;
                if way == "worker" {
                    worker.opt(&input, &output, &arguments)?;
                } else {
                    let cache = ["--cache", &cache.to_string_lossy()];
                    pareir.opt(&input, &output, &[&arguments[..], &cache].concat())?;
                }
            }
            compare::same_bytes(&cold, &output)
                .with_context(|| format!("{pipeline} through the {way} is not a cold run"))?;
            let mut functions =
                serde_json::from_slice::<Value>(&fs::read(&stats)?)?["functions"].take();
            ensure!(
                pipeline != FUNCTION_PASSES || functions["recomputed"] == 1,
                "through the {way}, the functions were {functions}"
            );
            total = functions["total"].take();
        }
    }
    Ok(format!("1 of {total} functions optimized again, with a cold run's output"))
}

/// Each edit brings hundreds of names and constants that no earlier one had.
fn memory_stays_bounded(pareir: &Pareir) -> Result<String> {
    const EDITS: u64 = 1000;
    let scratch = project::scratch_dir()?;
    let [input, output] = ["in.ll", "out.ll"].map(|name| scratch.path().join(name));
    let mut worker = Worker::start(pareir)?;
    let mut early = 0;
    for edit in 1..=EDITS {
        let text = format!("{edit:08}").repeat(4000);
        let mut module = format!("@text{edit} = constant [{} x i8] c\"{text}\"\n", text.len());
        module += &format!("define void @edit{edit}(ptr %p) {{\n");
        for number in edit * 500..(edit + 1) * 500 {
            module += &format!("%field{number} = getelementptr i8, ptr %p, i64 {number}\n");
            module += &format!("store i64 {number}, ptr %field{number}\n");
        }
        fs::write(&input, module + "ret void\n}\n")?;
        worker.opt(&input, &output, &["-p", "sroa,common-gep,default<Oz>"])?;
        if edit == EDITS / 4 {
            early = worker.peak_mebibytes()?;
        }
    }
    let late = worker.peak_mebibytes()?;
    let note = format!("a peak of {early} MiB after {} edits, and {late} after {EDITS}", EDITS / 4);
    ensure!(late <= early * 3 / 2, note);
    Ok(note)
}
