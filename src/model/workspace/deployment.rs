//! A root module with one set of inputs.

use super::ids::ModuleId;
use super::overlay::Overlay;
use super::variable::{default_of, variable_type};
use crate::eval::constant;
use crate::eval::value::{Cause, Entries, Marks, Summarise, Type, Value};
use crate::model::module::{Decl, Module};
use crate::model::state::State;
use crate::syntax::parse_expr;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

/// What a deployment sets one variable to.
#[derive(Clone, Debug)]
pub enum Input {
    Value(Value),
    /// Text from `--var` or `TF_VAR_`. The declared type says whether it is a string or an expression.
    Raw(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DeploymentKind {
    /// Somebody runs this very root.
    Real,
    /// A root under `examples/` or `tests/`.
    Example,
    /// Stands for all the callers of a published module.
    Public,
    /// Stands for a caller whose files we could not evaluate.
    Unreadable(String),
    /// Stands for callers that reach the module in too many ways to follow.
    TooManyRoutes,
}

#[derive(Clone, Debug)]
pub struct Deployment {
    pub root: ModuleId,
    /// Unique within the root, and fit for a file name.
    pub name: String,
    pub kind: DeploymentKind,
    /// Where the inputs come from, in words.
    pub sources: Vec<String>,
    /// Notes for the report on how the inputs were chosen.
    pub remarks: Vec<&'static str>,
    pub overlay: Overlay,
    pub inputs: BTreeMap<String, Input>,
    /// Variables that another deployment of this root sets, so that an empty default here is a choice.
    pub set_elsewhere: Arc<BTreeSet<String>>,
    /// Variables that seem to be set by a file that we cannot see, or cannot assign to a deployment. Each comes with
    /// the evidence, worded to follow "which" in a message.
    pub set_out_of_sight: Arc<BTreeMap<String, String>>,
    /// A required variable that nothing sets, which shows that there are inputs we have not seen.
    pub missing: Option<String>,
    /// The value of `terraform.workspace`, if it is known.
    pub workspace: Option<String>,
    pub state: Option<Arc<State>>,
    /// The `state` that `.tfcodemod.toml` names, if there is no such file. Every fresh clone lacks it.
    pub absent_state: Option<PathBuf>,
    /// Which of the plans of `migrate` is of this deployment.
    pub plan: Option<usize>,
    /// Whether `.tfcodemod.toml` declares this deployment, and so lists all its inputs.
    pub is_declared: bool,
    /// Whether Terragrunt runs it, which means that the engine runs in a copy of the module.
    pub is_terragrunt: bool,
}

impl Deployment {
    pub fn new(root: ModuleId, name: impl Into<String>, kind: DeploymentKind) -> Self {
        Self {
            root,
            name: name.into(),
            kind,
            sources: Vec::new(),
            remarks: Vec::new(),
            overlay: Overlay::default(),
            inputs: BTreeMap::new(),
            set_elsewhere: Arc::default(),
            set_out_of_sight: Arc::default(),
            missing: None,
            workspace: None,
            state: None,
            absent_state: None,
            plan: None,
            is_declared: false,
            is_terragrunt: false,
        }
    }

    /// The number of values in its inputs, and of instances in its state.
    pub fn size(&self) -> usize {
        let inputs = self.inputs.values().map(|input| match input {
            Input::Value(value) => value.summary().parts,
            Input::Raw(text) => text.len(),
        });
        inputs.chain(self.state.iter().map(|state| state.instances.len())).sum()
    }

    /// Whether this stands for callers that we cannot see.
    pub fn is_stand_in(&self) -> bool {
        matches!(self.kind, DeploymentKind::Public | DeploymentKind::Unreadable(_) | DeploymentKind::TooManyRoutes)
    }

    /// Required variables without a value. Secrets are left out: they never come from a file in the repository.
    pub fn unset<'a>(&'a self, root: &'a Module) -> impl Iterator<Item = (&'a str, Decl<'a>)> {
        let required =
            root.variables().filter(|(_, decl)| !decl.has("default") && decl.flag("sensitive") != Some(true));
        required.filter(|(name, _)| !self.inputs.contains_key(*name))
    }

    /// An unset variable that suggests a variable file that we have not seen. On/off switches do not count, because
    /// they are often passed on the command line.
    pub fn sign_of_unseen_inputs(&self, root: &Module) -> Option<String> {
        let is_switch = |name: &str, decl: Decl<'_>| match decl.value("type") {
            Some(_) => variable_type(decl) == Some(Type::Bool),
            None => name.split('_').any(|word| matches!(word, "enable" | "enabled" | "create")),
        };
        self.unset(root).find(|(name, decl)| !is_switch(name, *decl)).map(|(name, _)| name.to_owned())
    }

    /// The value of one of the root's variables, before conversion to its type.
    pub fn value_of(&self, name: &str, variable: Decl<'_>, ty: Option<&Type>) -> Value {
        match self.inputs.get(name) {
            Some(Input::Value(value)) => value.clone(),
            Some(Input::Raw(text)) => {
                if variable.value("type").is_none() || ty.is_some_and(Type::is_primitive) {
                    return text.as_str().into();
                }
                match parse_expr(text) {
                    Ok(expr) => constant(&expr),
                    Err(_) => Value::unsupported(format!("the value given for `{name}`, which is no valid expression")),
                }
            }
            None => match &self.kind {
                DeploymentKind::Public => Value::unknown(Cause::Caller(name.into())),
                DeploymentKind::Unreadable(what) => Value::unknown(Cause::Unreadable(what.as_str().into())),
                DeploymentKind::TooManyRoutes => Value::unknown(too_many_routes()),
                DeploymentKind::Real | DeploymentKind::Example => self
                    .trusted_default(name, variable, ty)
                    .unwrap_or_else(|| Value::unknown(Cause::Input(name.into()))),
            },
        }
    }

    /// The variable's default, marked with how far it can be trusted to be what is deployed. An empty default is often
    /// a placeholder for a value that is passed in from elsewhere.
    fn trusted_default(&self, name: &str, variable: Decl<'_>, ty: Option<&Type>) -> Option<Value> {
        if self.set_out_of_sight.contains_key(name) {
            return None;
        }
        let mut default = default_of(variable, ty)?;
        if self.missing.is_some() {
            default.marks |= Marks::UNCONFIRMED;
        }
        if self.is_declared || self.set_elsewhere.contains(name) {
            return Some(default);
        }
        if is_empty_collection(&default) || (default.is_null() && !ty.is_some_and(Type::is_primitive)) {
            return Some(Value::unknown(Cause::EmptyDefault(name.into())));
        }
        if default.is_null() || default.to_text().is_ok_and(|text| text.is_empty() || text == "0") {
            default.marks |= Marks::BLANK;
        }
        Some(default)
    }
}

/// Why the inputs of a module with too many routes are unknown.
pub fn too_many_routes() -> Cause {
    Cause::Unsupported("the inputs along chains of calls whose number or length is past tfcodemod's limit".into())
}

/// `[""]` counts as empty, because it is as much a placeholder as `[]`.
fn is_empty_collection(value: &Value) -> bool {
    value.as_items().is_some_and(|items| items.iter().all(|item| item.as_str() == Some("")))
        || value.as_entries().is_some_and(Entries::is_empty)
}
