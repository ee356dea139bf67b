//! `--resident`: a process that outlives its command, and carries out the next one for the same
//! output with all that it has read and worked out.
//!
//! The command that the user started is the *client*. It sends its words, its variables, its folder
//! and its open files, and waits for a status. The *server* takes them on, and runs the same code
//! that the client would have run.
//!
//! The server sends three bytes: one when it is ready, one when it has begun, and the status.

#[cfg(unix)]
mod client;
#[cfg(unix)]
mod invocation;
#[cfg(unix)]
mod server;
#[cfg(unix)]
mod sockets;

use std::hash::Hash;
use std::io::{self, Write};

use anyhow::Result;
use pareir::Session;
use pareir::unstable::{LinkSession, expect_reloads};

#[cfg(unix)]
pub(crate) use self::server::serve_if_asked;

/// What a server keeps from one command to the next. All of them have one number of threads.
#[derive(Default)]
pub(crate) struct Kept {
    session: Option<Session>,
    link_session: Option<LinkSession>,
}

impl Kept {
    pub(crate) fn session(&mut self, threads: usize) -> Result<&mut Session> {
        let mut session = self.session.take().map_or_else(|| Session::with_threads(threads), Ok)?;
        expect_reloads(&mut session);
        // A command that failed has left its counts behind.
        session.take_stats();
        Ok(self.session.insert(session))
    }

    pub(crate) fn link_session(&mut self, threads: usize) -> Result<&LinkSession> {
        let session = self.link_session.take().map_or_else(|| LinkSession::new(threads), Ok)?;
        Ok(self.link_session.insert(session))
    }
}

/// Has the server for this `subject` and this many `threads` carry out the command of this process.
/// `None` if no server took it, so that the caller has to.
pub(crate) fn hand_over(subject: impl Hash, threads: usize) -> Option<Result<()>> {
    #[cfg(unix)]
    let attempt = client::hand_over(&(subject, threads));
    #[cfg(not(unix))]
    let attempt: Result<Result<()>> = Err(anyhow::anyhow!("only Unix has one"));
    let warn = |cause: &anyhow::Error| {
        _ = writeln!(io::stderr(), "warning: working without a resident process: {cause:#}");
    };
    attempt.inspect_err(warn).ok()
}

/// Ends all servers of this user, each once it has finished its command.
pub(crate) fn stop_all() -> Result<()> {
    #[cfg(unix)]
    client::stop_all()?;
    Ok(())
}
