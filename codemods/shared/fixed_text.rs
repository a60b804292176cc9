//! Text that belongs to a module but is never edited: JSON files, tests, queries, and what Terragrunt adds.

use super::context::Context;
use super::unknown::replaced_by_terragrunt;
use crate::base::source::{SourceFile, Span};
use crate::change::{Code, Decided, Refusal};
use crate::model::workspace::{ModuleId, Workspace};

/// Where the file first holds these words, such as `local.name`, as more than a part of longer ones.
pub fn mention_in(file: &SourceFile, words: &str) -> Option<Span> {
    places_of_words(&file.text, words).next().map(|start| Span::new(file.id, start..start + words.len()))
}

pub fn places_of_words(text: &str, words: &str) -> impl Iterator<Item = usize> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(words).map(|(start, _)| start).filter(move |start| {
        let runs_on_before = words.starts_with(is_in_word) && text[..*start].ends_with(is_in_word);
        !runs_on_before && !text[start + words.len()..].starts_with(|c| is_in_word(c) || c == '-')
    })
}

pub fn named_in_json(reference: Span) -> Refusal {
    let why = "a JSON file refers to it, and JSON is never edited";
    Refusal::new(Code::FixedReference, why, "move that reference to a `.tf` file").at(reference)
}

/// Refuses if such text of the module holds these words.
pub fn ensure_no_fixed_text_names(workspace: &Workspace, id: ModuleId, words: &str) -> Decided<()> {
    let module = workspace.module(id);
    let mut json_files = module.files.iter().filter(|file| file.dialect.is_json);
    if let Some(span) = json_files.find_map(|file| mention_in(&file.source, words)) {
        return Err(named_in_json(span));
    }
    if let Some(span) = module.tests.iter().find_map(|test| mention_in(&test.source, words)) {
        return Err(Refusal::in_a_test(span));
    }
    let mut deployments = workspace.deployments_of(id).iter().map(|id| workspace.deployment(*id));
    if let Some(unit) = deployments.find(|deployment| places_of_words(&deployment.overlay.text, words).next().is_some())
    {
        let why = format!("text that Terragrunt adds to the module for {} refers to it", unit.name);
        return Err(Refusal::new(Code::FixedReference, why, "move that reference into the module, and run again"));
    }
    Ok(())
}

/// Refuses if the declarations in Terragrunt's copy of this module may not be those that we read.
pub fn ensure_terragrunt_replaces_nothing(cx: &Context<'_>) -> Decided<()> {
    for id in cx.workspace.deployments_of(cx.id) {
        if let Some(replacement) = &cx.workspace.deployment(*id).overlay.replacement {
            return Err(replaced_by_terragrunt(cx, &cx.eval.root(*id), replacement));
        }
    }
    Ok(())
}
