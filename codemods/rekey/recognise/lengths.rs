//! The lengths that make up a count, and whether the count is that of some list for all inputs.

use super::projection::projected;
use crate::base::limits::Fuel;
use crate::codemods::shared::switch::count_of;
use crate::model::module::{Module, Name};
use crate::syntax::{Expr, ExprKind, Operator};

/// The lists whose lengths make up a count.
#[derive(Default)]
pub struct Lengths<'a> {
    pub lists: Vec<&'a Expr>,
    /// A conditional or a `try` chooses between a length and something else.
    pub has_other_cases: bool,
    /// One of those other cases is the number 1.
    pub may_be_one: bool,
}

impl<'a> Lengths<'a> {
    pub fn of(module: &'a Module, count: &'a Expr) -> Self {
        let mut lengths = Self::default();
        lengths.collect(module, count, &Fuel::new());
        lengths
    }

    fn collect(&mut self, module: &'a Module, count: &'a Expr, fuel: &Fuel) {
        if !fuel.take_step() {
            return;
        }
        let count = module.resolve(count);
        let parts: Vec<&Expr> = match &count.kind {
            ExprKind::Call { name, args, .. } => match name.as_str() {
                "length" => return self.lists.extend(args.first()),
                "max" | "min" | "ceil" | "floor" | "tonumber" | "try" => {
                    self.has_other_cases |= name == "try";
                    args.iter().collect()
                }
                _ => return,
            },
            ExprKind::Binary(left, Operator::Plus | Operator::Minus | Operator::Mul | Operator::Div, right) => {
                vec![left, right]
            }
            ExprKind::Conditional { then, otherwise, .. } => {
                self.has_other_cases = true;
                self.may_be_one |= then.whole_number() == Some(1) || otherwise.whole_number() == Some(1);
                vec![then, otherwise]
            }
            _ => return,
        };
        for part in parts {
            self.collect(module, part, fuel);
        }
    }
}

/// A number as a sum: of a constant, and of the lengths of lists that cannot be taken apart.
#[derive(Default)]
struct Sum<'a> {
    constant: usize,
    lists: Vec<&'a Expr>,
}

impl<'a> Sum<'a> {
    fn add_number(&mut self, module: &'a Module, number: &'a Expr, fuel: &Fuel) -> Option<()> {
        let number = module.resolve(number);
        if !fuel.take_step() {
            return None;
        }
        if let ExprKind::Binary(left, Operator::Plus, right) = &number.kind {
            self.add_number(module, left, fuel)?;
            return self.add_number(module, right, fuel);
        }
        if let Some(list) = number.argument_of("length") {
            return self.add_length(module, list, fuel);
        }
        self.constant = self.constant.checked_add(number.whole_number()?)?;
        Some(())
    }

    fn add_length(&mut self, module: &'a Module, list: &'a Expr, fuel: &Fuel) -> Option<()> {
        let whole = module.resolve(list);
        if !fuel.take_step() {
            return None;
        }
        if let Some(parts) = whole.call("concat") {
            return parts.iter().try_for_each(|part| self.add_length(module, part, fuel));
        }
        if let Some(count) = Name::block_of(whole).and_then(|block| count_of(module, &block))
            && module.resolve(count).argument_of("length").is_some()
        {
            return self.add_number(module, count, fuel);
        }
        match (&whole.kind, projected(whole)) {
            // A named list counts by its name, since an equal number of items elsewhere is a coincidence.
            (ExprKind::Tuple(items), _) if module.definition(list).is_none() => self.constant += items.len(),
            (_, Some((source, _))) => self.add_length(module, source, fuel)?,
            _ => self.lists.push(list),
        }
        Some(())
    }
}

/// Whether the count is the list's length for all inputs, as a sum of lengths is for their `concat`.
pub fn is_length_of<'a>(module: &'a Module, count: &'a Expr, list: &'a Expr) -> bool {
    let (mut counted, mut listed, fuel) = (Sum::default(), Sum::default(), Fuel::new());
    if counted.add_number(module, count, &fuel).is_none() || listed.add_length(module, list, &fuel).is_none() {
        return false;
    }
    for own in counted.lists {
        let Some(position) = listed.lists.iter().position(|other| module.same(own, other)) else { return false };
        listed.lists.swap_remove(position);
    }
    listed.lists.is_empty() && listed.constant == counted.constant
}

/// Whether the count never exceeds the length of the list, as long as that has an item.
pub fn is_within<'a>(module: &'a Module, count: &'a Expr, list: &'a Expr, fuel: &Fuel) -> bool {
    let count = module.resolve(count);
    let within = |part: &'a Expr| fuel.take_step() && is_within(module, part, list, fuel);
    match (&count.kind, count.call("min")) {
        (ExprKind::Conditional { then, otherwise, .. }, _) => within(then) && within(otherwise),
        (_, Some(arguments)) => arguments.iter().any(within),
        _ => count.whole_number().is_some_and(|number| number <= 1) || is_length_of(module, count, list),
    }
}
