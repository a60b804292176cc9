//! A root module with one set of inputs.

use super::{ModuleId, Overlay};
use crate::eval::{constant, type_constraint};

use crate::eval::value::{Cause, Entries, Marks, Summarise, Type, Value, convert};
use crate::model::module::{Decl, Module};
use crate::model::state::State;
use crate::syntax::parse_expr;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Input {
    Value(Value),
    /// From `--var` or `TF_VAR_`, where the declared type says whether it is a string or an expression.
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
    /// What the reader should know of how they were chosen.
    pub remarks: Vec<&'static str>,
    pub overlay: Overlay,
    pub inputs: BTreeMap<String, Input>,
    /// Variables that another deployment of this root sets, so that an empty default here is a choice.
    pub set_elsewhere: Arc<BTreeSet<String>>,
    /// Variables that a file sets which we cannot see or place, each with the sign of that. It follows "which".
    pub set_out_of_sight: Arc<BTreeMap<String, String>>,
    /// A required variable that nothing sets, which shows that there are inputs we have not seen.
    pub missing: Option<String>,
    pub workspace: Option<String>,
    pub state: Option<Arc<State>>,
    /// Declared in `.tfcodemod.toml`, which lists all its inputs.
    pub is_declared: bool,
    /// Terragrunt runs the engine in a copy of the module.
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

    /// A variable whose absence suggests a variable file that we have not seen. A switch is often passed on its own.
    pub fn sign_of_unseen_inputs(&self, root: &Module) -> Option<String> {
        let is_switch = |name: &str, decl: Decl<'_>| match decl.value("type") {
            Some(_) => variable_type(decl) == Some(Type::Bool),
            None => name.split('_').any(|word| matches!(word, "enable" | "enabled" | "create")),
        };
        self.unset(root).find(|(name, decl)| !is_switch(name, *decl)).map(|(name, _)| name.to_owned())
    }

    /// The value of one of the root's variables, before conversion to its type.
    pub fn value_of(&self, name: &str, variable: Decl<'_>, ty: Option<&Type>) -> Value {
        match (self.inputs.get(name), &self.kind) {
            (Some(Input::Value(value)), _) => value.clone(),
            (Some(Input::Raw(text)), _) if variable.value("type").is_none() || ty.is_some_and(Type::is_primitive) => {
                text.as_str().into()
            }
            (Some(Input::Raw(text)), _) => match parse_expr(text) {
                Ok(expr) => constant(&expr),
                Err(_) => Value::unsupported(format!("the value given for `{name}`, which is no valid expression")),
            },
            (None, DeploymentKind::Public) => Value::unknown(Cause::Caller(name.into())),
            (None, DeploymentKind::Unreadable(what)) => Value::unknown(Cause::Unreadable(what.as_str().into())),
            (None, DeploymentKind::TooManyRoutes) => Value::unknown(too_many_routes()),
            (None, _) if self.set_out_of_sight.contains_key(name) => Value::unknown(Cause::Input(name.into())),
            (None, _) => match default_of(variable, ty) {
                None => Value::unknown(Cause::Input(name.into())),
                Some(default) => self.as_evidence(name, default, ty.is_some_and(Type::is_primitive)),
            },
        }
    }

    fn as_evidence(&self, name: &str, default: Value, is_primitive: bool) -> Value {
        let default = default.marked(if self.missing.is_some() { Marks::UNCONFIRMED } else { Marks::empty() });
        let is_blank = default.is_null() || default.to_text().is_ok_and(|text| text.is_empty() || text == "0");
        if self.is_declared || self.set_elsewhere.contains(name) {
            default
        } else if is_empty_collection(&default) || (default.is_null() && !is_primitive) {
            Value::unknown(Cause::EmptyDefault(name.into()))
        } else {
            default.marked(if is_blank { Marks::BLANK } else { Marks::empty() })
        }
    }
}

pub fn too_many_routes() -> Cause {
    Cause::Unsupported("the inputs along chains of calls whose number or length is past tfcodemod's limit".into())
}

/// `[""]` is as much a placeholder as `[]`.
fn is_empty_collection(value: &Value) -> bool {
    value.as_items().is_some_and(|items| items.iter().all(|item| item.as_str() == Some("")))
        || value.as_entries().is_some_and(Entries::is_empty)
}

/// Nothing if the constraint cannot be read.
pub fn variable_type(variable: Decl<'_>) -> Option<Type> {
    variable.value("type").map_or(Some(Type::Any), type_constraint)
}

/// The engine converts a default to the type beside it, and again to that of each override.
/// `last_type` is the variable's own, which the caller has read already.
pub fn default_of(variable: Decl<'_>, last_type: Option<&Type>) -> Option<Value> {
    variable.occurrences().fold(None, |default, (_, block)| {
        let default = block.body.value("default").map(constant).or(default)?;
        let ty = block.body.value("type").and_then(|ty| {
            if variable.value("type").is_some_and(|last| last.is(ty)) {
                last_type.cloned()
            } else {
                type_constraint(ty)
            }
        });
        // The last conversion reports a value that does not fit.
        Some(ty.and_then(|ty| convert(&default, &ty).ok()).unwrap_or(default))
    })
}
