//! `--format sarif`, version 2.1.0.

use super::entry::{Entry, Location};
use super::fingerprint::Fingerprint;
use super::summary::Report;
use crate::change::Code;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// GitHub rejects a run with more results.
const MOST_RESULTS: usize = 25_000;
/// GitHub's limit for a rule's description, in characters.
const LONGEST_DESCRIPTION: usize = 1024;
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn render(report: &Report<'_>) -> String {
    let rules: BTreeSet<(&str, Code)> =
        report.entries.iter().map(|entry| (entry.finding.subject.codemod.name, entry.finding.code)).collect();
    let rule = |(codemod, code): &(&str, Code)| {
        json!({
            "id": format!("{codemod}/{}", code.name()),
            "shortDescription": { "text": code.page().split("\n\n").next().unwrap_or_default().replace('\n', " ") },
            "fullDescription": { "text": full_description(*code) },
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
    let notifications: Value = errors.chain(remarks(report)).collect();
    let document = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "tfcodemod", "version": env!("CARGO_PKG_VERSION"), "rules": rules.iter().map(rule).collect::<Value>() } },
            "invocations": [{ "executionSuccessful": report.problems.is_empty(), "toolExecutionNotifications": notifications }],
            "columnKind": "unicodeCodePoints",
            "results": results(report),
        }],
    });
    format!("{document:#}\n")
}

/// As many whole paragraphs of the code's page as fit.
fn full_description(code: Code) -> String {
    let page = code.page().replace("\r\n", "\n");
    let mut description = String::new();
    for paragraph in page.split("\n\n") {
        if description.len() + paragraph.len() > LONGEST_DESCRIPTION {
            break;
        }
        description.push_str(&paragraph.replace('\n', " "));
        description.push(' ');
    }
    description.trim_end().to_owned()
}

fn remarks(report: &Report<'_>) -> Vec<Value> {
    let mut remarks = Vec::new();
    if let Some(remark) = report.remark_on_baseline() {
        remarks.push(json!({ "level": "note", "message": message(&remark) }));
    }
    if let Some(remark) = remark_on_limit(report) {
        remarks.push(json!({ "level": "warning", "message": message(&remark) }));
    }
    remarks
}

/// Says what the document lacks, if anything.
pub fn remark_on_limit(report: &Report<'_>) -> Option<String> {
    let all = report.entries.len();
    if all <= MOST_RESULTS {
        return None;
    }
    Some(format!(
        "SARIF holds only the {MOST_RESULTS} most urgent of {all} findings, which is GitHub's limit; `--format json` holds them all"
    ))
}

fn results(report: &Report<'_>) -> Value {
    let mut entries = report.entries_by_urgency();
    entries.truncate(MOST_RESULTS);
    entries.sort_by(|a, b| a.place().cmp(&b.place()));
    // Findings that share a fingerprint are numbered, or a reader would take them for one.
    let mut repeats: BTreeMap<String, usize> = BTreeMap::new();
    let mut results = Vec::new();
    for entry in entries {
        let digest = Fingerprint::of(entry, &entry.module).digest();
        let number = repeats.entry(digest.clone()).or_default();
        *number += 1;
        results.push(result(entry, &format!("{digest}:{number}")));
    }
    Value::Array(results)
}

fn result(entry: &Entry, fingerprint: &str) -> Value {
    json!({
        "ruleId": format!("{}/{}", entry.finding.subject.codemod.name, entry.finding.code.name()),
        "level": if entry.is_routine() { "note" } else { "warning" },
        "message": message(&entry.paragraph()),
        "locations": [location(&entry.location)],
        "relatedLocations": entry.obstacle.iter().map(location).collect::<Value>(),
        "partialFingerprints": { "tfcodemod/v1": fingerprint },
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
