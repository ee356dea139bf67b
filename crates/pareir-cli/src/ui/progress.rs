//! The progress bar.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use pareir::{Phase, Progress, Session};

/// One line of standard error, if that is a terminal. Dropping it leaves no trace.
pub(crate) struct ProgressLine {
    bar: ProgressBar,
}

impl ProgressLine {
    pub(crate) fn hidden() -> Self {
        Self { bar: ProgressBar::hidden() }
    }

    pub(crate) fn follow(session: &mut Session) -> Self {
        if !io::stderr().is_terminal() {
            return Self::hidden();
        }
        let bar = ProgressBar::no_length().with_style(style(SPINNER));
        bar.enable_steady_tick(Duration::from_millis(100));
        let shown = bar.clone();
        session.on_progress(move |progress| draw(&shown, progress));
        Self { bar }
    }

    pub(crate) fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.clear();
    }
}

pub(super) const SPINNER: &str = "{spinner:.cyan} {msg}";
pub(super) const BAR: &str = "{spinner:.cyan} {msg} {wide_bar:.cyan/dim} {percent:>3}%";

pub(super) fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is well formed")
}

fn draw(bar: &ProgressBar, Progress { phase, done, total, .. }: Progress) {
    if bar.is_finished() {
        return;
    }
    if total == 0 {
        bar.set_style(style(SPINNER));
        bar.set_message(match phase {
            Phase::Read => "Reading",
            Phase::Optimize => "Optimizing",
            Phase::Write => "Writing",
            _ => phase.name(),
        });
        return;
    }
    if bar.length() != Some(total) {
        bar.set_length(total);
        bar.set_style(style(BAR));
    }
    bar.set_position(done.max(bar.position()));
}
