//! The variables that our own environment would give to the engine.

use std::collections::BTreeMap;
use std::path::PathBuf;

/// The engine puts the second after the first, so that it wins.
const ARGUMENT_LISTS: [&str; 2] = ["TF_CLI_ARGS_plan", "TF_CLI_ARGS"];

#[derive(Default)]
pub struct Environment {
    /// From `TF_VAR_NAME`. Every file wins over these.
    pub variables: BTreeMap<String, String>,
    /// They win over the automatic files. Each comes with the name of the list that holds it.
    pub arguments: Vec<(&'static str, VariableArgument)>,
}

pub enum VariableArgument {
    Value(String, String),
    File(PathBuf),
}

impl Environment {
    pub fn read() -> Self {
        let variable = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.to_str()?.strip_prefix("TF_VAR_")?.to_owned(), value.into_string().ok()?))
        };
        let in_list = |list: &'static str| {
            // The engine refuses to start with a list that it cannot split, so no deployment has that one.
            let words = std::env::var(list).ok().and_then(|text| shlex::split(&text)).unwrap_or_default();
            variable_arguments(words).into_iter().map(move |argument| (list, argument))
        };
        Self {
            variables: std::env::vars_os().filter_map(variable).collect(),
            arguments: ARGUMENT_LISTS.into_iter().flat_map(in_list).collect(),
        }
    }
}

/// A flag has one dash or two, and its value after `=` or in the next word.
fn variable_arguments(words: Vec<String>) -> Vec<VariableArgument> {
    let (mut words, mut found) = (words.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        let (flag, attached) =
            word.split_once('=').map_or((word.as_str(), None), |(flag, value)| (flag, Some(value.to_owned())));
        match flag {
            "-var" | "--var" => {
                let assignment = attached.or_else(|| words.next()).unwrap_or_default();
                found.extend(
                    assignment
                        .split_once('=')
                        .map(|(name, value)| VariableArgument::Value(name.to_owned(), value.to_owned())),
                );
            }
            "-var-file" | "--var-file" => {
                found.extend(attached.or_else(|| words.next()).map(|path| VariableArgument::File(path.into())))
            }
            _ => {}
        }
    }
    found
}
