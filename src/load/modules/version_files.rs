//! The files by which tfenv, tofuenv, tenv and asdf choose an engine.

use crate::load::conventions::TOOL_VERSIONS_FILE;
use crate::load::discover::Folders;
use crate::load::tracked_files::TrackedFiles;
use crate::model::module::{VersionFile, parse_version};
use std::path::Path;

/// The versions in the nearest folder that names any, at or above `dir` and within its repository.
pub fn nearest_version_files(folders: &Folders, files: &TrackedFiles<'_>, dir: &Path) -> Vec<VersionFile> {
    let mut found = Vec::new();
    for folder in dir.ancestors().map_while(|dir| folders.get(dir)) {
        for name in &folder.version_files {
            let path = folder.dir.join(name);
            let text = files.text(&path).unwrap_or_else(|unreadable| unreadable.rough_text.unwrap_or_default());
            let lines = text.trim_start_matches(['\u{feff}', '\u{fffd}']).lines();
            for version in lines.filter_map(|line| version_on(line, name)) {
                let constraint = constraint(version);
                found.push(VersionFile { path: path.clone(), version: version.to_owned(), constraint });
            }
        }
        if !found.is_empty() || folder.is_repository {
            break;
        }
    }
    found
}

fn version_on<'t>(line: &'t str, file_name: &str) -> Option<&'t str> {
    let mut words = line.split('#').next()?.split_whitespace();
    if file_name == TOOL_VERSIONS_FILE {
        let tool = words.next()?;
        if !matches!(tool, "terraform" | "opentofu") {
            return None;
        }
    }
    words.next()
}

/// The version as `required_version` would say it. `latest:^0.12` and `1.0` allow any release of that series.
fn constraint(version: &str) -> Option<String> {
    let number = version.trim_start_matches("latest:").trim_start_matches('^').replace('\\', "");
    let number = number.trim_end_matches(['.', '*', '$']);
    let parsed = parse_version(number)?;
    Some(if number.contains('.') { format!("~> {parsed}") } else { format!("~> {}.0", parsed.major) })
}
