//! Reporting and pinning the positions in blocks that have stable keys.

use super::kept_positions::{KeptPosition, PositionSource, kept_positions};
use crate::base::address::{BlockAddr, Key};
use crate::base::wording::{joined_with_and, listed};
use crate::change::{Change, Code, Decided, Finding, Refusal};
use crate::codemods::rekey::moves::{Accepts, GuardedKeys, guard_pins, guard_whole_numbers};
use crate::codemods::rekey::positions::{
    JudgedNodes, Pinner, PositionUse, Shift, ShiftCause, ShiftSearch, WalkedList, advice_on, shifting_arguments,
};
use crate::codemods::rekey::recognise::ListReaders;
use crate::codemods::rekey::rewrite::{NewLocals, Numbers, Pin, position_declaration};
use crate::codemods::shared::switch::{Switch, is_off, peel_switches};
use crate::codemods::shared::unknown::pointing_to_migrate;
use crate::codemods::shared::{Context, Proposals, RepeatedBlock};
use crate::edit::{Edit, Hcl};
use crate::eval::value::{Marks, Value};
use crate::instance::{Instance, Repetition};
use crate::model::settings::Positions;
use crate::moves::Protects;
use crate::syntax::{Expr, ExprKind};
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::rc::Rc;

pub fn review<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    let with_positions = |block: RepeatedBlock<'a>| {
        let kept = kept_positions(cx, &block);
        let (source, switches) = (kept.first()?.source, switches_of(cx, block.attribute.value()));
        Some(Review { cx, block, switches, source, kept })
    };
    let reviews: Vec<Review<'_, 'a>> =
        proposals.blocks_with("for_each").into_iter().filter_map(with_positions).collect();
    // A block is cured only if those that it reads are too, so all are judged before any is changed.
    let mut harmless = HashMap::default();
    if cx.settings.positions == Positions::Pin {
        for review in &reviews {
            review.judge(|verdict, _| {
                let is_pinned = |shift: &Shift| shift.cause == ShiftCause::PinnablePosition;
                if verdict.shifts.iter().all(is_pinned) && proposals.is_wanted(&review.block.subject) {
                    harmless.insert(review.block.address, verdict.judged);
                }
            });
        }
    }
    let mut locals = NewLocals::default();
    for review in &reviews {
        review.judge(|verdict, numbers| review.propose(verdict, numbers, &harmless, &mut locals, proposals));
    }
}

/// The conditions around a `for_each`, and its filter if that is the same for every item.
fn switches_of<'a>(cx: &Context<'a>, for_each: &'a Expr) -> Vec<Switch<'a>> {
    let (mut switches, inner) = peel_switches(cx.module, for_each);
    if let ExprKind::For(body) = &cx.module.resolve(inner).kind
        && let Some(condition) = &body.filter
        && !body.key_var.iter().chain([&body.value_var]).any(|variable| condition.mentions(variable))
    {
        switches.push(Switch { condition, on_when: true });
    }
    switches
}

struct Review<'r, 'a> {
    cx: &'r Context<'a>,
    block: RepeatedBlock<'a>,
    switches: Vec<Switch<'a>>,
    kept: Vec<KeptPosition<'a>>,
    /// That of the first position. A block with several can be reported, but not pinned.
    source: PositionSource<'a>,
}

/// What the positions in one block mean.
struct Verdict<'a> {
    shifts: Vec<Shift>,
    pins: Decided<Vec<Pin<'a>>>,
    judged: JudgedNodes,
}

impl<'a> Review<'_, 'a> {
    fn judge(&self, then: impl FnOnce(Verdict<'a>, &Numbers<'_, 'a>)) {
        let (cx, list) = (self.cx, self.source.collection());
        let readers = ListReaders::new(cx.module, [list]);
        let walked =
            WalkedList { list, switches: &self.switches, key_lists: self.source.key_lists(), readers: &readers };
        let keys = self.keys_in_each_deployment();
        let known = keys.iter().flatten().map(|(module_instance, keys)| (*module_instance, &keys[..])).collect();
        let keys_are_its_own = self.keys_at(&cx.eval.with_unknown_inputs(cx.id)).is_some();
        let numbers = Numbers::new(Pinner { cx, keys: known, keys_are_its_own, has_unseen_keys: false }, list, list);

        let (mut shifts, mut pins, mut judged) = (Vec::new(), Ok(Vec::new()), JudgedNodes::default());
        for KeptPosition { place, .. } in &self.kept {
            judged.positions.insert(place.node.span);
            let kind = walked.classify(cx, place);
            let pin = match (&kind, &keys) {
                _ if place.is_in_a_provisioner() => continue,
                (PositionUse::Paired(_), _) => continue,
                (PositionUse::Number { .. }, Err(refusal)) => Err(refusal.clone()),
                _ => numbers.pin_for(place, &kind),
            };
            judged.positions.extend(pin.iter().flatten().map(|pin| pin.place.node.span));
            let cause = if matches!(pin, Ok(Some(_))) { ShiftCause::PinnablePosition } else { ShiftCause::Position };
            shifts.push(Shift { argument: place.argument(), cause });
            match (&mut pins, pin) {
                (Ok(pins), Ok(pin)) => pins.extend(pin),
                (_, Err(refusal)) => pins = Err(refusal),
                (Err(_), Ok(_)) => {}
            }
        }
        then(Verdict { shifts, pins, judged }, &numbers);
    }

    /// `locals` are the tables that earlier blocks have added, which this one may share.
    fn propose(
        &self,
        Verdict { mut shifts, pins, judged }: Verdict<'a>,
        numbers: &Numbers<'_, 'a>,
        harmless: &HashMap<&'a BlockAddr, JudgedNodes>,
        locals: &mut NewLocals,
        proposals: &mut Proposals<'_, 'a>,
    ) {
        let (cx, subject) = (self.cx, &self.block.subject);
        if cx.settings.positions == Positions::Pin && !pins.as_ref().is_ok_and(Vec::is_empty) {
            let readers =
                ListReaders::new(cx.module, self.source.key_lists().into_iter().chain([self.source.collection()]));
            shifts.retain(|shift| shift.cause != ShiftCause::PinnablePosition);
            shifts
                .extend(ShiftSearch::among_keyed(cx, &readers, harmless).shifts_in_keyed(self.block.address, &judged));
            let more_locals = locals.clone();
            let change = pins.and_then(|pins| self.pin(numbers, &more_locals, &pins, &shifts));
            if proposals.propose(subject, change) {
                more_locals.record(cx);
                *locals = more_locals;
            }
        } else if !shifts.is_empty() {
            let shifting = shifting_arguments(&shifts);
            let arguments = listed(&shifting, 6);
            let why =
                format!("removing an item still changes the instances after it, through the position in {arguments}");
            let refusal = Refusal::new(Code::PositionRemains, why, advice_on(&shifts));
            proposals.report(Finding { shifting, ..Finding::refused(subject, refusal) });
        }
    }

    fn keys_at(&self, module_instance: &Rc<Instance>) -> Option<Vec<String>> {
        as_certain_text(self.source.keys_at(self.cx, module_instance))
    }

    /// Refuses unless each instance has just the position of its key among these.
    fn keys_in_each_deployment(&self) -> Decided<Vec<(&Rc<Instance>, Vec<String>)>> {
        let (cx, kept, mut all) = (self.cx, &self.kept, Vec::new());
        for module_instance in cx.module_instances() {
            let keys = match self.keys_at(module_instance) {
                // The table must also serve when the block is switched on.
                Some(keys) if keys.is_empty() => {
                    as_certain_text(self.source.keys_without_the_filter(cx, module_instance)).unwrap_or_default()
                }
                Some(keys) => keys,
                None if is_off(cx, module_instance, &self.switches) => continue,
                None => {
                    let why = "today's positions are not known in every deployment";
                    let next = "give the inputs with `--var`, `--var-file` or `--state`";
                    return Err(pointing_to_migrate(cx, module_instance, Refusal::new(Code::CannotPin, why, next)));
                }
            };
            let expansion = cx.eval.expand(module_instance, self.block.address);
            let is_at_its_key = |repetition: &Repetition| {
                let position = cx.eval.value_in(module_instance, repetition, kept[0].place.node).to_index().ok();
                position.and_then(|position| keys.get(position)).cloned().map(Key::Name) == repetition.key()
            };
            let has_one_source = kept.iter().all(|other| other.source.collection() == self.source.collection());
            if !has_one_source || expansion.unknown_value().is_some() || !expansion.instances.iter().all(is_at_its_key)
            {
                let why = "the block does not find its position by its key alone";
                return Err(Refusal::new(Code::CannotPin, why, "write the table of numbers by hand"));
            }
            all.push((module_instance, keys));
        }
        Ok(all)
    }

    /// `shifts` are those that stay.
    fn pin(
        &self,
        numbers: &Numbers<'_, 'a>,
        locals: &NewLocals,
        pins: &[Pin<'a>],
        shifts: &[Shift],
    ) -> Decided<Change> {
        let (cx, block) = (self.cx, &self.block);
        block.ensure_declared_once()?;
        let table = |pin: &Pin<'a>| numbers.table(locals, block.address, pin);
        let are_all_positions = pins.len() == self.kept.len() && pins.iter().all(|pin| pin.number.formula.is_none());
        let in_the_loop = match pins.first() {
            Some(pin) if are_all_positions => self.pinned_in_the_loop(table(pin)),
            _ => None,
        };
        let mut edits = in_the_loop.unwrap_or_else(|| {
            pins.iter().map(|pin| table(pin).index("each.key").replacing(pin.place.node.span)).collect()
        });
        edits.extend(locals.edit_above(cx, block));

        let tables: BTreeSet<String> =
            pins.iter().map(|pin| format!("`{}`", table(pin).plain(&cx.workspace.sources))).collect();
        let message = format!("its positions are pinned in {}", joined_with_and(&Vec::from_iter(tables)));
        let mut finding = Finding::fixed(&block.subject, Code::Converted, message);
        if !shifts.is_empty() {
            (finding.code, finding.shifting) = (Code::PositionRemains, shifting_arguments(shifts));
            finding.next_step = Some(advice_on(shifts));
        }
        // The numbers are those of the lists that we saw.
        let keys = GuardedKeys {
            protects: Protects::PinnedPositions,
            switches: &self.switches,
            list: Some(self.source.collection()),
            key: self.source.key(),
            accepts: Accepts::SeenLists,
            keys_at: &|module_instance| self.keys_at(module_instance),
        };
        let mut guards = guard_pins(cx, block.address, &keys)?;
        let pinned: Vec<_> = pins.iter().map(|pin| pin.number.clone()).collect();
        guards.extend(guard_whole_numbers(cx, block.address, &self.switches, &pinned)?);
        Ok(Change::new(finding, edits).with_moves(Vec::new(), guards))
    }

    /// Lets the block's own `for_each` carry the number in place of the position.
    fn pinned_in_the_loop(&self, table: Hcl) -> Option<Vec<Edit>> {
        let PositionSource::Loop { whole, body, carried } = self.source else { return None };
        let (key, position) = (body.key.as_ref()?, carried.keyword()?);
        if !self.block.attribute.span.contains(whole.span) {
            return None;
        }
        let mut edits = vec![table.index(key).replacing(carried.span)];
        if !whole.any(&|node| node.keyword() == Some(position) && !node.is(carried)) {
            edits.extend(position_declaration(self.cx, whole, body).map(|span| Edit::new(span, "")));
        }
        Some(edits)
    }
}

fn as_certain_text(keys: Option<Vec<Value>>) -> Option<Vec<String>> {
    let is_certain = |key: &&Value| !key.marks.intersects(Marks::SECRET | Marks::UNCONFIRMED);
    keys?.iter().map(|key| Some(key).filter(is_certain)?.to_text().ok()).collect()
}
