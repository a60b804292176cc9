//! `verify --format json`. Its fields are released: add to them, and never rename or remove one.

use super::judge::{Planned, Verdict};
use super::suggestion::{Fate, Suggestion};
use serde_json::{Value, json};

const FORMAT_VERSION: u32 = 1;

pub fn verdict_as_json(verdict: &Verdict, suggestions: &[Suggestion]) -> String {
    let result = if verdict.passes() {
        "passed"
    } else if verdict.gap.is_some() {
        "incomplete"
    } else {
        "failed"
    };
    let document = json!({
        "version": FORMAT_VERSION,
        "command": "verify",
        "result": result,
        "incomplete_because": verdict.gap.as_ref().map(ToString::to_string),
        "moves": verdict.moves.iter().map(|(from, to)| json!({ "from": from, "to": to })).collect::<Value>(),
        "changes": verdict.offenders.iter().map(change).collect::<Value>(),
        "excused": verdict.excused.iter().map(change).collect::<Value>(),
        "suggested_moves": suggestions.iter().map(suggested_move).collect::<Value>(),
    });
    format!("{document:#}\n")
}

fn change(planned: &Planned) -> Value {
    json!({ "action": planned.action, "address": planned.address, "attributes": planned.attributes })
}

fn suggested_move(Suggestion { statement, fate }: &Suggestion) -> Value {
    let (status, file, conflicts_with) = match fate {
        Fate::Suggested => ("suggested", None, None),
        Fate::Written { file } => ("written", Some(file), None),
        Fate::Present => ("present", None, None),
        Fate::Conflict { place } => ("conflict", None, Some(place)),
        Fate::Undeclared => ("undeclared", None, None),
        Fate::StillDeclared => ("still-declared", None, None),
    };
    json!({
        "from": statement.from.to_string(),
        "to": statement.to.to_string(),
        "status": status,
        "file": file,
        "conflicts_with": conflicts_with,
    })
}
