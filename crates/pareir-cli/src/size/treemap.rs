//! A box for each function, with an area in proportion to its size.

use std::cmp::Reverse;

use indicatif::HumanCount;
use maud::{Markup, html};
use streemap::Rect;

use super::report::Function;

/// The rest would be a few pixels each, and share one box.
const MOST_BOXES: usize = 500;
/// In the proportions that the style sheet gives the map.
const WHOLE: Rect<f64> = Rect { x: 0.0, y: 0.0, w: 1200.0, h: 500.0 };
/// The least share that a function of each colour saves, but for the first.
const SHADES: [(f64, &str); 4] =
    [(0.001, "under 5%"), (0.05, "5 to 20%"), (0.2, "20 to 50%"), (0.5, "more")];

pub(super) fn render(functions: &[Function]) -> Markup {
    let mut functions = Vec::from_iter(functions.iter().filter(|it| it.before > 0));
    functions.sort_by_key(|function| Reverse(function.before));
    let small = functions.split_off(functions.len().min(MOST_BOXES));
    let rest = Function {
        name: format!("{} smaller functions", HumanCount(small.len() as u64)),
        before: small.iter().map(|it| it.before).sum(),
        after: small.iter().map(|it| it.after).sum(),
    };
    if !small.is_empty() {
        // Out of order, it would squeeze its neighbours into slivers.
        functions.insert(functions.partition_point(|it| it.before >= rest.before), &rest);
    }
    let mut boxes = Vec::from_iter(functions.into_iter().map(|function| (function, WHOLE)));
    streemap::squarify(WHOLE, &mut boxes, |it| it.0.before as f64, |it, place| it.1 = place);
    html! {
        p.legend {
            "The area is the size before. Saved: "
            span.shade0 { "nothing" }
            @for (shade, (_, label)) in (1..).zip(SHADES) { span class={ "shade" (shade) } { (label) } }
        }
        div.treemap { @for (function, place) in boxes { (tile(function, place)) } }
    }
}

fn tile(function: &Function, Rect { x, y, w, h }: Rect<f64>) -> Markup {
    let shade = SHADES.iter().filter(|(least, _)| function.saved_share() >= *least).count();
    let [left, width] = [x, w].map(|it| 100.0 * it / WHOLE.w);
    let [top, height] = [y, h].map(|it| 100.0 * it / WHOLE.h);
    let style = format!("left:{left:.3}%;top:{top:.3}%;width:{width:.3}%;height:{height:.3}%");
    let sizes = format!("{} \u{2192} {}", HumanCount(function.before), HumanCount(function.after));
    html! {
        div class={ "shade" (shade) } style=(style) title={ (function.name) "\nabout " (sizes) " bytes" } {
            @if w >= 40.0 && h >= 18.0 { b { (function.name) } }
            @if w >= 80.0 && h >= 34.0 { p { (sizes) } }
        }
    }
}
