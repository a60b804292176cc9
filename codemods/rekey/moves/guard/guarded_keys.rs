//! What a guard protects, and the condition by which it does.

use crate::codemods::rekey::keys::Keying;
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::Switch;
use crate::edit::Text;
use crate::eval::value::Value;
use crate::instance::Instance;
use crate::moves::Protects;
use crate::syntax::{Expr, For};
use std::rc::Rc;

/// The keys of a block, in the order of its old positions.
#[derive(Clone)]
pub struct GuardedKeys<'g, 'a> {
    pub protects: Protects,
    /// The conditions without which the block has no instances.
    pub switches: &'g [Switch<'a>],
    /// What the keys are taken from, unless that cannot be copied.
    pub list: Option<&'a Expr>,
    pub key: KeyOf<'a>,
    pub accepts: Accepts,
    /// The keys in a module instance, if they are known there.
    pub keys_at: &'g dyn Fn(&Rc<Instance>) -> Option<Vec<String>>,
}

/// How a list gives its keys.
#[derive(Clone)]
pub enum KeyOf<'a> {
    Item(Keying<'a>),
    /// The list is the collection of this loop, which has a key and perhaps a filter.
    Loop(&'a For),
}

/// Which lists the guard lets pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Accepts {
    /// One set of `moved` blocks serves any list that agrees with it on every index that the list has.
    AgreeingLists,
    /// Each deployment has moves of its own, so only the very lists that we saw pass.
    SeenLists,
}

impl Accepts {
    pub fn of_moves(cx: &Context<'_>) -> Self {
        if cx.settings.writes_scripts { Self::SeenLists } else { Self::AgreeingLists }
    }
}

/// A guard's condition, with the table of keys that it reads.
pub struct Check {
    pub condition: Text,
    pub table: Option<Value>,
}
