//! The tables of linked sizes.

use super::TYPICAL_PROGRAMS;
use super::figures::Sizes;
use crate::bench::report::time;
use crate::corpus::Module;
use crate::table::{self, change, geometric_mean, percent};

/// What is known of one build of a program.
pub(super) struct Figures {
    pub(super) sizes: Sizes,
    pub(super) instructions: Option<u64>,
    /// The link's wall time.
    pub(super) seconds: Option<f64>,
}

impl From<Sizes> for Figures {
    fn from(sizes: Sizes) -> Figures {
        Figures { sizes, instructions: None, seconds: None }
    }
}

pub(super) struct Row {
    pub(super) name: String,
    pub(super) stock: Figures,
    pub(super) ours: Figures,
}

pub(super) struct GccRow {
    pub(super) name: &'static str,
    pub(super) gcc: Sizes,
    pub(super) ours: Sizes,
}

/// Picks one figure of a build, if the build has it.
type Figure = fn(&Figures) -> Option<u64>;

const CODE_AND_DATA: Figure = |figures| Some(figures.sizes.code_and_data);
const UNWIND_TABLES: Figure = |figures| figures.sizes.unwind_tables;
const GZIP: Figure = |figures| figures.sizes.gzip;
const BROTLI: Figure = |figures| figures.sizes.brotli;
const INSTRUCTIONS: Figure = |figures| figures.instructions;

const NOT_COUNTED: &str = "not counted";

/// A column that a table has only if some row can fill it.
struct Column {
    heading: &'static str,
    cell: fn(&Row) -> Option<String>,
}

const OPTIONAL_COLUMNS: [Column; 4] = [
    Column { heading: "Unwind tables", cell: |row| row.before_and_after(UNWIND_TABLES) },
    Column { heading: "gzip -9", cell: |row| row.with_change(GZIP) },
    Column { heading: "brotli", cell: |row| row.with_change(BROTLI) },
    Column { heading: "Link time", cell: Row::times },
];

impl Row {
    /// The stock build's figure, then pareir's.
    fn both(&self, figure: Figure) -> Option<(u64, u64)> {
        figure(&self.stock).zip(figure(&self.ours))
    }

    fn before_and_after(&self, figure: Figure) -> Option<String> {
        self.both(figure).map(|(stock, ours)| format!("{stock} → {ours}"))
    }

    fn with_change(&self, figure: Figure) -> Option<String> {
        self.both(figure).map(|(stock, ours)| format!("{stock} → {ours} ({})", change(stock, ours)))
    }

    fn times(&self) -> Option<String> {
        Some(format!("{} → {}", time(self.stock.seconds?), time(self.ours.seconds?)))
    }
}

/// A table for each target, and one of their means. The rows of a target are next to each other.
pub(super) fn print_corpus(programs: &[(Module, Row)]) {
    let mut means = Vec::new();
    for group in programs.chunk_by(|(left, _), (right, _)| left.target == right.target) {
        let target = group[0].0.target.name();
        let rows: Vec<_> = group.iter().map(|(_, row)| row).collect();
        print_rows(target, &rows);

        let is_typical = |row: &&Row| TYPICAL_PROGRAMS.contains(&row.name.as_str());
        let typical: Vec<_> = rows.into_iter().filter(is_typical).collect();
        if !typical.is_empty() {
            means.push(mean_cells(target, &typical));
        }
    }
    if !means.is_empty() {
        table::heading(
            "Change against the stock build: the geometric mean, and in brackets the range.",
            &["Target", "Programs", "Code and data", "Instructions", "gzip -9", "brotli"],
        );
        means.iter().for_each(|cells| table::row(cells));
    }
}

pub(super) fn print_projects(rows: &[Row], gcc_rows: &[GccRow]) {
    print_rows("Real projects", &rows.iter().collect::<Vec<_>>());
    if gcc_rows.is_empty() {
        return;
    }
    table::heading(
        "Bytes of code and data in the firmware, beside GCC's with the same libraries.",
        &["Project", "`gcc -Os -flto`", "pareir", "Change"],
    );
    for GccRow { name, gcc, ours } in gcc_rows {
        let gcc = gcc.code_and_data;
        let ours = ours.code_and_data;
        table::row(&[name.to_string(), gcc.to_string(), ours.to_string(), change(gcc, ours)]);
    }
}

fn print_rows(subject: &str, rows: &[&Row]) {
    let is_filled = |column: &&Column| rows.iter().any(|row| (column.cell)(row).is_some());
    let columns: Vec<_> = OPTIONAL_COLUMNS.iter().filter(is_filled).collect();
    let mut headings = vec!["Program", "Stock", "pareir", "Change", "Instructions"];
    headings.extend(columns.iter().map(|column| column.heading));
    let title = "bytes of code and data. An arrow leads from the stock build to pareir's";
    table::heading(&format!("{subject}: {title}."), &headings);

    for row in rows {
        let stock = row.stock.sizes.code_and_data;
        let ours = row.ours.sizes.code_and_data;
        let mut cells = vec![row.name.clone(), stock.to_string(), ours.to_string()];
        cells.push(change(stock, ours));
        cells.push(row.with_change(INSTRUCTIONS).unwrap_or(NOT_COUNTED.to_owned()));
        cells.extend(columns.iter().map(|column| (column.cell)(row).unwrap_or_default()));
        table::row(&cells);
    }
}

fn mean_cells(target: &str, rows: &[&Row]) -> Vec<String> {
    let names: Vec<_> = rows.iter().map(|row| row.name.as_str()).collect();
    vec![
        target.to_owned(),
        names.join(", "),
        mean_and_range(rows, CODE_AND_DATA).unwrap_or_default(),
        mean_and_range(rows, INSTRUCTIONS).unwrap_or(NOT_COUNTED.to_owned()),
        mean_and_range(rows, GZIP).unwrap_or_default(),
        mean_and_range(rows, BROTLI).unwrap_or_default(),
    ]
}

/// `None` unless every row has the figure.
fn mean_and_range(rows: &[&Row], figure: Figure) -> Option<String> {
    let ratio = |row: &&Row| row.both(figure).map(|(stock, ours)| ours as f64 / stock as f64);
    let mut ratios: Vec<_> = rows.iter().map(ratio).collect::<Option<_>>()?;
    ratios.sort_by(f64::total_cmp);
    let mean = percent(geometric_mean(&ratios));
    Some(format!("{mean} ({} to {})", percent(*ratios.first()?), percent(*ratios.last()?)))
}

#[cfg(test)]
mod tests {
    use super::{CODE_AND_DATA, Figures, INSTRUCTIONS, Row, Sizes, mean_and_range};

    fn row(stock: u64, ours: u64) -> Row {
        let figures = |code_and_data| Figures::from(Sizes { code_and_data, ..Sizes::default() });
        Row { name: String::new(), stock: figures(stock), ours: figures(ours) }
    }

    #[test]
    fn the_mean_is_geometric_and_needs_every_figure() {
        let rows = [&row(100, 128), &row(100, 50)];
        assert_eq!(mean_and_range(&rows, CODE_AND_DATA).unwrap(), "-20.00% (-50.00% to +28.00%)");
        assert_eq!(mean_and_range(&rows, INSTRUCTIONS), None);
    }
}
