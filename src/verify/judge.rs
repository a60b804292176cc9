//! The verdict on a plan. It names addresses and attributes, and never a value.

use super::gap::Gap;
use super::missing::missing_moves;
use super::plan::{Plan, ResourceChange, action};
use crate::base::address::{BlockAddr, Move};
use crate::base::wording::{counted, listed};
use crate::model::state::parse_address;
use crate::moves::moved_block;
use anstyle::{AnsiColor, Style};
use serde_json::Value as Json;
use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display, Formatter};

const BOLD: Style = Style::new().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

pub struct Verdict {
    moves: Vec<(String, String)>,
    offenders: Vec<String>,
    excused: Vec<String>,
    missing_moves: Vec<Move>,
    pub gap: Option<Gap>,
}

impl Verdict {
    /// `baseline` is a plan from before the fix. What it already held, to the last value, is excused.
    pub fn of(plan: &Plan, baseline: Option<&Plan>) -> Self {
        let moves = plan.resources.iter().filter_map(|own| {
            Some((own.previous_address.clone().filter(|previous| *previous != own.address)?, own.address.clone()))
        });
        let mut verdict = Self {
            moves: moves.collect(),
            offenders: Vec::new(),
            excused: Vec::new(),
            missing_moves: Vec::new(),
            gap: plan.gap.clone(),
        };
        let mut pending: HashMap<_, usize> = HashMap::new();
        for old in baseline.iter().flat_map(|baseline| &baseline.resources).filter(|old| old.action.is_some()) {
            *pending.entry(identity(old)).or_default() += 1;
        }
        let mut offending = Vec::new();
        for (own, action) in plan.resources.iter().filter_map(|own| Some((own, own.action.as_ref()?))) {
            let line = format!("{action} {}{}", own.address, changed_attributes(&own.change));
            if let Some(left) = pending.get_mut(&identity(own)).filter(|left| **left > 0) {
                *left -= 1;
                verdict.excused.push(line);
            } else {
                offending.push(own);
                verdict.offenders.push(line);
            }
        }
        let pending = baseline.iter().flat_map(|baseline| &baseline.outputs);
        let pending: HashSet<_> = pending.map(|(name, change)| (name, effect(change))).collect();
        for (name, change) in &plan.outputs {
            let is_excused = pending.contains(&(name, effect(change)));
            if is_excused { &mut verdict.excused } else { &mut verdict.offenders }
                .push(format!("{} output.{name}", action(change).unwrap_or_default()));
        }
        verdict.missing_moves = missing_moves(&offending);
        verdict
    }

    pub fn passes(&self) -> bool {
        self.offenders.is_empty() && self.gap.is_none()
    }
}

fn effect(change: &Json) -> [&Json; 4] {
    ["actions", "before", "after", "after_unknown"].map(|field| &change[field])
}

#[derive(PartialEq, Eq, Hash)]
enum Place<'a> {
    InState(&'a str),
    /// An object that does not exist yet has no earlier address, so its block must do.
    Block(Vec<BlockAddr>),
}

/// Equal for a change that was already pending, however its address has moved since.
fn identity(own: &ResourceChange) -> (Place<'_>, [&Json; 4]) {
    let block = own.change["before"].is_null().then(|| parse_address(&own.address)).flatten();
    let in_state = Place::InState(own.previous_address.as_ref().unwrap_or(&own.address));
    (block.map_or(in_state, |address| Place::Block(address.blocks().cloned().collect())), effect(&own.change))
}

fn changed_attributes(change: &Json) -> String {
    let Some((before, after)) = change["before"].as_object().zip(change["after"].as_object()) else {
        return String::new();
    };
    let names: Vec<&String> =
        after.iter().filter(|(name, value)| before.get(*name) != Some(value)).map(|(name, _)| name).collect();
    if names.is_empty() { String::new() } else { format!(" ({})", listed(&names, 6)) }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let moves: Vec<String> = self.moves.iter().map(|(from, to)| format!("{from} -> {to}")).collect();
        for (title, lines) in [
            ("Moves", &moves),
            ("Already pending in the baseline", &self.excused),
            ("Changes that are not moves", &self.offenders),
        ] {
            if !lines.is_empty() {
                writeln!(f, "{BOLD}{title}:{BOLD:#}\n  {}\n", lines.join("\n  "))?;
            }
        }
        if !self.missing_moves.is_empty() {
            writeln!(f, "{BOLD}A destroy and a create match, so this seems to be missing from moved.tf:{BOLD:#}\n")?;
            self.missing_moves.iter().try_for_each(|missing| writeln!(f, "{}", moved_block(missing)))?;
        }
        let moves = counted(self.moves.len(), "move");
        match (&self.gap, self.offenders.len()) {
            (Some(gap), _) => writeln!(f, "{BAD}Failed:{BAD:#} {gap}"),
            (None, 0) => writeln!(
                f,
                "{GOOD}Passed:{GOOD:#} the plan holds {moves} and nothing {}.",
                if self.excused.is_empty() { "else" } else { "else that is new" }
            ),
            (None, count) => writeln!(
                f,
                "{BAD}Failed:{BAD:#} the plan holds {} beside {moves}. Do not apply it; if they were pending before the fix, pass that plan as `--baseline`.",
                counted(count, "change")
            ),
        }
    }
}
