//! Compiling samples for a machine, and reading their sizes back.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::probes::{self, Formula, Sample};
use crate::corpus::Target;
use crate::llvm::Llvm;
use crate::{process, project};

pub(super) struct Machine {
    pub(super) target: Target,
    /// The file that holds the machine's cost table, in pareir-analysis's `cost` folder.
    pub(super) table: &'static str,
    /// The entries that are fitted to programs, and so need not agree with their probes.
    pub(super) fitted_entries: &'static [&'static str],
    triple: &'static str,
    /// The integer type as wide as a pointer.
    word: &'static str,
}

pub(super) const MACHINES: &[Machine] = &[
    Machine {
        target: Target::X86_64,
        table: "x86_64.rs",
        fitted_entries: &[],
        triple: "x86_64-unknown-linux-gnu",
        word: "i64",
    },
    Machine {
        target: Target::Aarch64,
        table: "aarch64.rs",
        fitted_entries: &[],
        triple: "aarch64-unknown-linux-gnu",
        word: "i64",
    },
    Machine {
        target: Target::CortexM,
        table: "cortex_m.rs",
        fitted_entries: &[],
        triple: "thumbv7em-none-eabi",
        word: "i32",
    },
    Machine {
        target: Target::Riscv64,
        table: "risc_v.rs",
        fitted_entries: &[],
        triple: "riscv64-unknown-linux-gnu",
        word: "i64",
    },
    Machine {
        target: Target::Wasm32,
        table: "wasm32.rs",
        // `wasm-opt` shortens this code, and the probes do not go through it.
        fitted_entries: &["compare", "zero_test", "select", "index"],
        triple: "wasm32-unknown-wasi",
        word: "i32",
    },
];

/// Enough copies of a function that what an object file has only once is lost in rounding.
const COPIES: usize = 128;

const RISC_V_LINK: &[&str] = &["--entry=0", "--unresolved-symbols=ignore-all"];

/// `--compress-relocations` removes the padding of calls and addresses, and needs `--strip-debug`.
const WASM_LINK: &[&str] = &[
    "--no-entry",
    "--allow-undefined",
    "--no-gc-sections",
    "--compress-relocations",
    "--strip-debug",
];

/// The sizes in an object file.
pub(super) struct Object {
    pub(super) functions: HashMap<String, u64>,
    pub(super) code_and_unwind_tables: u64,
}

impl Machine {
    /// The bytes that each formula comes to. All code samples share one run of `llc`.
    pub(super) fn measure(&self, probes: &[(&str, Formula)]) -> Result<Vec<f64>> {
        let samples: BTreeSet<&Sample> = probes.iter().flat_map(|(_, it)| it.samples()).collect();
        let (mut code, mut bytes) = (Vec::new(), HashMap::new());
        for sample in samples {
            match sample {
                Sample::Code(function) => code.push((sample, function.clone())),
                Sample::Surroundings(functions) => {
                    let object = self.compile(functions.iter().cycle().take(COPIES))?;
                    let inside: u64 = object.functions.values().sum();
                    let outside = object.code_and_unwind_tables.saturating_sub(inside);
                    bytes.insert(sample, outside as f64 / COPIES as f64);
                }
            }
        }
        let object = self.compile(code.iter().map(|(_, function)| function))?;
        for (index, (sample, _)) in code.iter().enumerate() {
            let size = object.functions.get(&format!("probe{index}"));
            bytes.insert(sample, *size.context("llc left a probe out")? as f64);
        }
        Ok(probes.iter().map(|(_, formula)| formula.evaluate(&bytes)).collect())
    }

    fn compile<'a>(&self, functions: impl Iterator<Item = &'a String>) -> Result<Object> {
        let mut text = format!("target triple = \"{}\"\n{}", self.triple, probes::declarations());
        for (index, function) in functions.enumerate() {
            text += &function.replace("@probe", &format!("@probe{index}"));
        }
        let scratch = project::scratch_dir()?;
        let module = scratch.path().join("probes.ll");
        fs::write(&module, text.replace("WORD", self.word))?;
        Object::compile(&module, self.target)
    }
}

impl Object {
    /// Without the machine outliner, which would share the code that is to be measured.
    pub(super) fn compile(module: &Path, target: Target) -> Result<Self> {
        let (sh, scratch) = (Shell::new()?, project::scratch_dir()?);
        let (llc, flags) = (Llvm::CURRENT.tool("llc")?, target.llc_flags());
        let (object, linked) = (scratch.path().join("module.o"), scratch.path().join("module"));
        let compile = cmd!(sh, "{llc} -O2 -enable-machine-outliner=never {flags...}");
        process::run(compile.arg(module).arg("-o").arg(&object))?;
        // These linkers shorten calls and addresses, so only linked sizes are true.
        let (linker, flags) = match target {
            Target::Riscv64 => ("ld.lld", RISC_V_LINK),
            Target::Wasm32 => ("wasm-ld", WASM_LINK),
            _ => return Self::read(&object),
        };
        let linker = Llvm::CURRENT.tool(linker)?;
        process::run(cmd!(sh, "{linker} {flags...} {object} -o {linked}"))?;
        Self::read(&linked)
    }

    fn read(object: &Path) -> Result<Self> {
        const SECTIONS: &[&str] = &[".text", "CODE", ".eh_frame", ".gcc_except_table", ".ARM.ex"];
        let sh = Shell::new()?;
        let (nm, size) = (Llvm::CURRENT.tool("llvm-nm")?, Llvm::CURRENT.tool("llvm-size")?);
        let mut functions = HashMap::new();
        for line in process::run(cmd!(sh, "{nm} --print-size --radix=d {object}"))?.lines() {
            if let [_, size, "T" | "t" | "W", name] = line.split(' ').collect::<Vec<_>>()[..] {
                functions.insert(name.to_owned(), size.parse()?);
            }
        }
        let mut code_and_unwind_tables = 0;
        for line in process::run(cmd!(sh, "{size} --format=sysv {object}"))?.lines() {
            if let [name, size, _] = line.split_whitespace().collect::<Vec<_>>()[..]
                && SECTIONS.iter().any(|section| name.starts_with(section))
            {
                code_and_unwind_tables += size.parse::<u64>()?;
            }
        }
        Ok(Self { functions, code_and_unwind_tables })
    }
}
