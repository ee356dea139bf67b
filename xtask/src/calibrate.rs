//! `cargo xtask calibrate`: the cost model beside what `llc` emits. docs/cost-model.md explains it.

mod machine;
mod probes;
mod programs;

use std::collections::HashMap;
use std::fs;

use anyhow::{Context, Result, ensure};

use self::machine::MACHINES;
use crate::project;

/// Read as text, because nothing from crates/ is built into xtask.
const TABLE: &str = "crates/pareir-analysis/src/cost/table.rs";

/// An entry may be off by this many bytes, or by this share of the measurement if that is more.
const TOLERATED_BYTES: f64 = 1.5;
const TOLERATED_SHARE: f64 = 0.25;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Corpus modules whose estimated size is compared with their real size
    #[arg(default_values = ["zlib.Oz", "lua.Oz"])]
    modules: Vec<String>,
    /// Check the table's entries only, which needs no corpus
    #[arg(long, conflicts_with = "modules")]
    probes_only: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let mut faults = compare_entries()?;
    if !options.probes_only {
        faults.extend(programs::compare(&options.modules)?);
    }
    ensure!(faults.is_empty(), "the cost model disagrees with llc on {}", faults.join(", "));
    Ok(())
}

/// Prints the table beside the measurements, and returns the entries that are too far off.
fn compare_entries() -> Result<Vec<String>> {
    let source = fs::read_to_string(project::root().join(TABLE))?;
    let rows = table_rows(&source);
    let probes = probes::all();
    let columns = MACHINES.iter().map(|machine| machine.measure(&probes));
    let columns = columns.collect::<Result<Vec<_>>>()?;

    let heading: String =
        MACHINES.iter().map(|machine| format!("{:>13}", machine.target.name())).collect();
    println!("{:22}{heading}", "table / measured");
    let mut faults = Vec::new();
    for (index, (entry, _)) in probes.iter().enumerate() {
        let row = rows.get(entry).with_context(|| format!("{TABLE} has no row `{entry}`"))?;
        print!("{entry:22}");
        for ((machine, column), &listed) in MACHINES.iter().zip(&columns).zip(row) {
            let measured = column[index];
            let agrees = agrees(listed, measured);
            print!("{listed:>5} /{measured:>5.1}{}", if agrees { ' ' } else { '!' });
            faults.extend((!agrees).then(|| format!("{entry} for {}", machine.target.name())));
        }
        println!();
    }
    Ok(faults)
}

/// The lines of the form `entry: [1, 2, 3],`.
fn table_rows(source: &str) -> HashMap<&str, Vec<u32>> {
    let rows = source.lines().filter_map(|line| {
        let (entry, numbers) = line.trim().strip_suffix("],")?.split_once(": [")?;
        let numbers = numbers.split(", ").map(|number| number.parse().ok());
        Some((entry, numbers.collect::<Option<_>>()?))
    });
    rows.collect()
}

fn agrees(listed: u32, measured: f64) -> bool {
    (f64::from(listed) - measured).abs() <= TOLERATED_BYTES.max(measured * TOLERATED_SHARE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_probe_has_a_row_with_a_column_for_each_machine_and_the_default() {
        let source = fs::read_to_string(project::root().join(TABLE)).unwrap();
        let rows = table_rows(&source);
        for (entry, _) in probes::all() {
            assert_eq!(rows.get(entry).map(Vec::len), Some(MACHINES.len() + 1), "{entry}");
        }
    }

    #[test]
    fn tolerance_grows_with_the_measurement() {
        assert!(agrees(3, 4.5) && agrees(16, 20.0));
        assert!(!agrees(2, 4.0) && !agrees(26, 20.0));
    }
}
