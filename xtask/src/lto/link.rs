//! One link command, run plainly or through pareir, and what that cost.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::Shell;

use crate::bench::measure::{self, Cost};
use crate::pareir::Pareir;
use crate::{cache, process};

/// A cold link of 100,000 functions on one core fits in this.
const TIME_LIMIT_SECONDS: u32 = 3600;

/// Every link writes to this name, since a program can record its own.
const OUTPUT: &str = "program";

const STATS: &str = "stats.json";

pub(crate) struct Link {
    compiler: PathBuf,
    pub(crate) arguments: Vec<String>,
    /// Holds the objects, the output and the caches.
    dir: PathBuf,
}

impl Link {
    pub(crate) fn new(compiler: &Path, arguments: Vec<String>, dir: &Path) -> Result<Link> {
        fs::create_dir_all(dir)?;
        Ok(Link { compiler: compiler.to_owned(), arguments, dir: dir.to_owned() })
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    /// What the last link wrote.
    pub(crate) fn output(&self) -> PathBuf {
        self.path(OUTPUT)
    }

    /// Moves the last link's output out of the next one's way.
    pub(crate) fn keep_output(&self, name: &str) -> Result<PathBuf> {
        fs::rename(self.output(), self.path(name))?;
        Ok(self.path(name))
    }

    /// The plain link, for a shell in its folder.
    pub(crate) fn command_line(&self) -> String {
        let words: Vec<_> = self.arguments.iter().map(|word| process::quote(word)).collect();
        format!("{} {} -o {OUTPUT}", self.compiler.display(), words.join(" "))
    }

    /// For a recipe: the command and the content of its objects.
    pub(crate) fn recipe(&self) -> Result<String> {
        let words = self.arguments.iter().map(String::as_str);
        let objects: Vec<_> = words.filter(|word| word.ends_with(".o")).collect();
        Ok(format!("{}\n{}", self.command_line(), cache::hash_files(&self.dir, &objects)?))
    }

    pub(crate) fn plain(&self) -> Result<Cost> {
        self.run(&[])
    }

    /// `options` go before the compiler. The cache is this folder's own.
    pub(crate) fn through(&self, pareir: &Pareir, options: &[&str]) -> Result<Cost> {
        self.run(&[&[&*pareir.binary.to_string_lossy(), "link"], options].concat())
    }

    pub(crate) fn with_stats(&self, pareir: &Pareir, options: &[&str]) -> Result<Stats> {
        let cost = self.through(pareir, &[options, &["--stats", STATS]].concat())?;
        let json = serde_json::from_slice(&fs::read(self.path(STATS))?)?;
        fs::remove_file(self.path(STATS))?;
        Stats::parse(cost, &json).with_context(|| format!("unexpected statistics: {json}"))
    }

    fn run(&self, launcher: &[&str]) -> Result<Cost> {
        let sh = Shell::new()?;
        sh.change_dir(&self.dir);
        let command = process::with_time_limit(&sh, TIME_LIMIT_SECONDS, "env")
            .args(launcher)
            .arg(&self.compiler)
            .args(&self.arguments)
            .args(["-o", OUTPUT])
            .env("PAREIR_CACHE", self.path("cache"))
            .env_remove("PAREIR_PASSES");
        measure::best_of(1, command)?.context("the link ran out of time")
    }
}

/// What a link through pareir cost, and what it says that it did.
pub(crate) struct Stats {
    pub(crate) cost: Cost,
    pub(crate) stages: Vec<Stage>,
    /// Of both kinds: those that optimize and those that generate code.
    pub(crate) total_jobs: u64,
    pub(crate) jobs_run: u64,
}

pub(crate) struct Stage {
    pub(crate) name: String,
    pub(crate) seconds: f64,
}

impl Stats {
    fn parse(cost: Cost, json: &Value) -> Option<Stats> {
        let stage = |stage: &Value| {
            Some(Stage {
                name: stage["name"].as_str()?.to_owned(),
                seconds: stage["seconds"].as_f64()?,
            })
        };
        let jobs = |field: &str| {
            let counts = ["optimize", "generate"].map(|kind| json["jobs"][kind][field].as_u64());
            counts.into_iter().sum::<Option<u64>>()
        };
        Some(Stats {
            cost,
            stages: json["stages"].as_array()?.iter().map(stage).collect::<Option<_>>()?,
            total_jobs: jobs("total")?,
            jobs_run: jobs("run")?,
        })
    }
}
