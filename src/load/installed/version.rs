//! The `version` of a module call, which is a list of constraints such as `>= 1.2, < 2.0`.

use crate::model::module::parse_version;
use semver::Version;

/// Reads a version that has all three numbers, such as `v1.2.3` or `1.2.3-rc1`.
pub fn exact_version(text: &str) -> Option<Version> {
    Version::parse(text.strip_prefix('v').unwrap_or(text)).ok()
}

/// Whether the constraints allow one version only.
pub fn allows_only_one(constraints: &str) -> bool {
    constraints.split(',').map(operator_and_number).any(|(operator, _)| matches!(operator, "" | "="))
}

/// Returns `false` too if the constraints or the version cannot be read.
pub fn allows(constraints: &str, version: &str) -> bool {
    let Some(version) = exact_version(version) else { return false };
    // The engine takes a pre-release only where it is asked for by name.
    (version.pre.is_empty() || allows_only_one(constraints))
        && constraints.split(',').all(|constraint| is_met(constraint, &version))
}

fn is_met(constraint: &str, version: &Version) -> bool {
    let (operator, number) = operator_and_number(constraint);
    let Some(bound) = exact_version(number).or_else(|| parse_version(number)) else { return false };
    let order = version.cmp_precedence(&bound);
    match operator {
        "" | "=" => order.is_eq(),
        "!=" => order.is_ne(),
        ">" => order.is_gt(),
        ">=" => order.is_ge(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        "~>" => {
            let fixes_the_minor = number.matches('.').count() >= 2;
            order.is_ge() && version.major == bound.major && (!fixes_the_minor || version.minor == bound.minor)
        }
        _ => false,
    }
}

fn operator_and_number(constraint: &str) -> (&str, &str) {
    let (operator, number) = constraint.split_at(constraint.find(char::is_alphanumeric).unwrap_or(0));
    (operator.trim(), number.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn judges_a_version_against_constraints() {
        for met in ["1.4.2", "= v1.4.2", "~> 1.2", "~>1.4.0", "~> 1", ">= 1.4, < 2", "!= 1.4.1", "> 1.4", "<= 1.4.2"] {
            assert!(allows(met, "1.4.2"), "{met}");
        }
        for unmet in ["1.4", "1.4.3", "~> 1.5", "~> 1.3.0", "~> 0.9", ">= 1, < 1.4", "!= 1.4.2", "", "latest", "^1"] {
            assert!(!allows(unmet, "1.4.2"), "{unmet}");
        }
    }

    #[test]
    fn a_pre_release_must_be_named() {
        assert!(allows("2.0.0-rc1", "2.0.0-rc1"));
        assert!(!allows("2.0.0", "2.0.0-rc1"));
        assert!(!allows(">= 1.0", "2.0.0-rc1"));
    }

    #[test]
    fn only_an_equality_pins() {
        assert!(allows_only_one("1.4.2") && allows_only_one(">= 1, = 1.4.2"));
        assert!(!allows_only_one("~> 1.4.2") && !allows_only_one(">= 1.4.2") && !allows_only_one("!= 1.4.2"));
    }
}
