//! Tells one state of a file from the next, without reading it.

use std::fs::Metadata;
use std::io;
use std::time::SystemTime;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FileVersion {
    bytes: u64,
    modified: SystemTime,
    /// A file that is renamed into place can have the length and the time of the one before.
    #[cfg(unix)]
    inode: u64,
}

impl FileVersion {
    pub(crate) fn of(metadata: &Metadata) -> io::Result<Self> {
        Ok(Self {
            bytes: metadata.len(),
            modified: metadata.modified()?,
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(metadata),
        })
    }
}
