//! Writes files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempPath;

use crate::progress::ProgressLine;

pub(crate) type Sink = BufWriter<Box<dyn Write + Send>>;

/// A command's outputs. Files are written beside their destinations and renamed once all are
/// complete; streams and devices cannot wait, and are written at once.
pub(crate) struct Outputs {
    staged: Vec<(TempPath, PathBuf)>,
    progress: ProgressLine,
}

impl Outputs {
    pub(crate) fn new(progress: ProgressLine) -> Self {
        Self { staged: Vec::new(), progress }
    }

    pub(crate) fn write(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut Sink) -> io::Result<()>,
    ) -> Result<()> {
        let outcome = self.open(path).map(BufWriter::new).and_then(|mut sink| {
            write(&mut sink)?;
            sink.flush()
        });
        outcome.with_context(|| cannot_write(path))
    }

    pub(crate) fn publish(self) -> Result<()> {
        for (file, path) in self.staged {
            file.persist(&path).map_err(|it| it.error).with_context(|| cannot_write(&path))?;
        }
        Ok(())
    }

    fn open(&mut self, path: &Path) -> io::Result<Box<dyn Write + Send>> {
        if path == "-" {
            // What goes down a pipe often ends up on the terminal as well.
            self.progress.clear();
            return Ok(Box::new(io::stdout()));
        }
        let existing = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            other => Some(other?),
        };
        if existing.as_ref().is_some_and(|it| !it.is_file()) || names_a_descriptor(path) {
            let stream = File::options().append(true).open(path)?;
            if stream.is_terminal() {
                self.progress.clear();
            }
            return Ok(Box::new(stream));
        }

        let destination = follow_links(path);
        let folder = destination.parent().unwrap_or(Path::new("."));
        // Made like any new file, so the umask decides its permissions.
        let temporary =
            tempfile::Builder::new().prefix(".pareir-").make_in(folder, |it| File::create_new(it));
        let (file, temporary) = temporary?.into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        self.staged.push((temporary, destination));
        Ok(Box::new(file))
    }
}

fn cannot_write(path: &Path) -> String {
    if path == "-" {
        return "cannot write to standard output".into();
    }
    format!("cannot write {}", path.display())
}

/// These can lead to a regular file, but one that the caller has open and expects to grow.
fn names_a_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it))
}

/// The file that `path` leads to, which need not exist. `fs::metadata` has ruled out a cycle.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    path
}
