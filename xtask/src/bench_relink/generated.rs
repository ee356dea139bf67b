//! How a link's time and memory grow with the program, on generated ones.
//!
//! Each file has 100 functions, which call each other as a binary tree. The first ten are exported.
//! The leaves call into other files, most of them near by, and the last leaf calls the next file's
//! root, so that all are live.

use std::fs;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use xshell::{Shell, cmd};
use xxhash_rust::xxh3::xxh3_64;

use super::{Bench, table};
use crate::bench::report::time;
use crate::llvm::Llvm;
use crate::lto::{Link, Stats};
use crate::{cache, compare, process, project};

const FUNCTIONS_PER_FILE: usize = 100;
const EXPORTED_PER_FILE: usize = 10;

/// A call to a file near by goes at most this many files ahead.
const NEAR_FILES: usize = 10;

/// The most relinks of which the median is taken.
const MAX_EDITS: usize = 3;

const PREAMBLE: &str = r#"target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
attributes #0 = { minsize nounwind optsize "target-cpu"="x86-64" }
"#;

const MAIN: &str = "define i32 @main(i32 %count) #0 {
  %result = call i32 @f0_0(i32 %count, i32 %count)
  ret i32 %result
}
";

struct Figures {
    functions: usize,
    cold: Stats,
    unchanged: Stats,
    relink: Stats,
}

pub(super) fn run(bench: &Bench<'_>) -> Result<()> {
    let rows = bench.options.generated.iter().map(|functions| measure(bench, *functions));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    table::heading(
        "Generated programs: wall time, and the peak memory of the largest process.",
        &[
            "Functions",
            "Cold",
            "MiB",
            "Nothing changed",
            "Relink",
            "MiB",
            "Jobs run",
            "Of a cold link",
        ],
    );
    for Figures { functions, cold, unchanged, relink } in &rows {
        table::row(&[
            functions.to_string(),
            time(cold.cost.seconds),
            (cold.cost.peak_bytes >> 20).to_string(),
            time(unchanged.cost.seconds),
            time(relink.cost.seconds),
            (relink.cost.peak_bytes >> 20).to_string(),
            table::jobs(relink),
            format!("1/{:.1}", cold.cost.seconds / relink.cost.seconds),
        ]);
    }
    for (small, large) in rows.iter().zip(&rows[1..]) {
        println!(
            "\nFrom {} to {} functions: {:.1}x the cold time, {:.1}x the relink time, {:.1}x the memory.",
            small.functions,
            large.functions,
            large.cold.cost.seconds / small.cold.cost.seconds,
            large.relink.cost.seconds / small.relink.cost.seconds,
            large.cold.cost.peak_bytes as f64 / small.cold.cost.peak_bytes as f64
        );
    }
    Ok(())
}

fn measure(bench: &Bench<'_>, functions: usize) -> Result<Figures> {
    let files = functions / FUNCTIONS_PER_FILE;
    ensure!(files > 0, "a generated program has at least {FUNCTIONS_PER_FILE} functions");
    let scratch = project::scratch_dir()?;
    let mut arguments = ["-Oz", "-flto", "-fuse-ld=lld"].map(str::to_owned).to_vec();
    arguments.extend((0..files).map(object_name));
    let link = Link::new(&Llvm::CURRENT.tool("clang")?, arguments, scratch.path())?;
    (0..files)
        .into_par_iter()
        .try_for_each(|file| assemble(&link, file, &module(file, files, None)))?;

    let run = |what: &str| -> Result<Stats> {
        let stats = link.with_stats(&bench.pareir, &bench.link_options)?;
        table::progress(&format!("{functions} functions, {what}"), &stats);
        Ok(stats)
    };
    let cold = run("cold")?;
    let previous = link.keep_output("previous")?;
    let unchanged = run("nothing changed")?;
    compare::same_bytes(&previous, &link.output()).context("the cache changes the program")?;

    let mut rng = Rng::with_seed(0);
    let mut relinks = Vec::new();
    for _ in 0..bench.options.edits.min(MAX_EDITS) {
        let file = rng.usize(..files);
        let function = rng.usize(..FUNCTIONS_PER_FILE);
        assemble(&link, file, &module(file, files, Some(function)))?;
        link.keep_output("previous")?;
        relinks.push(run(&format!("a statement in f{file}_{function}"))?);
        ensure!(compare::same_bytes(&previous, &link.output()).is_err(), "the edit had no effect");
    }
    let relink = table::median(relinks, |stats| stats.cost.seconds);
    Ok(Figures { functions: files * FUNCTIONS_PER_FILE, cold, unchanged, relink })
}

fn object_name(file: usize) -> String {
    format!("file{file}.o")
}

fn assemble(link: &Link, file: usize, text: &str) -> Result<()> {
    let assembler = Llvm::CURRENT.tool("llvm-as")?;
    let name = format!("lto/generated/{:016x}.o", xxh3_64(text.as_bytes()));
    let cached = project::reference_dir().join(name);
    cache::ensure(&cached, &cache::version_of(&assembler)?, |object| {
        let sh = Shell::new()?;
        process::run(cmd!(sh, "{assembler} -o {object}").stdin(text)).map(drop)
    })?;
    fs::copy(cached, link.path(&object_name(file)))?;
    Ok(())
}

/// The text of one of `files` files. The function `edited` gets one more statement.
fn module(file: usize, files: usize, edited: Option<usize>) -> String {
    let mut rng = Rng::with_seed(file as u64);
    let mut text = format!("source_filename = \"file{file}.c\"\n{PREAMBLE}");
    text += &format!("@state{file} = internal global [16 x i32] zeroinitializer\n");
    let mut imports = Vec::new();
    for index in 0..FUNCTIONS_PER_FILE {
        let callees = [2 * index + 1, 2 * index + 2].map(|child| {
            if child < FUNCTIONS_PER_FILE {
                return format!("f{file}_{child}");
            }
            let (distance, function) = if child == 2 * FUNCTIONS_PER_FILE {
                (1, 0)
            } else {
                let reach = if rng.u8(..10) == 0 { files } else { NEAR_FILES };
                (rng.usize(1..=reach), rng.usize(..EXPORTED_PER_FILE))
            };
            let other = (file + distance) % files;
            let name = format!("f{other}_{function}");
            if other != file && !imports.contains(&name) {
                imports.push(name.clone());
            }
            name
        });
        text += &function(file, index, &callees, edited == Some(index), &mut rng);
    }
    for name in imports {
        text += &format!("declare i32 @{name}(i32, i32) #0\n");
    }
    if file == 0 {
        text += MAIN;
    }
    text
}

fn function(
    file: usize,
    index: usize,
    callees: &[String; 2],
    is_edited: bool,
    rng: &mut Rng,
) -> String {
    let linkage = if index < EXPORTED_PER_FILE { "dso_local" } else { "internal" };
    let [left, right] = callees;
    let [first, second, third] = [(); 3].map(|()| ["add", "sub", "mul", "xor"][rng.usize(..4)]);
    let constant = rng.u16(2..);
    let field = 4 * rng.u8(..16);
    let edit = if is_edited {
        format!("\n  store volatile i32 %value, ptr @state{file}")
    } else {
        String::new()
    };
    format!(
        "define {linkage} i32 @f{file}_{index}(i32 %value, i32 %depth) #0 {{{edit}
  %field = getelementptr i8, ptr @state{file}, i64 {field}
  %old = load i32, ptr %field
  %mixed = {first} i32 %old, %value
  %new = {second} i32 %mixed, {constant}
  store i32 %new, ptr %field
  %is_done = icmp slt i32 %depth, 1
  br i1 %is_done, label %done, label %descend
descend:
  %less = add i32 %depth, -1
  %left = call i32 @{left}(i32 %new, i32 %less)
  %right = call i32 @{right}(i32 %left, i32 %less)
  %both = {third} i32 %left, %right
  ret i32 %both
done:
  ret i32 %mixed
}}
"
    )
}
