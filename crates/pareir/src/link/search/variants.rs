//! Compiles each function with the options that make it smallest.
//!
//! An option acts on a whole job. So the program is compiled once with each set of options, to
//! measure its functions. Then it is cut anew, into partitions that each have one set's winners.

use anyhow::Result;
use pareir_ir::{GlobalId, Module, Table};
use pareir_link::{PartitionCount, Partitions, Purpose};
use pareir_toolchain::lld::Task;

use super::measure;
use crate::link::compiler::{Built, Compiler, requests};
use crate::link::jobs::{JobInput, Request};
use crate::link::levers::{Flags, NO_OUTLINER};
use crate::report::measure::Measurement;

/// How much smaller a function must get to leave the set that is best for the program, in percent.
/// Each set has a machine outliner of its own, which finds less in less code.
const MARGINS_WITH_OUTLINER: &[u64] = &[2, 6];
const MARGINS_WITHOUT: &[u64] = &[0];

pub(super) fn best_for_each_function(compiler: &Compiler<'_>, usual: Built) -> Result<Built> {
    let program = &usual.version.program;
    let alternatives = compiler.levers.alternatives(Task::GenerateCode);
    if alternatives.len() == 1 {
        return Ok(usual);
    }
    let has_outliner = compiler.is_left_to_machine_outliner(program);
    let measurements = measure_each(compiler, program, &alternatives, has_outliner)?;
    let sizes = measurements.iter().map(|measurement| measurement.bytes);
    let (_, best_for_all) = sizes.zip(0..).min().expect("there are alternatives");

    // Each plan is a list of partitions, with the set for those of class 0.
    let count = compiler.count_for_generating(program);
    let mut plans = vec![compiler.split(program, count)?];
    if compiler.may_split_code() {
        for &margin in if has_outliner { MARGINS_WITH_OUTLINER } else { MARGINS_WITHOUT } {
            let classes = winners(compiler, program, &measurements, best_for_all, margin);
            let partitions = Partitions::by_class(
                compiler.cx,
                program.clone(),
                Purpose::GenerateCode,
                count,
                &classes,
            );
            plans.push(JobInput::of_all(compiler.cx, &partitions)?);
        }
    }

    let flags_of = |class: u8| &alternatives[swap(class.into(), best_for_all)];
    let lists = plans.iter().enumerate().map(|(trial, inputs)| -> Vec<Request<'_>> {
        inputs.iter().map(|input| input.request(flags_of(input.class), trial)).collect()
    });
    let objects = compiler.jobs.run_lists(Task::GenerateCode, lists.collect())?;
    let built = |objects| Built { version: usual.version.clone(), objects };
    let mut candidates = Vec::from_iter(objects.into_iter().map(built));
    candidates.insert(0, usual);
    compiler.smallest(candidates)
}

/// The machine outliner would blur what each function takes, and needs the program whole.
fn measure_each(
    compiler: &Compiler<'_>,
    program: &Module,
    alternatives: &[Flags],
    has_outliner: bool,
) -> Result<Vec<Measurement>> {
    let count = if has_outliner && compiler.may_split_code() {
        PartitionCount::Automatic
    } else {
        compiler.count_for_generating(program)
    };
    let inputs = compiler.split(program, count)?;
    let list = |(trial, flags): (usize, &Flags)| {
        let flags = [flags, &Vec::from_iter(has_outliner.then_some(NO_OUTLINER))[..]].concat();
        requests(&inputs, &flags, trial)
    };
    let lists = alternatives.iter().enumerate().map(list).collect();
    let objects = compiler.jobs.run_lists(Task::GenerateCode, lists)?;
    objects.iter().map(|objects| measure(objects)).collect()
}

/// The class of each function, which is 0 for the set that is best for all.
fn winners(
    compiler: &Compiler<'_>,
    program: &Module,
    measurements: &[Measurement],
    best_for_all: usize,
    margin_percent: u64,
) -> Table<GlobalId, u8> {
    let mut classes = Table::filled(program.globals.len(), 0);
    for (id, _) in program.definitions() {
        let name = program.globals[id].label.text(compiler.cx);
        let size = |set: usize| measurements[set].functions.get(&*name).copied();
        let sizes = (0..measurements.len()).filter_map(|set| Some((size(set)?, set)));
        if let (Some((least, set)), Some(usual)) = (sizes.min(), size(best_for_all))
            && least * 100 < usual * (100 - margin_percent)
        {
            classes[id] = swap(set, best_for_all) as u8;
        }
    }
    classes
}

/// Turns the number of a set into that of its class, or back. They differ only in that the set
/// which is best for all has class 0, with the data.
fn swap(number: usize, best_for_all: usize) -> usize {
    match number {
        0 => best_for_all,
        _ if number == best_for_all => 0,
        _ => number,
    }
}
