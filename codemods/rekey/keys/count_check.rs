//! Counts such as `max(…)`, which are a list's length only for some inputs.

use super::key_plan::KeyPlan;
use crate::base::limits::Fuel;
use crate::change::{Assumptions, Code, Decided, Refusal};
use crate::codemods::rekey::recognise::{AssumedCount, CountEvidence, FirstItems, Member};
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::is_off;
use crate::codemods::shared::unknown::{refusal_for, skip_or_refuse};
use crate::eval::value::Cause;
use crate::model::module::Name;
use crate::model::workspace::ModuleId;
use crate::syntax::{Expr, ExprKind, Operator};

/// Refuses unless the member's count is the list's length in every deployment. That it stays so is an assumption.
pub fn check_count(
    cx: &Context<'_>,
    plan: &KeyPlan<'_>,
    member: &Member<'_>,
    assumptions: &mut Assumptions,
) -> Decided<()> {
    let Some(AssumedCount { count, list, evidence }) = member.iteration.assumed_count else { return Ok(()) };
    if let Some(first_items) = FirstItems::of(list) {
        let list = describe_list(cx, first_items.list);
        let why = format!("the count is within the length of {list} only for today's inputs");
        let refusal = Refusal::new(Code::CountAssumed, why, "pass `--unsafe` if it always will be");
        assumptions.add(refusal, format!("the count never exceeds the length of {list}"));
        return Ok(());
    }
    let (list, is_passed) = (describe_list(cx, list), evidence == CountEvidence::PassedBeside);
    let mismatch = |why: String| {
        Refusal::new(
            Code::CountNotALength,
            why,
            "build one list with an item for each instance, count that, and run again",
        )
    };
    let mut is_shown = count.call("max").or(count.call("min")).is_some() || is_passed;
    for sample in &plan.samples {
        let (module_instance, Some(items)) = (&sample.module_instance, sample.items()) else { continue };
        let actual = cx.eval.value(module_instance, count);
        // A caller that is switched off would get more instances than it asks for once it is on.
        let asks_for_fewer = is_passed && actual.to_index().is_ok_and(|number| (1..items.len()).contains(&number));
        if is_off(cx, module_instance, &member.switches) && !asks_for_fewer {
            continue;
        }
        match (actual.to_index(), actual.cause()) {
            (Ok(number), _) if number == items.len() => is_shown |= number > 0,
            // That an empty default stays empty is just what is being assumed.
            (_, Some(Cause::EmptyDefault(_) | Cause::ZeroCountDefault(_))) if !is_passed => {}
            (_, Some(_)) if sample.is_from_state && count.call("max").is_some() => {}
            (_, Some(cause)) => {
                let refusal = refusal_for(cx, module_instance, "the count depends", cause);
                skip_or_refuse(cx, module_instance, refusal, assumptions)?;
            }
            (_, None) => {
                let deployment = cx.describe(module_instance);
                return Err(mismatch(format!("the count is not the length of {list} in {deployment}")));
            }
        }
    }
    if !is_shown {
        return Err(mismatch(format!("nothing shows that the count is the length of {list}")));
    }
    // A block without moves has no guard either.
    if is_passed && member.address().needs_moves() && is_only_a_length(cx, cx.id, count, &Fuel::new()) {
        return Ok(());
    }
    let why = format!("the count equals the length of {list} only for today's inputs");
    let refusal = Refusal::new(Code::CountAssumed, why, "pass `--unsafe` if it always will");
    assumptions.add(refusal, format!("the count always equals the length of {list}"));
    Ok(())
}

/// Whether no caller computes the number with a condition, which would be lost with it.
fn is_only_a_length(cx: &Context<'_>, id: ModuleId, count: &Expr, fuel: &Fuel) -> bool {
    let count = cx.workspace.module(id).resolve(count);
    if !fuel.take_step() {
        return false;
    }
    if let ExprKind::Binary(left, Operator::Plus, right) = &count.kind {
        return is_only_a_length(cx, id, left, fuel) && is_only_a_length(cx, id, right, fuel);
    }
    let mut steps = std::iter::successors(Some(count), |step| Some(step.member()?.0));
    let Some(Name::Variable(name)) = steps.find_map(Name::of) else {
        return count.argument_of("length").is_some()
            || !count.any(&|node| {
                matches!(node.kind, ExprKind::Conditional { .. } | ExprKind::Binary(..) | ExprKind::Call { .. })
            });
    };
    cx.workspace.callers(id).iter().all(|call| {
        let argument = cx.workspace.module(call.caller).block(&call.block).and_then(|decl| decl.value(&name));
        argument.is_none_or(|argument| is_only_a_length(cx, call.caller, argument, fuel))
    })
}

/// The list's source text on one line, for a message. Literals stay out, since they may be secrets.
fn describe_list(cx: &Context<'_>, list: &Expr) -> String {
    let text = cx.text(list.span).split_whitespace().collect::<Vec<_>>().join(" ");
    if text.len() > 70 || text.contains(['"', '<']) || text.contains("sensitive") {
        "the list".to_owned()
    } else {
        format!("`{text}`")
    }
}
