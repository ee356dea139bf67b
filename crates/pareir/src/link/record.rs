//! Remembers which jobs and stubs a link ended with, so that one whose bitcode is unchanged goes
//! straight to its last stage.

use std::env;
use std::hash::Hash;

use pareir_cache::Folder;
use pareir_toolchain::lld::{BackEnd, Link, Products, Task};
use xxhash_rust::xxh3::Xxh3Default;

use super::LinkOptions;
use super::jobs::{FinishedJob, find_output};
use super::stages::Compiled;
use super::stats::{JobCounts, Timeline};

/// A job is listed as its key, and then its partition.
const LISTED_JOB_BYTES: usize = 16 + 8;

/// The place of one link in the cache.
pub(super) struct Record<'a> {
    /// `None` if there is no cache, or if the options ask about the passes, which then have to run.
    place: Option<(&'a Folder, u128)>,
}

impl<'a> Record<'a> {
    pub(super) fn of(link: &Link, back_end: &BackEnd<'_>, options: &'a LinkOptions<'_>) -> Self {
        let place = |cache: &'a crate::Cache| Some((&cache.0, key(link, back_end, options)?));
        let needs_passes =
            options.bisect_limit.is_some() || options.wants_remarks || options.on_module.is_some();
        Self { place: options.cache.as_ref().filter(|_| !needs_passes).and_then(place) }
    }

    pub(super) fn find(&self, timeline: &Timeline<'_>) -> Option<Products> {
        let (cache, key) = self.place?;
        let mut blobs = cache.find_job(key)?.into_iter();
        let optimized = find_jobs(cache, &blobs.next()?)?;
        let generated = find_jobs(cache, &blobs.next()?)?;
        let last_stub = blobs.next()?;
        for (task, jobs) in [(Task::Optimize, &optimized), (Task::GenerateCode, &generated)] {
            timeline.count_jobs(task, JobCounts { total: jobs.len(), run: 0 });
        }
        let stubs = blobs.collect();
        Some(
            Compiled { optimized, generated, stubs, last_stub, warnings: Vec::new() }
                .into_products(),
        )
    }

    pub(super) fn keep(&self, compiled: &Compiled) {
        // Warnings name the inputs, whose paths are no part of the key.
        if let Some((cache, key)) = self.place.filter(|_| compiled.warnings.is_empty())
            && let Some(optimized) = list_jobs(&compiled.optimized)
            && let Some(generated) = list_jobs(&compiled.generated)
        {
            let blobs =
                [&optimized, &generated, &compiled.last_stub].into_iter().chain(&compiled.stubs);
            _ = cache.keep_job(key, &Vec::from_iter(blobs.map(Vec::as_slice)));
        }
    }
}

/// Covers all that the stages between the first and the last look at, and the program that they are.
fn key(link: &Link, back_end: &BackEnd<'_>, options: &LinkOptions<'_>) -> Option<u128> {
    let executable = env::current_exe().and_then(|path| path.metadata()).ok()?;
    let mut hasher = Xxh3Default::new();
    (executable.len(), executable.modified().ok()?).hash(&mut hasher);
    (options.pipeline.identity(), options.partitions, back_end.identity()).hash(&mut hasher);
    (options.effort, options.objective, link.exports_new_symbols()).hash(&mut hasher);
    (link.is_position_independent(), link.shows_hidden_symbols()).hash(&mut hasher);
    (link.placement(), link.merges_all_modules(), link.rust_modules()).hash(&mut hasher);
    (link.is_relocatable(), options.inspection.wants_map).hash(&mut hasher);
    for input in link.inputs() {
        (&input.bitcode, &input.symbols, input.is_lazy).hash(&mut hasher);
    }
    Some(hasher.digest128())
}

/// `None` if any of `jobs` is not cached.
fn list_jobs(jobs: &[FinishedJob]) -> Option<Vec<u8>> {
    let mut list = Vec::new();
    for job in jobs {
        list.extend(job.key?.to_le_bytes());
        list.extend(job.partition.to_le_bytes());
    }
    Some(list)
}

fn find_jobs(cache: &Folder, list: &[u8]) -> Option<Vec<FinishedJob>> {
    let find = |listed: &[u8]| {
        let key = u128::from_le_bytes(*listed.first_chunk()?);
        let partition = u64::from_le_bytes(*listed.last_chunk()?);
        Some(FinishedJob { partition, key: Some(key), output: find_output(cache, key)? })
    };
    list.chunks(LISTED_JOB_BYTES).map(find).collect()
}
