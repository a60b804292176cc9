//! Whether each member of a family is cured, and what its finding says.

use super::keys::{KeyPlan, list_name};
use super::positions::{
    AfterFix, RemovalCosts, Shift, ShiftCause, ShiftSearch, advice_on, has_numbered_items, shifting_arguments,
    spread_shifts,
};
use super::recognise::{CountedList, Family, FirstItems, ListReaders, Member, item_for_item_source};
use super::rewrite::BlockRewrite;
use crate::change::{Code, Finding};
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::is_off;
use crate::syntax::Expr;
use foldhash::HashSet;

/// One finding for each member. `plans` has one item for each list, and `rewrites` one for each member.
pub fn findings<'a>(
    cx: &Context<'a>,
    family: &Family<'a>,
    plans: &[KeyPlan<'a>],
    rewrites: &[BlockRewrite<'a>],
) -> Vec<Finding> {
    let in_step = lists_in_step(cx, family, plans, rewrites);
    let readers =
        ListReaders::new(cx.module, family.lists.iter().map(|list| list.collection).chain(in_step.iter().copied()))
            .with_blocks(family.members().map(|(_, member)| member.address()));
    let search = ShiftSearch::in_family(cx, &readers, family);
    let mut shifts: Vec<Vec<Shift>> = Vec::new();
    for ((list, member), rewrite) in family.members().zip(rewrites) {
        let mut own = rewrite.shifts.clone();
        if has_numbered_items(cx, &family.lists[list], &plans[list], member) {
            own.push(Shift { argument: "for_each".to_owned(), cause: ShiftCause::NumberedItems });
        }
        if serves_several_items(cx, &family.lists[list], member) {
            own.push(Shift { argument: "for_each".to_owned(), cause: ShiftCause::FirstItem });
        }
        add_new(&mut own, search.shifts_in(member.address(), &rewrite.judged));
        shifts.push(own);
    }
    spread_shifts(cx, family, &mut shifts);

    let after_fix = family.members().zip(rewrites).zip(&shifts).map(|(((_, member), rewrite), shifts)| {
        (member.address(), AfterFix { pinned: rewrite.pinned.clone(), shifts: shifts.clone() })
    });
    let costs = RemovalCosts::new(cx, family, &in_step, after_fix.collect());
    let mut findings = Vec::new();
    for (((list, member), shifts), rewrite) in family.members().zip(&mut shifts).zip(rewrites) {
        let mut finding = converted(member, &plans[list]);
        finding.follows.extend(rewrite.follows.iter().map(|block| (cx.id, block.clone())));
        finding.follows.extend(plans[list].traced.iter().flat_map(|traced| traced.follows.clone()));
        if FirstItems::of(family.lists[list].collection).is_some_and(|own| own.one_for_all(cx.module).is_some()) {
            finding.notes.push("while one instance serves all items, it has the key of the first".to_owned());
        }
        if let Some((cost, changed)) = costs.before_and_after(&family.lists[list], member, &plans[list]) {
            finding.removal_cost = Some(cost);
            // Evaluation also sees through module calls, which the search for reads does not.
            add_new(shifts, changed.into_iter().map(|argument| Shift { argument, cause: ShiftCause::WholeList }));
        }
        if in_step.len() > 1 {
            finding.lists_in_step = in_step.iter().map(|list| list_name(list)).collect();
        }
        findings.push(finding);
    }
    spread_shifts(cx, family, &mut shifts);
    for (finding, shifts) in findings.iter_mut().zip(&shifts).filter(|(_, shifts)| !shifts.is_empty()) {
        finding.code = Code::PositionRemains;
        finding.shifting = shifting_arguments(shifts);
        finding.next_step = Some(advice_on(shifts));
        // The one removal that was tried may happen to do no harm, and "none" would then read as a cure.
        if let Some(cost) = &mut finding.removal_cost {
            cost.after_fix.take_if(|after| after.count == 0);
        }
    }
    findings
}

/// Whether some deployment has one instance for all items, which would be replaced if the first item went.
fn serves_several_items<'a>(cx: &Context<'a>, counted: &CountedList<'a>, member: &Member<'a>) -> bool {
    let Some(first_items) = FirstItems::of(counted.collection) else { return false };
    let Some((is_shared, _)) = first_items.one_for_all(cx.module) else { return false };
    cx.module_instances().iter().filter(|own| !is_off(cx, own, &member.switches)).any(|module_instance| {
        cx.eval.value(module_instance, is_shared.condition).to_bool() == Ok(is_shared.on_when)
            && cx.eval.value(module_instance, first_items.list).width() > 1
    })
}

/// One cause for an argument is enough.
fn add_new(shifts: &mut Vec<Shift>, more: impl IntoIterator<Item = Shift>) {
    let known: HashSet<String> = shifts.iter().map(|shift| shift.argument.clone()).collect();
    shifts.extend(more.into_iter().filter(|shift| !known.contains(&shift.argument)));
}

/// The lists that have to be edited together. Of those that are made from each other, one stands for all.
fn lists_in_step<'a>(
    cx: &Context<'a>,
    family: &Family<'a>,
    plans: &[KeyPlan<'a>],
    rewrites: &[BlockRewrite<'a>],
) -> Vec<&'a Expr> {
    let counted = family.lists.iter().map(|list| list.collection);
    let key_lists = plans.iter().filter_map(|plan| plan.keying().list_in_step());
    let mut lists: Vec<&'a Expr> = Vec::new();
    for list in counted.chain(key_lists).chain(rewrites.iter().flat_map(|rewrite| rewrite.paired_lists.iter().copied()))
    {
        let source = item_for_item_source(cx.module, list);
        if !lists.iter().any(|known| cx.module.same(known, source)) {
            lists.push(source);
        }
    }
    lists
}

fn converted(member: &Member<'_>, plan: &KeyPlan<'_>) -> Finding {
    let what =
        if member.has_count() { "`count` becomes `for_each`, keyed by" } else { "its position keys give way to" };
    let message = format!("{what} {}", plan.describe_key());
    let mut finding = Finding::fixed(&member.block.subject, Code::Converted, message);
    finding.key_reason = Some(plan.choice.reason.clone());
    finding.deployments = plan.samples.iter().filter_map(|sample| sample.module_instance.deployment).collect();
    let mut seen = HashSet::default();
    let keys = plan.samples.iter().flat_map(|sample| sample.keys.iter().flatten());
    finding.keys = keys.filter(|key| seen.insert(*key)).cloned().collect();
    finding
}
