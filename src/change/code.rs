//! The stable codes of findings. Each has a section in `docs/codes.md`.

const PAGES: &str = include_str!("../../docs/codes.md");

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Code { $($variant,)* }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

codes! {
    Converted = "converted",
    PositionRemains = "position-remains",
    Rewritten = "rewritten",
    ErrorBecomesNull = "error-becomes-null",
    Removed = "removed",
    Renamed = "renamed",
    RuleApplied = "rule-applied",
    InputUnknown = "input-unknown",
    WorkspaceUnknown = "workspace-unknown",
    NeedsState = "needs-state",
    UnreadableInput = "unreadable-input",
    NotEvaluated = "not-evaluated",
    RemoteModule = "remote-module",
    PublishedModule = "published-module",
    UnknownUntilApply = "unknown-until-apply",
    SensitiveKey = "sensitive-key",
    DuplicateKey = "duplicate-key",
    NoKey = "no-key",
    PositionalKey = "positional-key",
    CountAssumed = "count-assumed",
    CountNotALength = "count-not-a-length",
    NamedByOrdinal = "named-by-ordinal",
    MixedTypes = "mixed-types",
    FamilyRefused = "family-refused",
    DeploymentsDisagree = "deployments-disagree",
    StateContradicts = "state-contradicts",
    MoveConflict = "move-conflict",
    OrderUnknown = "order-unknown",
    CannotGuard = "cannot-guard",
    PositionNeeded = "position-needed",
    CannotPin = "cannot-pin",
    FixedReference = "fixed-reference",
    DependencyCycle = "dependency-cycle",
    SpreadsSensitivity = "spreads-sensitivity",
    RevealsSecret = "reveals-secret",
    ValueWouldChange = "value-would-change",
    WaitsForLess = "waits-for-less",
    NotValid = "not-valid",
    MayBeACheck = "may-be-a-check",
    NameTaken = "name-taken",
    NameIsPublic = "name-is-public",
    ModulePathChanges = "module-path-changes",
    NearMiss = "near-miss",
    EngineTooOld = "engine-too-old",
    Overridden = "overridden",
    LinkedFile = "linked-file",
    OverlappingEdit = "overlapping-edit",
    NotProven = "not-proven",
    OutsidePaths = "outside-paths",
}

impl Code {
    /// What the code means and what to do about it, as Markdown.
    pub fn page(self) -> &'static str {
        let section = PAGES
            .split("\n### ")
            .find_map(|section| section.strip_prefix(self.name()).filter(|rest| rest.starts_with(['\n', '\r'])));
        section.and_then(|text| text.split("\n## ").next()).unwrap_or_default().trim()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_exactly_the_codes() {
        let documented: Vec<&str> = PAGES.lines().filter_map(|line| line.strip_prefix("### ")).collect();
        assert_eq!(documented, Code::ALL.iter().map(|code| code.name()).collect::<Vec<_>>());
        assert!(Code::ALL.iter().all(|code| code.page().len() > 40));
    }
}
