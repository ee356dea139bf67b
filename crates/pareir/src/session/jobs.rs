//! Shares work out among the threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// Calls `work` with each number below `count`. Jobs start in order, so the largest can go first,
/// whereas rayon would give each thread a stretch of its own. The results are in no order.
pub(super) fn start_in_order<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let take_jobs = |_| {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let _job = tracing::info_span!("job").entered();
        Vec::from_iter(numbers.take_while(|&number| number < count).map(&work))
    };
    let threads = 0..rayon::current_num_threads().min(count);
    threads.into_par_iter().with_max_len(1).flat_map_iter(take_jobs).collect()
}
