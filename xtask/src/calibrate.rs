//! `cargo xtask calibrate`: the cost model beside what `llc` emits. docs/cost-model.md explains it.

mod machine;
mod probes;
mod programs;

use std::collections::HashMap;
use std::fs;

use anyhow::{Context, Result, ensure};

use self::machine::{MACHINES, Machine};
use crate::project;

/// The cost tables are read as text, because nothing from crates/ is built into xtask.
const TABLES: &str = "crates/pareir-analysis/src/cost";

/// An entry may be off by this many bytes, or by this share of the measurement if that is more.
const TOLERATED_BYTES: f64 = 1.5;
const TOLERATED_SHARE: f64 = 0.25;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Corpus modules whose estimated size is compared with their real size [default: every
    /// program at -Oz, on every machine]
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
    let tables = MACHINES.iter().map(read_table).collect::<Result<Vec<_>>>()?;
    let probes = probes::all();
    let columns = MACHINES.iter().map(|machine| machine.measure(&probes));
    let columns = columns.collect::<Result<Vec<_>>>()?;

    let heading: String =
        MACHINES.iter().map(|machine| format!("{:>13}", machine.target.name())).collect();
    println!("{:22}{heading}", "table / measured");
    let mut faults = Vec::new();
    for (index, (entry, _)) in probes.iter().enumerate() {
        print!("{entry:22}");
        for ((machine, column), table) in MACHINES.iter().zip(&columns).zip(&tables) {
            let missing = || format!("{TABLES}/{} has no field `{entry}`", machine.table);
            let listed = *table.get(*entry).with_context(missing)?;
            let measured = column[index];
            let mark = if machine.fitted_entries.contains(entry) {
                '*'
            } else if agrees(listed, measured) {
                ' '
            } else {
                faults.push(format!("{entry} for {}", machine.target.name()));
                '!'
            };
            print!("{listed:>5} /{measured:>5.1}{mark}");
        }
        println!();
    }
    println!("* fitted to programs; ! too far from the measurement");
    Ok(faults)
}

/// The numeric fields of a machine's cost table, which are lines of the form `entry: 3,`.
fn read_table(machine: &Machine) -> Result<HashMap<String, u32>> {
    let path = project::root().join(TABLES).join(machine.table);
    let source =
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let fields = source.lines().filter_map(|line| {
        let (entry, number) = line.trim().strip_suffix(',')?.split_once(": ")?;
        Some((entry.to_owned(), number.parse().ok()?))
    });
    Ok(fields.collect())
}

fn agrees(listed: u32, measured: f64) -> bool {
    (f64::from(listed) - measured).abs() <= TOLERATED_BYTES.max(measured * TOLERATED_SHARE)
}

#[cfg(test)]
mod tests {
    use super::{MACHINES, agrees, probes, read_table};

    #[test]
    fn every_machine_has_a_field_for_each_probe() {
        let probes = probes::all();
        for machine in MACHINES {
            let table = read_table(machine).unwrap();
            for (entry, _) in &probes {
                assert!(table.contains_key(*entry), "{} lacks {entry}", machine.table);
            }
        }
    }

    #[test]
    fn every_fitted_entry_has_a_probe() {
        let probes = probes::all();
        for fitted in MACHINES.iter().flat_map(|machine| machine.fitted_entries) {
            assert!(probes.iter().any(|(entry, _)| entry == fitted), "{fitted} has no probe");
        }
    }

    #[test]
    fn tolerance_grows_with_the_measurement() {
        assert!(agrees(3, 4.5) && agrees(16, 20.0));
        assert!(!agrees(2, 4.0) && !agrees(26, 20.0));
    }
}
