//! Builds with fat LTO, and has rustc hand the whole program to the linker as bitcode.
//!
//! One executable plays three roles, each started by the tool that the one before it runs:
//!
//! ```text
//! cargo pareir build -> subcommand -> cargo build -> wrapper -> rustc -> linker -> llc, cc
//! ```

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use crate::bitcode::is_bitcode_file;
use crate::cargo::CargoBuild;
use crate::command::{self, ToolCommand};
use crate::interruption::ScratchFolder;
use crate::llc::Llc;
use crate::optimizer::Optimizer;
use crate::rustc::{self, CrateJob, RustLinkJob};

/// The `llc` to use. The subcommand sets it, which tells the wrapper its role.
const LLC_VARIABLE: &str = "PAREIR_LLC";
/// The linker that rustc was given, or empty. The wrapper sets it, which tells the linker its role.
const LINKER_VARIABLE: &str = "PAREIR_LINKER";

/// What `cargo-pareir` was started as.
#[derive(Debug)]
pub enum CargoRole<'a> {
    /// `cargo pareir NAME ARGUMENTS...`
    Subcommand { name: &'a OsStr, arguments: &'a [OsString] },
    /// Cargo's `RUSTC_WRAPPER`, with the command of rustc.
    Wrapper(ToolCommand),
    /// rustc's linker, in place of `real_linker` or of rustc's default.
    Linker { real_linker: Option<OsString>, arguments: &'a [OsString] },
}

impl<'a> CargoRole<'a> {
    /// Goes by `arguments` and the environment. `None` if they fit no role.
    pub fn detect(arguments: &'a [OsString]) -> Option<Self> {
        if let Some(linker) = env::var_os(LINKER_VARIABLE) {
            let real_linker = (!linker.is_empty()).then_some(linker);
            return Some(Self::Linker { real_linker, arguments });
        }
        let (first, rest) = arguments.split_first()?;
        if first == "pareir" {
            let (name, arguments) = rest.split_first()?;
            let is_known = name == "build" || name == "run";
            return is_known.then_some(Self::Subcommand { name, arguments });
        }
        env::var_os(LLC_VARIABLE)?;
        ToolCommand::from_words(arguments).map(Self::Wrapper)
    }

    /// `executable` is the program that Cargo and rustc are to start for the other roles.
    pub fn play<O: Optimizer>(self, executable: &Path, optimizer: &O) -> Result<()> {
        match self {
            Self::Subcommand { name, arguments } => build(name, arguments, executable),
            Self::Wrapper(rustc) => compile(CrateJob::parse(rustc), executable, O::VARIABLES),
            Self::Linker { real_linker, arguments } => {
                link(real_linker.as_deref(), arguments, optimizer)
            }
        }
    }
}

fn build(subcommand: &OsStr, arguments: &[OsString], wrapper: &Path) -> Result<()> {
    let llc = find_llc()?;
    let cargo = env::var_os("CARGO").unwrap_or("cargo".into());
    let mut build = CargoBuild::parse(cargo, subcommand, arguments).with_fat_lto();
    if !build.has_target_dir() {
        // In one folder, Cargo would take a plain build for ours, and the other way round.
        let folder = build.default_target_dir()?.join("pareir");
        build = build.with_target_dir(&folder);
    }
    let mut process = build.command().process();
    process.env(LLC_VARIABLE, llc).env("RUSTC_WRAPPER", wrapper);
    command::run(&mut process)
}

/// An `llc` that is new enough to read rustc's bitcode.
fn find_llc() -> Result<OsString> {
    let wanted = rustc::llvm_version().context("cannot ask rustc for its version of LLVM")?;
    let candidates = match env::var_os(LLC_VARIABLE) {
        Some(chosen) => vec![chosen],
        None => vec![format!("llc-{wanted}").into(), "llc".into()],
    };
    let is_new_enough = |name: &OsString| Llc::new(name.clone()).llvm_version() >= Some(wanted);
    candidates.into_iter().find(is_new_enough).with_context(|| {
        format!(
            "this rustc needs the llc of LLVM {wanted} or later; on Debian, install llvm-{wanted}"
        )
    })
}

fn compile(job: CrateJob, linker: &Path, variables: &[&str]) -> Result<()> {
    if !job.is_whole_program {
        return job.command().run();
    }
    let job = job.with_bitcode_linker(linker);
    let mut process = job.command().process();
    process.env(LINKER_VARIABLE, job.linker.as_deref().unwrap_or_default());
    command::run(&mut process)?;
    let depfile = job.depfile.context("cargo left out an option of rustc")?;
    add_dependencies(&depfile, variables)
}

/// Cargo builds a crate again when a variable that is listed in its depfile changes.
fn add_dependencies(depfile: &Path, variables: &[&str]) -> Result<()> {
    let mut depfile = File::options().append(true).open(depfile)?;
    for variable in variables {
        match env::var(variable) {
            Ok(value) => writeln!(depfile, "# env-dep:{variable}={value}")?,
            Err(_) => writeln!(depfile, "# env-dep:{variable}")?,
        }
    }
    Ok(())
}

fn link(linker: Option<&OsStr>, arguments: &[OsString], optimizer: &impl Optimizer) -> Result<()> {
    let scratch = ScratchFolder::new()?;
    let llc = env::var_os(LLC_VARIABLE).context("run this as `cargo pareir build`")?;
    let job = RustLinkJob::parse(linker, arguments, is_bitcode_file);
    let job = job.context("rustc did not hand over the program as one module")?;

    let optimized = scratch.path().join("program.bc");
    optimizer.optimize(
        &job.output.to_string_lossy(),
        &job.module,
        &optimized,
        Default::default(),
    )?;

    let object = scratch.path().join("program.o");
    let mut llc = Llc::new(llc).with_rustc_flags();
    if job.is_position_independent() {
        llc = llc.position_independent();
    }
    llc.command(&optimized, &object).run()?;
    fs::remove_file(optimized)?;
    job.command_with_object(&object).run()
}
