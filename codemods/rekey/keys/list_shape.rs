//! What the type of a family's list allows, over all deployments.

use crate::codemods::rekey::recognise::CountedList;
use crate::codemods::shared::Context;
use crate::eval::value::{Marks, Type, Value};
use crate::syntax::Expr;

#[derive(Clone, Copy)]
pub struct ListShape {
    pub is_map: bool,
    /// It is a list somewhere. Even a map may be, where its default is `[]`.
    pub may_be_list: bool,
    /// It is a set in every deployment.
    pub is_set: bool,
    /// It may have no positions until it is made a list.
    pub may_be_set: bool,
    pub all_strings: bool,
    /// Its items are all of one type, so no conversion to a list can change one.
    pub has_one_type: bool,
    /// It is a set whose items have unknown parts. A new environment can loop over it, but not list it.
    pub has_unknown_parts: bool,
}

impl ListShape {
    /// `values` are the family's list in each module instance.
    pub fn of<'a>(cx: &Context<'a>, counted: &CountedList<'a>, values: &[Value]) -> Self {
        let present = || values.iter().filter(|value| !value.is_null());
        let types: Vec<Type> = present().map(Value::ty).collect();
        let is_set = |ty: &Type| matches!(ty, Type::Set(_));
        // A state shows a set as a list.
        let may_be_set =
            |value: &Value| value.marks.contains(Marks::FROM_STATE) || matches!(value.ty(), Type::Set(_) | Type::Any);
        let holds_strings = |ty: &Type| *ty != Type::Any && ty.parts().iter().all(|part| **part == Type::String);
        let has_one_type = |ty: &Type| {
            let parts = ty.parts();
            *ty != Type::Any && parts.iter().all(|part| part.is_exact() && *part == parts[0])
        };
        Self {
            is_map: counted.is_walked_as_a_map || types.iter().any(Type::is_keyed),
            may_be_list: values.iter().any(|value| value.as_items().is_some()),
            is_set: !types.is_empty() && types.iter().all(is_set),
            may_be_set: present().any(may_be_set) && !is_indexed(cx, counted),
            all_strings: types.iter().all(holds_strings),
            has_one_type: types.iter().all(|ty| has_one_type(ty) || is_set(ty)),
            has_unknown_parts: present().any(|value| value.is_set() && !value.is_wholly_known()),
        }
    }
}

/// Whether some member indexes the list as it is, which a set would not allow.
pub fn is_indexed<'a>(cx: &Context<'a>, counted: &CountedList<'a>) -> bool {
    let mut positions = counted.members().iter().flat_map(|member| cx.uses.repetition_in(member.address()));
    positions.any(|place| {
        !place.in_try()
            && place.parent().and_then(Expr::as_index).is_some_and(|(list, _)| cx.module.same(list, counted.collection))
    })
}
