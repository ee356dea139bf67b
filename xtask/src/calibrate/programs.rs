//! The model's sizes for the functions of real programs, beside the real ones.

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::machine::Object;
use crate::{corpus, process, project};

const TOLERATED_PERCENT: f64 = 15.0;

/// In a shorter function, the prologue outweighs the instructions.
const LEAST_BYTES: u64 = 64;

/// Prints a line for each module, and returns those whose total is too far off.
pub(super) fn compare(names: &[String]) -> Result<Vec<String>> {
    let sh = Shell::new()?;
    sh.change_dir(project::root());
    println!("\n{:20}    model     real    error   median error of a function", "module");
    let mut faults = Vec::new();
    for module in corpus::select(names)? {
        let (name, path) = (module.name(), module.build()?);
        let object = Object::compile(&path, module.target)?;
        let example = cmd!(sh, "cargo run --package pareir-analysis --example function_sizes");
        let (mut total, mut errors) = (0, Vec::new());
        for line in process::run(example.arg(&path))?.lines() {
            let (whole, rest) = line.split_once(' ').context("a function has no size")?;
            let (instructions, function) = rest.split_once(' ').context("a size has no name")?;
            total += whole.parse::<u64>()?;
            if let Some(&real @ LEAST_BYTES..) = object.functions.get(function) {
                errors.push(percent_off(instructions.parse()?, real).abs());
            }
        }
        ensure!(!errors.is_empty(), "no function of {name} was found in its object file");
        errors.sort_by(f64::total_cmp);
        let (real, median) = (object.code_and_unwind_tables, errors[errors.len() / 2]);
        let error = percent_off(total, real);
        println!("{name:20}{total:>9}{real:>9}{error:>+8.1}%{median:>7.1}%");
        faults.extend((error.abs() > TOLERATED_PERCENT).then_some(name));
    }
    Ok(faults)
}

fn percent_off(estimate: u64, real: u64) -> f64 {
    (estimate as f64 / real as f64 - 1.0) * 100.0
}
