//! `tfcodemod diff` beside other tools that read the same files.

use crate::measure::{NO_UPDATE_CHECKS, TOOL, Timed, medians};
use anyhow::Result;
use std::io::Write;
use std::path::Path;
use std::process::Command;

/// ast-grep skips `.tf` files unless it is told their language.
const AST_GREP_CONFIG: &str = "ruleDirs: []\nlanguageGlobs: { hcl: [\"*.tf\"] }\n";
/// Its bundled rules, in place of each repository's own configuration, which may need plugins.
const TFLINT_CONFIG: &str = "plugin \"terraform\" {\n  enabled = true\n  preset  = \"recommended\"\n}\n";

pub fn compare(folder: &Path, runs: usize, out: &mut impl Write) -> Result<()> {
    let configs = tempfile::tempdir()?;
    let saved = |name: &str, text: &str| {
        let path = configs.path().join(name);
        std::fs::write(&path, text).map(|()| path.to_string_lossy().into_owned())
    };
    let (config, tflint_config) = (saved("ast-grep.yml", AST_GREP_CONFIG)?, saved("tflint.hcl", TFLINT_CONFIG)?);
    let pattern = ["-l", "hcl", "-p", "x = length($A)", "--selector", "function_call", "."];
    let mut all = vec![
        ("`tfcodemod diff`", vec![TOOL, "diff"]),
        ("`tfcodemod diff -j1`", vec![TOOL, "diff", "-j1"]),
        ("`grep -r`", vec!["grep", "-rE", "--include=*.tf", r"^\s*count\s*=", "."]),
        ("`ast-grep run`", [&["ast-grep", "run", "-c", &config][..], &pattern].concat()),
        ("`terraform fmt -check`", vec!["terraform", "fmt", "-check", "-recursive"]),
        ("`tfcodemod diff --only all`", vec![TOOL, "diff", "--only", "all"]),
        ("`tfcodemod fix --only all`", vec![TOOL, "fix", "--only", "all"]),
        (
            "`tflint --fix`",
            vec!["tflint", "--fix", "--recursive", "--call-module-type=none", "--config", &tflint_config],
        ),
    ];
    let is_installed = |program: &str| Command::new(program).arg("--version").envs(NO_UPDATE_CHECKS).output().is_ok();
    for (name, _) in all.extract_if(.., |(_, command)| !is_installed(command[0])) {
        writeln!(out, "{name} is left out, since it is not installed.\n")?;
    }
    let mut timed = Vec::new();
    for (_, command) in &all {
        timed.push(Timed { dir: folder, command: command.clone(), writes: command[1].ends_with("fix") });
    }
    // The disk is busy for a while after a copy, so those that write come at the end. They run once, as tflint takes minutes.
    let (reading, writing) = timed.split_at(timed.partition_point(|own| !own.writes));
    let costs = [medians(reading, runs)?, medians(writing, 1)?].concat();
    writeln!(out, "| command | wall time | ratio | peak memory | exit status |\n| --- | --- | --- | --- | --- |")?;
    for ((name, _), cost) in all.iter().zip(&costs) {
        let (ratio, status) =
            (cost.seconds / costs[0].seconds, cost.status.map_or("killed".to_owned(), |code| code.to_string()));
        writeln!(out, "| {name} | {:.2} s | {ratio:.2} | {:.0} MB | {status} |", cost.seconds, cost.megabytes)?;
    }
    Ok(())
}
