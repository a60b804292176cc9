//! One instance of a module, and the values that have been computed in it.

use super::repetition::{Expansion, Repetition};
use crate::base::address::{Address, BlockAddr, Key};
use crate::base::source::{Span, Word};
use crate::eval::value::{Cause, Marks, Value};
use crate::model::workspace::{DeploymentId, ModuleId};
use crate::syntax::Expr;
use foldhash::{HashMap, HashSet};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

/// A module with values for its variables.
pub struct Instance {
    /// Unique within its evaluator.
    pub serial: usize,
    pub module: ModuleId,
    /// `None` in and below a module whose inputs are left unknown on purpose.
    pub deployment: Option<DeploymentId>,
    pub called_by: Option<CalledBy>,
    /// Its address, from the topmost instance down.
    pub path: Address,
    /// If a key on the path is unknown, the reason.
    pub unknown_path: Option<Cause>,
    /// The marks of the values that gave the keys on the path.
    pub path_marks: Marks,
    /// Whether a call on the path is switched off. The instance is then what switching it on would give.
    pub is_switched_off: bool,
    /// Set in and below a module that has other inputs than its deployment gives it.
    pub(super) probe: Option<Rc<ProbeInputs>>,
    /// Set if the instance shows what a shorter list would do.
    pub(super) removal: Option<Removal>,
    pub(super) cache: Cache,
}

/// The call that makes an instance.
#[derive(Clone)]
pub struct CalledBy {
    pub parent: Rc<Instance>,
    pub block: BlockAddr,
    pub repetition: Repetition,
}

/// All that a probe knows of its deployment besides the files. Other variables and every data source are unknown.
#[derive(Clone, Default)]
pub struct ProbeInputs {
    pub variables: BTreeMap<Word, Value>,
    pub workspace: Option<String>,
}

/// Lists with the item at one position taken out.
pub struct Removal {
    /// Wherever one of these expressions stands, it evaluates to the shorter list beside it.
    pub lists: Vec<(Expr, Value)>,
    /// The position that the removed item had.
    pub position: usize,
    /// The blocks whose instances stay with their items, as they do under keys.
    pub family: HashSet<BlockAddr>,
}

/// Where a state holds the instances of resources whose keys have changed since.
#[derive(Default)]
pub(super) struct OldKeys {
    /// The old key for each new one, by the serial of the module instance and the block.
    pub known: HashMap<(usize, BlockAddr), HashMap<Key, Key>>,
    /// The resources that were read, and of which the state has other keys that are not paired yet.
    pub wanted: Vec<(Rc<Instance>, BlockAddr)>,
}

/// What has been computed in one instance. A `usize` key is the number of a declaration.
#[derive(Default)]
pub(super) struct Cache {
    pub declarations: RefCell<HashMap<usize, Progress>>,
    /// Resources as they are if none of their arguments is secret. That is enough for reading an `id`.
    pub unmarked_resources: RefCell<HashMap<usize, Value>>,
    pub expansions: RefCell<HashMap<usize, Expansion>>,
    /// Expressions by their place. Several codemods ask for the same ones.
    pub expressions: RefCell<HashMap<Span, Value>>,
}

impl Cache {
    pub fn clear(&self) {
        self.declarations.take();
        self.unmarked_resources.take();
        self.expansions.take();
        self.expressions.take();
    }
}

pub(super) enum Progress {
    /// A declaration that is read in this state depends on itself.
    Evaluating,
    Done(Value),
}

impl Instance {
    /// The calls that lead to this instance, innermost first.
    pub(super) fn calls(&self) -> impl Iterator<Item = &CalledBy> {
        std::iter::successors(self.called_by.as_ref(), |call| call.parent.called_by.as_ref())
    }
}
