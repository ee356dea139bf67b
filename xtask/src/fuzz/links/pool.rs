//! One program's files, each compiled to machine code and to bitcode, for many links to draw from.

use std::fs;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use tempfile::TempDir;
use xshell::{Shell, cmd};

use super::program::{self, UNITS};
use super::{one_in, pick};
use crate::corpus::Target;
use crate::llvm::Llvm;
use crate::{process, project};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    MachineCode,
    Full,
    Thin,
    Fat,
    Unified,
}

impl Form {
    pub(super) fn name(self) -> &'static str {
        match self {
            Form::MachineCode => "machine-code",
            Form::Full => "full",
            Form::Thin => "thin",
            Form::Fat => "fat",
            Form::Unified => "unified",
        }
    }

    fn flags(self) -> &'static [&'static str] {
        match self {
            Form::MachineCode => &[],
            Form::Full => &["-flto"],
            Form::Thin => &["-flto=thin"],
            Form::Fat => &["-flto", "-ffat-lto-objects"],
            Form::Unified => &["-flto", "-funified-lto"],
        }
    }
}

/// Which outputs the machine code is fit for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relocation {
    Pic,
    Pie,
    Fixed,
}

/// A source file, by its stem, and one form of it.
#[derive(Clone)]
pub(super) struct Object {
    pub(super) stem: String,
    pub(super) form: Form,
}

impl Object {
    pub(super) fn file_name(&self) -> String {
        format!("{}.{}.o", self.stem, self.form.name())
    }
}

pub(super) struct Pool {
    dir: TempDir,
    pub(super) target: Target,
    pub(super) relocation: Relocation,
    pub(super) level: &'static str,
    /// The files' bitcode objects. Each of the units also exists as machine code.
    pub(super) units: Vec<Object>,
    pub(super) main: Object,
    pub(super) wrapper: Object,
    pub(super) overrides: Object,
}

/// The last unit as a shared library, in pools for ELF.
pub(super) const LAST_UNIT_LIBRARY: &str = "liblast.so";

/// Runs a shared library, in pools of position-independent code.
pub(super) const LOADER: &str = "loader";

impl Pool {
    pub(super) fn compile(group: u64) -> Result<Pool> {
        use Form::{Fat, Full, Thin, Unified};
        // The complement keeps these random numbers apart from those of the links.
        let rng = &mut Rng::with_seed(!group);
        // Taking turns gives even a short run wasm and mixed kinds. lld does not mix unified bitcode
        // with other kinds.
        let (target, forms): (_, &[Form]) = match group % 16 {
            1 => (Target::Wasm32, &[Full]),
            9 => (Target::Wasm32, &[Full, Thin]),
            3 | 11 => (Target::X86_64, &[Unified]),
            2 | 6 | 10 | 14 => (Target::X86_64, &[Full, Full, Thin, Fat]),
            5 => (Target::X86_64, &[Thin]),
            13 => (Target::X86_64, &[Full, Fat]),
            _ => (Target::X86_64, &[Full]),
        };
        let is_elf = target != Target::Wasm32;
        let relocation = if is_elf {
            pick(rng, &[Relocation::Pic, Relocation::Pic, Relocation::Pie, Relocation::Fixed])
        } else {
            Relocation::Fixed
        };
        let level = pick(rng, &["-Oz", "-Oz", "-Os", "-O2"]);

        let dir = project::scratch_dir()?;
        let mut flags =
            vec![level, "-w", "-fno-exceptions", "-ffunction-sections", "-fdata-sections"];
        flags.extend(target.clang_flags()?);
        flags.push(match relocation {
            Relocation::Pic => "-fPIC",
            Relocation::Pie => "-fPIE",
            Relocation::Fixed => "-fno-pic",
        });
        if one_in(rng, 4) {
            flags.push("-g");
        }
        let compiler = Compiler { dir: dir.path(), flags };

        let mut units = Vec::new();
        for number in 0..UNITS {
            let unit = program::unit(number, is_elf, rng);
            let file = format!("unit{number}.{}", if unit.is_cxx { "cpp" } else { "c" });
            units.push(compiler.object(&file, &unit.source, pick(rng, forms))?);
            compiler.object(&file, &unit.source, Form::MachineCode)?;
            if is_elf && number == UNITS - 1 {
                // Plain LTO can make a common symbol too small if a library defines it too.
                let flags = ["-fPIC", "-shared", "-Dtally=library_tally"];
                compiler.link(&file, &flags, LAST_UNIT_LIBRARY)?;
            }
        }
        if relocation == Relocation::Pic {
            fs::write(dir.path().join("loader.c"), program::LOADER)?;
            compiler.link("loader.c", &[], LOADER)?;
        }
        let mut any_form = || if one_in(rng, 3) { Form::MachineCode } else { pick(rng, forms) };
        let main = compiler.object("main.c", program::MAIN, any_form())?;
        let wrapper = compiler.object("wrapper.c", program::WRAPPER, any_form())?;
        let overrides = compiler.object("overrides.c", program::OVERRIDES, any_form())?;
        fs::create_dir(dir.path().join("cache"))?;
        Ok(Pool { dir, target, relocation, level, units, main, wrapper, overrides })
    }

    pub(super) fn dir(&self) -> &Path {
        self.dir.path()
    }

    pub(super) fn is_elf(&self) -> bool {
        self.target != Target::Wasm32
    }
}

struct Compiler<'a> {
    dir: &'a Path,
    flags: Vec<&'static str>,
}

impl Compiler<'_> {
    fn object(&self, file: &str, source: &str, form: Form) -> Result<Object> {
        fs::write(self.dir.join(file), source)?;
        let (stem, _) = file.split_once('.').expect("a source file has an extension");
        let object = Object { stem: stem.to_owned(), form };
        self.run(file, &[&["-c"], form.flags()].concat(), &object.file_name())?;
        Ok(object)
    }

    fn link(&self, file: &str, flags: &[&str], output: &str) -> Result<()> {
        self.run(file, &[&["-fuse-ld=lld"], flags].concat(), output)
    }

    fn run(&self, file: &str, more_flags: &[&str], output: &str) -> Result<()> {
        let sh = Shell::new()?;
        sh.change_dir(self.dir);
        let clang = Llvm::CURRENT.tool("clang")?;
        let flags = &self.flags;
        process::run(cmd!(sh, "{clang} {flags...} {more_flags...} {file} -o {output}")).map(drop)
    }
}
