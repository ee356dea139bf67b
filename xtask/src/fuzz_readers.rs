//! `cargo xtask fuzz-readers`: coverage-guided fuzzing of all that reads a file, by reader-fuzzer/.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use rayon::prelude::*;
use wait4::Wait4;
use xshell::{Shell, cmd};

use crate::llvm::Llvm;
use crate::{process, project};

const READERS: [&str; 3] = ["text", "bitcode", "cache"];

/// With a target named, build scripts do without the flags, which only libFuzzer can link.
const TARGET: &str = "x86_64-unknown-linux-gnu";

/// What cargo-fuzz passes, less the sanitizer, which needs a nightly compiler.
const COVERAGE_FLAGS: &str = "-Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

/// The limits for one input. Without a sanitizer, libFuzzer only samples the resident memory.
const LIMITS: [&str; 3] = ["-max_len=16384", "-timeout=10", "-rss_limit_mb=1024"];

/// Stops a single huge allocation, which the sampling would miss if it is never touched.
const DATA_BYTES: u64 = 2 << 30;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The readers to fuzz, one on each core
    #[arg(long, value_delimiter = ',', default_values = READERS)]
    #[arg(value_parser = PossibleValuesParser::new(READERS))]
    reader: Vec<String>,
    /// How long to fuzz each reader
    #[arg(long, default_value_t = 900, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
}

pub(crate) fn run(options: &Options) -> Result<ExitCode> {
    let binary = build()?;
    let survives = |reader: &&String| {
        let dir = project::target_dir().join("fuzz/readers").join(reader);
        let outcome = Fuzzer { binary: &binary, reader, dir }.run(options.seconds);
        match &outcome {
            Ok(note) => println!("ok   {reader}: {note}"),
            Err(error) => println!("FAIL {reader}: {error:#}"),
        }
        outcome.is_ok()
    };
    let all_survive = options.reader.par_iter().filter(survives).count() == options.reader.len();
    Ok(if all_survive { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn build() -> Result<PathBuf> {
    process::tool("c++", "g++")?;
    let sh = Shell::new()?;
    let target_dir = project::target_dir().join("fuzz");
    sh.change_dir(project::root().join("xtask/reader-fuzzer"));
    let build = cmd!(sh, "cargo build --release --target {TARGET} --target-dir {target_dir}");
    build.env("RUSTFLAGS", COVERAGE_FLAGS).quiet().run()?;
    Ok(target_dir.join(TARGET).join("release/pareir-fuzz"))
}

struct Fuzzer<'a> {
    binary: &'a Path,
    reader: &'a str,
    /// Its `corpus/` is kept, so that a run goes on from the one before.
    dir: PathBuf,
}

impl Fuzzer<'_> {
    fn run(&self, seconds: u32) -> Result<String> {
        self.make_seeds()?;
        let mut command = self.command()?;
        command.args(["corpus", "seeds", "-print_final_stats=1"]).args(LIMITS);
        command.arg(format!("-max_total_time={seconds}"));
        command.arg(format!("-artifact_prefix={}/", self.dir.display()));
        if self.reader == "text" {
            fs::write(self.dir.join("dictionary"), dictionary()?)?;
            command.arg("-dict=dictionary");
        }
        let log_path = self.dir.join("log");
        let usage = command.stderr(File::create(&log_path)?).spawn()?.wait4()?;
        let log = String::from_utf8_lossy(&fs::read(&log_path)?).into_owned();
        let marks = ["panicked at", "memory allocation", "ERROR:", "Test unit written"];
        let causes = log.lines().filter(|line| marks.iter().any(|mark| line.contains(mark)));
        ensure!(
            usage.status.success(),
            "{}; see {}{}",
            usage.status,
            log_path.display(),
            causes.map(|line| format!("\n       {line}")).collect::<String>()
        );
        let last = |label: &str| {
            let figure =
                log.rsplit_once(label).and_then(|(_, rest)| rest.split_whitespace().next());
            figure.with_context(|| format!("{} has no `{label}`", log_path.display()))
        };
        Ok(format!(
            "{} executions in {} s of CPU, {} edges covered, at most {} MiB",
            last("stat::number_of_executed_units:")?,
            (usage.rusage.utime + usage.rusage.stime).as_secs(),
            last(" cov:")?,
            last("stat::peak_rss_mb:")?,
        ))
    }

    fn command(&self) -> Result<Command> {
        let mut command = Command::new(process::tool("prlimit", "util-linux")?);
        command.arg(format!("--data={DATA_BYTES}")).arg(self.binary).current_dir(&self.dir);
        command.env("PAREIR_FUZZ_READER", self.reader).env("PAREIR_FUZZ_DIR", &self.dir);
        Ok(command)
    }

    fn make_seeds(&self) -> Result<()> {
        let sh = Shell::new()?;
        sh.change_dir(sh.create_dir(&self.dir)?);
        sh.create_dir("corpus")?;
        for made in ["modules", "seeds"] {
            sh.remove_path(made)?;
            sh.create_dir(made)?;
        }
        let mut files = project::files_under(&project::root().join("test-data"))?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "ll"));
        for (index, file) in files.iter().enumerate() {
            sh.copy_file(file, format!("modules/{index}"))?;
            // LLVM writes records that pareir only reads. Each version refuses some of the files.
            for llvm in [Llvm::CURRENT, Llvm::TYPED_POINTERS] {
                if self.reader == "bitcode" {
                    let assembler = llvm.tool("llvm-as")?;
                    let version = llvm.0;
                    let seed = format!("seeds/{index}-llvm-{version}");
                    process::capture(cmd!(sh, "{assembler} {file} -o {seed}"))?;
                }
            }
        }
        let output = self.command()?.env("PAREIR_FUZZ_SEED", "1").output()?;
        ensure!(output.status.success(), "no seeds: {}", process::describe_failure(&output));
        Ok(())
    }
}

/// The words that the reader's sources quote. Without a sanitizer, libFuzzer cannot see strings
/// being compared.
fn dictionary() -> Result<String> {
    let is_word = |text: &&str| {
        text.len() > 1
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
    };
    let mut entries = BTreeSet::new();
    for folder in ["crates/pareir-ir/src", "crates/pareir-text/src/read"] {
        for file in project::files_under(&project::root().join(folder))? {
            let source = fs::read_to_string(file)?;
            entries.extend(source.split('"').filter(is_word).map(|word| format!("\"{word}\"\n")));
        }
    }
    Ok(entries.into_iter().collect())
}
