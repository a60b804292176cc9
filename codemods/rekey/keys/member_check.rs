//! Whether one member really has the instances that its family's key plan says.

use super::count_check::check_count;
use super::distrust::ensure_trusted;
use super::key_plan::KeyPlan;
use super::state_check::check_against_state;
use crate::change::{Assumptions, Decided};
use crate::codemods::rekey::recognise::{CountedList, Member};
use crate::codemods::shared::Context;

pub fn check_member<'a>(
    cx: &Context<'a>,
    counted: &CountedList<'a>,
    plan: &KeyPlan<'_>,
    member: &Member<'a>,
    assumptions: &mut Assumptions,
) -> Decided<()> {
    check_count(cx, plan, member, assumptions)?;
    for sample in &plan.samples {
        check_against_state(cx, counted, plan, member, sample)?;
        ensure_trusted(cx, counted.collection, member.address(), &sample.module_instance)?;
        if let Some(list) = plan.keying().list_in_step() {
            ensure_trusted(cx, list, member.address(), &sample.module_instance)?;
        }
    }
    Ok(())
}
