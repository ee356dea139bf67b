//! `pareir cache`: looks at the cache, empties it, or ends the resident processes.

use std::io::{self, Write};

use anyhow::{Context, Result};
use pareir::Cache;
use serde_json::json;

use crate::arguments::{CacheAction, CacheCommand, Options};
use crate::resident;
use crate::ui::diagnostic::BadUsage;

pub(super) fn run(arguments: &CacheCommand) -> Result<()> {
    let options = Options::from(arguments.options.clone()).with_environment()?;
    let cache = || {
        options.cache_or_default().ok_or(BadUsage("name the cache with --cache or PAREIR_CACHE"))
    };
    match arguments.action {
        CacheAction::Stats => print_stats(&cache()?),
        CacheAction::Clear => clear(&cache()?),
        CacheAction::Stop => resident::stop_all(),
    }
}

fn print_stats(cache: &Cache) -> Result<()> {
    let usage =
        cache.usage().with_context(|| format!("cannot read {}", cache.folder().display()))?;
    let stats = json!({ "modules": usage.modules, "jobs": usage.jobs, "bytes": usage.bytes });
    Ok(writeln!(io::stdout(), "{stats:#}")?)
}

fn clear(cache: &Cache) -> Result<()> {
    cache.clear().with_context(|| format!("cannot clear {}", cache.folder().display()))
}
