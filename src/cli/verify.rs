//! `verify`: make or read a plan, and print the verdict.

use super::status::Status;
use super::terminal::Terminal;
use crate::base::limits::MAX_STATE_BYTES;
use crate::files::{FileSystem, RealDisk, read_at_most};
use crate::load::STDIN_PATH;
use crate::verify::{Plan, Verdict, run_plan};
use anyhow::{Context, Result, anyhow};
use clap::Args;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct VerifyOptions {
    /// The root module, already initialised
    #[arg(default_value = ".")]
    pub root: PathBuf,

    /// The program to plan with [default: terraform, or else tofu]
    #[arg(long, value_name = "PROGRAM", conflicts_with = "plan")]
    pub engine: Option<PathBuf>,

    /// Judge this JSON plan, and run nothing; - reads stdin
    #[arg(long, value_name = "FILE")]
    pub plan: Option<PathBuf>,

    /// A JSON plan from before the fix, whose changes are excused
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,

    /// Passed on to `plan`
    #[arg(last = true, value_name = "PLAN_ARGS", conflicts_with = "plan")]
    pub arguments: Vec<OsString>,
}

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
