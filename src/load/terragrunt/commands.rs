//! The programs, arguments and environment variables that are known to leave a plan's inputs and files alone.

use super::doubt::{Doubt, Reach};
use super::holes::HOLE;
use super::sketch::{EvaluatedFile, with_holes};
use crate::syntax::{Expr, ExprKind};

/// Whatever their arguments, these only print or wait.
const QUIET_PROGRAMS: [&str; 16] = [
    "basename", "cat", "date", "dirname", "echo", "false", "grep", "hostname", "ls", "printenv", "printf", "pwd",
    "sleep", "test", "true", "whoami",
];
const CHECKERS: [&str; 7] = ["checkov", "conftest", "infracost", "terrascan", "tflint", "tfsec", "trivy"];
/// The commands of the engine that make no plan. `fmt` changes only the layout.
const NOT_PLANNING: [&str; 10] =
    ["fmt", "get", "graph", "init", "output", "providers", "show", "validate", "version", "workspace"];
const GIT_QUERIES: [&str; 8] = ["branch", "config", "describe", "log", "remote", "rev-parse", "status", "symbolic-ref"];

const HARMLESS_SWITCHES: [&str; 17] = [
    "auto-approve",
    "backend",
    "compact-warnings",
    "concise",
    "consolidate-errors",
    "consolidate-warnings",
    "detailed-exitcode",
    "force-copy",
    "get",
    "input",
    "json",
    "lock",
    "migrate-state",
    "no-color",
    "reconfigure",
    "refresh",
    "upgrade",
];
/// Their value follows `=`, or is the next argument.
const HARMLESS_OPTIONS: [&str; 9] =
    ["backend-config", "backup", "lock-timeout", "lockfile", "out", "parallelism", "plugin-dir", "state", "state-out"];
const HARMLESS_ENGINE_SETTINGS: [&str; 9] = [
    "TF_CLI_CONFIG_FILE",
    "TF_DATA_DIR",
    "TF_INPUT",
    "TF_IN_AUTOMATION",
    "TF_LOG",
    "TF_PLUGIN_CACHE",
    "TF_REGISTRY_",
    "TF_TOKEN_",
    "TF_WORKSPACE",
];

/// A `run_cmd` in this file that may write something. It runs whether or not its result is used.
pub fn doubtful_command(scope: &dyn EvaluatedFile) -> Option<Doubt> {
    let may_write = |node: &Expr| match &node.kind {
        ExprKind::Call { name, args, expand } if name == "run_cmd" => {
            let words: Vec<String> = args.iter().map(|arg| with_holes(scope, arg)).collect();
            let command = words.iter().map(String::as_str).skip_while(|word| word.starts_with("--terragrunt-"));
            *expand || !writes_nothing(&command.collect::<Vec<_>>())
        }
        _ => false,
    };
    let mut found = None;
    scope.file().body.walk(&mut |_, attribute| {
        if attribute.may_mention("run_cmd") && attribute.value().any(&may_write) {
            found = Some(Doubt::new(format!("the `run_cmd` in `{}`", attribute.name), Reach::Files));
        }
    });
    found
}

/// Whether this program and its arguments, which may have holes, write nothing that the engine reads.
pub fn writes_nothing(command: &[&str]) -> bool {
    let [program, arguments @ ..] = command else { return true };
    match (program_name(program), arguments) {
        (program, _) if QUIET_PROGRAMS.contains(&program) => true,
        (program, _) if CHECKERS.contains(&program) => !arguments.contains(&"--fix"),
        ("terraform" | "tofu", [command, ..]) => *command != "init" && NOT_PLANNING.contains(command),
        ("git", [query, ..]) => GIT_QUERIES.contains(query),
        ("aws", ["sts" | "sso", ..]) | ("gcloud", ["auth" | "config", ..]) | ("az", ["account" | "login", ..]) => true,
        ("sh" | "bash", ["-c", script]) => script_writes_nothing(script),
        _ => false,
    }
}

fn program_name(program: &str) -> &str {
    let folders = ["/bin/", "/usr/bin/", "/usr/local/bin/"];
    folders.iter().find_map(|folder| program.strip_prefix(folder)).unwrap_or(program)
}

/// Quotes are ignored here, so a quoted `;` or `>` only makes us more careful.
fn script_writes_nothing(script: &str) -> bool {
    let is_plain = !script.contains(['>', '<', '(', '`']) && !script.contains(HOLE);
    let mut commands = script.split([';', '&', '|', '\n']);
    is_plain && commands.all(|command| writes_nothing(&command.split_whitespace().collect::<Vec<_>>()))
}

/// Any other program is a wrapper around the engine, and may do anything.
pub fn is_an_engine(program: &str) -> bool {
    matches!(program_name(program), "terraform" | "tofu" | "")
}

pub fn may_plan(command: &str) -> bool {
    !NOT_PLANNING.contains(&command)
}

/// What these arguments of the engine may change.
pub fn reach_of_arguments(arguments: &[String]) -> Vec<Reach> {
    let mut reaches = Vec::new();
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(argument) = arguments.next() {
        let (flag, value) = argument.split_once('=').map_or((argument, None), |(flag, value)| (flag, Some(value)));
        match flag.strip_prefix('-').map(|name| name.trim_start_matches('-')) {
            Some(name) if HARMLESS_SWITCHES.contains(&name) => {}
            Some(name) if HARMLESS_OPTIONS.contains(&name) => {
                if value.is_none() {
                    arguments.next();
                }
            }
            Some("var") => {
                let assignment = value.or_else(|| arguments.next()).and_then(|text| text.split_once('='));
                reaches.push(match assignment {
                    Some((name, _)) if !name.contains(HOLE) => Reach::Variable(name.trim().to_owned()),
                    _ => Reach::Inputs,
                });
            }
            _ => reaches.push(Reach::Inputs),
        }
    }
    reaches
}

/// What this environment variable of the engine may change.
pub fn reach_of_environment(name: &str) -> Option<Reach> {
    if let Some(variable) = name.strip_prefix("TF_VAR_") {
        return Some(Reach::Variable(variable.to_owned()));
    }
    // Other names, such as `AWS_PROFILE`, are for the providers and the backend.
    let is_for_the_engine = name.starts_with("TF_") || name.starts_with("TOFU_");
    let is_harmless = !is_for_the_engine || HARMLESS_ENGINE_SETTINGS.iter().any(|start| name.starts_with(start));
    if is_harmless { None } else { Some(Reach::Inputs) }
}
