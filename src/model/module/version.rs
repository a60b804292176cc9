//! `required_version` constraints, and the files that choose an engine.

use super::{ConfigFile, Module};
use crate::base::source::Span;
use crate::syntax::Attribute;
use semver::Version;
use std::path::PathBuf;

/// How a module's constraint stands to a feature that needs some version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VersionFit {
    HighEnough,
    /// It allows engines with the feature, and older ones too.
    Lower,
    RulesOut,
}

/// A version that `.terraform-version` or a file like it names.
#[derive(Clone, Debug)]
pub struct VersionFile {
    pub path: PathBuf,
    /// As it is written.
    pub version: String,
    /// The same as a `required_version`, unless it is a word such as `latest`.
    pub constraint: Option<String>,
}

/// Reads `1.5`, `v1.5.7` or `1.6.0-beta1`.
pub fn parse_version(text: &str) -> Option<Version> {
    let numbers = text.trim().trim_start_matches('v').split(['-', '+']).next()?.split('.');
    match numbers.map(|number| number.parse().ok()).collect::<Option<Vec<u64>>>()?[..] {
        [major] => Some(Version::new(major, 0, 0)),
        [major, minor] => Some(Version::new(major, minor, 0)),
        [major, minor, patch] => Some(Version::new(major, minor, patch)),
        _ => None,
    }
}

impl Module {
    /// The constraint that is least kind to a feature from version `needed`.
    pub fn version_fit(&self, needed: &Version) -> Option<(VersionFit, &str, Span)> {
        let constraints = self.required_versions().into_iter();
        let judged = constraints.filter_map(|attribute| {
            let text = attribute.value().string()?;
            Some((judge(text, needed), text, attribute.span))
        });
        judged.max_by_key(|(floor, ..)| *floor)
    }

    /// Whether the file chooses an engine that is older than `needed`.
    pub fn is_held_below(&self, file: &VersionFile, needed: &Version) -> bool {
        match &file.constraint {
            Some(constraint) => judge(constraint, needed) == VersionFit::RulesOut,
            None => {
                file.version == "min-required"
                    && self.version_fit(needed).is_some_and(|(floor, ..)| floor != VersionFit::HighEnough)
            }
        }
    }

    /// Those of the last override file replace all others. Terraform and OpenTofu each read their own files.
    fn required_versions(&self) -> Vec<&Attribute> {
        let read_by = |is_read: fn(&ConfigFile) -> bool| {
            self.files.iter().filter(|file| is_read(file)).fold(Vec::new(), |earlier, file| {
                let own =
                    file.body.blocks_of("terraform").filter_map(|settings| settings.body.attribute("required_version"));
                let own: Vec<&Attribute> = own.collect();
                if file.dialect.is_override && !own.is_empty() { own } else { [earlier, own].concat() }
            })
        };
        [read_by(|file| !file.dialect.is_tofu), read_by(|file| !file.is_hidden_from_tofu)].concat()
    }
}

fn judge(constraints: &str, needed: &Version) -> VersionFit {
    let mut lowest = Version::new(0, 0, 0);
    for constraint in constraints.split(',').map(str::trim) {
        let (operator, number) = constraint.split_at(constraint.find(|c: char| c.is_ascii_alphanumeric()).unwrap_or(0));
        let Some(version) = parse_version(number) else { continue };
        let allows_newer = match operator.trim() {
            "" | "=" | "<=" => version >= *needed,
            "<" => version > *needed,
            "~>" if number.matches('.').count() >= 2 => (version.major, version.minor) >= (needed.major, needed.minor),
            "~>" => version.major >= needed.major,
            _ => true,
        };
        if !allows_newer {
            return VersionFit::RulesOut;
        }
        if !matches!(operator.trim(), "<" | "<=" | "!=") {
            lowest = lowest.max(version);
        }
    }
    if lowest < *needed { VersionFit::Lower } else { VersionFit::HighEnough }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn judges_constraints_against_the_version_with_moved_blocks() {
        let judged = |constraint| judge(constraint, &Version::new(1, 1, 0));
        for old in ["0.12.30", "= 1.0.11", "~> 0.14", "~> 1.0.5", ">= 0.13, < 1.1", "<=1.0"] {
            assert_eq!(judged(old), VersionFit::RulesOut, "{old}");
        }
        for lower in [">= 0.13", "~> 1.0", "< 2", "!= 1.5.0", "> 0.12, <= 1.1.0"] {
            assert_eq!(judged(lower), VersionFit::Lower, "{lower}");
        }
        for new in [">= 1.1", "~> 1.5.0", "1.9.8", ">= 1.3, < 2.0"] {
            assert_eq!(judged(new), VersionFit::HighEnough, "{new}");
        }
    }
}
