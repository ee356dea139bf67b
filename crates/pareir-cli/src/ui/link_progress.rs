//! The progress bar of a link.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget};
use pareir::unstable::{LinkProgress, SearchStep, Stage};

use super::progress::{BAR, SPINNER, style};

/// A link that is over sooner than this shows nothing.
const QUIET_TIME: Duration = Duration::from_millis(500);

/// One line of standard error, if that is a terminal. Dropping it leaves no trace.
pub(crate) struct LinkProgressLine {
    bar: ProgressBar,
    start: Instant,
}

impl LinkProgressLine {
    pub(crate) fn new() -> Self {
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
        Self { bar, start: Instant::now() }
    }

    /// Prints a line of standard error above the bar.
    pub(crate) fn print(&self, line: &str) {
        self.bar.suspend(|| eprintln!("{line}"));
    }

    pub(crate) fn draw(&self, LinkProgress { stage, search_step, done, total }: LinkProgress) {
        let message = match stage {
            Stage::Resolve => "Resolving",
            Stage::Merge => "Merging",
            Stage::Optimize => "Optimizing",
            Stage::Shrink => "Shrinking",
            Stage::Generate => "Generating code",
            // The linker has messages of its own to print.
            Stage::Link => return self.bar.finish_and_clear(),
        };
        if self.start.elapsed() < QUIET_TIME {
            return;
        }
        self.bar.set_style(style(if total == 0 { SPINNER } else { BAR }));
        self.bar.set_message(match search_step {
            Some(step) => format!("Searching: {}", describe_step(step)),
            None => message.to_owned(),
        });
        self.bar.set_length(total);
        self.bar.set_position(done);
        self.bar.enable_steady_tick(Duration::from_millis(100));
    }
}

pub(crate) fn describe_step(step: SearchStep) -> &'static str {
    match step {
        SearchStep::Inlining => "inlining (1 of 4)",
        SearchStep::Sharing => "shared code (2 of 4)",
        SearchStep::Conventions => "conventions (3 of 4)",
        SearchStep::CodeGeneration => "code generation (4 of 4)",
    }
}

impl Drop for LinkProgressLine {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
