//! The instances of a block, and the module instances along a route.

use super::{CalledBy, Evaluator, Instance, Origin};
use crate::base::address::{BlockAddr, Key};
use crate::base::limits::MAX_INSTANCES;
use crate::eval::value::{Cause, Data, Marks, Value};
use crate::model::module::{Decl, Module};
use crate::model::workspace::Call;
use crate::syntax::{Expr, ExprKind};
use std::rc::Rc;

const STEPS_FOR_AN_INSTANCE: usize = 50;
const STEPS_FOR_A_CALLER: usize = 5;

/// What `count.index` and `each` mean in one instance of a block.
#[derive(Clone, Debug)]
pub enum Repetition {
    Single,
    Index(usize),
    Each(String, Value),
    /// Some instance of a block whose `count` or `for_each` has this unknown value.
    Unknown(Value),
}

impl Repetition {
    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown(_))
    }

    pub fn key(&self) -> Option<Key> {
        match self {
            Self::Index(index) => Some(Key::Index(*index)),
            Self::Each(key, _) => Some(Key::Name(key.clone())),
            Self::Single | Self::Unknown(_) => None,
        }
    }
}

#[derive(Clone)]
pub struct Expansion {
    /// One [`Repetition::Unknown`] if we cannot tell.
    pub instances: Rc<[Repetition]>,
    pub marks: Marks,
}

impl Expansion {
    fn unknown(value: Value) -> Self {
        Self { marks: value.marks, instances: Rc::new([Repetition::Unknown(value)]) }
    }

    pub fn keys(&self) -> Vec<Key> {
        self.instances.iter().filter_map(Repetition::key).collect()
    }

    pub fn find(&self, key: Option<&Key>) -> Option<&Repetition> {
        let position = match key {
            None => 0,
            Some(Key::Index(index)) => *index,
            Some(Key::Name(name)) => {
                self.instances.partition_point(|own| matches!(own, Repetition::Each(own, _) if own < name))
            }
        };
        let is_it = |repetition: &&Repetition| repetition.key().as_ref() == key && self.unknown_value().is_none();
        // Only a list, which the engine refuses, gives keys that are out of order.
        self.instances.get(position).filter(is_it).or_else(|| self.instances.iter().find(is_it))
    }

    pub fn unknown_value(&self) -> Option<&Value> {
        match &self.instances[..] {
            [Repetition::Unknown(value)] => Some(value),
            _ => None,
        }
    }

    fn of(value: Value, is_count: bool) -> Self {
        let each = |key: &str, item: &Value| Repetition::Each(key.to_owned(), item.clone());
        let instances: Option<Rc<[Repetition]>> = match &value.data {
            _ if is_count => value
                .to_index()
                .ok()
                .filter(|count| *count <= MAX_INSTANCES)
                .map(|count| (0..count).map(Repetition::Index).collect()),
            Data::Map(_, entries) => Some(entries.iter().map(|(key, item)| each(key, item)).collect()),
            Data::Seq(_, items) => items.iter().map(|item| Some(each(item.as_str()?, item))).collect(),
            _ => None,
        };
        match instances {
            Some(instances) => Self { instances, marks: value.marks },
            None if value.as_unknown().is_some() => Self::unknown(value),
            None => Self::unknown(Value::unknown_from([
                &value,
                &Value::unsupported("a `count` or `for_each` that is not valid"),
            ])),
        }
    }
}

impl Evaluator<'_> {
    pub fn expand(&self, instance: &Rc<Instance>, block: &BlockAddr) -> Expansion {
        let Some(decl) = self.workspace.module(instance.module).block(block).filter(|decl| !decl.is_ambiguous()) else {
            return Expansion::unknown(Value::unsupported(format!("`{block}`, which is not declared exactly once")));
        };
        let Some((expr, is_count)) = repeated_by(decl) else {
            return Expansion { instances: Rc::new([Repetition::Single]), marks: Marks::empty() };
        };
        if let Some(known) = instance.expansions.borrow().get(&decl.number) {
            return known.clone();
        }
        let in_progress = Expansion::unknown(Value::unsupported(format!("a cycle through `{block}`")));
        instance.expansions.borrow_mut().insert(decl.number, in_progress);
        let expansion = self.expansion_of(self.value(instance, expr), is_count);
        instance.expansions.borrow_mut().insert(decl.number, expansion.clone());
        expansion
    }

    fn expansion_of(&self, value: Value, is_count: bool) -> Expansion {
        let expansion = Expansion::of(value, is_count);
        self.work
            .spend(2 * expansion.instances.len())
            .map_or_else(|past| Expansion::unknown(Value::failed(&past)), |()| expansion)
    }

    pub fn child(&self, parent: &Rc<Instance>, block: &BlockAddr, repetition: &Repetition) -> Option<Rc<Instance>> {
        let module =
            self.workspace.callee(parent.module, block).filter(|callee| !self.workspace.is_in_circle(*callee))?;
        self.work.spend(1).ok()?;
        let actual = self.expand(parent, block);
        // A switch gives index 0 whatever its inputs are.
        let marks = if matches!(repetition, Repetition::Index(0)) && actual.instances.len() <= 1 {
            Marks::empty()
        } else {
            actual.marks
        };
        let enabled = self.workspace.module(parent.module).block(block).and_then(Decl::enabled_by);
        let is_disabled = enabled
            .map(|enabled| self.value(parent, enabled))
            .is_some_and(|enabled| enabled.to_bool() == Ok(false) && !enabled.marks.contains(Marks::UNCONFIRMED));
        Some(self.intern(Origin::Called(parent.serial, block.clone(), repetition.key()), || {
            // Going past the limit here stops the next call.
            _ = self.work.spend(STEPS_FOR_AN_INSTANCE + STEPS_FOR_A_CALLER * parent.path.0.len());
            Instance {
                path: parent.path.child(block, repetition.key()),
                unknown_path: parent.unknown_path.clone().or(match repetition {
                    Repetition::Unknown(value) => value.cause().cloned(),
                    _ => None,
                }),
                path_marks: parent.path_marks | marks,
                probe: parent.probe.clone(),
                is_switched_off: parent.is_switched_off
                    || is_disabled
                    || (actual.instances.is_empty() && !marks.contains(Marks::BLANK)),
                called_by: Some(CalledBy {
                    parent: Rc::clone(parent),
                    block: block.clone(),
                    repetition: repetition.clone(),
                }),
                ..self.blank(module, parent.deployment)
            }
        }))
    }

    /// The instances that a call has, or would have with its switch on. A move for one that does not exist is harmless.
    pub fn children(&self, parent: &Rc<Instance>, block: &BlockAddr) -> Vec<Rc<Instance>> {
        let module = self.workspace.module(parent.module);
        let actual = self.expand(parent, block);
        let mut possible = actual.clone();
        if let Some((expr, is_count)) = module.block(block).filter(|decl| !decl.is_ambiguous()).and_then(repeated_by)
            && (actual.instances.is_empty() || actual.unknown_value().is_some())
        {
            possible = self.expansion_of(self.value(parent, switched_on(module, expr)), is_count);
        }
        if possible.instances.is_empty() {
            possible = Expansion::unknown(Value::unknown(Cause::ZeroCountDefault(block.to_string().into())));
            if !actual.marks.contains(Marks::BLANK) && actual.unknown_value().is_none() {
                return Vec::new();
            }
        }
        let in_state = possible.unknown_value().and_then(|unknown| self.repetitions_in_state(parent, block, unknown));
        in_state
            .as_deref()
            .unwrap_or(&possible.instances)
            .iter()
            .filter_map(|repetition| self.child(parent, block, repetition))
            .collect()
    }

    /// The instances of the module at the end of `calls`.
    pub fn descend(&self, top: Rc<Instance>, calls: &[Call]) -> Vec<Rc<Instance>> {
        calls.iter().fold(vec![top], |parents, call| {
            parents.iter().flat_map(|parent| self.children(parent, &call.block)).collect()
        })
    }

    /// The engine validates a module that has no instances, with the arguments that need none. This is what it sees.
    pub fn descend_idle(&self, top: Rc<Instance>, calls: &[Call]) -> Option<Rc<Instance>> {
        let idle = Repetition::Unknown(Value::unsupported("an instance of a call that has none"));
        calls.iter().try_fold(top, |parent, call| {
            self.children(&parent, &call.block).into_iter().next().or_else(|| self.child(&parent, &call.block, &idle))
        })
    }
}

/// The expression of `count` or `for_each`, and whether it is `count`.
fn repeated_by(decl: Decl<'_>) -> Option<(&Expr, bool)> {
    decl.value("count").map(|count| (count, true)).or(decl.value("for_each").map(|each| (each, false)))
}

fn switched_on<'a>(module: &'a Module, mut expr: &'a Expr) -> &'a Expr {
    for _ in 0..crate::model::module::MAX_ALIASES {
        expr = match &module.resolve(expr).kind {
            ExprKind::Conditional { then, otherwise, .. } if otherwise.gives_no_instances() => then,
            ExprKind::Conditional { then, otherwise, .. } if then.gives_no_instances() => otherwise,
            _ => break,
        };
    }
    expr
}
