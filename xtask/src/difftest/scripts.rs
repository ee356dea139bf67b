//! Cases that use pareir from a shell, as a user would. Each folder of test-data/scripts is a check.
//!
//! A case is a directory with a `run.sh` and its sources. The script runs in a copy of it, after
//! `prelude.sh`, and passes if it succeeds. A line such as `# each level: -Oz -O2` makes a job for
//! each value, which the script finds in `$level`. Several such lines give every combination.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, iter};

use anyhow::{Context, Result, ensure};
use xshell::Shell;

use super::{Job, with_evidence};
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{process, project};

/// The tools of [`Llvm::CURRENT`] that a script may call without a version.
const LLVM_TOOLS: &[&str] = &[
    "clang",
    "clang++",
    "ld.lld",
    "ld64.lld",
    "llc",
    "llvm-ar",
    "llvm-as",
    "llvm-dis",
    "llvm-dwarfdump",
    "llvm-nm",
    "llvm-objcopy",
    "llvm-objdump",
    "llvm-profdata",
    "llvm-readelf",
    "llvm-size",
    "wasm-ld",
];

/// What Cargo and rustup need to find their files and a registry.
const INHERITED_VARIABLES: &[&str] =
    &["CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "SSL_CERT_DIR", "SSL_CERT_FILE"];

const TIME_LIMIT_SECONDS: u32 = 300;

/// One value of an `# each` line.
#[derive(Clone)]
struct Setting {
    variable: String,
    value: String,
}

pub(super) fn jobs(folder: &str) -> Result<Vec<Job>> {
    let sh = Shell::new()?;
    let mut jobs = Vec::new();
    for case in sh.read_dir(scripts_dir().join(folder))? {
        let script = sh.read_file(case.join("run.sh"))?;
        let combinations = combinations(&script).with_context(|| case.display().to_string())?;
        for settings in combinations {
            let name = job_name(&case, &settings);
            let case = case.clone();
            let selection = format!("--only {folder} --filter '{folder} {name}'");
            jobs.push(Job::new(name, move |pareir| {
                let scratch = project::scratch_dir()?;
                run(pareir, &case, &settings, scratch.path())
                    .map_err(|error| with_evidence(&error, scratch, pareir, &selection))
            }));
        }
    }
    Ok(jobs)
}

fn scripts_dir() -> PathBuf {
    project::root().join("test-data/scripts")
}

/// Every way to take one value from each `# each` line of `script`.
fn combinations(script: &str) -> Result<Vec<Vec<Setting>>> {
    let mut combinations = vec![Vec::new()];
    for line in script.lines().filter_map(|line| line.strip_prefix("# each ")) {
        let (variable, values) =
            line.split_once(": ").context("expected `# each VARIABLE: VALUE...`")?;
        let mut longer = Vec::new();
        for settings in &combinations {
            for value in values.split_whitespace() {
                let setting = Setting { variable: variable.to_owned(), value: value.to_owned() };
                longer.push([settings.as_slice(), &[setting]].concat());
            }
        }
        ensure!(!longer.is_empty(), "`{variable}` has no values");
        combinations = longer;
    }
    Ok(combinations)
}

fn job_name(case: &Path, settings: &[Setting]) -> String {
    let mut name = case.file_name().unwrap_or_default().display().to_string();
    for setting in settings {
        name += &format!(" {}", setting.value);
    }
    name
}

/// The note is what the script printed.
fn run(pareir: &Pareir, case: &Path, settings: &[Setting], scratch: &Path) -> Result<String> {
    let sh = Shell::new()?;
    let [tools, copy] = ["tools", "case"].map(|name| scratch.join(name));
    link_tools(pareir, &tools)?;
    project::copy_files(case, &copy)?;
    sh.change_dir(&copy);

    let inherited_path = sh.var("PATH")?;
    let path = env::join_paths(iter::once(tools).chain(env::split_paths(&inherited_path)))?;
    // Little else from the environment, where PAREIR_PASSES or a locale would change the outcome.
    let command = process::with_time_limit(&sh, TIME_LIMIT_SECONDS, "bash")
        .args(["-c", r#"source "$0"; source run.sh"#])
        .arg(scripts_dir().join("prelude.sh"))
        .env_clear()
        .env("PATH", path)
        .envs(INHERITED_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))))
        .env("PROJECT", project::root())
        .env("TMPDIR", scratch)
        .env("PAREIR_CACHE", scratch.join("cache"))
        .envs(settings.iter().map(|setting| (&setting.variable, &setting.value)));
    let output = process::capture(command)?;
    ensure!(output.status.success(), process::describe_failure(&output));

    let printed = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    Ok(if printed.is_empty() { "holds".to_owned() } else { printed })
}

/// Fills `dir` with the programs that go first on a script's `PATH`.
fn link_tools(pareir: &Pareir, dir: &Path) -> Result<()> {
    fs::create_dir(dir)?;
    symlink(&pareir.binary, dir.join("pareir"))?;
    symlink(pareir.binary.with_file_name("cargo-pareir"), dir.join("cargo-pareir"))?;
    for name in LLVM_TOOLS {
        symlink(Llvm::CURRENT.tool(name)?, dir.join(name))?;
    }
    Ok(())
}
