//! The report as a page.

use indicatif::HumanCount;
use maud::{Markup, html};
use pareir_image::report::{Kind, Report, Sizes, Stack};

use super::{
    bytes_before, code_and_data, gaps, headline, or_dash, share_used, stack_headline, step,
};
use crate::ui::page::{self, Area};

/// A shared library can export thousands of functions. The JSON has all.
const MOST_ENTRY_POINTS: usize = 100;

pub(crate) fn render(report: &Report) -> Markup {
    page::render(
        &report.program,
        html! {
            p.headline {
                (headline(report))
                @for region in &report.regions { " " (region.name) " is " (share_used(region)) " full." }
            }
            @for note in &report.notes { p.note { (note) } }
            (page::explorer(&report.symbols, Area::After))
            div.columns {
                div { (passes(report)) (regions(report)) (sections(report)) }
                div {
                    @if let Some(stack) = &report.stack.after { (self::stack(report, stack)) }
                    (groups(report))
                }
            }
        },
    )
}

fn size_headings() -> Markup {
    html! { th.number { "After" } th.number { "Before" } th.number { "Saved" } }
}

fn size_cells(bytes: Sizes) -> Markup {
    html! {
        td.number { (HumanCount(bytes.after)) }
        td.number { (or_dash(bytes.before.map(HumanCount))) }
        td.number { (or_dash(bytes.saved().map(signed))) }
    }
}

fn signed(bytes: i64) -> String {
    format!("{}{}", if bytes < 0 { "-" } else { "" }, HumanCount(bytes.unsigned_abs()))
}

fn passes(report: &Report) -> Markup {
    html! {
        @if !report.passes.is_empty() {
            h2 { "What each pass saved" }
            table #passes {
                tr { th.number { "Saved" } th { "Pass" } }
                @for pass in &report.passes { tr { td.number { (signed(pass.saved)) } td { (pass.name) } } }
            }
        }
    }
}

fn regions(report: &Report) -> Markup {
    html! {
        @if !report.regions.is_empty() {
            h2 { "Memory" }
            table #regions {
                tr { (size_headings()) th.number { "Capacity" } th { "Region" } }
                @for region in &report.regions {
                    tr { (size_cells(region.bytes)) td.number { (HumanCount(region.capacity)) } td { (region.name) } }
                }
            }
        }
    }
}

fn sections(report: &Report) -> Markup {
    html! {
        h2 { "Sections" }
        table #sections {
            tr { (size_headings()) th { "Section" } }
            @for section in &report.sections {
                tr {
                    (size_cells(section.bytes))
                    td { code { (section.name) } @if section.kind == Kind::Bss { " " span.note { "in memory alone" } } }
                }
            }
        }
    }
}

fn groups(report: &Report) -> Markup {
    html! {
        h2 { "Crates and files" }
        table #groups {
            tr { (size_headings()) th.number { "Code" } th.number { "Data" } th.number { "Bss" } th { "Name" } }
            @for group in &report.groups {
                tr {
                    (size_cells(code_and_data(group.code, group.data)))
                    @for bytes in [group.code, group.data, group.bss] { td.number { (HumanCount(bytes.after)) } }
                    td { code { (group.name) } }
                }
            }
        }
    }
}

fn stack(report: &Report, stack: &Stack) -> Markup {
    html! {
        h2 { "Stack" }
        p { (stack_headline(report, stack)) }
        table #stack {
            tr { th.number { "After" } th.number { "Before" } th { "Entry point or handler, and its deepest path" } }
            @for entry in stack.entries.iter().take(MOST_ENTRY_POINTS) {
                tr {
                    td.number { (HumanCount(entry.bytes)) }
                    td.number { (or_dash(bytes_before(report, entry).map(HumanCount))) }
                    td { details {
                        summary { code { (entry.function) } @if !entry.is_complete { " " span.note { "incomplete" } } }
                        ul { @for frame in &entry.path { li { (HumanCount(frame.bytes)) " " code { (step(frame)) } } } }
                    } }
                }
            }
        }
        @for (reason, functions) in gaps(stack) {
            details {
                summary { (reason) " (" (functions.len()) ")" }
                ul { @for function in functions { li { code { (function) } } } }
            }
        }
    }
}
