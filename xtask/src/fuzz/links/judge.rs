//! Runs one link command in the folder `plain`, and through pareir in `ours`, and compares the two.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::{Context, Error, Result, bail, ensure};

use super::command::{DEPFILE, LinkCommand, Output};
use super::pool::{LOADER, Pool};
use super::symbols::{self, READELF_FLAGS, Symbols};
use crate::corpus::Target;
use crate::fuzz::script::Script;
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{compare, process, project, workload};

const PLAIN: &str = "plain";
const OURS: &str = "ours";
const OUTPUT: &str = "./output";

/// If lld gives one of these reasons for refusing a link, pareir must give it too.
const REASONS: [&str; 2] = ["duplicate symbol", "undefined symbol"];

/// How node refuses a module that imports more than WASI.
const UNMET_IMPORT: &str = "module=\"env\"";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Agreement {
    BothRun,
    NeitherLinks,
    /// As with a shared library that lacks a symbol.
    PlainDoesNotRun,
}

pub(super) struct Trial<'a> {
    pool: &'a Pool,
    command: &'a LinkCommand,
    pub(super) script: Script,
}

impl<'a> Trial<'a> {
    /// Makes the command's inputs.
    pub(super) fn prepare(pool: &'a Pool, command: &'a LinkCommand) -> Result<Trial<'a>> {
        let mut script = Script::new()?;
        // Either link may fail, and the other must still run.
        script.add_check(format!("set +e; mkdir -p {PLAIN} {OURS}; chmod -f +x pool/{LOADER}"));
        // A thin archive holds the path that the pool had when it was made.
        script.add_check("rm -f *.a".to_owned());
        let dir = script.directory().to_owned();
        symlink(pool.dir(), dir.join("pool"))?;
        fs::create_dir(dir.join(PLAIN))?;
        fs::create_dir(dir.join(OURS))?;
        for file in &command.files {
            fs::write(dir.join(&file.name), format!("{}\n", file.text))?;
        }
        for archive in &command.archives {
            // lld needs no index, and with a target `ar` loads no plugin to read bitcode.
            let mut ar = vec![binutil("ar")?, "rcS".to_owned(), "--target=elf64-x86-64".to_owned()];
            ar.extend(archive.is_thin.then(|| "--thin".to_owned()));
            ar.push(archive.name.clone());
            ar.extend_from_slice(&archive.members);
            script.run(&ar, &[])?;
        }
        Ok(Trial { pool, command, script })
    }

    pub(super) fn judge(&mut self, pareir: &Pareir) -> Result<Agreement> {
        let mut launcher = vec![word(&pareir.binary), "link".to_owned()];
        launcher.extend(self.command.pareir_options.iter().map(|option| (*option).to_owned()));
        let mut clang = vec![word(&Llvm::CURRENT.tool("clang")?)];
        clang.extend(self.pool.target.clang_flags()?.iter().map(|flag| (*flag).to_owned()));
        clang.extend_from_slice(&self.command.arguments);

        let plain = self.run_in(PLAIN, &clang, &["-o", OUTPUT]);
        let ours = self.run_in(OURS, &[launcher, clang].concat(), &["-o", OUTPUT]);
        match (plain, ours) {
            (Ok(_), Ok(_)) => {}
            (Ok(_), Err(error)) => bail!("it links only without pareir: {error:#}"),
            (Err(error), Ok(_)) => bail!("it links only through pareir; without it: {error:#}"),
            (Err(plain), Err(ours)) => return self.compare_refusals(&plain, &ours),
        }
        self.compare_side_files()?;
        if self.pool.is_elf() {
            self.symbols(OURS)?.check_against(&self.symbols(PLAIN)?)?;
        }
        self.compare_runs()
    }

    fn run_in(&mut self, folder: &str, command: &[String], arguments: &[&str]) -> Result<String> {
        let env = ["env", "--unset=PAREIR_PASSES", "--chdir", folder, "PAREIR_CACHE=../pool/cache"];
        self.script.run(&[&env.map(str::to_owned), command].concat(), arguments)
    }

    fn compare_refusals(&self, plain: &Error, ours: &Error) -> Result<Agreement> {
        let [plain, ours] = [plain, ours].map(Error::to_string);
        let keeps_reason = |reason: &&str| !plain.contains(reason) || ours.contains(reason);
        let is_from_lld = ours.contains("ld.lld") || ours.contains("wasm-ld");
        ensure!(
            is_from_lld && REASONS.iter().all(keeps_reason),
            "it fails for another reason: {ours}\nwithout pareir: {plain}"
        );
        ensure!(
            !self.script.directory().join(OURS).join(OUTPUT).exists(),
            "it fails with an output"
        );
        Ok(Agreement::NeitherLinks)
    }

    fn compare_side_files(&self) -> Result<()> {
        let [plain, ours] = [PLAIN, OURS].map(|folder| self.script.directory().join(folder));
        symbols::same_set("files", &file_names(&plain)?, &file_names(&ours)?)?;
        if plain.join(DEPFILE).exists() {
            let words = |dir: &Path| -> Result<BTreeSet<String>> {
                let text = fs::read_to_string(dir.join(DEPFILE))?;
                Ok(text.split_whitespace().map(str::to_owned).collect())
            };
            symbols::same_set("dependencies", &words(&plain)?, &words(&ours)?)?;
        }
        Ok(())
    }

    fn symbols(&mut self, folder: &str) -> Result<Symbols> {
        let arguments = [READELF_FLAGS, &[OUTPUT]].concat();
        let listing = self.run_in(folder, &[binutil("readelf")?], &arguments)?;
        self.script.redirect(&format!("{folder}.symbols"));
        Symbols::parse(&listing)
    }

    /// The output shows the order of constructors and records, and for wasm the exports too.
    fn compare_runs(&mut self) -> Result<Agreement> {
        let mut command = match self.command.output {
            Output::Shared => vec![format!("../pool/{LOADER}")],
            Output::Wasm => wasm_launcher()?,
            Output::Pie | Output::NonPie | Output::Static => Vec::new(),
        };
        command.push(OUTPUT.to_owned());
        let [plain, ours] = [PLAIN, OURS].map(|folder| {
            let printed = self.run_in(folder, &command, &[]);
            self.script.redirect(&format!("{folder}.stdout"));
            printed
        });
        self.script.add_check(format!("diff {PLAIN}.stdout {OURS}.stdout"));
        match (plain, ours) {
            (Ok(plain), Ok(ours)) => {
                compare_outputs(&plain, &ours)?;
                Ok(Agreement::BothRun)
            }
            (Ok(_), Err(error)) => bail!("it runs only without pareir: {error:#}"),
            // Under `--allow-undefined`, lld may import a symbol that no code uses.
            (Err(error), Ok(_)) if error.to_string().contains(UNMET_IMPORT) => {
                Ok(Agreement::PlainDoesNotRun)
            }
            (Err(error), Ok(_)) => bail!("it runs only through pareir; without it: {error:#}"),
            (Err(_), Err(_)) => Ok(Agreement::PlainDoesNotRun),
        }
    }
}

/// A wasm module may do without some imports. All else is the same.
fn compare_outputs(plain: &str, ours: &str) -> Result<()> {
    let is_import = |line: &&str| line.starts_with("import ");
    let [plain_imports, our_imports] =
        [plain, ours].map(|text| text.lines().filter(is_import).map(str::to_owned).collect());
    symbols::nothing_new("imports", &plain_imports, &our_imports)?;
    let [plain, ours] = [plain, ours].map(|text| text.lines().filter(|line| !is_import(line)));
    compare::same_lines(plain, ours).context("it prints something else")
}

/// The usual launcher, with a script that first lists the module's imports and exports.
fn wasm_launcher() -> Result<Vec<String>> {
    let mut launcher = workload::launcher(Target::Wasm32)?;
    launcher.pop();
    launcher.push(workload::targets_dir().join("wasi-with-interface.mjs").into());
    Ok(launcher.iter().map(|argument| word(Path::new(argument))).collect())
}

fn file_names(dir: &Path) -> Result<BTreeSet<String>> {
    project::files_under(dir)?.iter().map(|file| Ok(word(file.strip_prefix(dir)?))).collect()
}

/// GNU's tools start in a tenth of the time of LLVM's.
fn binutil(name: &str) -> Result<String> {
    Ok(word(&process::tool(name, "binutils")?))
}

fn word(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
