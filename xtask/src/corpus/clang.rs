//! Modules from C and C++: each file is compiled alone, then all are joined.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use super::catalog::{Edit, Library, Module, Variant};
use crate::{cache, process, project};

pub(super) fn recipe(module: &Module, library: &Library) -> Result<String> {
    let compiler = module.llvm.release_of(library.language.compiler())?;
    Ok(format!("{compiler}\n{:?}\n{library:?}\n{}\n", flags(module, library)?, pinned_crates()?))
}

pub(super) fn compile(module: &Module, library: &Library, output: &Path) -> Result<()> {
    let clang = module.llvm.tool(library.language.compiler())?;
    let flags = &flags(module, library)?;
    let scratch = project::scratch_dir()?;
    let sh = Shell::new()?;
    // Relative paths keep the checkout's location out of the module.
    sh.change_dir(library.fetch()?);
    if let Some(Edit { file, after, insert }) = &library.edit {
        project::copy_files(&sh.current_dir(), scratch.path())?;
        sh.change_dir(scratch.path());
        let line = format!("\n{after}\n");
        project::replace_once(&scratch.path().join(file), &line, &format!("{line}{insert}\n"))?;
    }

    let mut parts = Vec::new();
    for file in source_files(&sh, library)? {
        let part = scratch.path().join(format!("{}.bc", parts.len()));
        process::run(cmd!(sh, "{clang} {flags...} -c -emit-llvm {file} -o {part}"))?;
        parts.push(part);
    }
    module.llvm.link(&parts, output)
}

pub(super) fn flags(module: &Module, library: &Library) -> Result<Vec<&'static str>> {
    let variant: &[&str] = match module.variant {
        Variant::Fe => &["-O2", "-Xclang", "-disable-llvm-passes"],
        Variant::FeG => &["-O2", "-Xclang", "-disable-llvm-passes", "-g", "-D__LINE__=0"],
        Variant::Oz => &["-Oz"],
        Variant::O2 => &["-O2"],
        Variant::O2G => &["-O2", "-g"],
    };
    let always = &["-DNDEBUG", "-w", "-fdebug-compilation-dir=."];
    Ok([always, variant, library.flags, module.target.clang_flags()?].concat())
}

impl Library {
    /// The library's root directory, downloaded first if need be.
    pub(crate) fn fetch(&self) -> Result<PathBuf> {
        let vendored = super::dir().join("sources");
        cache::ensure(&vendored, &pinned_crates()?, |output| {
            let sh = Shell::new()?;
            sh.change_dir(project::workloads_dir().join("sources"));
            process::run(cmd!(sh, "cargo vendor --locked --respect-source-config {output}"))?;
            Ok(())
        })?;
        Ok(vendored.join(self.root))
    }
}

fn pinned_crates() -> Result<String> {
    cache::hash_files(&project::workloads_dir(), &["sources/Cargo.lock"])
}

pub(super) fn source_files(sh: &Shell, library: &Library) -> Result<Vec<PathBuf>> {
    let root = sh.current_dir();
    let mut files = Vec::new();
    for source in library.sources {
        if root.join(source).is_file() {
            files.push(source.into());
            continue;
        }
        for file in sh.read_dir(source)? {
            if file.extension().is_some_and(|extension| extension == library.language.extension()) {
                files.push(file.strip_prefix(&root)?.to_owned());
            }
        }
    }
    Ok(files)
}
