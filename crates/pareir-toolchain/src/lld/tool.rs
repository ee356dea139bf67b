//! Which lld a link runs, exactly enough that another one never finds its results in the cache.

use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::LinkJob;
use crate::command::ToolCommand;
use crate::version::version_after;

/// lld 17 added `--lto-CGO`, which sets the code generator's level apart from the optimizer's.
pub(crate) const OLDEST_VERSION: u32 = 17;

/// lld, LLVM and the dynamic linker read only variables that start with one of these.
const READ_PREFIXES: &[&str] = &["LLD_", "LLVM_", "LD_", "DYLD_"];

/// Variables that shells and build tools change from one command to the next.
const VOLATILE_PREFIXES: &[&str] =
    &["_", "PWD", "OLDPWD", "SHLVL", "MAKE", "MFLAGS", "CARGO_MAKEFLAGS", "PAREIR_", "TMPDIR"];

#[derive(Clone, Debug)]
pub(crate) struct Lld {
    pub(crate) version: u32,
    /// The banner, the size and time of each of its files, and the environment that it reads.
    pub(super) identity: String,
}

impl Lld {
    /// `None` if the linker of `job` is not lld.
    pub(crate) fn of(job: &LinkJob) -> Option<Self> {
        let (banner, identity) = identify(job.bare_command())?;
        Some(Self { version: version_after("LLD ", &banner)?, identity })
    }

    /// For a link in which `llc` does all that there is to do.
    pub(super) fn absent() -> Self {
        Self { version: 0, identity: String::new() }
    }
}

/// The banner of the tool that `command` runs, and all that tells it from another.
pub(super) fn identify(mut command: ToolCommand) -> Option<(Vec<u8>, String)> {
    command.arguments.push("--version".into());
    let banner = command.process().output().ok()?.stdout;

    let program = which::which(&command.program).ok()?;
    let is_script = is_script(&program);
    let mut lines = vec![String::from_utf8_lossy(&banner).into_owned(), stamp(&program)];
    if is_script {
        lines.push(String::from_utf8_lossy(&fs::read(&program).ok()?).into_owned());
    } else {
        lines.extend(shared_libraries(&command).iter().map(|library| stamp(library)));
    }
    lines.extend(environment(is_script));
    Some((banner, lines.join("\n")))
}

fn is_script(program: &Path) -> bool {
    let mut start = [0; 2];
    let read = File::open(program).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"#!"
}

fn stamp(file: &Path) -> String {
    let metadata = fs::metadata(file).ok();
    format!("{:?}", metadata.map(|metadata| (metadata.len(), metadata.modified().ok())))
}

/// LLVM is often a library of its own, which can be upgraded apart from lld.
fn shared_libraries(version_command: &ToolCommand) -> Vec<PathBuf> {
    // With this variable, the dynamic linker lists the libraries in place of running the program.
    let answer = version_command.process().env("LD_TRACE_LOADED_OBJECTS", "1").output();
    let listing = answer.map(|answer| answer.stdout).unwrap_or_default();
    let library_in = |line: &str| {
        let (_, found) = line.split_once(" => ")?;
        let (path, _address) = found.rsplit_once(" (")?;
        Some(PathBuf::from(path))
    };
    String::from_utf8_lossy(&listing).lines().filter_map(library_in).collect()
}

/// A script in front of lld may read any variable.
fn environment(is_script: bool) -> Vec<String> {
    let mut settings = Vec::new();
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy();
        let starts_with_any = |stems: &[&str]| stems.iter().any(|stem| name.starts_with(stem));
        if starts_with_any(READ_PREFIXES) || (is_script && !starts_with_any(VOLATILE_PREFIXES)) {
            settings.push(format!("{name}={value:?}"));
        }
    }
    settings.sort_unstable();
    settings
}
