//! The C and C++ programs of the corpus, built file by file with `-flto` as their users build them.

mod edit;
mod link;
mod sites;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::prelude::*;
use xshell::Shell;

pub(crate) use self::edit::{Edit, EditKind, Editor, Lines};
pub(crate) use self::link::{Link, Stats};
use crate::corpus::{Library, Module, Source, Target, TranslationUnit};
use crate::{cache, process, project, workload};

#[derive(Clone, Copy)]
pub(crate) enum Lto {
    Full,
    Thin,
}

impl Lto {
    fn flag(self) -> &'static str {
        match self {
            Lto::Full => "-flto=full",
            Lto::Thin => "-flto=thin",
        }
    }
}

/// A program's objects in a folder, and the command that links them there.
pub(crate) struct Build {
    /// The library's files, without the driver.
    units: Vec<TranslationUnit>,
    /// For the compiler, beside those of the corpus.
    flags: Vec<&'static str>,
    pub(crate) link: Link,
}

impl Build {
    /// Fills `dir` with the objects of `module` and its driver. They are compiled only once.
    pub(crate) fn new(
        module: Module,
        lto: Lto,
        flags: &[&'static str],
        dir: &Path,
    ) -> Result<Build> {
        let library = library(&module)?;
        let units = TranslationUnit::all_of(module, library)?;
        let flags = [&[lto.flag()], flags].concat();

        let mut objects: Vec<_> = units.iter().map(|unit| object_name(&unit.source)).collect();
        objects.push(DRIVER.to_owned());
        let mut arguments = link_flags(module.target)?;
        arguments.push(lto.flag().to_owned());
        arguments.push(optimization_level(&units[0]).to_owned());
        arguments.extend(objects);
        let link = Link::new(&units[0].compiler, arguments, dir)?;

        let build = Build { units, flags, link };
        build.add_driver(library)?;
        build.units.par_iter().try_for_each(|unit| build.compile(unit, &unit.root))?;
        Ok(build)
    }

    /// The link with all that the program needs to start under [`workload::launcher`].
    pub(crate) fn into_runnable_link(self) -> Result<Link> {
        let mut link = self.link;
        link.arguments.retain(|argument| argument != WITHOUT_RUNTIME);
        link.arguments.extend(workload::lld_runtime_arguments(self.units[0].module.target)?);
        Ok(link)
    }

    /// Takes `sources` out of LTO and out of an editor's reach.
    pub(crate) fn use_machine_code_for(&mut self, sources: &[&str]) -> Result<()> {
        let is_named =
            |unit: &mut TranslationUnit| sources.iter().any(|name| unit.source == Path::new(name));
        let units: Vec<_> = self.units.extract_if(.., is_named).collect();
        self.flags.push("-fno-lto");
        units.iter().try_for_each(|unit| self.compile(unit, &unit.root))?;
        self.flags.pop();
        Ok(())
    }

    /// Replaces the object of `unit` with one from the sources under `root`, where its file may
    /// have been edited.
    fn compile(&self, unit: &TranslationUnit, root: &Path) -> Result<()> {
        let source = unit.source.to_string_lossy();
        let version = cache::hash_files(root, &[&source])?;
        let cached = self.cache_dir().join(format!("{version}.o"));
        cache::ensure(&cached, &unit.recipe, |object| {
            let sh = Shell::new()?;
            let clang = unit.clang(&sh).args(&self.flags);
            sh.change_dir(root);
            process::run(clang.arg(&unit.source).arg("-o").arg(object)).map(drop)
        })?;
        fs::copy(cached, self.link.path(&object_name(&unit.source)))?;
        Ok(())
    }

    fn add_driver(&self, library: &Library) -> Result<()> {
        let like = &self.units[0];
        let module = &like.module;
        let source =
            workload::dir(module).join("driver").with_extension(library.language.extension());
        let cached = self.cache_dir().join(DRIVER);
        let recipe = format!("{}{}\n", like.recipe, workload::hash_sources(module)?);
        cache::ensure(&cached, &recipe, |object| {
            let sh = Shell::new()?;
            let clang = like.clang(&sh).args(&self.flags);
            let clang = clang.arg("-I.").arg("-I").arg(workload::support_dir());
            process::run(clang.arg(&source).arg("-o").arg(object)).map(drop)
        })?;
        fs::copy(cached, self.link.path(DRIVER))?;
        Ok(())
    }

    fn cache_dir(&self) -> PathBuf {
        let name = format!("{}{}", self.units[0].module.name(), self.flags.concat());
        project::reference_dir().join("lto").join(name)
    }
}

const DRIVER: &str = "driver.o";

/// Lets a program link with no start file and no C library, so that it can be measured but not run.
const WITHOUT_RUNTIME: &str = "-Wl,--entry=main,--unresolved-symbols=ignore-all";

fn library(module: &Module) -> Result<&'static Library> {
    match &module.program.source {
        Source::Clang(library) => Ok(library),
        Source::Rustc => bail!("{} is not built with clang", module.program.name),
    }
}

fn object_name(source: &Path) -> String {
    source.with_extension("o").to_string_lossy().replace('/', "-")
}

fn optimization_level(unit: &TranslationUnit) -> &'static str {
    let level = unit.flags.iter().find(|flag| flag.starts_with("-O"));
    level.expect("each variant has a level")
}

fn link_flags(target: Target) -> Result<Vec<String>> {
    let libraries: &[&str] = match target {
        Target::X86_64 | Target::Aarch64 | Target::Riscv64 => &["-lm"],
        Target::Wasm32 => &[],
        Target::CortexM => &["-nostdlib", WITHOUT_RUNTIME],
    };
    let always = &["-fuse-ld=lld", "-Wl,--gc-sections"];
    let flags = [target.clang_flags()?, always, libraries].concat();
    Ok(flags.into_iter().map(str::to_owned).collect())
}
