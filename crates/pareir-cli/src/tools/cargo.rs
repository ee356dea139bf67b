//! `cargo pareir`: builds with fat LTO, and has rustc hand the whole program to the linker as
//! bitcode. The one program `cargo-pareir` is Cargo's subcommand, rustc's wrapper and the linker.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::driver::{pass_through, value_position};
use super::{PASSES_VARIABLE, is_bitcode_file, optimize_bitcode, run as run_tool, version_after};
use crate::diagnostic::BadUsage;

/// Set for Cargo, and so for the wrapper.
const LLC_VARIABLE: &str = "PAREIR_LLC";
/// Set for a rustc that links: the linker that it was given, or empty.
const LINKER_VARIABLE: &str = "PAREIR_LINKER";

/// What rustc itself asks of the back end.
const LLC_FLAGS: &[&str] = &[
    "-O2",
    "-function-sections",
    "-data-sections",
    "-trap-unreachable",
    "-no-trap-after-noreturn",
    "-filetype=obj",
];

pub(crate) fn run(arguments: &[OsString]) -> Result<()> {
    match (arguments, env::var_os(LINKER_VARIABLE)) {
        (_, Some(linker)) => link(linker, arguments),
        ([name, command, rest @ ..], _)
            if name == "pareir" && (command == "build" || command == "run") =>
        {
            build(command, rest)
        }
        ([rustc, ..], _) if rustc != "pareir" && env::var_os(LLC_VARIABLE).is_some() => {
            compile(arguments)
        }
        _ => bail!(BadUsage("usage: cargo pareir build|run [CARGO'S OPTIONS]")),
    }
}

fn own_path() -> Result<PathBuf> {
    Ok(env::current_exe()?.with_file_name(format!("cargo-pareir{}", env::consts::EXE_SUFFIX)))
}

fn build(command: &OsString, arguments: &[OsString]) -> Result<()> {
    let cargo = env::var_os("CARGO").unwrap_or("cargo".into());
    let own = || arguments.iter().take_while(|it| *it != "--").map(|it| it.to_string_lossy());
    let value_of = |option: &str| {
        let joined =
            own().find_map(|it| Some(it.strip_prefix(option)?.strip_prefix('=')?.to_owned()));
        joined.or_else(|| own().skip_while(|it| it != option).nth(1).map(String::from))
    };
    let mut build = Command::new(&cargo);
    build.arg(command).env(LLC_VARIABLE, find_llc()?).env("RUSTC_WRAPPER", own_path()?);
    let profile = value_of("--profile");
    build.args(
        (profile.is_none() && !own().any(|it| it == "--release" || it == "-r"))
            .then_some("--release"),
    );
    build.args([
        "--config",
        &format!("profile.{}.lto='fat'", profile.as_deref().unwrap_or("release")),
    ]);
    if value_of("--target-dir").is_none() {
        // Cargo would take the results of a plain build for these, and the other way round.
        let mut metadata = Command::new(&cargo);
        metadata.args(["metadata", "--no-deps", "--format-version=1"]);
        metadata.args(value_of("--manifest-path").map(|it| format!("--manifest-path={it}")));
        let metadata = metadata.output().context("cannot run cargo")?;
        ensure!(
            metadata.status.success(),
            "{}",
            String::from_utf8_lossy(&metadata.stderr).trim_start_matches("error: ")
        );
        let metadata: serde_json::Value = serde_json::from_slice(&metadata.stdout)?;
        let target =
            metadata["target_directory"].as_str().context("cargo names no target directory")?;
        build.arg("--target-dir").arg(Path::new(target).join("pareir"));
    }
    run_tool(build.args(arguments))
}

fn find_llc() -> Result<OsString> {
    let version = |tool: &OsString, flag, marker| {
        version_after(marker, &Command::new(tool).arg(flag).output().ok()?.stdout)
    };
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let wanted = version(&rustc, "-vV", "LLVM version:")
        .context("cannot ask rustc for its version of LLVM")?;
    let candidates = env::var_os(LLC_VARIABLE)
        .map_or_else(|| vec![format!("llc-{wanted}").into(), "llc".into()], |it| vec![it]);
    let llc = candidates
        .into_iter()
        .find(|llc| version(llc, "--version", "LLVM version") >= Some(wanted));
    llc.with_context(|| {
        format!(
            "this rustc needs the llc of LLVM {wanted} or later; on Debian, install llvm-{wanted}"
        )
    })
}

/// `call` is rustc with its arguments. Cargo asks for LTO only of what it ships.
fn compile(call: &[OsString]) -> Result<()> {
    let has =
        |option: &str, value: &str| call.windows(2).any(|it| it[0] == option && it[1] == value);
    if !(has("-C", "lto=fat") && (has("--crate-type", "bin") || has("--crate-type", "cdylib"))) {
        return pass_through(call);
    }
    let setting = |name: &str| {
        call.iter().rev().find_map(|it| it.to_str()?.trim_start_matches("-C").strip_prefix(name))
    };
    let mut rustc = Command::new(&call[0]);
    rustc
        .args(&call[1..])
        .arg("-Clinker-plugin-lto")
        .arg(format!("-Clinker={}", own_path()?.display()));
    run_tool(rustc.env(LINKER_VARIABLE, setting("linker=").unwrap_or_default()))?;

    // Cargo builds again when a variable that is listed among the dependencies changes.
    let value = |option| {
        value_position(call, option)
            .map(|it| call[it].to_string_lossy())
            .context("cargo left out an option of rustc")
    };
    let name =
        format!("{}{}.d", value("--crate-name")?, setting("extra-filename=").unwrap_or_default());
    let mut dependencies =
        File::options().append(true).open(Path::new(&*value("--out-dir")?).join(name))?;
    let passes = env::var(PASSES_VARIABLE).map(|it| format!("={it}")).unwrap_or_default();
    Ok(writeln!(dependencies, "# env-dep:{PASSES_VARIABLE}{passes}")?)
}

fn link(linker: OsString, arguments: &[OsString]) -> Result<()> {
    let (scratch, llc) = (
        tempfile::tempdir()?,
        env::var_os(LLC_VARIABLE).context("run this as `cargo pareir build`")?,
    );
    let output = value_position(arguments, "-o").map(|it| arguments[it].to_string_lossy());
    let mut programs = arguments.iter().filter(|it| is_bitcode_file(Path::new(it)));
    let (Some(output), Some(program), None) = (output, programs.next(), programs.next()) else {
        bail!("rustc did not hand over the program as one module");
    };
    let [optimized, object] = ["program.bc", "program.o"].map(|name| scratch.path().join(name));
    optimize_bitcode(&output, Path::new(program), &optimized)?;
    let is_movable = arguments
        .iter()
        .any(|it| ["-pie", "-static-pie", "-shared", "-dynamiclib"].iter().any(|flag| it == flag));
    let mut compile = Command::new(llc);
    compile.args(LLC_FLAGS).args(is_movable.then_some("-relocation-model=pic"));
    run_tool(compile.arg(&optimized).arg("-o").arg(&object))?;
    fs::remove_file(optimized)?;

    let default = if arguments[0] == "-flavor" { "rust-lld" } else { "cc" };
    let kept = arguments
        .iter()
        .filter(|it| !it.to_string_lossy().trim_start_matches("-Wl,").starts_with("-plugin-opt"));
    let arguments = kept.map(|it| if it == program { object.as_os_str() } else { it });
    run_tool(Command::new(if linker.is_empty() { default.into() } else { linker }).args(arguments))
}
