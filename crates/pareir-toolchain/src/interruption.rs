//! Leaves nothing behind when a signal ends the process.
//!
//! A thread waits for the signal. It takes the lock of [`LEFTOVERS`] and never gives it back, so no
//! other thread can start a tool or make a temporary file any more. Then it stops the tools,
//! removes the files, and lets the signal end the process.

#[cfg(unix)]
mod unix;

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, io};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// What a signal would leave behind.
static LEFTOVERS: Mutex<Vec<Leftover>> = Mutex::new(Vec::new());

static IGNORES_KEYBOARD: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Debug, PartialEq)]
enum Leftover {
    /// Stays if it is no regular file, since an output can be a device.
    File(PathBuf),
    Folder(PathBuf),
}

/// As long as this lives, a signal removes its path.
#[derive(Debug)]
pub struct RemovedOnSignal(Leftover);

/// A temporary folder that not even a signal leaves behind.
#[derive(Debug)]
pub struct ScratchFolder {
    // Fields are dropped in order, so a signal knows of the folder until it is gone.
    folder: TempDir,
    _on_signal: RemovedOnSignal,
}

/// Has SIGINT, SIGTERM and SIGHUP clean up before they end the process. Only Unix has them.
pub fn clean_up_on_signals() -> io::Result<()> {
    #[cfg(unix)]
    unix::listen()?;
    Ok(())
}

/// From now on, Ctrl-C ends this process only by ending its tool. The terminal signals each process
/// itself, and a user's program under `cargo run` may well want to go on.
pub(crate) fn leave_keyboard_to_tools() {
    IGNORES_KEYBOARD.store(true, Ordering::Relaxed);
}

/// Never returns if a signal is ending the process. A tool that it stopped is no error to report.
pub fn halt_if_interrupted() {
    drop(leftovers());
}

/// Starts `process` in such a way that a signal either finds it or prevents it.
pub(crate) fn spawn(process: &mut Command) -> io::Result<Child> {
    let _no_cleanup_meanwhile = leftovers();
    process.spawn()
}

fn leftovers() -> MutexGuard<'static, Vec<Leftover>> {
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl RemovedOnSignal {
    /// For a file that a tool is yet to write.
    pub(crate) fn file(path: &Path) -> Self {
        Self::add(&mut leftovers(), Leftover::File(path.to_owned()))
    }

    /// Has `create` make a file, with no moment at which a signal would miss it.
    pub fn new_file<File: AsRef<Path>>(
        create: impl FnOnce() -> io::Result<File>,
    ) -> io::Result<(File, Self)> {
        let mut leftovers = leftovers();
        let file = create()?;
        let on_signal = Self::add(&mut leftovers, Leftover::File(file.as_ref().to_owned()));
        Ok((file, on_signal))
    }

    fn add(leftovers: &mut Vec<Leftover>, leftover: Leftover) -> Self {
        leftovers.push(leftover.clone());
        Self(leftover)
    }
}

impl Drop for RemovedOnSignal {
    fn drop(&mut self) {
        let mut leftovers = leftovers();
        if let Some(position) = leftovers.iter().position(|leftover| *leftover == self.0) {
            leftovers.swap_remove(position);
        }
    }
}

impl ScratchFolder {
    pub fn new() -> Result<Self> {
        Self::new_in(&env::temp_dir())
    }

    pub fn new_in(parent: &Path) -> Result<Self> {
        let mut leftovers = leftovers();
        let folder = TempDir::with_prefix_in("pareir-", parent);
        let folder = folder.context("cannot make a temporary folder")?;
        let leftover = Leftover::Folder(folder.path().to_owned());
        Ok(Self { folder, _on_signal: RemovedOnSignal::add(&mut leftovers, leftover) })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
