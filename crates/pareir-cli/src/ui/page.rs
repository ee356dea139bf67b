//! A page that is one file and fetches nothing. Maud escapes all that it is given, and the scripts
//! only ever set the text of an element.

use indexmap::IndexSet;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use pareir_image::report::{KeptBy, SymbolRow};
use serde_json::{Value, json};

const STYLE: &str = include_str!("page/page.css");
const SCRIPTS: [&str; 3] = [
    include_str!("page/tables.js"),
    include_str!("page/treemap.js"),
    include_str!("page/explorer.js"),
];
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// Which size a box of the treemap stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Area {
    Before,
    After,
}

pub(super) fn render(subject: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "Size of " (subject) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { (subject) }
                (content)
                script type="module" { @for script in SCRIPTS { (PreEscaped(script)) } }
            }
        }
    }
}

/// The search box, the treemap and the table of symbols. The script draws only what is in view.
pub(super) fn explorer(symbols: &[SymbolRow], area: Area) -> Markup {
    let mut groups = IndexSet::<&str>::new();
    let rows = Vec::from_iter(symbols.iter().map(|symbol| {
        let kept_by = symbol.kept_by.as_ref().map_or(Value::Null, |cause| match cause {
            KeptBy::Symbol(position) => json!(position),
            KeptBy::Root(reason) => json!(reason),
        });
        let (group, _) = groups.insert_full(&symbol.group);
        json!([symbol.name, group, symbol.kind, symbol.bytes.before, symbol.bytes.after, kept_by])
    }));
    let area = if area == Area::Before { "before" } else { "after" };
    let data = json!({ "area": area, "groups": Vec::from_iter(groups), "symbols": rows });
    html! {
        section #explorer {
            div #data hidden { (data) }
            noscript { p.note { "The treemap and the table of symbols need JavaScript." } }
            div.controls {
                input #search type="search" placeholder="Search symbols, crates and files" aria-label="Search";
                select #kinds aria-label="What to show" {
                    option value="code constant data" { "Code and data" }
                    option value="code" { "Code" }
                    option value="constant data" { "Data" }
                    option value="data bss" { "Variables" }
                }
                button #zoom-out hidden { "Show all" }
                span #summary .note {}
            }
            div #treemap .treemap {}
            p.legend {
                "The area is the size " (area) ". Click to zoom in. Saved: "
                @for (shade, label) in ["nothing", "under 5%", "5 to 20%", "20 to 50%", "more"].iter().enumerate() {
                    span class={ "shade" (shade) } { (label) }
                }
            }
            p #why aria-live="polite" {}
            div.scrolling {
                table #symbols {
                    thead { tr {
                        th.number data-key="after" { "After" }
                        th.number data-key="before" { "Before" }
                        th.number data-key="saved" { "Saved" }
                        th data-key="kind" { "Kind" }
                        th data-key="group" { "Crate or file" }
                        th data-key="name" { "Symbol" }
                    } }
                    tbody {}
                }
                button #more { "Show more" }
            }
        }
    }
}
