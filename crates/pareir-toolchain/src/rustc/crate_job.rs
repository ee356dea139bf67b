//! The command with which Cargo has rustc compile one crate.

use std::path::{Path, PathBuf};

use crate::command::ToolCommand;

#[derive(Debug)]
pub(crate) struct CrateJob {
    command: ToolCommand,
    /// An executable or a `cdylib` under fat LTO. Cargo asks for LTO only of what it ships.
    pub(crate) is_whole_program: bool,
    /// The linker that Cargo named.
    pub(crate) linker: Option<String>,
    /// Where rustc lists the files and variables that the crate depends on.
    pub(crate) depfile: Option<PathBuf>,
}

impl CrateJob {
    pub(crate) fn parse(command: ToolCommand) -> Self {
        let is_linked = has_value(&command, "--crate-type", "bin")
            || has_value(&command, "--crate-type", "cdylib");
        Self {
            is_whole_program: is_linked && has_value(&command, "-C", "lto=fat"),
            linker: codegen_option(&command, "linker=").map(str::to_owned),
            depfile: depfile(&command),
            command,
        }
    }

    /// Has rustc hand the program to `linker` as bitcode, and generate no code itself.
    pub(crate) fn with_bitcode_linker(mut self, linker: &Path) -> Self {
        self.command.arguments.push("-Clinker-plugin-lto".into());
        self.command.arguments.push(format!("-Clinker={}", linker.display()).into());
        self
    }

    pub(crate) fn command(&self) -> &ToolCommand {
        &self.command
    }
}

fn has_value(command: &ToolCommand, option: &str, value: &str) -> bool {
    command.arguments.windows(2).any(|pair| pair == [option, value])
}

/// The value of the last `-C NAME=VALUE` or `-CNAME=VALUE`, where `prefix` is `NAME=`.
fn codegen_option<'a>(command: &'a ToolCommand, prefix: &str) -> Option<&'a str> {
    let mut words = command.arguments.iter().filter_map(|word| word.to_str()).rev();
    words.find_map(|word| word.trim_start_matches("-C").strip_prefix(prefix))
}

fn depfile(command: &ToolCommand) -> Option<PathBuf> {
    let folder = Path::new(command.value_of("--out-dir")?);
    let name = command.value_of("--crate-name")?.display();
    let suffix = codegen_option(command, "extra-filename=").unwrap_or_default();
    Some(folder.join(format!("{name}{suffix}.d")))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::CrateJob;
    use crate::command::command;

    fn job(arguments: &str) -> CrateJob {
        CrateJob::parse(command(&format!("rustc {arguments}")))
    }

    #[test]
    fn a_whole_program_is_linked_with_fat_lto() {
        assert!(job("--crate-type bin -C lto=fat").is_whole_program);
        assert!(job("--crate-type cdylib -C lto=fat").is_whole_program);
        assert!(!job("--crate-type staticlib -C lto=fat").is_whole_program);
        assert!(!job("--crate-type bin").is_whole_program);
    }

    #[test]
    fn the_last_linker_counts_in_either_spelling() {
        assert_eq!(job("-C linker=a -Clinker=b").linker.as_deref(), Some("b"));
        assert_eq!(job("-Clinker=b -C linker=a").linker.as_deref(), Some("a"));
        assert_eq!(job("-Clinker-plugin-lto").linker, None);
    }

    #[test]
    fn the_depfile_is_named_like_the_output() {
        let named = job("--crate-name app -C extra-filename=-1f --out-dir deps");
        assert_eq!(named.depfile.unwrap(), Path::new("deps/app-1f.d"));
        assert_eq!(job("--crate-name app").depfile, None);
    }

    #[test]
    fn the_bitcode_linker_overrides_cargos() {
        let wrapped = job("-Clinker=cc").with_bitcode_linker(Path::new("ours"));
        let expected = command("rustc -Clinker=cc -Clinker-plugin-lto -Clinker=ours");
        assert_eq!(wrapped.command(), &expected);
    }
}
