//! Turns Terraform's `count` into `for_each`, with the `moved` blocks that keep the next plan harmless.
//!
//! The command line is the interface, and [`run`] embeds it. For structured results, pass `--format json`.

// Each layer uses only those above it. `tests/layers.rs` holds this order. The blank lines keep rustfmt from sorting.
mod base;

mod syntax;

mod eval;

mod edit;

mod model;

mod moves;

mod instance;

mod change;

#[path = "../codemods/mod.rs"]
mod codemods;

mod planner;

mod files;

mod write;

mod load;

mod verify;

mod report;

mod driver;

/// Asking the engine for real plans, to convert with what they show and to prove the result.
mod migrate;

mod cli;

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs `tfcodemod` with these arguments, of which the first is the program's name.
///
/// It uses the process's working directory, environment and standard streams, and returns the exit status.
///
/// ```
/// let status = tfcodemod::run(["tfcodemod", "explain", "index-to-one"]);
/// assert_eq!(status, std::process::ExitCode::SUCCESS);
/// ```
pub fn run<I>(args: I) -> ExitCode
where
    I: IntoIterator,
    I::Item: Into<OsString>,
{
    cli::run(args.into_iter().map(Into::into).collect())
}
