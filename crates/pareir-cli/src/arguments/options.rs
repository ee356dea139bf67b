//! The options that `opt`, `cc`, `link` and `cargo pareir` share, and where they come from.
//!
//! The command line overrides `PAREIR_OPTIONS`, which overrides the variables for single options.
//! What to skip and the reports to write add up from all of them.

use std::env;
use std::ffi::OsString;
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser, ValueEnum};
use pareir::{Cache, Pipeline, unstable};

use crate::ui::diagnostic::{BadOptions, BadUsage};

const OPTIONS_VARIABLE: &str = "PAREIR_OPTIONS";
const PASSES_VARIABLE: &str = "PAREIR_PASSES";
const CACHE_VARIABLE: &str = "PAREIR_CACHE";
const CACHE_LIMIT_VARIABLE: &str = "PAREIR_CACHE_MIB";

const DEFAULT_CACHE_MIB: u32 = 1024;

#[derive(Parser, Clone, Debug, Default)]
#[command(about = None)]
pub(crate) struct Options {
    /// The passes to run, such as `common-gep<no-hoist>,verify`; empty for none
    #[arg(short, long, value_name = "PIPELINE")]
    pub(crate) passes: Option<Pipeline>,
    /// How much time a link spends on size [default: default]
    #[arg(long)]
    effort: Option<Effort>,
    /// Which size a link makes small [default: size]
    #[arg(long)]
    objective: Option<Objective>,
    /// Leave functions whose names match this pattern as they are (repeatable)
    #[arg(long, value_name = "GLOB")]
    skip: Vec<String>,
    /// Leave the functions of this section as they are (repeatable)
    #[arg(long, value_name = "NAME")]
    skip_section: Vec<String>,
    /// Verify each function after every pass that changes it
    #[arg(long)]
    verify_each: bool,
    /// Do only the first N rewrites, and list all of them on standard error
    #[arg(long, value_name = "N")]
    pub(crate) bisect_limit: Option<usize>,
    /// Write what the passes did and declined to do to this file, as LLVM's YAML remarks
    #[arg(long, value_name = "FILE")]
    pub(crate) remarks: Option<PathBuf>,
    /// Write counts and timings to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub(crate) stats: Option<PathBuf>,
    /// Write the module as it was before and after the passes to this folder
    #[arg(long, value_name = "DIR")]
    pub(crate) keep_modules: Option<PathBuf>,
    /// Write what takes a linked program's bytes and stack to this file: .html, .json or text (repeatable)
    #[arg(long, value_name = "FILE")]
    pub(crate) report: Vec<PathBuf>,
    /// Write what `pareir explain` needs for a stripped program to this file
    #[arg(long, value_name = "FILE")]
    pub(crate) map: Option<PathBuf>,
    /// Fail a link whose text and data take more than this, as in 65536 or 64K
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    pub(crate) max_bytes: Option<u64>,
    /// Fail a link whose stack can grow beyond this
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    pub(crate) max_stack: Option<u64>,
    /// How many parts a link gives LLVM [default: as many as keep each part small]
    #[arg(long, value_name = "N", value_parser = parse_partitions)]
    pub(crate) partitions: Option<NonZeroUsize>,
    /// How many threads and jobs to run at once [default: one for each core]
    #[arg(short = 'j', long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    /// Work in a process that stays, so that the next run for this output is quicker
    #[arg(long)]
    pub(crate) resident: bool,
    #[command(flatten)]
    cache: CacheOptions,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Effort {
    /// The passes alone
    Low,
    /// Also calling conventions and options for LLVM, by fixed rules
    Default,
    /// Also compile in many ways and keep the smallest; about ten times as slow
    Max,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Objective {
    /// Code and data
    Size,
    /// The file after gzip or brotli
    Compressed,
}

#[derive(Args, Clone, Debug, Default)]
pub(crate) struct CacheOptions {
    /// Keep results in this folder, for later runs [env: PAREIR_CACHE]
    #[arg(long = "cache", value_name = "DIR")]
    folder: Option<OsString>,
    /// The size beyond which the cache drops its oldest results [env: PAREIR_CACHE_MIB] [default: 1024]
    #[arg(long = "cache-mib", value_name = "MIB")]
    most_mib: Option<u32>,
}

impl Options {
    /// Reads and checks `words`. `origin` is what an error calls them.
    pub(crate) fn from_words(
        origin: &str,
        words: impl IntoIterator<Item: Into<OsString>>,
    ) -> Result<Self> {
        let bad = |cause: String| BadOptions(format!("{origin}: {cause}"));
        let words = [origin.into()].into_iter().chain(words.into_iter().map(Into::into));
        let options = Self::try_parse_from(words).map_err(|error| bad(first_line(&error)))?;
        options.pipeline(Pipeline::default()).map_err(|error| bad(error.to_string()))?;
        Ok(options)
    }

    /// Adds what the environment says.
    pub(crate) fn with_environment(&self) -> Result<Self> {
        let line = env::var_os(OPTIONS_VARIABLE).unwrap_or_default();
        let words = shlex::split(&line.to_string_lossy())
            .ok_or_else(|| BadOptions(format!("{OPTIONS_VARIABLE}: a quote is not closed")))?;
        let listed = Self::from_words(OPTIONS_VARIABLE, words)?;

        let limit = env::var_os(CACHE_LIMIT_VARIABLE);
        let limit = limit.into_iter().flat_map(|limit| ["--cache-mib".into(), limit]);
        let mut single = Self::from_words(CACHE_LIMIT_VARIABLE, limit)?;
        single.cache.folder = env::var_os(CACHE_VARIABLE);

        let options = self.clone().over(listed).over(single);
        options.pipeline(Pipeline::default())?;
        Ok(options)
    }

    /// Like [`Self::with_environment`], for the commands that a build runs. They have a variable
    /// for the passes too.
    pub(crate) fn with_build_environment(&self) -> Result<Self> {
        let mut options = self.with_environment()?;
        if let (None, Some(passes)) = (&options.passes, env::var_os(PASSES_VARIABLE)) {
            options.passes = Some(passes.to_string_lossy().parse().context(PASSES_VARIABLE)?);
        }
        Ok(options)
    }

    /// Takes from `weaker` what these options leave open.
    pub(crate) fn over(self, weaker: Self) -> Self {
        Self {
            passes: self.passes.or(weaker.passes),
            effort: self.effort.or(weaker.effort),
            objective: self.objective.or(weaker.objective),
            skip: [weaker.skip, self.skip].concat(),
            skip_section: [weaker.skip_section, self.skip_section].concat(),
            verify_each: self.verify_each || weaker.verify_each,
            bisect_limit: self.bisect_limit.or(weaker.bisect_limit),
            remarks: self.remarks.or(weaker.remarks),
            stats: self.stats.or(weaker.stats),
            keep_modules: self.keep_modules.or(weaker.keep_modules),
            report: [weaker.report, self.report].concat(),
            map: self.map.or(weaker.map),
            max_bytes: self.max_bytes.or(weaker.max_bytes),
            max_stack: self.max_stack.or(weaker.max_stack),
            partitions: self.partitions.or(weaker.partitions),
            threads: self.threads.or(weaker.threads),
            no_cache: self.no_cache || (weaker.no_cache && self.cache.folder.is_none()),
            resident: self.resident || weaker.resident,
            cache: CacheOptions {
                folder: self.cache.folder.or(weaker.cache.folder),
                most_mib: self.cache.most_mib.or(weaker.cache.most_mib),
            },
        }
    }

    /// Takes each relative path as starting from `folder`.
    pub(crate) fn relative_to(mut self, folder: &Path) -> Self {
        let reports = [&mut self.remarks, &mut self.stats, &mut self.keep_modules, &mut self.map];
        for path in
            reports.into_iter().flatten().chain(&mut self.report).filter(|path| *path != "-")
        {
            *path = folder.join(&*path);
        }
        if let Some(cache) = self.cache.folder.as_mut().filter(|name| !name.is_empty()) {
            *cache = folder.join(&*cache).into();
        }
        self
    }

    /// The passes that were named, or else `default`, with what to skip.
    pub(crate) fn pipeline(&self, default: Pipeline) -> Result<Pipeline> {
        let mut pipeline = self.passes.clone().unwrap_or(default).verify_each(self.verify_each);
        for pattern in &self.skip {
            pipeline = pipeline.skip(pattern)?;
        }
        for section in &self.skip_section {
            pipeline = pipeline.skip_section(section);
        }
        Ok(pipeline)
    }

    /// All that can change a result or a report. Threads, the cache and `--resident` cannot.
    pub(crate) fn identity(&self) -> impl Hash {
        let passes = (
            self.passes.as_ref().map(Pipeline::to_string),
            self.verify_each,
            self.effort(),
            self.objective(),
        );
        let reports = (&self.remarks, &self.stats, &self.keep_modules, &self.report, &self.map);
        let budgets = (self.max_bytes, self.max_stack);
        (
            budgets,
            passes,
            &self.skip,
            &self.skip_section,
            self.bisect_limit,
            self.partitions,
            reports,
        )
    }

    /// Whether an option asks about the passes, which then have to run.
    pub(crate) fn wants_reports(&self) -> bool {
        let reports = [&self.remarks, &self.stats, &self.keep_modules];
        self.bisect_limit.is_some() || reports.iter().any(|path| path.is_some())
    }

    pub(crate) fn inspection(&self) -> unstable::Inspection {
        let wants_comparison = !self.report.is_empty();
        let wants_sizes = wants_comparison || self.max_stack.is_some();
        unstable::Inspection { wants_sizes, wants_comparison, wants_map: self.map.is_some() }
    }

    /// Whether an option is about a linked program.
    pub(crate) fn needs_a_program(&self) -> bool {
        self.inspection() != unstable::Inspection::default() || self.max_bytes.is_some()
    }

    pub(crate) fn effort(&self) -> unstable::Effort {
        match self.effort {
            Some(Effort::Low) => unstable::Effort::Low,
            Some(Effort::Default) | None => unstable::Effort::Default,
            Some(Effort::Max) => unstable::Effort::Max,
        }
    }

    pub(crate) fn objective(&self) -> unstable::Objective {
        match self.objective {
            Some(Objective::Size) | None => unstable::Objective::Size,
            Some(Objective::Compressed) => unstable::Objective::Compressed,
        }
    }

    /// A search tries its own pipelines, and has no one sequence of rewrites.
    pub(crate) fn check_conflicts(&self) -> Result<()> {
        let searches = matches!(self.effort, Some(Effort::Max))
            || matches!(self.objective, Some(Objective::Compressed));
        let has_own_passes =
            self.passes.as_ref().is_some_and(|passes| *passes != Pipeline::smallest());
        let conflict = BadUsage(
            "--effort=max and --objective=compressed cannot be used with --passes or --bisect-limit",
        );
        ensure!(!searches || (!has_own_passes && self.bisect_limit.is_none()), conflict);
        let conflict =
            BadUsage("--report builds after every pass, so it cannot be used with --bisect-limit");
        ensure!(self.report.is_empty() || self.bisect_limit.is_none(), conflict);
        Ok(())
    }

    /// Zero stands for one thread for each core.
    pub(crate) fn thread_count(&self) -> usize {
        self.threads.map_or(0, usize::from)
    }

    /// `None` if no folder is named. An empty name turns the cache off.
    pub(crate) fn cache(&self) -> Option<Cache> {
        self.cache_in(self.cache.folder.clone()?.into())
    }

    /// Like [`Self::cache`], but in the user's cache folder if no other is named.
    pub(crate) fn cache_or_default(&self) -> Option<Cache> {
        match self.cache.folder {
            Some(_) => self.cache(),
            None => self.cache_in(dirs::cache_dir()?.join("pareir")),
        }
    }

    fn cache_in(&self, folder: PathBuf) -> Option<Cache> {
        let is_on = !self.no_cache && !folder.as_os_str().is_empty();
        let most_bytes = u64::from(self.cache.most_mib.unwrap_or(DEFAULT_CACHE_MIB)) << 20;
        is_on.then(|| Cache::new(folder).with_size_limit(most_bytes))
    }
}

impl From<CacheOptions> for Options {
    fn from(cache: CacheOptions) -> Self {
        Self { cache, ..Self::default() }
    }
}

fn parse_partitions(text: &str) -> Result<NonZeroUsize, &'static str> {
    let count = text.parse::<u16>().ok().and_then(|count| NonZeroUsize::new(count.into()));
    count.ok_or("expected a number from 1 to 65535")
}

/// As a linker script would have it.
pub(super) fn parse_bytes(text: &str) -> Result<u64, &'static str> {
    let (digits, unit) = match text.split_at_checked(text.len().saturating_sub(1)) {
        Some((digits, "K" | "k")) => (digits, 1 << 10),
        Some((digits, "M" | "m")) => (digits, 1 << 20),
        _ => (text, 1),
    };
    let count = digits
        .strip_prefix("0x")
        .map_or_else(|| digits.parse(), |digits| u64::from_str_radix(digits, 16));
    count
        .ok()
        .and_then(|count| count.checked_mul(unit))
        .ok_or("expected a number such as 65536, 0x10000 or 64K")
}

/// The rest of clap's message is about a command line, which these words are not.
fn first_line(error: &clap::Error) -> String {
    let message = error.to_string();
    message.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
}
