//! The commands behind clang's driver. Running them directly saves a process each time, and lets
//! one `clang -cc1` compile several files.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

use super::configuration::Configuration;
use super::machine::{Machine, words};
use crate::llvm::Llvm;
use crate::{cache, process, project};

const RUNTIME: &str = include_str!("runtime.c");

/// The commands for one configuration. Each still lacks its files.
pub(super) struct Commands {
    /// `clang -cc1`, without an action.
    pub(super) compile: Vec<String>,
    pub(super) link: Vec<String>,
    /// clang's driver with `-flto`. `pareir link` has to see it, not the linker behind it.
    pub(super) link_bitcode: Vec<String>,
    pub(super) launch: Vec<String>,
    pub(super) list_symbols: String,
}

/// A machine, and the options that choose runtime libraries.
type LinkKind = (Machine, Vec<&'static str>);

#[derive(Default)]
pub(super) struct Toolchain {
    link_commands: Mutex<HashMap<LinkKind, Vec<String>>>,
}

impl Toolchain {
    pub(super) fn commands(&self, configuration: &Configuration) -> Result<Commands> {
        Ok(Commands {
            compile: compile_command(configuration)?,
            link: self.link_command((configuration.machine, configuration.link_options()))?,
            link_bitcode: link_bitcode_command(configuration)?,
            launch: configuration.machine.launcher()?,
            list_symbols: Llvm::CURRENT.tool("llvm-nm")?.display().to_string(),
        })
    }

    fn link_command(&self, kind: LinkKind) -> Result<Vec<String>> {
        let mut known = self.link_commands.lock().expect("no thread panics with the lock");
        if !known.contains_key(&kind) {
            known.insert(kind.clone(), link_command(kind.0, &kind.1)?);
        }
        Ok(known[&kind].clone())
    }
}

fn compile_command(configuration: &Configuration) -> Result<Vec<String>> {
    let sh = Shell::new()?;
    let clang = configuration.clang.tool("clang")?;
    let options = configuration.compile_options();
    let language = configuration.language();
    let mut command = last_job(cmd!(sh, "{clang} {options...} -w -c -x {language} /dev/null"))?;
    remove_option(&mut command, "-o")?;
    remove_option(&mut command, "-x")?;
    // Without `-disable-llvm-verifier`, clang also judges whether pareir's output is valid.
    let unwanted = ["/dev/null", "-emit-obj", "-disable-llvm-verifier"];
    command.retain(|word| !unwanted.contains(&word.as_str()));
    Ok(command)
}

/// Every clang's objects are linked by the current lld, with the current runtime libraries.
fn link_command(machine: Machine, options: &[&str]) -> Result<Vec<String>> {
    let sh = Shell::new()?;
    let clang = Llvm::CURRENT.tool("clang")?;
    // The driver finds lld by itself. This fails with the install command if there is none.
    Llvm::CURRENT.tool("ld.lld")?;
    let target = machine.clang_flags();
    let runtime = runtime_object(machine)?;
    let libraries = machine.link_flags()?;
    let driver = cmd!(sh, "{clang} {target...} {options...} -fuse-ld=lld {runtime} {libraries...}");
    let mut command = last_job(driver)?;
    remove_option(&mut command, "-o")?;
    command.extend(["--threads=1".to_owned(), "--strip-debug".to_owned()]);

    let suffix = if machine == Machine::Wasm32 { "-wasm32" } else { "" };
    let package = format!("libclang-rt-{}-dev{suffix}", Llvm::CURRENT.0);
    for library in command.iter().filter(|word| word.starts_with('/') && word.contains("clang_rt"))
    {
        let exists = Path::new(library).exists();
        ensure!(exists, "{library} is missing; install it with `apt-get install {package}`");
    }
    Ok(command)
}

/// It repeats the options of the compiler, since the driver passes some on to the code generator.
fn link_bitcode_command(configuration: &Configuration) -> Result<Vec<String>> {
    let mut command = vec![Llvm::CURRENT.tool("clang")?.display().to_string()];
    command.extend(words(&configuration.compile_options()));
    command.extend(words(&["-w", "-flto", "-fuse-ld=lld", "-Wl,--threads=1"]));
    if configuration.machine == Machine::Wasm32 {
        // clang would run `wasm-opt` only on machines that happen to have it.
        command.push("--no-wasm-opt".to_owned());
    }
    command.push(runtime_object(configuration.machine)?.display().to_string());
    command.extend(configuration.machine.link_flags()?);
    Ok(command)
}

fn runtime_object(machine: Machine) -> Result<PathBuf> {
    let path = project::reference_dir().join(format!("fuzz-runtime.{}.o", machine.name()));
    let target = machine.clang_flags();
    cache::ensure(&path, &format!("{target:?}\n{RUNTIME}"), |object| {
        let sh = Shell::new()?;
        let clang = Llvm::CURRENT.tool("clang")?;
        let source = object.with_extension("c");
        fs::write(&source, RUNTIME)?;
        process::run(cmd!(sh, "{clang} {target...} -O1 -c {source} -o {object}")).map(drop)
    })?;
    Ok(path)
}

/// The last command that the driver would run.
fn last_job(driver: Cmd<'_>) -> Result<Vec<String>> {
    let description = driver.to_string();
    let output = process::capture(driver.arg("-###"))?;
    let listing = String::from_utf8_lossy(&output.stderr);
    let is_accepted = output.status.success() && !listing.contains("error:");
    ensure!(is_accepted, "`{description}` failed: {}", process::describe_failure(&output));
    let job = listing.lines().rev().find_map(|line| line.strip_prefix(" \"")?.strip_suffix('"'));
    let job = job.with_context(|| format!("`{description}` has nothing to run"))?;
    Ok(job.split("\" \"").map(str::to_owned).collect())
}

/// Removes an option and its value.
fn remove_option(command: &mut Vec<String>, option: &str) -> Result<()> {
    let position = command.iter().position(|word| word == option);
    let position = position.with_context(|| format!("no {option} in {command:?}"))?;
    command.drain(position..=position + 1);
    Ok(())
}
