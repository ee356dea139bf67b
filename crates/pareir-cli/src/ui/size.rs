//! The size report as a table and as a page, and the sentences that both have.

pub(crate) mod page;
pub(crate) mod table;

use indicatif::HumanCount;
use pareir::unstable::SizeReport;

const ESTIMATES: &str =
    "All sizes are estimates, in bytes of code and unwind tables. Data is not counted.";

fn headline(report: &SizeReport) -> String {
    let total = report.total();
    let before = HumanCount(total.before);
    let after = HumanCount(total.after);
    let percent = 100.0 * total.saved_share();
    let estimate =
        format!("-Oz would take about {before} bytes to {after}, and save {percent:.1}%.");
    match report.doubt {
        None => estimate,
        Some(reason) => format!(
            "{estimate}\nThat saving cannot be trusted to within a quarter: {reason}. \
             `pareir link --report` gives real bytes."
        ),
    }
}

fn call_depth(report: &SizeReport) -> String {
    let SizeReport { added_frames, depth_before, depth_after, .. } = report;
    format!(
        "Frames added to any one call: at most {added_frames}. Frames in the longest chain of \
         direct calls: {depth_before} before and {depth_after} after, with each recursive cycle \
         counted as one."
    )
}
