//! pareir, built as one module and shrunk by its own `-Oz`, gives the outputs that it gave before.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::{Job, Options};
use crate::corpus::{self, Target};
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{compare, process, project};

const MODULES: &[&str] = &["lua.fe", "lua-clang14.fe", "zlib.O2-g", "sqlite.Oz", "luau.Oz"];

const PIPELINES: &[&str] = &["sroa,loop-idiom,common-gep,verify", "default<Oz>"];

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    // Building the module takes longer than all the quick checks together.
    Ok(Vec::from_iter((!options.quick).then(|| Job::new("pareir".to_owned(), check))))
}

fn check(pareir: &Pareir) -> Result<String> {
    let build = Build::as_one_module()?;
    let scratch = project::scratch_dir()?;
    let small = scratch.path().join("small.bc");
    pareir.opt(&build.module, &small, &["-Oz"])?;
    Llvm::CURRENT.verify(&small)?;
    let shrunk = Pareir { binary: build.link(&small)? };

    let mut inputs = vec![build.module.clone()];
    for module in corpus::select(MODULES)? {
        inputs.push(module.build()?);
    }
    let mut runs = 0;
    for input in &inputs {
        for (pipeline, format) in
            PIPELINES.iter().flat_map(|pipeline| [(pipeline, "ll"), (pipeline, "bc")])
        {
            let [before, after] =
                ["before", "after"].map(|stem| scratch.path().join(format!("{stem}.{format}")));
            build.original.opt(input, &before, &["-p", pipeline])?;
            shrunk.opt(input, &after, &["-p", pipeline])?;
            compare::same_bytes(&before, &after)
                .with_context(|| format!("{} after {pipeline}, as .{format}", input.display()))?;
            runs += 1;
        }
    }
    let before = Llvm::CURRENT.text_and_data(&build.original.binary)?;
    let after = Llvm::CURRENT.text_and_data(&shrunk.binary)?;
    Ok(format!("{runs} equal outputs; {after} bytes, against {before} from rustc"))
}

struct Build {
    original: Pareir,
    module: PathBuf,
    /// The allocator, which is written in C.
    libraries: Vec<PathBuf>,
}

impl Build {
    fn as_one_module() -> Result<Build> {
        let sh = Shell::new()?;
        let dir = project::target_dir().join("self-host");
        let module = dir.join("pareir.bc");
        sh.change_dir(project::root());
        for (setting, value) in [("OPT_LEVEL", "z"), ("LTO", "fat"), ("CODEGEN_UNITS", "1")] {
            sh.set_var(format!("CARGO_PROFILE_RELEASE_{setting}"), value);
        }
        process::run(cmd!(
            sh,
            "cargo rustc --quiet --release --package pareir-cli --bin pareir --target-dir {dir}
             -- --emit=llvm-bc={module}"
        ))?;
        let mut libraries = project::files_under(&dir.join("release/build"))?;
        libraries.retain(|file| file.extension().is_some_and(|extension| extension == "a"));
        ensure!(!libraries.is_empty(), "the build made no static library");
        Ok(Build { original: Pareir { binary: dir.join("release/pareir") }, module, libraries })
    }

    fn link(&self, module: &Path) -> Result<PathBuf> {
        let sh = Shell::new()?;
        let flags = Target::X86_64.llc_flags();
        let libraries = &self.libraries;
        let llc = Llvm::CURRENT.tool("llc")?;
        let clang = Llvm::CURRENT.tool("clang")?;
        let object = module.with_extension("o");
        let program = module.with_extension("");
        process::run(cmd!(sh, "{llc} -O2 {flags...} {module} -o {object}"))?;
        process::run(cmd!(
            sh,
            "{clang} {object} {libraries...} -Wl,--gc-sections -lm -o {program}"
        ))?;
        Ok(program)
    }
}
