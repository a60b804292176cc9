//! The verdict on a plan. It names addresses and attributes, and never a value.

use super::plan::{Plan, ResourceChange, action};
use crate::addr::Move;
use crate::finding::{counted, listed};
use crate::moves::moved_block;
use crate::state::parse_address;
use anstyle::{AnsiColor, Style};
use serde_json::Value as Json;
use std::fmt::{self, Display, Formatter};

const BOLD: Style = Style::new().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

pub struct Verdict {
    moves: Vec<(String, String)>,
    offenders: Vec<String>,
    excused: Vec<String>,
    missing_moves: Vec<Move>,
    pub gap: Option<&'static str>,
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
            gap: plan.gap,
        };
        let mut pending: Vec<&ResourceChange> =
            baseline.iter().flat_map(|baseline| &baseline.resources).filter(|old| old.action.is_some()).collect();
        let mut offending = Vec::new();
        for (own, action) in plan.resources.iter().filter_map(|own| Some((own, own.action.as_ref()?))) {
            let line = format!("{action} {}{}", own.address, changed_attributes(&own.change));
            if let Some(index) = pending.iter().position(|old| was_pending(old, own)) {
                pending.swap_remove(index);
                verdict.excused.push(line);
            } else {
                offending.push(own);
                verdict.offenders.push(line);
            }
        }
        for (name, change) in &plan.outputs {
            let is_excused = baseline.is_some_and(|baseline| {
                baseline.outputs.iter().any(|(old_name, old)| old_name == name && same_change(old, change))
            });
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

fn same_change(old: &Json, new: &Json) -> bool {
    ["actions", "before", "after", "after_unknown"].iter().all(|field| old[field] == new[field])
}

fn block_of(address: &str) -> Option<Vec<crate::addr::BlockAddr>> {
    parse_address(address).map(|address| address.blocks().cloned().collect())
}

/// An object that does not exist yet has no earlier address, so its block must do.
fn was_pending(old: &ResourceChange, new: &ResourceChange) -> bool {
    let in_state = |own: &ResourceChange| own.previous_address.clone().unwrap_or(own.address.clone());
    let is_new = new.change["before"].is_null();
    same_change(&old.change, &new.change)
        && (in_state(old) == in_state(new)
            || (is_new && block_of(&old.address).is_some() && block_of(&old.address) == block_of(&new.address)))
}

fn changed_attributes(change: &Json) -> String {
    let Some((before, after)) = change["before"].as_object().zip(change["after"].as_object()) else {
        return String::new();
    };
    let names: Vec<&String> =
        after.iter().filter(|(name, value)| before.get(*name) != Some(value)).map(|(name, _)| name).collect();
    if names.is_empty() { String::new() } else { format!(" ({})", listed(&names, 6)) }
}

/// Each destroy and create that fit each other and nothing else.
fn missing_moves(offenders: &[&ResourceChange]) -> Vec<Move> {
    let with = |wanted: &'static str| offenders.iter().filter(move |own| own.action.as_deref() == Some(wanted));
    let fits = |gone: &ResourceChange, new: &ResourceChange| {
        gone.kind == new.kind && is_within(&new.change["after"], &gone.change["before"])
    };
    let only = |mut found: Vec<&'_ &'_ ResourceChange>, block: &str| {
        if found.len() > 1 {
            found.retain(|own| block_of(&own.address) == block_of(block));
        }
        (found.len() == 1).then(|| found[0].address.clone())
    };
    let pair = |gone: &&ResourceChange| {
        let to = only(with("create").filter(|new| fits(gone, new)).collect(), &gone.address)?;
        let new = with("create").find(|new| new.address == to)?;
        let from = only(with("destroy").filter(|other| fits(other, new)).collect(), &to)
            .filter(|from| *from == gone.address)?;
        Some(Move { from: parse_address(&from)?, to: parse_address(&to)? })
    };
    with("destroy").filter_map(pair).collect()
}

/// Whether all that is known of a new object holds for an old one.
fn is_within(planned: &Json, old: &Json) -> bool {
    match (planned, old) {
        (Json::Null, _) => true,
        (Json::Object(fields), _) => fields.iter().all(|(name, value)| is_within(value, &old[name])),
        (Json::Array(items), Json::Array(old)) => {
            items.len() == old.len() && items.iter().zip(old).all(|(item, old)| is_within(item, old))
        }
        _ => planned == old,
    }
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
        match (self.gap, self.offenders.len()) {
            (Some(gap), _) => {
                writeln!(f, "{BAD}Failed:{BAD:#} {gap}. Plan the whole root without errors, and verify again.")
            }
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
