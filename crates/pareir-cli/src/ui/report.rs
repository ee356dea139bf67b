//! The report on a linked program as text and as a page, and the sentences that both have.

pub(crate) mod diff;
pub(crate) mod page;
pub(crate) mod table;

use indicatif::HumanCount;
use pareir_image::report::{
    EntryKind, GapReason, PathStep, Region, Report, Sizes, Stack, StackEntry,
};

fn headline(report: &Report) -> String {
    let after = HumanCount(report.bytes.after);
    let Some((before, saved)) = report.bytes.before.zip(report.bytes.saved()) else {
        return format!("{after} bytes.");
    };
    let percent = 100.0 * saved as f64 / before.max(1) as f64;
    format!(
        "{after} bytes, from {} without pareir's passes: {percent:.1}% saved.",
        HumanCount(before)
    )
}

fn stack_headline(report: &Report, stack: &Stack) -> String {
    let before =
        report.stack.before.as_ref().map(|before| format!(", from {}", HumanCount(before.bytes)));
    let bytes = format!("{} bytes{}", HumanCount(stack.bytes), before.unwrap_or_default());
    let has_handlers = stack.entries.iter().any(|entry| entry.kind == EntryKind::Handler);
    let nesting = if has_handlers { ", if all handlers nest" } else { "" };
    let doubt = if stack.is_complete { "" } else { " That bound is incomplete." };
    format!("Stack: at most {bytes}{nesting}.{doubt}")
}

/// The bound that the same entry point had without pareir's passes.
fn bytes_before(report: &Report, entry: &StackEntry) -> Option<u64> {
    let entries = &report.stack.before.as_ref()?.entries;
    Some(entries.iter().find(|earlier| earlier.function == entry.function)?.bytes)
}

fn step(step: &PathStep) -> String {
    let way = if step.is_indirect { ", through a pointer" } else { "" };
    format!("{}{way}", step.function)
}

/// Each reason why `stack` is incomplete, with the functions that it holds for.
pub(crate) fn gaps(stack: &Stack) -> impl Iterator<Item = (&'static str, Vec<&str>)> {
    stack.gaps.chunk_by(|a, b| a.reason == b.reason).map(|gaps| {
        let reason = match gaps[0].reason {
            GapReason::IndirectCall => {
                "Calls through a pointer, taken to reach any function of its type"
            }
            GapReason::Recursion => "May recurse, and is counted once",
            GapReason::DynamicAllocation => "Allocates a size that is not fixed",
            GapReason::UnknownFrame => "Its frame is not known",
        };
        (reason, gaps.iter().map(|gap| gap.function.as_str()).collect())
    })
}

fn share_used(region: &Region) -> String {
    format!("{:.1}%", 100.0 * region.bytes.after as f64 / region.capacity.max(1) as f64)
}

fn or_dash(bytes: Option<impl ToString>) -> String {
    bytes.map_or("-".to_owned(), |bytes| bytes.to_string())
}

/// What of a group takes room in flash.
fn code_and_data(code: Sizes, data: Sizes) -> Sizes {
    Sizes {
        before: code.before.zip(data.before).map(|(code, data)| code + data),
        after: code.after + data.after,
    }
}
