//! A command of a linker.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::argument::{self, Argument, Kind};
use crate::command::ToolCommand;

/// Options that ask for LLVM's own files, or that change how symbols resolve in a way that the last
/// link cannot repeat.
const LEFT_TO_LLD: &[&str] = &[
    "emit-asm",
    "emit-llvm",
    "obj-path",
    "stats-file",
    "save-temps",
    "reproduce",
    "thinlto-index-only",
    "thinlto-distributor",
    "remap-inputs",
    "remap-inputs-file",
    "allow-multiple-definition",
    "noinhibit-exec",
    "Bsymbolic-non-weak",
    "Bsymbolic-non-weak-functions",
];

#[derive(Clone, Debug)]
pub(crate) struct LinkJob {
    /// As the compiler wrote it.
    pub(crate) command: ToolCommand,
    pub(crate) flavor: Flavor,
    /// In their first order, which decides how symbols resolve.
    pub(super) arguments: Vec<Argument>,
}

/// The kind of file that a linker makes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flavor {
    Elf,
    Wasm,
    MachO,
    Coff,
}

/// Whether `command` runs a linker of any make.
pub(crate) fn runs_linker(command: &ToolCommand) -> bool {
    let name = program_name(command);
    let has_linker_name =
        name.split(['-', '.']).any(|part| matches!(part, "ld" | "ld64" | "lld" | "link"));
    // `--ld-path` can name any program.
    let has_linker_option = command.has("--eh-frame-hdr") || command.has("-m");
    has_linker_name || (has_linker_option && !command.has("-cc1"))
}

fn program_name(command: &ToolCommand) -> String {
    Path::new(&command.program).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl LinkJob {
    pub(crate) fn parse(command: &ToolCommand) -> Self {
        let words = command.arguments.iter().map(|word| word.to_string_lossy().into_owned());
        let arguments = argument::parse(words);
        let mut job = Self { command: command.clone(), flavor: Flavor::Elf, arguments };
        job.flavor = job.find_flavor();
        job
    }

    /// The first word is the linker.
    pub(crate) fn from_words(words: impl IntoIterator<Item: Into<OsString>>) -> Self {
        Self::parse(&ToolCommand::from_words(words).expect("there is a linker"))
    }

    fn find_flavor(&self) -> Flavor {
        let name = program_name(&self.command);
        let emulation = self.value("m").unwrap_or_default();
        let flavor = self.value("flavor").unwrap_or_default();
        let is_mingw = emulation.ends_with("pe") || emulation.ends_with("pep");
        if name.contains("wasm") || emulation.starts_with("wasm") || flavor == "wasm" {
            Flavor::Wasm
        } else if name.contains("ld64") || self.has("arch") || flavor == "darwin" {
            Flavor::MachO
        } else if name.starts_with("lld-link") || name == "link.exe" || is_mingw {
            Flavor::Coff
        } else {
            Flavor::Elf
        }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.arguments.iter().any(|argument| argument.is_option(&[name]))
    }

    /// The values of the options with any of these `names`, in order.
    pub(super) fn values(&self, names: &[&str]) -> impl Iterator<Item = &str> {
        let options = self.arguments.iter().filter(|argument| argument.is_option(names));
        options.filter_map(Argument::value)
    }

    /// A later option overrides an earlier one.
    pub(super) fn value(&self, name: &str) -> Option<&str> {
        self.values(&[name]).last()
    }

    pub(crate) fn output(&self) -> &str {
        self.values(&["o", "output"]).last().unwrap_or("a.out")
    }

    pub(super) fn is_relocatable(&self) -> bool {
        self.has("r") || self.has("relocatable")
    }

    pub(super) fn is_position_independent(&self) -> Option<bool> {
        let choices = ["pie", "pic-executable", "no-pie", "no-pic-executable"];
        let choice = self.arguments.iter().rfind(|argument| argument.is_option(&choices));
        let is_pie = choice.is_some_and(|choice| !choice.name().starts_with("no-"));
        let is_shared = self.has("shared") || self.has("Bshareable");
        (!self.is_relocatable()).then_some(is_pie || is_shared)
    }

    /// An option under which only lld itself can do the link, as it was written.
    pub(crate) fn option_left_to_lld(&self) -> Option<String> {
        let is_left = |argument: &&Argument| {
            argument.is_option(LEFT_TO_LLD)
                || matches!(
                    (argument.name(), argument.value()),
                    ("z", Some("muldefs")) | ("opt-remarks-format", Some("bitstream"))
                )
        };
        let option = self.arguments.iter().find(is_left).map(|option| option.words.join(" "));
        option.or_else(|| env::var_os("LLD_REPRODUCE").map(|_| "LLD_REPRODUCE".to_owned()))
    }

    /// The file that `argument` names, directly or as a library.
    pub(super) fn input_path(&self, argument: &Argument) -> Option<PathBuf> {
        if argument.kind == Kind::Input {
            return Some(argument.words[0].clone().into());
        }
        let library = argument.value().filter(|_| argument.is_option(&["l", "library"]))?;
        let name = library.strip_prefix(':').map_or(format!("lib{library}.a"), str::to_owned);
        self.search(&name)
    }

    /// Looks for the file `name` where lld looks for libraries.
    pub(super) fn search(&self, name: &str) -> Option<PathBuf> {
        let folders = self.values(&["L", "library-path"]);
        folders.map(|folder| Path::new(folder).join(name)).find(|path| path.is_file())
    }

    /// Whether the command names bitcode, for linkers that cannot be asked.
    pub(crate) fn names_bitcode(&self) -> bool {
        let mut paths = self.arguments.iter().filter_map(|argument| self.input_path(argument));
        self.has("fat-lto-objects") || paths.any(|path| super::archive::is_or_holds_bitcode(&path))
    }

    /// The linker with nothing to link. One program can be every flavour of lld, if it is told
    /// which.
    pub(super) fn bare_command(&self) -> ToolCommand {
        self.command_with(|argument| argument.is_option(&["flavor"]))
    }

    /// The command with only the arguments to `keep`.
    pub(super) fn command_with(&self, keep: impl Fn(&Argument) -> bool) -> ToolCommand {
        let kept = self.arguments.iter().filter(|argument| keep(argument));
        let words = kept.flat_map(|argument| &argument.words).map(OsString::from);
        ToolCommand { program: self.command.program.clone(), arguments: words.collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::{Flavor, LinkJob, runs_linker};
    use crate::command::command;

    fn job(line: &str) -> LinkJob {
        LinkJob::parse(&command(line))
    }

    #[test]
    fn a_linker_is_known_by_its_name_or_its_options() {
        for linker in ["/bin/ld.lld", "wasm-ld", "x86_64-linux-gnu-ld", "lld-link", "x -m elf"] {
            assert!(runs_linker(&command(linker)), "{linker}");
        }
        for other in ["/ld/clang", "wasm-opt", "build", "clang -cc1 -D -m"] {
            assert!(!runs_linker(&command(other)), "{other}");
        }
    }

    #[test]
    fn flavors() {
        for (line, flavor) in [
            ("ld.lld -m elf_x86_64", Flavor::Elf),
            ("wasm-ld-22", Flavor::Wasm),
            ("rust-lld -flavor wasm", Flavor::Wasm),
            ("ld -arch arm64", Flavor::MachO),
            ("ld.lld -m i386pep", Flavor::Coff),
            ("lld-link -out:a.exe", Flavor::Coff),
        ] {
            assert_eq!(job(line).flavor, flavor, "{line}");
        }
    }

    #[test]
    fn the_last_choice_of_position_independence_counts() {
        assert_eq!(job("ld -pie --no-pie").is_position_independent(), Some(false));
        assert_eq!(job("ld --no-pie -pie").is_position_independent(), Some(true));
        assert_eq!(job("ld -shared").is_position_independent(), Some(true));
        assert_eq!(job("ld -r").is_position_independent(), None);
        assert_eq!(job("ld -o -r").is_position_independent(), Some(false));
    }

    #[test]
    fn options_that_are_left_to_lld_are_named_as_written() {
        assert_eq!(job("ld -z now -z muldefs").option_left_to_lld().unwrap(), "-z muldefs");
        assert_eq!(job("ld --lto-emit-asm").option_left_to_lld().unwrap(), "--lto-emit-asm");
        assert_eq!(job("ld -z now save-temps").option_left_to_lld(), None);
    }
}
