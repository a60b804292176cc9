//! Blocks that have stable keys, but still look up their item's position.

use crate::base::wording::listed;
use crate::change::{Change, Code, Decided, Finding, Refusal};
use crate::codemods::rekey::keys::Keying;
use crate::codemods::rekey::moves::{Accepts, GuardedKeys, KeyOf, guard_pins};
use crate::codemods::rekey::rewrite::{Pins, stays_live};
use crate::codemods::shared::switch::peel_switches;
use crate::codemods::shared::{Context, Proposals, RepeatedBlock};
use crate::edit::Edit;
use crate::eval::value::Marks;
use crate::instance::{Instance, Repetition};
use crate::model::module::Name;
use crate::model::references::Use;
use crate::model::settings::Positions;
use crate::moves::{MovedGuard, Protects};
use crate::syntax::{Expr, ExprKind};
use std::rc::Rc;

/// A call such as `index(list, each.value)`.
struct PositionSearch<'a> {
    call: Use<'a>,
    list: &'a Expr,
}

pub fn review<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    for block in proposals.blocks_with("for_each") {
        let searches = position_searches(cx, &block);
        if searches.is_empty() {
            continue;
        }
        let mut shifting: Vec<String> = searches.iter().map(|search| search.call.argument()).collect();
        shifting.dedup();
        let pinnable: Vec<_> =
            searches.into_iter().filter(|search| !stays_live(cx, &search.call, search.list)).collect();
        if cx.settings.positions == Positions::Pin
            && let Some(first) = pinnable.first()
        {
            match pin(cx, &block, first, &pinnable) {
                Ok((change, pins)) => {
                    if proposals.propose(&block.subject, Ok(change)) {
                        pins.record(cx);
                    }
                }
                Err(refusal) => _ = proposals.propose(&block.subject, Err(refusal)),
            }
            continue;
        }
        let arguments = listed(&shifting, 6);
        let why = format!("removing an item still changes the instances after it, through the position in {arguments}");
        let next = "run `tfcodemod fix --positions pin`, or put these values into the items";
        proposals.report(Finding {
            shifting,
            ..Finding::refused(&block.subject, Refusal::new(Code::PositionRemains, why, next))
        });
    }
}

fn position_searches<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>) -> Vec<PositionSearch<'a>> {
    // Most blocks need not be parsed to tell.
    if !block.decl.occurrences().any(|(_, own)| cx.text(own.span).contains("index")) {
        return Vec::new();
    }
    let searches = cx.uses.repetition_in(block.address).iter().filter_map(|each| {
        let wanted = each.last_step();
        let call = wanted.up().filter(|call| !call.file.dialect.is_json)?;
        let [keys, item] = call.node.call("index")? else { return None };
        let list = match &keys.without_parentheses().kind {
            ExprKind::Splat { source, .. } => source,
            ExprKind::For(body) => &body.collection,
            _ => keys.argument_of("keys").or(keys.argument_of("tolist")).unwrap_or(keys),
        };
        let walks_it =
            block.attribute.value().any(&|node| cx.module.same(node, list) || Name::block_of(node).is_some());
        if item.is(wanted.node) && walks_it { Some(PositionSearch { call, list }) } else { None }
    });
    searches.collect()
}

fn pin<'a>(
    cx: &Context<'a>,
    block: &RepeatedBlock<'a>,
    first: &PositionSearch<'a>,
    all: &[PositionSearch<'a>],
) -> Decided<(Change, Pins)> {
    let mut pins = Pins::new(cx, first.list)?;
    for module_instance in cx.module_instances() {
        for repetition in cx.eval.expand(module_instance, block.address).instances.iter() {
            let number = cx.eval.value_in(module_instance, repetition, first.call.node);
            let is_certain = !number.marks.intersects(Marks::SECRET | Marks::UNCONFIRMED);
            match (repetition, number.to_index()) {
                (Repetition::Each(key, _), Ok(position)) if is_certain => {
                    pins.add(cx, module_instance, key, position)?
                }
                _ => {
                    let why = "today's positions are not known in every deployment";
                    return Err(Refusal::new(
                        Code::CannotPin,
                        why,
                        "give the inputs with `--var`, `--var-file` or `--state`",
                    ));
                }
            }
        }
    }
    if all.iter().any(|search| search.call.node != first.call.node) {
        let why = "the block looks up its position in more than one way";
        return Err(Refusal::new(Code::CannotPin, why, "write the table of numbers by hand"));
    }
    let mut edits: Vec<Edit> = all.iter().map(|search| pins.number().replacing(search.call.node.span)).collect();
    edits.push(pins.table(cx, first.call.top));
    let finding =
        Finding::fixed(&block.subject, Code::Converted, format!("its positions are pinned in `local.{}`", pins.name));
    let guards = guards(cx, block, first.call.node)?;
    Ok((Change::new(finding, edits).with_moves(Vec::new(), guards), pins))
}

/// The numbers are those of the lists that we saw. `search` is the call of `index` that they replace.
fn guards<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>, search: &'a Expr) -> Decided<Vec<MovedGuard>> {
    let list = search.call("index").and_then(<[Expr]>::first);
    let keys_at = |module_instance: &Rc<Instance>| {
        cx.eval.value(module_instance, list?).as_items()?.iter().map(|key| key.to_text().ok()).collect()
    };
    let keys = GuardedKeys {
        protects: Protects::PinnedPositions,
        switches: &peel_switches(cx.module, block.attribute.value()).0,
        list,
        key: KeyOf::Item(Keying::Item),
        accepts: Accepts::SeenLists,
        keys_at: &keys_at,
    };
    guard_pins(cx, block.address, &keys)
}
