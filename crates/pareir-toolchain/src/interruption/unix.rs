//! Waits for a signal, stops the tools and removes the leftovers.

use std::ffi::c_int;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{fs, io, mem, process, ptr, thread};

use rustc_hash::FxHashSet;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use signal_hook::low_level::emulate_default_handler;
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System};

use super::{IGNORES_KEYBOARD, Leftover, leftovers};

/// How long tools get to remove their own temporary files, before they are killed.
const GRACE: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Another thread may add a file to a folder that is being removed.
const REMOVAL_ATTEMPTS: usize = 10;

pub(super) fn listen() -> io::Result<()> {
    let wanted = [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(wanted)?;
    thread::Builder::new().name("signals".into()).spawn(move || {
        let Some(signal) = signals.forever().find(ends_process) else { return };
        let leftovers = leftovers();
        stop_descendants();
        leftovers.iter().for_each(remove);
        // A shell or `make` stops only if its child was ended by the signal itself.
        _ = emulate_default_handler(signal.si_signo);
    })?;
    Ok(())
}

fn ends_process(signal: &libc::siginfo_t) -> bool {
    // SAFETY: these signals carry their sender, which is zero for the terminal.
    let is_from_keyboard = signal.si_signo == SIGINT && unsafe { signal.si_pid() } == 0;
    !(is_from_keyboard && IGNORES_KEYBOARD.load(Ordering::Relaxed))
}

/// A signal that `nohup` or a shell has us ignore must stay ignored.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Stopping the children would not do: clang's driver and Cargo pass no signal on to theirs. A
/// process group of their own would cut them off from the terminal.
fn stop_descendants() {
    let own = Pid::from_u32(process::id());
    let start = Instant::now();
    let Ok(mut system) = System::new() else { return };
    let mut family = FxHashSet::from_iter([own]);
    let mut asked = FxHashSet::default();
    loop {
        let only_ancestry = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, only_ancestry);
        add_descendants(&system, &mut family);

        let descendants = family.iter().filter(|&&id| id != own);
        let running = descendants
            .filter_map(|&id| system.process(id))
            .filter(|process| process.status() != ProcessStatus::Zombie);
        let running = Vec::from_iter(running);
        if running.is_empty() {
            return;
        }
        if start.elapsed() > GRACE {
            running.iter().for_each(|process| _ = process.kill());
            return;
        }
        for process in running {
            if asked.insert(process.pid()) {
                process.kill_with(Signal::Term);
            }
        }
        thread::sleep(POLL_INTERVAL);
    }
}

/// A member stays in `family` after its parent has ended.
fn add_descendants(system: &System, family: &mut FxHashSet<Pid>) {
    family.retain(|&id| system.process(id).is_some());
    let mut has_grown = true;
    while has_grown {
        has_grown = false;
        for (&id, process) in system.processes() {
            if process.parent().is_some_and(|parent| family.contains(&parent)) {
                has_grown |= family.insert(id);
            }
        }
    }
}

fn remove(leftover: &Leftover) {
    match leftover {
        Leftover::File(path) => crate::command::remove_output(path),
        Leftover::Folder(path) => {
            _ = (0..REMOVAL_ATTEMPTS).any(|_| fs::remove_dir_all(path).is_ok())
        }
    }
}
