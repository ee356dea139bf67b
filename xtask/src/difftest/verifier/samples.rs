//! Small modules of one real function each.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use fastrand::Rng;
use xshell::{Shell, cmd};

use crate::corpus::Module;
use crate::{cache, ir_text, process, project};

const COUNT: usize = 20;
const LINES: std::ops::Range<usize> = 25..150;

/// All values and blocks have names, or a moved line would be an error of numbering.
pub(super) fn of(module: &Module) -> Result<Vec<String>> {
    let whole = module.build()?;
    let dir = project::reference_dir().join(format!("{}.functions", module.name()));
    let recipe = format!("{COUNT} of {LINES:?} lines from {}", cache::version_of(&whole)?);
    cache::ensure(&dir, &recipe, |draft| extract(module, &whole, draft))?;
    project::files_under(&dir)?.iter().map(|file| Ok(fs::read_to_string(file)?)).collect()
}

fn extract(module: &Module, whole: &Path, dir: &Path) -> Result<()> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    let extract = module.llvm.tool("llvm-extract")?;
    let opt = module.llvm.tool("opt")?;
    let text = fs::read_to_string(whole)?;
    let choices: Vec<_> = choose(&text)?.iter().map(|name| format!("--func={name}")).collect();
    // The whole module is slow to read, so it is read once.
    let [chosen, named] = ["chosen.bc", "named.bc"].map(|name| scratch.path().join(name));
    let all = &choices;
    process::run(cmd!(sh, "{extract} {all...} {whole} -o {chosen}"))?;
    process::run(cmd!(sh, "{opt} -passes=instnamer {chosen} -o {named}"))?;
    fs::create_dir(dir)?;
    for (number, choice) in choices.iter().enumerate() {
        let file = dir.join(format!("{number:02}.ll"));
        process::run(cmd!(sh, "{extract} {choice} {named} -S -o {file}"))?;
    }
    Ok(())
}

/// Functions that branch. Half of them handle exceptions, if so many do.
fn choose(module: &str) -> Result<Vec<&str>> {
    let mut functions = ir_text::functions(module);
    functions.retain(|function| {
        LINES.contains(&function.text.lines().count()) && function.text.contains(" br ")
    });
    Rng::with_seed(0).shuffle(&mut functions);
    let (unwinding, plain): (Vec<_>, Vec<_>) =
        functions.iter().partition(|function| function.text.contains(" landingpad "));
    let chosen = unwinding.iter().take(COUNT / 2).chain(&plain).take(COUNT);
    let names: Vec<_> = chosen.map(|function| function.name).collect();
    ensure!(names.len() == COUNT, "only {} functions are of a suitable size", names.len());
    Ok(names)
}
