//! Has the back end do a task for each partition, unless the cache has the result.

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
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::levers::{Flags, asks_for_size};
use super::stats::{JobCounts, Timeline};
use super::{LinkOptions, program};

/// Where the number of a trial goes in a job's identity: above those of partitions and classes.
const TRIAL_SHIFT: u32 = 48;

pub(super) struct Jobs<'a> {
    back_end: &'a BackEnd<'a>,
    cache: Option<&'a Folder>,
    slots: &'a JobSlots,
    timeline: &'a Timeline<'a>,
}

/// A partition as the back end reads it.
#[derive(Clone)]
pub(super) struct JobInput {
    pub(super) partition: u64,
    pub(super) class: u8,
    pub(super) asks_for_size: bool,
    bitcode: Vec<u8>,
    /// `None` if the output depends on more than a key can hold, and so is not cached.
    digest: Option<u128>,
}

pub(super) struct Request<'a> {
    input: &'a JobInput,
    flags: Flags,
    /// Tells the job from the others that run at the same time, and names its side files.
    identity: u64,
}

#[derive(Clone)]
pub(super) struct FinishedJob {
    pub(super) partition: u64,
    /// `None` if the output is not cached.
    pub(super) key: Option<u128>,
    pub(super) output: JobOutput,
}

struct Job<'a> {
    request: &'a Request<'a>,
    key: Option<u128>,
    output: OnceLock<Result<JobOutput>>,
}

impl JobInput {
    /// One for each partition that is not empty, in order.
    pub(super) fn of_all(cx: &Context, partitions: &Partitions<'_>) -> Result<Vec<Self>> {
        let indices =
            Vec::from_iter((0..partitions.count()).filter(|&index| !partitions.is_empty(index)));
        let encode_one = |index| {
            let _span = info_span!("encode").entered();
            let module = partitions.module(index);
            let bitcode = encode(cx, &module)?;
            Ok(Self {
                partition: partitions.identity(index),
                class: partitions.class(index),
                asks_for_size: asks_for_size(cx, &module),
                digest: (!program::includes_files(cx, &module)).then(|| xxh3_128(&bitcode)),
                bitcode,
            })
        };
        let inputs: Vec<Result<Self>> =
            indices.into_par_iter().with_max_len(1).map(encode_one).collect();
        inputs.into_iter().collect()
    }

    /// The same partition, as a job has optimized it.
    pub(super) fn after(&self, job: &FinishedJob) -> Self {
        let bitcode = job.output.product.clone();
        Self { digest: self.digest.map(|_| xxh3_128(&bitcode)), bitcode, ..*self }
    }

    /// `flags` apply only if the partition asks for size. Jobs for one partition that run at the
    /// same time need different numbers as their `trial`.
    pub(super) fn request(&self, flags: &[&'static str], trial: usize) -> Request<'_> {
        let flags = if self.asks_for_size { flags.to_vec() } else { Flags::new() };
        Request { input: self, flags, identity: self.partition ^ ((trial as u64) << TRIAL_SHIFT) }
    }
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

    /// One result for each of `requests`.
    pub(super) fn run(&self, task: Task, requests: &[Request<'_>]) -> Result<Vec<FinishedJob>> {
        let jobs = self.look_up(task, requests);
        self.run_missing(task, &jobs);
        finished(jobs)
    }

    /// Like [`Self::run`] for several lists at once, so that a short one leaves no core idle.
    pub(super) fn run_lists(
        &self,
        task: Task,
        lists: Vec<Vec<Request<'_>>>,
    ) -> Result<Vec<Vec<FinishedJob>>> {
        let lengths = Vec::from_iter(lists.iter().map(Vec::len));
        let mut jobs = self.run(task, &Vec::from_iter(lists.into_iter().flatten()))?.into_iter();
        Ok(lengths.into_iter().map(|length| jobs.by_ref().take(length).collect()).collect())
    }

    /// Like [`Self::run`] for [`Task::Optimize`], with what `read` makes of each product.
    pub(super) fn optimize<Read: Send>(
        &self,
        requests: &[Request<'_>],
        read: impl Fn(&[u8]) -> Read + Sync,
    ) -> Result<(Vec<FinishedJob>, Vec<Read>)> {
        let jobs = self.look_up(Task::Optimize, requests);
        // After an edit one job runs, which leaves the other cores for what the cache had.
        let read_if_ready = |job: &Job<'_>| Some(read(&job.output.get()?.as_ref().ok()?.product));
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

    fn look_up<'r>(&self, task: Task, requests: &'r [Request<'r>]) -> Vec<Job<'r>> {
        let look_up_one = |request| {
            let key = self.key(task, request);
            let found = self.cache.zip(key).and_then(|(cache, key)| find_output(cache, key));
            Job {
                request,
                key,
                output: found.map_or_else(OnceLock::new, |output| Ok(output).into()),
            }
        };
        requests.par_iter().map(look_up_one).collect()
    }

    fn key(&self, task: Task, request: &Request<'_>) -> Option<u128> {
        let digest = self.cache.and(request.input.digest)?;
        let names_files = task == Task::GenerateCode && self.back_end.names_files_by_partition();
        let mut hasher = Xxh3Default::new();
        hasher.update(&self.back_end.identity().to_le_bytes());
        let has_frame_sizes = task == Task::GenerateCode && self.back_end.adds_frame_sizes();
        hasher.update(&[task as u8, has_frame_sizes.into()]);
        hasher.update(&if names_files { request.identity } else { 0 }.to_le_bytes());
        hasher.update(&digest.to_le_bytes());
        hasher.update(request.flags.join(" ").as_bytes());
        Some(hasher.digest128())
    }

    fn run_missing(&self, task: Task, all_jobs: &[Job<'_>]) {
        let size = |job: &Job<'_>| job.request.input.bitcode.len() as u64;
        let mut jobs = Vec::from_iter(all_jobs.iter().filter(|job| job.output.get().is_none()));
        // A long job that started last would leave the other cores idle.
        jobs.sort_by_key(|job| Reverse(size(job)));
        self.timeline.count_jobs(task, JobCounts { total: all_jobs.len(), run: jobs.len() });

        let total: u64 = jobs.iter().map(|job| size(job)).sum();
        let done = AtomicU64::new(0);
        let has_failed = AtomicBool::new(false);
        self.slots.run(jobs.len(), |index| {
            if has_failed.load(Ordering::Relaxed) {
                return;
            }
            let _span = info_span!("lld").entered();
            let job = jobs[index];
            let Request { input, flags, identity } = job.request;
            let output = self.back_end.run(task, *identity, &input.bitcode, flags);
            match (&output, self.cache.zip(job.key)) {
                (Ok(output), Some((cache, key))) => keep_output(cache, key, output),
                (Ok(_), None) => {}
                (Err(_), _) => has_failed.store(true, Ordering::Relaxed),
            }
            _ = job.output.set(output);
            self.timeline.advance(done.fetch_add(size(job), Ordering::Relaxed) + size(job), total);
        });
    }
}

fn finished(jobs: Vec<Job<'_>>) -> Result<Vec<FinishedJob>> {
    // A job is without an output only if another one failed.
    let finish = |Job { request, key, output }| {
        let partition = request.identity;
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
