//! Where things are in the repository.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::WalkDir;

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the repository")
}

/// Ignores `CARGO_TARGET_DIR`, so that all build directories share one corpus.
pub(crate) fn target_dir() -> PathBuf {
    root().join("target")
}

pub(crate) fn workloads_dir() -> PathBuf {
    root().join("test-data/workloads")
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
