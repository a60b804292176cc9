//! Putting a new expression in the place of an old one.

use super::context::Context;
use crate::base::source::Span;
use crate::change::{Assumptions, Code, Refusal};
use crate::edit::{Edit, Hcl, Precedence};
use crate::model::references::Use;
use crate::syntax::{ExprKind, parse_expr};

/// What takes the place of one expression. It gets the brackets that this place needs.
pub struct Rewrite {
    pub new: Hcl,
    /// What the report says, such as "`lookup()` becomes an index".
    pub message: String,
    pub assumptions: Assumptions,
}

impl Rewrite {
    pub fn to(new: Hcl, message: impl Into<String>) -> Self {
        Self { new, message: message.into(), assumptions: Assumptions::default() }
    }

    /// Makes the rewrite only with `--unsafe`, which names the assumption. Without it, the report gives `otherwise`.
    pub fn assume(&mut self, assumption: &str, otherwise: Refusal) {
        self.assumptions.add(otherwise, assumption);
    }
}

/// The edits that put `new` at `place`, with the brackets that it needs there.
pub fn replace(cx: &Context<'_>, place: &Use<'_>, new: Hcl) -> Vec<Edit> {
    let needed = place.parent().map_or(Precedence::Conditional, |parent| Precedence::needed_in(parent, place.node));
    let mut new = new.fit_for_any_place(&cx.workspace.sources).at_least(needed);
    if would_join_a_word(cx, place.node.span, &new) {
        new = new.in_brackets();
    }
    match place.bare_key() {
        None => vec![new.replacing(place.node.span)],
        // The keys of `providers` are addresses, and take no brackets.
        Some(_) if place.names_a_provider() => vec![new.replacing(place.node.span)],
        Some(key) if key.is(place.node) && is_a_string(&new.plain(&cx.workspace.sources)) => {
            vec![new.replacing(key.span)]
        }
        // The engine refuses `a.b` as the key of an object, since it could mean the text "a.b".
        Some(key) if key.is(place.node) => vec![new.in_brackets().replacing(key.span)],
        Some(key) => {
            vec![Edit::new(key.span.at_start(), "("), Edit::new(key.span.at_end(), ")"), new.replacing(place.node.span)]
        }
    }
}

fn is_a_string(text: &str) -> bool {
    text.starts_with('"')
        && parse_expr(text).is_ok_and(|own| matches!(own.kind, ExprKind::String(_) | ExprKind::Template(_)))
}

/// Whether the new text would run into its neighbour, as `a` would in place of the string in `"${a}"-1`.
fn would_join_a_word(cx: &Context<'_>, old: Span, new: &Hcl) -> bool {
    let Some(file) = cx.workspace.sources.get(old.file) else { return false };
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let (before, after) = (&file.text[..old.start], &file.text[old.end..]);
    let new_text = || new.plain(&cx.workspace.sources);
    (before.ends_with(is_in_word) && new_text().starts_with(|c| is_in_word(c) || c == '-'))
        || (after.starts_with(|c| is_in_word(c) || c == '-') && new_text().ends_with(is_in_word))
}

/// For a reference to a block's instances that would have to change, but that stands in a JSON file.
pub fn in_json_refusal(place: &Use<'_>) -> Refusal {
    let why = "a JSON file refers to its instances, and JSON is never edited";
    Refusal::new(Code::FixedReference, why, "move that reference to a `.tf` file, and run again").at(place.span())
}
