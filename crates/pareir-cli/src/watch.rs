//! `pareir watch`: optimizes again whenever the input changes.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, bail};
use pareir::{Session, Stats};

use crate::arguments::Opt;
use crate::diagnostic::{self, BadUsage};
use crate::progress::ProgressLine;
use crate::{commands, input};

/// A file is read once it has stayed the same for this long.
const INTERVAL: Duration = Duration::from_millis(100);
const MOST_NAMES: usize = 5;

pub(crate) fn run(arguments: &Opt) -> Result<()> {
    let (input, output) = (&arguments.source.input, &arguments.destination.output);
    let is_same_file =
        fs::canonicalize(input).is_ok_and(|it| fs::canonicalize(output).ok() == Some(it));
    if arguments.uses_standard_streams() || is_same_file {
        bail!(BadUsage("watch needs an input file, and another file as -o"));
    }
    commands::refuse_trace(arguments)?;
    commands::pipeline(arguments)?;
    let mut session = Session::with_threads(arguments.source.thread_count())?;
    let (mut seen, mut handled) = (None, None);
    eprintln!("watching {}", input.display());
    loop {
        let now = version(input);
        if now.is_some() && now == seen && now != handled {
            handled = now;
            let start = Instant::now();
            let loaded = input::load_copy(&mut session, input);
            match loaded
                .and_then(|()| commands::optimize(&mut session, arguments, ProgressLine::hidden()))
            {
                Ok(stats) => eprintln!(
                    "wrote {} in {:.0?}: {}",
                    output.display(),
                    start.elapsed(),
                    summary(&stats)
                ),
                Err(error) => _ = diagnostic::report(&error),
            }
        }
        seen = now;
        sleep(INTERVAL);
    }
}

/// `None` while the file is missing or empty, as it is when a compiler starts to write it.
fn version(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = fs::metadata(path).ok().filter(|it| it.len() > 0)?;
    Some((metadata.len(), metadata.modified().ok()?))
}

fn summary(stats: &Stats) -> String {
    let count = stats.functions_recomputed();
    let mut text = format!("recomputed {count} of {} functions", stats.functions_total());
    let functions = stats.queries_by_function();
    if (1..=MOST_NAMES).contains(&functions.len()) {
        let names = functions.into_keys().map(|it| format!("@{}", it.escape_debug()));
        text += &format!(" ({})", Vec::from_iter(names).join(", "));
    }
    text
}
