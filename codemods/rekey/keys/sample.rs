//! What a family's list holds in one module instance, by evaluation or else by the state.

use super::list_shape::ListShape;
use super::state_items::items_in_state;
use crate::codemods::rekey::recognise::CountedList;
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::is_off_by_itself;
use crate::eval::value::{Cause, Marks, Value};
use crate::instance::Instance;
use crate::model::workspace::DeploymentKind;
use std::rc::Rc;

pub struct Sample {
    pub module_instance: Rc<Instance>,
    /// The list as it evaluates.
    pub value: Value,
    /// Its items, or its keys if it is a map.
    pub items: Result<Vec<Value>, MissingItems>,
    /// Set once the key is chosen, if the items give keys.
    pub keys: Option<Vec<String>>,
    pub need: Need,
    pub is_from_state: bool,
    /// If something unknown picks the list, all that it may pick. `value` is the longest of them.
    pub alternatives: Vec<Value>,
}

pub enum MissingItems {
    Unknown(Cause),
    /// The list is empty, but only because of a default such as `""` or `0`.
    BlankDefault,
    /// The value is a string, a number or a bool.
    NoCollection,
}

/// How much a module instance needs its keys.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Required,
    /// It is an example, or stands for unseen callers. With `--unsafe`, its keys may stay unknown.
    NotDeployed,
    /// A call that leads to it is switched off. The engine still validates the keys that it knows.
    CallSwitchedOff,
    /// Every member is switched off itself, so the keys may even repeat or be null.
    SwitchedOff,
}

impl Need {
    pub fn is_off(self) -> bool {
        matches!(self, Self::CallSwitchedOff | Self::SwitchedOff)
    }

    fn of(cx: &Context<'_>, counted: &CountedList<'_>, module_instance: &Rc<Instance>) -> Self {
        let kind = cx.eval.deployment_of(module_instance).map(|deployment| &deployment.kind);
        if counted.members().iter().all(|member| is_off_by_itself(cx, module_instance, &member.switches)) {
            Self::SwitchedOff
        } else if module_instance.is_switched_off {
            Self::CallSwitchedOff
        } else if matches!(kind, None | Some(DeploymentKind::Public | DeploymentKind::Example)) {
            Self::NotDeployed
        } else {
            Self::Required
        }
    }
}

impl Sample {
    pub fn take<'a>(
        cx: &Context<'a>,
        counted: &CountedList<'a>,
        shape: ListShape,
        module_instance: &Rc<Instance>,
        value: Value,
        alternatives: Vec<Value>,
    ) -> Self {
        let evaluated = match (items_of(&value), value.cause()) {
            (Some(items), _) if items.is_empty() && value.marks.contains(Marks::BLANK) => {
                Err(MissingItems::BlankDefault)
            }
            (Some(items), _) => Ok(items),
            (None, Some(cause)) => Err(MissingItems::Unknown(cause.clone())),
            (None, None) => Err(MissingItems::NoCollection),
        };
        let is_incomplete = match &evaluated {
            Ok(items) => items.iter().any(|item| item.cause().is_some()),
            Err(missing) => !matches!(missing, MissingItems::NoCollection),
        };
        // A state cannot help a new environment to plan, and a secret must not become a key.
        let may_ask_state = !value.deep_cause().is_some_and(Cause::is_known_after_apply)
            && !value.deep_marks().intersects(Marks::SECRET);
        let recorded = if is_incomplete && may_ask_state {
            items_in_state(cx, counted, shape, module_instance, &value)
        } else {
            None
        };
        Self {
            module_instance: Rc::clone(module_instance),
            need: Need::of(cx, counted, module_instance),
            is_from_state: recorded.is_some(),
            items: recorded.map_or(evaluated, Ok),
            keys: None,
            alternatives,
            value,
        }
    }

    pub fn items(&self) -> Option<&[Value]> {
        self.items.as_deref().ok()
    }
}

/// The items of a list or the keys of a map, each with the marks of the whole.
pub fn items_of(value: &Value) -> Option<Vec<Value>> {
    let items: Vec<Value> = match value.as_entries() {
        Some(entries) => entries.keys().map(|key| key.as_str().into()).collect(),
        None if value.is_null() => Vec::new(),
        None => value.as_items()?.to_vec(),
    };
    Some(items.into_iter().map(|item| item.marked(value.marks)).collect())
}
