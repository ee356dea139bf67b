//! The command that rustc gives its linker, of any flavour that takes GNU's spellings.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{RustInputs, write_archive};
use crate::command::{self, ToolCommand};
use crate::lld::{expand_response_files, runs_linker, takes_value};

/// Has a C compiler pass the next word on to the linker.
const WRAPPER: &str = "-Xlinker";

#[derive(Debug)]
pub(crate) struct RustLinkJob {
    program: OsString,
    words: Vec<String>,
    /// Where the objects go among the words: at the place of the first module.
    objects_position: Option<usize>,
}

impl RustLinkJob {
    pub(crate) fn parse(linker: &str, arguments: &[OsString]) -> Self {
        let words = arguments.iter().map(|word| word.to_string_lossy().into_owned());
        Self { program: linker.into(), words: expand_response_files(words), objects_position: None }
    }

    pub(crate) fn output(&self) -> Option<&Path> {
        let option = self.words.iter().rposition(|word| word == "-o")?;
        self.words.get(option + 1).map(Path::new)
    }

    /// The arguments as the linker itself gets them, if a C compiler stands before it.
    pub(crate) fn linker_words(&self) -> impl Iterator<Item = &str> {
        let words = self.words.iter().filter(|&word| word != WRAPPER);
        words.flat_map(|word| match word.strip_prefix("-Wl,") {
            Some(list) => list.split(',').collect(),
            None => vec![word.as_str()],
        })
    }

    /// Drops what `-C linker-plugin-lto` added, since the linker will get no bitcode.
    pub(crate) fn drop_plugin_options(&mut self) {
        self.words.retain(|word| {
            let option = word.trim_start_matches("-Wl,");
            !option.starts_with("-plugin-opt") && !option.starts_with("--lto-O")
        });
    }

    /// Moves each module to `inputs`. An `rlib` that has other objects too is replaced by a copy in
    /// `scratch` with only those.
    pub(crate) fn take_modules(&mut self, inputs: &mut RustInputs, scratch: &Path) -> Result<()> {
        for word in std::mem::take(&mut self.words) {
            let path = Path::new(&word);
            let module_count = inputs.modules.len();
            if word.starts_with('-') {
                self.words.push(word);
            } else if word.ends_with(".rlib") {
                let others = inputs.take_from_archive(path)?;
                if inputs.modules.len() == module_count {
                    self.words.push(word);
                } else if !others.is_empty() {
                    let copy = scratch.join(path.file_name().unwrap_or_default());
                    write_archive(&copy, &others)?;
                    self.words.push(copy.display().to_string());
                }
            } else if inputs.take_from_object(path)? {
                self.objects_position.get_or_insert(self.words.len());
            } else {
                self.words.push(word);
            }
        }
        Ok(())
    }

    /// Links `objects` in place of the modules.
    pub(crate) fn run(&self, objects: &[PathBuf], scratch: &Path) -> Result<()> {
        let command = self.command(objects);
        // lld looks for its flavour before it reads a response file.
        if self.words.first().is_some_and(|first| first == "-flavor") {
            return command.run();
        }
        command::run(&mut command.process_within_limits(&scratch.join("linker-arguments"))?)
    }

    /// The command that makes `output`, with the linker's `added` options and without the `dropped`.
    pub(crate) fn changed_command(
        &self,
        objects: &[PathBuf],
        output: &Path,
        dropped: &[&str],
        added: Vec<String>,
    ) -> ToolCommand {
        let command = self.command(objects);
        let wrapper = (!runs_linker(&command)).then_some(WRAPPER);
        let mut words: Vec<OsString> = Vec::new();
        let mut arguments = command.arguments.iter().flat_map(without_lists);
        while let Some(word) = arguments.next() {
            let text = word.to_string_lossy();
            let name = text.trim_start_matches('-').split('=').next().unwrap_or_default();
            if text.starts_with('-') && dropped.contains(&name) {
                words.pop_if(|previous| previous == WRAPPER);
                if takes_value(text.trim_start_matches('-')) {
                    arguments.find(|value| value != WRAPPER);
                }
            } else if words.last().is_some_and(|previous| previous == "-o") {
                words.push(output.into());
            } else {
                words.push(word);
            }
        }
        words.extend(
            added
                .iter()
                .flat_map(|option| wrapper.into_iter().chain([option.as_str()]))
                .map(OsString::from),
        );
        ToolCommand { program: command.program.clone(), arguments: words }
    }

    fn command(&self, objects: &[PathBuf]) -> ToolCommand {
        let mut arguments = Vec::from_iter(self.words.iter().map(OsString::from));
        let position = self.objects_position.unwrap_or(arguments.len());
        arguments.splice(position..position, objects.iter().map(OsString::from));
        ToolCommand { program: self.program.clone(), arguments }
    }
}

/// `word`, or for `-Wl,a,b` the words `-Xlinker a -Xlinker b`.
fn without_lists(word: &OsString) -> Vec<OsString> {
    match word.to_str().and_then(|word| word.strip_prefix("-Wl,")) {
        Some(list) => list.split(',').flat_map(|option| [WRAPPER.into(), option.into()]).collect(),
        None => vec![word.clone()],
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::OsString;
    use std::fs;

    use super::RustLinkJob;
    use crate::command::command;
    use crate::rustc::{Member, RustInputs, write_archive};

    fn job(arguments: &str) -> RustLinkJob {
        RustLinkJob::parse("cc", &Vec::from_iter(arguments.split_whitespace().map(OsString::from)))
    }

    #[test]
    fn a_compilers_options_for_the_linker_are_unwrapped() {
        let job = job("-Wl,-T,link.x -Xlinker --export-all -L dir");
        assert_eq!(
            Vec::from_iter(job.linker_words()),
            ["-T", "link.x", "--export-all", "-L", "dir"]
        );
    }

    #[test]
    fn an_option_is_dropped_however_it_is_wrapped() {
        let job = job("-Wl,--gc-sections,-s -Xlinker --strip-all -Wl,--oformat,binary s -o app");
        let changed = job.changed_command(
            &[],
            "copy".as_ref(),
            &["s", "strip-all", "oformat"],
            vec!["-q".into()],
        );
        assert_eq!(changed, command("cc -Xlinker --gc-sections s -o copy -Xlinker -q"));
    }

    #[test]
    fn objects_replace_the_modules_and_other_members_stay() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().display();
        let bitcode = b"BC\xC0\xDE";
        let archive = |name: &str, members: &[(&str, &[u8])]| {
            let member =
                |&(name, bytes): &(&str, &[u8])| Member { name: name.into(), bytes: bytes.into() };
            let members = Vec::from_iter(members.iter().map(member));
            write_archive(&folder.path().join(name), &members).unwrap();
        };
        archive("rust.rlib", &[("lib.rmeta", b"meta"), ("rust.rcgu.o", bitcode)]);
        archive("sys.rlib", &[("sys.rcgu.o", bitcode), ("c.o", b"code")]);
        archive("builtins.rlib", &[("compiler_builtins-1.rcgu.o", bitcode)]);
        fs::write(folder.path().join("app.rcgu.o"), bitcode).unwrap();
        fs::create_dir(folder.path().join("copies")).unwrap();

        let mut job = job(&format!(
            "crt.o {root}/app.rcgu.o {root}/rust.rlib {root}/sys.rlib {root}/builtins.rlib \
             -Wl,-plugin-opt=O2 -o app"
        ));
        let mut inputs = RustInputs::default();
        job.drop_plugin_options();
        job.take_modules(&mut inputs, &folder.path().join("copies")).unwrap();

        let names = Vec::from_iter(inputs.modules.iter().map(|module| &module.name));
        assert_eq!(names, ["app.rcgu.o", "rust.rcgu.o", "sys.rcgu.o"]);
        let expected = format!("cc crt.o 0.o {root}/copies/sys.rlib {root}/builtins.rlib -o app");
        assert_eq!(job.command(&["0.o".into()]), command(&expected));
    }
}
