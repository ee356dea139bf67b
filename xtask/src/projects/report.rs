//! The tables of results. Each cell has pareir's figure, the plain build's, and their ratio.

use super::build::Time;
use super::trial::Outcome;
use crate::bench::report::time;
use crate::table;

const NOT_MEASURED: &str = "-";

pub(super) struct Row {
    pub(super) name: &'static str,
    pub(super) plain: Outcome,
    pub(super) ours: Outcome,
}

pub(super) fn print(rows: &[Row]) {
    table::heading(
        "With pareir / without it",
        &["Project", "Bytes", "Tests passed", "Cold", "Cold, CPU", "Rebuild", "Rebuild, CPU"],
    );
    for Row { name, plain, ours } in rows {
        let mut cells = vec![name.to_string(), sizes(ours, plain), test_counts(ours, plain)];
        cells.extend(times(Some(ours.cold), Some(plain.cold)));
        cells.extend(times(ours.rebuild, plain.rebuild));
        table::row(&cells);
    }
}

fn sizes(ours: &Outcome, plain: &Outcome) -> String {
    format!("{} / {} = {:.3}", ours.size, plain.size, ours.size as f64 / plain.size as f64)
}

fn test_counts(ours: &Outcome, plain: &Outcome) -> String {
    match (&ours.passed_tests, &plain.passed_tests) {
        (Some(ours), Some(plain)) => format!("{} / {}", ours.len(), plain.len()),
        _ => NOT_MEASURED.to_owned(),
    }
}

/// The wall time, then the processor time.
fn times(ours: Option<Time>, plain: Option<Time>) -> [String; 2] {
    let (Some(ours), Some(plain)) = (ours, plain) else {
        return [NOT_MEASURED; 2].map(str::to_owned);
    };
    let cell = |ours, plain| format!("{} / {} = {:.2}", time(ours), time(plain), ours / plain);
    [cell(ours.seconds, plain.seconds), cell(ours.cpu_seconds, plain.cpu_seconds)]
}
