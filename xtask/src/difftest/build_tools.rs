//! Each recipe of the manual, as it stands there, builds a real project, and builds it
//! again after an edit. The program works both times, and a whole one is smaller for it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::{Job, Options};
use crate::corpus::{self, Source};
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{compare, process, project};

struct Project {
    dir: &'static str,
    /// A file, a text in it, and its replacement, which makes the program print [`EDITED`].
    edit: [&'static str; 3],
}

const EDITED: &str = "edited";

const ZLIB: Project = Project {
    dir: "c",
    edit: ["zlib/zutil.c", "return ZLIB_VERSION;", r#"return ZLIB_VERSION "edited";"#],
};
const JSON: Project = Project { dir: "rust", edit: ["src/main.rs", "first", "firstedited"] };

struct Recipe {
    /// The page of the manual, in `docs`.
    page: &'static str,
    /// The heading of the manual's section that has the commands.
    heading: &'static str,
    /// Which of its `sh` blocks they are.
    block: usize,
    project: Project,
    /// Leaves the same build without pareir in `plain`.
    plain: &'static str,
    program: &'static str,
    /// What the second build must print.
    evidence: &'static str,
    is_whole_program: bool,
    /// What a build prints for each partition that it compiles, if it makes any.
    partition_message: Option<&'static str>,
}

/// The fewest partitions that the first build may compile, and the most that the second may.
const MIN_PARTITIONS: usize = 32;
const MAX_PARTITIONS_REDONE: usize = 3;

const CMAKE: Recipe = Recipe {
    page: "build-tools.md",
    heading: "CMake",
    block: 0,
    project: ZLIB,
    plain: "cmake -B b -G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS=-Oz && ninja -C b && cp b/program plain",
    program: "build/program",
    evidence: "zutil.c",
    is_whole_program: false,
    partition_message: None,
};
const MAKE: Recipe = Recipe {
    heading: "Make",
    plain: "make CC=clang && mv program plain && rm *.o zlib/*.o",
    program: "program",
    ..CMAKE
};
const BAZEL: Recipe = Recipe {
    heading: "Bazel",
    plain: "bazel build //:plain && cp bazel-bin/plain plain",
    program: "bazel-bin/program",
    evidence: "1 worker",
    is_whole_program: true,
    ..CMAKE
};

const RECIPES: &[Recipe] = &[
    BAZEL,
    Recipe { block: 1, evidence: "1 local", ..BAZEL },
    Recipe {
        page: "partitions.md",
        program: "bazel-bin/split_program",
        evidence: "Splitting //:objects",
        partition_message: Some("[action 'Compiling partition"),
        ..BAZEL
    },
    CMAKE,
    Recipe {
        block: 1,
        plain: "cmake -B b -G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS='-Oz -flto' \
                -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld && ninja -C b && cp b/program plain",
        is_whole_program: true,
        ..CMAKE
    },
    MAKE,
    Recipe {
        block: 1,
        plain: "make CC=clang CFLAGS='-Oz -flto' LDFLAGS=-fuse-ld=lld && mv program plain && rm *.o zlib/*.o",
        is_whole_program: true,
        ..MAKE
    },
    Recipe {
        heading: "Cargo",
        block: 0,
        project: JSON,
        plain: "CARGO_PROFILE_RELEASE_LTO=fat cargo build --release && cp target/release/program plain",
        program: "target/pareir/release/program",
        evidence: "Compiling program",
        is_whole_program: true,
        ..CMAKE
    },
];

pub(super) fn jobs(_: &Options) -> Result<Vec<Job>> {
    let job = |recipe: &'static Recipe| {
        let name = match recipe.partition_message {
            Some(_) => format!("{} partitions", recipe.heading),
            None => format!("{} {}", recipe.heading, recipe.block + 1),
        };
        Job::new(name, move |pareir| {
            let sh = Shell::new()?;
            let scratch = project::scratch_dir()?;
            prepare(&sh, pareir, recipe, scratch.path())?;
            let outcome = check(&sh, recipe);
            if recipe.heading == BAZEL.heading {
                // This also ends its server and its workers.
                run_script(&sh, "bazel clean --expunge")?;
            }
            outcome
        })
    };
    Ok(RECIPES.iter().map(job).collect())
}

/// The library goes in `zlib`, with its driver beside it.
pub(super) fn copy_zlib(dir: &Path) -> Result<()> {
    let Source::Clang(zlib) = &corpus::select(&["zlib"])?[0].program.source else {
        unreachable!("zlib is in C")
    };
    for file in ["zlib/driver.c", "support/driver.h"] {
        Shell::new()?.copy_file(project::workloads_dir().join(file), dir)?;
    }
    project::copy_files(&zlib.fetch()?, &dir.join("zlib"))
}

/// Leaves `sh` in a copy of the project, with each tool under its plain name.
fn prepare(sh: &Shell, pareir: &Pareir, recipe: &Recipe, scratch: &Path) -> Result<()> {
    let dir = scratch.join("project");
    let tools = scratch.join("project/tools");
    project::copy_files(&project::build_tools_dir().join(recipe.project.dir), &dir)?;
    if recipe.project.dir == ZLIB.dir {
        copy_zlib(&dir)?;
        sh.copy_file(project::root().join("bazel/pareir.bzl"), &dir)?;
    }
    sh.create_dir(&tools)?;
    sh.copy_file(&pareir.binary, tools.join("pareir"))?;
    sh.copy_file(pareir.binary.with_file_name("cargo-pareir"), &tools)?;
    for name in ["clang", "llvm-link", "llvm-ar", "llvm-ranlib", "ld.lld"] {
        symlink(Llvm::CURRENT.tool(name)?, tools.join(name))?;
    }
    for (name, package) in [("cmake", "cmake"), ("ninja", "ninja-build"), ("make", "make")] {
        process::tool(name, package)?;
    }
    let bazel = project::target_dir().join("bazel/bin");
    ensure!(
        recipe.heading != BAZEL.heading || bazel.join("bazel").exists(),
        "bazel is missing; install it with `micromamba create -p target/bazel -c conda-forge bazel=7.7.1`"
    );
    sh.set_var("PATH", format!("{}:{}:{}", tools.display(), sh.var("PATH")?, bazel.display()));
    sh.set_var("JAVA_HOME", bazel.with_file_name("lib/jvm"));
    sh.set_var("PAREIR_CACHE", scratch.join("cache"));
    sh.change_dir(dir);
    Ok(())
}

fn check(sh: &Shell, recipe: &Recipe) -> Result<String> {
    let commands = documented_commands(recipe)?;
    let run = |program: &str| process::run(sh.cmd(sh.current_dir().join(program)).arg("sample.gz"));
    run_script(sh, recipe.plain)?;
    let expected = run("plain")?;

    let first_log = run_script(sh, &commands)?;
    compare::same_lines(expected.lines(), run(recipe.program)?.lines())?;
    let size = |program| Llvm::CURRENT.text_and_data(&sh.current_dir().join(program));
    let before = size("plain")?;
    let after = size(recipe.program)?;
    let note = format!("{after} bytes, and {before} without pareir");
    ensure!(if recipe.is_whole_program { after < before } else { after != before }, note);

    let [file, old, new] = recipe.project.edit;
    project::replace_once(&sh.current_dir().join(file), old, new)?;
    let log = run_script(sh, &commands)?;
    ensure!(log.contains(recipe.evidence), "the rebuild shows no `{}`:\n{log}", recipe.evidence);
    let printed = run(recipe.program)?;
    ensure!(printed.contains(EDITED), "the program lacks the edit");
    compare::same_lines(expected.lines(), printed.replacen(EDITED, "", 1).lines())?;

    let Some(message) = recipe.partition_message else { return Ok(note) };
    let compiled = first_log.matches(message).count();
    let redone = log.matches(message).count();
    let note = format!("{note}; {redone} of {compiled} partitions compiled again");
    ensure!(compiled >= MIN_PARTITIONS && (1..=MAX_PARTITIONS_REDONE).contains(&redone), note);
    Ok(note)
}

fn documented_commands(recipe: &Recipe) -> Result<String> {
    let manual = fs::read_to_string(project::root().join("docs").join(recipe.page))?;
    let section = manual.split("\n## ").find_map(|section| section.strip_prefix(recipe.heading));
    let block = section
        .and_then(|section| section.split("```sh\n").nth(recipe.block + 1)?.split("```").next());
    block.map(str::to_owned).context("the manual lacks this recipe")
}

/// Returns all that it printed.
fn run_script(sh: &Shell, script: &str) -> Result<String> {
    let output = process::capture(cmd!(sh, "bash -ec").arg(format!("exec 2>&1\n{script}")))?;
    let log = String::from_utf8_lossy(&output.stdout).into_owned();
    ensure!(output.status.success(), "`{}` failed:\n{log}", script.trim());
    Ok(log)
}
