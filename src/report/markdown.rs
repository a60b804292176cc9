//! `--format markdown`: the description of a pull request.

use super::entry::{Entry, count_by_module};
use super::summary::Report;
use crate::base::wording::counted;
use std::fmt::Write;

/// A description has a size limit, and `moved.tf` has the rest.
const MOST_MOVES: usize = 20;

pub fn render(report: &Report<'_>) -> String {
    let mut out = format!("## tfcodemod\n\n{}\n", prose(&report.summary()));
    if let Some(remark) = report.remark_on_guarded_references() {
        let _ = writeln!(out, "{}", prose(&remark));
    }
    let mut section = |title: &str, items: Vec<String>| {
        if !items.is_empty() {
            let _ = write!(out, "\n### {title}\n\n{}", items.concat());
        }
    };
    let items = |test: fn(&&Entry) -> bool| report.entries.iter().filter(test).map(item).collect();
    section(
        "Errors",
        report
            .problems
            .iter()
            .map(|(path, problem)| format!("- {}: {}\n", code(path), prose(&problem.message)))
            .collect(),
    );
    section("What moved", items(|entry| entry.finding.is_fixable && !entry.is_an_expression()));
    section("What was left, and why", items(|entry| !entry.finding.is_fixable));
    section("References to review", items(|entry| entry.is_an_expression() && !entry.is_routine()));
    for (labels, entries) in report.routine_by_labels() {
        let line = |(module, count)| format!("- {}: {}\n", code(module), counted(count, labels.noun));
        section(labels.markdown, count_by_module(&entries).into_iter().map(line).collect());
    }
    let assumed = report.deployments.iter().filter(|deployment| deployment.is_assumed);
    section(
        "Inputs assumed",
        assumed
            .map(|deployment| {
                format!(
                    "- {} ({}): {}\n",
                    code(&deployment.root),
                    code(&deployment.name),
                    code(&deployment.inputs.join(" + "))
                )
            })
            .collect(),
    );
    section("The guard", report.guard_remarks().iter().map(|remark| format!("{}\n", prose(remark))).collect());
    if !report.files.is_empty() {
        out.push_str(
            "\nBefore merging, check that each deployment's plan holds moves only, as `tfcodemod verify` does.\n",
        );
    }
    out
}

fn item(entry: &Entry) -> String {
    let (finding, at) = (&entry.finding, &entry.location);
    let mut out = format!(
        "- {} in {} ({}): {}\n",
        code(&entry.address()),
        code(&format!("{}:{}", at.path, at.start.line)),
        code(finding.code.name()),
        prose(&finding.message)
    );
    for (label, text) in entry.details().into_iter().filter(|(label, _)| *label != "keys") {
        let _ = writeln!(out, "  - {label}: {}", prose(&text));
        if label == "moves" {
            for (_, own) in finding.moves.iter().take(MOST_MOVES) {
                let _ = writeln!(out, "    - {} → {}", code(&own.from.to_string()), code(&own.to.to_string()));
            }
        }
    }
    out
}

/// A code span that no content can end early.
fn code(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let padding = if text.contains('`') { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", text.replace(['\n', '\r'], " "))
}

/// Keeps our own code spans, and escapes everything around them.
fn prose(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return escape(text);
    }
    text.split('`').enumerate().map(|(index, part)| if index % 2 == 0 { escape(part) } else { code(part) }).collect()
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if "\\`*_[]<>|~&#@!$:".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    // A colon is only special in an emoji or a link, where no space follows it.
    escaped.replace("\\: ", ": ")
}
