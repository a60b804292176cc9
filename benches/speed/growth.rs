//! What ten times the size costs.

use crate::measure::{TOOL, Timed, medians};
use crate::trees::Shape;
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use std::io::Write;
use std::path::Path;
use std::process::Command;

pub fn report(shapes: &[Shape], runs: usize, out: &mut impl Write) -> Result<()> {
    writeln!(
        out,
        "| shape | sizes | wall time | times | peak memory | times |\n| --- | --- | --- | --- | --- | --- |"
    )?;
    for &shape in if shapes.is_empty() { Shape::value_variants() } else { shapes } {
        let scratch = tempfile::tempdir()?;
        let sizes = [shape.small_size(), 10 * shape.small_size()];
        let dirs = sizes.map(|size| scratch.path().join(size.to_string()));
        for (size, dir) in sizes.iter().zip(&dirs) {
            shape.write(*size, dir)?;
            ensure_all_converts(dir)?;
        }
        let costs =
            medians(&dirs.each_ref().map(|dir| Timed { dir, command: vec![TOOL, "diff"], writes: false }), runs)?;
        let (name, small, large) = (shape.to_possible_value().context("a shape without a name")?, costs[0], costs[1]);
        let time = format!("{:.3} s, {:.3} s | {:.1}", small.seconds, large.seconds, large.seconds / small.seconds);
        let memory =
            format!("{:.0} MB, {:.0} MB | {:.1}", small.megabytes, large.megabytes, large.megabytes / small.megabytes);
        writeln!(out, "| `{}` | {}, {} | {time} | {memory} |", name.get_name(), sizes[0], sizes[1])?;
    }
    Ok(())
}

/// Refusing would be quick too.
fn ensure_all_converts(dir: &Path) -> Result<()> {
    let output = Command::new(TOOL).args(["check", "--statistics"]).current_dir(dir).output()?;
    let report = String::from_utf8_lossy(&output.stdout);
    ensure!(report.contains("; 0 left alone"), "{} does not convert:\n{report}", dir.display());
    Ok(())
}
