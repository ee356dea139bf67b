//! The programs that a user's build finds on its `PATH`.

use std::env;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{cache, process, project};

const LLVM_TOOLS: [&str; 10] = [
    "clang",
    "clang++",
    "ld.lld",
    "wasm-ld",
    "llvm-ar",
    "llvm-dwarfdump",
    "llvm-link",
    "llvm-nm",
    "llvm-ranlib",
    "llvm-strip",
];

/// From PyPI. Debian's CMake is older than 3.27, the first to ask the linker for a depfile.
const PINNED_BUILD_SYSTEMS: [&str; 2] = ["cmake==4.5.2", "meson==1.13.1"];

/// A program or a library that only some builds need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tool {
    /// A program, and the Debian package that has it.
    Debian(&'static str, &'static str),
    /// A library's header, and the Debian package that has it.
    Header(&'static str, &'static str),
    /// CMake 4 and Meson, which are installed in target/build-systems on first use.
    PinnedBuildSystems,
    Bazel,
}

pub(crate) const MAKE: Tool = Tool::Debian("make", "make");
pub(crate) const NINJA: Tool = Tool::Debian("ninja", "ninja-build");

impl Tool {
    /// Fails with the install command unless `sh` can find the tool from now on.
    pub(crate) fn provide(self, sh: &Shell) -> Result<()> {
        match self {
            Tool::Debian(name, package) => process::tool(name, package).map(drop),
            Tool::Header(path, package) => {
                let remedy = format!("install it with `apt-get install {package}`");
                ensure!(Path::new(path).exists(), "{path} is missing; {remedy}");
                Ok(())
            }
            Tool::PinnedBuildSystems => provide_pinned_build_systems(sh),
            Tool::Bazel => provide_bazel(sh),
        }
    }
}

/// Puts LLVM's tools in `dir` under their names without a version, and `dir` first on the `PATH`.
pub(crate) fn provide_llvm(sh: &Shell, dir: &Path) -> Result<()> {
    sh.create_dir(dir)?;
    for name in LLVM_TOOLS {
        symlink(Llvm::CURRENT.tool(name)?, dir.join(name))?;
    }
    put_first_on_path(sh, dir)
}

/// Copies pareir's programs into `dir`, as `cargo install` would.
pub(crate) fn install_pareir(sh: &Shell, pareir: &Pareir, dir: &Path) -> Result<()> {
    sh.copy_file(&pareir.binary, dir.join("pareir"))?;
    sh.copy_file(pareir.binary.with_file_name("cargo-pareir"), dir)?;
    Ok(())
}

/// Installs pinned `packages` from PyPI in target/`folder` on first use, and lets `sh` import them.
pub(crate) fn provide_python_packages(
    sh: &Shell,
    folder: &str,
    packages: &[&str],
) -> Result<PathBuf> {
    let prefix = project::target_dir().join(folder);
    let python = process::tool("python3", "python3-pip")?;
    let recipe = format!("{packages:?}\n{}\n", python.display());
    cache::ensure(&prefix, &recipe, |draft| {
        let remedy =
            || format!("cannot install {packages:?}; pip comes by `apt-get install python3-pip`");
        process::run(cmd!(sh, "{python} -m pip install --target {draft} {packages...}"))
            .with_context(remedy)?;
        Ok(())
    })?;
    sh.set_var("PYTHONPATH", &prefix);
    Ok(prefix)
}

fn provide_pinned_build_systems(sh: &Shell) -> Result<()> {
    let prefix = provide_python_packages(sh, "build-systems", &PINNED_BUILD_SYSTEMS)?;
    put_first_on_path(sh, &prefix.join("bin"))?;
    // CMake's own programs start faster than the Python scripts that stand for them in `bin`.
    put_first_on_path(sh, &prefix.join("cmake/data/bin"))
}

fn provide_bazel(sh: &Shell) -> Result<()> {
    let prefix = project::target_dir().join("bazel");
    ensure!(
        prefix.join("bin/bazel").exists(),
        "bazel is missing; install it with `micromamba create -p target/bazel -c conda-forge bazel=7.7.1`"
    );
    // Last, because its folder has other programs too.
    sh.set_var("PATH", format!("{}:{}", sh.var("PATH")?, prefix.join("bin").display()));
    sh.set_var("JAVA_HOME", prefix.join("lib/jvm"));
    Ok(())
}

fn put_first_on_path(sh: &Shell, dir: &Path) -> Result<()> {
    let old_path = sh.var_os("PATH").unwrap_or_default();
    let dirs = [dir.to_owned()].into_iter().chain(env::split_paths(&old_path));
    sh.set_var("PATH", env::join_paths(dirs)?);
    Ok(())
}
