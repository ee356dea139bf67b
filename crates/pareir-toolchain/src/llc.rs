//! `llc`, which generates code from a module.

use std::ffi::OsString;
use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result, bail};

use crate::command::ToolCommand;
use crate::interruption::ScratchFolder;
use crate::object_sizes::ObjectSizes;
use crate::rustc::CodeGeneration;
use crate::version::ask_version;

/// Newest first, since an `llc` reads the text of every older LLVM.
const NAMES: [&str; 2] = ["llc-22", "llc"];

/// An `llc` with its flags.
#[derive(Clone, Debug)]
pub struct Llc(ToolCommand);

/// `llc` refused a module that it was to measure.
#[derive(Debug)]
pub struct LlcFailed {
    program: OsString,
    message: String,
}

impl Llc {
    /// The newest `llc` on the search path.
    pub fn find() -> Option<Self> {
        let name = NAMES.into_iter().find(|name| which::which(name).is_ok())?;
        Some(Self::new(name.into()))
    }

    /// Reads a program and its flags, quoted as for a shell.
    pub fn parse(line: &str) -> Option<Self> {
        ToolCommand::from_words(shlex::split(line)?).map(Self)
    }

    /// Compiles the module `text`, and reads the sizes from the object.
    pub fn measure(&self, text: &[u8]) -> Result<ObjectSizes> {
        let scratch = ScratchFolder::new()?;
        let module = scratch.path().join("module.ll");
        let object = scratch.path().join("module.o");
        fs::write(&module, text)?;

        let command = self.clone().with_relocation_model_of(text).command(&module, &object);
        let name = command.program.display();
        let output = command.process().output().with_context(|| format!("cannot run {name}"))?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr).trim().to_owned();
            bail!(LlcFailed { program: command.program.clone(), message });
        }
        let object = fs::read(object)?;
        ObjectSizes::read(&object).with_context(|| format!("cannot read what {name} wrote"))
    }

    pub(crate) fn new(program: OsString) -> Self {
        Self(ToolCommand { program, arguments: Vec::new() })
    }

    pub(crate) fn llvm_version(&self) -> Option<u32> {
        ask_version(&self.0.program, "--version", "LLVM version")
    }

    /// Generates code as rustc would.
    pub(crate) fn with_settings(mut self, settings: &CodeGeneration) -> Self {
        let arguments = &mut self.0.arguments;
        arguments.push(format!("-O{}", settings.code_generator_level).into());
        if settings.has_function_sections {
            arguments.extend(["-function-sections", "-data-sections"].map(OsString::from));
        }
        arguments.extend(settings.flags.iter().map(OsString::from));
        self
    }

    /// The program and its flags, with nothing to compile.
    pub(crate) fn bare_command(&self) -> ToolCommand {
        self.0.clone()
    }

    fn position_independent(mut self) -> Self {
        self.0.arguments.push("-relocation-model=pic".into());
        self
    }

    /// Unlike clang, `llc` ignores the module's PIC level. A flag of the user's goes before both.
    fn with_relocation_model_of(self, text: &[u8]) -> Self {
        let is_pic = memchr::memmem::find(text, b"!\"PIC Level\"").is_some();
        let mut flags = self.0.arguments.iter();
        let is_chosen = flags.any(|flag| flag.to_string_lossy().contains("-relocation-model"));
        if is_pic && !is_chosen { self.position_independent() } else { self }
    }

    pub(crate) fn command(self, module: &Path, object: &Path) -> ToolCommand {
        let Self(mut command) = self;
        command.arguments.extend(["-filetype=obj".into(), module.into()]);
        command.arguments.extend(["-o".into(), object.into()]);
        command
    }
}

impl fmt::Display for LlcFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} failed: {}", self.program.display(), self.message)
    }
}

impl std::error::Error for LlcFailed {}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::Llc;
    use crate::command::command;

    #[test]
    fn a_line_needs_a_program_and_closed_quotes() {
        assert!(Llc::parse("").is_none());
        assert!(Llc::parse("llc '-O2").is_none());
    }

    #[test]
    fn the_module_chooses_the_relocation_model_unless_a_flag_does() {
        let pic = r#"!0 = !{i32 8, !"PIC Level", i32 2}"#;
        for (line, module, expected) in [
            ("llc '-O2'", "", "llc -O2"),
            ("llc", pic, "llc -relocation-model=pic"),
            ("llc --relocation-model=static", pic, "llc --relocation-model=static"),
        ] {
            let llc = Llc::parse(line).unwrap().with_relocation_model_of(module.as_bytes());
            let expected = command(&format!("{expected} -filetype=obj a.ll -o a.o"));
            assert_eq!(llc.command(Path::new("a.ll"), Path::new("a.o")), expected);
        }
    }
}
