//! Finding the changes that real plans accept. A change is left out only after a plan has failed because of it.

use super::planning::Planning;
use super::trial::{Attempt, Failure, Prover, Tried};
use crate::base::address::BlockAddr;
use crate::base::paths::relative;
use crate::change::{Change, Code, Refusal, SubjectId};
use crate::load::Migration;
use crate::model::state::parse_address;
use crate::model::workspace::{DeploymentId, ModuleId};
use crate::planner::Group;
use crate::report::{Proof, ProvenDeployment};
use crate::verify::Verdict;
use anyhow::{Result, bail};
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

/// A change, in a form that holds when its group is planned again.
struct Candidate {
    subjects: Vec<SubjectId>,
    blocks: Vec<BlockAddr>,
}

struct Search<'a> {
    planning: &'a Planning<'a>,
    migration: &'a Migration,
    prover: &'a dyn Prover,
    groups: Vec<Vec<ModuleId>>,
    at_fault: HashMap<SubjectId, Refusal>,
    /// By the path and the text of each new file, so that nothing is planned twice.
    tried: HashMap<Vec<(PathBuf, String)>, Rc<Tried>>,
}

/// Returns the changes that are proven, with a refusal for each other one.
pub(super) fn prove(
    planning: &Planning<'_>,
    groups: Vec<Group>,
    migration: &Migration,
    prover: &dyn Prover,
) -> Result<(Attempt, Proof)> {
    let candidates: Vec<Candidate> =
        groups.iter().flat_map(|group| &group.outcome.changes).map(Candidate::of).collect();
    let groups = groups.into_iter().map(|group| group.modules).collect();
    let mut search =
        Search { planning, migration, prover, groups, at_fault: HashMap::default(), tried: HashMap::default() };
    if search.try_without(&[])?.1.is_err() {
        prover.ensure_plans_are_steady()?;
        search.find_faults(&Vec::from_iter(&candidates), &[])?;
    }
    let (attempt, tried) = search.try_without(&[])?;
    prover.ensure_not_interrupted()?;
    match &*tried {
        Ok(verdicts) => {
            let proof = search.proof(&attempt, verdicts);
            Ok((attempt, proof))
        }
        Err(failure) => bail!(
            "{}, and no single change is at fault, so nothing was changed; take a few blocks at a time with `--target`",
            failure.what
        ),
    }
}

impl Candidate {
    fn of(change: &Change) -> Self {
        let subjects = || change.findings.iter().map(|finding| &finding.subject);
        let declarations = subjects().flat_map(|subject| [&subject.declaration].into_iter().chain(&subject.written_in));
        Self {
            subjects: subjects().map(|subject| subject.id()).collect(),
            blocks: declarations.filter_map(|declaration| declaration.name()?.as_block().cloned()).collect(),
        }
    }

    fn is_named_by(&self, failure: &Failure) -> bool {
        let mut addresses = failure.addresses.iter().filter_map(|text| parse_address(text));
        addresses.any(|address| address.blocks().any(|block| self.blocks.contains(block)))
    }
}

impl Search<'_> {
    /// Adds the `open` changes to those that are proven, and notes which cannot be added. `waiting` come later.
    fn find_faults(&mut self, open: &[&Candidate], waiting: &[&Candidate]) -> Result<()> {
        let (_, tried) = self.try_without(waiting)?;
        let Err(failure) = &*tried else { return Ok(()) };
        if open.len() <= 1 {
            let next = "make the change with `tfcodemod fix --target`, read the plan, and mend the code by hand";
            let refusal = Refusal::new(Code::NotProven, format!("with this change, {}", failure.what), next);
            self.at_fault.extend(subjects_of(open).map(|subject| (subject, refusal.clone())));
            return Ok(());
        }
        // The blocks that the plan names are most likely at fault, so all the others are tried at once.
        let (mut second, mut first): (Vec<_>, Vec<_>) = open.iter().partition(|change| change.is_named_by(failure));
        if first.is_empty() || second.is_empty() {
            first = open.to_vec();
            second = first.split_off(open.len() / 2);
        }
        self.find_faults(&first, &[&second, waiting].concat())?;
        self.find_faults(&second, waiting)
    }

    /// Tries all changes but these and those at fault. The rest are planned again, since they may rest on them.
    fn try_without(&mut self, waiting: &[&Candidate]) -> Result<(Attempt, Rc<Tried>)> {
        let mut refused = self.at_fault.clone();
        let not_yet = Refusal::new(Code::NotProven, "it was not tried", "run again");
        refused.extend(subjects_of(waiting).map(|subject| (subject, not_yet.clone())));
        let attempt = self.planning.attempt_without(&self.groups, &refused);
        let texts: Vec<_> = attempt.files().map(|file| (file.path.clone(), file.new.clone())).collect();
        if let Some(known) = self.tried.get(&texts) {
            return Ok((attempt, Rc::clone(known)));
        }
        let (places, deployments) = (&self.planning.places, self.migration.plans.len());
        let tried = Rc::new(if texts.is_empty() {
            Ok(Vec::new())
        } else {
            attempt.try_out(places.workspace, self.prover, deployments, places.cwd)?
        });
        self.tried.insert(texts, Rc::clone(&tried));
        Ok((attempt, tried))
    }

    /// There are no verdicts if nothing changes.
    fn proof(&self, attempt: &Attempt, verdicts: &[Verdict]) -> Proof {
        let (workspace, cwd) = (self.planning.places.workspace, self.planning.places.cwd);
        let changes = attempt.groups.iter().flat_map(|group| &group.outcome.changes);
        let edited = changes.flat_map(|change| &change.edits).flat_map(|edit| workspace.holders(edit.span.file));
        let edited: BTreeSet<ModuleId> = edited.copied().collect();
        let planned_root = workspace.at(&self.migration.scope.root);
        let roots = edited.iter().flat_map(|id| workspace.ancestors(*id)).chain(edited.clone()).chain(planned_root);
        let reached: BTreeSet<DeploymentId> = roots.flat_map(|id| workspace.deployments_of(id)).copied().collect();

        let mut proof = Proof { deployments: Vec::new(), not_planned: Vec::new() };
        for deployment in reached.into_iter().map(|id| workspace.deployment(id)) {
            let (root, name) = (relative(&workspace.module(deployment.root).dir, cwd), deployment.name.clone());
            if let Some(verdict) = deployment.plan.and_then(|number| verdicts.get(number)) {
                let pending = verdict.excused.iter().map(ToString::to_string).collect();
                let is_state_empty = deployment.state.as_ref().is_none_or(|state| state.holds_no_resource());
                let moves = verdict.moves.len();
                proof.deployments.push(ProvenDeployment { root, name, moves, pending, is_state_empty });
            } else if !verdicts.is_empty() && !deployment.is_stand_in() {
                proof.not_planned.push((root, name));
            }
        }
        proof
    }
}

fn subjects_of<'c>(candidates: &'c [&Candidate]) -> impl Iterator<Item = SubjectId> + 'c {
    candidates.iter().flat_map(|candidate| candidate.subjects.iter().copied())
}
