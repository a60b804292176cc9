//! The report for people. What needs a decision comes last, where a terminal leaves it in view.

use super::causes;
use super::entry::{Entry, Location, count_by_module};
use super::printable::printable;
use super::proof::Proof;
use super::summary::{Report, RunKind};
use crate::base::wording::{counted, listed};
use crate::change::{Code, Labels};
use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};
use anstyle::Style;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::fmt::Write;

/// Beyond this many of a kind, findings are summed up and not shown one by one.
const MOST_SHOWN: usize = 20;
const MOST_FOLDERS: usize = 8;
const BOLD: Style = Style::new().bold();

pub fn render(report: &Report<'_>) -> String {
    let mut out = String::new();
    let entries = |test: fn(&&Entry) -> bool| report.entries.iter().filter(test).collect::<Vec<_>>();
    for (labels, entries) in report.routine_by_labels() {
        routine(&mut out, report, labels, &entries);
    }
    nulls(&mut out, report, &entries(|entry| entry.finding.code == Code::ErrorBecomesNull));
    let converted = entries(|entry| {
        entry.finding.is_fixable && !entry.is_routine() && entry.finding.code != Code::ErrorBecomesNull
    });
    conversions(&mut out, report, &converted);
    let refusals = entries(|entry| !entry.finding.is_fixable);
    if is_short(report, &refusals) {
        in_full(&mut out, report, &refusals);
    } else {
        out.push_str(&causes::render(&refusals));
    }
    closing(&mut out, report);
    out
}

fn is_short(report: &Report<'_>, entries: &[&Entry]) -> bool {
    entries.len() <= MOST_SHOWN || report.is_verbose
}

fn in_full(out: &mut String, report: &Report<'_>, entries: &[&Entry]) {
    out.par_extend(entries.par_iter().map(|entry| finding_text(entry, report.mode)));
}

fn nulls(out: &mut String, report: &Report<'_>, entries: &[&Entry]) {
    if is_short(report, entries) {
        return in_full(out, report, entries);
    }
    let _ = writeln!(
        out,
        "{BOLD}In {}, an error with the switch off becomes a null [error-becomes-null]:{BOLD:#}",
        counted(entries.len(), "argument")
    );
    // They need a review, and no later run can list them once they are written.
    if report.has_written() {
        out.extend(entries.iter().map(|entry| one_line(entry)));
    } else {
        count_per_folder(out, entries);
    }
    out.push('\n');
}

fn conversions(out: &mut String, report: &Report<'_>, entries: &[&Entry]) {
    if is_short(report, entries) || report.has_written() {
        return in_full(out, report, entries);
    }
    // What still shifts, or rests on an assumption, is for the reader to weigh.
    let mut to_weigh = entries.to_vec();
    for (code, heading) in
        [(Code::Converted, "Blocks that can get stable keys"), (Code::Renamed, "Blocks that can be renamed")]
    {
        let is_plain = |entry: &mut &Entry| entry.finding.code == code && entry.finding.assumptions.is_empty();
        let plain: Vec<&Entry> = to_weigh.extract_if(.., is_plain).collect();
        if !plain.is_empty() {
            let _ = writeln!(out, "{BOLD}{heading} [{}]:{BOLD:#}", code.name());
            count_per_folder(out, &plain);
            out.push('\n');
        }
    }
    in_full(out, report, &to_weigh);
}

fn count_per_folder(out: &mut String, entries: &[&Entry]) {
    let mut per_folder = Vec::from_iter(count_by_module(entries));
    per_folder.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    for (folder, count) in per_folder.iter().take(MOST_FOLDERS) {
        let _ = writeln!(out, "{count:>7} in {}", printable(folder));
    }
    let _ = writeln!(out, "{:>7} in all, in {}; -v lists them", entries.len(), counted(per_folder.len(), "folder"));
}

fn routine(out: &mut String, report: &Report<'_>, labels: &Labels, entries: &[&Entry]) {
    let heading = if report.mode == RunKind::Fix { labels.fixed } else { labels.fixable };
    let code = entries.first().map_or(Code::Rewritten, |entry| entry.finding.code);
    let _ = writeln!(out, "{BOLD}{heading} [{}]:{BOLD:#}", code.name());
    if is_short(report, entries) {
        out.extend(entries.iter().map(|entry| one_line(entry)));
    } else {
        count_per_folder(out, entries);
    }
    let notes: BTreeSet<&String> = entries.iter().flat_map(|entry| &entry.finding.notes).collect();
    for note in notes {
        let _ = writeln!(out, "  note: {}", printable(note));
    }
    out.push('\n');
}

fn one_line(entry: &Entry) -> String {
    let Location { path, start, excerpt, .. } = &entry.location;
    let shown =
        excerpt.as_ref().and_then(|(line, span)| line.get(span.clone())).map_or_else(|| entry.address(), str::to_owned);
    let rule = entry.finding.rule.as_ref().map_or(String::new(), |rule| format!(" ({rule})"));
    format!("  {}:{}:{}: {}\n", leading_path(path), start.line, start.column, printable(&(shown + &rule)))
}

/// A CI runner takes a line that starts with `::` for a command, however it is indented.
fn leading_path(path: &str) -> String {
    printable(&if path.trim_start().starts_with("::") { format!("./{path}") } else { path.to_owned() })
}

fn element<'a>(location: &'a Location, kind: AnnotationKind, label: Option<&'a str>) -> Element<'a> {
    match &location.excerpt {
        Some((line, span)) => Snippet::source(line)
            .path(printable(&location.path))
            .line_start(location.start.line)
            .annotation(kind.span(span.clone()).label(label))
            .into(),
        None => {
            Origin::path(printable(&location.path)).line(location.start.line).char_column(location.start.column).into()
        }
    }
}

pub fn finding_text(entry: &Entry, mode: RunKind) -> String {
    let finding = &entry.finding;
    let level = match (finding.is_fixable, mode) {
        (false, _) => Level::WARNING.with_name("left alone"),
        (true, RunKind::Fix | RunKind::Moves) => Level::NOTE.with_name("fixed"),
        (true, RunKind::Check | RunKind::Diff) => Level::NOTE.with_name("fixable"),
    };
    let details =
        entry.details().into_iter().map(|(label, text)| Level::NOTE.with_name(label).message(printable(&text)));
    let group = level
        .primary_title(printable(&format!("{}: {}", entry.address(), finding.message)))
        .id(finding.code.name())
        .element(element(&entry.location, AnnotationKind::Primary, None))
        .elements(entry.obstacle.iter().map(|obstacle| element(obstacle, AnnotationKind::Context, Some("in the way"))))
        .elements(details);
    Renderer::styled().render(&[group]) + "\n\n"
}

fn closing(out: &mut String, report: &Report<'_>) {
    let _ = writeln!(out, "{BOLD}{}{BOLD:#}", report.summary());
    for remark in report.remarks() {
        let _ = writeln!(out, "{}", printable(&remark));
    }
    if !report.problems.is_empty() {
        let _ = writeln!(out, "{} kept some modules from being changed.", counted(report.problems.len(), "error"));
    }
    if !report.passed_over.is_empty() {
        let _ = writeln!(out, "Ignored, declined or not targeted: {}.", printable(&listed(&report.passed_over, 10)));
    }
    deployments(out, report);
    for remark in report.guard_remarks() {
        let _ = writeln!(out, "{}", printable(&remark));
    }
    for sentence in report.proof.iter().flat_map(Proof::sentences) {
        let _ = writeln!(out, "{}", printable(&sentence));
    }
    if report.totals().left_alone > 0 {
        out.push_str("`tfcodemod explain CODE` says more about each code in brackets.\n");
    }
    if report.lists_changes() {
        next_steps(out, report);
    }
}

fn deployments(out: &mut String, report: &Report<'_>) {
    let deployments: Vec<_> = report
        .deployments
        .iter()
        .filter(|deployment| report.shows_as_assumed(deployment) || report.is_verbose)
        .collect();
    if deployments.is_empty() {
        return;
    }
    out.push_str(if report.is_verbose { "Deployments found:\n" } else { "Inputs assumed:\n" });
    let shown = if report.is_verbose { deployments.len() } else { MOST_FOLDERS };
    for deployment in deployments.iter().take(shown) {
        let line = format!("{} ({}): {}", deployment.root, deployment.name, deployment.inputs.join(" + "));
        let _ = writeln!(out, "  {}", leading_path(&line));
        for remark in &deployment.remarks {
            let _ = writeln!(out, "    {remark}");
        }
    }
    if deployments.len() > shown {
        let _ = writeln!(out, "  and {} more; -v lists them", deployments.len() - shown);
    }
}

fn next_steps(out: &mut String, report: &Report<'_>) {
    let scripts: Vec<&String> = report.files.iter().filter(|(_, file)| file.is_script).map(|(path, _)| path).collect();
    let created: Vec<String> = report
        .files
        .iter()
        .filter(|(_, file)| file.old.is_none() && !file.is_script)
        .map(|(path, _)| printable(path))
        .collect();
    if report.has_written() && !created.is_empty() {
        // `git commit -a` would leave them behind, and the next plan would destroy.
        let _ = writeln!(out, "Commit the new files with the rest: {}.", listed(&created, 6));
    }
    let check_the_plan = if report.proof.is_some() && report.totals().blocks == 0 {
        "review the change and commit it"
    } else if report.proof.is_some() {
        "apply each deployment before you edit a list"
    } else {
        "check that each deployment's plan holds moves only, as `tfcodemod verify` does"
    };
    let _ = match report.mode {
        RunKind::Diff if report.proof.is_some() || report.is_a_rename => {
            writeln!(out, "Next: write it by running again without `--diff`.")
        }
        RunKind::Check if report.has_excused() => writeln!(
            out,
            "Next: review with `tfcodemod diff`, and write with `tfcodemod fix`. Both take in the excused findings too, \
             unless a path or `--target` narrows them. Then {check_the_plan}."
        ),
        RunKind::Check => {
            writeln!(out, "Next: review with `tfcodemod diff`, write with `tfcodemod fix`, then {check_the_plan}.")
        }
        RunKind::Diff => writeln!(out, "Next: write with `tfcodemod fix`, then {check_the_plan}."),
        RunKind::Fix | RunKind::Moves if scripts.is_empty() => writeln!(out, "Next: {check_the_plan}."),
        RunKind::Fix | RunKind::Moves => writeln!(
            out,
            "Next: run each deployment's script before its next plan ({}), then {check_the_plan}.",
            printable(&listed(&scripts, 6))
        ),
    };
}

pub fn statistics(report: &Report<'_>) -> String {
    let counts = report.counts();
    let width = counts.iter().map(|((codemod, ..), _)| codemod.len()).fold(18, usize::max);
    let rows = counts.iter().map(|((codemod, is_fixable, code), count)| {
        format!(
            "{count:>7}  {codemod:<width$} {:<11} {}\n",
            if *is_fixable { "fixable" } else { "left alone" },
            code.name()
        )
    });
    let gap = if counts.is_empty() { "" } else { "\n" };
    let remarks: String = report.remarks().into_iter().map(|remark| printable(&remark) + "\n").collect();
    format!("{}{gap}{}\n{remarks}", rows.collect::<String>(), report.summary())
}
