//! A module that may be deployed, and the ways in which its variables get their values.

use super::inputs::LoadInputs;
use super::overrides::{Given, Overrides};
use crate::base::paths::normalize;
use crate::eval::value::{Cause, Value};
use crate::load::request::VariableArgument;
use crate::load::var_file::VarFile;
use crate::model::module::Module;
use crate::model::workspace::{Deployment, DeploymentKind, Input, ModuleId};

/// The name of the engine's first workspace, and of a deployment that has nothing else to be named after.
pub const DEFAULT_NAME: &str = "default";

pub struct Root<'a> {
    pub inputs: &'a LoadInputs<'a>,
    pub id: ModuleId,
    pub module: &'a Module,
    pub kind: DeploymentKind,
    /// The variable files that the engine reads by itself, in its order.
    pub automatic: Vec<&'a VarFile>,
    /// The variable files that must be passed with `-var-file`.
    pub named: Vec<&'a VarFile>,
    /// What the command line says about this root.
    pub overrides: Overrides<'a>,
}

impl Root<'_> {
    pub fn declares(&self, name: &str) -> bool {
        self.module.variable(name).is_some()
    }

    /// Whether the deployment sets every required variable.
    pub fn is_complete(&self, deployment: &Deployment) -> bool {
        deployment.unset(self.module).next().is_none()
    }

    /// The deployment of a `plan` without arguments.
    pub fn plain_deployment(&self) -> Deployment {
        let mut deployment = Deployment::new(self.id, DEFAULT_NAME, self.kind.clone());
        self.apply_automatic_inputs(&mut deployment, &self.automatic);
        deployment
    }

    /// Applies `TF_VAR_NAME`, the automatic files and `TF_CLI_ARGS`, in the engine's order.
    pub fn apply_automatic_inputs(&self, deployment: &mut Deployment, automatic: &[&VarFile]) {
        let LoadInputs { environment, files, .. } = self.inputs;
        for (name, text) in &environment.variables {
            self.apply_text(deployment, name, text, format!("TF_VAR_{name}"));
        }
        for file in automatic {
            self.apply_file(deployment, file);
        }
        for (list, argument) in &environment.arguments {
            match argument {
                VariableArgument::Value(name, text) => {
                    self.apply_text(deployment, name, text, format!("-var {name} in {list}"));
                }
                VariableArgument::File(path) => {
                    let path = self.module.dir.join(path);
                    // The engine would not start in a root that lacks the file, so the setting is meant for another.
                    if files.fs.exists(&path) {
                        self.apply_file(deployment, &VarFile::read(files, &normalize(&path)));
                    }
                }
            }
        }
    }

    /// Applies `--var`, `--var-file` and `--workspace`.
    pub fn apply_overrides(&self, deployment: &mut Deployment) {
        for given in self.overrides.given {
            match given {
                Given::File(file) => self.apply_file(deployment, file),
                Given::Variable(name, text) => self.apply_text(deployment, name, text, format!("--var {name}")),
            }
        }
        if let Some(workspace) = self.overrides.workspace {
            deployment.workspace = Some(workspace.to_owned());
        }
    }

    /// For a deployment that the command line does not describe, takes from there only the required variables it lacks.
    pub fn fill_gaps(&self, deployment: &mut Deployment) {
        if self.overrides.given.is_empty() {
            return;
        }
        let mut described = self.plain_deployment();
        self.apply_overrides(&mut described);
        for (name, _) in self.module.variables().filter(|(_, decl)| !decl.has("default")) {
            if let Some(input) = described.inputs.remove(name) {
                deployment.inputs.entry(name.to_owned()).or_insert(input);
            }
        }
    }

    /// A file that cannot be read makes every variable unknown.
    pub fn apply_file(&self, deployment: &mut Deployment, file: &VarFile) {
        let shown = self.inputs.show(&file.path);
        match &file.values {
            Ok(values) => {
                for (name, value) in values.iter().filter(|(name, _)| self.declares(name)) {
                    deployment.inputs.insert(name.to_string(), Input::Value(value.clone()));
                }
            }
            Err(_) => self.make_unknown(deployment, |_| Some(Cause::Unreadable(shown.as_str().into()))),
        }
        deployment.sources.push(shown);
    }

    /// Sets a variable from text, if the root declares it. `source` says where the text comes from.
    fn apply_text(&self, deployment: &mut Deployment, name: &str, text: &str, source: String) {
        if self.declares(name) {
            deployment.inputs.insert(name.to_owned(), Input::Raw(text.to_owned()));
            deployment.sources.push(source);
        }
    }

    /// Makes each variable unknown for which `cause_for` gives a cause.
    pub fn make_unknown(&self, deployment: &mut Deployment, cause_for: impl Fn(&str) -> Option<Cause>) {
        for (name, _) in self.module.variables() {
            if let Some(cause) = cause_for(name) {
                deployment.inputs.insert(name.to_owned(), Input::Value(Value::unknown(cause)));
            }
        }
    }
}
