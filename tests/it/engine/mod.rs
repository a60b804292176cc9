//! Tests that are judged by a real plan.

mod blast;
#[cfg(target_os = "linux")]
mod faults;
mod guard;
mod installed;
mod migrate;
#[cfg(unix)]
mod migrate_interrupted;
mod moves;
mod rename;
mod scripts;
mod terragrunt;
mod verify;
