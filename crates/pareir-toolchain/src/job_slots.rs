//! Decides how many tools run at once.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use jobserver::{Acquired, Client};

/// The right to run up to a number of jobs at once, shared with `make` if that started us.
#[derive(Clone, Debug)]
pub struct JobSlots {
    limit: usize,
    jobserver: Option<Client>,
}

enum Event {
    Token(Acquired),
    AllStarted,
}

impl JobSlots {
    /// Slots that are shared with no `make`. A `limit` of zero means one job for each core.
    pub fn new(limit: usize) -> Self {
        Self { limit: 1, jobserver: None }.with_limit(limit)
    }

    /// A `limit` of zero means one job for each core.
    ///
    /// # Safety
    ///
    /// The environment may name a jobserver by its file descriptors. Call this before the process
    /// opens any file, which could take their numbers.
    pub unsafe fn from_environment(limit: usize) -> Self {
        // SAFETY: the caller's promise.
        let jobserver = unsafe { Client::from_env_ext(true) }.client.ok();
        Self { jobserver, ..Self::new(limit) }
    }

    /// A `limit` of zero means one job for each core.
    pub fn with_limit(self, limit: usize) -> Self {
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self { limit: if limit == 0 { cores() } else { limit }, ..self }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Calls `job` with each index below `count`, starting them in order.
    pub fn run(&self, count: usize, job: impl Fn(usize) + Sync) {
        let next = AtomicUsize::new(0);
        let work = || loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            if index >= count {
                break;
            }
            job(index);
        };
        // This process holds one slot already: the one that it was started in.
        let extra_workers = self.limit.min(count).saturating_sub(1);
        match &self.jobserver {
            Some(jobserver) if extra_workers > 0 => share(jobserver, extra_workers, &work),
            _ => thread::scope(|scope| {
                for _ in 0..extra_workers {
                    scope.spawn(work);
                }
                work();
            }),
        }
    }
}

/// Runs `work` once, and once more for each token that arrives meanwhile.
fn share(jobserver: &Client, wanted_tokens: usize, work: &(impl Fn() + Sync)) {
    let (sender, events) = mpsc::channel();
    let token_sender = sender.clone();
    let asker = jobserver.clone().into_helper_thread(move |token| {
        if let Ok(token) = token {
            _ = token_sender.send(Event::Token(token));
        }
    });
    let Ok(asker) = asker else { return work() };
    for _ in 0..wanted_tokens {
        asker.request_token();
    }
    thread::scope(|scope| {
        scope.spawn(|| {
            work();
            _ = sender.send(Event::AllStarted);
        });
        while let Ok(Event::Token(token)) = events.recv() {
            scope.spawn(move || {
                work();
                drop(token);
            });
        }
        // Tokens that came too late go back at once.
        drop(asker);
        drop(events);
    });
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::thread;

    use jobserver::Client;

    use super::JobSlots;

    #[test]
    fn no_more_threads_work_than_there_are_tokens() {
        for tokens in [0, 2] {
            let jobserver = Client::new(tokens).unwrap();
            let slots = JobSlots { limit: 8, jobserver: Some(jobserver.clone()) };
            let runs = Mutex::new(Vec::new());
            slots.run(200, |index| runs.lock().unwrap().push((index, thread::current().id())));

            let mut runs = runs.into_inner().unwrap();
            runs.sort_by_key(|&(index, _)| index);
            assert!(runs.iter().map(|&(index, _)| index).eq(0..200));
            let threads = std::collections::HashSet::<_>::from_iter(runs.iter().map(|run| run.1));
            assert!(threads.len() <= tokens + 1);
            assert_eq!(jobserver.available().unwrap(), tokens);
        }
    }
}
