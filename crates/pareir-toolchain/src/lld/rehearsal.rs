//! Links into a temporary folder, to learn about a program without touching the user's.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

use super::roomy_scripts::with_room;
use super::{Link, Products, scratch};
use crate::command::ToolCommand;

/// Options that take away the symbols, the relocations or the format that a report reads.
const STRIPPING: &[&str] = &[
    "s",
    "S",
    "x",
    "strip-all",
    "strip-debug",
    "discard-all",
    "retain-symbols-file",
    "oformat",
    "compress-relocations",
];

/// The step that turns objects into what the user asked for.
pub trait LastLink: Sync {
    fn link(&self) -> &Link;

    /// The file that [`Self::finish`] makes.
    fn output(&self) -> &Path;

    fn finish(&self, products: Products) -> Result<()>;

    /// Writes any side files that the command names, so it has to come before [`Self::finish`].
    fn rehearse(&self, products: Products, kind: Rehearsal) -> Result<Rehearsed>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rehearsal {
    /// Makes the file that the real link would.
    AsShipped,
    /// Makes the same code at the same addresses, with all symbols and debug information.
    Unstripped,
    /// Keeps the relocations too, for which a linker may put sections in another order.
    Annotated,
}

impl Rehearsal {
    /// The linker's options that it does without.
    pub(crate) fn dropped_options(self) -> &'static [&'static str] {
        if self == Self::AsShipped { &[] } else { STRIPPING }
    }
}

pub struct Rehearsed {
    pub program: Vec<u8>,
    /// The linker's map, if the link was annotated.
    pub map: String,
    /// How full the regions of the linker script are.
    pub memory_usage: String,
}

/// `command` makes a link's command from its output and further options for the linker. The
/// program gets the file name of `real_output`, since it can record that.
pub(crate) fn rehearse(
    link: &Link,
    real_output: &Path,
    kind: Rehearsal,
    command: impl FnOnce(&Path, Vec<String>) -> Result<ToolCommand>,
) -> Result<Rehearsed> {
    let folder = link.scratch.new_folder()?;
    let output = link.scratch.new_folder()?.join(real_output.file_name().unwrap_or_default());
    let map = folder.join("map");
    let mut options = Vec::new();
    // A script's assertions may fail in a build that is not the real one.
    if !link.is_wasm() {
        options.extend(["--noinhibit-exec", "--no-fatal-warnings"].map(String::from));
    }
    options.extend(link.placement.has_regions().then(|| "--print-memory-usage".into()));
    if kind == Rehearsal::Annotated {
        options.extend([
            "--emit-relocs".into(),
            "--no-demangle".into(),
            format!("-Map={}", map.display()),
        ]);
    }

    let command = command(&output, options)?;
    // Without pareir's passes, a program may be too large for its memory.
    let memory_usage = run_quietly(&command, &folder).or_else(|error| {
        run_quietly(&with_room(&command, &link.scripts, &error.to_string(), &folder)?, &folder)
    })?;
    if kind == Rehearsal::AsShipped {
        link.later_jobs_for(&output).try_for_each(|job| run_quietly(&job, &folder).map(drop))?;
    }
    let program = scratch::read(&output)?;
    _ = fs::remove_file(output);
    let map = String::from_utf8_lossy(&fs::read(map).unwrap_or_default()).into_owned();
    Ok(Rehearsed { program, map, memory_usage })
}

/// Gives what the tool printed on standard output. The real link will show its warnings.
fn run_quietly(command: &ToolCommand, folder: &Path) -> Result<String> {
    let result = command.capture(folder)?;
    if !result.status.success() {
        bail!("{} failed: {}", command.name(), String::from_utf8_lossy(&result.stderr).trim_end());
    }
    Ok(String::from_utf8_lossy(&result.stdout).into_owned())
}

impl Link {
    /// What the compiler runs after the link, for a program that is at `output` instead.
    pub(super) fn later_jobs_for(&self, output: &Path) -> impl Iterator<Item = ToolCommand> {
        let word =
            move |word: &OsString| if word == self.name() { output.into() } else { word.clone() };
        self.later_jobs.iter().map(move |job| ToolCommand {
            program: job.program.clone(),
            arguments: job.arguments.iter().map(word).collect(),
        })
    }
}
