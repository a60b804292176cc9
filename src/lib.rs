//! Turns Terraform's `count` into `for_each`, with the `moved` blocks that keep the next plan harmless.
//!
//! The command line is the interface, and [`run`] embeds it. For structured results, pass `--format json`.

// Each layer uses only those above it.
mod addr;
mod limits;
mod parallel;
mod source;
mod value;

mod edit;
mod syntax;

mod eval;
mod module;
mod state;

mod refs;
mod workspace;

mod moves;
mod settings;

mod instance;

#[path = "../codemods/mod.rs"]
mod codemods;
mod finding;

mod engine;

mod files;

mod write;

mod load;
mod report;
mod verify;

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
