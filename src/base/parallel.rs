//! Sharing work among threads.

use crate::base::limits::MEMORY_PER_THREAD;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use std::num::NonZero;

/// Parsing and evaluation recurse, to depths that they bound. Only the part in use takes memory, but `ulimit` counts all.
const STACK_SIZE: usize = 64 << 20;

/// Without `jobs`, it has a thread for each core. Under a limit on memory it has only as many as are sure to fit.
pub fn thread_pool(jobs: Option<usize>) -> Result<ThreadPool, ThreadPoolBuildError> {
    let threads = match memory_limit() {
        Some(bytes) => {
            let wanted = jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get));
            wanted.min(usize::try_from(bytes / MEMORY_PER_THREAD).unwrap_or(usize::MAX)).max(1)
        }
        // For zero, rayon chooses.
        None => jobs.unwrap_or(0),
    };
    ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE).build()
}

/// What `ulimit -d` and `ulimit -v` allow, in bytes.
#[cfg(target_os = "linux")]
fn memory_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::Data, Resource::As].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(target_os = "linux"))]
fn memory_limit() -> Option<u64> {
    None
}

/// Maps in parallel and keeps the order. Threads take the heaviest item left, so that none ends up alone with a large one.
pub fn heaviest_first<T: Send, R: Send>(
    items: Vec<T>,
    weight: impl Fn(&T) -> usize,
    map: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    if items.len() <= 1 {
        return items.into_iter().map(map).collect();
    }
    let mut numbered: Vec<(usize, T)> = items.into_iter().enumerate().collect();
    numbered.sort_by_cached_key(|(_, item)| std::cmp::Reverse(weight(item)));
    let mut results: Vec<(usize, R)> =
        numbered.into_iter().par_bridge().map(|(number, item)| (number, map(item))).collect();
    results.sort_unstable_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Freeing a large tree takes a while, and a process that is about to end need not wait for it.
pub fn free_later(large: impl Send + 'static) {
    if memory_limit().is_some() {
        // Another stack may not fit, and what follows may need the room.
        drop(large);
    } else {
        let _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(|| drop(large));
    }
}
