//! The verdict on a plan. It names addresses and attributes, and never a value.

use super::change::{ResourceChange, action};
use super::gap::Gap;
use super::missing::missing_moves;
use super::plan::Plan;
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
    pub moves: Vec<(String, String)>,
    /// The changes that are not moves.
    pub offenders: Vec<Planned>,
    /// The changes that the baseline already held.
    pub excused: Vec<Planned>,
    /// The moves that would turn a destroy and a create into nothing.
    pub(super) missing_moves: Vec<Move>,
    pub gap: Option<Gap>,
}

/// A change that a plan holds.
#[derive(Clone, PartialEq)]
pub struct Planned {
    pub action: String,
    /// An instance's address, or `output.NAME`.
    pub address: String,
    /// The names of the attributes that change.
    pub attributes: Vec<String>,
}

impl Display for Planned {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.action, self.address)?;
        if self.attributes.is_empty() { Ok(()) } else { write!(f, " ({})", listed(&self.attributes, 6)) }
    }
}

impl Verdict {
    /// `baseline` is a plan from before the fix. A change that it already held, with the same values, is excused.
    pub fn of(plan: &Plan, baseline: Option<&Plan>) -> Self {
        let mut verdict = Self {
            moves: Vec::new(),
            offenders: Vec::new(),
            excused: Vec::new(),
            missing_moves: Vec::new(),
            gap: plan.gap.clone(),
        };
        let nothing_pending = Plan::default();
        let baseline = baseline.unwrap_or(&nothing_pending);
        verdict.judge_resources(plan, baseline);
        verdict.judge_outputs(plan, baseline);
        verdict
    }

    fn judge_resources(&mut self, plan: &Plan, baseline: &Plan) {
        let mut pending: HashMap<_, usize> = HashMap::new();
        for old in baseline.resources.iter().filter(|old| old.action.is_some()) {
            *pending.entry(identity(old)).or_default() += 1;
        }
        let mut offending = Vec::new();
        for resource in &plan.resources {
            if let Some(previous) = &resource.previous_address
                && *previous != resource.address
            {
                self.moves.push((previous.clone(), resource.address.clone()));
            }
            let Some(action) = &resource.action else { continue };
            let attributes = changed_attributes(&resource.change);
            let planned = Planned { action: action.clone(), address: resource.address.clone(), attributes };
            match pending.get_mut(&identity(resource)) {
                Some(left) if *left > 0 => {
                    *left -= 1;
                    self.excused.push(planned);
                }
                _ => {
                    offending.push(resource);
                    self.offenders.push(planned);
                }
            }
        }
        self.missing_moves = missing_moves(&offending);
    }

    fn judge_outputs(&mut self, plan: &Plan, baseline: &Plan) {
        let pending: HashSet<_> = baseline.outputs.iter().map(|(name, change)| (name, effect(change))).collect();
        for (name, change) in &plan.outputs {
            let action = action(change).unwrap_or_default();
            let planned = Planned { action, address: format!("output.{name}"), attributes: Vec::new() };
            if pending.contains(&(name, effect(change))) {
                self.excused.push(planned);
            } else {
                self.offenders.push(planned);
            }
        }
    }

    pub fn passes(&self) -> bool {
        self.offenders.is_empty() && self.gap.is_none()
    }
}

/// The parts of a `change` object that say what happens.
fn effect(change: &Json) -> [&Json; 4] {
    ["actions", "before", "after", "after_unknown"].map(|field| &change[field])
}

#[derive(PartialEq, Eq, Hash)]
enum Place<'a> {
    InState(&'a str),
    /// An object that does not exist yet has no earlier address, so its block must do.
    Block(Vec<BlockAddr>),
}

/// What a change is compared by. It is the same in the baseline and the new plan, even if the address has moved since.
fn identity(resource: &ResourceChange) -> (Place<'_>, [&Json; 4]) {
    let place = if resource.change["before"].is_null()
        && let Some(address) = parse_address(&resource.address)
    {
        Place::Block(address.blocks().cloned().collect())
    } else {
        Place::InState(resource.previous_address.as_ref().unwrap_or(&resource.address))
    };
    (place, effect(&resource.change))
}

fn changed_attributes(change: &Json) -> Vec<String> {
    let Some((before, after)) = change["before"].as_object().zip(change["after"].as_object()) else {
        return Vec::new();
    };
    after.iter().filter(|(name, value)| before.get(*name) != Some(value)).map(|(name, _)| name.clone()).collect()
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let moves: Vec<String> = self.moves.iter().map(|(from, to)| format!("{from} -> {to}")).collect();
        let lines_of = |changes: &[Planned]| changes.iter().map(Planned::to_string).collect();
        for (title, lines) in [
            ("Moves", moves),
            ("Already pending in the baseline", lines_of(&self.excused)),
            ("Changes that are not moves", lines_of(&self.offenders)),
        ] {
            if !lines.is_empty() {
                writeln!(f, "{BOLD}{title}:{BOLD:#}\n  {}\n", lines.join("\n  "))?;
            }
        }
        if !self.missing_moves.is_empty() {
            writeln!(f, "{BOLD}A destroy and a create match, so this seems to be missing from moved.tf:{BOLD:#}\n")?;
            for missing in &self.missing_moves {
                writeln!(f, "{}", moved_block(missing))?;
            }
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
