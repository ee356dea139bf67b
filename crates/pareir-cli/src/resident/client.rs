//! Finds or starts a server, and waits for it.

use std::hash::Hash;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail};
use pareir_toolchain::ToolFailed;

use super::invocation::Invocation;
use super::server::SERVER_WORD;
use super::sockets::Sockets;

/// Each server holds a program in memory, so a build of many must not leave one for each.
const MOST_SERVERS: usize = 4;

/// A busy server may be waiting for this very command, at the other end of a pipe.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// The outer error says that no server has begun the command. The inner one is the command's.
pub(super) fn hand_over(subject: &impl Hash) -> Result<Result<()>> {
    let invocation = Invocation::of_this_process()?;
    let sockets = Sockets::of_this_user()?;
    let path = sockets.path_for(subject)?;
    let server = match connect(&path) {
        Ok(server) => server,
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => bail!("it is busy"),
        Err(_) => {
            start(&sockets, &path).context("cannot start one")?;
            connect(&path).context("it does not answer")?
        }
    };
    invocation.send(&server)?;
    read_byte(&server).context("it cannot take the command")?;
    Ok(match read_byte(&server) {
        Ok(0) => Ok(()),
        // The server has printed the error.
        Ok(status) => Err(ToolFailed { status }.into()),
        Err(_) => Err(anyhow!("the resident process ended before it had finished")),
    })
}

/// Succeeds once the server at `path` is ready for a command.
fn connect(path: &Path) -> io::Result<UnixStream> {
    let server = UnixStream::connect(path)?;
    server.set_read_timeout(Some(LONGEST_WAIT))?;
    read_byte(&server)?;
    server.set_read_timeout(None).map(|()| server)
}

fn read_byte(mut server: &UnixStream) -> io::Result<u8> {
    let mut byte = [0];
    server.read_exact(&mut byte).map(|()| byte[0])
}

/// The server gets a socket that listens already, so a client need not wait for it to come up.
fn start(sockets: &Sockets, path: &Path) -> io::Result<()> {
    dismiss(path);
    for old in sockets.newest_first()?.iter().skip(MOST_SERVERS - 1) {
        dismiss(old);
    }
    let listener = OwnedFd::from(UnixListener::bind(path)?);
    let mut server = Command::new(env::current_exe()?);
    server.arg(SERVER_WORD).stdin(listener).stdout(Stdio::null()).stderr(Stdio::null());
    server.spawn().map(drop)
}

/// Has the server end once it has finished its command. Gives a connection that closes with it.
fn dismiss(path: &Path) -> Option<UnixStream> {
    let server = UnixStream::connect(path);
    _ = fs::remove_file(path);
    server.ok().filter(|mut server| server.write_all(b"not a command\n").is_ok())
}

pub(super) fn stop_all() -> Result<()> {
    for path in Sockets::of_this_user()?.newest_first()? {
        _ = dismiss(&path).map(|mut server| server.read_to_end(&mut Vec::new()));
    }
    Ok(())
}
