//! The one gate that every change passes: ignore comments, `--target`, exclusions and `--unsafe`.

use super::context::Context;
use super::run::Job;
use crate::base::source::Span;
use crate::change::{Change, Code, Decided, Refusal, Subject};
use crate::model::settings::Target;
use crate::model::workspace::ModuleId;

/// Whether the user wants to hear of this subject. If not, it is neither changed nor reported.
pub fn is_wanted(cx: &Context<'_>, subject: &Subject) -> bool {
    // A block that has its keys already needs its moves, whether or not its text may be edited.
    if cx.run.job == Job::Moves {
        return is_targeted(cx, subject);
    }
    // The user has named it, so whatever is in the way must be reported.
    if cx.run.job == Job::Rename {
        return true;
    }
    let declaration = subject.declaration.name().and_then(|name| cx.module.get(name)?.span());
    !declaration.into_iter().chain([subject.span]).any(|span| is_ignored(cx, subject, span))
        && !cx.run.selection.excluded.contains(&subject.span.file)
        && !cx.guard_files.contains(&subject.span.file)
        && !cx.run.vetoes.declined.contains(&subject.span)
        && is_in_this_round(cx, subject)
        && is_targeted(cx, subject)
}

/// Refuses a change of a wanted subject if it rests on an assumption that is not allowed, or touches what it must not.
pub fn admit(cx: &Context<'_>, subject: &Subject, mut change: Change) -> Decided<Change> {
    if !cx.settings.allow_assumptions
        && let Some(refusal) = change.assumptions.first_refusal()
    {
        return Err(refusal.clone());
    }
    if let Some(refusal) = cx.run.vetoes.refused.get(&subject.id()) {
        return Err(refusal.clone());
    }
    for edit in &change.edits {
        ensure_in_paths(cx, edit.span)?;
        if is_ignored(cx, subject, edit.span) {
            let why = "text under an ignore comment would have to change";
            let next = "remove that `tfcodemod:ignore` comment, or ignore this block too";
            return Err(Refusal::new(Code::FixedReference, why, next).at(edit.span));
        }
    }
    for file in &change.new_files {
        ensure_may_add_a_file(cx, file.module)?;
    }
    for finding in &mut change.findings {
        finding.assumptions.extend(change.assumptions.texts());
    }
    Ok(change)
}

fn is_in_this_round(cx: &Context<'_>, subject: &Subject) -> bool {
    let Some(open) = &cx.run.vetoes.only_within else { return true };
    subject.written_in.as_ref().zip(open.get(&subject.module)).is_some_and(|(own, open)| open.contains(own))
}

fn is_targeted(cx: &Context<'_>, subject: &Subject) -> bool {
    let declarations = || [&subject.declaration].into_iter().chain(&subject.written_in);
    let blocks = || declarations().filter_map(|declaration| declaration.name()?.as_block());
    let covers =
        |target: &Target| target.covers_module(cx.routes) || blocks().any(|block| target.names(cx.routes, block));
    cx.settings.targets.is_empty() || cx.settings.targets.iter().any(covers)
}

/// Any word but a codemod or a group is a remark, so a misspelt name ignores too much and not too little.
fn is_ignored(cx: &Context<'_>, subject: &Subject, span: Span) -> bool {
    let Some(holder) = cx.workspace.holders(span.file).first() else { return false };
    cx.workspace.module(*holder).ignore_comments(span).any(|words| {
        let named = words.iter().map(|word| (cx.run.codemods_named)(word)).take_while(|names| !names.is_empty());
        let names: Vec<&str> = named.flatten().collect();
        names.is_empty() || names.contains(&subject.codemod.name)
    })
}

fn ensure_in_paths(cx: &Context<'_>, span: Span) -> Decided<()> {
    let selection = cx.run.selection;
    let may_change = cx.workspace.holders(span.file).iter().any(|holder| selection.modules.contains_key(holder))
        && !selection.outside.contains(&span.file)
        && !selection.excluded.contains(&span.file);
    if !may_change && let Some(file) = cx.workspace.sources.get(span.file) {
        let folder = cx.show(file.path.parent().unwrap_or(&file.path));
        let why = format!("{} would change, and it is excluded or outside the paths given", cx.show(&file.path));
        let next = if cx.run.job == Job::Rename {
            "do not exclude that file, or rename by hand".to_owned()
        } else {
            format!("add {folder} to the paths, and do not exclude that file")
        };
        return Err(Refusal::new(Code::OutsidePaths, why, next).at(span));
    }
    Ok(())
}

fn ensure_may_add_a_file(cx: &Context<'_>, module: ModuleId) -> Decided<()> {
    if cx.may_write_in(module) {
        return Ok(());
    }
    let folder = cx.show_module(module);
    let why = format!("a file would be added to {folder}, which is excluded or outside the paths given");
    Err(Refusal::new(Code::OutsidePaths, why, format!("add to the paths: {folder}")))
}
