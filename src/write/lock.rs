//! Keeps two runs from writing to one tree at once. It locks folders, so a killed run leaves nothing of it behind.

use crate::base::source::Problem;
use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

/// A run holds the lock only while it writes.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(20);

pub struct Lock {
    _folders: Vec<File>,
}

#[derive(Clone, Copy)]
enum Access {
    Exclusive,
    Shared,
}

impl Lock {
    /// Locks the deepest folder that holds all these paths exclusively. The folders above it get shared locks, so that
    /// runs in other subtrees can go on.
    pub fn around<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<Self, Problem> {
        let common =
            paths.reduce(|common, path| common.ancestors().find(|dir| path.starts_with(dir)).unwrap_or(common));
        let mut folders: Vec<&Path> = common.into_iter().flat_map(Path::ancestors).filter(|dir| dir.is_dir()).collect();
        let started = Instant::now();
        let mut held = Vec::new();
        // Every run locks from the top down, so two runs cannot deadlock.
        while let Some(dir) = folders.pop() {
            let Ok(folder) = File::open(dir) else { continue };
            let access = if folders.is_empty() { Access::Exclusive } else { Access::Shared };
            while !try_lock(&folder, access) {
                if started.elapsed() > LONGEST_WAIT {
                    let why = "another `tfcodemod fix` or other program has locked this folder, so nothing was written; run again when it is done";
                    return Err(Problem::new(dir, why));
                }
                std::thread::sleep(PAUSE);
            }
            held.push(folder);
        }
        Ok(Self { _folders: held })
    }
}

/// Returns `false` if someone else holds the lock. On a file system without locks the run goes on, and relies on the
/// check before each rename.
#[cfg(unix)]
fn try_lock(folder: &File, access: Access) -> bool {
    let operation = match access {
        Access::Exclusive => rustix::fs::FlockOperation::NonBlockingLockExclusive,
        Access::Shared => rustix::fs::FlockOperation::NonBlockingLockShared,
    };
    rustix::fs::flock(folder, operation) != Err(rustix::io::Errno::WOULDBLOCK)
}

#[cfg(not(unix))]
fn try_lock(_: &File, _: Access) -> bool {
    true
}
