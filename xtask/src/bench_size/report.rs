//! The tables, in Markdown so that they can go into the docs as they are.

use super::{Measure, Peer, Row};
use crate::corpus::Target;

/// The table of `measure`, whose figures are at `index` in each row.
pub(super) fn table(target: Target, measure: Measure, index: usize, rows: &[Row]) -> String {
    let title = match measure {
        Measure::Object => "bytes of the object",
        Measure::Linked => "bytes once linked",
        Measure::WasmOpt => "bytes after `wasm-opt -Oz`",
        Measure::Instructions => "instructions executed",
    };
    let mut table = format!("\n{}, {title}\n\n", target.name());
    table += &line("Program", ["Input", "LLVM", "Change", "pareir", "Change"]);
    table += &line("---", ["--:"; 5]);

    let mut llvm_ratios = Vec::new();
    let mut our_ratios = Vec::new();
    for row in rows {
        let input = row.input[index];
        let ours = row.ours[index];
        let ratio = |figure: u64| figure as f64 / input as f64;
        let [llvm, llvm_change] = match &row.llvm {
            Peer::Measured(figures) => {
                llvm_ratios.push(ratio(figures[index]));
                [figures[index].to_string(), change(ratio(figures[index]))]
            }
            // A user would go on with the input.
            Peer::WritesInvalidIr => {
                llvm_ratios.push(1.0);
                ["invalid IR".to_owned(), change(1.0)]
            }
            Peer::LeftOut => ["-", "-"].map(str::to_owned),
        };
        our_ratios.push(ratio(ours));
        let cells = [input.to_string(), llvm, llvm_change, ours.to_string(), change(ratio(ours))];
        table += &line(row.program, cells.each_ref().map(String::as_str));
    }
    table
        + &line(
            "Geometric mean",
            ["", "", &mean_change(&llvm_ratios), "", &mean_change(&our_ratios)],
        )
}

fn line(name: &str, [input, llvm, llvm_change, ours, our_change]: [&str; 5]) -> String {
    format!(
        "| {name:<14} | {input:>11} | {llvm:>11} | {llvm_change:>7} | {ours:>11} | {our_change:>7} |\n"
    )
}

fn mean_change(ratios: &[f64]) -> String {
    if ratios.is_empty() {
        return "-".to_owned();
    }
    change(ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64))
}

fn change(ratio: f64) -> String {
    format!("{:+.2}%", 100.0 * (ratio - 1.0))
}

#[cfg(test)]
mod tests {
    use super::{Measure, Peer, Row, Target, line, table};

    #[test]
    fn the_mean_is_geometric_and_counts_invalid_output_as_unchanged() {
        let rows = [
            Row { program: "a", input: vec![100], llvm: Peer::Measured(vec![81]), ours: vec![50] },
            Row { program: "b", input: vec![100], llvm: Peer::WritesInvalidIr, ours: vec![128] },
        ];
        let table = table(Target::X86_64, Measure::Object, 0, &rows);
        assert!(table.contains("invalid IR"));
        assert!(table.ends_with(&line("Geometric mean", ["", "", "-10.00%", "", "-20.00%"])));
    }
}
