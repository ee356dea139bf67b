//! The files that pass between the runs of lld.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};

use crate::interruption::ScratchFolder;

/// A temporary folder of numbered folders, so that each file in it can have any name.
pub(super) struct Scratch {
    root: ScratchFolder,
    folder_count: AtomicUsize,
}

impl Scratch {
    pub(super) fn new() -> Result<Self> {
        Ok(Self { root: ScratchFolder::new()?, folder_count: AtomicUsize::new(0) })
    }

    pub(super) fn root(&self) -> &Path {
        self.root.path()
    }

    pub(super) fn new_folder(&self) -> Result<PathBuf> {
        let number = self.folder_count.fetch_add(1, Ordering::Relaxed);
        let folder = self.root().join(number.to_string());
        make_folder(&folder)?;
        Ok(folder)
    }
}

pub(super) fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot make {}", path.display()))
}

pub(super) fn read(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    let path = path.as_ref();
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn write(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let path = path.as_ref();
    fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}
