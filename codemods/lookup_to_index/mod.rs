//! `lookup(m, k)` without a default becomes `m[k]`.

use super::api::{Codemod, Pass, Rewrite, Trigger};
use super::shared::types::evaluated_type;
use super::shared::{Context, index_into, may_be_secret, may_be_secret_for_unseen_callers};
use crate::change::{Code, Decided, Labels, Refusal};
use crate::eval::value::Type;
use crate::model::references::Use;
use crate::syntax::Expr;
use semver::Version;

pub const CODEMOD: Codemod = Codemod {
    name: "lookup-to-index",
    summary: "`lookup(m, k)` without a default becomes `m[k]`",
    page: include_str!("README.md"),
    is_default: false,
    labels: Labels {
        noun: "call",
        fixable: "Calls of lookup() that can become an index",
        fixed: "Calls of lookup() that are now an index",
        markdown: "Calls of `lookup()` that become an index",
    },
    triggers: &[Trigger::Text("lookup")],
    passes: &[Pass::Expressions(rewrite)],
};

fn rewrite<'a>(cx: &Context<'a>, place: &Use<'a>) -> Option<Decided<Rewrite>> {
    let [map, key] = place.node.call("lookup")? else { return None };
    Some(decide(cx, place, map.without_parentheses(), key))
}

fn decide<'a>(cx: &Context<'a>, place: &Use<'a>, map: &Expr, key: &'a Expr) -> Decided<Rewrite> {
    cx.require_engine("an index on any expression", &Version::new(0, 12, 0))?;
    let mut rewrite = Rewrite::to(index_into(cx, place, map, key), "`lookup()` without a default becomes an index");
    // A sensitive key makes the result of `lookup` sensitive. An index does the same on a map, but not on an object.
    let may_be_an_object = || !matches!(evaluated_type(cx, map), Type::Map(_));
    if may_be_secret(cx, place, key, None) && may_be_an_object() {
        let why = "the key may be sensitive, and an index into an object would reveal the value that it picks";
        return Err(Refusal::new(Code::RevealsSecret, why, "leave the `lookup()`, or give the collection a map type"));
    }
    if may_be_secret_for_unseen_callers(cx, place, key) && may_be_an_object() {
        let why = "a caller may pass a sensitive key, and an index into an object would reveal the value that it picks";
        let refusal = Refusal::new(Code::RevealsSecret, why, "pass `--unsafe` if none does");
        rewrite.assume("no caller passes a sensitive value for this key", refusal);
    }
    // `lookup` fails on a list, where an index may not. `try` shows that, and so does the type of a conditional.
    let may_be_a_position = key.string().is_none_or(|text| text.parse::<f64>().is_ok());
    let shows_in_try = || place.in_try() && !evaluated_type(cx, map).is_keyed();
    let shows_in_a_branch = || place.in_conditional() && evaluated_type(cx, map).is_ordered();
    if may_be_a_position && (shows_in_try() || shows_in_a_branch()) {
        let why =
            "if the collection is a list, `lookup()` fails here and an index may not, which would change the result";
        let refusal = Refusal::new(Code::ValueWouldChange, why, "pass `--unsafe` if it is never a list");
        rewrite.assume("the collection is never a list", refusal);
    }
    Ok(rewrite)
}
