//! The variable that said how long a list is, once no block counts by it.

use crate::base::source::{Span, line_after, line_range};
use crate::change::{Change, Subject};
use crate::codemods::rekey::keys::is_private_module;
use crate::codemods::shared::{Context, admit};
use crate::edit::{Edit, Removed};
use crate::model::module::{Decl, Name};
use crate::syntax::Expr;

/// Deletes the variable that `count` names, here and in all callers, if the change leaves it unused. Where it cannot be
/// deleted, the first finding says that it is unused.
pub fn remove_unused_count(cx: &Context<'_>, subject: &Subject, count: &Expr, change: &mut Change) {
    let Some(variable) = Name::of(count).and_then(|name| cx.module.get(&name)) else { return };
    let (Name::Variable(name), Some(block)) = (variable.name, variable.span()) else { return };
    let removed = Removed::by(&change.edits);
    let is_gone = |span: Span| removed.holds(span) || block.contains(span);
    if removed.holds(block) || !cx.uses.of(variable.name).iter().all(|place| is_gone(place.node.span)) {
        return;
    }
    let is_in_a_guard = change.moves.iter().flat_map(|own| &own.guards).any(|guard| guard.holder == cx.id);
    let deletion = if is_in_a_guard { None } else { deletions(cx, variable) };
    let note = match deletion.and_then(|edits| admit(cx, subject, Change { edits, ..Change::default() }).ok()) {
        Some(deletion) => {
            change.edits.extend(deletion.edits);
            format!(
                "the interface of {} changed: `var.{name}` is gone, from all its callers too",
                cx.show_module(cx.id)
            )
        }
        None => format!("`var.{name}` no longer decides how many there are: each item of the list has an instance"),
    };
    if let Some(first) = change.findings.first_mut().filter(|first| !first.notes.contains(&note)) {
        first.notes.push(note);
    }
}

fn deletions(cx: &Context<'_>, variable: Decl<'_>) -> Option<Vec<Edit>> {
    let is_plain = |decl: &Decl<'_>| decl.is_editable() && decl.occurrences().count() == 1;
    if !is_private_module(cx, cx.id) || !is_plain(&variable) {
        return None;
    }
    let mut lines = vec![with_a_blank_line(cx, whole_lines(cx, variable.span()?)?)];
    for call in cx.workspace.callers(cx.id) {
        let block = cx.workspace.module(call.caller).block(&call.block).filter(is_plain)?;
        if let Some(argument) = block.attribute(variable.name.last_word()) {
            lines.push(whole_lines(cx, argument.span)?);
        }
    }
    Some(lines.into_iter().map(|span| Edit::new(span, "")).collect())
}

/// The lines of the span, with their line end. Returns `None` if a comment is in them or just above, since that would
/// be left without its subject.
fn whole_lines(cx: &Context<'_>, span: Span) -> Option<Span> {
    let text = cx.workspace.sources.file_text(span);
    let start = line_range(text, span.start).start;
    let end = line_after(text, span.end);
    let line_above = text.get(..start)?.lines().next_back().unwrap_or_default();
    let has_a_comment = |text: &str| ["#", "//", "/*", "*/"].iter().any(|sign| text.contains(sign));
    let stands_alone =
        text.get(start..span.start)?.trim_matches([' ', '\t']).is_empty() && text.get(span.end..end)?.trim().is_empty();
    if stands_alone && !has_a_comment(text.get(start..end)?) && !has_a_comment(line_above) {
        Some(Span::new(span.file, start..end))
    } else {
        None
    }
}

/// The same lines with the blank one after them, or else with the one before.
fn with_a_blank_line(cx: &Context<'_>, lines: Span) -> Span {
    let text = cx.workspace.sources.file_text(lines);
    let (before, after) = (text.get(..lines.start).unwrap_or_default(), text.get(lines.end..).unwrap_or_default());
    for line_end in ["\n", "\r\n"] {
        if after.starts_with(line_end) {
            return Span { end: lines.end + line_end.len(), ..lines };
        }
        if after.is_empty() && before.ends_with(&line_end.repeat(2)) {
            return Span { start: lines.start - line_end.len(), ..lines };
        }
    }
    lines
}
