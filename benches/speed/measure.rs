//! The wall time and peak memory of one command.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use tempfile::TempDir;

pub const TOOL: &str = env!("CARGO_BIN_EXE_tfcodemod");
pub const NO_UPDATE_CHECKS: [(&str, &str); 2] = [("CHECKPOINT_DISABLE", "1"), ("TFLINT_DISABLE_VERSION_CHECK", "1")];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
    pub status: Option<i32>,
}

pub struct Timed<'a> {
    pub dir: &'a Path,
    pub command: Vec<&'a str>,
    /// If so, each run gets a fresh copy of the folder, and the copying is not timed.
    pub writes: bool,
}

/// Takes turns among the commands, so that a busy spell of the machine falls on all alike.
pub fn medians(commands: &[Timed<'_>], runs: usize) -> Result<Vec<Cost>> {
    let mut costs: Vec<Vec<Cost>> = vec![Vec::new(); commands.len()];
    for _ in 0..runs {
        for (Timed { dir, command, writes }, own) in commands.iter().zip(&mut costs) {
            own.push(if *writes { once(copy_of(dir)?.path(), command)? } else { once(dir, command)? });
        }
    }
    let median = |mut own: Vec<Cost>| {
        own.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Cost { megabytes: own.iter().map(|cost| cost.megabytes).fold(0.0, f64::max), ..own[own.len() / 2] }
    };
    Ok(costs.into_iter().map(median).collect())
}

fn copy_of(dir: &Path) -> Result<TempDir> {
    let copy = TempDir::new()?;
    let status = Command::new("cp").arg("-RP").arg(dir.join(".")).arg(copy.path()).status()?;
    ensure!(status.success(), "cannot copy {}", dir.display());
    Ok(copy)
}

/// The system tells the peak only over all of a process's children, so each command gets a parent of its own.
fn once(dir: &Path, command: &[&str]) -> Result<Cost> {
    let mut parent = Command::new(std::env::current_exe()?);
    let output = parent.args(["measure", "--"]).args(command).current_dir(dir).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub fn as_parent(command: &[OsString], out: &mut impl Write) -> Result<()> {
    let (program, args) = command.split_first().context("no command")?;
    let started = Instant::now();
    let mut child = Command::new(program);
    // grep stops at the first match where its output is the null device.
    child.args(args).envs(NO_UPDATE_CHECKS).stdout(tempfile::tempfile()?).stderr(Stdio::null());
    let status = child.status().with_context(|| format!("cannot run {}", program.display()))?.code();
    Ok(serde_json::to_writer(out, &Cost { seconds: started.elapsed().as_secs_f64(), megabytes: peak()?, status })?)
}

#[cfg(unix)]
fn peak() -> Result<f64> {
    use nix::sys::resource::{UsageWho, getrusage};
    let bytes_in_a_unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Ok(getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as f64 * bytes_in_a_unit / 1e6)
}

#[cfg(not(unix))]
fn peak() -> Result<f64> {
    anyhow::bail!("peak memory is measured on Unix only")
}
