//! Writes files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pareir::Session;
use pareir_toolchain::interruption::RemovedOnSignal;
use tempfile::TempPath;

use crate::arguments::Destination;
use crate::ui::progress::ProgressLine;

pub(crate) type Sink = BufWriter<Box<dyn Write + Send>>;

/// A command's outputs. Files are written beside their destinations and renamed once all are
/// complete; streams and devices cannot wait, and are written at once.
pub(crate) struct Outputs {
    staged: Vec<StagedFile>,
    progress: ProgressLine,
}

struct StagedFile {
    temporary: TempPath,
    destination: PathBuf,
    on_signal: RemovedOnSignal,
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

    pub(crate) fn write_module(&mut self, session: &Session, to: &Destination) -> Result<()> {
        if to.wants_bitcode() {
            self.write(&to.output, |out| session.write_bitcode(out))
        } else {
            self.write(&to.output, |out| session.write_text(out))
        }
    }

    /// Moves every file to its destination.
    pub(crate) fn publish(self) -> Result<()> {
        for StagedFile { temporary, destination, on_signal } in self.staged {
            let renamed = temporary.persist(&destination).map_err(|failure| failure.error);
            drop(on_signal);
            renamed.with_context(|| cannot_write(&destination))?;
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
        let is_special = existing.as_ref().is_some_and(|metadata| !metadata.is_file());
        if is_special || names_a_descriptor(path) {
            let stream = File::options().append(true).open(path)?;
            if stream.is_terminal() {
                self.progress.clear();
            }
            return Ok(Box::new(stream));
        }

        let destination = follow_links(path);
        let folder = destination.parent().unwrap_or(Path::new("."));
        // The temporary is made like any new file, so that the umask decides its permissions.
        let (temporary, on_signal) = RemovedOnSignal::new_file(|| {
            tempfile::Builder::new()
                .prefix(".pareir-")
                .make_in(folder, |name| File::create_new(name))
        })?;
        let (file, temporary) = temporary.into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        self.staged.push(StagedFile { temporary, destination, on_signal });
        Ok(Box::new(file))
    }
}

fn cannot_write(path: &Path) -> String {
    if path == "-" {
        return "cannot write to standard output".into();
    }
    format!("cannot write {}", path.display())
}

/// A descriptor's path can lead to a regular file, but one that the caller has open and expects
/// to grow.
fn names_a_descriptor(path: &Path) -> bool {
    let prefixes = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    prefixes.iter().any(|prefix| path.starts_with(prefix))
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
