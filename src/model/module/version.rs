//! Engine versions, version constraints, and the files that choose a version.

use semver::Version;
use std::path::PathBuf;

/// How a version constraint fits a feature that needs some version, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VersionFit {
    /// It allows only engines with the feature.
    HighEnough,
    /// It allows engines with the feature, and older ones too.
    Lower,
    /// It allows no engine with the feature.
    RulesOut,
}

/// A version that `.terraform-version` or a file like it names.
#[derive(Clone, Debug)]
pub struct VersionFile {
    pub path: PathBuf,
    /// As it is written.
    pub version: String,
    /// The same in the syntax of `required_version`, unless it is a word such as `latest`.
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

/// How a constraint such as `>= 1.0, < 2.0` fits a feature of version `needed`.
pub(super) fn fit_of(constraints: &str, needed: &Version) -> VersionFit {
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
        let judged = |constraint| fit_of(constraint, &Version::new(1, 1, 0));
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
