//! Asks the rustc of a job about itself and about the job's target.
//!
//! Some answers are unstable, so the queries set `RUSTC_BOOTSTRAP`. No compilation gets it.

use std::env::consts::EXE_SUFFIX;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread;

use anyhow::{Context, Result, ensure};

use super::{CrateJob, TargetSpec};
use crate::command::ToolCommand;
use crate::interruption::{self, ScratchFolder};
use crate::version::version_after;

const SYSROOT_OPTIONS: &[&str] = &["--target=", "--sysroot="];

/// The arguments that say what to compile for.
const TARGET_OPTIONS: &[&str] =
    &["--target=", "--sysroot=", "-Ctarget-", "-Cpanic=", "-Cunsafe-allow-abi-mismatch=", "-Z"];

/// The directives with which an assembly file turns on the extensions of its processor.
const EXTENSION_DIRECTIVES: [&str; 3] = [".fpu\t", ".arch_extension\t", ".attribute\t5,"];

/// The rustc that compiles a job.
pub(crate) struct Toolchain {
    pub(crate) llvm_version: u32,
    pub(crate) target: TargetSpec,
    /// Holds the standard library for the target.
    pub(crate) library_folder: PathBuf,
    /// Where rustup puts `rust-lld`, and `llc` with the component `llvm-tools`.
    tools_folder: PathBuf,
}

impl Toolchain {
    pub(crate) fn of(job: &CrateJob) -> Result<Self> {
        // Each start of rustc is a hundredth of a rebuild, so these overlap.
        let (banner, sysroot, libraries, target) = thread::scope(|scope| {
            let banner = scope.spawn(|| ask(job.query(&[]), &["-vV"], ""));
            let sysroot = scope.spawn(|| ask(job.query(&[]), &["--print=sysroot"], ""));
            let libraries =
                scope.spawn(|| ask(job.query(SYSROOT_OPTIONS), &["--print=target-libdir"], ""));
            let target = job.ask_target_spec();
            let [banner, sysroot, libraries] = [banner, sysroot, libraries]
                .map(|query| query.join().expect("a query does not panic"));
            anyhow::Ok((banner?, sysroot?, libraries?, target?))
        })?;
        let llvm_version = version_after("LLVM version:", banner.as_bytes());
        let host = banner.lines().find_map(|line| line.strip_prefix("host: "));
        let (llvm_version, host) = llvm_version.zip(host).context("rustc does not use LLVM")?;
        let tools_folder = Path::new(sysroot.trim()).join("lib/rustlib").join(host).join("bin");
        Ok(Self { llvm_version, target, library_folder: libraries.trim().into(), tools_folder })
    }

    /// The toolchain's own `name`, and then the names that a tool of the system may have.
    pub(crate) fn candidates(&self, own_name: &str, system_name: &str) -> [PathBuf; 3] {
        [
            self.tools_folder.join(format!("{own_name}{EXE_SUFFIX}")),
            format!("{system_name}-{}", self.llvm_version).into(),
            system_name.into(),
        ]
    }
}

impl CrateJob {
    pub(super) fn ask_target_spec(&self) -> Result<TargetSpec> {
        let rustc = self.query(SYSROOT_OPTIONS);
        let json = ask(rustc, &["-Zunstable-options", "--print=target-spec-json"], "")?;
        serde_json::from_str(&json).context("cannot read rustc's description of the target")
    }

    /// The features of a function that asks for none, as LLVM spells them.
    pub(super) fn ask_features(&self) -> Result<String> {
        let rustc =
            self.query(&[TARGET_OPTIONS, &["-Ldependency=", "--extern=noprelude"]].concat());
        let source = "#![no_std] #[no_mangle] pub fn probe() {}";
        let module = compile(rustc, "llvm-ir", source)?;
        let features = module.split_once(r#""target-features"=""#).map(|(_, rest)| rest);
        Ok(features.and_then(|rest| rest.split('"').next()).unwrap_or_default().to_owned())
    }

    /// The lines that must precede module assembly for it to mean the same to any assembler.
    pub(super) fn ask_extension_directives(&self) -> Result<Vec<String>> {
        let assembly =
            compile(self.query(TARGET_OPTIONS), "asm", "#![feature(no_core)] #![no_core]")?;
        let is_directive =
            |line: &&str| EXTENSION_DIRECTIVES.iter().any(|start| line.starts_with(start));
        Ok(assembly.lines().map(str::trim).filter(is_directive).map(String::from).collect())
    }
}

fn compile(rustc: ToolCommand, output_kind: &str, source: &str) -> Result<String> {
    // rustc puts its temporary files beside its output.
    let folder = ScratchFolder::new()?;
    let out_dir = format!("--out-dir={}", folder.path().display());
    ask(rustc, &["-", "--crate-type=lib", &out_dir, &format!("--emit={output_kind}=-")], source)
}

fn ask(rustc: ToolCommand, arguments: &[&str], input: &str) -> Result<String> {
    let mut process = rustc.process();
    process.args(arguments).env("RUSTC_BOOTSTRAP", "1");
    process.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = interruption::spawn(&mut process)
        .with_context(|| format!("cannot run {}", rustc.name()))?;
    // A rustc that stops reading has failed, which its status tells better.
    _ = child.stdin.take().expect("it is piped").write_all(input.as_bytes());
    let answer = child.wait_with_output()?;
    let message = String::from_utf8_lossy(&answer.stderr);
    ensure!(answer.status.success(), "{}", message.trim_start_matches("error: ").trim_end());
    Ok(String::from_utf8_lossy(&answer.stdout).into_owned())
}
