//! The folder of packs and jobs. A file appears by rename and never changes, so there are no locks.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const PACK_SUFFIX: &str = ".pareir-pack";
const JOB_SUFFIX: &str = ".pareir-job";
const DRAFT_SUFFIX: &str = ".pareir-draft";
/// A draft this old was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug)]
pub struct Folder {
    pub path: PathBuf,
    pub size_limit: u64,
}

/// What a [`Folder`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    pub packs: usize,
    pub jobs: usize,
    /// The size of all the cache's files, drafts included.
    pub bytes: u64,
}

struct StoredFile {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
    suffix: &'static str,
}

impl Folder {
    fn pack_path(&self, name: u128) -> PathBuf {
        self.path.join(format!("{name:032x}{PACK_SUFFIX}"))
    }

    pub(super) fn job_path(&self, key: u128) -> PathBuf {
        self.path.join(format!("{key:032x}{JOB_SUFFIX}"))
    }

    pub(super) fn read(&self, name: u128) -> io::Result<Vec<u8>> {
        fs::read(self.pack_path(name))
    }

    pub(super) fn mark_used(&self, name: u128) -> io::Result<()> {
        mark_used(&self.pack_path(name))
    }

    pub(super) fn write(&self, name: u128, bytes: &[u8]) -> io::Result<()> {
        let path = self.pack_path(name);
        self.make_room(Some(&path), bytes.len() as u64)?;
        self.publish(&path, bytes)
    }

    pub(super) fn publish(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.path)?;
        // The draft is made like any new file, so the umask decides who else can use it.
        let mut draft = tempfile::Builder::new()
            .suffix(DRAFT_SUFFIX)
            .make_in(&self.path, |path| File::create_new(path))?;
        draft.write_all(bytes)?;
        draft.persist(path)?;
        Ok(())
    }

    /// Removes the files that were used longest ago, until the rest are within the limit.
    pub fn trim(&self) -> io::Result<()> {
        self.make_room(None, 0)
    }

    /// Removes the files that were used longest ago, until `bytes` more fit in place of `replaced`.
    fn make_room(&self, replaced: Option<&Path>, bytes: u64) -> io::Result<()> {
        let mut room = self.size_limit.checked_sub(bytes).ok_or(io::ErrorKind::FileTooLarge)?;
        let mut files = self.files()?;
        files.sort_by_key(|file| std::cmp::Reverse(file.used));
        for file in files.into_iter().filter(|file| Some(&*file.path) != replaced) {
            let is_abandoned = file.suffix == DRAFT_SUFFIX
                && file.used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER);
            match room.checked_sub(file.bytes) {
                Some(left) if !is_abandoned => room = left,
                _ => remove(&file.path)?,
            }
        }
        Ok(())
    }

    pub fn usage(&self) -> io::Result<Usage> {
        let files = self.files()?;
        let count = |suffix: &str| files.iter().filter(|file| file.suffix == suffix).count();
        Ok(Usage {
            packs: count(PACK_SUFFIX),
            jobs: count(JOB_SUFFIX),
            bytes: files.iter().map(|file| file.bytes).sum(),
        })
    }

    /// Removes packs, jobs and drafts, and leaves alone whatever else is in the folder.
    pub fn clear(&self) -> io::Result<()> {
        self.files()?.iter().try_for_each(|file| remove(&file.path))
    }

    fn files(&self) -> io::Result<Vec<StoredFile>> {
        let entries = match fs::read_dir(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            other => other?,
        };
        Ok(entries.flatten().filter_map(|entry| StoredFile::of(&entry)).collect())
    }
}

impl StoredFile {
    /// `None` if `entry` is not one of the cache's files, or another process has just removed it.
    fn of(entry: &fs::DirEntry) -> Option<Self> {
        let name = entry.file_name().into_string().ok()?;
        let suffixes = [PACK_SUFFIX, JOB_SUFFIX, DRAFT_SUFFIX];
        let suffix = suffixes.into_iter().find(|suffix| name.ends_with(suffix))?;
        let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        let used = metadata.modified().ok()?;
        Some(Self { path: entry.path(), bytes: metadata.len(), used, suffix })
    }
}

pub(super) fn mark_used(path: &Path) -> io::Result<()> {
    File::options().append(true).open(path)?.set_modified(SystemTime::now())
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}
