//! Writes an archive with an index of its symbols, as GNU's linker needs.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result};
use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember};

use super::Member;

pub(crate) fn write_archive(path: &Path, members: &[Member]) -> Result<()> {
    let entries = members.iter().map(|Member { name, bytes }| {
        NewArchiveMember::new(&bytes[..], &DEFAULT_OBJECT_READER, name.clone())
    });
    let entries = Vec::from_iter(entries);
    let mut archive = Cursor::new(Vec::new());
    let is_thin = false;
    ar_archive_writer::write_archive_to_stream(
        &mut archive,
        &entries,
        ArchiveKind::Gnu,
        is_thin,
        None,
    )
    .and_then(|()| fs::write(path, archive.into_inner()))
    .with_context(|| format!("cannot write {}", path.display()))
}
