//! The estimate for a module, as a page.

use indicatif::HumanCount;
use maud::{Markup, html};
use pareir::unstable::{FunctionSize, SizeReport, SourcePlace};
use pareir_image::report::{Kind, Sizes, SymbolRow};

use super::{ESTIMATES, call_depth, headline};
use crate::ui::page::{self, Area};

const MOST_ROWS: usize = 50;

pub(crate) fn render(report: &SizeReport) -> Markup {
    let row = |function: &FunctionSize| SymbolRow {
        name: function.name.clone(),
        group: function.group.clone(),
        kind: Kind::Code,
        bytes: Sizes { before: Some(function.before), after: function.after },
        kept_by: None,
    };
    let symbols = Vec::from_iter(report.functions.iter().map(row));
    page::render(
        &report.module,
        html! {
            p.headline { (headline(report)) }
            p.note { (ESTIMATES) " " (call_depth(report)) }
            (page::explorer(&symbols, Area::Before))
            div.columns {
                (regions(report))
                div { (functions(report)) (misses(report)) }
            }
        },
    )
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
