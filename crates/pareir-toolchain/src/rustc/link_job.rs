//! The command that rustc gives its linker under `-Clinker-plugin-lto` and fat LTO.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::command::ToolCommand;

const POSITION_INDEPENDENT_FLAGS: [&str; 4] = ["-pie", "-static-pie", "-shared", "-dynamiclib"];

#[derive(Debug)]
pub(crate) struct RustLinkJob {
    command: ToolCommand,
    pub(crate) output: PathBuf,
    /// The whole program, as bitcode.
    pub(crate) module: PathBuf,
}

impl RustLinkJob {
    /// `None` unless `arguments` have an output and exactly one bitcode input. With no `linker`,
    /// the job runs the one that rustc would have chosen.
    pub(crate) fn parse(
        linker: Option<&OsStr>,
        arguments: &[OsString],
        is_bitcode: impl Fn(&Path) -> bool,
    ) -> Option<Self> {
        let default = if arguments.first()? == "-flavor" { "rust-lld" } else { "cc" };
        let program = linker.unwrap_or(default.as_ref()).to_owned();
        let command = ToolCommand { program, arguments: arguments.to_vec() };
        let output = command.value_of("-o")?.into();
        let mut modules = arguments.iter().map(Path::new).filter(|path| is_bitcode(path));
        let module = modules.next()?.to_owned();
        modules.next().is_none().then_some(Self { command, output, module })
    }

    pub(crate) fn is_position_independent(&self) -> bool {
        POSITION_INDEPENDENT_FLAGS.iter().any(|flag| self.command.has(flag))
    }

    /// Links `object` in place of the module, so the linker needs no LTO plugin.
    pub(crate) fn command_with_object(self, object: &Path) -> ToolCommand {
        let mut command = self.command;
        command.arguments.retain(|word| !is_plugin_option(word));
        for word in &mut command.arguments {
            if word == self.module.as_os_str() {
                *word = object.into();
            }
        }
        command
    }
}

fn is_plugin_option(word: &OsStr) -> bool {
    word.to_string_lossy().trim_start_matches("-Wl,").starts_with("-plugin-opt")
}

#[cfg(test)]
mod tests {
    use std::ffi::{OsStr, OsString};
    use std::path::Path;

    use super::RustLinkJob;
    use crate::command::command;

    fn job(linker: Option<&str>, arguments: &str) -> Option<RustLinkJob> {
        let arguments = Vec::from_iter(arguments.split_whitespace().map(OsString::from));
        let is_bitcode = |path: &Path| path.extension().is_some_and(|extension| extension == "bc");
        RustLinkJob::parse(linker.map(OsStr::new), &arguments, is_bitcode)
    }

    #[test]
    fn a_job_has_one_module_and_an_output() {
        for arguments in ["", "a.bc", "a.o -o x", "a.bc b.bc -o x"] {
            assert!(job(None, arguments).is_none(), "{arguments}");
        }
    }

    #[test]
    fn the_object_replaces_the_module_and_the_plugin() {
        for (linker, arguments, expected) in [
            (None, "a.bc -Wl,-plugin-opt=O2 -o x", "cc a.o -o x"),
            (None, "-flavor gnu -plugin-opt=O2 a.bc -o x", "rust-lld -flavor gnu a.o -o x"),
            (Some("gcc"), "a.bc -o x", "gcc a.o -o x"),
        ] {
            let link = job(linker, arguments).unwrap();
            assert_eq!(link.command_with_object(Path::new("a.o")), command(expected));
        }
    }

    #[test]
    fn the_kind_of_output_decides_on_position_independence() {
        assert!(job(None, "a.bc -o x -pie").unwrap().is_position_independent());
        assert!(!job(None, "a.bc -o x -no-pie").unwrap().is_position_independent());
    }
}
