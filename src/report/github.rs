//! `--format github`: workflow commands, which become annotations.

use super::summary::Report;

pub fn render(report: &Report<'_>) -> String {
    let errors = report.problems.iter().map(|(path, problem)| {
        let at = problem
            .position
            .map_or(String::new(), |position| format!(",line={},col={}", position.line, position.column));
        format!("::error file={}{at},title=tfcodemod::{}\n", property(path), data(&problem.message))
    });
    // GitHub shows only the first few of each level, so refusals lead and routine rewrites are notices.
    let findings = report.entries_by_urgency().into_iter().map(|entry| {
        let (at, level) = (&entry.location, if entry.is_routine() { "notice" } else { "warning" });
        let columns = if at.start.line == at.end.line {
            format!(",col={},endColumn={}", at.start.column, at.end.column)
        } else {
            String::new()
        };
        let title = property(&format!("{} ({})", entry.finding.subject.codemod.name, entry.finding.code.name()));
        format!(
            "::{level} file={},line={},endLine={}{columns},title={title}::{}\n",
            property(&at.path),
            at.start.line,
            at.end.line,
            data(&entry.paragraph())
        )
    });
    // A plain line goes to the log, and uses up no annotation.
    let baseline = report.remark_on_baseline().map(|remark| remark + "\n");
    errors.chain(findings).chain(baseline).collect()
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
