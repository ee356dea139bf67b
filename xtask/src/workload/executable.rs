//! From a module to a program that runs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use super::platform;
use crate::corpus::{Library, Module, Source};
use crate::{cache, process, project};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Backend {
    /// No IR passes, and the cheapest code generation.
    Plain,
    /// `opt -O2` first. It acts on flags and metadata, so one that was wrongly kept shows.
    AfterO2,
}

/// Compiles `ir`, the text of a version of `module`, and links it with its driver into a file in `dir`.
pub(super) fn build(
    module: &Module,
    ir: &str,
    backend: Backend,
    link_arguments: &[OsString],
    dir: &Path,
) -> Result<PathBuf> {
    let sh = Shell::new()?;
    let [text, optimized, object] = ["module.ll", "O2.bc", "module.o"].map(|name| dir.join(name));
    // Some of these are in no library, since they count on being inlined. Emitting them also means
    // that it is the module's version that runs.
    sh.write_file(&text, ir.replace("\ndefine available_externally ", "\ndefine linkonce_odr "))?;
    let ir = match backend {
        Backend::Plain => &text,
        Backend::AfterO2 => {
            let opt = module.llvm.tool("opt")?;
            process::run(cmd!(sh, "{opt} -O2 {text} -o {optimized}"))?;
            &optimized
        }
    };
    // With a section for each symbol, the linker can drop what nothing uses.
    let compiler = if module.llvm.is_clang_only() {
        let clang = module.llvm.tool("clang")?;
        let flags = module.target.clang_flags()?;
        let sections = ["-ffunction-sections", "-fdata-sections"];
        cmd!(sh, "{clang} -c -O0 -Xclang -disable-llvm-passes {sections...} {flags...}")
    } else {
        let llc = module.llvm.tool("llc")?;
        let flags = module.target.llc_flags();
        let sections = ["-function-sections", "-data-sections"];
        cmd!(sh, "{llc} -O0 {sections...} {flags...}")
    };
    process::run(compiler.arg(ir).arg("-o").arg(&object))?;
    link(module, &object, link_arguments, dir)
}

/// Links the `object` of a version of `module` with its driver into a file in `dir`.
fn link(module: &Module, object: &Path, arguments: &[OsString], dir: &Path) -> Result<PathBuf> {
    let sh = Shell::new()?;
    let program = dir.join("program");
    let driver = match &module.program.source {
        Source::Clang(library) => Some(compile_driver(module, library)?),
        Source::Rustc => None,
    };
    let linker = platform::linker(&sh, module)?;
    // The module goes first, so that its copy of an inline function wins over the driver's.
    let linker = linker.arg(object).args(driver).args(arguments).arg("-lm");
    process::run(linker.arg("-o").arg(&program))?;
    Ok(program)
}

fn compile_driver(module: &Module, library: &Library) -> Result<PathBuf> {
    let compiler = library.language.compiler();
    let root = library.fetch()?;
    let flags = [&["-DNDEBUG", "-I."], library.flags, module.target.clang_flags()?].concat();
    let recipe = format!(
        "{}\n{flags:?}\n{}\n{}\n",
        module.llvm.release_of(compiler)?,
        cache::version_of(&root)?,
        super::hash_sources(module)?
    );
    let object = project::reference_dir().join(format!("{}.driver.o", module.stem()));
    cache::ensure(&object, &recipe, |object| {
        let sh = Shell::new()?;
        let clang = module.llvm.tool(compiler)?;
        let source = super::dir(module).join("driver").with_extension(library.language.extension());
        let support = super::support_dir();
        sh.change_dir(&root);
        process::run(cmd!(sh, "{clang} {flags...} -I{support} -c {source} -o {object}"))?;
        Ok(())
    })?;
    Ok(object)
}
