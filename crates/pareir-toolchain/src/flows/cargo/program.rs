//! The third role: takes the modules out of a link or a static library, and puts objects in.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::plan::Plan;
use crate::llc::Llc;
use crate::lld::{
    LastLink, Link, LinkJob, Products, Rehearsal, Rehearsed, RustModules, rehearse, remove_aliases,
};
use crate::rustc::{Member, ModuleForm, RustInputs, RustLinkJob, write_archive};

/// Names the file with the [`Plan`]. The wrapper sets it, which tells the linker its role.
pub(super) const PLAN_VARIABLE: &str = "PAREIR_CARGO_PLAN";

/// All the Rust code of one artifact.
pub struct RustProgram {
    link: Link,
    output: PathBuf,
    destination: Destination,
    scratch: PathBuf,
    messages_file: PathBuf,
}

/// What the objects go into.
enum Destination {
    Linker(RustLinkJob),
    /// With the members that are no modules.
    Library(Vec<Member>),
}

/// Whether rustc started this process as its linker.
pub fn is_linker() -> bool {
    env::var_os(PLAN_VARIABLE).is_some()
}

/// Carries out `arguments`, which rustc gave its linker. `optimize` has to
/// [finish](LastLink::finish) the program that it gets.
pub fn link(
    arguments: &[OsString],
    optimize: impl FnOnce(&RustProgram) -> Result<()>,
) -> Result<()> {
    let plan_file = env::var_os(PLAN_VARIABLE).context("run this as `cargo pareir build`")?;
    let plan: Plan = serde_json::from_slice(&fs::read(plan_file)?)?;
    let mut job = RustLinkJob::parse(&plan.linker, arguments);
    let output = job.output().context("rustc gave its linker no output")?.to_owned();
    if !plan.keeps_plugin_options {
        job.drop_plugin_options();
    }
    let mut inputs = plan.inputs()?;
    job.take_modules(&mut inputs, &plan.scratch)?;

    let linker_job = LinkJob::from_words(["ld"].into_iter().chain(job.linker_words()));
    let link = plan.link(&output, inputs, Some(&linker_job))?;
    optimize(&RustProgram::new(&plan, link, &output, Destination::Linker(job)))?;
    Ok(fs::write(plan.output_note(), output.to_string_lossy().as_bytes())?)
}

impl RustProgram {
    pub(super) fn of_library(plan: &Plan, library: &Path) -> Result<Self> {
        let mut inputs = plan.inputs()?;
        let other_members = inputs.take_from_archive(library)?;
        let link = plan.link(library, inputs, None)?;
        Ok(Self::new(plan, link, library, Destination::Library(other_members)))
    }

    fn new(plan: &Plan, link: Link, output: &Path, destination: Destination) -> Self {
        Self {
            link,
            output: output.to_owned(),
            destination,
            scratch: plan.scratch.clone(),
            messages_file: plan.messages_file(),
        }
    }

    /// Has `line` printed when rustc has ended, since rustc hides what a linker prints.
    pub fn say(&self, line: &str) {
        let file = File::options().create(true).append(true).open(&self.messages_file);
        _ = file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes()));
    }

    fn objects(&self, products: Products) -> impl Iterator<Item = Member> {
        products.objects.into_iter().enumerate().map(|(index, object)| Member {
            name: format!("{}.lto.{index}.o", self.link.name()),
            bytes: object.output.product,
        })
    }

    fn save_objects(&self, products: Products) -> Result<Vec<PathBuf>> {
        let save = |object: Member| {
            let path = self.scratch.join(object.name);
            fs::write(&path, object.bytes)
                .with_context(|| format!("cannot write {}", path.display()))?;
            Ok(path)
        };
        self.objects(products).map(save).collect()
    }
}

impl LastLink for RustProgram {
    fn link(&self) -> &Link {
        &self.link
    }

    fn output(&self) -> &Path {
        &self.output
    }

    fn finish(&self, products: Products) -> Result<()> {
        let messages = self.link.replay_jobs(&products)?;
        String::from_utf8_lossy(&messages).lines().for_each(|line| self.say(line));
        match &self.destination {
            Destination::Library(others) => write_archive(
                &self.output,
                &Vec::from_iter(self.objects(products).chain(others.iter().cloned())),
            ),
            Destination::Linker(job) => {
                let alias_suffix = products.alias_suffix;
                job.run(&self.save_objects(products)?, &self.scratch)?;
                remove_aliases(&self.output, alias_suffix)
            }
        }
    }

    fn rehearse(&self, products: Products, kind: Rehearsal) -> Result<Rehearsed> {
        let Destination::Linker(job) = &self.destination else {
            bail!("a static library is not linked")
        };
        let dropped = kind.dropped_options();
        rehearse(&self.link, &self.output, kind, |output, options| {
            Ok(job.changed_command(&self.save_objects(products)?, output, dropped, options))
        })
    }
}

impl Plan {
    /// What messages and reports call the artifact.
    pub(super) fn name_of(&self, artifact: &Path) -> String {
        let file_name = artifact.file_name().unwrap_or_default().to_string_lossy();
        file_name.replacen(&self.file_stem, &self.public_stem, 1)
    }

    fn inputs(&self) -> Result<RustInputs> {
        match self.form {
            ModuleForm::Text => RustInputs::with_text(&self.text_modules()),
            _ => Ok(RustInputs::default()),
        }
    }

    /// `linker` is `None` for a static library.
    fn link(&self, output: &Path, inputs: RustInputs, linker: Option<&LinkJob>) -> Result<Link> {
        let settings = &self.code_generation;
        let modules = RustModules {
            native_references: inputs.native_references,
            is_merged: self.form == ModuleForm::Merged,
            size_level: settings.size_level,
            standard_crates: standard_crates(&self.library_folder),
            drops_debug_information: settings.strips_debug_information && linker.is_some(),
            assembly_prologue: settings.assembly_prologue.clone(),
        };
        let job = LinkJob::from_words(self.lld_words(output, linker.is_none()));
        let llc = self.llc.as_ref().map(|llc| Llc::new(llc.into()).with_settings(settings));
        Link::of_rust(job, llc, linker, inputs.modules, modules)
    }

    /// The command with which lld would do this link's LTO itself.
    fn lld_words(&self, output: &Path, is_library: bool) -> Vec<String> {
        let settings = &self.code_generation;
        let mut words = self.lld.clone().unwrap_or_else(|| vec!["lld".into()]);
        words.extend(["-o".into(), self.name_of(output)]);
        words.push(format!("--lto-O{}", settings.optimizer_level));
        words.push(format!("--lto-CGO{}", settings.code_generator_level));
        words.extend(settings.flags.iter().map(|flag| format!("--mllvm={flag}")));
        if settings.is_position_independent {
            words.push("--pie".into());
        }
        if is_library {
            words.push("-r".into());
        }
        if settings.splits_dwarf && self.lld.is_some() && !self.is_wasm {
            words.push(format!("--plugin-opt=dwo_dir={}", self.split_dwarf_folder().display()));
        }
        words
    }
}

/// What the names of the members of each `rlib` in `folder` start with.
fn standard_crates(folder: &Path) -> BTreeSet<String> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = files.filter_map(|file| file.file_name().into_string().ok());
    names
        .filter_map(|name| Some(name.strip_prefix("lib")?.strip_suffix(".rlib")?.to_owned()))
        .collect()
}
