//! Where things are in the repository.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use walkdir::WalkDir;
use xshell::{Shell, cmd};

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the repository")
}

/// Ignores `CARGO_TARGET_DIR`, so that all build directories share one corpus.
pub(crate) fn target_dir() -> PathBuf {
    root().join("target")
}

/// Where the checks keep what does not depend on pareir, such as LLVM's results.
pub(crate) fn reference_dir() -> PathBuf {
    target_dir().join("reference")
}

pub(crate) fn cases_dir() -> PathBuf {
    root().join("test-data/cases")
}

pub(crate) fn workloads_dir() -> PathBuf {
    root().join("test-data/workloads")
}

pub(crate) fn build_tools_dir() -> PathBuf {
    root().join("test-data/build-tools")
}

/// Builds a package of the workspace with optimizations, and returns the path of its `binary`.
pub(crate) fn build_release(package: &str, binary: &str) -> Result<PathBuf> {
    let sh = Shell::new()?;
    let target_dir = target_dir();
    sh.change_dir(root());
    cmd!(sh, "cargo build --release --package {package} --target-dir {target_dir}")
        .quiet()
        .run()?;
    Ok(target_dir.join("release").join(binary))
}

/// A directory that is deleted when dropped. It is on the file system of target/, so what is made
/// in it can be published by rename.
pub(crate) fn scratch_dir() -> Result<TempDir> {
    let parent = target_dir().join("scratch");
    fs::create_dir_all(&parent)?;
    Ok(TempDir::new_in(parent)?)
}

/// The files under `dir` at any depth, in a fixed order, leaving out Cargo's build directories.
pub(crate) fn files_under(dir: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(dir).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !entry.path().join("CACHEDIR.TAG").exists()) {
        let entry = entry.with_context(|| format!("cannot list {}", dir.display()))?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

pub(crate) fn copy_files(from: &Path, to: &Path) -> Result<()> {
    let sh = Shell::new()?;
    for file in files_under(from)? {
        sh.write_file(to.join(file.strip_prefix(from)?), fs::read(&file)?)?;
    }
    Ok(())
}

pub(crate) fn replace_once(file: &Path, old: &str, new: &str) -> Result<()> {
    let text = fs::read_to_string(file)?;
    ensure!(text.matches(old).count() == 1, "{} must have {old:?} exactly once", file.display());
    Ok(fs::write(file, text.replace(old, new))?)
}
