//! From arguments to an exit status.

mod args;
mod baseline;
mod checked_paths;
mod engine_steps;
mod explain;
mod interactive;
mod migrate;
mod progress_bar;
mod rename;
mod request;
mod rewrite;
mod status;
mod terminal;
mod verify;

use crate::base::parallel::thread_pool;
use crate::load::Request;
use crate::report::{Format, RunKind};
use anyhow::{Context, Result};
use args::{Cli, Command, MigrateOptions, RewriteOptions};
use baseline::BaselineOptions;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use rewrite::Rewrite;
use status::Status;
use std::ffi::OsString;
use std::process::ExitCode;
use terminal::Terminal;

pub fn run(args: Vec<OsString>) -> ExitCode {
    let (cli, matches) = match parse(args) {
        Ok(parsed) => parsed,
        Err(error) => {
            let _ = error.print();
            // `--help` and `--version` arrive as errors too, but print to stdout.
            return if error.use_stderr() { Status::Failed } else { Status::Done }.into();
        }
    };
    let terminal = Terminal::new(cli.color);
    let outcome = thread_pool(cli.jobs.map(usize::from))
        .context("cannot start threads; try a lower `-j`")
        .and_then(|pool| pool.install(|| dispatch(cli, &matches, terminal)));
    match outcome {
        Ok(status) => status.into(),
        Err(error) => {
            terminal.error(&format!("{error:#}"));
            Status::Failed.into()
        }
    }
}

/// Also returns the raw matches, which alone know the order of the flags.
fn parse(args: Vec<OsString>) -> Result<(Cli, ArgMatches), clap::Error> {
    let matches = Cli::command().try_get_matches_from(args)?;
    Ok((Cli::from_arg_matches(&matches)?, matches))
}

fn dispatch(cli: Cli, matches: &ArgMatches, terminal: Terminal) -> Result<Status> {
    let matches = matches.subcommand().map_or(matches, |(_, inner)| inner);
    let rewrite = |mode: RunKind, format: Format, request: Request| Rewrite {
        mode,
        request: Request { is_writing: matches!(mode, RunKind::Fix | RunKind::Moves), ..request },
        format,
        terminal,
        is_verbose: cli.verbose,
        statistics: false,
        baseline: BaselineOptions::default(),
        exit_code: false,
        interactive: false,
    };
    let with_paths = |mode: RunKind, options: RewriteOptions| -> Result<Rewrite> {
        Ok(rewrite(mode, options.shared.format, request::for_paths(options, matches)?))
    };
    let print = |text: &str| -> Result<Status> {
        terminal.print_exactly(text)?;
        Ok(Status::Done)
    };
    match cli.command {
        Command::Check { statistics, baseline, options } => {
            Rewrite { statistics, baseline, ..with_paths(RunKind::Check, options)? }.run()
        }
        Command::Diff { exit_code, options } => Rewrite { exit_code, ..with_paths(RunKind::Diff, options)? }.run(),
        Command::Fix { interactive, options } => Rewrite { interactive, ..with_paths(RunKind::Fix, options)? }.run(),
        Command::Moves { root, shared } => {
            rewrite(RunKind::Moves, shared.format, request::for_root(root, shared, matches)?).run()
        }
        Command::Migrate(MigrateOptions { root, engine, diff, arguments, choices, moves, format }) => {
            let mode = if diff { RunKind::Diff } else { RunKind::Fix };
            let rewrite = rewrite(mode, format, request::for_migrate(choices, moves, matches));
            migrate::run(rewrite, &root, engine.as_deref(), &arguments)
        }
        Command::Rename(options) => {
            let mode = if options.diff { RunKind::Diff } else { RunKind::Fix };
            rewrite(mode, options.format, options.into_request()?).run()
        }
        Command::Verify(options) => verify::run(&options, terminal),
        Command::Explain { name: Some(name) } => print(&explain::page(&name)?),
        Command::Explain { name: None } => print(&explain::index()),
        Command::Completions { shell } => print(&completion_script(shell)),
    }
}

fn completion_script(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tfcodemod", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
