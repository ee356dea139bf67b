//! A C or C++ program of the corpus, built file by file as a user who cares about size builds it.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::program::{Linkable, Linked};
use super::{Bench, NO_UNWIND_TABLES, SMALLEST_ELF, SMALLEST_WASM};
use crate::cache;
use crate::corpus::{Language, Library, Module, Target};
use crate::llvm::Llvm;
use crate::lto::{Build, Link, Lto};

/// The C library's functions become imports. clang names `main` after its parameters.
const WASM_WITHOUT_LIBC: [&str; 3] = [
    "-nostdlib",
    "-Wl,--no-entry,--allow-undefined",
    "-Wl,--export-if-defined=__main_argc_argv,--export-if-defined=__main_void",
];

pub(super) struct CProgram {
    link: Link,
}

impl CProgram {
    /// Fills `dir` with the objects, and with the stock link's command as `link.sh`.
    pub(super) fn compile(module: &Module, library: &Library, dir: &Path) -> Result<CProgram> {
        let flags: &[&str] = match library.language {
            Language::C => &NO_UNWIND_TABLES,
            Language::Cxx => &[],
        };
        let mut link = Build::new(*module, Lto::Full, flags, dir)?.link;
        if module.target == Target::Wasm32 {
            link.arguments.extend([SMALLEST_WASM, "--no-wasm-opt"].map(str::to_owned));
            link.arguments.extend(WASM_WITHOUT_LIBC.map(str::to_owned));
        } else {
            // On Linux the C library is a shared one, and for Cortex-M none is linked.
            link.arguments.push(SMALLEST_ELF.to_owned());
        }
        fs::write(link.path("link.sh"), format!("\"$@\" {}\n", link.command_line()))?;
        Ok(CProgram { link })
    }
}

impl Linkable for CProgram {
    fn recipe(&self) -> Result<String> {
        let lld = cache::version_of(&Llvm::CURRENT.tool("ld.lld")?)?;
        Ok(format!("{}\n{lld}\n", self.link.recipe()?))
    }

    fn link_stock(&self) -> Result<Linked> {
        let seconds = self.link.plain()?.seconds;
        Ok(Linked { file: self.link.output(), seconds })
    }

    fn link_through_pareir(&self, bench: &Bench<'_>) -> Result<Linked> {
        let options: Vec<_> = bench.link_options.iter().map(String::as_str).collect();
        let seconds = self.link.through(&bench.pareir, &options)?.seconds;
        Ok(Linked { file: self.link.output(), seconds })
    }
}
