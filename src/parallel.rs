//! Sharing work among threads.

use rayon::prelude::*;

/// Parsing and evaluation recurse, to depths that they bound. Only the part in use takes memory.
pub const STACK_SIZE: usize = 256 << 20;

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
    let _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(|| drop(large));
}
