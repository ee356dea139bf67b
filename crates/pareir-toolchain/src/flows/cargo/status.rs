//! Takes a line from a wrapper of rustc to the user's terminal.
//!
//! Cargo would show a wrapper's standard error too. But it keeps that, and shows it again in each
//! later build, even a quiet one. So the line goes through a folder that the subcommand watches.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io, process, thread};

const INTERVAL: Duration = Duration::from_millis(10);

/// A wrapper stops waiting after this long, since the subcommand may be gone.
const PATIENCE: Duration = Duration::from_secs(1);

const READY_EXTENSION: &str = "line";

/// Returns when `line` is shown, so that it comes before Cargo's next one.
pub(super) fn post(folder: &Path, line: &str) -> io::Result<()> {
    let draft = folder.join(process::id().to_string());
    let ready = draft.with_extension(READY_EXTENSION);
    fs::File::create(&draft)?.write_all(line.as_bytes())?;
    fs::rename(draft, &ready)?;
    let start = Instant::now();
    while ready.exists() && start.elapsed() < PATIENCE {
        thread::sleep(INTERVAL / 4);
    }
    Ok(())
}

/// Runs `work`, and meanwhile gives `show` each line that is posted in `folder`.
pub(super) fn relay<T>(folder: &Path, show: impl Fn(&str) + Sync, work: impl FnOnce() -> T) -> T {
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                show_posted(folder, &show);
                thread::sleep(INTERVAL);
            }
        });
        let result = work();
        is_done.store(true, Ordering::Relaxed);
        result
    })
}

fn show_posted(folder: &Path, show: &impl Fn(&str)) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.extension().is_some_and(|extension| extension == READY_EXTENSION)
            && let Ok(line) = fs::read_to_string(&path)
        {
            show(&line);
            _ = fs::remove_file(path);
        }
    }
}
