//! A box for each function, with an area in proportion to its size.

use std::cmp::Reverse;

use indicatif::HumanCount;
use maud::{Markup, html};
use pareir::unstable::FunctionSize;
use streemap::Rect;

/// The functions beyond this many would be a few pixels each, so they share one box.
const MOST_BOXES: usize = 500;
/// The whole map, in the proportions that the style sheet gives it.
const WHOLE: Rect<f64> = Rect { x: 0.0, y: 0.0, w: 1200.0, h: 500.0 };
/// For each shade, the least share that its functions save, and its label in the legend. Functions
/// that save less than all of these get shade 0.
const SHADES: [(f64, &str); 4] =
    [(0.001, "under 5%"), (0.05, "5 to 20%"), (0.2, "20 to 50%"), (0.5, "more")];

/// A function's box.
struct Tile<'a> {
    function: &'a FunctionSize,
    area: Rect<f64>,
}

pub(super) fn render(functions: &[FunctionSize]) -> Markup {
    let mut functions = Vec::from_iter(functions.iter().filter(|function| function.before > 0));
    functions.sort_by_key(|function| Reverse(function.before));
    let small = functions.split_off(functions.len().min(MOST_BOXES));
    let rest = FunctionSize {
        name: format!("{} smaller functions", HumanCount(small.len() as u64)),
        before: small.iter().map(|function| function.before).sum(),
        after: small.iter().map(|function| function.after).sum(),
    };
    if !small.is_empty() {
        // A box that is out of order by size would squeeze its neighbours into slivers.
        let position = functions.partition_point(|function| function.before >= rest.before);
        functions.insert(position, &rest);
    }
    let mut tiles =
        Vec::from_iter(functions.into_iter().map(|function| Tile { function, area: WHOLE }));
    streemap::squarify(
        WHOLE,
        &mut tiles,
        |tile| tile.function.before as f64,
        |tile, area| tile.area = area,
    );
    html! {
        p.legend {
            "The area is the size before. Saved: "
            span.shade0 { "nothing" }
            @for (shade, (_, label)) in (1..).zip(SHADES) { span class={ "shade" (shade) } { (label) } }
        }
        div.treemap { @for tile in tiles { (render_tile(tile)) } }
    }
}

fn render_tile(Tile { function, area }: Tile) -> Markup {
    let shade = SHADES.iter().filter(|(least, _)| function.saved_share() >= *least).count();
    let left = 100.0 * area.x / WHOLE.w;
    let top = 100.0 * area.y / WHOLE.h;
    let width = 100.0 * area.w / WHOLE.w;
    let height = 100.0 * area.h / WHOLE.h;
    let fits_name = area.w >= 40.0 && area.h >= 18.0;
    let fits_sizes = area.w >= 80.0 && area.h >= 34.0;
    let style = format!("left:{left:.3}%;top:{top:.3}%;width:{width:.3}%;height:{height:.3}%");
    let sizes = format!("{} \u{2192} {}", HumanCount(function.before), HumanCount(function.after));
    html! {
        div class={ "shade" (shade) } style=(style) title={ (function.name) "\nabout " (sizes) " bytes" } {
            @if fits_name { b { (function.name) } }
            @if fits_sizes { p { (sizes) } }
        }
    }
}
