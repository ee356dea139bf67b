//! Tables in Markdown, so that they can go into the docs as they are.

pub(crate) fn heading(title: &str, columns: &[&str]) {
    println!("\n{title}\n");
    println!("| {} |", columns.join(" | "));
    println!("|{}", "---|".repeat(columns.len()));
}

pub(crate) fn row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

/// How far `after` is from `before`, such as `-4.20%`.
pub(crate) fn change(before: u64, after: u64) -> String {
    percent(after as f64 / before as f64)
}

/// How far a ratio is from 1.
pub(crate) fn percent(ratio: f64) -> String {
    format!("{:+.2}%", 100.0 * (ratio - 1.0))
}

pub(crate) fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
