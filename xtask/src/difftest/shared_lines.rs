//! For random instructions of shared code, tools name only lines that the instruction came from.
//!
//! | Claim | Judge |
//! |---|---|
//! | `explain` lists real lines, and for a call those of a call of that function | The module before the passes |
//! | gdb and `llvm-symbolizer` name one of them | `explain` |
//! | With a caller's address, `explain` names that caller's copy | `llvm-symbolizer` at the call |

mod listing;
mod source_lines;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use self::listing::{Instruction, Listing};
use self::source_lines::SourceLines;
use super::{Job, Modules, Options};
use crate::corpus::{Module, Source};
use crate::llvm::Llvm;
use crate::lto::{Build, Lto};
use crate::pareir::Pareir;
use crate::{process, project, toolbox, workload};

const MODULES: Modules = Modules { quick: &["lua.Oz"], full: &["lua.Oz", "rust.Oz"] };
const SAMPLES: usize = 200;

/// Addresses in a row are read as one backtrace, so a name stands between two questions.
const APART: &str = "_start";

/// A file's name without its folder, and a line in it.
type Line = (String, u64);

/// One frame, as a tool has named it.
#[derive(Debug)]
struct Frame {
    function: String,
    line: Line,
    column: u64,
}

/// A program with debug information, linked without pareir's passes and with them.
struct Programs {
    plain: PathBuf,
    shrunk: PathBuf,
}

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let job = |module: Module| Job::new(module.name(), move |pareir| check(pareir, module));
    Ok(MODULES.select(options)?.into_iter().map(job).collect())
}

fn check(pareir: &Pareir, module: Module) -> Result<String> {
    let scratch = project::scratch_dir()?;
    let kept = scratch.path().join("modules");
    let Programs { plain, shrunk } = match module.program.source {
        Source::Clang(_) => build_c(pareir, module, scratch.path(), &kept)?,
        Source::Rustc => build_rust(pareir, &module, scratch.path(), &kept)?,
    };
    let new_faults = &dwarf_faults(&shrunk)? - &dwarf_faults(&plain)?;
    ensure!(new_faults.is_empty(), "llvm-dwarfdump finds more: {new_faults:?}");

    let before = project::files_under(&kept)?
        .into_iter()
        .find(|file| file.to_string_lossy().ends_with(".before.bc"));
    let disassembler = Llvm::CURRENT.tool("llvm-dis")?;
    let before = before.context("the link kept no module")?;
    let sh = Shell::new()?;
    let text = process::run(cmd!(sh, "{disassembler} {before} -o -"))?;
    let source_lines = SourceLines::read(&text);
    let listing = Listing::of(&shrunk)?;
    let mut random = fastrand::Rng::with_seed(1);
    let samples = random.choose_multiple(listing.shared_instructions(), SAMPLES);
    ensure!(samples.len() == SAMPLES, "the program has too little shared code");

    let callers =
        Vec::from_iter(samples.iter().map(|sample| random.choice(listing.calls_of(sample))));
    let questions = samples.iter().zip(&callers).flat_map(|(sample, caller)| {
        let address = format!("{:#x}", sample.address);
        let back = caller.map_or(APART.into(), |call| format!("{:#x}", call.end));
        [address.clone(), APART.into(), address, back, APART.into()]
    });
    let mut answers = explain(pareir, &shrunk, questions)?.into_iter();
    let addresses = Vec::from_iter(samples.iter().map(|sample| sample.address));
    let symbolized = symbolize(&shrunk, addresses.iter().copied())?;
    let nowhere = listing.first_address();
    let at_calls =
        symbolize(&shrunk, callers.iter().map(|call| call.map_or(nowhere, |call| call.address)))?;
    let in_gdb = gdb_lines(&shrunk, &addresses)?;

    let mut without_line = 0;
    let mut judged_callers = 0;
    let mut narrowed_to_one = 0;
    for (number, sample) in samples.iter().enumerate() {
        let [copies, _, narrowed, ..] = [(); 5].map(|()| answers.next().unwrap_or_default());
        let outcome = judge_lines(
            sample,
            &copies,
            &symbolized[number],
            in_gdb[number].as_ref(),
            &source_lines,
        );
        outcome.with_context(|| {
            format!("{:#x} in {}, which stands for {copies:?}", sample.address, sample.function)
        })?;
        without_line += usize::from(symbolized[number][0].line.1 == 0);

        if callers[number].is_some_and(|call| !listing::is_shared(&call.function)) {
            // The frame of a merged function is the innermost at its call.
            let call = &at_calls[number];
            let caller =
                if sample.function.starts_with("outlined.") { call.last() } else { call.first() };
            let caller = &caller.context("a call has a frame")?.function;
            let is_callers = |copy: &Vec<Frame>| {
                copy.last().is_some_and(|frame| is_same_function(&frame.function, caller))
            };
            // The back end may have merged the calls of several copies. It then keeps only a line
            // that they all have.
            let line_of = |copy: &Vec<Frame>| copy.last().map(|frame| frame.line.clone());
            let has_one_line = narrowed.iter().all(|copy| line_of(copy) == line_of(&narrowed[0]));
            let has_no_line = call.iter().any(|frame| frame.line.1 == 0);
            // Such a call of a merged function has lost that frame, so no copy may be ruled out.
            let has_lost_frame = has_no_line && !copies.iter().any(is_callers);
            let is_right = if has_lost_frame && !sample.function.starts_with("outlined.") {
                narrowed.len() == copies.len()
            } else {
                narrowed.iter().all(is_callers) && (has_one_line || has_no_line)
            };
            ensure!(is_right, "{:#x} under {caller} is said to be {narrowed:?}", sample.address);
            judged_callers += 1;
            narrowed_to_one += usize::from(narrowed.len() == 1);
        }
    }
    Ok(format!(
        "{SAMPLES} instructions, {without_line} of them with no line; \
         {narrowed_to_one} of {judged_callers} callers give one copy"
    ))
}

fn judge_lines(
    instruction: &Instruction,
    copies: &[Vec<Frame>],
    symbolized: &[Frame],
    in_gdb: Option<&Line>,
    source_lines: &SourceLines,
) -> Result<()> {
    // The back end has merged or made up this instruction. gdb then keeps the line before it.
    if symbolized[0].line.1 == 0 {
        return Ok(());
    }
    for frame in copies.iter().flatten().filter(|frame| frame.line.1 > 0) {
        ensure!(source_lines.has(&frame.line), "the input has no code at {frame:?}");
    }
    if let Some(callee) = instruction
        .callee
        .as_ref()
        .filter(|callee| source_lines.is_called(callee) && !listing::is_shared(callee))
    {
        let mut calls = copies.iter().map(|copy| &copy[0].line).filter(|(_, line)| *line > 0);
        ensure!(
            calls.all(|line| source_lines.has_call(line, callee)),
            "not every copy calls {callee} there"
        );
    }
    let is_listed =
        |line: &Line| line.1 == 0 || copies.iter().flatten().any(|frame| frame.line == *line);
    // A prologue has the function's first line and no column. As in any build, LLVM can count it to
    // the inlined call beside it, so only that line is its own.
    let own_frames = if symbolized[0].column == 0 { &symbolized[..1] } else { symbolized };
    ensure!(
        own_frames.iter().all(|frame| is_listed(&frame.line)),
        "llvm-symbolizer says {symbolized:?}"
    );
    ensure!(in_gdb.is_some_and(is_listed), "gdb says {in_gdb:?}");
    Ok(())
}

/// `llvm-symbolizer` keeps the hash of a Rust name, and a symbol may have a suffix.
fn is_same_function(explained: &str, symbolized: &str) -> bool {
    let letters = |name: &str| String::from_iter(name.chars().filter(char::is_ascii_lowercase));
    let last_word = explained.rsplit("::").next().unwrap_or(explained);
    letters(symbolized).contains(&letters(last_word))
}

fn build_c(pareir: &Pareir, module: Module, dir: &Path, kept: &Path) -> Result<Programs> {
    let link = Build::new(module, Lto::Full, &["-g"], dir)?.into_runnable_link()?;
    link.through(pareir, &["--passes="])?;
    let plain = link.keep_output("plain")?;
    link.through(pareir, &["--keep-modules", &kept.to_string_lossy()])?;
    workload::check_program(&module, &link.output())?;
    Ok(Programs { plain, shrunk: link.output() })
}

fn build_rust(pareir: &Pareir, module: &Module, dir: &Path, kept: &Path) -> Result<Programs> {
    let sh = Shell::new()?;
    let target = project::reference_dir().join("shared-lines");
    toolbox::install_pareir(&sh, pareir, &sh.create_dir(dir.join("tools"))?)?;
    sh.change_dir(workload::dir(module));
    sh.set_var("CARGO_TARGET_DIR", &target);
    sh.set_var("CARGO_PROFILE_RELEASE_OPT_LEVEL", "z");
    sh.set_var("CARGO_PROFILE_RELEASE_DEBUG", "true");
    sh.set_var("PAREIR_CACHE", target.join("cache"));
    let build = |name: &str, option: &str| {
        process::run(cmd!(sh, "cargo pareir {option} build --locked"))?;
        fs::copy(target.join("pareir/release/json-grep"), dir.join(name))?;
        anyhow::Ok(dir.join(name))
    };
    Ok(Programs {
        plain: build("plain", "--passes=")?,
        shrunk: build("shrunk", &format!("--keep-modules={}", kept.display()))?,
    })
}

/// The kinds of fault that `llvm-dwarfdump --verify` finds.
fn dwarf_faults(program: &Path) -> Result<BTreeSet<String>> {
    let sh = Shell::new()?;
    let tool = Llvm::CURRENT.tool("llvm-dwarfdump")?;
    let summary = program.with_extension("faults");
    process::capture(cmd!(
        sh,
        "{tool} --verify --error-display=quiet --verify-json={summary} {program}"
    ))?;
    let summary: Value = serde_json::from_slice(&fs::read(summary)?)?;
    Ok(summary["error-categories"]
        .as_object()
        .context("no list of faults")?
        .keys()
        .cloned()
        .collect())
}

fn frames_in(list: &Value, [function, file, line, column]: [&str; 4]) -> Vec<Frame> {
    let frames = list.as_array().into_iter().flatten().map(|frame| Frame {
        function: frame[function].as_str().unwrap_or_default().to_owned(),
        line: line_in(frame[file].as_str().unwrap_or_default(), frame[line].as_u64().unwrap_or(0)),
        column: frame[column].as_u64().unwrap_or(0),
    });
    frames.collect()
}

fn line_in(path: &str, line: u64) -> Line {
    (path.rsplit('/').next().unwrap_or(path).to_owned(), line)
}

fn hexadecimal(addresses: impl Iterator<Item = u64>) -> Vec<String> {
    addresses.map(|address| format!("{address:#x}")).collect()
}

/// For each question, the frames of each copy.
fn explain(
    pareir: &Pareir,
    program: &Path,
    questions: impl Iterator<Item = String>,
) -> Result<Vec<Vec<Vec<Frame>>>> {
    let sh = Shell::new()?;
    let command = pareir.command(&sh).args(["explain", "--json"]).arg(program).args(questions);
    let answers: Vec<Value> = serde_json::from_str(&process::run(command)?)?;
    let copies = |answer: &Value| {
        let sources = answer["sources"].as_array().into_iter().flatten();
        sources
            .map(|source| frames_in(&source["frames"], ["function", "file", "line", "column"]))
            .collect()
    };
    Ok(answers.iter().map(copies).collect())
}

fn symbolize(program: &Path, addresses: impl Iterator<Item = u64>) -> Result<Vec<Vec<Frame>>> {
    let sh = Shell::new()?;
    let tool = Llvm::CURRENT.tool("llvm-symbolizer")?;
    let addresses = hexadecimal(addresses);
    let answers: Vec<Value> = serde_json::from_str(&process::run(cmd!(
        sh,
        "{tool} --output-style=JSON --obj={program} {addresses...}"
    ))?)?;
    Ok(answers
        .iter()
        .map(|answer| frames_in(&answer["Symbol"], ["FunctionName", "FileName", "Line", "Column"]))
        .collect())
}

fn gdb_lines(program: &Path, addresses: &[u64]) -> Result<Vec<Option<Line>>> {
    let sh = Shell::new()?;
    let gdb = process::tool("gdb", "gdb")?;
    let commands =
        addresses.iter().flat_map(|address| ["-ex".to_owned(), format!("info line *{address:#x}")]);
    let printed = process::run(cmd!(sh, "{gdb} --batch --nx {commands...} {program}"))?;
    let parse = |answer: &str| {
        let (line, rest) = answer.strip_prefix("Line ")?.split_once(" of \"")?;
        Some(line_in(rest.split_once('"')?.0, line.parse().ok()?))
    };
    let answers =
        printed.lines().filter(|line| line.starts_with("Line ") || line.starts_with("No line"));
    let lines = Vec::from_iter(answers.map(parse));
    ensure!(lines.len() == addresses.len(), "gdb answered {} times", lines.len());
    Ok(lines)
}
