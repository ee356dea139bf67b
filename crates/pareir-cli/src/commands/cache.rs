//! `pareir cache`: looks at the cache, or empties it.

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::arguments::{CacheAction, CacheCommand, Options};
use crate::ui::diagnostic::BadUsage;

pub(super) fn run(arguments: &CacheCommand) -> Result<()> {
    let cache = Options::from(arguments.options.clone())
        .with_environment()?
        .cache_or_default()
        .ok_or(BadUsage("name the cache with --cache or PAREIR_CACHE"))?;
    let folder = cache.folder().display();
    match arguments.action {
        CacheAction::Clear => cache.clear().with_context(|| format!("cannot clear {folder}")),
        CacheAction::Stats => {
            let usage = cache.usage().with_context(|| format!("cannot read {folder}"))?;
            let stats = serde_json::json!({ "modules": usage.modules, "jobs": usage.jobs, "bytes": usage.bytes });
            Ok(writeln!(io::stdout(), "{stats:#}")?)
        }
    }
}
