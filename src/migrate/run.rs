//! The steps of `migrate`, in order.

use super::deployment::LiveDeployment;
use super::listener::Listener;
use super::lock_file::LockFile;
use super::prover::RealPlans;
use crate::driver::{Driver, Results};
use crate::files::{FileSystem, RealDisk};
use crate::load::{
    Environment, Migration, PlanResult, Progress, Request, Scope, TrackedFiles, UNIT_FILE, VariableArgument, describe,
    variable_arguments,
};
use crate::model::state::State;
use crate::verify::{Engine, Flags, Interrupts, MadePlan, PrivateFolder};
use crate::write::recover;
use anyhow::{Result, anyhow, bail};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const TERRAGRUNT: &str = "terragrunt";

pub struct Migrate<'a> {
    /// The root, or a Terragrunt unit.
    pub folder: &'a Path,
    pub engine: Option<&'a Path>,
    pub plan_arguments: &'a [OsString],
    /// Absolute, and without links.
    pub cwd: &'a Path,
    pub progress: &'a dyn Progress,
    pub listener: &'a dyn Listener,
}

impl Migrate<'_> {
    /// `choices` says how to convert and whether to write. Its paths and inputs are set here.
    pub fn run(&self, choices: Request) -> Result<Results> {
        self.check_plan_arguments()?;
        let folder = match RealDisk.canonicalize(&self.cwd.join(self.folder)) {
            Ok(folder) if folder.is_dir() => folder,
            _ => bail!("`{}` is not a folder", self.folder.display()),
        };
        let is_unit = match self.engine.and_then(Path::file_name) {
            Some(name) => name.to_string_lossy().contains(TERRAGRUNT),
            None => folder.join(UNIT_FILE).is_file(),
        };
        let scope = self.find_scope(&folder, is_unit)?;

        let interrupts = Interrupts::watch()?;
        let program = if is_unit { self.engine.or(Some(Path::new(TERRAGRUNT))) } else { self.engine };
        let mut engine = Engine::new(program, &folder, &interrupts)?;
        engine.captures_errors = true;
        let current = LiveDeployment::current(engine, self.listener, self.plan_arguments, is_unit);
        let private = PrivateFolder::create()?;
        let (mut deployments, mut lock_file) = (Vec::new(), None);
        for (number, declared) in scope.declared.iter().enumerate() {
            let lock_file = lock_file.get_or_insert_with(|| LockFile::of(&folder));
            deployments.push(current.initialise(declared, &private.path().join(number.to_string()), lock_file)?);
        }
        if deployments.is_empty() {
            deployments.push(current);
        }

        let (mut plans, mut prover) = (Vec::new(), RealPlans { deployments: Vec::new(), interrupts: &interrupts });
        for deployment in deployments {
            let MadePlan { plan, json } = deployment.plan_unchanged("as it stands")?;
            let mut state = State::parse(&json).map_err(|why| anyhow!("the plan of {}: {why}", deployment.name()))?;
            if choices.script_dir.is_some() {
                state.lineage = deployment.lineage()?;
            }
            let (declared_as, workspace) = (deployment.declared_as.clone(), deployment.workspace()?);
            plans.push(PlanResult { declared_as, workspace, state: Arc::new(state) });
            prover.deployments.push((deployment, plan));
        }
        self.convert(choices, scope, plans, &prover)
    }

    fn check_plan_arguments(&self) -> Result<()> {
        let flags = Flags::read(self.plan_arguments);
        if let Some(name) = ["out", "json"].into_iter().find(|name| flags.has_argument(name)) {
            bail!("leave out `-{name}`; `migrate` keeps its own plan file, and reads it as JSON");
        }
        match flags.gap() {
            Some(gap) => bail!("{}, and run again", gap.advice()),
            None => Ok(()),
        }
    }

    /// The first plan must see the user's own files, so whatever a killed run has left is undone here.
    fn find_scope(&self, folder: &Path, is_unit: bool) -> Result<Scope> {
        let find = || Scope::find(&TrackedFiles::over(&RealDisk, self.cwd), folder, is_unit);
        let scope = find()?;
        if scope.interrupted.is_empty() {
            return Ok(scope);
        }
        recover(&scope.interrupted).map_err(|problem| anyhow!(describe(&problem, self.cwd)))?;
        self.listener.warn("an earlier run was killed here; its unfinished change is undone");
        find()
    }

    fn convert(
        &self,
        choices: Request,
        scope: Scope,
        plans: Vec<PlanResult>,
        prover: &RealPlans<'_>,
    ) -> Result<Results> {
        // The deployments are of one root, so they have the same providers and modules.
        let first = prover.deployments.first().map(|(deployment, _)| deployment);
        let schemas = Arc::new(first.map(LiveDeployment::schemas).transpose()?.unwrap_or_default());
        let data_dir = first.and_then(|deployment| deployment.data_dir.clone());
        let environment = std::env::vars_os().chain(data_dir.map(|dir| ("TF_DATA_DIR".into(), dir.into())));
        let request = Request {
            paths: [&scope.top].into_iter().chain(&scope.modules).cloned().collect::<Vec<PathBuf>>(),
            variables: if scope.declared.is_empty() && scope.unit.is_none() {
                self.variables(&scope.root)
            } else {
                Vec::new()
            },
            migration: Some(Migration { scope, plans, schemas }),
            ..choices
        };
        let driver = Driver {
            request: &request,
            fs: &RealDisk,
            cwd: self.cwd,
            environment: &Environment::new(environment),
            progress: self.progress,
            reviewer: None,
            prover: Some(prover),
        };
        driver.run(&mut std::io::empty())
    }

    /// The plan has their values. They are needed to tell which of the root's deployments it is of.
    fn variables(&self, root: &Path) -> Vec<VariableArgument> {
        let words: Vec<String> = self.plan_arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let from_the_root = |argument| match argument {
            VariableArgument::File(path) => VariableArgument::File(root.join(path)),
            value @ VariableArgument::Value(..) => value,
        };
        variable_arguments(&words).into_iter().map(from_the_root).collect()
    }
}
