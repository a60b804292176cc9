//! All the values that an expression may have, where unknown conditions and keys pick among known ones.

use super::evaluator::Evaluator;
use super::module_instance::Instance;
use crate::base::limits::MAX_ALTERNATIVES;
use crate::eval::value::Value;
use crate::syntax::Expr;
use foldhash::HashMap;
use std::rc::Rc;

impl Evaluator<'_> {
    /// Returns `None` if one of them is still unknown, or if there are too many. Two places are tried independently,
    /// even if they read one condition, so some of the values may be impossible.
    pub fn alternatives(&self, instance: &Rc<Instance>, expr: &Expr) -> Option<Vec<Value>> {
        // Another evaluator could not make such an instance again.
        if instance.probe.is_some() || instance.removal.is_some() {
            return None;
        }
        let (mut found, mut open, mut tried) = (Vec::new(), vec![HashMap::default()], 0);
        while let Some(assumed) = open.pop() {
            let value = if assumed.is_empty() {
                self.value(instance, expr)
            } else {
                self.value_assuming(instance, expr, &assumed)?
            };
            let Some(unknown) = value.as_unknown() else {
                found.push(value);
                continue;
            };
            let choice = unknown.choice?;
            tried += choice.options;
            if tried > MAX_ALTERNATIVES {
                return None;
            }
            for option in (0..choice.options).rev() {
                let mut more = assumed.clone();
                more.insert(choice.id, option);
                open.push(more);
            }
        }
        Some(found)
    }

    /// The work is charged to this evaluator.
    fn value_assuming(&self, instance: &Instance, expr: &Expr, assumed: &HashMap<u64, usize>) -> Option<Value> {
        let budget = self.work.steps_left() / MAX_ALTERNATIVES;
        let mut other = self.with_own_budget(budget);
        other.assumed_options = assumed.clone();
        let value = other.value(&other.same_instance_as(instance)?, expr);
        self.work.spend(budget.saturating_sub(other.work.steps_left())).ok()?;
        if other.work.is_exhausted() { None } else { Some(value) }
    }
}
