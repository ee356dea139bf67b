//! The model's sizes for the functions of real programs, beside the real ones.

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use xshell::{Shell, cmd};

use super::machine::{MACHINES, Object};
use crate::corpus::{self, Module, Target, Variant};
use crate::llvm::Llvm;
use crate::{process, project, table};

/// The only programs that a constant of the model may be fitted to. All others are held out.
const FITTED_PROGRAMS: &[&str] = &["zlib", "lua"];

/// How far the total of a fitted program may be off. A held-out program has no limit, because a
/// change that is made to meet one would be fitted to that program.
const TOLERATED_PERCENT: f64 = 15.0;
/// The table for wasm32 prices code after `wasm-opt`, which takes about 5% more off the linked code.
const TOLERATED_PERCENT_ON_WASM: f64 = TOLERATED_PERCENT + 5.0;

/// In a shorter function, the prologue outweighs the instructions.
const LEAST_BYTES: u64 = 64;

const COLUMNS: &[&str] = &[
    "Machine",
    "Program",
    "Role",
    "Real bytes",
    "Error of the total",
    "Median error of a function",
];

/// How far the model is from one module's machine code.
struct Comparison {
    real_bytes: u64,
    total_percent: f64,
    median_percent: f64,
}

/// Prints a row for each module, and returns the fitted ones whose total is too far off.
pub(super) fn compare(names: &[String]) -> Result<Vec<String>> {
    let modules = if names.is_empty() { default_modules() } else { corpus::select(names)? };
    let comparisons: Vec<_> = modules.par_iter().map(compare_module).collect::<Result<_>>()?;

    table::heading("Error on real programs", COLUMNS);
    let mut faults = Vec::new();
    for (module, comparison) in modules.iter().zip(comparisons) {
        let is_fitted = FITTED_PROGRAMS.contains(&module.program.name);
        table::row(&[
            module.target.name().to_owned(),
            label(module),
            if is_fitted { "fitted" } else { "held out" }.to_owned(),
            comparison.real_bytes.to_string(),
            format!("{:+.1}%", comparison.total_percent),
            format!("{:.1}%", comparison.median_percent),
        ]);
        let tolerated = match module.target {
            Target::Wasm32 => TOLERATED_PERCENT_ON_WASM,
            _ => TOLERATED_PERCENT,
        };
        if is_fitted && comparison.total_percent.abs() > tolerated {
            faults.push(module.name());
        }
    }
    Ok(faults)
}

/// Every program at `-Oz`, machine by machine.
fn default_modules() -> Vec<Module> {
    let mut modules = corpus::modules();
    modules.retain(is_default);
    modules
        .sort_by_key(|module| MACHINES.iter().position(|machine| machine.target == module.target));
    modules
}

fn is_default(module: &Module) -> bool {
    module.variant == Variant::Oz && module.llvm == Llvm::CURRENT && !module.program.is_edited()
}

/// The program's name, or the module's where that alone would be ambiguous.
fn label(module: &Module) -> String {
    if is_default(module) { module.program.name.to_owned() } else { module.name() }
}

fn compare_module(module: &Module) -> Result<Comparison> {
    let sh = Shell::new()?;
    sh.change_dir(project::root());
    let path = module.build()?;
    let object = Object::compile(&path, module.target)?;
    let example = cmd!(sh, "cargo run --package pareir-analysis --example function_sizes");
    let mut total = 0;
    let mut errors = Vec::new();
    for line in process::run(example.arg(&path))?.lines() {
        let (whole, rest) = line.split_once(' ').context("a function has no size")?;
        let (instructions, function) = rest.split_once(' ').context("a size has no name")?;
        total += whole.parse::<u64>()?;
        if let Some(&real @ LEAST_BYTES..) = object.functions.get(function) {
            errors.push(percent_off(instructions.parse()?, real).abs());
        }
    }
    ensure!(!errors.is_empty(), "no function of {} was found in its object file", module.name());
    errors.sort_by(f64::total_cmp);
    Ok(Comparison {
        real_bytes: object.code_and_unwind_tables,
        total_percent: percent_off(total, object.code_and_unwind_tables),
        median_percent: errors[errors.len() / 2],
    })
}

fn percent_off(estimate: u64, real: u64) -> f64 {
    (estimate as f64 / real as f64 - 1.0) * 100.0
}

#[cfg(test)]
mod tests {
    use super::{FITTED_PROGRAMS, MACHINES, default_modules};

    #[test]
    fn every_machine_has_fitted_and_held_out_programs() {
        let modules = default_modules();
        for machine in MACHINES {
            let own = modules.iter().filter(|module| module.target == machine.target);
            let (fitted, held_out): (Vec<&_>, Vec<&_>) =
                own.partition(|module| FITTED_PROGRAMS.contains(&module.program.name));
            assert!(!fitted.is_empty(), "{} has no fitted program", machine.table);
            assert!(!held_out.is_empty(), "{} has no held-out program", machine.table);
        }
    }
}
