//! Makes two tests of each folder under `tests/cases`: one against its snapshot, and one that an engine judges.
//! `tests/cases/README.md` describes the folders.
#![cfg(test)]

mod case;
mod deployment;
mod engine;
mod instance_keys;
mod rewrite;
mod snapshot;
mod states;
#[path = "../support/mod.rs"]
pub mod support;

use case::Case;
use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut trials = vec![Trial::test("every_snapshot_has_a_case", || {
        snapshot::assert_each_has_a_case();
        Ok(())
    })];
    // Each test loads its own case, so that a mistake in one `case.toml` fails only that case.
    for name in case::names() {
        trials.push(Trial::test(format!("snapshot::{name}"), move || {
            snapshot::compare(&Case::load(&name));
            Ok(())
        }));
    }
    for name in case::names() {
        let trial = Trial::ignorable_test(format!("engine::{name}"), move || Ok(engine::judge(&Case::load(&name))));
        trials.push(trial.with_ignored_flag(true));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
