//! From the parsed flags to the request that the driver takes.

use super::args::{CodemodChoices, MoveChoices, RewriteOptions, SharedOptions};
use crate::load::{Request, VariableArgument};
use anyhow::{Context, Result};
use clap::ArgMatches;
use std::path::PathBuf;

/// For `check`, `diff` and `fix`.
pub fn for_paths(options: RewriteOptions, matches: &ArgMatches) -> Result<Request> {
    let RewriteOptions { paths, choices, shared } = options;
    Ok(with_choices(Request { paths, ..from_shared(shared, matches)? }, choices, matches))
}

/// For `moves`.
pub fn for_root(root: PathBuf, shared: SharedOptions, matches: &ArgMatches) -> Result<Request> {
    Ok(Request { paths: vec![root], is_one_root: true, ..from_shared(shared, matches)? })
}

/// For `migrate`, which finds its own paths and inputs.
pub fn for_migrate(choices: CodemodChoices, moves: MoveChoices, matches: &ArgMatches) -> Request {
    with_choices(from_move_choices(moves), choices, matches)
}

fn with_choices(request: Request, choices: CodemodChoices, matches: &ArgMatches) -> Request {
    let CodemodChoices { only, enable, rules, skip, exclude, key, key_expr, positions, keep_guarded } = choices;
    // The last choice for a block wins, whichever flag makes it.
    let mut keys: Vec<_> =
        positions_of(matches, "key").zip(key).chain(positions_of(matches, "key_expr").zip(key_expr)).collect();
    keys.sort_by_key(|(position, _)| *position);
    let keys = keys.into_iter().map(|(_, key)| key).collect();
    Request { only, enable, rule_files: rules, skip, exclude, keys, positions, keep_guarded, ..request }
}

fn from_shared(shared: SharedOptions, matches: &ArgMatches) -> Result<Request> {
    Ok(Request {
        variables: variables_in_order(shared.var, shared.var_file, matches)?,
        workspace: shared.workspace,
        state: shared.state,
        ..from_move_choices(shared.moves)
    })
}

fn from_move_choices(choices: MoveChoices) -> Request {
    Request {
        targets: choices.target,
        terraform_version: choices.terraform_version,
        allow_assumptions: choices.allow_assumptions,
        script_dir: choices.moves_script,
        no_guard: choices.no_guard,
        ..Request::default()
    }
}

/// As for the engine, a later `--var` or `--var-file` wins over an earlier one of either kind.
fn variables_in_order(
    assignments: Vec<String>,
    files: Vec<PathBuf>,
    matches: &ArgMatches,
) -> Result<Vec<VariableArgument>> {
    let mut variables = Vec::new();
    for (position, assignment) in positions_of(matches, "var").zip(assignments) {
        // The message leaves the text out, since it may be a secret.
        let (name, value) =
            assignment.split_once('=').context("`--var` takes NAME=VALUE, as in --var 'users=[\"kim\"]'")?;
        variables.push((position, VariableArgument::Value(name.to_owned(), value.to_owned())));
    }
    for (position, file) in positions_of(matches, "var_file").zip(files) {
        variables.push((position, VariableArgument::File(file)));
    }
    variables.sort_by_key(|(position, _)| *position);
    Ok(variables.into_iter().map(|(_, argument)| argument).collect())
}

/// Where on the command line each use of the flag stands.
fn positions_of<'m>(matches: &'m ArgMatches, flag: &str) -> impl Iterator<Item = usize> + use<'m> {
    matches.indices_of(flag).into_iter().flatten()
}
