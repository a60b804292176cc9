//! Judging later plans against each deployment's first one.

use super::deployment::LiveDeployment;
use crate::driver::{Failure, Prover};
use crate::verify::{Ended, Interrupts, Plan, Verdict};
use anyhow::{Result, bail};

pub struct RealPlans<'a> {
    /// Each with the plan from before any change.
    pub deployments: Vec<(LiveDeployment<'a>, Plan)>,
    pub interrupts: &'a Interrupts,
}

impl Prover for RealPlans<'_> {
    fn judge(&self, number: usize) -> Result<Result<Verdict, Failure>> {
        let Some((deployment, first)) = self.deployments.get(number) else { bail!("no such deployment was planned") };
        let subject = format!("the plan of {}", deployment.name());
        let failure = |what: &str| Failure { what: format!("{subject} {what}"), addresses: Vec::new() };
        let verdict = match deployment.plan("with the change")? {
            Ok(made) => Verdict::of(&made.plan, Some(first)),
            Err(Ended { errors, .. }) => return Ok(Err(failure(&format!("fails: {}", first_error(&errors))))),
        };
        Ok(if verdict.passes() {
            Ok(verdict)
        } else if verdict.offenders.is_empty() {
            Err(failure("is incomplete"))
        } else {
            Err(Failure::of_changes(&subject, &verdict.offenders))
        })
    }

    fn ensure_plans_are_steady(&self) -> Result<()> {
        for (deployment, first) in &self.deployments {
            let verdict = Verdict::of(&deployment.plan_unchanged("once more as it stands")?.plan, Some(first));
            if !verdict.passes() {
                let failure =
                    Failure::of_changes(&format!("a second plan of {}", deployment.name()), &verdict.offenders);
                bail!(
                    "with no change at all, {} otherwise than the first, so nothing can be proved and nothing was changed; \
                     run again once it is steady, or use `tfcodemod fix` and read the plan",
                    failure.what
                );
            }
        }
        Ok(())
    }

    fn ensure_not_interrupted(&self) -> Result<()> {
        self.interrupts.ensure_none()
    }
}

/// The heading of the engine's first error. The lines below it may show values.
fn first_error(errors: &str) -> &str {
    errors.lines().find_map(|line| Some(line.split_once("Error: ")?.1.trim())).unwrap_or("the engine gave no reason")
}
