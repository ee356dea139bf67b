//! Carries out the commands of clients, one at a time, until none has come for a while.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, OwnedFd, RawFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, mem, process, thread};

use pareir_toolchain::interruption;
use rustix::io::fcntl_dupfd_cloexec;

use super::Kept;
use super::invocation::{self, Invocation, LENT_DESCRIPTORS};
use crate::ui::{diagnostic, panics};
use crate::{arguments, commands};

/// The one argument of a server. Its standard input is its socket.
pub(super) const SERVER_WORD: &str = "--serve-as-resident";

const LONGEST_IDLE: Duration = Duration::from_secs(10 * 60);

/// Old versions of functions cannot be freed one by one. So a server ends once it holds this many
/// times the most that one command added, and the next command starts afresh.
const MOST_GROWTH: i64 = 3;

/// Never returns in a server. It must be the first thing that the process does.
pub(crate) fn serve_if_asked() {
    if env::args_os().skip(1).eq([SERVER_WORD]) {
        process::exit(i32::from(serve().is_err()));
    }
}

fn serve() -> io::Result<()> {
    let (listener, null) = detach()?;
    interruption::clean_up_on_signals()?;
    let mut kept = Kept::default();
    let at_start = peak_memory();
    let mut largest_step = 0;
    while has_client(&listener) {
        let (client, _) = listener.accept()?;
        _ = (&client).write_all(&[0]);
        // Whatever is not a command ends the server.
        let Ok(received) = Invocation::receive(&client) else { break };
        let Some((invocation, files)) = received else { continue };
        let before = peak_memory();
        // SAFETY: the other threads are idle, and `detach` has set the descriptors aside.
        unsafe { invocation.assume(files) }?;
        (&client).write_all(&[0])?;
        let status = while_client_waits(&client, || run(invocation, &mut kept));
        // SAFETY: the command has ended.
        unsafe { invocation::leave(null.as_fd()) }?;
        // What the client could not take must not reach the next one.
        io::stdout().flush()?;
        (&client).write_all(&[status])?;

        largest_step = largest_step.max(peak_memory() - before);
        if peak_memory() - at_start > MOST_GROWTH * largest_step {
            break;
        }
    }
    // The system reclaims the memory much faster.
    mem::forget(kept);
    Ok(())
}

/// Cuts all ties to the client that started this process. Gives the socket, and `/dev/null`.
fn detach() -> io::Result<(UnixListener, OwnedFd)> {
    let names =
        fs::read_dir("/dev/fd")?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let inherited: Vec<RawFd> = names.filter_map(|name| name.parse().ok()).collect();
    // SAFETY: nothing in this process owns a descriptor yet, or handles a signal.
    unsafe {
        libc::setsid();
        libc::signal(libc::SIGTERM, libc::SIG_DFL);
        for number in inherited.into_iter().filter(|&number| number >= LENT_DESCRIPTORS) {
            libc::close(number);
        }
    }
    let listener = fcntl_dupfd_cloexec(io::stdin(), LENT_DESCRIPTORS)?;
    let null = File::options().read(true).write(true).open("/dev/null");
    let null = fcntl_dupfd_cloexec(null?, LENT_DESCRIPTORS)?;
    // SAFETY: both of this process's own descriptors are above the lent ones.
    unsafe { invocation::leave(null.as_fd()) }?;
    Ok((listener.into(), null))
}

fn has_client(listener: &UnixListener) -> bool {
    let mut wanted = libc::pollfd { fd: listener.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: the list has the one entry that it is said to have.
    unsafe { libc::poll(&mut wanted, 1, LONGEST_IDLE.as_millis() as i32) > 0 }
}

/// A signal reaches only the client. If that ends, the server ends as by a signal of its own, which
/// stops its tools and removes its temporary files.
fn while_client_waits(client: &UnixStream, command: impl FnOnce() -> u8) -> u8 {
    let has_finished = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            _ = (&mut &*client).read_to_end(&mut Vec::new());
            if !has_finished.load(Ordering::SeqCst) {
                // SAFETY: the call has no preconditions.
                unsafe { libc::raise(libc::SIGTERM) };
            }
        });
        let status = command();
        has_finished.store(true, Ordering::SeqCst);
        _ = client.shutdown(Shutdown::Read);
        status
    })
}

fn run(invocation: Invocation, kept: &mut Kept) -> u8 {
    let outcome = panics::contain(AssertUnwindSafe(|| {
        // A panic may leave it half updated, and then drops it.
        let mut in_use = mem::take(kept);
        let command = arguments::parse(invocation.words);
        let outcome = command.and_then(|command| commands::run(command, Some(&mut in_use)));
        *kept = in_use;
        outcome
    }));
    _ = io::stdout().flush();
    interruption::halt_if_interrupted();
    outcome.map_or_else(|error| diagnostic::report(&error), |()| 0)
}

/// In a unit that depends on the system.
fn peak_memory() -> i64 {
    // SAFETY: all zeroes is a valid `rusage`, which the call fills.
    unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss as _
    }
}
