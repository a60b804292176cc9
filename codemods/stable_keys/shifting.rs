//! Blocks that have stable keys, but still look up their item's position.

use super::CODEMOD;
use crate::base::address::BlockAddr;
use crate::base::wording::listed;
use crate::change::{Change, Code, Decided, Finding, Refusal, Subject};
use crate::codemods::rekey::{Accepts, GuardedKeys, KeyOf, Keying, Pins, guard_pins, stays_live};
use crate::codemods::switch::peel_guards;
use crate::codemods::{Context, Outcome};
use crate::edit::Edit;
use crate::eval::value::Marks;
use crate::instance::Instance;
use crate::instance::Repetition;
use crate::model::references::Use;
use crate::model::settings::Positions;
use crate::moves::{MovedGuard, Protects};
use crate::syntax::{Expr, ExprKind};
use std::rc::Rc;

pub fn review(cx: &Context<'_>, outcome: &mut Outcome) {
    let judged = outcome.judged();
    for (block, decl) in cx.module.blocks() {
        let Some(attribute) = decl.attribute("for_each") else { continue };
        if !decl.occurrences().any(|(_, part)| cx.text(part.span).contains("index")) {
            continue;
        }
        let subject = cx.subject(CODEMOD.name, block, attribute.span);
        let lookups = position_lookups(cx, block);
        if lookups.is_empty() || judged.contains(&subject.span) || !cx.is_wanted(&subject) || !cx.is_targeted(block) {
            continue;
        }
        let mut shifting: Vec<String> = lookups.iter().map(|(place, _)| place.argument()).collect();
        shifting.dedup();
        let pinnable: Vec<_> = lookups.into_iter().filter(|(place, list)| !stays_live(cx, place, list)).collect();
        if cx.settings.positions == Positions::Pin && !pinnable.is_empty() {
            let decision = pin(cx, &subject, &pinnable);
            outcome.record(&subject, decision);
        } else {
            let why = format!(
                "removing an item still changes the instances after it, through the position in {}",
                listed(&shifting, 6)
            );
            let refusal = Refusal::new(
                Code::PositionRemains,
                why,
                "run `tfcodemod fix --positions pin`, or put these values into the items",
            );
            outcome.refusals.push(Finding { shifting, ..subject.refused(refusal) });
        }
    }
}

/// Each `index(list, each.…)` in the block, with its list.
fn position_lookups<'a>(cx: &Context<'a>, block: &BlockAddr) -> Vec<(Use<'a>, &'a Expr)> {
    let lookups = cx.uses.repetition_in(block).iter().filter_map(|each| {
        let wanted = each.last_step();
        let call = wanted.up().filter(|call| !call.file.dialect.is_json)?;
        let [keys, item] = call.node.call("index")? else { return None };
        let list = match &keys.bare().kind {
            ExprKind::Splat { source, .. } => source,
            ExprKind::For(body) => &body.collection,
            _ => keys.argument_of("keys").or(keys.argument_of("tolist")).unwrap_or(keys),
        };
        let walks_it = cx
            .module
            .block(block)?
            .value("for_each")?
            .any(&|node| cx.module.same(node, list) || crate::model::module::Name::block_of(node).is_some());
        (item.is(wanted.node) && walks_it).then_some((call, list))
    });
    lookups.collect()
}

fn pin<'a>(cx: &Context<'a>, subject: &Subject, lookups: &[(Use<'a>, &Expr)]) -> Decided<Change> {
    let unknown = || {
        Refusal::new(
            Code::CannotPin,
            "today's positions are not known in every deployment",
            "give the inputs with `--var`, `--var-file` or `--state`",
        )
    };
    let Some((first, list)) = lookups.first() else { return Err(unknown()) };
    let mut pins = Pins::new(cx, list)?;
    for site in cx.sites() {
        for repetition in cx.eval.expand(site, &subject.block).instances.iter() {
            let number = cx.eval.value_in(site, repetition, first.node);
            match (repetition, number.to_index()) {
                (Repetition::Each(key, _), Ok(position))
                    if !number.marks.intersects(Marks::SECRET | Marks::UNCONFIRMED) =>
                {
                    pins.add(cx, site, key, position)?
                }
                _ => return Err(unknown()),
            }
        }
    }
    if lookups.iter().any(|(place, _)| place.node != first.node) {
        return Err(Refusal::new(
            Code::CannotPin,
            "the block looks up its position in more than one way",
            "write the table of numbers by hand",
        ));
    }
    let mut edits: Vec<Edit> = lookups.iter().map(|(place, _)| Edit::new(place.node.span, pins.lookup())).collect();
    edits.push(pins.table(cx, first.top));
    cx.permit(subject, &edits)?;
    let mut finding = subject.fixed(Code::Converted, format!("its positions are pinned in `local.{}`", pins.name));
    finding.guards = guards(cx, &subject.block, first.node)?;
    pins.record(cx);
    Ok(Change { edits, findings: vec![finding] })
}

/// The numbers are those of the lists that we saw. `lookup` is the call of `index` that they replace.
fn guards<'a>(cx: &Context<'a>, block: &BlockAddr, lookup: &'a Expr) -> Decided<Vec<MovedGuard>> {
    let for_each = cx.module.block(block).and_then(|decl| decl.value("for_each"));
    let switches = for_each.map(|for_each| peel_guards(cx.module, for_each).0).unwrap_or_default();
    let list = lookup.call("index").and_then(<[Expr]>::first);
    let keys_at =
        |site: &Rc<Instance>| cx.eval.value(site, list?).as_items()?.iter().map(|key| key.to_text().ok()).collect();
    let (protects, key) = (Protects::PinnedPositions, KeyOf::Item(Keying::Item));
    guard_pins(
        cx,
        block,
        &GuardedKeys { protects, switches: &switches, list, key, accepts: Accepts::SeenLists, keys_at: &keys_at },
    )
}
