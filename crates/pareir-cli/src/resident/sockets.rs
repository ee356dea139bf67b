//! Where servers listen: one socket each, in a folder that only their user can enter.

use std::fs::{self, DirBuilder};
use std::hash::Hash;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;
use std::{env, io, thread};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::Xxh3Default;

pub(super) struct Sockets {
    folder: PathBuf,
}

impl Sockets {
    pub(super) fn of_this_user() -> Result<Self> {
        // SAFETY: the call has no preconditions.
        let user = unsafe { libc::geteuid() };
        let parent = dirs::runtime_dir().unwrap_or_else(env::temp_dir);
        let folder = parent.join(format!("pareir-{user}"));
        let name = folder.display();
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
        made.with_context(|| format!("cannot make {name}"))?;

        // Whoever can reach a server can run any command as its user.
        let found = fs::symlink_metadata(&folder)?;
        let is_private = found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0;
        ensure!(is_private, "{name} is not a folder that only you can enter");
        Ok(Self { folder })
    }

    /// A server is found only by this very build of pareir, and only where paths mean the same. It
    /// cannot take on a priority or a limit either, so those must be its own.
    pub(super) fn path_for(&self, subject: &impl Hash) -> io::Result<PathBuf> {
        let executable = env::current_exe()?;
        let build = executable.metadata()?;
        let root = fs::metadata("/")?;
        let mounts = fs::read_link("/proc/self/ns/mnt").ok();
        let limits = fs::read("/proc/self/limits").ok();
        // SAFETY: the call has no preconditions.
        let priority = unsafe { libc::getpriority(libc::PRIO_PROCESS, 0) };
        let mut hasher = Xxh3Default::new();
        (executable, build.len(), build.modified()?).hash(&mut hasher);
        (root.dev(), root.ino(), mounts, env::current_dir()?, subject).hash(&mut hasher);
        (limits, priority, thread::available_parallelism().ok()).hash(&mut hasher);
        Ok(self.folder.join(format!("{:016x}", hasher.digest())))
    }

    /// A server that has ended leaves its socket behind, so some may be dead.
    pub(super) fn newest_first(&self) -> io::Result<Vec<PathBuf>> {
        let mut sockets = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            sockets
                .push((entry.metadata().and_then(|socket| socket.modified()).ok(), entry.path()));
        }
        sockets.sort();
        Ok(sockets.into_iter().rev().map(|(_, path)| path).collect())
    }
}
