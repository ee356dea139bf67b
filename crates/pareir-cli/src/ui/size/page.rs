//! The report as one page, with no script and nothing to fetch. Maud escapes all that it is given.

use indicatif::HumanCount;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use pareir::unstable::{SizeReport, SourcePlace};

use super::{ESTIMATES, call_depth, headline, treemap};

const STYLE: &str = include_str!("page.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
const MOST_ROWS: usize = 50;

pub(crate) fn render(report: &SizeReport) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "Size of " (report.module) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { (report.module) }
                p.headline { (headline(report)) }
                p.note { (ESTIMATES) " " (call_depth(report)) }
                (treemap::render(&report.functions))
                div.columns {
                    (regions(report))
                    div { (functions(report)) (misses(report)) }
                }
            }
        }
    }
}

fn functions(report: &SizeReport) -> Markup {
    let shrunk = report.functions.iter().take(MOST_ROWS).filter(|function| function.saved() > 0);
    html! {
        section #functions {
            h2 { "Functions that shrink most" }
            p.note { "New shared functions take " (HumanCount(report.shared_bytes)) " bytes of this back." }
            table {
                tr { th.number { "Saved" } th.number { "Before" } th.number { "After" } th { "Function" } }
                @for function in shrunk {
                    tr {
                        @for bytes in [function.before - function.after, function.before, function.after] {
                            td.number { (HumanCount(bytes)) }
                        }
                        td { code { (function.name) } }
                    }
                }
            }
        }
    }
}

fn regions(report: &SizeReport) -> Markup {
    let mut copies = report.regions.iter().flat_map(|region| &region.copies);
    let has_lines = copies.any(|copy| copy.line.is_some());
    html! {
        section #regions {
            h2 { "Repeated regions" }
            @if report.regions.is_empty() {
                p.note { "None is worth a function." }
            } @else if !has_lines {
                p.note { "Compile with -g to see source lines." }
            }
            @for (rank, region) in report.regions.iter().enumerate() {
                details open[rank == 0] {
                    summary {
                        b { "About " (HumanCount(region.saved)) " bytes saved" }
                        ": " (region.copies.len()) " copies of " (HumanCount(region.bytes)) " bytes, in "
                        code { (region.name) }
                    }
                    ul { @for copy in &region.copies { li { (place(copy)) } } }
                }
            }
        }
    }
}

fn misses(report: &SizeReport) -> Markup {
    html! {
        section #misses {
            h2 { "Best missed chances" }
            @if report.misses.is_empty() {
                p.note { "No repeat was refused." }
            } @else {
                table {
                    tr { th.number { "At most" } th { "Where and why" } }
                    @for miss in report.misses.iter().take(MOST_ROWS) {
                        tr {
                            td.number { (HumanCount(miss.bytes)) }
                            td { (place(&miss.place)) br; (miss.reason) }
                        }
                    }
                }
            }
        }
    }
}

fn place(place: &SourcePlace) -> Markup {
    html! {
        code { (place.function) }
        @if let Some(line) = &place.line { " " span.note { (line) } }
    }
}
