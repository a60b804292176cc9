//! `migrate`: run it, and print its results as `fix` or `diff` would.

use super::engine_steps::EngineSteps;
use super::progress_bar::Bar;
use super::rewrite::{Rewrite, working_directory};
use super::status::Status;
use crate::migrate::Migrate;
use anyhow::Result;
use std::ffi::OsString;
use std::path::Path;

pub fn run(mut rewrite: Rewrite, folder: &Path, engine: Option<&Path>, plan_arguments: &[OsString]) -> Result<Status> {
    let cwd = working_directory()?;
    let results = {
        let (progress, listener) = (&Bar::new(), &EngineSteps::new(rewrite.terminal));
        let migrate = Migrate { folder, engine, plan_arguments, cwd: &cwd, progress, listener };
        migrate.run(std::mem::take(&mut rewrite.request))?
    };
    rewrite.request.paths = vec![folder.to_owned()];
    rewrite.report(results, None, &cwd)
}
