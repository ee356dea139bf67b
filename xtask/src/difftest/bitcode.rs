//! Bitcode goes in and comes out as the same module, and as the same machine code.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use xshell::{Shell, cmd};

use super::{Job, Modules, Options};
use crate::corpus::{self, Module};
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{compare, process, project};

/// The share that must pass, of the files that the current LLVM can assemble.
const REQUIRED_PERCENT: usize = 98;

/// The limit on the size of pareir's bitcode, as a multiple of the size of LLVM's.
const MOST_BYTES: f64 = 1.15;

const QUICK_ROUND_TRIPS: &[&str] = &[
    "zlib",
    "luau.Oz",
    "rust.Oz",
    "lua-clang14.O2-g",
    "lua-clang16.O2-g",
    "lua-clang19.O2-g",
    "zlib-clang23.O2-g",
    "lua-clang23.Oz",
];

const COMPILED: Modules = Modules {
    quick: &["zlib.O2-g", "lua-clang14.fe"],
    full: &[
        "zlib",
        "lua",
        "zstd.Oz",
        "luau.Oz",
        "rust.Oz",
        "lua-clang14",
        "lua-clang16",
        "lua-clang19",
        "zlib-clang23",
        "lua-clang23.Oz",
    ],
};

/// Files of test-data/reader with what no compiler of the corpus emits, each with its judge.
const SAMPLES: [(&str, Llvm); 2] = [("llvm-23.ll", Llvm::NEWEST), ("rare-nodes.ll", Llvm::CURRENT)];

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for module in if options.quick { corpus::select(QUICK_ROUND_TRIPS)? } else { corpus::modules() }
    {
        jobs.push(Job::new(format!("round-trip {}", module.name()), move |pareir| {
            round_trips(pareir, &module)
        }));
    }
    for module in COMPILED.select(options)? {
        jobs.push(Job::new(format!("object {}", module.name()), move |pareir| {
            same_object(pareir, &module)
        }));
    }
    for (name, llvm) in SAMPLES {
        jobs.push(Job::new(format!("sample {name}"), move |pareir| sample(pareir, name, llvm)));
    }
    for flag in ["-flto", "-flto=thin"] {
        jobs.push(Job::new(format!("link {flag}"), move |pareir| still_links(pareir, flag)));
    }
    let external =
        |dir: PathBuf| Job::new("external".into(), move |pareir| check_directory(pareir, &dir));
    jobs.extend(options.external.clone().map(external));
    Ok(jobs)
}

fn round_trips(pareir: &Pareir, module: &Module) -> Result<String> {
    let text = module.build()?;
    let scratch = project::scratch_dir()?;
    let [input, output] = ["input.bc", "output.bc"].map(|name| scratch.path().join(name));
    module.llvm.assemble(&text, &input)?;
    all_directions(pareir, module.llvm, &text, &input, scratch.path())?;
    let ratio = fs::metadata(output)?.len() as f64 / fs::metadata(input)?.len() as f64;
    ensure!(ratio <= MOST_BYTES, "the file has {ratio:.2} of LLVM's bytes");
    Ok(format!("the same in all directions, in {ratio:.2} of LLVM's bytes"))
}

fn sample(pareir: &Pareir, name: &str, judge: Llvm) -> Result<String> {
    let text = project::root().join("test-data/reader").join(name);
    let scratch = project::scratch_dir()?;
    let [bitcode, rewritten] = ["input.bc", "rewritten.ll"].map(|name| scratch.path().join(name));
    judge.assemble(&text, &bitcode)?;
    all_directions(pareir, judge, &text, &bitcode, scratch.path())?;
    pareir.opt(&text, &rewritten, &[])?;
    compare::same_module(&judge.print(&text)?, &judge.print(&rewritten)?).context("as text")?;
    Ok(format!("the same in all directions for LLVM {}", judge.0))
}

/// `text` and `bitcode` are one module. Leaves what is made from `bitcode` in `output.bc`.
fn all_directions(
    pareir: &Pareir,
    judge: Llvm,
    text: &Path,
    bitcode: &Path,
    dir: &Path,
) -> Result<()> {
    let expected = judge.print_upgraded(bitcode)?;
    for (from, name) in [(bitcode, "output.bc"), (bitcode, "output.ll"), (text, "from-text.bc")] {
        let output = dir.join(name);
        pareir.opt(from, &output, &[]).with_context(|| Refused(name))?;
        // LLVM brings old data layouts up to date only as it reads bitcode.
        let judged = if name.ends_with(".ll") { dir.join("assembled.bc") } else { output.clone() };
        if judged != output {
            judge.assemble(&output, &judged).context(name)?;
        }
        compare::same_module(&expected, &judge.print_upgraded(&judged).context(name)?)
            .context(name)?;
    }
    Ok(())
}

#[derive(Debug)]
struct Refused(&'static str);

impl std::fmt::Display for Refused {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "no {}", self.0)
    }
}

fn same_object(pareir: &Pareir, module: &Module) -> Result<String> {
    let sh = Shell::new()?;
    let text = module.build()?;
    let scratch = project::scratch_dir()?;
    let clang = module.llvm.tool("clang")?;
    let [input, output] = ["input.bc", "output.bc"].map(|name| scratch.path().join(name));
    // Passes leave the lists of uses in an order that only the file's records can bring back.
    process::run(if module.llvm.is_clang_only() {
        cmd!(sh, "{clang} -O1 -c -emit-llvm {text} -o {input}")
    } else {
        let opt = module.llvm.tool("opt")?;
        cmd!(sh, "{opt} -passes=sroa,simplifycfg -preserve-bc-uselistorder {text} -o {input}")
    })?;
    pareir.opt(&input, &output, &[])?;
    for bitcode in [&input, &output] {
        let object = bitcode.with_extension("o");
        process::run(cmd!(
            sh,
            "{clang} -O2 -Xclang -disable-llvm-passes -c {bitcode} -o {object}"
        ))?;
    }
    compare::same_bytes(&input.with_extension("o"), &output.with_extension("o"))?;
    Ok(format!("clang {} makes the same object", module.llvm.0))
}

/// One of two objects is rewritten, and loses its summary.
fn still_links(pareir: &Pareir, lto: &str) -> Result<String> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    let clang = Llvm::CURRENT.tool("clang")?;
    let linker = Llvm::CURRENT.tool("ld.lld")?;
    sh.change_dir(scratch.path());
    sh.write_file("square.c", "int square(int x) { return x * x; }")?;
    sh.write_file(
        "main.c",
        "int square(int); int main(int count, char **all) { return square(count + 6) != 49; }",
    )?;
    process::run(cmd!(sh, "{clang} -Oz -g {lto} -c square.c main.c"))?;
    let object = scratch.path().join("square.o");
    pareir.opt(&object, &object, &["-Oz", "--bitcode"])?;
    process::run(cmd!(sh, "{clang} {lto} --ld-path={linker} square.o main.o -o program"))?;
    process::run(sh.cmd(scratch.path().join("program")))?;
    Ok("links, returns 0".to_owned())
}

fn check_directory(pareir: &Pareir, dir: &Path) -> Result<String> {
    let files = super::external::files_to_judge(dir)?;
    let outcomes: Vec<_> = files.par_iter().map(|file| check_file(pareir, file)).collect();
    let mut valid = 0;
    let mut same = 0;
    let mut wrong = 0;
    let mut listing = String::new();
    for (file, outcome) in files.iter().zip(outcomes) {
        valid += usize::from(!matches!(outcome, Ok(false)));
        same += usize::from(matches!(outcome, Ok(true)));
        if let Err(error) = outcome {
            let is_clear = error.is::<Refused>() && !format!("{error:#}").contains("panicked");
            wrong += usize::from(!is_clear);
            listing += &format!(
                "\n{} {}: {error:#}",
                if is_clear { "refused" } else { "WRONG" },
                file.strip_prefix(dir)?.display()
            );
        }
    }
    let report = format!(
        "{same} of {valid} valid files are the same ({REQUIRED_PERCENT}% must be); {wrong} crashed or changed{listing}"
    );
    ensure!(valid > 0 && wrong == 0 && 100 * same >= REQUIRED_PERCENT * valid, report);
    Ok(report)
}

/// False if LLVM does not accept the file, or cannot read its own bitcode back.
fn check_file(pareir: &Pareir, file: &Path) -> Result<bool> {
    let llvm = Llvm::CURRENT;
    let scratch = project::scratch_dir()?;
    let [input, text] = ["input.bc", "input.ll"].map(|name| scratch.path().join(name));
    let Ok(printed) = llvm.assemble(file, &input).and_then(|()| llvm.print_upgraded(&input)) else {
        return Ok(false);
    };
    fs::write(&text, printed)?;
    all_directions(pareir, llvm, &text, &input, scratch.path()).map(|()| true)
}
