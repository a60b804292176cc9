//! From arguments to an exit status.

mod args;
mod interactive;
mod part;
mod rewrite;
mod save;
mod terminal;

use crate::base::parallel::thread_pool;
use crate::change::Code;
use crate::codemods;
use crate::load::{Request, VariableArgument, read_input, suggestion};
use crate::report::RunKind;
use crate::verify::{Plan, Verdict, run_plan};
use anyhow::{Context, Result, anyhow, bail};
use args::{Cli, Command, RewriteOptions, SharedOptions, VerifyOptions};
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use rewrite::Rewrite;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use terminal::Terminal;

/// The name by which the guard's error message sends people to its page.
const GUARD_PAGE_NAME: &str = "moved-guard";
const GUARD_PAGE: &str = include_str!("../../docs/guard.md");

#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    Findings = 1,
    Failed = 2,
}

pub fn run(args: Vec<OsString>) -> ExitCode {
    let parsed =
        Cli::command().try_get_matches_from(args).and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let (cli, matches) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(if error.use_stderr() { Status::Failed } else { Status::Done } as u8);
        }
    };
    let terminal = Terminal::new(cli.color);
    let outcome = thread_pool(cli.jobs.map(usize::from))
        .context("cannot start threads; try a lower `-j`")
        .and_then(|pool| pool.install(|| dispatch(cli, &matches, terminal)));
    ExitCode::from(outcome.unwrap_or_else(|error| {
        terminal.error(&format!("{error:#}"));
        Status::Failed
    }) as u8)
}

fn dispatch(cli: Cli, matches: &ArgMatches, terminal: Terminal) -> Result<Status> {
    let matches = matches.subcommand().map_or(matches, |(_, inner)| inner);
    let rewrite = |mode, request, shared: SharedOptions| -> Result<Rewrite> {
        let format = shared.format;
        let request = Request {
            is_writing: matches!(mode, RunKind::Fix | RunKind::Moves),
            ..with_shared(request, shared, matches)?
        };
        Ok(Rewrite {
            mode,
            request,
            format,
            terminal,
            is_verbose: cli.verbose,
            statistics: false,
            exit_code: false,
            interactive: false,
        })
    };
    let with_paths = |mode, options: RewriteOptions| {
        let RewriteOptions { paths, only, skip, exclude, key, positions, keep_guarded, shared } = options;
        rewrite(
            mode,
            Request { paths, only, skip, exclude, keys: key, positions, keep_guarded, ..Request::default() },
            shared,
        )
    };
    match cli.command {
        Command::Check { statistics, options } => Rewrite { statistics, ..with_paths(RunKind::Check, options)? }.run(),
        Command::Diff { exit_code, options } => Rewrite { exit_code, ..with_paths(RunKind::Diff, options)? }.run(),
        Command::Fix { interactive, options } => Rewrite { interactive, ..with_paths(RunKind::Fix, options)? }.run(),
        Command::Moves { root, shared } => {
            rewrite(RunKind::Moves, Request { paths: vec![root], is_one_root: true, ..Request::default() }, shared)?
                .run()
        }
        Command::Verify(options) => verify(&options, terminal),
        Command::Explain { name } => Ok(terminal.print_exactly(&explain(name.as_deref())?).map(|()| Status::Done)?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tfcodemod", &mut script);
            Ok(terminal.print_exactly(&String::from_utf8_lossy(&script)).map(|()| Status::Done)?)
        }
    }
}

fn with_shared(request: Request, shared: SharedOptions, matches: &ArgMatches) -> Result<Request> {
    let mut variables = Vec::new();
    for (index, assignment) in matches.indices_of("var").into_iter().flatten().zip(shared.var) {
        // The message leaves the text out, since it may be a secret.
        let (name, value) =
            assignment.split_once('=').context("`--var` takes NAME=VALUE, as in --var 'users=[\"kim\"]'")?;
        variables.push((index, VariableArgument::Value(name.to_owned(), value.to_owned())));
    }
    variables.extend(
        matches
            .indices_of("var_file")
            .into_iter()
            .flatten()
            .zip(shared.var_file.into_iter().map(VariableArgument::File)),
    );
    variables.sort_by_key(|(index, _)| *index);
    Ok(Request {
        variables: variables.into_iter().map(|(_, argument)| argument).collect(),
        targets: shared.target,
        workspace: shared.workspace,
        state: shared.state,
        terraform_version: shared.terraform_version,
        allow_assumptions: shared.allow_assumptions,
        script_dir: shared.moves_script,
        no_guard: shared.no_guard,
        ..request
    })
}

fn verify(options: &VerifyOptions, terminal: Terminal) -> Result<Status> {
    let read = |path: &Path, root: Option<&Path>| {
        let bytes = read_input(path).with_context(|| format!("cannot read {}", path.display()))?;
        Plan::parse(&bytes, root).map_err(|message| anyhow!("{}: {message}", path.display()))
    };
    let baseline = options.baseline.as_deref().map(|path| read(path, None)).transpose()?;
    let plan = match &options.plan {
        Some(path) => read(path, Some(&options.root))?,
        None => run_plan(&options.root, options.engine.as_deref(), &options.arguments)?,
    };
    let verdict = Verdict::of(&plan, baseline.as_ref());
    terminal.print(&verdict.to_string())?;
    Ok(match verdict.passes() {
        true => Status::Done,
        false if verdict.gap.is_some() => Status::Failed,
        false => Status::Findings,
    })
}

fn explain(name: Option<&str>) -> Result<String> {
    let codes = Code::ALL.iter().map(|code| code.name());
    let Some(name) = name else {
        let off = |codemod: &codemods::Codemod| if codemod.is_default { "" } else { " (off by default)" };
        let rows: String = codemods::ALL
            .iter()
            .map(|codemod| format!("  {:<18} {}{}\n", codemod.name, codemod.summary, off(codemod)))
            .collect();
        return Ok(format!(
            "Codemods:\n{rows}\nCodes:\n  {}\n\nIf a plan has stopped:\n  {GUARD_PAGE_NAME}\n\n`tfcodemod explain NAME` prints the page of any of these.\n",
            codes.collect::<Vec<_>>().join("\n  ")
        ));
    };
    match (codemods::named(name), Code::ALL.iter().find(|code| Some(code.name()) == name.rsplit('/').next())) {
        _ if name == GUARD_PAGE_NAME => Ok(GUARD_PAGE.to_owned()),
        (Some(codemod), _) => Ok(codemod.page.to_owned()),
        (_, Some(code)) => Ok(format!("# {}\n\n{}\n", code.name(), code.page())),
        _ => bail!(
            "there is no codemod or code `{name}`; {}",
            suggestion(name, codemods::ALL.iter().map(|codemod| codemod.name).chain(codes).chain([GUARD_PAGE_NAME]))
        ),
    }
}
