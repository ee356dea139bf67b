//! All that a command gets from its parent, on its way from a client to a server.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, IoSlice, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::{env, iter};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::{Deserialize, Serialize};

/// A server keeps the descriptors below this number for those of its client. Commands name some by
/// number, as make does its jobserver.
pub(super) const LENT_DESCRIPTORS: RawFd = 128;

const CONTROL_BYTES: usize = rustix::cmsg_space!(ScmRights(LENT_DESCRIPTORS as usize));

#[derive(Serialize, Deserialize)]
pub(super) struct Invocation {
    /// Without the program's name.
    pub(super) words: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
    folder: OsString,
    umask: libc::mode_t,
    /// The numbers of the inherited descriptors.
    descriptors: Vec<RawFd>,
}

impl Invocation {
    pub(super) fn of_this_process() -> io::Result<Self> {
        // SAFETY: no other thread makes a file meanwhile, and asking about any number is harmless.
        let umask = unsafe { libc::umask(0o077) };
        unsafe { libc::umask(umask) };
        let is_inherited = |&number: &RawFd| unsafe { libc::fcntl(number, libc::F_GETFD) } == 0;
        Ok(Self {
            words: env::args_os().skip(1).collect(),
            variables: env::vars_os().collect(),
            folder: env::current_dir()?.into(),
            umask,
            descriptors: (0..LENT_DESCRIPTORS).filter(is_inherited).collect(),
        })
    }

    /// Sends one byte that carries the descriptors, and then a line of JSON.
    pub(super) fn send(&self, mut stream: &UnixStream) -> io::Result<()> {
        // SAFETY: they were found to be open, and nothing closes an inherited descriptor.
        let borrow = |&number: &RawFd| unsafe { BorrowedFd::borrow_raw(number) };
        let files = Vec::from_iter(self.descriptors.iter().map(borrow));
        let mut space = [MaybeUninit::uninit(); CONTROL_BYTES];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&files));
        sendmsg(stream, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
        stream.write_all((serde_json::to_string(self)? + "\n").as_bytes())
    }

    /// Also gives the client's descriptors. `None` if the client has left without a word.
    pub(super) fn receive(stream: &UnixStream) -> io::Result<Option<(Self, Vec<OwnedFd>)>> {
        let mut space = [MaybeUninit::uninit(); CONTROL_BYTES];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let first =
            recvmsg(stream, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::empty())?;
        if first.bytes == 0 {
            return Ok(None);
        }
        let mut files = Vec::new();
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(received) = message {
                files.extend(received);
            }
        }
        let mut line = String::new();
        BufReader::new(stream).read_line(&mut line)?;
        let invocation: Self = serde_json::from_str(&line)?;
        if invocation.descriptors.len() != files.len() {
            return Err(io::Error::other("some descriptors did not arrive"));
        }
        Ok(Some((invocation, files)))
    }

    /// Makes this process as the client is, with `files` as its descriptors.
    ///
    /// # Safety
    ///
    /// No other thread may read the environment, and nothing may own a lent descriptor.
    pub(super) unsafe fn assume(&self, files: Vec<OwnedFd>) -> io::Result<()> {
        env::set_current_dir(&self.folder)?;
        // SAFETY: the caller's promise.
        unsafe {
            libc::umask(self.umask);
            env::vars_os().for_each(|(name, _)| env::remove_var(name));
            self.variables.iter().for_each(|(name, value)| env::set_var(name, value));
            iter::zip(files, &self.descriptors)
                .try_for_each(|(file, &number)| place(file.as_fd(), number))
        }
    }
}

/// Lets go of the client's folder and descriptors. A pipe that stayed open would keep a build
/// waiting for its end.
///
/// # Safety
///
/// Nothing may own a lent descriptor.
pub(super) unsafe fn leave(null: BorrowedFd<'_>) -> io::Result<()> {
    env::set_current_dir("/")?;
    for number in 0..LENT_DESCRIPTORS {
        // SAFETY: the caller's promise.
        unsafe {
            place(null, number)?;
            libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC);
        }
    }
    Ok(())
}

/// # Safety
///
/// Nothing may own the descriptor `number`, which is closed first.
unsafe fn place(file: BorrowedFd<'_>, number: RawFd) -> io::Result<()> {
    // SAFETY: the caller's promise.
    let status = unsafe { libc::dup2(file.as_raw_fd(), number) };
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
