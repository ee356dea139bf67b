//! An input that is mapped into memory, which saves copying it.

use std::fs::File;
use std::io;

use anyhow::{Result, ensure};
use memmap2::Mmap;

use super::version::FileVersion;

pub(super) struct MappedFile {
    file: File,
    version: FileVersion,
    map: Mmap,
    /// The error for a file that changes.
    complaint: String,
    #[cfg(unix)]
    on_bus_error: signal_hook::SigId,
}

impl MappedFile {
    pub(super) fn new(file: File, name: &str) -> io::Result<Self> {
        let complaint = format!("{name} changed while it was being read");
        Ok(Self {
            version: FileVersion::of(&file.metadata()?)?,
            #[cfg(unix)]
            on_bus_error: unix::exit_on_bus_error(format!("error: {complaint}\n"))?,
            // SAFETY: whatever was read from a file that changed is thrown away.
            map: unsafe { Mmap::map(&file) }?,
            complaint,
            file,
        })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// Frees the memory that holds `part` of the bytes. They can still be read.
    pub(super) fn give_back(&self, part: &[u8]) {
        #[cfg(unix)]
        unix::give_back(&self.map, part);
    }

    pub(super) fn check_unchanged(self) -> Result<()> {
        let version = FileVersion::of(&self.file.metadata()?)?;
        ensure!(version == self.version, "{}", self.complaint);
        Ok(())
    }
}

#[cfg(unix)]
impl Drop for MappedFile {
    fn drop(&mut self) {
        signal_hook::low_level::unregister(self.on_bus_error);
    }
}

#[cfg(unix)]
mod unix {
    use std::io;
    use std::sync::atomic::{AtomicBool, Ordering};

    use memmap2::{Mmap, UncheckedAdvice};
    use signal_hook::consts::SIGBUS;
    use signal_hook::{SigId, low_level};

    /// Reading past the end of a file that was cut short raises this signal. Nothing has been
    /// written at that time, so there is nothing to clean up.
    pub(super) fn exit_on_bus_error(message: String) -> io::Result<SigId> {
        let is_exiting = AtomicBool::new(false);
        let exit = move || {
            // Several threads can be reading.
            while is_exiting.swap(true, Ordering::Relaxed) {}
            // SAFETY: the bytes are those of a live string.
            unsafe { libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len()) };
            low_level::exit(1)
        };
        // SAFETY: `write` and `_exit` may be called from a signal handler.
        unsafe { low_level::register(SIGBUS, exit) }
    }

    pub(super) fn give_back(map: &Mmap, part: &[u8]) {
        let offset = part.as_ptr().addr() - map.as_ptr().addr();
        // SAFETY: the pages of a shared mapping come back from the file, with the same bytes.
        _ = unsafe { map.unchecked_advise_range(UncheckedAdvice::DontNeed, offset, part.len()) };
    }
}
