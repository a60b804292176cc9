//! Checking the names and versions that a user types.

use crate::base::wording::listed;
use crate::change::Code;
use crate::codemods;
use crate::model::module::parse_version;
use semver::Version;

/// How alike two names must be, from 0 to 1, for one to be suggested in place of the other.
const LEAST_SIMILARITY: f64 = 0.75;
const MOST_CHOICES_LISTED: usize = 12;

/// Returns "did you mean …?", or lists the choices if none is close.
pub fn suggestion<'a>(given: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let choices: Vec<&str> = choices.into_iter().collect();
    let similarity = |choice: &str| strsim::jaro_winkler(given, choice);
    match choices.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b))) {
        Some(best) if similarity(best) > LEAST_SIMILARITY => format!("did you mean `{best}`?"),
        Some(_) => format!("choose from {}", listed(&choices, MOST_CHOICES_LISTED)),
        None => "there is nothing to choose from".to_owned(),
    }
}

/// A group will do too.
pub fn codemod_name(given: &str) -> Result<&'static str, String> {
    let unknown = || format!("there is no codemod `{given}`; {}", suggestion(given, codemods::all_names()));
    codemods::all_names().find(|name| *name == given).ok_or_else(unknown)
}

/// For `only` and `skip`, which take both.
pub fn codemod_or_code(given: &str) -> Result<&'static str, String> {
    let names = || codemods::all_names().chain(Code::ALL.iter().map(|code| code.name()));
    let unknown = || format!("there is no codemod `{given}`, nor a code of that name; {}", suggestion(given, names()));
    names().find(|name| *name == given).ok_or_else(unknown)
}

pub fn engine_version(given: &str) -> Result<Version, String> {
    parse_version(given).ok_or_else(|| format!("`{given}` is no version like 1.5.7"))
}
