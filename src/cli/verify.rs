//! `verify`: make or read a plan, and print the verdict.

use super::progress_bar::Bar;
use super::status::Status;
use super::terminal::Terminal;
use crate::base::limits::MAX_STATE_BYTES;
use crate::base::wording::counted;
use crate::files::{FileSystem, RealDisk, read_at_most};
use crate::load::{Environment, STDIN_PATH};
use crate::report::printable;
use crate::verify::{Fate, Plan, Suggestion, Verdict, run_plan, verdict_as_json, write_moves};
use anyhow::{Context, Result, anyhow};
use clap::{Args, ValueEnum};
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

    /// How to print the verdict
    #[arg(long, value_enum, default_value = "text")]
    pub format: VerdictFormat,

    /// Add the suggested moves to the root's moved.tf
    #[arg(long)]
    pub write_moves: bool,

    /// Passed on to `plan`
    #[arg(last = true, value_name = "PLAN_ARGS", conflicts_with = "plan")]
    pub arguments: Vec<OsString>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum VerdictFormat {
    Text,
    Json,
}

pub fn run(options: &VerifyOptions, terminal: Terminal) -> Result<Status> {
    let baseline = options.baseline.as_deref().map(|path| read_plan(path, None)).transpose()?;
    let plan = match &options.plan {
        Some(path) => read_plan(path, Some(&options.root))?,
        None => run_plan(&options.root, options.engine.as_deref(), &options.arguments)?,
    };
    let verdict = Verdict::of(&plan, baseline.as_ref());
    let (suggestions, write_error) = if options.write_moves {
        match write_suggestions(&verdict, &options.root) {
            Ok(suggestions) => (suggestions, None),
            Err(error) => (Suggestion::all_of(&verdict), Some(error)),
        }
    } else {
        (Suggestion::all_of(&verdict), None)
    };
    match options.format {
        VerdictFormat::Text => terminal.print(&verdict.to_string())?,
        VerdictFormat::Json => terminal.print_exactly(&verdict_as_json(&verdict, &suggestions))?,
    }
    // A plan can take long, so its verdict is printed even if the moves could not be written.
    if let Some(error) = write_error {
        return Err(error.context("cannot write the moves"));
    }
    if options.write_moves {
        for line in describe_writing(&verdict, &suggestions) {
            terminal.tell(&format!("{}\n", printable(&line)));
        }
    }
    if verdict.passes() {
        Ok(Status::Done)
    } else if verdict.gap.is_some() {
        Ok(Status::Failed)
    } else {
        Ok(Status::Findings)
    }
}

fn write_suggestions(verdict: &Verdict, root: &Path) -> Result<Vec<Suggestion>> {
    let cwd = std::env::current_dir().and_then(dunce::canonicalize).context("cannot find the working directory")?;
    write_moves(verdict, root, &cwd, &Environment::new(std::env::vars_os()), &Bar::new())
}

/// What `--write-moves` has done, and what to do next.
fn describe_writing(verdict: &Verdict, suggestions: &[Suggestion]) -> Vec<String> {
    if verdict.gap.is_some() {
        return vec!["Wrote no moves, since the plan is incomplete.".to_owned()];
    }
    if suggestions.is_empty() {
        return vec!["Wrote no moves, since none is suggested.".to_owned()];
    }
    let (mut lines, mut written_to) = (Vec::new(), Vec::new());
    for Suggestion { statement, fate } in suggestions {
        let why = match fate {
            Fate::Suggested => continue,
            Fate::Written { file } => {
                written_to.push(file);
                continue;
            }
            Fate::Present => "it is written already; verify again with a new plan".to_owned(),
            // The resource and its key stay the same, so it is the module around it that has moved.
            Fate::Conflict { place } if statement.from.0.last() == statement.to.0.last() => {
                format!("it conflicts with the `moved` block at {place}; write a move for the whole module instead")
            }
            Fate::Conflict { place } => {
                format!("it conflicts with the `moved` block at {place}; correct or delete that")
            }
            Fate::StillDeclared => "its source is still declared; give that resource another name".to_owned(),
            Fate::Undeclared => "its destination is not declared; name the root that the plan was made in".to_owned(),
        };
        lines.push(format!("Left out {} -> {}: {why}.", statement.from, statement.to));
    }
    if let Some(file) = written_to.first() {
        let moves = counted(written_to.len(), "move");
        lines.push(format!("Wrote {moves} to {file}. Verify again, with a new plan of each deployment of this root."));
    }
    lines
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
