//! Applies estates, rewrites them, and has the engine judge the result.

use super::generator::{Deployment, Difference, Estate, PIPELINE_FILE, UnseenDeployment};
use super::require;
use super::sandbox::Sandbox;
use crate::support::{Project, Ran};
use serde_json::Value as Json;

/// What `fix` reported, and how each deployment that it was not shown fared.
pub struct Judged {
    pub report: Json,
    pub unseen: Vec<UnseenPlan>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UnseenPlan {
    MovesOnly,
    StoppedByTheGuard,
    /// By the script, or by the engine at a key that repeats.
    StoppedOtherwise,
}

/// An estate after `fix`, which always sees it alone and as a root.
pub struct Fixed {
    pub project: Project,
    pub report: Json,
}

impl Fixed {
    pub fn new(estate: &Estate, sandbox: &Sandbox) -> Result<Self, String> {
        let project = alone(estate);
        let mut command = project.command(&["fix", "-j1", "--format", "json"]);
        if estate.options.pins_positions {
            command.args(["--positions", "pin"]);
        }
        if estate.options.writes_scripts {
            command.args(["--moves-script", "scripts"]);
        }
        if estate.options.reads_state {
            command.arg("--state").arg(sandbox.project.root.join("terraform.tfstate"));
        }
        let ran = Ran::of(&mut command, b"");
        require(ran.succeeded(), || {
            let errors =
                serde_json::from_str(&ran.stdout).map_or(Json::Null, |mut report: Json| report["errors"].take());
            format!("fix exits with {:?}: {errors} {}", ran.status, ran.stderr)
        })?;
        Ok(Self { report: ran.json(), project })
    }

    fn changed_anything(&self) -> bool {
        !self.report["files"].as_array().unwrap().is_empty()
    }

    pub fn copy_to(&self, sandbox: &Sandbox, folder: &str) {
        for (name, bytes) in self.project.tree() {
            sandbox.project.write(&format!("{folder}{name}"), bytes);
        }
    }

    pub fn run_script(&self, sandbox: &Sandbox, deployment: &Deployment) -> Result<(), String> {
        let script = format!("scripts/{}.sh", deployment.name);
        if !self.project.has(&script) {
            return Ok(());
        }
        let ran = Ran::of(sandbox.command("sh").arg(&script), b"");
        require(ran.succeeded(), || format!("{script} fails: {}", ran.all()))
    }

    /// Judges the deployments that `fix` was not shown.
    fn judged(self, estate: &Estate) -> Result<Judged, String> {
        let mut plans = Vec::new();
        if self.changed_anything() {
            for unseen in &estate.unseen {
                let UnseenDeployment { difference, variables, overrides } = unseen;
                let plan = self.plan_unseen_with_any_script(estate, unseen);
                plans.push(plan.map_err(|failure| format!("with {difference:?} ({variables}{overrides}): {failure}"))?);
            }
        }
        Ok(Judged { unseen: plans, report: self.report })
    }

    /// The guard accepts the keys of any deployment that has a script, so one of the scripts must do no harm.
    fn plan_unseen_with_any_script(&self, estate: &Estate, unseen: &UnseenDeployment) -> Result<UnseenPlan, String> {
        let mut plan = self.plan_unseen(estate, unseen, &estate.deployments[0]);
        if estate.options.writes_scripts {
            for other in &estate.deployments[1..] {
                plan = plan.or_else(|_| self.plan_unseen(estate, unseen, other));
            }
        }
        plan
    }

    /// Its plan may fail, but must not succeed and change something.
    fn plan_unseen(
        &self,
        estate: &Estate,
        unseen: &UnseenDeployment,
        script_of: &Deployment,
    ) -> Result<UnseenPlan, String> {
        let mut sandbox = as_root(estate, &estate.deployments[0]);
        sandbox.project.write("unseen.tfvars", &unseen.variables);
        sandbox.project.write("unseen_override.tf", &unseen.overrides);
        sandbox.inputs.push("-var-file=unseen.tfvars".to_owned());
        if unseen.difference == Difference::OtherWorkspace {
            sandbox.workspace = "prod";
        }
        sandbox.deploy()?;
        self.copy_to(&sandbox, "");
        match self.run_script(&sandbox, script_of).and_then(|()| sandbox.changes()) {
            Ok(changes) if changes.is_empty() => Ok(UnseenPlan::MovesOnly),
            Ok(changes) => Err(format!("the plan succeeds, and holds more than moves: {changes:?}")),
            Err(errors) if errors.contains("moved_guard.tf") => Ok(UnseenPlan::StoppedByTheGuard),
            Err(_) => Ok(UnseenPlan::StoppedOtherwise),
        }
    }
}

fn alone(estate: &Estate) -> Project {
    let project = Project::new(&[]);
    estate.write_to(&project, "");
    project
}

fn as_root(estate: &Estate, deployment: &Deployment) -> Sandbox {
    let mut inputs = Vec::new();
    // The variable file of a single deployment is one that the engine loads by itself.
    if estate.deployments.len() > 1 {
        inputs.push(format!("-var-file={}", deployment.variable_file));
    }
    if !estate.pipeline_inputs.is_empty() {
        inputs.push(format!("-var-file={PIPELINE_FILE}"));
    }
    Sandbox { project: alone(estate), inputs, workspace: "default" }
}

pub fn deploy_as_root(estate: &Estate, deployment: &Deployment) -> Result<Sandbox, String> {
    let sandbox = as_root(estate, deployment);
    sandbox.deploy()?;
    Ok(sandbox)
}

/// Judges each deployment in a run of its own, with the estate as the root.
pub fn judge_alone(estate: &Estate) -> Result<Judged, String> {
    let sandboxes = estate.deployments.iter().map(|deployment| deploy_as_root(estate, deployment));
    let sandboxes = sandboxes.collect::<Result<Vec<_>, _>>()?;
    let fixed = Fixed::new(estate, &sandboxes[0])?;
    if !fixed.changed_anything() {
        return fixed.judged(estate);
    }
    for (sandbox, deployment) in sandboxes.iter().zip(&estate.deployments) {
        fixed.copy_to(sandbox, "");
        if let Err(failure) = fixed.run_script(sandbox, deployment).and_then(|()| sandbox.check_plans()) {
            let pending = deploy_as_root(estate, deployment)?.changes()?;
            require(pending.is_empty(), || format!("GENERATOR FAULT: the plan is not empty before fix: {pending:?}"))?;
            return Err(format!("{}: {failure}", deployment.name));
        }
    }
    fixed.judged(estate)
}

/// Judges many estates in one run of the engine, as modules of a root that only the engine sees.
/// None of them may need a state of its own.
pub fn judge_together(estates: &[&Estate]) -> Result<Vec<Result<Judged, String>>, String> {
    let sandbox = Sandbox { project: Project::new(&[]), inputs: Vec::new(), workspace: "default" };
    for estate in estates {
        estate.write_to(&sandbox.project, &estate.folder());
    }
    sandbox.project.write("batch.tf", estates.iter().map(|estate| calls_of(estate)).collect::<String>());
    sandbox.deploy()?;
    let fixed = estates.iter().map(|estate| Fixed::new(estate, &sandbox)).collect::<Result<Vec<_>, _>>()?;
    for (fixed, estate) in fixed.iter().zip(estates) {
        fixed.copy_to(&sandbox, &estate.folder());
    }
    sandbox.check_plans()?;
    Ok(fixed.into_iter().zip(estates).map(|(fixed, estate)| fixed.judged(estate)).collect())
}

/// Calls the estate once for each deployment. Its outputs are passed on, since the engine plans only a root's outputs,
/// and checks only those for undeclared secrets.
fn calls_of(estate: &Estate) -> String {
    let mut text = String::new();
    for deployment in &estate.deployments {
        let call = format!("seed{}_{}", estate.seed, deployment.name);
        let inputs = deployment.assignments() + &estate.pipeline_inputs;
        text += &format!("module \"{call}\" {{\nsource = \"./{}\"\n{inputs}}}\n", estate.folder());
        for output in &estate.outputs {
            let (name, flag) = (&output.name, output.is_sensitive);
            text += &format!("output \"{call}_{name}\" {{\nvalue = module.{call}.{name}\nsensitive = {flag}\n}}\n");
        }
    }
    text
}
