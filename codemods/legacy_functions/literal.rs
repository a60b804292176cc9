//! Whether a plain `[…]` or `{…}` does the same as a list or a map.

use crate::codemods::shared::Context;
use crate::codemods::shared::types::{has_schema, type_of};
use crate::eval::value::Type;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};

/// Functions that give the same for a tuple as for a list, and for an object as for a map.
const HIDE_THE_TYPE: [&str; 9] =
    ["compact", "contains", "element", "join", "jsonencode", "length", "sort", "toset", "yamlencode"];

/// It does if the items need no conversion to one type, and nothing can tell the type of the whole.
pub fn is_enough<'e>(cx: &Context<'_>, place: &Use<'_>, items: impl ExactSizeIterator<Item = &'e Expr>) -> bool {
    let is_one_item = items.len() == 1;
    let types: Vec<Type> = items.map(|item| type_of(cx, item)).collect();
    let have_one_type = types.iter().all(|ty| ty.is_primitive() && *ty == types[0]);
    (is_one_item || have_one_type) && hides_the_type(place, place.node.call("map").is_some())
}

fn hides_the_type(place: &Use<'_>, is_a_map: bool) -> bool {
    let place = place.unwrapped();
    let Some(outer) = place.up() else { return has_schema(&place) && place.attribute.name != "for_each" };
    let ExprKind::Call { name, args, expand: false } = &outer.node.kind else { return false };
    match name.as_str() {
        // Its second argument is compared, type and all.
        "contains" => args.first().is_some_and(|list| list.is(place.node)),
        "merge" => is_a_map && hides_the_type(&outer, is_a_map),
        // Lists are converted to one type here, and tuples are not. That makes no difference once all are strings.
        "concat" => outer
            .unwrapped()
            .parent()
            .is_some_and(|call| ["compact", "join"].iter().any(|name| call.call(name).is_some())),
        name => HIDE_THE_TYPE.contains(&name),
    }
}
