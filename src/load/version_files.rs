//! The files by which tfenv, tofuenv, tenv and asdf choose an engine.

use super::disk::Disk;
use super::folders::Folders;
use crate::model::module::{VersionFile, parse_version};
use std::path::Path;

pub const VERSION_FILES: [&str; 3] = [".terraform-version", ".opentofu-version", ".tool-versions"];

/// Those of the nearest folder, at or above `dir` and within its repository, that names a version.
pub fn nearest(folders: &Folders, disk: &Disk, dir: &Path) -> Vec<VersionFile> {
    for folder in dir.ancestors().map_while(|dir| folders.get(dir)) {
        let read = |name: &String| {
            let path = folder.dir.join(name);
            let text = disk.text(&path).unwrap_or_else(|unreadable| unreadable.rough_text.unwrap_or_default());
            let file = |version: &str| VersionFile {
                path: path.clone(),
                version: version.to_owned(),
                constraint: constraint(version),
            };
            versions(name, text.trim_start_matches(['\u{feff}', '\u{fffd}'])).map(file).collect::<Vec<_>>()
        };
        let found: Vec<VersionFile> = folder.version_files.iter().flat_map(read).collect();
        if !found.is_empty() || folder.is_repository {
            return found;
        }
    }
    Vec::new()
}

fn versions<'t>(file_name: &str, text: &'t str) -> impl Iterator<Item = &'t str> {
    let is_for_many_tools = file_name == ".tool-versions";
    text.lines().filter_map(move |line| {
        let mut words = line.split('#').next()?.split_whitespace();
        let first = words.next()?;
        match first {
            _ if !is_for_many_tools => Some(first),
            "terraform" | "opentofu" => words.next(),
            _ => None,
        }
    })
}

/// As `required_version` would say it. `latest:^0.12` and `1.0` allow any release of that series.
fn constraint(version: &str) -> Option<String> {
    let number = version.trim_start_matches("latest:").trim_start_matches('^').replace('\\', "");
    let number = number.trim_end_matches(['.', '*', '$']);
    let parsed = parse_version(number)?;
    Some(if number.contains('.') { format!("~> {parsed}") } else { format!("~> {}.0", parsed.major) })
}
