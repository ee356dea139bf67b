//! `pareir merge` and `llvm-link` both refuse a list of files, or make the same module of it.

mod likeness;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::{IntoParallelIterator, IntoParallelRefIterator, ParallelIterator};
use xshell::{Shell, cmd};

use super::{Job, Modules, Options, external};
use crate::corpus::{Module, Source, TranslationUnit};
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{cache, process, project};

const MODULES: Modules = Modules {
    quick: &["zlib.O2-g"],
    full: &["zlib", "lua", "zstd", "luau", "lua-clang14", "lua-clang16", "lua-clang19"],
};

const QUICK_PAIRS: usize = 20;
const PAIRS: usize = 500;

/// In a file of test-data/merge, a line that starts with this names the input that follows.
const SEPARATOR: &str = "; --- ";

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for case in project::files_under(&project::root().join("test-data/merge"))? {
        if case.extension().is_some_and(|extension| extension == "inputs") {
            let name = case.strip_prefix(project::root())?.display().to_string();
            jobs.push(Job::new(name, move |pareir| check_case(pareir, &case)));
        }
    }
    for module in MODULES.select(options)? {
        jobs.push(Job::new(module.name(), move |pareir| check_units(pareir, module)));
    }
    let count = if options.quick { QUICK_PAIRS } else { PAIRS };
    for dir in [project::root().join("test-data")].into_iter().chain(options.external.clone()) {
        let name = format!("pairs from {}", dir.display());
        jobs.push(Job::new(name, move |pareir| check_pairs(pareir, &dir, count)));
    }
    Ok(jobs)
}

fn check_case(pareir: &Pareir, case: &Path) -> Result<String> {
    let scratch = project::scratch_dir()?;
    let mut inputs = Vec::new();
    for part in fs::read_to_string(case)?.split(SEPARATOR).skip(1) {
        let (name, text) = part.split_once('\n').context("an input has no text")?;
        let input = scratch.path().join(name);
        fs::write(&input, text)?;
        // Else a typing error would pass as a refusal by both.
        Llvm::CURRENT.verify(&input)?;
        inputs.push(input);
    }
    Ok(match compare(pareir, &inputs)? {
        Agreement::SameModule => "the same module".into(),
        Agreement::BothRefuse => "both refuse".into(),
    })
}

fn check_units(pareir: &Pareir, module: Module) -> Result<String> {
    let Source::Clang(library) = &module.program.source else { bail!("it has no units") };
    let compile = |(number, unit): (usize, &TranslationUnit)| {
        let path = project::reference_dir().join(format!("merge/{}/{number}.bc", module.name()));
        cache::ensure(&path, &unit.recipe, |output| {
            let sh = Shell::new()?;
            let command = unit.clang(&sh).arg("-emit-llvm").arg(&unit.source);
            process::run(command.arg("-o").arg(output)).map(drop)
        })?;
        Ok(path)
    };
    let units = TranslationUnit::all_of(module, library)?;
    let inputs: Vec<PathBuf> = units.iter().enumerate().map(compile).collect::<Result<_>>()?;
    ensure!(compare(pareir, &inputs)? == Agreement::SameModule, "both refuse");
    Ok(format!("the same module from {} units", inputs.len()))
}

fn check_pairs(pareir: &Pareir, dir: &Path, count: usize) -> Result<String> {
    // Other checks judge the readers, so a pair is drawn from the files that both can read.
    let is_readable = |file: &PathBuf| {
        let verify = |sh: Shell| process::run(pareir.command(&sh).arg("verify").arg(file)).is_ok();
        Shell::new().is_ok_and(verify) && Llvm::CURRENT.print_upgraded(file).is_ok()
    };
    let mut random = fastrand::Rng::with_seed(1);
    let mut files = external::files_to_judge(dir)?;
    random.shuffle(&mut files);
    files.truncate(count);
    let drawn = files.len();
    let files: Vec<PathBuf> = files.into_par_iter().filter(is_readable).collect();
    ensure!(files.len() >= 2, "fewer than two files can be read");

    let draw = |_| {
        let first = random.usize(..files.len());
        let second = (first + random.usize(1..files.len())) % files.len();
        [files[first].clone(), files[second].clone()]
    };
    let pairs: Vec<[PathBuf; 2]> = (0..count).map(draw).collect();
    let compare_pair = |[first, second]: &[PathBuf; 2]| {
        let scratch = project::scratch_dir()?;
        let first = with_stated_layout(first, &scratch.path().join("first.ll"))?;
        let second = with_stated_layout(second, &scratch.path().join("second.ll"))?;
        compare(pareir, &[first, second])
    };
    let outcomes: Vec<_> = pairs.par_iter().map(compare_pair).collect();

    let mut same = 0;
    let mut refused = 0;
    let mut listing = String::new();
    for ([first, second], outcome) in pairs.iter().zip(outcomes) {
        match outcome {
            Ok(Agreement::SameModule) => same += 1,
            Ok(Agreement::BothRefuse) => refused += 1,
            Err(error) => {
                listing += &format!("\nWRONG {} {}: {error:#}", first.display(), second.display());
            }
        }
    }
    let report = format!(
        "of {count} pairs, {same} give the same module and {refused} are refused by both; \
         both can read {} of {drawn} files{listing}",
        files.len()
    );
    ensure!(same > 0 && same + refused == count, report);
    Ok(report)
}

/// `file`, or a `copy` of it that states the layout which its triple implies. `opt` and pareir
/// infer that layout, and `llvm-link` does not.
fn with_stated_layout(file: &Path, copy: &Path) -> Result<PathBuf> {
    let is_layout = |line: &&str| line.trim_start().starts_with("target datalayout");
    let text = fs::read(file)?;
    if String::from_utf8_lossy(&text).lines().any(|line| is_layout(&line)) {
        return Ok(file.to_owned());
    }
    let printed = Llvm::CURRENT.print_upgraded(file)?;
    let Some(layout) = printed.lines().find(is_layout) else { return Ok(file.to_owned()) };
    fs::write(copy, [layout.as_bytes(), b"\n", &text].concat())?;
    Ok(copy.to_owned())
}

#[derive(PartialEq)]
enum Agreement {
    SameModule,
    BothRefuse,
}

fn compare(pareir: &Pareir, inputs: &[PathBuf]) -> Result<Agreement> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    // The output has the format of the inputs, since LLVM upgrades only bitcode's data layout.
    let format = inputs[0].extension().context("an input has no extension")?;
    let as_text = (format == "ll").then_some("-S");
    let [expected, actual] =
        ["llvm", "pareir"].map(|name| scratch.path().join(name).with_extension(format));
    let linker = Llvm::CURRENT.tool("llvm-link")?;
    let theirs = process::capture(cmd!(sh, "{linker} {as_text...} {inputs...} -o {expected}"))?;
    let command = pareir.command(&sh).arg("merge").args(inputs).arg("-o").arg(&actual);
    let ours = process::capture(command)?;

    let has_panicked = String::from_utf8_lossy(&ours.stderr).contains("panicked");
    match (theirs.status.success(), ours.status.code()) {
        (true, Some(0)) => {}
        (false, Some(1)) if !has_panicked => return Ok(Agreement::BothRefuse),
        (false, Some(0)) => bail!("only llvm-link refuses: {}", process::describe_failure(&theirs)),
        _ => bail!("pareir failed: {}", process::describe_failure(&ours)),
    }

    // With every value named, `%0` can only be a type.
    let opt = Llvm::CURRENT.tool("opt")?;
    let print = |module: &Path| process::run(cmd!(sh, "{opt} -passes=instnamer -S {module}"));
    likeness::check(&print(&expected)?, &print(&actual)?)?;
    Ok(Agreement::SameModule)
}
