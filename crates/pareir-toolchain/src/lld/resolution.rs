//! Has lld resolve the symbols of a link, and stops it there.
//!
//! lld has no option to stop after resolving. So it is told to write a file that LLVM opens next,
//! and finds a folder in that place. By then it has written a line for each symbol of each input:
//!
//! ```text
//! libz.a(crc32.o at 78)
//! -r=libz.a(crc32.o at 78),crc32,plx
//! ```

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Context, Result, bail};

use super::scratch::{Scratch, make_folder};
use super::{Flavor, LinkJob};
use crate::command::{self, ToolCommand};

/// What lld decided about one symbol of one input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ResolvedSymbol {
    pub name: Vec<u8>,
    /// The program uses this input's definition.
    pub prevails: bool,
    /// Nothing can replace the definition at run time.
    pub is_final: bool,
    /// Machine code, a linker script or the dynamic linker can name the symbol.
    pub is_visible: bool,
    /// `--wrap`, `--defsym` or a script gives the name another meaning.
    pub is_redefined: bool,
    /// `--exclude-libs` keeps the definition from being exported.
    pub is_excluded: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct ResolvedInput {
    /// A path, or `ARCHIVE(MEMBER at OFFSET)`.
    pub(super) name: String,
    pub(super) symbols: Vec<ResolvedSymbol>,
}

pub(super) struct Resolution {
    pub(super) inputs: Vec<ResolvedInput>,
    /// What lld logged: the path of every file that it read, among other things.
    pub(super) files_read: Vec<String>,
}

/// The run of lld that is meant to stop.
pub(crate) struct Trial {
    pub(super) scratch: Scratch,
    folder: PathBuf,
    result: Output,
}

impl Trial {
    pub(crate) fn run(job: &LinkJob) -> Result<Self> {
        let scratch = Scratch::new()?;
        let folder = scratch.new_folder()?;
        let result = stopping_command(job, &folder)?.capture(&folder)?;
        Ok(Self { scratch, folder, result })
    }

    /// `None` if the link takes in no bitcode.
    pub(super) fn resolution(&self, job: &LinkJob) -> Result<Option<Resolution>> {
        let Self { folder, result, .. } = self;
        let listing = fs::read(folder.join("out.resolution.txt")).unwrap_or_default();
        if result.status.success() && listing.is_empty() {
            return Ok(None);
        }

        let log = String::from_utf8_lossy(&result.stderr);
        let errors = Vec::from_iter(log.lines().filter(|line| is_error(line)));
        let has_hit_the_folder = matches!(errors[..], [error] if error.ends_with("a directory"));
        if !has_hit_the_folder || !listing.ends_with(b"\n") {
            // If the link is at fault, lld says so best in the command as the user wrote it.
            let mut as_written = job.command.process_within_limits(&folder.join("arguments"))?;
            command::run(&mut as_written)?;
            if Path::new(job.output()).is_file() {
                _ = fs::remove_file(job.output());
            }
            let cause = errors.first().map_or(result.status.to_string(), |&error| error.to_owned());
            bail!("lld cannot list the symbols of {}: {cause}", job.output());
        }

        let inputs = parse(&listing).context("cannot read lld's list of symbols")?;
        let logged = log.lines().filter_map(|line| Some(line.split_once(": ")?.1.to_owned()));
        Ok(Some(Resolution { inputs, files_read: logged.collect() }))
    }
}

fn stopping_command(job: &LinkJob, folder: &Path) -> Result<ToolCommand> {
    // With `-w`, lld would not even log.
    let mut command = job.command_with(|argument| !argument.is_option(&["w", "no-warnings"]));
    command.arguments.extend(["-o".into(), folder.join("out").into()]);
    command.arguments.extend(["--verbose", "--no-color-diagnostics"].map(Into::into));
    if job.flavor == Flavor::Wasm {
        make_folder(&folder.join("out.0.0.preopt.bc"))?;
        command.arguments.push("--save-temps".into());
    } else {
        // LLVM opens this file even before it merges the inputs.
        let options = ["--save-temps=resolution", "--opt-remarks-filename"];
        command.arguments.extend(options.map(Into::into));
        command.arguments.push(folder.into());
    }
    Ok(command)
}

fn is_error(line: &str) -> bool {
    line.contains(": error: ") || line.starts_with("failed to open ")
}

fn parse(listing: &[u8]) -> Option<Vec<ResolvedInput>> {
    let mut inputs: Vec<ResolvedInput> = Vec::new();
    for line in listing.strip_suffix(b"\n")?.split(|&byte| byte == b'\n') {
        let Some(entry) = line.strip_prefix(b"-r=") else {
            let name = str::from_utf8(line).ok()?.to_owned();
            inputs.push(ResolvedInput { name, symbols: Vec::new() });
            continue;
        };
        let input = inputs.last_mut()?;
        let entry = entry.strip_prefix(input.name.as_bytes())?.strip_prefix(b",")?;
        let (name, flags) = entry.split_at(memchr::memrchr(b',', entry)?);
        input.symbols.push(ResolvedSymbol {
            name: name.to_vec(),
            prevails: flags.contains(&b'p'),
            is_final: flags.contains(&b'l'),
            is_visible: flags.contains(&b'x'),
            is_redefined: flags.contains(&b'r'),
            is_excluded: false,
        });
    }
    Some(inputs)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn paths_and_names_may_hold_commas() {
        let inputs = parse(b"a,b.o\n-r=a,b.o,f,px,pl\n-r=a,b.o,g,\nempty.o\n").unwrap();
        assert_eq!(Vec::from_iter(inputs.iter().map(|input| &input.name)), ["a,b.o", "empty.o"]);
        let [f, g] = &inputs[0].symbols[..] else { panic!("there are two symbols") };
        assert_eq!(f.name, b"f,px");
        assert!(f.prevails && f.is_final && !f.is_visible && !f.is_redefined);
        assert!(!g.prevails);
    }

    #[test]
    fn a_list_that_is_cut_off_is_refused() {
        assert_eq!(parse(b"a.o\n-r=a.o,f,p"), None);
        assert_eq!(parse(b"-r=a.o,f,p\n"), None);
    }
}
