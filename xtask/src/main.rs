//! The project's chores, run as `cargo xtask COMMAND`. docs/testing.md describes them.

mod bench;
mod bench_library;
mod bench_relink;
mod bench_size;
mod cache;
mod calibrate;
mod compare;
mod compiled_files;
mod corpus;
mod difftest;
mod figures;
mod fuzz;
mod fuzz_readers;
mod ir_text;
mod llvm;
mod lto;
mod machine;
mod pareir;
mod process;
mod project;
mod projects;
mod semver;
mod table;
mod toolbox;
mod worker;
mod workload;

use std::env;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Build the real programs that the checks run on, into target/corpus
    Corpus(corpus::Options),
    /// Compare the cost model with the sizes that llc emits
    Calibrate(calibrate::Options),
    /// Check pareir against LLVM
    Difftest(difftest::Options),
    /// Check that random programs behave the same after random passes
    Fuzz(fuzz::Options),
    /// Succeed if the pipeline breaks the program; for llvm-reduce
    #[command(hide = true)]
    StillFails(fuzz::StillFails),
    /// Fuzz the readers of text, bitcode and the cache, guided by coverage
    FuzzReaders(fuzz_readers::Options),
    /// Measure time and memory on large modules, beside LLVM
    BenchLargeModule(bench::Options),
    /// Measure how small the linked programs get on each target, beside the best stock build
    BenchSize(bench_size::Options),
    /// Measure `pareir link`, cold and after edits, beside full LTO and ThinLTO
    BenchRelink(bench_relink::Options),
    /// Measure the library: reading beside llvmlite, and users' queries and passes
    BenchLibrary(bench_library::Options),
    /// Check that the library still serves what was written against its last release
    SemverChecks(semver::Options),
    /// Build and test real projects by their own build systems, with and without pareir
    Projects(projects::Options),
    /// Run every benchmark that docs/figures.md names, and put its tables in
    Figures(figures::Options),
}

fn main() -> ExitCode {
    // The user's cache must neither answer for a check nor be filled by one.
    // The same goes for the user's resident processes, which listen in the runtime folder.
    let command = Command::parse();
    let runtime_folder = tempfile::tempdir().expect("there is a folder for temporary files");
    // SAFETY: no other thread has started.
    unsafe {
        env::remove_var("PAREIR_CACHE");
        env::set_var("XDG_RUNTIME_DIR", runtime_folder.path());
    }

    let outcome = match command {
        Command::Corpus(options) => corpus::run(&options).map(|()| ExitCode::SUCCESS),
        Command::Calibrate(options) => calibrate::run(&options).map(|()| ExitCode::SUCCESS),
        Command::Difftest(options) => difftest::run(&options),
        Command::Fuzz(options) => fuzz::run(&options),
        Command::StillFails(options) => fuzz::still_fails(&options),
        Command::FuzzReaders(options) => fuzz_readers::run(&options),
        Command::BenchLargeModule(options) => bench::run(&options).map(|()| ExitCode::SUCCESS),
        Command::BenchSize(options) => bench_size::run(&options).map(|()| ExitCode::SUCCESS),
        Command::BenchRelink(options) => bench_relink::run(&options).map(|()| ExitCode::SUCCESS),
        Command::BenchLibrary(options) => bench_library::run(&options).map(|()| ExitCode::SUCCESS),
        Command::SemverChecks(options) => semver::run(&options).map(|()| ExitCode::SUCCESS),
        Command::Projects(options) => projects::run(&options),
        Command::Figures(options) => figures::run(&options).map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
