//! `--format json`. Its fields are released: add to them, and never rename or remove one.

use super::entry::{Entry, Location};
use super::proof::Proof;
use super::summary::{Report, RunKind};
use crate::base::source::Position;
use serde_json::{Value, json};

const FORMAT_VERSION: u32 = 1;

pub fn render(report: &Report<'_>) -> String {
    let totals = report.totals();
    let document = json!({
        "version": FORMAT_VERSION,
        "command": match report.mode {
            _ if report.proof.is_some() => "migrate",
            _ if report.is_a_rename => "rename",
            RunKind::Check => "check",
            RunKind::Diff => "diff",
            RunKind::Fix => "fix",
            RunKind::Moves => "moves",
        },
        "findings": report.entries.iter().map(finding).collect::<Value>(),
        "errors": report.problems.iter().map(|(path, problem)| json!({
            "path": path,
            "line": problem.position.map(|position| position.line),
            "column": problem.position.map(|position| position.column),
            "message": problem.message,
        })).collect::<Value>(),
        "deployments": report.deployments.iter().map(|deployment| json!({
            "root": deployment.root,
            "name": deployment.name,
            "inputs": deployment.inputs,
            "remarks": deployment.remarks,
            "assumed": deployment.is_assumed,
        })).collect::<Value>(),
        "files": report.files.iter().map(|(path, file)| json!({ "path": path, "new": file.old.is_none() })).collect::<Value>(),
        "guards": report.guards.iter().map(|(path, guard)| json!({
            "file": path,
            "output": guard.output,
            "addresses": guard.blocks,
            "tripped_tests": guard.tripped_tests,
        })).collect::<Value>(),
        "statistics": report.counts().into_iter().map(|((codemod, is_fixable, code), count)| json!({
            "codemod": codemod,
            "code": code.name(),
            "fixable": is_fixable,
            "count": count,
        })).collect::<Value>(),
        "summary": {
            "modules": report.modules,
            "blocks": totals.blocks,
            "renamed": totals.renamed,
            "moves": totals.moves,
            "references": totals.expressions,
            "guarded_references": totals.guarded_references,
            "left_alone": totals.left_alone,
        },
        "baseline": report.baseline.map(|baseline| json!({ "excused": baseline.excused, "stale": baseline.stale })),
        "proof": report.proof.as_ref().map(Proof::json),
        "diff": report.patch,
    });
    format!("{document:#}\n")
}

fn finding(entry: &Entry) -> Value {
    let finding = &entry.finding;
    let moves = finding
        .moves
        .iter()
        .zip(&entry.move_files)
        .map(|((_, own), file)| json!({ "from": own.from.to_string(), "to": own.to.to_string(), "file": file }));
    json!({
        "codemod": finding.subject.codemod.name,
        "code": finding.code.name(),
        "rule": finding.rule.as_deref(),
        "fixable": finding.is_fixable,
        "module": entry.module,
        "address": entry.address(),
        "span": span(&entry.location),
        "message": finding.message,
        "next_step": finding.next_step,
        "obstacle": entry.obstacle.as_ref().map(span),
        "keys": finding.keys,
        "key_reason": finding.key_reason,
        "lists_in_step": finding.lists_in_step,
        "moves": moves.collect::<Value>(),
        "guarded": finding.is_guarded,
        "shifting_arguments": finding.shifting,
        "blast_radius": finding.removal_cost.as_ref().map(|cost| json!({
            "removed": cost.removed,
            "changed_today": cost.today.count,
            "changed_after_fix": cost.after_fix.map(|changed| changed.count),
            "today_is_at_most": cost.today.is_at_most,
            "after_fix_is_at_most": cost.after_fix.is_some_and(|changed| changed.is_at_most),
        })),
        "assumptions": finding.assumptions,
        "notes": finding.notes,
    })
}

fn span(location: &Location) -> Value {
    let point =
        |position: Position, byte: usize| json!({ "line": position.line, "column": position.column, "byte": byte });
    json!({ "path": location.path, "start": point(location.start, location.bytes.start), "end": point(location.end, location.bytes.end) })
}
