//! `verify`: make or read a plan, and print the verdict.

use super::args::VerifyOptions;
use super::status::Status;
use super::terminal::Terminal;
use crate::base::limits::MAX_STATE_BYTES;
use crate::files::{FileSystem, RealDisk, read_at_most};
use crate::load::STDIN_PATH;
use crate::verify::{Plan, Verdict, run_plan};
use anyhow::{Context, Result, anyhow};
use std::path::Path;

pub fn run(options: &VerifyOptions, terminal: Terminal) -> Result<Status> {
    let baseline = options.baseline.as_deref().map(|path| read_plan(path, None)).transpose()?;
    let plan = match &options.plan {
        Some(path) => read_plan(path, Some(&options.root))?,
        None => run_plan(&options.root, options.engine.as_deref(), &options.arguments)?,
    };
    let verdict = Verdict::of(&plan, baseline.as_ref());
    terminal.print(&verdict.to_string())?;
    if verdict.passes() {
        Ok(Status::Done)
    } else if verdict.gap.is_some() {
        Ok(Status::Failed)
    } else {
        Ok(Status::Findings)
    }
}

fn read_plan(path: &Path, root: Option<&Path>) -> Result<Plan> {
    let read = if path == Path::new(STDIN_PATH) {
        read_at_most(std::io::stdin().lock(), 0, MAX_STATE_BYTES)
    } else {
        RealDisk.read(path, MAX_STATE_BYTES).map(|content| content.bytes)
    };
    let bytes = read.with_context(|| format!("cannot read {}", path.display()))?;
    Plan::parse(&bytes, root).map_err(|message| anyhow!("{}: {message}", path.display()))
}
