//! Which functions a workload executed. Equal output says nothing about code that never ran.
//!
//! Only the functions in the linked program count. No workload can run the others, such as a
//! `linkonce_odr` function that has lost its last caller and is kept for other objects.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::ir_text::Function;
use crate::llvm::Llvm;
use crate::process;

/// Makes each function set its own byte on entry. The store defines no value, so nothing is
/// renumbered, and every version of LLVM reads `i8*`.
pub(super) fn instrument(module: &str, functions: &[Function<'_>]) -> String {
    let mut instrumented = String::new();
    let mut copied = 0;
    for (index, function) in functions.iter().enumerate() {
        instrumented += &module[copied..function.entry_offset];
        instrumented += &format!(
            "  store volatile i8 1, i8* getelementptr (i8, i8* @executed_functions, i64 {index})\n"
        );
        copied = function.entry_offset;
    }
    instrumented += &module[copied..];
    instrumented += "@executed_functions = external global i8\n";
    // A private function leaves no symbol to find it by in the program.
    instrumented.replace("\ndefine private ", "\ndefine internal ")
}

/// What to link an instrumented module with.
pub(super) fn recorder_arguments(functions: &[Function<'_>]) -> Vec<OsString> {
    let count = format!("-DFUNCTION_COUNT={}", functions.len());
    let recorder = super::support_dir().join("coverage.c");
    vec!["-Wl,--gc-sections".into(), count.into(), "-xc".into(), recorder.into()]
}

/// The names of the symbols that `program` defines.
pub(super) fn linked_symbols(program: &Path) -> Result<HashSet<String>> {
    let sh = Shell::new()?;
    let nm = Llvm::CURRENT.tool("llvm-nm")?;
    let names = process::run(cmd!(sh, "{nm} --defined-only --format=just-symbols {program}"))?;
    Ok(names.lines().map(str::to_owned).collect())
}

#[derive(Default)]
pub(crate) struct Coverage {
    all: Share,
    /// The functions that are new, or whose text differs from the input's.
    rewritten: Share,
    /// How many functions the linker dropped. They are in neither share.
    dropped: usize,
}

impl Coverage {
    /// Reads the `report` of a program whose instrumented functions were `after`.
    pub(super) fn read(
        report: &Path,
        linked: &HashSet<String>,
        before: &[Function<'_>],
        after: &[Function<'_>],
    ) -> Result<Coverage> {
        let report = fs::read_to_string(report).context("the program reported no coverage")?;
        let executed: HashSet<usize> = report.lines().map(str::parse).collect::<Result<_, _>>()?;
        let originals: HashMap<_, _> =
            before.iter().map(|function| (function.name, function)).collect();
        let mut coverage = Coverage::default();
        for (index, function) in after.iter().enumerate() {
            let name = function.name;
            let has_run = executed.contains(&index);
            if !linked.contains(name) {
                // Symbols that are missed would raise the shares unnoticed.
                ensure!(!has_run, "@{name} ran, but the program has no symbol of that name");
                coverage.dropped += 1;
                continue;
            }
            coverage.all.count(has_run);
            if !originals.get(name).is_some_and(|original| original.has_same_text(function)) {
                coverage.rewritten.count(has_run);
            }
        }
        Ok(coverage)
    }

    pub(crate) fn require_above_half(&self) -> Result<()> {
        ensure!(self.rewritten.total > 0, "no function was rewritten, so the run proves nothing");
        ensure!(self.rewritten.is_above_half() && self.all.is_above_half(), "it only {self}");
        Ok(())
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Coverage { all, rewritten, dropped } = self;
        write!(f, "ran {rewritten} rewritten functions and {all} in all; {dropped} are not linked")
    }
}

#[derive(Default)]
struct Share {
    executed: usize,
    total: usize,
}

impl Share {
    fn count(&mut self, executed: bool) {
        self.executed += usize::from(executed);
        self.total += 1;
    }

    fn is_above_half(&self) -> bool {
        2 * self.executed > self.total
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = 100 * self.executed / self.total.max(1);
        write!(f, "{percent}% of {}", self.total)
    }
}
