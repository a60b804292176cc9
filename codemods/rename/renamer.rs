//! What every rename does: check that the name is free, and edit the declaration and the references in its module.

use super::addresses::Addresses;
use super::{blocks, interface};
use crate::base::source::Span;
use crate::change::{Change, Code, Decided, Finding, Refusal, Subject};
use crate::codemods::shared::{
    Context, Proposals, ensure_no_fixed_text_names, ensure_terragrunt_replaces_nothing, named_in_json,
};
use crate::edit::Edit;
use crate::model::module::{Decl, Name};
use crate::model::references::{ByName, references_to};
use crate::syntax::Block;
use foldhash::HashSet;

pub struct Renamer<'r, 'a> {
    cx: &'r Context<'a>,
    references: ByName<'a>,
    addresses: Addresses,
    /// The names that the renames so far give out.
    given: HashSet<Name>,
}

impl<'r, 'a> Renamer<'r, 'a> {
    /// The references to all the declarations that may be renamed are found together.
    pub fn new(cx: &'r Context<'a>, declarations: &[Decl<'a>]) -> Self {
        let references = references_to(cx.module, &declarations.iter().map(|decl| decl.name).collect());
        Self { cx, references, addresses: Addresses::of(cx), given: HashSet::default() }
    }

    /// It points to the name in the first block that declares it.
    pub fn subject(proposals: &Proposals<'_, '_>, decl: Decl<'_>) -> Option<Subject> {
        let (_, block) = decl.occurrences().next()?;
        Some(proposals.declaration_subject(decl.name, name_in(block, decl.name).unwrap_or(block.span)))
    }

    pub fn propose(&mut self, proposals: &mut Proposals<'_, 'a>, decl: Decl<'a>, new: &Name) {
        let Some(subject) = Self::subject(proposals, decl) else { return };
        if proposals.is_wanted(&subject) && proposals.propose(&subject, self.change(&subject, decl, new)) {
            self.given.insert(new.clone());
        }
    }

    fn change(&self, subject: &Subject, decl: Decl<'a>, new: &Name) -> Decided<Change> {
        let (cx, old) = (self.cx, decl.name);
        self.ensure_is_free(new)?;
        ensure_terragrunt_replaces_nothing(cx)?;
        let mut change = Change::new(Finding::fixed(subject, Code::Renamed, format!("it becomes `{new}`")), Vec::new());
        for (_, block) in decl.occurrences() {
            let why = "it is declared in JSON, which is never edited";
            let in_json = || Refusal::new(Code::FixedReference, why, "move the declaration to a `.tf` file");
            change.edits.push(Edit::new(name_in(block, old).ok_or_else(in_json)?, new.last_word()));
        }
        ensure_no_fixed_text_names(cx.workspace, cx.id, &old.to_string())?;
        for place in self.references.get(old).into_iter().flatten() {
            // These only look like references: they name an argument or a provider.
            let is_a_look_alike = place.in_lifecycle("ignore_changes")
                || place.names_a_provider()
                || place.nested.first().is_some_and(|block| block.kind == "required_providers");
            if is_a_look_alike {
                continue;
            }
            if place.file.dialect.is_json {
                return Err(named_in_json(place.span()));
            }
            change.edits.extend(place.node.attribute_span().map(|word| Edit::new(word, new.last_word())));
        }
        match (old, new) {
            (Name::Block(old), Name::Block(new)) => blocks::complete(cx, &self.addresses, old, new, change),
            (Name::Variable(old), Name::Variable(new)) => interface::complete_variable(cx, old, new, change),
            (Name::Output(old), Name::Output(new)) => interface::complete_output(cx, old, new, change),
            _ => Ok(change),
        }
    }

    fn ensure_is_free(&self, new: &Name) -> Decided<()> {
        let holder =
            self.cx.module.get(new).and_then(|decl| name_in(decl.occurrences().next()?.1, new).or(decl.span()));
        if holder.is_some() || self.given.contains(new) {
            let refusal = Refusal::new(Code::NameTaken, format!("the name `{new}` is taken"), CHOOSE_ANOTHER);
            return Err(Refusal { obstacle: holder, ..refusal });
        }
        if let Some(span) = new.as_block().and_then(|block| self.addresses.left_by_a_move(block)) {
            let why =
                format!("`{new}` stands in a `moved` or `removed` block, so some state may hold other objects there");
            let next = format!("{CHOOSE_ANOTHER}, or delete that block once every deployment has applied it");
            return Err(Refusal::new(Code::MoveConflict, why, next).at(span));
        }
        Ok(())
    }
}

const CHOOSE_ANOTHER: &str = "choose another name with `tfcodemod rename`";

/// Where the block declares the name. Returns `None` in JSON.
fn name_in(block: &Block, name: &Name) -> Option<Span> {
    match name {
        Name::Local(local) => block.body.attribute(local).map(|own| own.name_span()).filter(|span| !span.is_empty()),
        _ => block.label_span(block.labels.len().checked_sub(1)?),
    }
}
