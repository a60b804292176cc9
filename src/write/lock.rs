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

impl Lock {
    /// Takes the folder that holds all of these for itself, and shares those above it with runs beside it.
    pub fn around<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<Self, Problem> {
        let common =
            paths.reduce(|common, path| common.ancestors().find(|dir| path.starts_with(dir)).unwrap_or(common));
        let mut folders: Vec<&Path> = common.into_iter().flat_map(Path::ancestors).filter(|dir| dir.is_dir()).collect();
        let (started, mut held) = (Instant::now(), Vec::new());
        // Every run goes from the top down, so none waits for one that waits for it.
        while let Some(dir) = folders.pop() {
            let Ok(folder) = File::open(dir) else { continue };
            while is_taken(&folder, folders.is_empty()) {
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

/// Tries to lock it. Where a file system has no locks, the check before each rename still stands.
#[cfg(unix)]
fn is_taken(folder: &File, exclusive: bool) -> bool {
    use rustix::fs::FlockOperation::{NonBlockingLockExclusive, NonBlockingLockShared};
    let tried = rustix::fs::flock(folder, if exclusive { NonBlockingLockExclusive } else { NonBlockingLockShared });
    tried == Err(rustix::io::Errno::WOULDBLOCK)
}

#[cfg(not(unix))]
fn is_taken(_: &File, _: bool) -> bool {
    false
}
