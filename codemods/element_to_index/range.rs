//! Whether a position is below a block's `count`, whatever the inputs are.

use crate::codemods::shared::SplatOfInstances;
use crate::codemods::shared::switch::{block_listed_by, count_of, is_switch, peel_switches};
use crate::model::module::Module;
use crate::model::references::Use;
use crate::syntax::Expr;

/// `position` is a literal or `count.index`. Both forms fail without any instance, so position 0 always holds, and no
/// switch matters.
pub fn holds<'a>(module: &'a Module, place: &Use<'a>, splat: &SplatOfInstances<'a>, position: &Expr) -> bool {
    let (_, available) = peel_switches(module, splat.count);
    let available_number = module.resolve(available).whole_number();
    if let Some(position) = position.whole_number() {
        return position == 0 || available_number.is_some_and(|count| position < count);
    }
    let Some(own_count) = place.owner().and_then(|owner| count_of(module, &owner)) else { return false };
    let (_, needed) = peel_switches(module, own_count);
    let needed_number = module.resolve(needed).whole_number();
    let counted = |count: &Expr| module.resolve(count).argument_of("length").and_then(block_listed_by);
    is_switch(module, own_count)
        || needed_number.is_some_and(|needed| needed <= available_number.unwrap_or(1))
        || counted(needed).as_ref() == Some(&splat.block)
        || counted(available).is_some_and(|block| Some(block) == place.owner())
        || module.resolve(needed) == module.resolve(available)
}
