//! The environment variables that the engine would read.

use super::request::VariableArgument;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// The engine puts the second list after the first, so the second wins.
const ARGUMENT_LISTS: [&str; 2] = ["TF_CLI_ARGS_plan", "TF_CLI_ARGS"];

#[derive(Default)]
pub struct Environment {
    /// From `TF_VAR_NAME`. Every variable file wins over these.
    pub(super) variables: BTreeMap<String, String>,
    /// From `TF_CLI_ARGS`, each with the name of the list that holds it. These win over the automatic files.
    pub(super) arguments: Vec<(&'static str, VariableArgument)>,
    /// From `TF_DATA_DIR`.
    pub(super) data_dir: Option<PathBuf>,
}

impl Environment {
    /// Takes the name and value of each environment variable.
    pub fn new(all: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        let all: BTreeMap<OsString, OsString> = all.into_iter().collect();
        let get = |name: &str| all.get(OsStr::new(name));
        let mut environment = Self { data_dir: get("TF_DATA_DIR").map(PathBuf::from), ..Self::default() };
        for (name, value) in &all {
            if let Some(name) = name.to_str().and_then(|name| name.strip_prefix("TF_VAR_"))
                && let Some(value) = value.to_str()
            {
                environment.variables.insert(name.to_owned(), value.to_owned());
            }
        }
        for list in ARGUMENT_LISTS {
            // The engine refuses to start with a list that it cannot split, so no deployment uses such a list.
            let words = get(list).and_then(|text| shlex::split(text.to_str()?)).unwrap_or_default();
            environment.arguments.extend(variable_arguments(&words).into_iter().map(|argument| (list, argument)));
        }
        environment
    }
}

/// Picks out `-var` and `-var-file`. A flag has one dash or two, and its value after `=` or in the next word.
pub fn variable_arguments(words: &[String]) -> Vec<VariableArgument> {
    let mut words = words.iter().map(String::as_str);
    let mut found = Vec::new();
    while let Some(word) = words.next() {
        let (flag, attached) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        match flag {
            "-var" | "--var" => {
                let assignment = attached.or_else(|| words.next()).unwrap_or_default();
                if let Some((name, value)) = assignment.split_once('=') {
                    found.push(VariableArgument::Value(name.to_owned(), value.to_owned()));
                }
            }
            "-var-file" | "--var-file" => {
                if let Some(path) = attached.or_else(|| words.next()) {
                    found.push(VariableArgument::File(path.into()));
                }
            }
            _ => {}
        }
    }
    found
}
