//! Whether one member really has the instances that its family's key plan says.

use super::count_check::check_count;
use super::distrust::ensure_trusted;
use super::key_plan::KeyPlan;
use super::state_check::check_against_state;
use crate::change::{Assumptions, Decided};
use crate::codemods::rekey::recognise::{Family, Member};
use crate::codemods::shared::Context;

pub fn check_member<'a>(
    cx: &Context<'a>,
    family: &Family<'a>,
    plan: &KeyPlan,
    member: &Member<'a>,
    assumptions: &mut Assumptions,
) -> Decided<()> {
    check_count(cx, plan, member, assumptions)?;
    for sample in &plan.samples {
        check_against_state(cx, family, plan, member, sample)?;
        ensure_trusted(cx, family, member.address(), &sample.module_instance)?;
    }
    Ok(())
}
