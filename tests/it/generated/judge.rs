//! Applies estates, rewrites them, and has the engine judge the result.

use super::generator::{Deployment, Estate, UnseenDeployment};
use super::require;
use crate::support::{Project, Ran, engine_name, isolated};
use serde_json::Value as Json;
use std::process::Command;

/// A private copy of the code, with one state.
struct Site {
    project: Project,
    inputs: Vec<String>,
}

impl Site {
    fn command(&self, program: &str) -> Command {
        let mut command = isolated(program, &self.project.root);
        // The engine's runs are short, and would spend much of their time collecting garbage.
        command.env("TERRAFORM", engine_name()).env("GOGC", "400");
        command
    }

    /// The messages of a `plan` or `apply`, or its errors.
    fn call(&self, args: &[&str]) -> Result<Vec<Json>, String> {
        let ran =
            Ran::of(self.command(&engine_name()).args(args).args(["-json", "-input=false"]).args(&self.inputs), b"");
        let messages: Vec<Json> = ran.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        require(ran.succeeded(), || {
            let errors =
                messages.iter().filter(|message| message["@level"] == "error").map(|error| &error["diagnostic"]);
            let line = |error: &Json| {
                let place = &error["range"];
                format!(
                    "\n  {}:{}: {} {}",
                    place["filename"], place["start"]["line"], error["summary"], error["detail"]
                )
            };
            errors.take(3).map(line).collect::<String>() + &ran.stderr
        })?;
        Ok(messages)
    }

    fn deploy(&self) -> Result<(), String> {
        let rejected = |errors: String| format!("GENERATOR FAULT: the engine rejects the tree before fix: {errors}");
        if self.project.has("modules") || self.project.has("batch.tf") {
            let ran = Ran::of(self.command(&engine_name()).args(["get", "-no-color"]), b"");
            require(ran.succeeded(), || rejected(ran.all()))?;
        }
        self.call(&["apply", "-auto-approve"]).map(drop).map_err(rejected)
    }

    /// All that the next plan holds besides moves.
    fn changes(&self) -> Result<Vec<String>, String> {
        let messages = self.call(&["plan"]).map_err(|errors| format!("the plan fails: {errors}"))?;
        require(messages.iter().any(|message| message["type"] == "change_summary"), || "no plan was made".to_owned())?;
        let of_type = |kind: &'static str| messages.iter().filter(move |message| message["type"] == kind);
        let resources = of_type("planned_change")
            .map(|message| (message["change"]["resource"]["addr"].as_str().unwrap(), &message["change"]));
        let outputs = of_type("outputs")
            .flat_map(|message| message["outputs"].as_object().unwrap())
            .map(|(name, change)| (name.as_str(), change));
        let actions = resources.chain(outputs).map(|(name, change)| (name, change["action"].as_str().unwrap()));
        let changes = actions.filter(|(_, action)| !["move", "noop"].contains(action));
        Ok(changes.map(|(name, action)| format!("{action} {name}")).collect())
    }

    fn check_promise(&self) -> Result<(), String> {
        let changes = self.changes()?;
        require(changes.is_empty(), || format!("the plan holds more than moves: {changes:?}"))?;
        let fresh = self.call(&["plan", "-state=fresh.tfstate"]);
        fresh.map(drop).map_err(|errors| format!("a new environment does not plan: {errors}"))
    }
}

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
struct Fixed {
    project: Project,
    report: Json,
}

impl Fixed {
    fn new(estate: &Estate, site: &Site) -> Result<Self, String> {
        let project = alone(estate);
        let mut command = project.command(&["fix", "-j1", "--format", "json"]);
        if estate.options.pins_positions {
            command.args(["--positions", "pin"]);
        }
        if estate.options.writes_scripts {
            command.args(["--moves-script", "scripts"]);
        }
        if estate.options.reads_state {
            command.arg("--state").arg(site.project.root.join("terraform.tfstate"));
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

    fn copy_to(&self, site: &Site, folder: &str) {
        self.project.tree().iter().for_each(|(name, bytes)| site.project.write(&format!("{folder}{name}"), bytes));
    }

    fn run_script(&self, site: &Site, deployment: &Deployment) -> Result<(), String> {
        let script = format!("scripts/{}.sh", deployment.name);
        if !self.project.has(&script) {
            return Ok(());
        }
        let ran = Ran::of(site.command("sh").arg(&script), b"");
        require(ran.succeeded(), || format!("{script} fails: {}", ran.all()))
    }

    /// Goes on with the deployments that `fix` was not shown.
    fn judged(self, estate: &Estate) -> Result<Judged, String> {
        let unseen = if self.changed_anything() { &estate.unseen[..] } else { &[] };
        let judge = |unseen: &UnseenDeployment| {
            let failed =
                |failure| format!("with {:?} ({}{}): {failure}", unseen.difference, unseen.variables, unseen.overrides);
            // The guard lets it pass with the keys of any deployment that has a script, and it then runs that one's script.
            let scripted = if estate.options.writes_scripts { &estate.deployments[1..] } else { &[] };
            let first = self.plan_unseen(estate, unseen, &estate.deployments[0]);
            let plan =
                scripted.iter().fold(first, |plan, other| plan.or_else(|_| self.plan_unseen(estate, unseen, other)));
            plan.map_err(failed)
        };
        Ok(Judged { unseen: unseen.iter().map(judge).collect::<Result<_, _>>()?, report: self.report })
    }

    /// Its plan may fail, but must not succeed and change something.
    fn plan_unseen(
        &self,
        estate: &Estate,
        unseen: &UnseenDeployment,
        script_of: &Deployment,
    ) -> Result<UnseenPlan, String> {
        let mut site = as_root(estate, &estate.deployments[0]);
        site.project.write("unseen.tfvars", &unseen.variables);
        site.project.write("unseen_override.tf", &unseen.overrides);
        site.inputs.push("-var-file=unseen.tfvars".to_owned());
        site.deploy()?;
        self.copy_to(&site, "");
        match self.run_script(&site, script_of).and_then(|()| site.changes()) {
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

fn as_root(estate: &Estate, deployment: &Deployment) -> Site {
    let named_file = (estate.deployments.len() > 1).then(|| format!("-var-file={}", deployment.variable_file));
    Site { project: alone(estate), inputs: Vec::from_iter(named_file) }
}

fn deploy_as_root(estate: &Estate, deployment: &Deployment) -> Result<Site, String> {
    let site = as_root(estate, deployment);
    site.deploy().map(|()| site)
}

/// Judges each deployment as the root that it is.
pub fn judge_alone(estate: &Estate) -> Result<Judged, String> {
    let sites = estate.deployments.iter().map(|deployment| deploy_as_root(estate, deployment));
    let sites = sites.collect::<Result<Vec<_>, _>>()?;
    let fixed = Fixed::new(estate, &sites[0])?;
    for (site, deployment) in sites.iter().zip(&estate.deployments).filter(|_| fixed.changed_anything()) {
        fixed.copy_to(site, "");
        if let Err(failure) = fixed.run_script(site, deployment).and_then(|()| site.check_promise()) {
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
    let site = Site { project: Project::new(&[]), inputs: Vec::new() };
    estates.iter().for_each(|estate| estate.write_to(&site.project, &estate.folder()));
    site.project.write("batch.tf", estates.iter().map(|estate| calls_of(estate)).collect::<String>());
    site.deploy()?;
    let fixed = estates.iter().map(|estate| Fixed::new(estate, &site)).collect::<Result<Vec<_>, _>>()?;
    fixed.iter().zip(estates).for_each(|(fixed, estate)| fixed.copy_to(&site, &estate.folder()));
    site.check_promise()?;
    Ok(fixed.into_iter().zip(estates).map(|(fixed, estate)| fixed.judged(estate)).collect())
}

/// Each output is repeated, since only a root's are planned and checked for undeclared secrets.
fn calls_of(estate: &Estate) -> String {
    let mut text = String::new();
    for deployment in &estate.deployments {
        let call = format!("seed{}_{}", estate.seed, deployment.name);
        text += &format!("module \"{call}\" {{\nsource = \"./{}\"\n{}}}\n", estate.folder(), deployment.assignments());
        for output in &estate.outputs {
            let (name, flag) = (&output.name, output.is_sensitive);
            text += &format!("output \"{call}_{name}\" {{\nvalue = module.{call}.{name}\nsensitive = {flag}\n}}\n");
        }
    }
    text
}
