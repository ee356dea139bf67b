//! `pareir watch`: optimizes again whenever the input changes.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use pareir::unstable::expect_reloads;
use pareir::{Session, Stats};

use super::opt;
use super::trace::refuse_trace;
use crate::arguments::Opt;
use crate::files::input;
use crate::files::version::FileVersion;
use crate::ui::diagnostic::{self, BadUsage};
use crate::ui::progress::ProgressLine;

/// A file is read once it has stayed the same for this long.
const INTERVAL: Duration = Duration::from_millis(100);
/// A summary names the recomputed functions if there are no more than this.
const MOST_NAMES: usize = 5;

pub(super) fn run(arguments: &Opt) -> Result<()> {
    let input = &arguments.input;
    if arguments.uses_standard_streams() || is_same_file(input, &arguments.destination.output) {
        bail!(BadUsage("watch needs an input file, and another file as -o"));
    }
    refuse_trace(arguments.trace.as_deref())?;
    opt::pipeline(arguments)?;
    let mut session = Session::with_threads(arguments.options.thread_count())?;
    expect_reloads(&mut session);
    let mut previous = None;
    let mut handled = None;
    eprintln!("watching {}", input.display());
    loop {
        let current = version(input);
        let has_settled = current.is_some() && current == previous;
        if has_settled && current != handled {
            handled = current;
            if let Err(error) = optimize_again(&mut session, arguments) {
                diagnostic::report(&error);
            }
        }
        previous = current;
        sleep(INTERVAL);
    }
}

fn optimize_again(session: &mut Session, arguments: &Opt) -> Result<()> {
    let start = Instant::now();
    input::load_copy(session, &arguments.input)?;
    let stats = opt::optimize(session, arguments, ProgressLine::hidden())?;
    let output = arguments.destination.output.display();
    eprintln!("wrote {output} in {:.0?}: {}", start.elapsed(), summary(&stats));
    Ok(())
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    fs::canonicalize(first).is_ok_and(|first| fs::canonicalize(second).ok() == Some(first))
}

/// `None` while the file is missing or empty, as it is when a compiler starts to write it.
fn version(path: &Path) -> Option<FileVersion> {
    let metadata = fs::metadata(path).ok().filter(|metadata| metadata.len() > 0)?;
    FileVersion::of(&metadata).ok()
}

fn summary(stats: &Stats) -> String {
    let count = stats.functions_recomputed();
    let mut text = format!("recomputed {count} of {} functions", stats.functions_total());
    let functions = stats.queries_by_function();
    if (1..=MOST_NAMES).contains(&functions.len()) {
        let names = functions.into_keys().map(|name| format!("@{}", name.escape_debug()));
        text += &format!(" ({})", Vec::from_iter(names).join(", "));
    }
    text
}
