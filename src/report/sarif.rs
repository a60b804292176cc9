//! `--format sarif`, version 2.1.0.

use super::entry::{Entry, Location};
use super::summary::Report;
use crate::change::Code;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn render(report: &Report<'_>) -> String {
    let rules: BTreeSet<(&str, Code)> =
        report.entries.iter().map(|entry| (entry.finding.subject.codemod.name, entry.finding.code)).collect();
    let rule = |(codemod, code): &(&str, Code)| {
        json!({
            "id": format!("{codemod}/{}", code.name()),
            "shortDescription": { "text": code.page().split("\n\n").next().unwrap_or_default().replace('\n', " ") },
            "help": { "text": code.page(), "markdown": code.page() },
        })
    };
    let errors = report.problems.iter().map(|(path, problem)| {
        let mut place = json!({ "artifactLocation": artifact(path) });
        if let Some(position) = problem.position {
            place["region"] = json!({ "startLine": position.line, "startColumn": position.column });
        }
        json!({ "level": "error", "message": message(&problem.message), "locations": [{ "physicalLocation": place }] })
    });
    let document = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "tfcodemod", "version": env!("CARGO_PKG_VERSION"), "rules": rules.iter().map(rule).collect::<Value>() } },
            "invocations": [{ "executionSuccessful": report.problems.is_empty(), "toolExecutionNotifications": errors.collect::<Value>() }],
            "columnKind": "unicodeCodePoints",
            "results": report.entries.iter().map(result).collect::<Value>(),
        }],
    });
    format!("{document:#}\n")
}

fn result(entry: &Entry) -> Value {
    json!({
        "ruleId": format!("{}/{}", entry.finding.subject.codemod.name, entry.finding.code.name()),
        "level": if entry.is_routine() { "note" } else { "warning" },
        "message": message(&entry.paragraph()),
        "locations": [location(&entry.location)],
        "relatedLocations": entry.obstacle.iter().map(location).collect::<Value>(),
        "properties": { "address": entry.address(), "fixable": entry.finding.is_fixable },
    })
}

/// Braces mark placeholders in SARIF, and `[text](…)` a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](") })
}

fn artifact(path: &str) -> Value {
    json!({ "uri": utf8_percent_encode(path, ESCAPED_IN_PATH).to_string() })
}

fn location(at: &Location) -> Value {
    let region = json!({ "startLine": at.start.line, "startColumn": at.start.column, "endLine": at.end.line, "endColumn": at.end.column });
    json!({ "physicalLocation": { "artifactLocation": artifact(&at.path), "region": region } })
}
