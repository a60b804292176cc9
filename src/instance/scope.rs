//! Evaluating an expression within an instance, and what its references mean there.

use super::blocks::Reading;
use super::evaluator::Evaluator;
use super::module_instance::Instance;
use super::repetition::Repetition;
use crate::base::address::{BlockAddr, Key, ResourceMode};
use crate::base::provider_facts::IDENTITY_ATTRIBUTES;
use crate::base::source::FileId;
use crate::eval::value::{Cause, Evaluated, Marks, Type, Value};
use crate::eval::{Files, Interpreter, LaidOver, Scope};
use crate::model::module::{Module, Name, meta_reference};
use crate::syntax::{Expr, For};
use std::hash::BuildHasher;
use std::path::Path;
use std::rc::Rc;

impl Evaluator<'_> {
    /// Evaluates an expression in one instance of a block. It fails only where the engine does.
    pub fn eval(&self, instance: &Rc<Instance>, repetition: &Repetition, expr: &Expr) -> Evaluated {
        Interpreter::new(&InstanceScope { evaluator: self, instance, repetition }, &self.work).eval(expr)
    }

    /// Like [`eval`](Self::eval), but a failure gives an unknown value.
    pub fn value_in(&self, instance: &Rc<Instance>, repetition: &Repetition, expr: &Expr) -> Value {
        self.eval(instance, repetition, expr).unwrap_or_else(|failure| Value::failed(&failure))
    }

    /// The value of an expression that uses neither `count.index` nor `each`. It is cached.
    pub fn value(&self, instance: &Rc<Instance>, expr: &Expr) -> Value {
        if let Some(known) = instance.cache.expressions.borrow().get(&expr.span) {
            return known.clone();
        }
        let value = self.value_in(instance, &Repetition::Single, expr);
        // Different detached expressions may have the same span.
        if expr.span.file != FileId::DETACHED {
            instance.cache.expressions.borrow_mut().insert(expr.span, value.clone());
        }
        value
    }

    /// The key of each round of an object `for`, in the order of its collection.
    pub fn keys_in_order(&self, instance: &Rc<Instance>, body: &For) -> Evaluated<Vec<Value>> {
        let scope = InstanceScope { evaluator: self, instance, repetition: &Repetition::Single };
        Interpreter::new(&scope, &self.work).keys_in_order(body)
    }

    /// The value of `terraform.workspace`, if that is known.
    pub fn workspace_name<'i>(&'i self, instance: &'i Instance) -> Option<&'i str> {
        match &instance.probe {
            Some(inputs) => inputs.workspace.as_deref(),
            None => self.deployment_of(instance)?.workspace.as_deref(),
        }
    }
}

pub(super) struct InstanceScope<'a, 'w> {
    pub evaluator: &'a Evaluator<'w>,
    pub instance: &'a Rc<Instance>,
    pub repetition: &'a Repetition,
}

impl Scope for InstanceScope<'_, '_> {
    fn named(&self, expr: &Expr) -> Option<Evaluated> {
        if let Some(shorter) = self.shortened_list(expr) {
            return Some(Ok(shorter.clone()));
        }
        // Every reference has at least two words.
        expr.member()?;
        let declared = || Some(self.evaluator.named(self.instance, &Name::of(expr)?));
        self.built_in(expr).or_else(declared).or_else(|| self.single_output(expr)).map(Ok)
    }

    /// A resource's arguments are evaluated only to find which attributes are secret. An attribute such as `id` is not
    /// secret unless the configuration sets it, so reading it can skip that work.
    fn named_for(&self, expr: &Expr, attribute: &str) -> Option<Value> {
        if !IDENTITY_ATTRIBUTES.contains(&attribute) || self.shortened_list(expr).is_some() {
            return None;
        }
        let block = Name::block_of(expr).filter(|block| block.has_mode(ResourceMode::Managed))?;
        let decl = self.module().block(&block)?;
        if !self.module().problems.is_empty() || decl.is_ambiguous() || decl.attribute(attribute).is_some() {
            return None;
        }
        let cache = &self.instance.cache.unmarked_resources;
        if let Some(known) = cache.borrow().get(&decl.number) {
            return Some(known.clone());
        }
        let value = self.evaluator.block_with(self.instance, &block, decl, Reading::OnlyIds);
        cache.borrow_mut().insert(decl.number, value.clone());
        Some(value)
    }

    fn instance_id(&self) -> u64 {
        foldhash::quality::FixedState::default().hash_one((&self.instance.path, self.repetition.key()))
    }

    fn assumed_option(&self, choice: u64) -> Option<usize> {
        self.evaluator.assumed_options.get(&choice).copied()
    }

    fn files(&self) -> Option<(&dyn Files, &Path)> {
        Some((self.evaluator.files, &self.module().dir))
    }

    fn laid_over(&self, path: &Path) -> LaidOver<'_> {
        self.evaluator.laid_over(self.instance, path)
    }

    fn stands_for_every_checkout(&self) -> bool {
        self.instance.deployment.is_none() || self.instance.probe.is_some()
    }

    fn working_dir(&self) -> Option<&Path> {
        let deployment = self.evaluator.deployment_of(self.instance)?;
        if deployment.is_stand_in() || deployment.is_terragrunt {
            return None;
        }
        Some(&self.evaluator.workspace.module(deployment.root).dir)
    }
}

impl InstanceScope<'_, '_> {
    fn module(&self) -> &Module {
        self.evaluator.workspace.module(self.instance.module)
    }

    /// The list without its removed item, if the instance has such a list and `expr` is it.
    fn shortened_list(&self, expr: &Expr) -> Option<&Value> {
        let removal = self.instance.removal.as_ref()?;
        removal.lists.iter().find(|(list, _)| list == expr).map(|(_, shorter)| shorter)
    }

    /// The value of `count.index`, `each.key`, `path.module` and the like.
    fn built_in(&self, expr: &Expr) -> Option<Value> {
        Some(match (meta_reference(expr)?, self.repetition) {
            (("count", "index"), Repetition::Index(index)) => (*index).into(),
            (("each", "key"), Repetition::Each(key, _)) => key.as_str().into(),
            (("each", "value"), Repetition::Each(_, value)) => value.clone(),
            (("each", "value"), Repetition::Unknown(collection)) => collection.unknown_part(None),
            (("count" | "each", _), Repetition::Unknown(collection)) => collection.clone().typed(Type::Any),
            (("path", "module"), _) => self.module_path(),
            (("path", "root" | "cwd"), _) if self.working_dir().is_none() => {
                Value::unknown(Cause::Caller("path.root".into()))
            }
            (("path", "root"), _) => ".".into(),
            (("path", "cwd"), _) => Value::from(".").marked(Marks::LOCATION),
            (("terraform" | "tofu", "workspace"), _) => {
                let known = self.evaluator.workspace_name(self.instance);
                known.map_or(Value::unknown(Cause::Workspace).typed(Type::String), Value::from)
            }
            (("self", _), _) => Value::unknown(Cause::Apply("self".into())),
            _ => return None,
        })
    }

    fn module_path(&self) -> Value {
        let dir = &self.module().dir;
        match self.working_dir() {
            Some(root) if root == dir => ".".into(),
            _ => Value::from(dir.to_string_lossy().as_ref()).marked(Marks::LOCATION),
        }
    }

    /// Reads `module.name.output` or `module.name[0].output` alone, since the other outputs may depend on the reader.
    fn single_output(&self, expr: &Expr) -> Option<Value> {
        let (call, output) = expr.member()?;
        let (block, key) = match call.as_index() {
            Some((block, key)) => (block, Some(literal_key(key)?)),
            None => (call, None),
        };
        let block = Name::block_of(block).filter(BlockAddr::is_module)?;
        if self.module().block(&block)?.enabled_by().is_some() {
            return None;
        }
        let expansion = self.evaluator.expand(self.instance, &block);
        let repetition = expansion.find(key.as_ref())?;
        let child = self.evaluator.child(self.instance, &block, repetition)?;
        let output = Name::Output(output.into());
        self.evaluator.workspace.module(child.module).get(&output)?;
        Some(self.evaluator.named(&child, &output))
    }
}

fn literal_key(key: &Expr) -> Option<Key> {
    match key.string() {
        Some(name) => Some(Key::Name(name.to_owned())),
        None => key.whole_number().map(Key::Index),
    }
}
