//! Lazy evaluation within one instance of a module.

mod blocks;
mod deployed;
mod expand;
mod names;
mod overlay;
mod probe;

pub use expand::{Expansion, Repetition};
pub use probe::ProbeInputs;

use crate::base::address::{Address, BlockAddr, Key};
use crate::base::source::{FileId, Span};
use crate::eval::value::{Cause, Evaluated, Marks, Type, Value};
use crate::eval::{Files, Interpreter, Work};
use crate::model::workspace::{Deployment, DeploymentId, ModuleId, Workspace};
use crate::moves::ExistingMoves;
use crate::syntax::{Expr, For};
use foldhash::{HashMap, HashSet};
use names::InstanceScope;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A module with values for its variables.
pub struct Instance {
    /// Unique within its evaluator.
    pub serial: usize,
    pub module: ModuleId,
    /// Nothing if it descends from a module whose inputs were left unknown on purpose.
    pub deployment: Option<DeploymentId>,
    pub called_by: Option<CalledBy>,
    /// From the topmost instance.
    pub path: Address,
    /// Why a key on the path is missing.
    pub unknown_path: Option<Cause>,
    /// The marks of the values that gave the keys on the path.
    pub path_marks: Marks,
    /// A call on the path is switched off, and this is what switching it on would give.
    pub is_switched_off: bool,
    /// Set in and below a module that has other inputs than its deployment gives it.
    probe: Option<Rc<ProbeInputs>>,
    /// Set where we ask what a shorter list would do.
    removal: Option<Removal>,
    /// By the number of the declaration. `None` while it is being evaluated.
    values: RefCell<HashMap<usize, Option<Value>>>,
    /// The same for resources whose arguments were not looked at.
    bare_resources: RefCell<HashMap<usize, Value>>,
    expansions: RefCell<HashMap<usize, Expansion>>,
    /// What the codemods have asked for, since several ask the same.
    asked: RefCell<HashMap<Span, Value>>,
}

#[derive(Clone)]
pub struct CalledBy {
    pub parent: Rc<Instance>,
    pub block: BlockAddr,
    pub repetition: Repetition,
}

/// A list with one item taken out.
pub struct Removal {
    pub list: Expr,
    pub shorter: Value,
    pub position: usize,
    /// The blocks whose instances follow the list's items.
    pub family: Rc<HashSet<BlockAddr>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Origin {
    Deployed(DeploymentId),
    Open(ModuleId),
    Called(usize, BlockAddr, Option<Key>),
}

pub struct Evaluator<'w> {
    pub workspace: &'w Workspace,
    files: &'w dyn Files,
    instances: RefCell<HashMap<Origin, Rc<Instance>>>,
    /// The type of each variable and output, by the number of its declaration.
    types: RefCell<HashMap<(ModuleId, usize), Option<Type>>>,
    /// A call often passes one large value to each of its instances.
    conversions: RefCell<HashMap<(ModuleId, usize, Value), Option<Value>>>,
    /// Each deployment's state, at the addresses that pending moves lead to.
    states: RefCell<HashMap<DeploymentId, Rc<BTreeMap<Address, usize>>>>,
    /// The instances in those states that have been decoded.
    attributes: RefCell<HashMap<(Option<DeploymentId>, usize), Value>>,
    decoded_tokens: Cell<usize>,
    pub existing_moves: RefCell<ExistingMoves>,
    serials: Cell<usize>,
    pub work: Work,
}

impl<'w> Evaluator<'w> {
    pub fn new(workspace: &'w Workspace, files: &'w dyn Files, work: Work) -> Self {
        Self {
            workspace,
            files,
            instances: RefCell::default(),
            types: RefCell::default(),
            conversions: RefCell::default(),
            states: RefCell::default(),
            attributes: RefCell::default(),
            decoded_tokens: Cell::default(),
            existing_moves: RefCell::default(),
            serials: Cell::default(),
            work,
        }
    }

    fn blank(&self, module: ModuleId, deployment: Option<DeploymentId>) -> Instance {
        Instance {
            serial: self.serials.replace(self.serials.get() + 1),
            module,
            deployment,
            called_by: None,
            path: Address::default(),
            unknown_path: None,
            path_marks: Marks::empty(),
            is_switched_off: false,
            probe: None,
            removal: None,
            values: RefCell::default(),
            bare_resources: RefCell::default(),
            expansions: RefCell::default(),
            asked: RefCell::default(),
        }
    }

    fn intern(&self, origin: Origin, create: impl FnOnce() -> Instance) -> Rc<Instance> {
        if let Some(known) = self.instances.borrow().get(&origin) {
            return Rc::clone(known);
        }
        let created = Rc::new(create());
        Rc::clone(self.instances.borrow_mut().entry(origin).or_insert(created))
    }

    pub fn root(&self, deployment: DeploymentId) -> Rc<Instance> {
        self.intern(Origin::Deployed(deployment), || {
            self.blank(self.workspace.deployment(deployment).root, Some(deployment))
        })
    }

    /// The module with all its variables unknown: what is known here holds for every caller.
    pub fn open(&self, module: ModuleId) -> Rc<Instance> {
        self.intern(Origin::Open(module), || self.blank(module, None))
    }

    /// An evaluator for remarks, with a budget of its own whose end harms nothing else.
    pub fn aside(&self, steps: usize) -> Self {
        Self::new(self.workspace, self.files, Work::new(steps))
    }

    /// The same instance in this evaluator as in the one that made it.
    pub fn mirror(&self, instance: &Instance) -> Option<Rc<Instance>> {
        match (&instance.called_by, instance.deployment) {
            (Some(call), _) => self.child(&self.mirror(&call.parent)?, &call.block, &call.repetition),
            (None, Some(deployment)) => Some(self.root(deployment)),
            (None, None) => Some(self.open(instance.module)),
        }
    }

    /// The same instance, as it would be after an item is removed from a list.
    pub fn after(&self, instance: &Instance, removal: Removal) -> Rc<Instance> {
        let same_place = Instance {
            called_by: instance.called_by.clone(),
            path: instance.path.clone(),
            ..self.blank(instance.module, instance.deployment)
        };
        Rc::new(Instance { removal: Some(removal), ..same_place })
    }

    pub fn deployment_of(&self, instance: &Instance) -> Option<&'w Deployment> {
        instance.deployment.map(|id| self.workspace.deployment(id))
    }

    /// Fails only where the engine does.
    pub fn eval(&self, instance: &Rc<Instance>, repetition: &Repetition, expr: &Expr) -> Evaluated {
        Interpreter::new(&InstanceScope { evaluator: self, instance, repetition }, &self.work).eval(expr)
    }

    /// The value in one instance of a block, where a failure counts as unknown.
    pub fn value_in(&self, instance: &Rc<Instance>, repetition: &Repetition, expr: &Expr) -> Value {
        self.eval(instance, repetition, expr).unwrap_or_else(|failure| Value::failed(&failure))
    }

    pub fn value(&self, instance: &Rc<Instance>, expr: &Expr) -> Value {
        if let Some(known) = instance.asked.borrow().get(&expr.span) {
            return known.clone();
        }
        let value = self.value_in(instance, &Repetition::Single, expr);
        if expr.span.file != FileId::DETACHED {
            instance.asked.borrow_mut().insert(expr.span, value.clone());
        }
        value
    }

    pub fn keys_in_order(&self, instance: &Rc<Instance>, body: &For) -> Evaluated<Vec<Value>> {
        Interpreter::new(&InstanceScope { evaluator: self, instance, repetition: &Repetition::Single }, &self.work)
            .keys_in_order(body)
    }
}
