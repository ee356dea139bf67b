//! `loop-idiom` forms the fills and copies that LLVM's pass forms.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::{Job, Modules, Options};
use crate::corpus::Module;
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{cache, process, project};

/// What LLVM's pass needs to have run before it.
const PREFIX: &str = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-simplify,\
    lcssa,loop-mssa(loop-rotate,licm),simplifycfg,instcombine<no-verify-fixpoint>,loop(indvars)";

const MODULES: Modules = Modules {
    quick: &["zlib.fe", "lua.fe", "zstd.fe"],
    full: &["zlib.fe", "lua.fe", "sqlite.fe", "zstd.fe", "luau.fe"],
};

/// How the names of the remarks for a new `memset`, `memcpy` or `memmove` start.
const LLVM_REMARKS: &str = "ProcessLoop";
const OUR_REMARKS: &str = "Mem";

/// How many idioms were formed in each function.
type Idioms = BTreeMap<String, usize>;

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let canonical = |module: Module| {
        Job::new(format!("{} canonical", module.name()), move |pareir| {
            check_canonical(pareir, &module)
        })
    };
    let mut jobs: Vec<_> = MODULES.select(options)?.into_iter().map(canonical).collect();
    let modules = MODULES.select(options)?;
    jobs.push(Job::new("after sroa alone".to_owned(), move |pareir| {
        check_unrotated(pareir, &modules)
    }));
    Ok(jobs)
}

fn check_canonical(pareir: &Pareir, module: &Module) -> Result<String> {
    let (input, theirs) = reference(module)?;
    let ours = formed_by_pareir(pareir, &input, "loop-idiom")?;
    let missed = missed(&ours, &theirs);
    let report = format!("pareir forms {} and LLVM {}", total(&ours), total(&theirs));
    ensure!(missed.is_empty(), "{report}; missed: {missed:?}");
    Ok(report)
}

fn check_unrotated(pareir: &Pareir, modules: &[Module]) -> Result<String> {
    let mut formed = 0;
    let mut wanted = 0;
    let mut all_missed = Idioms::new();
    for module in modules {
        let (_, theirs) = reference(module)?;
        let ours = formed_by_pareir(pareir, &module.build()?, "sroa,loop-idiom")?;
        formed += total(&ours);
        wanted += total(&theirs);
        for (function, count) in missed(&ours, &theirs) {
            all_missed.insert(format!("{} {function}", module.name()), count);
        }
    }
    let matched = wanted - total(&all_missed);
    let report = format!(
        "pareir forms {formed}, among them {matched} of the {wanted} that LLVM forms after its \
         prefix; missed: {all_missed:?}"
    );
    ensure!(4 * matched >= 3 * wanted, report);
    Ok(report)
}

fn formed_by_pareir(pareir: &Pareir, input: &Path, pipeline: &str) -> Result<Idioms> {
    let scratch = project::scratch_dir()?;
    let [output, remarks] = ["output.ll", "remarks.yaml"].map(|name| scratch.path().join(name));
    pareir.opt(input, &output, &["-p", pipeline, "--remarks", &remarks.to_string_lossy()])?;
    Llvm::CURRENT.verify(&output)?;
    Ok(count(&fs::read_to_string(remarks)?, OUR_REMARKS))
}

/// The module after the prefix, and what LLVM forms in it.
fn reference(module: &Module) -> Result<(PathBuf, Idioms)> {
    let input = module.build()?;
    let folder = project::reference_dir().join(format!("{}.idioms", module.name()));
    let release = Llvm::CURRENT.release_of("opt")?;
    let version = cache::version_of(&input)?;
    let files_in = |folder: &Path| ["canonical.ll", "remarks.yaml"].map(|name| folder.join(name));
    cache::ensure(&folder, &format!("{release}\n{version}\n{PREFIX}\n"), |folder| {
        let sh = Shell::new()?;
        let opt = Llvm::CURRENT.tool("opt")?;
        let [canonical, remarks] = files_in(folder);
        fs::create_dir(folder)?;
        process::run(cmd!(sh, "{opt} -passes={PREFIX} -S {input} -o {canonical}"))?;
        let idiom = cmd!(sh, "{opt} -passes=loop-idiom -disable-output {canonical}");
        process::run(idiom.arg("-pass-remarks-output").arg(remarks)).map(drop)
    })?;
    let [canonical, remarks] = files_in(&folder);
    let idioms = count(&fs::read_to_string(remarks)?, LLVM_REMARKS);
    ensure!(!idioms.is_empty(), "LLVM reports no idiom in {}", module.name());
    Ok((canonical, idioms))
}

fn count(remarks: &str, name_prefix: &str) -> Idioms {
    let mut idioms = Idioms::new();
    for remark in remarks.split("--- !").filter(|remark| remark.starts_with("Passed")) {
        let field = |key| {
            let value = remark.lines().find_map(|line| line.strip_prefix(key));
            value.unwrap_or_default().trim().trim_matches(['\'', '"'])
        };
        if field("Pass:") == "loop-idiom" && field("Name:").starts_with(name_prefix) {
            *idioms.entry(field("Function:").to_owned()).or_default() += 1;
        }
    }
    idioms
}

fn missed(ours: &Idioms, theirs: &Idioms) -> Idioms {
    let lacking = |(function, count): (&String, &usize)| {
        (function.clone(), count.saturating_sub(ours.get(function).copied().unwrap_or(0)))
    };
    theirs.iter().map(lacking).filter(|&(_, count)| count > 0).collect()
}

fn total(idioms: &Idioms) -> usize {
    idioms.values().sum()
}
