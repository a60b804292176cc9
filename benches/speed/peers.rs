//! `tfcodemod diff` beside other tools that read the same files.

use crate::measure::{TOOL, medians};
use anyhow::Result;
use std::io::Write;
use std::path::Path;
use std::process::Command;

/// ast-grep skips `.tf` files unless it is told their language.
const AST_GREP_CONFIG: &str = "ruleDirs: []\nlanguageGlobs: { hcl: [\"*.tf\"] }\n";

pub fn compare(folder: &Path, runs: usize, out: &mut impl Write) -> Result<()> {
    let config = tempfile::Builder::new().suffix(".yml").tempfile()?;
    std::fs::write(&config, AST_GREP_CONFIG)?;
    let config = config.path().to_string_lossy();
    let pattern = ["-l", "hcl", "-p", "x = length($A)", "--selector", "function_call", "."];
    let mut all = vec![
        ("`tfcodemod diff`", vec![TOOL, "diff"]),
        ("`tfcodemod diff -j1`", vec![TOOL, "diff", "-j1"]),
        ("`grep -r`", vec!["grep", "-rE", "--include=*.tf", r"^\s*count\s*=", "."]),
        ("`ast-grep run`", [&["ast-grep", "run", "-c", &config][..], &pattern].concat()),
        ("`terraform fmt -check`", vec!["terraform", "fmt", "-check", "-recursive"]),
    ];
    let is_installed =
        |program: &str| Command::new(program).arg("--version").env("CHECKPOINT_DISABLE", "1").output().is_ok();
    for (name, _) in all.extract_if(.., |(_, command)| !is_installed(command[0])) {
        writeln!(out, "{name} is left out, since it is not installed.\n")?;
    }
    let costs = medians(&all.iter().map(|(_, command)| (folder, command.clone())).collect::<Vec<_>>(), runs)?;
    writeln!(out, "| command | wall time | ratio | peak memory | exit status |\n| --- | --- | --- | --- | --- |")?;
    for ((name, _), cost) in all.iter().zip(&costs) {
        let (ratio, status) =
            (cost.seconds / costs[0].seconds, cost.status.map_or("killed".to_owned(), |code| code.to_string()));
        writeln!(out, "| {name} | {:.2} s | {ratio:.2} | {:.0} MB | {status} |", cost.seconds, cost.megabytes)?;
    }
    Ok(())
}
