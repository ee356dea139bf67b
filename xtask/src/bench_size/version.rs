//! One version of a module, and what is compiled and measured from it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::Measure;
use crate::corpus::{Module, Target};
use crate::llvm::SMALLEST;
use crate::pareir::Pareir;
use crate::{cache, process, project, workload};

/// The C library is left out, and the exported symbols are the only roots.
const ELF_LINK: &[&str] =
    &["--gc-sections", "--icf=all", "--entry=0", "--unresolved-symbols=ignore-all"];

/// `wasm-ld` cannot fold identical code.
const WASM_LINK: &[&str] = &["--gc-sections", "--no-entry", "--allow-undefined", "--strip-all"];

/// The flags of `wasm-opt`, with the features that clang uses by default: a stripped file does not
/// list them.
const WASM_OPT: &[&str] = &[
    "-Oz",
    "--enable-bulk-memory",
    "--enable-multivalue",
    "--enable-mutable-globals",
    "--enable-nontrapping-float-to-int",
    "--enable-reference-types",
    "--enable-sign-ext",
];

pub(super) type Symbols = BTreeSet<String>;

pub(super) struct Version<'a> {
    module: &'a Module,
    ir: PathBuf,
    /// Keeps what is made from `ir`.
    dir: PathBuf,
}

impl<'a> Version<'a> {
    pub(super) fn input(module: &'a Module) -> Result<Self> {
        Ok(Version { module, ir: module.build()?, dir: reference_dir(module, "input") })
    }

    /// `None` if LLVM's output is not valid.
    pub(super) fn after_llvm(module: &'a Module) -> Result<Option<Self>> {
        let input = module.build()?;
        let dir = reference_dir(module, "llvm");
        let ir = dir.join("module.ll");
        let release = module.llvm.release_of("opt")?;
        let source = cache::version_of(&input)?;
        cache::ensure(&ir, &format!("{release}\n{SMALLEST:?}\n{source}\n"), |output| {
            let sh = Shell::new()?;
            let opt = module.llvm.tool("opt")?;
            process::run(cmd!(sh, "{opt} {SMALLEST...} -S {input} -o {output}"))?;
            Ok(())
        })?;
        if let Err(error) = module.llvm.verify(&ir) {
            let reason = error.root_cause().to_string();
            let start: Vec<_> = reason.lines().skip(1).take(2).collect();
            eprintln!("LLVM's pipeline breaks {}: {}", module.name(), start.join("\n"));
            return Ok(None);
        }
        Ok(Some(Version { module, ir, dir }))
    }

    pub(super) fn after_pareir(
        module: &'a Module,
        pareir: &Pareir,
        arguments: &[&str],
        dir: &Path,
    ) -> Result<Self> {
        let ir = dir.join("module.ll");
        pareir.opt(&module.build()?, &ir, arguments)?;
        module.llvm.verify(&ir).context("after pareir")?;
        Ok(Version { module, ir, dir: dir.to_owned() })
    }

    /// Weak symbols are left out: they are copies of inline functions, which no user counts on.
    pub(super) fn exports(&self) -> Result<Symbols> {
        let sh = Shell::new()?;
        let nm = self.module.llvm.tool("llvm-nm")?;
        let object = self.object()?;
        let names =
            process::run(cmd!(sh, "{nm} --defined-only --extern-only --no-weak -j {object}"))?;
        Ok(names.lines().map(str::to_owned).collect())
    }

    pub(super) fn measure(&self, measure: Measure, exports: &Symbols) -> Result<u64> {
        match measure {
            Measure::Object => self.module.llvm.text_and_data(&self.object()?),
            Measure::Linked if self.module.target == Target::Wasm32 => {
                Ok(fs::metadata(self.linked(exports)?)?.len())
            }
            Measure::Linked => self.module.llvm.text_and_data(&self.linked(exports)?),
            Measure::WasmOpt => Ok(fs::metadata(self.after_wasm_opt(exports)?)?.len()),
            Measure::Instructions => self.executed_instructions(),
        }
    }

    fn object(&self) -> Result<PathBuf> {
        self.compile("module.o", &[])
    }

    fn compile(&self, name: &str, extra_flags: &[&str]) -> Result<PathBuf> {
        let flags = [&["-O2"], self.module.target.llc_flags(), extra_flags].concat();
        self.derive(name, &self.module.llvm.tool("llc")?, &flags, &self.ir)
    }

    fn linked(&self, exports: &Symbols) -> Result<PathBuf> {
        let (linker, flags, keep, object) = match self.module.target {
            Target::Wasm32 => ("wasm-ld", WASM_LINK, "--export", self.object()?),
            _ => {
                let object =
                    self.compile("sections.o", &["-function-sections", "-data-sections"])?;
                ("ld.lld", ELF_LINK, "--undefined", object)
            }
        };
        let roots: Vec<_> = exports.iter().map(|name| format!("{keep}={name}")).collect();
        let flags: Vec<_> = flags.iter().copied().chain(roots.iter().map(String::as_str)).collect();
        self.derive("linked", &self.module.llvm.tool(linker)?, &flags, &object)
    }

    fn after_wasm_opt(&self, exports: &Symbols) -> Result<PathBuf> {
        let wasm_opt = process::tool("wasm-opt", "binaryen")?;
        self.derive("optimized.wasm", &wasm_opt, WASM_OPT, &self.linked(exports)?)
    }

    fn executed_instructions(&self) -> Result<u64> {
        let path = self.dir.join("instructions");
        let object = self.object()?;
        let sources = workload::hash_sources(self.module)?;
        cache::ensure(&path, &format!("{}\n{sources}\n", cache::version_of(&object)?), |path| {
            Ok(fs::write(path, workload::executed_instructions(self.module, &object)?.to_string())?)
        })?;
        Ok(fs::read_to_string(path)?.parse()?)
    }

    /// The file that `tool` makes of `input`, kept under `name`.
    fn derive(&self, name: &str, tool: &Path, flags: &[&str], input: &Path) -> Result<PathBuf> {
        let path = self.dir.join(name);
        let release = cache::version_of(tool)?;
        let source = cache::version_of(input)?;
        cache::ensure(&path, &format!("{release}\n{flags:?}\n{source}\n"), |output| {
            let sh = Shell::new()?;
            process::run(cmd!(sh, "{tool} {flags...} {input} -o {output}"))?;
            Ok(())
        })?;
        Ok(path)
    }
}

fn reference_dir(module: &Module, version: &str) -> PathBuf {
    project::reference_dir().join(format!("{}.size-{version}", module.name()))
}
