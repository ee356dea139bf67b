//! Separates the modules of a Rust program from the machine code that is linked with them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol};

/// Ends the name of each object that rustc makes from Rust.
const RUST_OBJECT_SUFFIX: &str = ".rcgu.o";

/// The code generator adds calls to this crate, so fat LTO leaves it out too.
const BUILTINS_CRATE: &str = "compiler_builtins-";

/// An object, alone or in an archive.
#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct RustInputs {
    /// Each as bitcode or text.
    pub(crate) modules: Vec<Member>,
    /// The symbols that machine code needs.
    pub(crate) native_references: BTreeSet<Vec<u8>>,
    text_modules: Vec<Member>,
}

/// The files that `--emit=llvm-ir` leaves, one for each codegen unit of a crate.
pub(crate) struct TextModules<'a> {
    pub(crate) out_dir: &'a Path,
    pub(crate) file_stem: &'a str,
}

impl TextModules<'_> {
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        let start = format!("{}.", self.file_stem);
        let is_ours = |name: &str| name.starts_with(&start) && name.ends_with(".ll");
        let entries = fs::read_dir(self.out_dir).into_iter().flatten().flatten();
        let ours = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_ours));
        ours.map(|entry| entry.path()).collect()
    }

    /// Each module is named by its codegen unit, as its first line gives it.
    fn read(&self) -> Result<Vec<Member>> {
        let read_one = |path: PathBuf| {
            let bytes = read(&path)?;
            let unit = bytes.split(|&byte| byte == b'\'').nth(1).unwrap_or_default();
            Ok(Member { name: String::from_utf8_lossy(unit).into_owned(), bytes })
        };
        self.paths().into_iter().map(read_one).collect()
    }
}

impl RustInputs {
    pub(crate) fn with_text(modules: &TextModules<'_>) -> Result<Self> {
        Ok(Self { text_modules: modules.read()?, ..Self::default() })
    }

    /// Takes the module of the object at `path`. Returns whether it had one.
    pub(crate) fn take_from_object(&mut self, path: &Path) -> Result<bool> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !name.ends_with(RUST_OBJECT_SUFFIX) {
            return Ok(false);
        }
        Ok(self.take(&name, &read(path)?))
    }

    /// Takes the modules of an `rlib` or a static library, and returns its other objects.
    pub(crate) fn take_from_archive(&mut self, path: &Path) -> Result<Vec<Member>> {
        let bytes = read(path)?;
        let mut take_all = || -> object::Result<_> {
            let mut others = Vec::new();
            for member in ArchiveFile::parse(&bytes[..])?.members() {
                let member = member?;
                let name = String::from_utf8_lossy(member.name());
                let content = member.data(&bytes[..])?;
                let is_metadata = name.ends_with(".rmeta") || name.ends_with(".dwo");
                if !is_metadata && !self.take(&name, content) {
                    others.push(Member { name: name.into_owned(), bytes: content.to_vec() });
                }
            }
            Ok(others)
        };
        take_all().with_context(|| format!("cannot read {}", path.display()))
    }

    /// Returns whether the object was a module.
    fn take(&mut self, name: &str, bytes: &[u8]) -> bool {
        if !name.ends_with(RUST_OBJECT_SUFFIX) {
            return false;
        }
        let object = object::File::parse(bytes).ok();
        let module = match &object {
            _ if name.starts_with(BUILTINS_CRATE) => None,
            Some(object) => embedded_bitcode(object).or_else(|| self.take_text_of(name)),
            None => pareir_bitcode::is_bitcode(bytes).then(|| bytes.to_vec()),
        };
        if let Some(bytes) = module {
            self.modules.push(Member { name: name.to_owned(), bytes });
            return true;
        }
        let symbols = object.iter().flat_map(|object| object.symbols());
        let needed = symbols.filter(|symbol| symbol.is_undefined());
        let names = needed.filter_map(|symbol| symbol.name_bytes().ok());
        self.native_references.extend(names.map(<[u8]>::to_vec));
        false
    }

    fn take_text_of(&mut self, object_name: &str) -> Option<Vec<u8>> {
        let is_its_unit = |module: &Member| object_name.contains(&format!(".{}.", module.name));
        let position = self.text_modules.iter().position(is_its_unit)?;
        Some(self.text_modules.swap_remove(position).bytes)
    }
}

fn embedded_bitcode(object: &object::File<'_>) -> Option<Vec<u8>> {
    let bitcode = object.section_by_name(".llvmbc")?.data().ok()?;
    pareir_bitcode::is_bitcode(bitcode).then(|| bitcode.to_vec())
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
