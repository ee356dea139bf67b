//! Has the back end do one task for each partition, unless the cache has the result.

use std::cmp::Reverse;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;

use anyhow::Result;
use pareir_cache::Folder;
use pareir_ir::{Context, Module};
use pareir_link::Partitions;
use pareir_toolchain::JobSlots;
use pareir_toolchain::lld::{BackEnd, JobOutput, Task};
use rayon::prelude::{
    IndexedParallelIterator, IntoParallelIterator, IntoParallelRefIterator, ParallelIterator,
};
use tracing::info_span;
use xxhash_rust::xxh3::Xxh3Default;

use super::stats::{JobCounts, Timeline};
use super::{LinkOptions, program};

pub(super) struct Jobs<'a> {
    back_end: &'a BackEnd<'a>,
    cache: Option<&'a Folder>,
    slots: &'a JobSlots,
    timeline: &'a Timeline<'a>,
}

pub(super) struct FinishedJob {
    pub(super) partition: u64,
    /// `None` if the output is not cached, since it depends on more than a key can hold.
    pub(super) key: Option<u128>,
    pub(super) output: JobOutput,
}

struct Job {
    partition: u64,
    key: Option<u128>,
    /// Empty if the output was found in the cache.
    bitcode: Vec<u8>,
    output: OnceLock<Result<JobOutput>>,
}

impl<'a> Jobs<'a> {
    pub(super) fn new(
        back_end: &'a BackEnd<'a>,
        options: &'a LinkOptions<'a>,
        timeline: &'a Timeline<'a>,
    ) -> Self {
        let cache = options.cache.as_ref().map(|cache| &cache.0);
        Self { back_end, cache, slots: &options.slots, timeline }
    }

    /// One result for each partition that is not empty, in order.
    pub(super) fn run(
        &self,
        cx: &Context,
        task: Task,
        partitions: &Partitions<'_>,
    ) -> Result<Vec<FinishedJob>> {
        let jobs = self.prepare_all(cx, task, partitions)?;
        self.run_missing(task, &jobs);
        finished(jobs)
    }

    /// Like [`Self::run`] for [`Task::Optimize`], with what `read` makes of each product.
    pub(super) fn optimize<Read: Send>(
        &self,
        cx: &Context,
        partitions: &Partitions<'_>,
        read: impl Fn(&[u8]) -> Read + Sync,
    ) -> Result<(Vec<FinishedJob>, Vec<Read>)> {
        let jobs = self.prepare_all(cx, Task::Optimize, partitions)?;
        // After an edit one job runs, which leaves the other cores for what the cache had.
        let read_if_ready = |job: &Job| Some(read(&job.output.get()?.as_ref().ok()?.product));
        let early: Vec<Option<Read>> = thread::scope(|scope| {
            scope.spawn(|| self.run_missing(Task::Optimize, &jobs));
            jobs.par_iter().with_max_len(1).map(read_if_ready).collect()
        });

        let jobs = finished(jobs)?;
        let pairs = early.into_par_iter().zip(&jobs).with_max_len(1);
        let all = pairs.map(|(early, job)| early.unwrap_or_else(|| read(&job.output.product)));
        let all = all.collect();
        Ok((jobs, all))
    }

    /// Generates code for each of `variants` of the whole program. Returns the smallest, and of
    /// equal ones the first. Its `partition` is its index.
    pub(super) fn smallest(&self, cx: &Context, variants: &[Module]) -> Result<FinishedJob> {
        let task = Task::GenerateCode;
        let prepare = |(number, variant)| self.prepare(cx, task, number, variant);
        let jobs = (0..).zip(variants).map(prepare).collect::<Result<Vec<Job>>>()?;
        self.run_missing(task, &jobs);
        let mut measured = Vec::new();
        for job in finished(jobs)? {
            measured.push((job.output.loaded_bytes()?, job));
        }
        let smallest = measured.into_iter().min_by_key(|&(bytes, _)| bytes);
        Ok(smallest.expect("there is a variant").1)
    }

    fn prepare_all(
        &self,
        cx: &Context,
        task: Task,
        partitions: &Partitions<'_>,
    ) -> Result<Vec<Job>> {
        let indices =
            Vec::from_iter((0..partitions.count()).filter(|&index| !partitions.is_empty(index)));
        let prepare =
            |index| self.prepare(cx, task, partitions.identity(index), &partitions.module(index));
        let jobs: Vec<Result<Job>> = indices.into_par_iter().with_max_len(1).map(prepare).collect();
        jobs.into_iter().collect()
    }

    fn prepare(&self, cx: &Context, task: Task, partition: u64, module: &Module) -> Result<Job> {
        let _span = info_span!("encode").entered();
        let bitcode = encode(cx, module)?;
        let is_cacheable = self.cache.is_some() && !program::includes_files(cx, module);
        let key = is_cacheable.then(|| self.key(task, partition, &bitcode));
        Ok(match self.cache.zip(key).and_then(|(cache, key)| find_output(cache, key)) {
            Some(output) => Job { partition, key, bitcode: Vec::new(), output: Ok(output).into() },
            None => Job { partition, key, bitcode, output: OnceLock::new() },
        })
    }

    fn key(&self, task: Task, partition: u64, bitcode: &[u8]) -> u128 {
        let names_files = task == Task::GenerateCode && self.back_end.names_files_by_partition();
        let mut hasher = Xxh3Default::new();
        hasher.update(&self.back_end.identity().to_le_bytes());
        hasher.update(&[task as u8]);
        hasher.update(&if names_files { partition } else { 0 }.to_le_bytes());
        hasher.update(bitcode);
        hasher.digest128()
    }

    fn run_missing(&self, task: Task, all_jobs: &[Job]) {
        let mut jobs = Vec::from_iter(all_jobs.iter().filter(|job| job.output.get().is_none()));
        // A long job that started last would leave the other cores idle.
        jobs.sort_by_key(|job| Reverse(job.bitcode.len()));
        self.timeline.count_jobs(task, JobCounts { total: all_jobs.len(), run: jobs.len() });

        let total: u64 = jobs.iter().map(|job| job.bitcode.len() as u64).sum();
        let done = AtomicU64::new(0);
        let has_failed = AtomicBool::new(false);
        self.slots.run(jobs.len(), |index| {
            if has_failed.load(Ordering::Relaxed) {
                return;
            }
            let _span = info_span!("lld").entered();
            let job = jobs[index];
            let output = self.back_end.run(task, job.partition, &job.bitcode);
            match (&output, self.cache.zip(job.key)) {
                (Ok(output), Some((cache, key))) => keep_output(cache, key, output),
                (Ok(_), None) => {}
                (Err(_), _) => has_failed.store(true, Ordering::Relaxed),
            }
            _ = job.output.set(output);
            let size = job.bitcode.len() as u64;
            self.timeline.advance(done.fetch_add(size, Ordering::Relaxed) + size, total);
        });
    }
}

fn finished(jobs: Vec<Job>) -> Result<Vec<FinishedJob>> {
    // A job is without an output only if another one failed.
    let finish = |Job { partition, key, output, .. }| {
        Some(output.into_inner()?.map(|output| FinishedJob { partition, key, output }))
    };
    jobs.into_iter().filter_map(finish).collect()
}

pub(super) fn find_output(cache: &Folder, key: u128) -> Option<JobOutput> {
    let [product, messages, remarks, split_dwarf] = cache.find_job(key)?.try_into().ok()?;
    Some(JobOutput { product, messages, remarks, split_dwarf })
}

fn keep_output(cache: &Folder, key: u128, output: &JobOutput) {
    let JobOutput { product, messages, remarks, split_dwarf } = output;
    // A cache that cannot be written only costs time.
    _ = cache.keep_job(key, &[product, messages, remarks, split_dwarf]);
}

pub(super) fn encode(cx: &Context, module: &Module) -> Result<Vec<u8>> {
    let mut bitcode = Vec::new();
    pareir_bitcode::encode(cx, module)?.write_to(&mut bitcode)?;
    Ok(bitcode)
}
