//! The size report as a table and as a page, and the sentences that both have.

pub(crate) mod page;
pub(crate) mod table;
mod treemap;

use indicatif::HumanCount;
use pareir::unstable::SizeReport;

const ESTIMATES: &str =
    "All sizes are estimates, in bytes of code and unwind tables. Data is not counted.";

fn headline(report: &SizeReport) -> String {
    let total = report.total();
    let before = HumanCount(total.before);
    let after = HumanCount(total.after);
    let percent = 100.0 * total.saved_share();
    format!("-Oz would take about {before} bytes to {after}, and save {percent:.1}%.")
}

fn call_depth(report: &SizeReport) -> String {
    let SizeReport { added_frames, depth_before, depth_after, .. } = report;
    format!(
        "Frames added to any one call: at most {added_frames}. Frames in the longest chain of \
         direct calls: {depth_before} before and {depth_after} after, with each recursive cycle \
         counted as one."
    )
}
