//! The evaluator's caches, and the instances at which evaluation starts.

use super::module_instance::{Cache, Instance, OldKeys};
use crate::base::address::{Address, BlockAddr, Key};
use crate::eval::value::{Marks, Type, Value};
use crate::eval::{Files, Work};
use crate::model::workspace::{Deployment, DeploymentId, ModuleId, Workspace};
use crate::moves::ExistingMoves;
use foldhash::HashMap;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Evaluates the modules of one group, within one budget of work.
pub struct Evaluator<'w> {
    pub workspace: &'w Workspace,
    pub work: Work,
    pub existing_moves: RefCell<ExistingMoves>,
    pub(super) files: &'w dyn Files,
    instances: RefCell<HashMap<Origin, Rc<Instance>>>,
    next_serial: Cell<usize>,
    /// The declared type of each variable and output, by the number of its declaration. `None` is an invalid type.
    pub(super) types: RefCell<HashMap<(ModuleId, usize), Option<Type>>>,
    /// Values converted to those types, or `None` if they do not fit. A call often passes one large value to each of
    /// its instances.
    pub(super) conversions: RefCell<HashMap<(ModuleId, usize, Value), Option<Value>>>,
    /// Each deployment's `State::instances`, at the addresses that pending moves lead to.
    pub(super) states: RefCell<HashMap<DeploymentId, Rc<BTreeMap<Address, usize>>>>,
    /// The attributes that have been decoded from those states, by their position in `State::recorded`.
    pub(super) attributes: RefCell<HashMap<(Option<DeploymentId>, usize), Value>>,
    pub(super) decoded_tokens: Cell<usize>,
    /// Set if resources are read from the state too. That is only right for a configuration that plans already.
    pub(super) resources_in_state: Option<RefCell<OldKeys>>,
    /// The option that is taken at each of these choices, whose conditions or keys are unknown.
    pub(super) assumed_options: HashMap<u64, usize>,
}

/// What identifies an instance, so that it is made only once.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Deployed(DeploymentId),
    UnknownInputs(ModuleId),
    Called { parent_serial: usize, block: BlockAddr, key: Option<Key> },
}

impl<'w> Evaluator<'w> {
    pub fn new(workspace: &'w Workspace, files: &'w dyn Files, work: Work) -> Self {
        Self {
            workspace,
            work,
            existing_moves: RefCell::default(),
            files,
            instances: RefCell::default(),
            next_serial: Cell::default(),
            types: RefCell::default(),
            conversions: RefCell::default(),
            states: RefCell::default(),
            attributes: RefCell::default(),
            decoded_tokens: Cell::default(),
            resources_in_state: None,
            assumed_options: HashMap::default(),
        }
    }

    /// The same, but a resource has the attributes that the deployment's state shows for it.
    pub fn reading_resources_from_state(self) -> Self {
        Self { resources_in_state: Some(RefCell::default()), ..self }
    }

    /// Makes every instance compute its values again.
    pub(super) fn forget_values(&self) {
        for instance in self.instances.borrow().values() {
            instance.cache.clear();
        }
    }

    /// A second evaluator for the same workspace, with its own caches and a budget of `steps`. It is for optional
    /// work, such as remarks in the report, which must not use up this one's budget.
    pub fn with_own_budget(&self, steps: usize) -> Self {
        Self::new(self.workspace, self.files, Work::new(steps))
    }

    /// The root module of a deployment, with the deployment's inputs.
    pub fn root(&self, deployment: DeploymentId) -> Rc<Instance> {
        self.intern(Origin::Deployed(deployment), || {
            self.new_instance(self.workspace.deployment(deployment).root, Some(deployment))
        })
    }

    /// An instance of the module in which all variables are unknown. A value that is known in it is the same for every
    /// caller.
    pub fn with_unknown_inputs(&self, module: ModuleId) -> Rc<Instance> {
        self.intern(Origin::UnknownInputs(module), || self.new_instance(module, None))
    }

    pub fn deployment_of(&self, instance: &Instance) -> Option<&'w Deployment> {
        instance.deployment.map(|id| self.workspace.deployment(id))
    }

    /// An instance without a caller, in which nothing has been evaluated yet.
    pub(super) fn new_instance(&self, module: ModuleId, deployment: Option<DeploymentId>) -> Instance {
        Instance {
            serial: self.next_serial.replace(self.next_serial.get() + 1),
            module,
            deployment,
            called_by: None,
            path: Address::default(),
            unknown_path: None,
            path_marks: Marks::empty(),
            is_switched_off: false,
            probe: None,
            removal: None,
            cache: Cache::default(),
        }
    }

    /// The instance of this origin. `create` makes it if it does not exist yet.
    pub(super) fn intern(&self, origin: Origin, create: impl FnOnce() -> Instance) -> Rc<Instance> {
        if let Some(known) = self.instances.borrow().get(&origin) {
            return Rc::clone(known);
        }
        let created = Rc::new(create());
        Rc::clone(self.instances.borrow_mut().entry(origin).or_insert(created))
    }
}
