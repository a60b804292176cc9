//! The states that a case passes to `--state`. The engine test makes them, and the snapshot test reads recordings.

use crate::case::Case;
use crate::deployment::Deployment;
use crate::rewrite::SCRIPTS;
use crate::support::Project;
use serde_json::Value as Json;

/// Members of a state or a plan that tfcodemod does not read, and that are large or differ on every run.
const NOT_RECORDED: [&str; 7] =
    ["check_results", "configuration", "lineage", "planned_values", "relevant_attributes", "serial", "timestamp"];

/// What a placeholder such as `{show0}` stands for.
pub struct Export {
    form: Form,
    deployment: usize,
    /// As in `show0.json`.
    file_name: String,
}

enum Form {
    StateFile,
    ShowJson,
    Plan,
}

impl Export {
    /// Returns `None` if the argument is no such placeholder.
    fn parse(arg: &str) -> Option<Self> {
        let name = arg.strip_prefix('{')?.strip_suffix('}')?;
        let (form, number) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
        let form = match form {
            "state" => Form::StateFile,
            "show" => Form::ShowJson,
            "plan" => Form::Plan,
            _ => return None,
        };
        Some(Self { form, deployment: number.parse().ok()?, file_name: format!("{name}.json") })
    }
}

/// The case's arguments without placeholders. Each state that they name is written beside the project.
pub fn expand_args(case: &Case, project: &Project, json_of: impl Fn(&Export) -> String) -> Vec<String> {
    let mut args = Vec::new();
    for arg in &case.args {
        if let Some(export) = Export::parse(arg) {
            let path = format!("../{}", export.file_name);
            project.write(&path, json_of(&export));
            args.push(path);
        } else {
            args.push(arg.replace("{scripts}", SCRIPTS));
        }
    }
    args
}

pub fn recorded(case: &Case, export: &Export) -> String {
    let path = case.folder().join(&export.file_name);
    std::fs::read_to_string(&path).unwrap_or_else(|error| {
        panic!("{}: {error}; record it with `RECORD_STATES=1 cargo test {} -- --ignored`", path.display(), case.name)
    })
}

/// Asks the engine. If `RECORD_STATES` is set, the answer also replaces the case's recording.
pub fn live(case: &Case, export: &Export, deployments: &[Deployment]) -> String {
    let deployment = &deployments[export.deployment];
    let json = match export.form {
        Form::StateFile => std::fs::read_to_string(&deployment.state).unwrap(),
        Form::ShowJson => deployment.root.call(&["show", "-json"]),
        Form::Plan => deployment.root.plan().0.to_string(),
    };
    if std::env::var_os("RECORD_STATES").is_some() {
        let recording = trimmed(&json);
        let scratch = deployment.copy.root.to_str().unwrap();
        assert!(!recording.contains(scratch), "the state holds the path {scratch}, so it cannot be checked in");
        std::fs::write(case.folder().join(&export.file_name), recording).unwrap();
    }
    json
}

fn trimmed(json: &str) -> String {
    let mut members: serde_json::Map<String, Json> = serde_json::from_str(json).unwrap();
    for name in NOT_RECORDED {
        members.remove(name);
    }
    format!("{}\n", Json::Object(members))
}
