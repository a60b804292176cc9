//! The engine test of a case: apply, rewrite, and require that the next plan holds moves only.

use crate::case::{Case, DeploymentSpec, Drill, LaterEdit};
use crate::deployment::Deployment;
use crate::rewrite::Rewrite;
use crate::support::{Plan, Project, Ran, engine_is, engine_name, isolated};
use crate::{instance_keys, states};
use libtest_mimic::Completion;
use std::collections::BTreeSet;

pub fn judge(case: &Case) -> Completion {
    if let Some(needs) = &case.needs
        && !engine_is(needs)
    {
        return Completion::ignored_with(format!("needs {needs}"));
    }
    let applied = case.applied();
    let old: Vec<Deployment> = case.deployments.iter().map(|spec| deploy(case, &applied, spec)).collect();

    let project = case.before();
    let untidy_before = untidy_files(case, &project);
    let args = states::expand_args(case, &project, |export| states::live(case, export, &old));
    Rewrite::run(case, &project, &args).check(case);
    assert!(untidy_files(case, &project).is_subset(&untidy_before), "fmt would now rewrite a file");

    // After a refusal by `moves` the state still has its old keys, so no plan could be free of changes.
    if case.refusal.is_none() {
        check_plans(case, &project, &old);
    }
    Completion::Completed
}

fn deploy(case: &Case, applied: &Project, spec: &DeploymentSpec) -> Deployment {
    let deployment = Deployment::new(applied, spec);
    if !case.never_planned {
        for target in &case.apply_first {
            deployment.root.create_only(target);
        }
        deployment.root.apply();
    }
    deployment
}

fn check_plans(case: &Case, rewritten: &Project, old: &[Deployment]) {
    let mut migrated = Vec::new();
    let mut plans = Vec::new();
    for (spec, old) in case.deployments.iter().zip(old) {
        let new = migrate(case, rewritten, spec, old);
        if spec.is_stopped {
            new.root.assert_stopped_by_guard();
            continue;
        }
        let plan = new.root.plan();
        plan.assert_no_changes();
        plans.push(plan);
        migrated.push(new);
        // A new environment has no state, and must still plan.
        Deployment::new(rewritten, spec).root.plan();
    }
    instance_keys::check_converted(case, &plans);
    if !case.kept.is_empty() {
        let old_plans: Vec<Plan> = old.iter().map(|deployment| deployment.root.plan()).collect();
        instance_keys::check_kept(case, &old_plans, &plans);
    }
    if case.drill.is_some() || !case.edits.is_empty() {
        finish_the_migration(&migrated[0]);
    }
    for edit in &case.edits {
        run_edit(edit, &migrated[0]);
    }
    if let Some(drill) = &case.drill {
        run_drill(drill, &migrated[0]);
    }
}

/// Deploys the rewritten configuration over the old state.
fn migrate(case: &Case, rewritten: &Project, spec: &DeploymentSpec, old: &Deployment) -> Deployment {
    let new = Deployment::new(rewritten, spec);
    if case.never_planned {
        new.root.apply();
    } else {
        std::fs::copy(&old.state, &new.state).unwrap();
    }
    if let Some(name) = &spec.script {
        new.run_script(name);
    }
    new
}

fn finish_the_migration(deployment: &Deployment) {
    deployment.root.apply();
    for name in deployment.copy.tree().keys() {
        if name.ends_with("moved_guard.tf") {
            deployment.copy.remove(name);
        }
    }
}

/// The file is as it was afterwards.
fn run_edit(edit: &LaterEdit, deployment: &Deployment) {
    let old = deployment.copy.read(&edit.file);
    deployment.copy.replace(&edit.file, &edit.from, &edit.to);
    let mut changes = deployment.root.plan().changes();
    changes.retain(|line| !line.contains(" output."));
    let actions: Vec<&str> = changes.iter().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(actions, edit.plans, "{changes:?}");
    deployment.copy.write(&edit.file, old);
}

/// Removing an item must destroy its own instances and touch no others.
fn run_drill(drill: &Drill, deployment: &Deployment) {
    for item in &drill.remove {
        deployment.copy.replace(&drill.file, item, "");
    }
    let mut changes = deployment.root.plan().changes();
    changes.retain(|line| !line.contains(" output."));
    assert!(changes.iter().all(|line| line.starts_with("delete ")), "more than destroys: {changes:?}");
    assert_eq!(changes.len(), drill.destroys, "{changes:?}");
}

/// The files that `fmt` would rewrite.
fn untidy_files(case: &Case, project: &Project) -> BTreeSet<String> {
    let ran = Ran::of(isolated(&engine_name(), &project.root).args(["fmt", "-check", "-recursive"]), b"");
    // `fmt` exits with 3 if it lists files. It may fail only on a case that is broken on purpose.
    assert!(matches!(ran.status, Some(0 | 3)) || case.exit != 0, "fmt fails:\n{}", ran.all());
    ran.stdout.lines().map(str::to_owned).collect()
}
