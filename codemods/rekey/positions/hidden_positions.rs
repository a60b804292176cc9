//! The positions that lie in a list's items or keys, where no `count.index` shows them.

use crate::codemods::rekey::keys::{KeyPlan, ListInUse};
use crate::codemods::rekey::recognise::{
    CountedList, Member, Numbering, Relation, holds_variable, numbered_parts, relation,
};
use crate::codemods::shared::Context;
use crate::syntax::Expr;

/// Whether a position is hidden in the key, or in what the block reads of its item.
pub fn has_numbered_items<'a>(
    cx: &Context<'a>,
    counted: &CountedList<'a>,
    plan: &KeyPlan<'a>,
    member: &Member<'a>,
) -> bool {
    let is_numbered_by_its_loop = match member.iteration.numbering {
        Numbering::Custom(_, body) => body.key_var.as_deref().is_some_and(|position| {
            holds_variable(&body.value, position)
                || body.filter.as_ref().is_some_and(|filter| filter.mentions(position))
        }),
        _ => false,
    };
    let stays_behind =
        |list: &Expr| matches!(relation(cx, counted.collection, &member.switches, list, false), Relation::Fixed);
    let numbered = numbered_parts(cx, counted.collection);
    let reads_a_numbered_part = || {
        let mut alone = CountedList::over(counted.collection);
        alone.add(member.clone());
        let reads = ListInUse::counted(cx, &alone, plan.shape).reads;
        let first_steps = reads.iter().map(|read| read.field.first().map(String::as_str));
        numbered.contains(&None) || first_steps.into_iter().any(|step| step.is_none() || numbered.contains(&step))
    };
    is_numbered_by_its_loop
        || plan.keying().other_lists().into_iter().any(stays_behind)
        || (!numbered.is_empty() && reads_a_numbered_part())
}
