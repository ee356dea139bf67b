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
    _on_bus_error: unix::ExitOnBusError,
}

impl MappedFile {
    pub(super) fn new(file: File, name: &str) -> io::Result<Self> {
        let complaint = format!("{name} changed while it was being read");
        Ok(Self {
            version: FileVersion::of(&file.metadata()?)?,
            #[cfg(unix)]
            _on_bus_error: unix::ExitOnBusError::new(format!("error: {complaint}\n"))?,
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
mod unix {
    use std::ffi::c_int;
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::{io, mem, ptr};

    use memmap2::{Mmap, UncheckedAdvice};

    /// A process maps inputs of one name only.
    static MESSAGE: OnceLock<String> = OnceLock::new();

    /// Reading past the end of a file that was cut short raises SIGBUS. As long as this lives,
    /// that ends the process with a message.
    ///
    /// `signal-hook` would call the standard library's handler first, which lets the next thread's
    /// signal kill the process.
    pub(super) struct ExitOnBusError {
        earlier: libc::sigaction,
    }

    impl ExitOnBusError {
        pub(super) fn new(message: String) -> io::Result<Self> {
            MESSAGE.get_or_init(|| message);
            // SAFETY: zeros are a valid action, and `exit` does only what a handler may do.
            unsafe {
                let mut action: libc::sigaction = mem::zeroed();
                let mut earlier = mem::zeroed();
                action.sa_sigaction = exit as extern "C" fn(c_int) as usize;
                if libc::sigaction(libc::SIGBUS, &action, &mut earlier) != 0 {
                    return Err(io::Error::last_os_error());
                }
                Ok(Self { earlier })
            }
        }
    }

    impl Drop for ExitOnBusError {
        fn drop(&mut self) {
            // SAFETY: the system gave us this action.
            unsafe { libc::sigaction(libc::SIGBUS, &self.earlier, ptr::null_mut()) };
        }
    }

    /// No output has been started while an input is read, so there is nothing to clean up.
    extern "C" fn exit(_signal: c_int) {
        static IS_EXITING: AtomicBool = AtomicBool::new(false);
        // Several threads can be reading.
        while IS_EXITING.swap(true, Ordering::Relaxed) {}
        let message = MESSAGE.get().map_or("", String::as_str);
        // SAFETY: a signal handler may call both, and the bytes are those of a live string.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(1);
        }
    }

    pub(super) fn give_back(map: &Mmap, part: &[u8]) {
        let offset = part.as_ptr().addr() - map.as_ptr().addr();
        // SAFETY: the pages of a shared mapping come back from the file, with the same bytes.
        _ = unsafe { map.unchecked_advise_range(UncheckedAdvice::DontNeed, offset, part.len()) };
    }
}
