//! Compiles a module with the user's `llc`, and reads the sizes from the object.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use object::{Object as _, ObjectSection, ObjectSymbol, SectionFlags, SectionKind, SymbolKind};
use pareir::Session;
use rustc_hash::FxHashMap;

use crate::diagnostic::BadUsage;

/// The newest reads the text of every older LLVM.
const NAMES: &[&str] = &["llc-22", "llc"];

pub(super) struct Llc {
    program: String,
    flags: Vec<String>,
}

pub(super) struct Object {
    /// Of code and data, with unwind tables.
    pub(super) bytes: u64,
    /// The size of each, where the object's format says it.
    pub(super) functions: FxHashMap<String, u64>,
}

impl Llc {
    pub(super) fn new(command: Option<&str>) -> Result<Self> {
        let Some(command) = command else {
            let program = NAMES.iter().find(|name| which::which(name).is_ok());
            let program =
                program.context("--measure needs llc; install LLVM, or name it with --llc")?;
            return Ok(Self { program: program.to_string(), flags: Vec::new() });
        };
        match shlex::split(command).as_deref() {
            Some([program, flags @ ..]) => {
                Ok(Self { program: program.clone(), flags: flags.to_vec() })
            }
            _ => bail!(BadUsage("--llc takes a program and its flags, quoted as for a shell")),
        }
    }

    pub(super) fn compile(&self, session: &Session) -> Result<Object> {
        let (scratch, mut text) = (tempfile::tempdir()?, Vec::new());
        let [module, object] = ["module.ll", "module.o"].map(|name| scratch.path().join(name));
        session.write_text(&mut text)?;
        fs::write(&module, &text)?;

        let Self { program, flags } = self;
        let mut llc = Command::new(program);
        llc.args(flags).arg("-filetype=obj").arg(&module).arg("-o").arg(&object);
        // Unlike clang, llc does not go by the module's flag.
        if memchr::memmem::find(&text, b"!\"PIC Level\"").is_some()
            && !flags.iter().any(|flag| flag.contains("-relocation-model"))
        {
            llc.arg("-relocation-model=pic");
        }
        let output = llc.output().with_context(|| format!("cannot run {program}"))?;
        ensure!(
            output.status.success(),
            "{program} failed: {}\nif your build needs flags such as -function-sections, give them with --llc",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Object::read(&fs::read(object)?)
            .with_context(|| format!("cannot read what {program} wrote"))
    }
}

impl Object {
    fn read(bytes: &[u8]) -> Result<Self> {
        let file = object::File::parse(bytes)?;
        let bytes = file.sections().filter(is_in_the_program).map(|it| it.size()).sum();
        let functions = file.symbols().filter(|it| it.kind() == SymbolKind::Text && it.size() > 0);
        let functions = functions.filter_map(|it| Some((it.name().ok()?.to_owned(), it.size())));
        Ok(Self { bytes, functions: functions.collect() })
    }

    pub(super) fn bytes_outside_functions(&self) -> u64 {
        self.bytes.saturating_sub(self.functions.values().sum())
    }
}

fn is_in_the_program(section: &object::Section<'_, '_>) -> bool {
    use SectionKind::*;
    match (section.kind(), section.flags()) {
        (kind, _) if kind.is_bss() => false,
        (_, SectionFlags::Elf { sh_flags, .. }) => sh_flags.contains(object::elf::SHF_ALLOC),
        (kind, _) => {
            matches!(kind, Text | Data | ReadOnlyData | ReadOnlyDataWithRel | ReadOnlyString | Tls)
        }
    }
}
