//! The command with which Cargo has rustc compile one crate.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::command::ToolCommand;

/// rustc's own number for incremental builds. An edit then recompiles little more than its module.
const CODEGEN_UNITS: u32 = 256;

/// The long options whose value may be the next word.
const TAKES_VALUE: &str = "
    --cap-lints --cfg --check-cfg --crate-name --crate-type --edition --emit --error-format
    --extern --json --out-dir --print --remap-path-prefix --sysroot --target";

#[derive(Clone, Debug)]
pub(crate) struct CrateJob {
    /// rustc, after any wrappers.
    compiler: Vec<OsString>,
    arguments: Vec<Argument>,
}

/// An option with its value in one word, as in `-Copt-level=3` or `--target=wasm32-wasip1`, or any
/// other word.
type Argument = String;

/// How rustc hands over the code of the crate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum ModuleForm {
    /// Bitcode in place of objects, so that rustc generates no code.
    Bitcode,
    /// Objects that carry their bitcode. An `rlib` beside the program needs the machine code.
    Embedded,
    /// Objects, with text files beside them. To write bitcode, rustc parses module assembly as if
    /// the processor had no extensions, and fails on an instruction of the FPU.
    Text,
    /// One module of bitcode, which rustc's own fat LTO has merged and optimized.
    Merged,
}

impl CrateJob {
    /// `None` if an argument is not text, which rustc would refuse.
    pub(crate) fn parse(command: &ToolCommand) -> Option<Self> {
        let is_program = |word: &&OsString| !matches!(word.as_encoded_bytes(), [b'-' | b'@', ..]);
        let programs = command.arguments.iter().take_while(is_program);
        let compiler = Vec::from_iter([&command.program].into_iter().chain(programs).cloned());

        let mut words = Vec::new();
        for word in &command.arguments[compiler.len() - 1..] {
            let word = word.to_str()?;
            match word.strip_prefix('@').and_then(|file| fs::read_to_string(file).ok()) {
                Some(lines) => words.extend(lines.lines().map(String::from)),
                None => words.push(word.to_owned()),
            }
        }
        Some(Self { compiler, arguments: join_values(words) })
    }

    /// Cargo asks for LTO of what it ships, unless that is an `rlib` too. What it builds only for
    /// build scripts and procedural macros has no bitcode.
    pub(crate) fn is_shipped(&self) -> bool {
        let is_library = self.makes("cdylib") || self.makes("staticlib");
        let is_for_host = self.codegen("embed-bitcode") == Some("no");
        let is_linked = self.values("--emit=").any(|kinds| kinds.contains("link"));
        let has_lto = self.codegen("lto").is_some();
        is_linked && (has_lto || (is_library && !is_for_host) || self.makes("dylib"))
    }

    pub(crate) fn makes(&self, crate_type: &str) -> bool {
        let mut types = self.values("--crate-type=").flat_map(|list| list.split(','));
        !self.is_test() && types.any(|listed| listed == crate_type)
    }

    pub(crate) fn makes_rlib(&self) -> bool {
        self.makes("rlib") || self.makes("lib")
    }

    pub(crate) fn prefers_dynamic(&self) -> bool {
        self.codegen("prefer-dynamic")
            .is_some_and(|value| !matches!(value, "no" | "n" | "off" | "false"))
    }

    pub(crate) fn is_test(&self) -> bool {
        self.arguments.iter().any(|argument| argument == "--test")
    }

    pub(crate) fn crate_name(&self) -> &str {
        self.values("--crate-name=").last().unwrap_or_default()
    }

    pub(crate) fn out_dir(&self) -> &Path {
        Path::new(self.values("--out-dir=").last().unwrap_or("."))
    }

    /// What the names of rustc's outputs and temporary files start with, after any `lib`.
    pub(crate) fn file_stem(&self) -> String {
        format!("{}{}", self.crate_name(), self.codegen("extra-filename").unwrap_or_default())
    }

    /// Where rustc lists the files and variables that the crate depends on.
    pub(crate) fn depfile(&self) -> PathBuf {
        self.out_dir().join(format!("{}.d", self.file_stem()))
    }

    /// The value of the last `-C NAME=VALUE`. That of a bare `-C NAME` is empty.
    pub(crate) fn codegen(&self, name: &str) -> Option<&str> {
        let options = self.settings("-C").filter(|&(listed, _)| listed == name);
        options.last().map(|(_, value)| value)
    }

    /// The name and the value of each `-C` or each `-Z` option, in order.
    pub(crate) fn settings(&self, letter: &'static str) -> impl Iterator<Item = (&str, &str)> {
        self.values(letter).map(|setting| setting.split_once('=').unwrap_or((setting, "")))
    }

    /// What follows `prefix` in each argument that starts with it.
    pub(crate) fn values(&self, prefix: &'static str) -> impl Iterator<Item = &str> {
        self.arguments.iter().filter_map(move |argument| argument.strip_prefix(prefix))
    }

    /// Has rustc hand the crate over in `form`, and call `linker` in place of its own.
    pub(crate) fn handing_over(mut self, form: ModuleForm, linker: &Path) -> Self {
        self.arguments.push(format!("-Clinker={}", linker.display()));
        let flags: &[&str] = match form {
            ModuleForm::Bitcode | ModuleForm::Merged => &["-Clinker-plugin-lto"],
            ModuleForm::Embedded => &["-Clto=off"],
            ModuleForm::Text => &["-Clto=off", "--emit=llvm-ir"],
        };
        if form != ModuleForm::Merged {
            self = self.without("-Clto");
        }
        self.arguments.extend(flags.iter().map(|&flag| flag.to_owned()));
        self
    }

    /// Makes machine code, whatever Cargo was told.
    pub(crate) fn without_lto(self) -> Self {
        self.without("-Clto").without("-Clinker-plugin-lto")
    }

    fn without(mut self, option: &str) -> Self {
        self.arguments.retain(|word| word.split('=').next() != Some(option));
        self
    }

    /// Lets rustc compile again only the modules that an edit changed.
    pub(crate) fn incremental(mut self) -> Self {
        self.arguments.push(format!("-Ccodegen-units={CODEGEN_UNITS}"));
        if self.codegen("incremental").is_none() {
            let folder = self.out_dir().with_file_name("incremental");
            self.arguments.push(format!("-Cincremental={}", folder.display()));
        }
        self
    }

    /// The same compiler with only the arguments that start with one of `prefixes`.
    pub(crate) fn query(&self, prefixes: &[&str]) -> ToolCommand {
        let is_kept = |word: &&Argument| prefixes.iter().any(|prefix| word.starts_with(prefix));
        let rustc = self.compiler.last().into_iter().cloned();
        let words = rustc.chain(self.arguments.iter().filter(is_kept).map(OsString::from));
        ToolCommand::from_words(words).expect("there is a compiler")
    }

    /// The arguments go through a file in `scratch`, since Cargo may have needed one too.
    pub(crate) fn command(&self, scratch: &Path) -> Result<ToolCommand> {
        let file = scratch.join("rustc-arguments");
        let arguments = if self.arguments.iter().map(String::len).sum::<usize>() < 30_000 {
            self.arguments.clone()
        } else {
            let written = fs::write(&file, self.arguments.join("\n"));
            written.with_context(|| format!("cannot write {}", file.display()))?;
            vec![format!("@{}", file.display())]
        };
        let words = self.compiler.iter().cloned().chain(arguments.into_iter().map(OsString::from));
        Ok(ToolCommand::from_words(words).expect("there is a compiler"))
    }
}

/// Gives every option one spelling.
fn join_values(words: Vec<String>) -> Vec<Argument> {
    let mut words = words.into_iter();
    let mut arguments = Vec::new();
    while let Some(word) = words.next() {
        let mut value = || words.next().unwrap_or_default();
        let argument = match word.as_str() {
            "-C" | "--codegen" => format!("-C{}", value()),
            "-Z" | "-L" | "-l" => format!("{word}{}", value()),
            "-O" => "-Copt-level=3".to_owned(),
            "-g" => "-Cdebuginfo=2".to_owned(),
            _ if TAKES_VALUE.split_whitespace().any(|option| option == word) => {
                format!("{word}={}", value())
            }
            _ => word.strip_prefix("--codegen=").map_or(word.clone(), |rest| format!("-C{rest}")),
        };
        arguments.push(with_dashes_in_name(argument));
    }
    arguments
}

/// rustc reads `-Ctarget_cpu` as `-Ctarget-cpu`.
fn with_dashes_in_name(argument: String) -> String {
    if !argument.starts_with("-C") && !argument.starts_with("-Z") {
        return argument;
    }
    let (name, value) = argument.split_at(argument.find('=').unwrap_or(argument.len()));
    name.replace('_', "-") + value
}

/// The job that `arguments` spell, for tests.
#[cfg(test)]
pub(crate) fn job(arguments: &str) -> CrateJob {
    CrateJob::parse(&crate::command::command(&format!("rustc {arguments}"))).unwrap()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::{ModuleForm, job};
    use crate::command::command;

    #[test]
    fn what_is_shipped_has_lto_or_is_a_library_for_other_languages() {
        let is_shipped = |arguments| job(&format!("--emit=dep-info,link {arguments}")).is_shipped();
        assert!(is_shipped("--crate-type bin -C lto=fat"));
        assert!(is_shipped("--test -C lto=fat"));
        assert!(is_shipped("--crate-type cdylib --crate-type rlib"));
        assert!(!is_shipped("--crate-type cdylib --crate-type rlib -C embed-bitcode=no"));
        assert!(!is_shipped("--crate-type lib -C linker-plugin-lto"));
        assert!(!is_shipped("--crate-type bin"));
    }

    #[test]
    fn the_last_value_counts_in_any_spelling() {
        for arguments in ["-Ctarget-cpu=b", "-C target_cpu=b", "--codegen target-cpu=b"] {
            let job = job(&format!("-C target-cpu=a {arguments}"));
            assert_eq!(job.codegen("target-cpu"), Some("b"));
        }
        assert_eq!(job("-Clinker-plugin-lto").codegen("linker"), None);
    }

    #[test]
    fn a_file_stands_for_its_lines() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("arguments");
        std::fs::write(&file, "--crate-name\r\napp\r\n-C\r\nextra-filename=-1 f\r\n").unwrap();
        let depfile = job(&format!("@{} --out-dir deps", file.display())).depfile();
        assert_eq!(depfile, Path::new("deps/app-1 f.d"));
    }

    #[test]
    fn our_linker_and_bitcode_take_the_place_of_lto() {
        let job = job("--out-dir out/deps -C lto=fat -Clinker=cc");
        let job = job.handing_over(ModuleForm::Bitcode, Path::new("ours")).incremental();
        let expected = "rustc --out-dir=out/deps -Clinker=cc -Clinker=ours -Clinker-plugin-lto \
                        -Ccodegen-units=256 -Cincremental=out/incremental";
        assert_eq!(job.command(Path::new("unused")).unwrap(), command(expected));
    }
}
