//! Putting a new expression in the place of an old one.

use super::context::Context;
use crate::change::{Code, Refusal};
use crate::edit::{Edit, Hcl, Precedence};
use crate::model::references::Use;

/// The edits that put `new` at `place`, with the brackets that it needs there.
pub fn replace(cx: &Context<'_>, place: &Use<'_>, new: Hcl) -> Vec<Edit> {
    let needed = place.parent().map_or(Precedence::Conditional, |parent| Precedence::needed_in(parent, place.node));
    let new = new.fit_for_any_place(&cx.workspace.sources).at_least(needed);
    match place.bare_key() {
        None => vec![new.replacing(place.node.span)],
        // The engine refuses `a.b` as the key of an object, since it could mean the text "a.b".
        Some(key) if key.is(place.node) => vec![new.in_brackets().replacing(key.span)],
        Some(key) => {
            vec![Edit::new(key.span.at_start(), "("), Edit::new(key.span.at_end(), ")"), new.replacing(place.node.span)]
        }
    }
}

/// For a reference to a block's instances that would have to change, but that stands in a JSON file.
pub fn in_json_refusal(place: &Use<'_>) -> Refusal {
    let why = "a JSON file refers to its instances, and JSON is never edited";
    Refusal::new(Code::FixedReference, why, "move that reference to a `.tf` file, and run again").at(place.span())
}
