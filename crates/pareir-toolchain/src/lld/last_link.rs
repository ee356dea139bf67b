//! Links the partitions' objects into the program.
//!
//! Linking the objects in place of the bitcode would resolve symbols afresh, on other inputs, and
//! take other members from archives. So the command stays as it is, and each bitcode input becomes
//! a *stub*: bitcode with the same symbols and no code. The objects go last, where lld would put
//! LLVM's own, and their definitions replace those of the stubs.

use std::ffi::OsString;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::Archive;
use super::argument::{Argument, Kind};
use super::side_files::RealNames;
use super::{JobOutput, LastLink, Link, Rehearsal, Rehearsed, bindings, rehearse, scratch};
use crate::command::{ToolCommand, check_status};

/// Even with no code, LLVM's object says which processor and ABI it is for.
const KEPT_SETTINGS: &[&str] = &["mcpu", "mllvm"];

/// What the bitcode of a link has become.
#[derive(Clone)]
pub struct Products {
    /// One for each of [`Link::inputs`]. A stub's definitions are weak. One that no object defines
    /// is left out, or hidden under a name that ends in [`STUB_SUFFIX`](super::STUB_SUFFIX).
    pub stubs: Vec<Vec<u8>>,
    /// Has the program's module flags, and names a symbol of each lazy stub so that lld takes it.
    pub last_stub: Vec<u8>,
    /// The outputs of the optimizer's jobs, for their messages and remarks.
    pub optimized: Vec<JobOutput>,
    pub objects: Vec<Object>,
    /// Ends the names of the aliases that only tie the objects together.
    pub alias_suffix: &'static str,
}

/// The machine code of one partition.
#[derive(Clone)]
pub struct Object {
    pub partition: u64,
    pub output: JobOutput,
}

impl LastLink for Link {
    fn link(&self) -> &Link {
        self
    }

    fn output(&self) -> &Path {
        Path::new(self.name())
    }

    fn rehearse(&self, products: Products, kind: Rehearsal) -> Result<Rehearsed> {
        let mut names = RealNames::new(self.scratch.root());
        let dropped = kind.dropped_options();
        let rehearsed = rehearse(self, self.output(), kind, |output, options| {
            let (mut command, _) = self.prepare(products, dropped, &mut names)?;
            command.arguments.extend(options.into_iter().map(OsString::from));
            command.arguments.extend(["-o".into(), output.into()]);
            Ok(command)
        })?;
        let map = String::from_utf8_lossy(&names.restore(rehearsed.map.as_bytes())).into_owned();
        Ok(Rehearsed { map, ..rehearsed })
    }

    fn finish(&self, products: Products) -> Result<()> {
        _ = io::stderr().write_all(&self.replay_jobs(&products)?);
        let alias_suffix = products.alias_suffix;
        let mut names = RealNames::new(self.scratch.root());
        let (command, weak_names) = self.prepare(products, &[], &mut names)?;

        let result = command.capture(&self.scratch.new_folder()?)?;
        _ = io::stdout().write_all(&names.restore(&result.stdout));
        _ = io::stderr().write_all(&names.restore(&result.stderr));
        names.restore_side_files(&self.job)?;
        check_status(&command.name(), result.status)?;

        let mended = mend_symbols(Path::new(self.name()), &weak_names, alias_suffix);
        if mended.is_err() {
            _ = fs::remove_file(self.name());
        }
        mended.with_context(|| format!("cannot finish {}", self.name()))?;
        self.later_jobs.iter().try_for_each(ToolCommand::run)
    }
}

impl Link {
    /// Writes the inputs. Returns the command without the `dropped` options, and the names of the
    /// definitions that were made strong.
    fn prepare(
        &self,
        mut products: Products,
        dropped: &[&str],
        names: &mut RealNames,
    ) -> Result<(ToolCommand, FxHashSet<Vec<u8>>)> {
        let replacements = self.write_stubs(&products.stubs, names)?;
        let mut command = self.command_with_stubs(&replacements, dropped);

        let folder = self.scratch.new_folder()?;
        let output_name = Path::new(self.name()).file_name().unwrap_or_default().display();
        let mut add_input = |name: String, bytes: &[u8]| {
            let path = folder.join(&name);
            names.add_object(&path, name);
            command.arguments.push(path.clone().into());
            scratch::write(path, bytes)
        };
        add_input(format!("{output_name}.lto.bc"), &products.last_stub)?;
        let weak_names = self.strengthen(&mut products.objects)?;
        for (index, object) in products.objects.iter().enumerate() {
            add_input(format!("{output_name}.lto.{index}.o"), &object.output.product)?;
        }
        Ok((command, weak_names))
    }

    /// Writes the jobs' side files and returns their messages, whether they ran or were cached.
    pub(crate) fn replay_jobs(&self, products: &Products) -> Result<Vec<u8>> {
        let generated = products.objects.iter().map(|object| &object.output);
        let outputs = Vec::from_iter(products.optimized.iter().chain(generated));
        // A warning about an option comes from every job.
        let messages = IndexSet::<_>::from_iter(outputs.iter().map(|output| &output.messages));
        if let Some(path) = self.job.value("opt-remarks-filename") {
            let remarks = Vec::from_iter(outputs.iter().map(|output| &output.remarks[..]));
            scratch::write(path, &remarks.concat())?;
        }
        for object in &products.objects {
            if let Some(folder) = self.split_dwarf_folder(object.partition) {
                scratch::make_folder(&folder)?;
                scratch::write(folder.join("0.dwo"), &object.output.split_dwarf)?;
            }
        }
        Ok(messages.into_iter().flatten().copied().collect())
    }

    /// Returns the file that stands in for each file with bitcode in it.
    fn write_stubs(
        &self,
        stubs: &[Vec<u8>],
        names: &mut RealNames,
    ) -> Result<IndexMap<&str, PathBuf>> {
        let mut files = IndexMap::<&str, Vec<(Option<u64>, &[u8])>>::new();
        for (input, stub) in self.inputs.iter().zip(stubs) {
            files.entry(&input.path).or_default().push((input.member_offset, stub));
        }

        let folder = self.scratch.new_folder()?;
        let mut replacements = IndexMap::new();
        for (index, (path, stubs)) in files.into_iter().enumerate() {
            let extension = if stubs[0].0.is_some() { "a" } else { "o" };
            let replacement = folder.join(format!("{index}.{extension}"));
            if let [(None, stub), ..] = stubs[..] {
                scratch::write(&replacement, stub)?;
            } else {
                let members = stubs.into_iter().filter_map(|(offset, stub)| Some((offset?, stub)));
                let archive = Archive::read(path)?;
                let copy = archive.with_stubs(&FxHashMap::from_iter(members));
                scratch::write(
                    &replacement,
                    &copy.with_context(|| format!("cannot copy {path}"))?,
                )?;
                // wasm-ld lets `NAME.imports` list the symbols that `NAME.a` may leave undefined.
                let imports = Path::new(path).with_extension("imports");
                if self.is_wasm() && imports.is_file() {
                    let copy = replacement.with_extension("imports");
                    scratch::write(&copy, &scratch::read(&imports)?)?;
                }
            }
            names.add_stub(&replacement, path);
            replacements.insert(path, replacement);
        }
        Ok(replacements)
    }

    fn command_with_stubs(
        &self,
        replacements: &IndexMap<&str, PathBuf>,
        dropped: &[&str],
    ) -> ToolCommand {
        let job = &self.job;
        let is_kept = |argument: &&Argument| match argument.kind {
            Kind::LlvmSetting => argument.is_option(KEPT_SETTINGS),
            _ => !argument.is_option(&["lto", "fat-lto-objects"]) && !argument.is_option(dropped),
        };
        // wasm-ld has no scripts, so the command names every input.
        let replacement_of = |argument: &Argument| {
            let path = self.is_wasm().then(|| job.input_path(argument))??;
            replacements.get(path.to_str()?)
        };
        let mut words: Vec<OsString> = Vec::new();
        for argument in job.arguments.iter().filter(is_kept) {
            match replacement_of(argument) {
                Some(replacement) => words.push(replacement.into()),
                None => words.extend(argument.words.iter().map(OsString::from)),
            }
        }

        // The least level at which LLVM drops what is left of the stubs.
        words.push("--lto-O1".into());
        let has_color_option = job.has("color-diagnostics") || job.has("no-color-diagnostics");
        if io::stderr().is_terminal() && !has_color_option {
            words.push("--color-diagnostics".into());
        }
        if !self.is_wasm() {
            // The first run has checked the version script, while the names were all there.
            words.extend(["--undefined-version", "--format=elf"].map(OsString::from));
            for (path, replacement) in replacements {
                let pattern = path.replace(['=', '*', '?', '[', '\\'], "?");
                words.push(format!("--remap-inputs={pattern}={}", replacement.display()).into());
            }
        }
        ToolCommand { program: job.command.program.clone(), arguments: words }
    }

    /// Makes strong the weak definitions that lld chose, and returns their names.
    fn strengthen(&self, objects: &mut [Object]) -> Result<FxHashSet<Vec<u8>>> {
        let symbols = self.inputs.iter().flat_map(|input| &input.symbols);
        let prevailing = symbols.filter(|symbol| symbol.prevails);
        let prevailing = FxHashSet::from_iter(prevailing.map(|symbol| &symbol.name));
        let mut weak_names = FxHashSet::default();
        for Object { output, .. } in objects {
            for definition in bindings::definitions(&output.product)? {
                let is_chosen = definition.is_weak && prevailing.contains(&definition.name);
                if is_chosen && weak_names.insert(definition.name.clone()) {
                    definition.flip(&mut output.product);
                }
            }
        }
        Ok(weak_names)
    }
}

/// Takes the aliases that only tie our objects together out of the linked `program`.
pub(crate) fn remove_aliases(program: &Path, alias_suffix: &str) -> Result<()> {
    mend_symbols(program, &FxHashSet::default(), alias_suffix)
}

/// Makes the symbol tables of the linked `program` those that LLVM's own object would have given.
fn mend_symbols(program: &Path, weak_names: &FxHashSet<Vec<u8>>, alias_suffix: &str) -> Result<()> {
    if !program.is_file() {
        return Ok(());
    }
    let mut file = scratch::read(program)?;
    let mut has_changed = bindings::remove_locals(&mut file, alias_suffix)?;
    for definition in bindings::definitions(&file)? {
        if !definition.is_weak && weak_names.contains(&definition.name) {
            definition.flip(&mut file);
            has_changed = true;
        }
    }
    if has_changed {
        scratch::write(program, &file)?;
    }
    Ok(())
}
