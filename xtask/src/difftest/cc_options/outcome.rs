//! All that a call of the compiler prints, returns and leaves.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::llvm::Llvm;
use crate::{process, project};

const OBJECT: &str = "sample.o";
const ASSEMBLY: &str = "sample.s";
const TIME_LIMIT_SECONDS: u32 = 120;

pub(super) struct Outcome {
    output: Output,
    folder: PathBuf,
    files: BTreeMap<PathBuf, Vec<u8>>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Difference {
    Status,
    /// Only one call printed to this stream, or wrote this file.
    Presence(PathBuf),
    Content(PathBuf),
}

impl Difference {
    pub(super) fn is_in_content(&self) -> bool {
        matches!(self, Self::Content(_))
    }

    pub(super) fn is_in_object(&self) -> bool {
        matches!(self, Self::Content(name) if name == OBJECT)
    }
}

impl Outcome {
    /// Every call runs in the same place, since debug information records it. Its files then move
    /// to the folder `name`, as evidence.
    pub(super) fn of(words: &[OsString], scratch: &Path, name: &str) -> Result<Self> {
        let place = scratch.join("project");
        let output = run_among_samples(words, &place)?;
        for (stream, bytes) in [("stdout", &output.stdout), ("stderr", &output.stderr)] {
            if !bytes.is_empty() {
                fs::write(place.join(stream), bytes)?;
            }
        }
        let mut files = BTreeMap::new();
        for path in project::files_under(&place)? {
            let name = without_random_part(path.strip_prefix(&place)?);
            let content = without_block_names(&name, fs::read(&path)?);
            files.insert(name, content);
        }
        let folder = scratch.join(name);
        fs::rename(place, &folder)?;
        Ok(Self { output, folder, files })
    }

    pub(super) fn has_succeeded(&self) -> bool {
        self.output.status.success()
    }

    /// Whether both made an object, with the same instructions and relocations.
    pub(super) fn has_same_code(&self, other: &Self) -> Result<bool> {
        let code = self.disassembly()?;
        Ok(code.is_some() && code == other.disassembly()?)
    }

    fn disassembly(&self) -> Result<Option<String>> {
        if !self.files.contains_key(Path::new(OBJECT)) {
            return Ok(None);
        }
        let sh = Shell::new()?;
        sh.change_dir(&self.folder);
        let objdump = Llvm::CURRENT.tool("llvm-objdump")?;
        process::run(cmd!(sh, "{objdump} --disassemble --reloc {OBJECT}")).map(Some)
    }

    pub(super) fn differences(&self, other: &Self) -> Vec<Difference> {
        let mut differences = Vec::new();
        if self.output.status != other.output.status {
            differences.push(Difference::Status);
        }
        for name in BTreeSet::from_iter(self.files.keys().chain(other.files.keys())) {
            match (self.files.get(name), other.files.get(name)) {
                (Some(one), Some(another)) if one == another => {}
                (Some(_), Some(_)) => differences.push(Difference::Content(name.clone())),
                _ => differences.push(Difference::Presence(name.clone())),
            }
        }
        differences
    }
}

/// `-gen-cdb-fragment-path` calls its file `SOURCE.XXXX.json`.
fn without_random_part(name: &Path) -> PathBuf {
    let stem = Path::new(name.file_stem().unwrap_or_default());
    let is_fragment = name.extension().is_some_and(|extension| extension == "json")
        && stem.extension().is_some_and(|random| random.len() == 4);
    if is_fragment { name.with_file_name(stem.with_extension("json")) } else { name.to_owned() }
}

/// A back end that reads IR names the blocks that it adds, in its records and in comments.
fn without_block_names(name: &Path, content: Vec<u8>) -> Vec<u8> {
    let text = String::from_utf8_lossy(&content);
    let lines = if text.starts_with("--- !") {
        Vec::from_iter(text.lines().filter(|line| !line.starts_with("  - BasicBlock:")))
    } else if name == ASSEMBLY {
        Vec::from_iter(text.lines().map(without_comment).filter(|line| !line.is_empty()))
    } else {
        return content;
    };
    lines.join("\n").into_bytes()
}

fn without_comment(line: &str) -> &str {
    let start = [" # ", " @ ", " ; ", " // "].iter().filter_map(|mark| line.find(mark)).min();
    line[..start.unwrap_or(line.len())].trim_end()
}

/// Runs a command in `place`, which gets a copy of the sample sources.
pub(super) fn run_among_samples(words: &[OsString], place: &Path) -> Result<Output> {
    project::copy_files(&project::root().join("test-data/cc-options"), place)?;
    let sh = Shell::new()?;
    sh.change_dir(place);
    // Module caches and crash reports go to the home and the temporary folder.
    let outside = place.parent().unwrap_or(place);
    let command = process::with_time_limit(&sh, TIME_LIMIT_SECONDS, &words[0])
        .args(&words[1..])
        .env_clear()
        .env("PATH", sh.var("PATH")?)
        .env("HOME", outside)
        .env("TMPDIR", outside);
    process::capture(command)
}
