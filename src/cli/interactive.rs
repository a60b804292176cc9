//! `fix --interactive`: one whole change at a time. Nothing is written until the last answer.

use super::terminal::Terminal;
use crate::base::source::Span;
use crate::change::Change;
use crate::load::describe;
use crate::planner::{Group, Planner};
use crate::report::{Places, RunKind, finding_text, unified_diff};
use anyhow::{Context, Result};
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Yes,
    No,
    All,
    Quit,
}

pub(super) fn review(
    planner: &Planner<'_>,
    places: &Places<'_>,
    groups: &mut [Group],
    terminal: Terminal,
) -> Result<()> {
    let mut has_quit = false;
    for group in groups {
        let mut accepted: HashSet<Span> = HashSet::new();
        loop {
            let open: Vec<&Change> = group
                .outcome
                .changes
                .iter()
                .filter(|change| !change.subjects().all(|span| accepted.contains(&span)))
                .collect();
            let Some(first) = open.first() else { break };
            // Modules that link one file change together.
            let together =
                |change: &&Change| has_quit || change.subjects().any(|span| first.subjects().any(|own| own == span));
            let asked: Vec<&Change> = open.iter().copied().filter(together).collect();
            let subjects: Vec<Span> = asked.iter().flat_map(|change| change.subjects()).collect();
            match if has_quit { Answer::No } else { ask(places, &asked, terminal)? } {
                Answer::Yes => accepted.extend(subjects),
                Answer::No => planner.decline(group, subjects),
                Answer::All => return Ok(()),
                Answer::Quit => has_quit = true,
            }
        }
    }
    Ok(())
}

fn ask(places: &Places<'_>, changes: &[&Change], terminal: Terminal) -> Result<Answer> {
    for entry in places.entries(changes.iter().flat_map(|change| change.findings.clone()).collect()) {
        terminal.tell(&finding_text(&entry, RunKind::Diff));
    }
    match places.output.assemble(changes) {
        Ok(writes) => {
            writes.files.iter().rev().for_each(|file| {
                terminal.tell(&unified_diff(&places.show(&file.path), file.old_text(), &file.new, true))
            })
        }
        Err(problem) => terminal.error(&describe(&problem, places.cwd)),
    }
    let bold = anstyle::Style::new().bold();
    loop {
        terminal.tell(&format!(
            "\n{bold}Make this change? [y]es, [n]o, [a]ll that remain, [q]uit and keep those accepted:{bold:#} "
        ));
        let mut line = String::new();
        let has_ended = std::io::stdin().read_line(&mut line).context("cannot read the answer")? == 0;
        terminal.tell("\n");
        return Ok(match line.trim().to_lowercase().as_str() {
            _ if has_ended => Answer::Quit,
            "y" | "yes" => Answer::Yes,
            "n" | "no" => Answer::No,
            "a" | "all" => Answer::All,
            "q" | "quit" => Answer::Quit,
            _ => continue,
        });
    }
}
