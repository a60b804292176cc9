//! A local that nothing reads is removed.

mod checks;
mod reads;

use super::api::{Codemod, Pass, Trigger};
use super::shared::{
    Context, Proposals, admit, ensure_no_fixed_text_names, ensure_terragrunt_replaces_nothing, must_wait,
};
use crate::base::source::{Span, line_range};
use crate::change::{Change, Code, Decided, Finding, Labels, Refusal, Subject};
use crate::edit::{Edit, Text, without_lines};
use crate::model::module::Decl;
use crate::model::workspace::ModuleId;
use foldhash::HashSet;
use reads::Reads;

pub const CODEMOD: Codemod = Codemod {
    name: "unused-locals",
    summary: "a local that nothing reads is removed",
    page: include_str!("README.md"),
    is_default: false,
    labels: Labels {
        noun: "local",
        fixable: "Locals that nothing reads",
        fixed: "Locals that nothing read, and that are gone",
        markdown: "Unused locals that are removed",
    },
    triggers: &[Trigger::Text("locals")],
    passes: &[Pass::Module(run)],
};

/// All go in one change, since a local may go only together with the unused ones that read it.
fn run<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    let Some(mut reads) = Reads::in_module(cx.module) else { return };
    reads.add_new_text(&cx.workspace.sources, proposals.changes());
    let (mut all, mut removed) = (Change::default(), Vec::new());
    while let Some(local) = reads.next_unread() {
        let Some(subject) = subject_of(proposals, local) else { continue };
        if !proposals.is_wanted(&subject) || is_read_elsewhere(cx, local) || is_excused_for_tflint(cx, subject.span) {
            continue;
        }
        match removal(cx, local, &subject).and_then(|change| admit(cx, &subject, change)) {
            Ok(change) => {
                removed.extend(change.edits.iter().map(|edit| edit.span));
                all.findings.extend(change.findings);
                reads.forget_those_in(local);
            }
            Err(refusal) => _ = proposals.propose(&subject, Err(refusal)),
        }
    }
    if let Some(first) = all.findings.first().map(|finding| finding.subject.clone()) {
        all.edits = without_lines(&cx.workspace.sources, with_emptied_blocks(cx, removed), &[]);
        proposals.propose(&first, Ok(all));
    }

    // Other changes may drop the last reads of a local, which the next round will show.
    reads.forget_removed(&proposals.removed_text());
    while let Some(local) = reads.next_unread() {
        if let Some(subject) = subject_of(proposals, local) {
            proposals.propose(&subject, Err(must_wait()));
            reads.forget_those_in(local);
        }
    }
}

fn subject_of(proposals: &Proposals<'_, '_>, local: Decl<'_>) -> Option<Subject> {
    Some(proposals.declaration_subject(local.name, local.attribute(local.name.last_word())?.name_span()))
}

/// Whether text that is never edited reads it, or another module that links its file.
fn is_read_elsewhere(cx: &Context<'_>, local: Decl<'_>) -> bool {
    let is_read_in = |id: ModuleId| {
        ensure_no_fixed_text_names(cx.workspace, id, &local.name.to_string()).is_err()
            || (id != cx.id && Reads::in_module(cx.workspace.module(id)).is_none_or(|own| own.reaches(local.name)))
    };
    local.occurrences().flat_map(|(file, _)| cx.workspace.holders(file.source.id)).any(|id| is_read_in(*id))
}

/// Such a comment, on its line or on the one above, says that the local is meant to stay.
fn is_excused_for_tflint(cx: &Context<'_>, name: Span) -> bool {
    let Some(file) = cx.workspace.sources.get(name.file) else { return false };
    let own = line_range(&file.text, name.start);
    let above = &file.text[line_range(&file.text, own.start.saturating_sub(1))];
    let excuses = |line: &str| line.contains("tflint-ignore") && line.contains("terraform_unused_declarations");
    excuses(&file.text[own]) || (above.trim_start().starts_with(['#', '/']) && excuses(above))
}

fn removal(cx: &Context<'_>, local: Decl<'_>, subject: &Subject) -> Decided<Change> {
    if !local.is_editable() {
        let why = "nothing reads it, but it is declared in JSON, which is never edited";
        return Err(Refusal::new(Code::FixedReference, why, "delete it by hand"));
    }
    ensure_terragrunt_replaces_nothing(cx)?;
    let edits = local.attributes().into_iter().map(|(_, own)| Edit::new(own.span, Text::default())).collect();
    let mut change = Change::new(Finding::fixed(subject, Code::Removed, "nothing reads this local"), edits);
    if checks::may_be_one(local) {
        let why = "nothing reads it, but it looks like a check, which stops the plan by failing";
        let next = "turn it into a `validation` or a `precondition`, or pass `--unsafe` if it is no check";
        change.assumptions.add(Refusal::new(Code::MayBeACheck, why, next), "this local is no check");
    }
    Ok(change)
}

/// The same spans, with its whole block in place of the locals that would leave one empty.
fn with_emptied_blocks(cx: &Context<'_>, locals: Vec<Span>) -> Vec<Span> {
    let mut spans: HashSet<Span> = locals.into_iter().collect();
    for block in cx.module.top_level("locals") {
        let own = || block.body.attributes.iter().map(|local| local.span);
        if own().next().is_some() && own().all(|local| spans.contains(&local)) {
            own().for_each(|local| _ = spans.remove(&local));
            spans.insert(block.span);
        }
    }
    spans.into_iter().collect()
}
