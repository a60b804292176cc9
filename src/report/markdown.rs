//! `--format markdown`: the description of a pull request.

use super::entry::{DeploymentEntry, Entry, count_by_module};
use super::proof::Proof;
use super::sections::{Section, fit};
use super::summary::Report;
use crate::base::wording::counted;
use std::fmt::Write;

/// A description has a size limit, and `moved.tf` has the rest.
const MOST_MOVES: usize = 20;
/// GitHub's limit is this many characters. We count bytes, of which there are never fewer.
const MOST_BYTES: usize = 65_536;
const SEE_CHECK: &str = "`tfcodemod check -v` lists them all";

pub fn render(report: &Report<'_>) -> String {
    let mut opening = format!("## tfcodemod\n\n{}\n", prose(&report.summary()));
    for remark in report.remarks() {
        let _ = writeln!(opening, "{}", prose(&remark));
    }
    let needs_a_check = report.proof.as_ref().is_none_or(|proof| !proof.not_planned.is_empty());
    let closing = if report.lists_changes() && needs_a_check {
        "\nBefore merging, check that each deployment's plan holds moves only, as `tfcodemod verify` does.\n"
    } else {
        ""
    };
    let mut body = sections(report, MOST_MOVES);
    let is_too_long = opening.len() + body.iter().map(Section::size).sum::<usize>() + closing.len() > MOST_BYTES;
    // The single moves go first, since the diff repeats them.
    if is_too_long && report.totals().moves > 0 {
        opening.push_str("The single moves are left out to fit GitHub's size limit; the diff holds them.\n");
        body = sections(report, 0);
    }
    let room = MOST_BYTES.saturating_sub(opening.len() + closing.len());
    format!("{opening}{}{closing}", fit(&body, room))
}

fn sections(report: &Report<'_>, most_moves: usize) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut add = |title: &'static str, see_also: &'static str, items: Vec<String>| {
        if !items.is_empty() {
            sections.push(Section { title, items, see_also });
        }
    };
    let items =
        |test: fn(&&Entry) -> bool| report.entries.iter().filter(test).map(|entry| item(entry, most_moves)).collect();
    let see_changes = if report.has_written() {
        "`tfcodemod check -v` lists them all on the commit before this change"
    } else {
        SEE_CHECK
    };
    let errors =
        report.problems.iter().map(|(path, problem)| format!("- {}: {}\n", code(path), prose(&problem.message)));
    add("Errors", SEE_CHECK, errors.collect());
    add("What moved", see_changes, items(|entry| entry.finding.is_fixable && !entry.is_an_expression()));
    add("What was left, and why", SEE_CHECK, items(|entry| !entry.finding.is_fixable));
    add("References to review", see_changes, items(|entry| entry.is_an_expression() && !entry.is_routine()));
    for (labels, entries) in report.routine_by_labels() {
        let line = |(module, count)| format!("- {}: {}\n", code(module), counted(count, labels.noun));
        add(labels.markdown, see_changes, count_by_module(&entries).into_iter().map(line).collect());
    }
    let assumed = report.deployments.iter().filter(|deployment| report.shows_as_assumed(deployment));
    add("Inputs assumed", SEE_CHECK, assumed.map(inputs).collect());
    let proof = report.proof.iter().flat_map(Proof::sentences);
    add("The real plans", "`--format json` has them all", proof.map(|line| format!("- {}\n", prose(&line))).collect());
    add("The guard", see_changes, report.guard_remarks().iter().map(|remark| format!("{}\n", prose(remark))).collect());
    sections
}

fn inputs(deployment: &DeploymentEntry) -> String {
    format!("- {} ({}): {}\n", code(&deployment.root), code(&deployment.name), code(&deployment.inputs.join(" + ")))
}

fn item(entry: &Entry, most_moves: usize) -> String {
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
            for (_, own) in finding.moves.iter().take(most_moves) {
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
