//! The source files of a C or C++ module, for compiling each to an object of its own.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Cmd, Shell};

use super::{Library, Module, clang};

/// One source file, with the compiler and the flags of its module.
pub(crate) struct TranslationUnit {
    pub(crate) module: Module,
    /// Relative to `root`.
    pub(crate) source: PathBuf,
    pub(crate) root: PathBuf,
    pub(crate) compiler: PathBuf,
    pub(crate) flags: Vec<&'static str>,
    /// For [`crate::cache::ensure`]: all that the compiler's output depends on.
    pub(crate) recipe: String,
}

impl TranslationUnit {
    pub(crate) fn all_of(module: Module, library: &Library) -> Result<Vec<TranslationUnit>> {
        let root = library.fetch()?;
        let compiler = module.llvm.tool(library.language.compiler())?;
        let flags = clang::flags(&module, library)?;
        let recipe = clang::recipe(&module, library)?;

        let sh = Shell::new()?;
        sh.change_dir(&root);
        let unit = |source| TranslationUnit {
            module,
            source,
            root: root.clone(),
            compiler: compiler.clone(),
            flags: flags.clone(),
            recipe: recipe.clone(),
        };
        Ok(clang::source_files(&sh, library)?.into_iter().map(unit).collect())
    }

    /// The compiler with its flags and `-c`, but no input or output yet. Moves `sh` to the root.
    pub(crate) fn clang<'a>(&self, sh: &'a Shell) -> Cmd<'a> {
        sh.change_dir(&self.root);
        sh.cmd(&self.compiler).args(&self.flags).arg("-c")
    }
}
