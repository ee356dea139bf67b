//! `cargo xtask corpus`: real programs as LLVM IR, one whole module each.

mod catalog;
mod clang;
mod rustc;
mod target;
mod units;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

pub(crate) use self::catalog::{Language, Library, Module, Source, Variant, modules};
pub(crate) use self::target::Target;
pub(crate) use self::units::TranslationUnit;
use crate::{cache, project};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Programs (`lua`, `lua-clang14`) or single modules (`sqlite.fe`) [default: all]
    names: Vec<String>,
    /// Only these variants
    #[arg(long, value_delimiter = ',')]
    variant: Vec<Variant>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let mut modules = if options.names.is_empty() { modules() } else { select(&options.names)? };
    if !options.variant.is_empty() {
        modules.retain(|module| options.variant.contains(&module.variant));
    }
    ensure!(!modules.is_empty(), "none of these programs has such a variant");

    let paths: Vec<_> = modules.iter().par_bridge().map(Module::build).collect();
    for path in paths {
        path?;
    }
    println!("{} modules are up to date in {}", modules.len(), dir().display());
    Ok(())
}

/// The modules of the programs (`lua`) and the single modules (`lua.fe`) with these names.
pub(crate) fn select(names: &[impl AsRef<str>]) -> Result<Vec<Module>> {
    let all = modules();
    let is_named = |module: &Module, name: &str| name == module.stem() || name == module.name();
    for name in names.iter().map(AsRef::as_ref) {
        ensure!(
            all.iter().any(|module| is_named(module, name)),
            "the corpus has no `{name}`; it has {}",
            all.iter().map(Module::name).collect::<Vec<_>>().join(", ")
        );
    }
    Ok(all
        .into_iter()
        .filter(|module| names.iter().any(|name| is_named(module, name.as_ref())))
        .collect())
}

fn dir() -> PathBuf {
    project::target_dir().join("corpus")
}

impl Module {
    /// The module's file, built first if it is missing or stale.
    pub(crate) fn build(&self) -> Result<PathBuf> {
        let name = self.name();
        let path = dir().join(format!("{name}.ll"));
        let recipe = match &self.program.source {
            Source::Clang(library) => clang::recipe(self, library)?,
            Source::Rustc => rustc::recipe(self)?,
        };
        cache::ensure(&path, &recipe, |output| {
            let start = Instant::now();
            match &self.program.source {
                Source::Clang(library) => clang::compile(self, library, output)?,
                Source::Rustc => rustc::compile(self, output)?,
            }
            eprintln!("built {name}.ll in {:.0?}", start.elapsed());
            Ok(())
        })
        .with_context(|| format!("cannot build {name}.ll"))?;
        Ok(path)
    }
}
