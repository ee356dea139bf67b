//! `cargo xtask figures`: makes every table of docs/figures.md anew, from one build.
//!
//! The page names its own benchmarks. All that stands between two such marks is what one printed:
//!
//! ```text
//! <!-- cargo xtask bench-size --effort max -->
//! <!-- end -->
//! ```

use std::process::{Command, Stdio};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};
use xxhash_rust::xxh3::xxh3_64;

use crate::llvm::Llvm;
use crate::pareir::{self, Pareir};
use crate::{cache, process, project};

const PAGE: &str = "docs/figures.md";

const START: &str = "<!-- cargo xtask ";
const START_END: &str = " -->\n";
const END: &str = "<!-- end -->\n";

/// This command's own part of the page, which says what was measured and on what.
const OWN_ARGUMENTS: &str = "figures";

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    pareir: pareir::Options,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let pareir = Pareir::build(&options.pareir)?;
    let build = xxh3_64(&fs::read(&pareir.binary)?);
    let machine = describe_machine()?;
    let measure = |arguments: &str| {
        if arguments == OWN_ARGUMENTS {
            return Ok(machine.clone());
        }
        // A run takes long, so one that was stopped goes on where it was.
        let name = format!("figures/{:016x}.json", xxh3_64(arguments.as_bytes()));
        let recipe = format!("{arguments}\n{build:016x}\n{machine}\n");
        let tables = cache::value(&project::reference_dir().join(name), &recipe, || {
            benchmark(&pareir, arguments)
        })?;
        Ok(format!("`cargo xtask {arguments}`\n\n{tables}"))
    };

    let path = project::root().join(PAGE);
    fill(&fs::read_to_string(&path)?, measure)?;
    // All tables are known now, and the page may have been edited meanwhile.
    fs::write(&path, fill(&fs::read_to_string(&path)?, measure)?)?;
    Ok(())
}

/// `page` with what `measure` gives for each pair of marks between them.
fn fill(page: &str, measure: impl Fn(&str) -> Result<String>) -> Result<String> {
    let mut parts = page.split(START);
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (arguments, rest) = part.split_once(START_END).context("a mark is not closed")?;
        let (_outdated, prose) = rest.split_once(END).context("a table has no end mark")?;
        let tables = measure(arguments).with_context(|| format!("cargo xtask {arguments}"))?;
        filled += &format!("{START}{arguments}{START_END}\n{tables}\n\n{END}{prose}");
    }
    Ok(filled)
}

fn benchmark(pareir: &Pareir, arguments: &str) -> Result<String> {
    eprintln!("cargo xtask {arguments}");
    let mut command = Command::new(env::current_exe()?);
    command.args(arguments.split(' ')).arg("--pareir").arg(&pareir.binary);
    let output = command.stderr(Stdio::inherit()).output()?;
    let tables = String::from_utf8(output.stdout)?;
    ensure!(output.status.success(), "it failed, after printing:\n{tables}");
    Ok(tables.trim().to_owned())
}

fn describe_machine() -> Result<String> {
    let sh = Shell::new()?;
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model =
        processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let (_, model) = model.context("the processor has no name")?;
    let cores = thread::available_parallelism()?;
    let llvm = Llvm::CURRENT.release_of("opt")?;
    let rust = process::run(cmd!(sh, "rustc --version"))?;
    Ok(format!(
        "Measured on {cores} cores of an {model}, with {} and {}.",
        llvm.trim(),
        rust.trim()
    ))
}

#[cfg(test)]
mod tests {
    use super::fill;

    #[test]
    fn tables_are_replaced_and_prose_stays() {
        let page = |table: &str| {
            format!("Before\n<!-- cargo xtask a --b -->\n\n{table}\n\n<!-- end -->\nAfter\n")
        };
        let measure = |arguments: &str| Ok(arguments.to_uppercase());
        assert_eq!(fill(&page("old"), measure).unwrap(), page("A --B"));
        assert!(fill("<!-- cargo xtask a -->\n", measure).is_err());
    }
}
