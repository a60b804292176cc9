//! A list that an unknown workspace or condition picks among known ones. One set of moves serves them all if they
//! agree on every index.

use super::keying::Keying;
use super::sample::items_of;
use crate::codemods::shared::Context;
use crate::eval::value::{Marks, Value};
use crate::instance::Instance;
use crate::syntax::Expr;
use std::rc::Rc;

/// The lists that may be picked, longest first. There are none if the list is known, or if they cannot be told.
pub fn alternatives(cx: &Context<'_>, module_instance: &Rc<Instance>, list: &Expr) -> Vec<Value> {
    // A state shows which list it is, and a script may name only the instances that exist.
    let has_state = cx.is_in_deployment(module_instance, |deployment| deployment.state.is_some());
    if has_state || cx.settings.writes_scripts || cx.eval.value(module_instance, list).as_unknown().is_none() {
        return Vec::new();
    }
    let mut lists = cx.eval.alternatives(module_instance, list).unwrap_or_default();
    let is_a_list = |list: &Value| {
        items_of(list).is_some_and(|items| !items.is_empty() || !list.marks.contains(Marks::BLANK)) && !list.is_secret()
    };
    if !lists.iter().all(is_a_list) {
        return Vec::new();
    }
    lists.sort_by_key(|list| std::cmp::Reverse(list.width()));
    lists
}

/// The keys of the first list, if those of each other are their start.
pub fn agreed_keys(
    cx: &Context<'_>,
    module_instance: &Rc<Instance>,
    keying: &Keying<'_>,
    lists: &[Value],
) -> Option<Vec<String>> {
    let keys_of = |list: &Value| Some(keying.keys(cx, module_instance, &items_of(list)?).ok()?.0);
    let longest = keys_of(lists.first()?)?;
    if lists.iter().all(|list| keys_of(list).is_some_and(|keys| longest.starts_with(&keys))) {
        Some(longest)
    } else {
        None
    }
}
