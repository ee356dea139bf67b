//! Built file by file through `pareir cc`, few of the corpus's objects grow, and none by much.

mod sizes;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use rayon::prelude::*;

use self::sizes::Sizes;
use super::{Job, Options};
use crate::corpus::{self, Module, Source, Target, TranslationUnit, Variant};
use crate::llvm::Llvm;
use crate::pareir::Pareir;

/// The largest share of the objects that may grow.
const GROWN_OBJECTS_PERCENT: usize = 3;

/// An object may grow by this share of its size or by this many bytes, whichever is more.
const GROWTH_PERCENT: u64 = 1;
const GROWTH_BYTES: u64 = 16;

const QUICK_PROGRAM: &str = "zlib";

/// Files that are also built by `pareir cc` itself, to show that [`Sizes`] measures its objects.
const SAMPLES: &[&str] = &["trees.c", "Lexer.cpp"];

/// The share is of all objects together, so there is one job. `--filter` narrows it to the programs
/// whose label, such as `lua-x86-64`, contains the text.
pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let filter = options.filter.as_deref();
    let mut modules = corpus::modules();
    modules.retain(is_measured);
    modules.retain(|module| !options.quick || module.program.name == QUICK_PROGRAM);
    modules.retain(|module| filter.is_none_or(|text| label(module).contains(text)));
    if modules.is_empty() {
        return Ok(Vec::new());
    }
    let name = filter.unwrap_or(if options.quick { QUICK_PROGRAM } else { "corpus" });
    Ok(vec![Job::new(name.to_owned(), move |pareir| check(pareir, &modules))])
}

fn is_measured(module: &Module) -> bool {
    module.variant == Variant::Oz
        && module.llvm == Llvm::CURRENT
        && matches!(module.program.source, Source::Clang(_))
        && !module.program.is_edited()
}

fn label(module: &Module) -> String {
    format!("{}-{}", module.program.name, module.target.name())
}

struct Object {
    name: String,
    target: Target,
    sizes: Sizes,
}

impl Object {
    fn growth(&self) -> u64 {
        self.sizes.optimized.saturating_sub(self.sizes.plain)
    }

    fn grew_too_much(&self) -> bool {
        self.growth() > GROWTH_BYTES && 100 * self.growth() > GROWTH_PERCENT * self.sizes.plain
    }
}

fn check(pareir: &Pareir, modules: &[Module]) -> Result<String> {
    let mut units = Vec::new();
    for module in modules {
        if let Source::Clang(library) = &module.program.source {
            units.extend(TranslationUnit::all_of(*module, library)?);
        }
    }
    let objects: Vec<_> =
        units.par_iter().map(|unit| measure(pareir, unit)).collect::<Result<_>>()?;

    let grown = objects.iter().filter(|object| object.growth() > 0).count();
    let allowed = objects.len() * GROWN_OBJECTS_PERCENT / 100;
    let too_large = objects.iter().filter(|object| object.grew_too_much()).count();
    let report = format!(
        "{grown} of {} objects grew ({allowed} may), {too_large} of them by too much{}{}",
        objects.len(),
        totals(&objects),
        grown_objects(&objects)
    );
    ensure!(grown <= allowed && too_large == 0, report);
    Ok(report)
}

fn measure(pareir: &Pareir, unit: &TranslationUnit) -> Result<Object> {
    let name = format!("{} {}", label(&unit.module), unit.source.display());
    if SAMPLES.iter().any(|sample| unit.source.ends_with(sample)) {
        sizes::compare_with_launcher(pareir, unit).with_context(|| name.clone())?;
    }
    let sizes = Sizes::measure(pareir, unit).with_context(|| name.clone())?;
    Ok(Object { name, target: unit.module.target, sizes })
}

/// A line for each target.
fn totals(objects: &[Object]) -> String {
    let mut lines = String::new();
    for &target in Target::value_variants() {
        let mut total = Sizes::default();
        for object in objects.iter().filter(|object| object.target == target) {
            total.plain += object.sizes.plain;
            total.optimized += object.sizes.optimized;
        }
        if total.plain > 0 {
            lines += &format!("\nall of {}: {total}", target.name());
        }
    }
    lines
}

/// A line for each object that grew.
fn grown_objects(objects: &[Object]) -> String {
    let mut lines = String::new();
    for object in objects.iter().filter(|object| object.growth() > 0) {
        let verdict = if object.grew_too_much() { ", too much" } else { "" };
        lines += &format!("\n{}: {}{verdict}", object.name, object.sizes);
    }
    lines
}
