//! A command of lld, as clang's driver writes it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::command::ToolCommand;
use crate::version::ask_version;

/// lld 17 added `--lto-CGO`, which sets the code generator's level apart from the optimizer's.
pub(crate) const OLDEST_VERSION: u32 = 17;

#[derive(Clone, Debug)]
pub(crate) struct LinkJob {
    program: OsString,
    /// In their first order, which decides how symbols resolve.
    arguments: Vec<Argument>,
    output: PathBuf,
}

#[derive(Clone, Debug)]
enum Argument {
    /// Stands for [`LinkJob::output`].
    Output,
    BitcodeObject(PathBuf),
    /// `-lNAME`, or the path of an archive.
    Library(OsString),
    Other(OsString),
}

/// Whether `command` runs a linker of any make, going by the program's name.
pub(crate) fn runs_linker(command: &ToolCommand) -> bool {
    let name = Path::new(&command.program).file_name().unwrap_or_default().to_string_lossy();
    name.split(['-', '.']).any(|part| matches!(part, "ld" | "ld64" | "lld"))
}

/// `None` if the linker of `command` is not lld.
pub(crate) fn version(command: &ToolCommand) -> Option<u32> {
    ask_version(&command.program, "--version", "LLD ")
}

pub(crate) fn asks_for_thin_lto(command: &ToolCommand) -> bool {
    command.has("-plugin-opt=thinlto")
}

impl LinkJob {
    /// `None` if `command` names no output.
    pub(crate) fn parse(command: &ToolCommand, is_bitcode: impl Fn(&Path) -> bool) -> Option<Self> {
        let output_position = command.value_position("-o")?;
        let arguments = command.arguments.iter().enumerate().map(|(position, word)| {
            if position == output_position {
                Argument::Output
            } else if is_bitcode(Path::new(word)) {
                Argument::BitcodeObject(word.into())
            } else if is_library(word) {
                Argument::Library(word.clone())
            } else {
                Argument::Other(word.clone())
            }
        });
        Some(Self {
            program: command.program.clone(),
            arguments: arguments.collect(),
            output: command.arguments[output_position].clone().into(),
        })
    }

    pub(crate) fn output(&self) -> &Path {
        &self.output
    }

    pub(crate) fn bitcode_objects(&self) -> impl Iterator<Item = &Path> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::BitcodeObject(path) => Some(path.as_path()),
            _ => None,
        })
    }

    pub(crate) fn with_output(self, output: &Path) -> Self {
        Self { output: output.to_owned(), ..self }
    }

    /// Leaves the [merged module](Self::merged_module) beside the output, and spends as little as
    /// it can on generating code.
    pub(crate) fn saving_merged_module(self) -> Self {
        self.with_flags(&["--save-temps", "--lto-CGO0", "--lto-partitions=1"])
    }

    /// What a run of [`Self::saving_merged_module`] left. `None` if it took in no bitcode.
    pub(crate) fn merged_module(&self) -> Option<PathBuf> {
        let resolutions = self.output.with_extension("resolution.txt");
        let took_bitcode = resolutions.metadata().is_ok_and(|file| file.len() > 0);
        let module = self.output.with_extension("0.5.precodegen.bc");
        (took_bitcode && module.exists()).then_some(module)
    }

    /// Links `module` in place of all bitcode objects. It goes ahead of every archive, which keeps
    /// the members that it already holds from being taken again.
    pub(crate) fn with_merged_module(mut self, module: &Path) -> Self {
        let first_input = self.arguments.iter().position(|argument| {
            matches!(argument, Argument::BitcodeObject(_) | Argument::Library(_))
        });
        let position = first_input.unwrap_or(self.arguments.len());
        self.arguments.retain(|argument| !matches!(argument, Argument::BitcodeObject(_)));
        self.arguments.insert(position, Argument::BitcodeObject(module.to_owned()));
        self
    }

    /// Generates good code from the bitcode as it is.
    pub(crate) fn without_llvm_passes(self) -> Self {
        self.with_flags(&["--lto-O0", "--lto-CGO2"])
    }

    /// A link of nothing but the archives under `--whole-archive`. `None` if there are none.
    pub(crate) fn whole_archives_alone(&self) -> Option<Self> {
        let mut arguments = vec![Argument::Other("-o".into()), Argument::Output];
        let mut is_whole = false;
        let mut has_whole_archives = false;
        for argument in &self.arguments {
            if let Argument::BitcodeObject(_) = argument {
                continue;
            }
            let word = self.word(argument);
            let text = word.to_string_lossy();
            if text.ends_with("-whole-archive") {
                is_whole = !text.ends_with("no-whole-archive");
            }
            has_whole_archives |= is_whole;
            if is_whole || text.starts_with("-L") {
                arguments.push(Argument::Other(word.to_owned()));
            }
        }
        let job = Self { program: self.program.clone(), arguments, output: self.output.clone() };
        has_whole_archives.then(|| job.with_flags(&["--unresolved-symbols=ignore-all"]))
    }

    pub(crate) fn command(&self) -> ToolCommand {
        let words = self.arguments.iter().map(|argument| self.word(argument).to_owned());
        ToolCommand { program: self.program.clone(), arguments: words.collect() }
    }

    fn word<'a>(&'a self, argument: &'a Argument) -> &'a OsStr {
        match argument {
            Argument::Output => self.output.as_os_str(),
            Argument::BitcodeObject(path) => path.as_os_str(),
            Argument::Library(word) | Argument::Other(word) => word,
        }
    }

    fn with_flags(mut self, flags: &[&str]) -> Self {
        self.arguments.extend(flags.iter().map(|flag| Argument::Other(flag.into())));
        self
    }
}

fn is_library(word: &OsStr) -> bool {
    let is_archive = Path::new(word).extension().is_some_and(|extension| extension == "a");
    is_archive || word.as_encoded_bytes().starts_with(b"-l")
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::{LinkJob, runs_linker};
    use crate::command::command;

    fn job(line: &str) -> LinkJob {
        let is_bitcode = |path: &Path| path.extension().is_some_and(|extension| extension == "bc");
        LinkJob::parse(&command(line), is_bitcode).unwrap()
    }

    #[test]
    fn a_linker_is_known_by_its_name() {
        for linker in ["/bin/ld.lld", "wasm-ld", "x86_64-linux-gnu-ld", "ld64.lld", "lld-link"] {
            assert!(runs_linker(&command(linker)), "{linker}");
        }
        for other in ["/ld/clang", "wasm-opt", "build"] {
            assert!(!runs_linker(&command(other)), "{other}");
        }
    }

    #[test]
    fn the_output_is_no_input() {
        let line = "ld -o old.bc a.bc b.o";
        assert_eq!(Vec::from_iter(job(line).bitcode_objects()), [Path::new("a.bc")]);
        assert_eq!(job(line).command(), command(line));
        assert_eq!(job(line).with_output(Path::new("x")).command(), command("ld -o x a.bc b.o"));
    }

    #[test]
    fn the_merged_module_goes_ahead_of_every_archive() {
        for (before, after) in [
            ("ld -o x crt.o a.bc b.o c.bc -lc", "ld -o x crt.o all.bc b.o -lc"),
            ("ld -o x.a crt.o libz.a a.bc", "ld -o x.a crt.o all.bc libz.a"),
            ("ld -o x -lz a.bc", "ld -o x all.bc -lz"),
            ("ld -o x b.o", "ld -o x b.o all.bc"),
        ] {
            let merged = job(before).with_merged_module(Path::new("all.bc"));
            assert_eq!(merged.command(), command(after));
        }
    }

    #[test]
    fn whole_archives_keep_their_search_path() {
        let link = job("ld -o x -L. b.o --whole-archive a.bc -lz --no-whole-archive -lc");
        let expected = "ld -o x -L. --whole-archive -lz --unresolved-symbols=ignore-all";
        assert_eq!(link.whole_archives_alone().unwrap().command(), command(expected));
        assert!(job("ld -o x -L. --no-whole-archive -lc").whole_archives_alone().is_none());
    }
}
