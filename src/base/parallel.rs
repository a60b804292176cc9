//! Sharing work among threads.

use crate::base::limits::MEMORY_PER_THREAD;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use std::num::NonZero;

/// Parsing and evaluation recurse, to depths that they limit. Only the part of a stack that is in use takes memory, but
/// `ulimit` counts all of it.
const STACK_SIZE: usize = 64 << 20;

/// A pool of `jobs` threads, or of one for each core. Under a memory limit it has only as many as are sure to fit.
pub fn thread_pool(jobs: Option<usize>) -> Result<ThreadPool, ThreadPoolBuildError> {
    let threads = match memory_limit() {
        Some(bytes) => {
            let wanted = jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get));
            let fitting = usize::try_from(bytes / MEMORY_PER_THREAD).unwrap_or(usize::MAX);
            wanted.min(fitting).max(1)
        }
        // Zero lets rayon choose.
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

/// Maps in parallel and keeps the order. Heavy items start first, so that no thread is left alone with one at the end.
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

/// Drops the value on another thread. Freeing a large tree is slow, and a process that is about to end need not wait.
pub fn free_later(large: impl Send + 'static) {
    if memory_limit().is_some() {
        // Another thread's stack may not fit, and the work that follows may need this memory.
        drop(large);
    } else {
        let _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(|| drop(large));
    }
}
