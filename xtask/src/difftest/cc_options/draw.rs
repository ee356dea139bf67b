//! Draws a compilation from the options that clang lists.
//!
//! Most options would be refused or ignored, and would test little. So each one is first tried with
//! clang. As a rule it stays only if it changes the jobs, and if these still make machine code.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Result, ensure};
use fastrand::Rng;
use xshell::{Shell, cmd};

use super::outcome::run_among_samples;
use crate::{cache, process, project};

const TARGETS: &[&str] = &[
    "--target=x86_64-linux-gnu",
    "--target=x86_64-linux-gnu -march=haswell",
    "--target=i686-linux-gnu",
    "--target=aarch64-linux-gnu",
    "--target=thumbv7em-none-eabi",
    "--target=thumbv6m-none-eabi",
    "--target=riscv32-none-elf",
    "--target=riscv64-linux-gnu",
    "--target=wasm32",
    "--target=arm64-apple-macos",
    "--target=x86_64-w64-mingw32",
    // Without this option, the object holds the time.
    "--target=x86_64-windows-msvc -mno-incremental-linker-compatible",
];
const SOURCES: &[&str] = &["sample.c", "sample.cpp"];
const LEVELS: &[&str] = &["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz", "-O2 -g", "-Oz -g"];

/// For an option whose values clang does not list. Each serves as a number and as a file's name.
const GUESSED_VALUES: &[&str] = &["1", "16"];

const OPTIONS_IN_A_CALL: usize = 8;
const MOST_TRIES: usize = 60;
/// One in this many options stays although it changes no job, since it may act on the driver.
const IDLE_OPTION_ODDS: u32 = 10;
/// One in this many calls also takes options with which the compilation fails.
const FAILING_CALL_ODDS: u32 = 12;

/// The options that `clang --help-hidden` lists.
pub(super) struct Catalog {
    clang: PathBuf,
    options: Vec<Listed>,
    warnings: Vec<String>,
    /// All that a draw depends on, besides its seed.
    recipe: String,
}

struct Listed {
    name: String,
    value: Value,
}

enum Value {
    None,
    Joined,
    Separate,
}

#[derive(Clone)]
pub(super) struct Call {
    clang: PathBuf,
    arguments: Vec<String>,
}

impl Catalog {
    pub(super) fn ask(clang: &Path) -> Result<Self> {
        let sh = Shell::new()?;
        let help = process::run(cmd!(sh, "{clang} --help-hidden"))?;
        let options = Vec::from_iter(help.lines().filter_map(Listed::parse));
        ensure!(options.len() > 1000, "clang's help lists only {} options", options.len());
        let inputs = ["test-data/cc-options", file!()];
        let recipe = cache::version_of(clang)? + &cache::hash_files(project::root(), &inputs)?;
        Ok(Self { clang: clang.to_owned(), options, warnings: completions(clang, "-W")?, recipe })
    }

    /// Drawing runs clang dozens of times, so the call is kept for later runs.
    pub(super) fn call(&self, seed: u64) -> Result<Call> {
        let kept = project::reference_dir().join(format!("cc-options/{seed}"));
        cache::ensure(&kept, &self.recipe, |draft| {
            let call = self.draw(seed, &draft.with_file_name("place"))?;
            Ok(fs::write(draft, call.arguments.join("\n"))?)
        })?;
        let arguments = fs::read_to_string(kept)?.lines().map(String::from).collect();
        Ok(Call { clang: self.clang.clone(), arguments })
    }

    /// `place` is a folder for whatever clang writes meanwhile.
    fn draw(&self, seed: u64, place: &Path) -> Result<Call> {
        let mut rng = Rng::with_seed(seed);
        let basis = [TARGETS, LEVELS, &["-c"], SOURCES].map(|choices| *pick(&mut rng, choices));
        let arguments = basis.join(" ").split(' ').map(String::from).collect();
        let mut call = Call { clang: self.clang.clone(), arguments };
        call.arguments.push(pick(&mut rng, &self.warnings).clone());

        let mut jobs = call.compiling_jobs(place)?;
        let may_fail = rng.u32(..FAILING_CALL_ODDS) == 0;
        let mut option_count = 0;
        for _ in 0..MOST_TRIES {
            let mut longer = call.clone();
            longer.arguments.extend(self.draw_option(&mut rng)?);
            let new_jobs = longer.compiling_jobs(place)?;
            let matters =
                new_jobs.is_some() && (new_jobs != jobs || rng.u32(..IDLE_OPTION_ODDS) == 0);
            if matters && (may_fail || run_among_samples(&longer.words(), place)?.status.success())
            {
                (call, jobs) = (longer, new_jobs);
                option_count += 1;
            }
            if option_count == OPTIONS_IN_A_CALL {
                break;
            }
        }
        Ok(call)
    }

    fn draw_option(&self, rng: &mut Rng) -> Result<Vec<String>> {
        let Listed { name, value } = pick(rng, &self.options);
        let mut draw_value = || -> Result<String> {
            let listed = completions(&self.clang, &format!("{name},"))?;
            let is_listed = !listed.is_empty() && !listed[0].starts_with('-');
            Ok(if is_listed {
                pick(rng, &listed).clone()
            } else {
                pick(rng, GUESSED_VALUES).to_string()
            })
        };
        Ok(match value {
            Value::None => vec![name.clone()],
            Value::Joined => vec![format!("{name}{}", draw_value()?)],
            Value::Separate => vec![name.clone(), draw_value()?],
        })
    }
}

impl Listed {
    /// A line of the help is `  -name`, `  -name=<value>` or `  -name <value>`, and a description.
    fn parse(line: &str) -> Option<Self> {
        let entry = line.strip_prefix("  ").filter(|entry| entry.starts_with('-'))?;
        let (first_word, rest) = entry.split_once(' ').unwrap_or((entry, ""));
        let (name, value) = match first_word.split_once('<') {
            Some((name, _)) => (name, Value::Joined),
            None if rest.starts_with('<') => (first_word, Value::Separate),
            None => (first_word, Value::None),
        };
        // These only print, also where `-###` lists a job.
        let is_question = ["-###", "-fdriver-only"].contains(&name);
        (!is_question).then(|| Self { name: name.to_owned(), value })
    }
}

impl Call {
    pub(super) fn words(&self) -> Vec<OsString> {
        let arguments = self.arguments.iter().map(OsString::from);
        [self.clang.clone().into()].into_iter().chain(arguments).collect()
    }

    /// `None` if the driver refuses the call, or if no job makes machine code.
    pub(super) fn compiling_jobs(&self, place: &Path) -> Result<Option<String>> {
        let question = [self.words(), vec!["-###".into()]].concat();
        let answer = run_among_samples(&question, place)?;
        let text = String::from_utf8_lossy(&answer.stderr);
        let makes_code = |job: &&str| job.contains(r#""-emit-obj""#) || job.contains(r#""-S""#);
        let jobs = String::from_iter(text.lines().filter(makes_code));
        Ok((answer.status.success() && !jobs.is_empty()).then_some(jobs))
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "clang {}", self.arguments.join(" "))
    }
}

/// What clang offers a shell for `start`: options, or the values of an option and a comma.
fn completions(clang: &Path, start: &str) -> Result<Vec<String>> {
    let sh = Shell::new()?;
    let listing = process::run(cmd!(sh, "{clang} --autocomplete={start}"))?;
    Ok(listing
        .lines()
        .filter_map(|line| line.split_whitespace().next())
        .map(String::from)
        .collect())
}

fn pick<'a, Item>(rng: &mut Rng, items: &'a [Item]) -> &'a Item {
    &items[rng.usize(..items.len())]
}
