//! The deployments of one root, from its variable files, its workspaces and the command line.

use super::config::{Declared, suggestion};
use super::disk::Disk;
use super::environment::{Environment, VariableArgument};
use super::folder::{Folder, WORKSPACES_FOLDER};
use super::var_files::VarFile;
use crate::base::paths::{normalize, relative};
use crate::base::source::Problem;
use crate::eval::value::{Cause, Value};
use crate::model::module::Module;
use crate::model::state::State;
use crate::model::workspace::{Deployment, DeploymentKind, Input, ModuleId};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// `--var` and `--var-file`, in the order given.
pub enum Given {
    Variable(String, String),
    File(VarFile),
}

impl Given {
    pub fn sets(&self, variable: &str) -> bool {
        match self {
            Self::Variable(name, _) => name == variable,
            Self::File(file) => file.names.contains(variable),
        }
    }
}

pub struct StateFile {
    pub path: PathBuf,
    pub state: Arc<State>,
}

/// What the command line says of one root.
#[derive(Clone, Copy, Default)]
pub struct Overrides<'a> {
    pub given: &'a [Given],
    pub workspace: Option<&'a str>,
    pub state: Option<&'a StateFile>,
}

pub struct Root<'a> {
    pub id: ModuleId,
    pub module: &'a Module,
    pub folder: Option<&'a Folder>,
    pub kind: DeploymentKind,
    pub automatic: Vec<&'a VarFile>,
    pub named: Vec<&'a VarFile>,
    pub environment: &'a Environment,
    pub disk: &'a Disk,
    pub overrides: Overrides<'a>,
    pub cwd: &'a Path,
}

impl Root<'_> {
    fn declares(&self, name: &str) -> bool {
        self.module.variable(name).is_some()
    }

    fn has_local_state(&self) -> bool {
        self.folder.is_some_and(|folder| folder.has_state)
    }

    /// The defaults, the environment and the automatic files.
    pub fn base(&self, mut deployment: Deployment) -> Deployment {
        for (name, text) in self.environment.variables.iter().filter(|(name, _)| self.declares(name)) {
            deployment.inputs.insert(name.clone(), Input::Raw(text.clone()));
            deployment.sources.push(format!("TF_VAR_{name}"));
        }
        self.automatic.iter().for_each(|file| self.apply_file(&mut deployment, file));
        for (list, argument) in &self.environment.arguments {
            match argument {
                VariableArgument::Value(name, text) if self.declares(name) => {
                    deployment.inputs.insert(name.clone(), Input::Raw(text.clone()));
                    deployment.sources.push(format!("-var {name} in {list}"));
                }
                // The engine would not start in a root that lacks the file, so the setting is meant for another.
                VariableArgument::File(path) if self.module.dir.join(path).exists() => {
                    let path = normalize(&self.module.dir.join(path));
                    self.apply_file(&mut deployment, &VarFile::parse(&path, self.disk.text(&path)));
                }
                VariableArgument::Value(..) | VariableArgument::File(_) => {}
            }
        }
        deployment
    }

    fn bare(&self) -> Deployment {
        self.base(Deployment::new(self.id, "default", self.kind.clone()))
    }

    fn apply_file(&self, deployment: &mut Deployment, file: &VarFile) {
        let shown = relative(&file.path, self.cwd);
        match &file.values {
            Ok(values) => {
                let declared = values.iter().filter(|(name, _)| self.declares(name));
                deployment.inputs.extend(declared.map(|(name, value)| (name.to_string(), Input::Value(value.clone()))))
            }
            Err(_) => self.forget(deployment, |_| Some(Cause::Unreadable(shown.as_str().into()))),
        }
        deployment.sources.push(shown);
    }

    /// Makes the variables for which there is a cause unknown.
    pub fn forget(&self, deployment: &mut Deployment, cause: impl Fn(&str) -> Option<Cause>) {
        let unknown = self
            .module
            .variables()
            .filter_map(|(name, _)| Some((name.to_owned(), Input::Value(Value::unknown(cause(name)?)))));
        deployment.inputs.extend(unknown);
    }

    fn apply_given(&self, deployment: &mut Deployment) {
        for given in self.overrides.given {
            match given {
                Given::File(file) => self.apply_file(deployment, file),
                Given::Variable(name, text) if self.declares(name) => {
                    deployment.inputs.insert(name.clone(), Input::Raw(text.clone()));
                    deployment.sources.push(format!("--var {name}"));
                }
                Given::Variable(..) => {}
            }
        }
        deployment.workspace = self.overrides.workspace.map(str::to_owned).or(deployment.workspace.take());
    }

    /// Gives a deployment that the command line does not describe the required variables that it lacks.
    fn fill_gaps(&self, deployment: &mut Deployment) {
        if self.overrides.given.is_empty() {
            return;
        }
        let mut given = self.bare();
        self.apply_given(&mut given);
        for (name, _) in self.module.variables().filter(|(_, decl)| !decl.has("default")) {
            if let Some(input) = given.inputs.remove(name) {
                deployment.inputs.entry(name.to_owned()).or_insert(input);
            }
        }
    }

    /// A plan's variables are those that were really used, so only the command line overrides them.
    pub fn attach(&self, deployment: &mut Deployment, file: &StateFile) {
        let typed = |name: &str| {
            self.overrides.given.iter().any(|given| matches!(given, Given::Variable(known, _) if known == name))
        };
        let recorded = file.state.variables.iter().flatten().filter(|(name, _)| !typed(name));
        deployment.inputs.extend(recorded.map(|(name, value)| (name.to_string(), Input::Value(value.clone()))));
        deployment.sources.push(if file.path == Path::new("-") {
            "the state on stdin".to_owned()
        } else {
            relative(&file.path, self.cwd)
        });
        deployment.state = Some(Arc::clone(&file.state));
    }

    /// The command line overrides the only deployment, or the one whose file or workspace it names.
    pub fn declared(&self, declared: &Declared, is_only: bool) -> Result<Deployment, Problem> {
        let mut deployment = Deployment {
            name: declared.name.clone(),
            workspace: declared.workspace.clone(),
            is_declared: true,
            ..self.bare()
        };
        for file in declared.var_files.iter().map(|path| VarFile::parse(path, self.disk.text(path))) {
            file.values.as_ref().map_err(Problem::clone)?;
            self.apply_file(&mut deployment, &file);
        }
        for (name, value) in &declared.vars {
            if !self.declares(name) && self.module.problems.is_empty() {
                let hint = suggestion(name, self.module.variables().map(|(known, _)| known));
                return Err(Problem::new(
                    &declared.file,
                    format!("deployment `{}` sets `{name}`, which its root does not declare; {hint}", declared.name),
                ));
            }
            let json = serde_json::to_value(value).unwrap_or_default();
            deployment.inputs.insert(name.clone(), Input::Value(Value::from_json(&json)));
        }
        deployment.sources.insert(0, format!("deployment {}", declared.name));
        let names_its_workspace = self
            .overrides
            .workspace
            .is_some_and(|given| declared.workspace.as_deref().unwrap_or(&declared.name) == given);
        let names_its_file = |given: &Given| matches!(given, Given::File(file) if !file.is_shared_layer() && declared.var_files.contains(&file.path));
        if is_only || names_its_workspace || self.overrides.given.iter().any(names_its_file) {
            self.apply_given(&mut deployment);
        } else {
            self.fill_gaps(&mut deployment);
        }
        Ok(deployment)
    }

    /// Inputs on the command line describe one deployment. The others that we find still count, or their objects would be lost.
    pub fn discovered(&self) -> Vec<Deployment> {
        let given_files: Vec<&VarFile> = self
            .overrides
            .given
            .iter()
            .filter_map(|given| if let Given::File(file) = given { Some(file) } else { None })
            .collect();
        let mut own = self.bare();
        self.apply_given(&mut own);
        if let Some(last) = given_files.iter().rfind(|file| !file.is_shared_layer()).or(given_files.last()) {
            own.name = self
                .name_of(last, self.named.iter().any(|other| other.path != last.path && other.stem() == last.stem()));
        }
        if let Some(workspace) = self.overrides.workspace {
            own.name = if given_files.is_empty() { workspace.to_owned() } else { own.name };
            own.remarks
                .push("other workspaces are not covered, unless they are local; declare them in .tfcodemod.toml");
        }
        if !given_files.is_empty() && self.bare().unset(self.module).next().is_none() {
            own.remarks.push(
                "the root is taken not to be deployed without that file; if it is, declare both in .tfcodemod.toml",
            );
        }
        let mut named = if self.named.is_empty() { Vec::new() } else { self.named_deployments(&given_files) };
        for other in &mut named {
            self.fill_gaps(other);
            other.workspace = own.workspace.clone().filter(|_| given_files.is_empty());
        }
        let only_layers = given_files.iter().all(|file| file.is_shared_layer());
        let is_real = named.is_empty() || !only_layers || own.unset(self.module).next().is_none();
        self.with_workspaces(is_real.then_some(own).into_iter().chain(named).collect())
    }

    fn named_deployments(&self, given: &[&VarFile]) -> Vec<Deployment> {
        let is_backend_settings =
            |file: &VarFile| file.stem().contains("backend") && !file.names.iter().all(|name| self.declares(name));
        let files: Vec<&VarFile> = self
            .named
            .iter()
            .copied()
            .filter(|file| (file.is_closed || self.shared_with(file) > 0) && !is_backend_settings(file))
            .collect();
        let (bare, repeated) = (self.bare(), self.repeated_stems());
        let from = |layers: &[&VarFile], file: &VarFile| {
            let mut deployment =
                Deployment { name: self.name_of(file, repeated.contains(file.stem())), ..bare.clone() };
            layers.iter().chain([&file]).for_each(|layer| self.apply_file(&mut deployment, layer));
            deployment
        };
        let unset: Vec<&str> = bare.unset(self.module).map(|(name, _)| name).collect();
        let is_incomplete =
            |file: &VarFile| file.values.is_ok() && unset.iter().any(|name| !file.names.contains(*name));
        let is_given = |file: &VarFile| given.iter().any(|given| given.path == file.path);
        let mut layers: BTreeMap<&Path, Vec<&VarFile>> = BTreeMap::new();
        for layer in files.iter().filter(|file| file.is_shared_layer()) {
            layers.entry(layer.path.parent().unwrap_or(&layer.path)).or_default().push(layer);
        }
        // The common files in its folder and in those above it, outermost first.
        let under = |file: &VarFile| -> Vec<&VarFile> {
            if file.is_shared_layer() {
                return Vec::new();
            }
            let mut near: Vec<&[&VarFile]> =
                file.path.ancestors().filter_map(|dir| layers.get(dir)).map(Vec::as_slice).collect();
            near.reverse();
            near.concat()
        };
        // One that sets all that a file above it sets, and needs no other, may be an environment like that one.
        let stands_alone = |layer: &VarFile, file: &VarFile| {
            layer.may_be_an_environment()
                && !is_incomplete(layer)
                && !is_incomplete(file)
                && layer.names.is_superset(&file.names)
        };
        let only_layers =
            files.iter().flat_map(|file| under(file).into_iter().filter(|layer| !stands_alone(layer, file)));
        let only_layers: BTreeSet<&Path> = only_layers.map(|layer| layer.path.as_path()).collect();
        // A stray file that shares a name or two with this root, and could not deploy it, is another root's.
        let is_anothers = |file: &VarFile| {
            layers.is_empty()
                && is_incomplete(file)
                && self.shared_with(file) * 2 < file.names.len()
                && !file.path.starts_with(&self.module.dir)
        };
        let is_own =
            |file: &&VarFile| !(is_given(file) || is_anothers(file) || only_layers.contains(file.path.as_path()));
        let own: Vec<&VarFile> = files.iter().copied().filter(is_own).collect();
        let under = |file: &VarFile| {
            under(file).into_iter().filter(|layer| only_layers.contains(layer.path.as_path())).collect::<Vec<_>>()
        };
        let mut deployments = Vec::new();
        for neighbours in own.chunk_by(|a, b| a.path.parent() == b.path.parent()) {
            let mut alone: Vec<Deployment> = neighbours.iter().map(|file| from(&under(file), file)).collect();
            // Neighbours that set no variable twice may well be passed together.
            let mut names = BTreeSet::new();
            if let [others @ .., last] = neighbours
                && !others.is_empty()
                && neighbours.iter().all(|file| !file.is_closed)
                && neighbours.iter().flat_map(|file| &file.names).all(|name| names.insert(name))
            {
                alone.retain(|deployment| deployment.unset(self.module).next().is_none());
                let name =
                    last.path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned();
                alone.push(Deployment { name, ..from(&[&under(last), others].concat(), last) });
            }
            deployments.extend(alone);
        }
        deployments
    }

    /// How many of the root's variables the file sets.
    fn shared_with(&self, file: &VarFile) -> usize {
        self.module.variables().filter(|(name, _)| file.names.contains(*name)).count()
    }

    fn repeated_stems(&self) -> BTreeSet<&str> {
        let mut seen = BTreeSet::new();
        self.named.iter().map(|file| file.stem()).filter(|stem| !seen.insert(*stem)).collect()
    }

    /// `prod` for `prod.tfvars`, and for `prod/app.tfvars` where the file's own name tells nothing.
    fn name_of(&self, file: &VarFile, repeats: bool) -> String {
        let stem = file.stem();
        let is_generic = stem == "terraform" || self.module.dir.file_name().is_some_and(|name| name == stem);
        let folder = file.path.parent().filter(|folder| *folder != self.module.dir).and_then(Path::file_name);
        folder.filter(|_| repeats || is_generic).map_or(stem.to_owned(), |folder| folder.to_string_lossy().into_owned())
    }

    fn with_workspaces(&self, deployments: Vec<Deployment>) -> Vec<Deployment> {
        if !self.folder.is_some_and(|folder| folder.has_workspaces)
            || self.module.backend().is_some_and(|kind| kind != "local")
        {
            return deployments;
        }
        let entries = std::fs::read_dir(self.module.dir.join(WORKSPACES_FOLDER))
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.path().is_dir());
        let mut workspaces: BTreeSet<String> =
            entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        if workspaces.is_empty() {
            return deployments;
        }
        workspaces.extend(self.has_local_state().then(|| "default".to_owned()));
        let is_taken = |workspace: &&String| {
            deployments.iter().any(|deployment| {
                deployment.workspace.as_ref().unwrap_or(&deployment.name) == *workspace && *workspace != "default"
            })
        };
        let free: Vec<&String> = workspaces.iter().filter(|workspace| !is_taken(workspace)).collect();
        let within = |deployment: &Deployment, workspace: &String| {
            let name = if deployment.name == "default" || deployment.name == *workspace {
                workspace.clone()
            } else {
                format!("{}-{workspace}", deployment.name)
            };
            Deployment { name, workspace: Some(workspace.clone()), ..deployment.clone() }
        };
        let mut all: Vec<Deployment> = Vec::new();
        for deployment in &deployments {
            match workspaces.get(&deployment.name).filter(|name| *name != "default") {
                _ if deployment.workspace.is_some() => all.push(deployment.clone()),
                Some(own) => all.push(within(deployment, own)),
                None if free.is_empty() && deployment.name != "default" => all.push(deployment.clone()),
                None => all.extend(free.iter().map(|workspace| within(deployment, workspace))),
            }
        }
        let uncovered: Vec<&&String> = free
            .iter()
            .filter(|workspace| !all.iter().any(|deployment| deployment.workspace.as_ref() == Some(**workspace)))
            .collect();
        all.extend(uncovered.into_iter().map(|workspace| within(&self.bare(), workspace)));
        all
    }

    /// Gives `--state` to the deployment that it belongs to, or makes it one of its own.
    pub fn attach_override(&self, deployments: &mut Vec<Deployment>, may_add: bool) -> Result<(), Problem> {
        let Some(file) = self.overrides.state else { return Ok(()) };
        let shown = relative(&file.path, self.cwd);
        let words: Vec<&str> = shown.split(['/', '.', '_', '-']).collect();
        let is_named =
            |deployment: &Deployment| deployment.name.split(['-', '_', '.']).all(|word| words.contains(&word));
        let is_described = |deployment: &Deployment| match self
            .overrides
            .given
            .iter()
            .rfind(|given| matches!(given, Given::File(_)))
        {
            Some(Given::File(last)) => deployment.sources.contains(&relative(&last.path, self.cwd)),
            _ => self.overrides.workspace.is_some() && deployment.workspace.as_deref() == self.overrides.workspace,
        };
        let only = |test: &dyn Fn(&Deployment) -> bool| {
            let mut matching = deployments.iter().enumerate().filter(|(_, deployment)| test(deployment));
            matching.next().filter(|_| matching.next().is_none()).map(|(index, _)| index)
        };
        let index = match only(&|_| true).or_else(|| only(&is_described)).or_else(|| only(&is_named)) {
            Some(index) => index,
            None if may_add => {
                let mut own = self.bare();
                self.forget(&mut own, |name| {
                    self.named.iter().any(|file| file.names.contains(name)).then(|| Cause::Input(name.into()))
                });
                self.apply_given(&mut own);
                deployments.insert(0, Deployment { name: "state".to_owned(), ..own });
                0
            }
            None => {
                return Err(Problem::new(
                    &file.path,
                    "cannot tell which deployment this state is of; name it as that deployment's `state` in `.tfcodemod.toml`",
                ));
            }
        };
        self.attach(&mut deployments[index], file);
        Ok(())
    }

    /// Settles what each deployment's defaults are worth, and makes the names distinct.
    pub fn finish(&self, deployments: &mut [Deployment], mut out_of_sight: BTreeMap<String, String>) {
        let set: BTreeSet<String> = deployments
            .iter()
            .flat_map(|deployment| &deployment.inputs)
            .filter(|(_, input)| !matches!(input, Input::Value(value) if value.as_unknown().is_some()))
            .map(|(name, _)| name.clone())
            .collect();
        // A real file that sets the variable is what its sample stands for.
        out_of_sight.retain(|name, _| !set.contains(name));
        let (set, out_of_sight, mut taken) = (Arc::new(set), Arc::new(out_of_sight), BTreeSet::new());
        for deployment in deployments {
            deployment.set_elsewhere = Arc::clone(&set);
            if !deployment.is_declared && !deployment.is_terragrunt {
                deployment.set_out_of_sight = Arc::clone(&out_of_sight);
            }
            if deployment.state.is_none() && !deployment.is_declared {
                deployment.missing = deployment.sign_of_unseen_inputs(self.module);
            }
            if deployment.state.is_none() && self.has_local_state() {
                deployment
                    .remarks
                    .push("terraform.tfstate was not read; pass it with --state to check the keys against it");
            }
            deployment.sources.extend(deployment.workspace.iter().map(|workspace| format!("workspace {workspace}")));
            let numbered = (2..).map(|number| format!("{}-{number}", deployment.name));
            deployment.name = [deployment.name.clone()]
                .into_iter()
                .chain(numbered)
                .find(|name| taken.insert(name.clone()))
                .unwrap_or_default();
        }
    }
}
