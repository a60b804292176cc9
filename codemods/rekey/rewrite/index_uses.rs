//! Rewriting `count.index`, or an `each.key` that is a position, within a converted block.

use super::for_each::{EachValue, Needs};
use super::numbers::Numbers;
use super::ordered::Picking;
use super::switches::under_switches;
use super::writer::ForEachWriter;
use crate::base::address::BlockAddr;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::{Base, IndexedList, Keying, resolve_indexed_list};
use crate::codemods::rekey::positions::{JudgedNodes, PinnedNumber, PositionUse, Shift, ShiftCause, WalkedList};
use crate::codemods::rekey::recognise::{
    FirstItems, ListReaders, Member, Pairs, goes_within, instance_read_in_step, projection_of_block,
    shared_instance_read, steps_text, zero_while,
};
use crate::codemods::shared::replace;
use crate::codemods::shared::switch::{count_of, is_off, peel_switches};
use crate::edit::{Edit, Hcl};
use crate::instance::Repetition;
use crate::model::module::meta_reference;
use crate::model::references::Use;
use crate::model::settings::Positions;
use crate::syntax::{Expr, ExprKind, Operator};

/// One use of the position.
pub struct IndexUse<'a> {
    /// The whole `list[count.index]` if `lookup` is set, and otherwise the position itself.
    pub place: Use<'a>,
    pub lookup: Option<IndexedList<'a>>,
    /// Whether the old value was a number, and not a key's string.
    is_number: bool,
}

/// The edits within one block, without its `for_each`.
#[derive(Default)]
pub struct BlockRewrite<'a> {
    pub edits: Vec<Edit>,
    pub each_value: EachValue,
    /// The arguments that still follow the item's position.
    pub shifts: Vec<Shift>,
    pub pinned: Vec<PinnedNumber<'a>>,
    /// The other lists from which it reads the matching item.
    pub paired_lists: Vec<&'a Expr>,
    pub judged: JudgedNodes,
    /// The blocks outside the family whose instances it finds by its item. It is cured only if they are.
    pub follows: Vec<BlockAddr>,
}

impl<'a> ForEachWriter<'_, 'a> {
    pub(super) fn index_uses(&self, member: &Member<'a>) -> Vec<IndexUse<'a>> {
        let places = self.cx.uses.repetition_in(member.address()).iter();
        places.filter(|place| member.is_position(place.node)).map(|place| self.index_use(member, place)).collect()
    }

    fn index_use(&self, member: &Member<'a>, position: &Use<'a>) -> IndexUse<'a> {
        // `tonumber(each.key)` is the position as a number, and is replaced as a whole.
        let converted = if member.has_count() { None } else { position.passed_to("tonumber") };
        let is_number = member.has_count() || converted.is_some();
        let position = converted.unwrap_or_else(|| position.clone());
        match self.lookup_around(member, &position.unwrapped()).or_else(|| self.disguised_lookup(member, &position)) {
            Some((place, lookup)) => IndexUse { place, lookup: Some(lookup), is_number },
            None => IndexUse { place: position, lookup: None, is_number },
        }
    }

    fn lookup_around(&self, member: &Member<'a>, position: &Use<'a>) -> Option<(Use<'a>, IndexedList<'a>)> {
        let place = position.up()?;
        let (collection, _) = place.node.as_index().filter(|(_, index)| index.is(position.node))?;
        let in_another_list = || match self.keying() {
            Keying::InStep(list, theirs) if **theirs == Keying::Item && self.cx.module.same(list, collection) => {
                Some(IndexedList { base: Base::Keys, steps: Vec::new() })
            }
            _ => {
                let (block, steps) = instance_read_in_step(self.cx, self.family, member, &place)?;
                Some(IndexedList { base: Base::Sibling(block), steps })
            }
        };
        let lookup = resolve_indexed_list(self.cx, self.counted, self.plan.shape, member, collection)
            .or_else(in_another_list)?;
        // A splat fails if any element lacks the part, and the rewritten look-up only if this one does.
        let may_stop_failing =
            lookup.steps.len() > 1 || lookup.steps.iter().any(|step| lookup.base == Base::Items || goes_within(step));
        if may_stop_failing && (place.in_try() || self.fails_in_a_branch(member, &place, collection)) {
            return None;
        }
        Some((place, lookup))
    }

    /// A look-up that computes its index as the count was computed: with `single ? 0 : count.index`, or with `/` and `%`.
    fn disguised_lookup(&self, member: &Member<'a>, position: &Use<'a>) -> Option<(Use<'a>, IndexedList<'a>)> {
        let (cx, collection) = (self.cx, self.counted.collection);
        if let Some(first_items) = FirstItems::of(collection) {
            // While there is only one instance, its position is 0 anyway.
            let (is_shared, _) = first_items.one_for_all(cx.module)?;
            return self.lookup_around(member, &zero_while(cx.module, is_shared, position)?);
        }
        if let Some(pairs) = Pairs::of(collection) {
            let (side, index) = pairs.side_at(cx.module, position)?;
            let place = index.up()?;
            let (list, _) = place.node.as_index().filter(|(_, own)| own.is(index.node))?;
            if cx.module.same(list, pairs.0[side]) {
                return Some((place, IndexedList { base: Base::Side(pairs, side), steps: Vec::new() }));
            }
            let (block, _) = projection_of_block(cx, list)?;
            let count = cx.module.resolve(peel_switches(cx.module, count_of(cx.module, &block)?).1);
            count.argument_of("length").filter(|list| cx.module.same(list, pairs.0[side]))?;
            return Some((index, IndexedList { base: Base::PositionOfSide(pairs, side, block), steps: Vec::new() }));
        }
        let read = shared_instance_read(cx, self.family, member, position)?;
        Some((read.lookup, IndexedList { base: Base::SharedSibling(read.block, read.is_shared), steps: read.steps }))
    }

    /// A branch that fails lends the other no type, so it must go on failing.
    fn fails_in_a_branch(&self, member: &Member<'a>, place: &Use<'a>, collection: &Expr) -> bool {
        let cx = self.cx;
        place.ancestors.iter().any(|outer| matches!(outer.kind, ExprKind::Conditional { .. }))
            && cx.module_instances().iter().any(|module_instance| {
                !is_off(cx, module_instance, &member.switches)
                    && cx.eval.eval(module_instance, &Repetition::Single, collection).is_err()
            })
    }

    /// `readers` is for all the lists of the family.
    pub(super) fn rewrite_index_uses(
        &self,
        member: &Member<'a>,
        uses: &[IndexUse<'a>],
        readers: &ListReaders<'a>,
        numbers: &Numbers<'_, 'a>,
    ) -> Decided<BlockRewrite<'a>> {
        let cx = self.cx;
        let key_lists = self.keying().other_lists();
        let walked = WalkedList { list: self.counted.collection, switches: &member.switches, key_lists, readers };
        let (mut rewrite, mut live) = (BlockRewrite::default(), Vec::new());
        for found @ IndexUse { place, lookup, .. } in uses {
            self.ensure_nothing_hidden(member, place)?;
            if let Some(lookup) = lookup {
                rewrite.judged.by_key.insert(place.node.span);
                if let Base::PositionOfSide(.., block) = &lookup.base {
                    rewrite.judged.by_key.extend(place.parent().map(|outer| outer.span));
                    rewrite.follows.push(block.clone());
                }
                continue;
            }
            ensure_may_compute_a_position(place)?;
            rewrite.judged.positions.insert(place.node.span);
            let kind = walked.classify(cx, place);
            let pin = numbers.pin_for(place, &kind);
            if cx.settings.positions == Positions::Pin
                && let Some(pin) = pin.clone()?
            {
                let number = numbers.table(self.locals, member.address(), &pin).index("each.key");
                rewrite.edits.push(as_it_was(number, &pin.place, found.is_number || pin.number.formula.is_some()));
                rewrite.judged.positions.insert(pin.place.node.span);
                rewrite.pinned.push(pin.number);
                continue;
            }
            match (kind, pin) {
                _ if place.is_in_a_provisioner() => {}
                (PositionUse::Paired(list), _) => rewrite.paired_lists.push(list),
                (_, Ok(Some(_))) => {
                    rewrite.shifts.push(Shift { argument: place.argument(), cause: ShiftCause::PinnablePosition })
                }
                _ => rewrite.shifts.push(Shift { argument: place.argument(), cause: ShiftCause::Position }),
            }
            live.push(found);
        }

        let is_the_item =
            |place: &&Use<'a>| member.has_item_as_each_value() && meta_reference(place.node) == Some(("each", "value"));
        let old_items: Vec<&Use<'a>> = cx.uses.repetition_in(member.address()).iter().filter(is_the_item).collect();
        let lookups = || uses.iter().filter_map(|found| Some((&found.place, found.lookup.as_ref()?)));
        let reads_the_item = !old_items.is_empty()
            || lookups()
                .any(|(_, lookup)| matches!(lookup.base, Base::Items | Base::Side(..) | Base::PositionOfSide(..)));
        let each_value = self.each_value(member, Needs { item: reads_the_item, position: !live.is_empty() });
        for found in live {
            rewrite.edits.push(as_it_was(self.position(member, each_value)?, &found.place, found.is_number));
        }
        for (place, lookup) in lookups() {
            let (place, new) = self.by_key(member, place, lookup, each_value)?;
            rewrite.edits.extend(replace(cx, &place, new));
        }
        if each_value != EachValue::Item
            && let Some(item) = self.item_in(member, each_value)
        {
            rewrite.edits.extend(old_items.into_iter().map(|place| item.clone().replacing(place.node.span)));
        }
        Ok(BlockRewrite { each_value, ..rewrite })
    }

    /// The look-up without a position, and where it goes.
    fn by_key(
        &self,
        member: &Member<'a>,
        place: &Use<'a>,
        lookup: &IndexedList<'a>,
        each_value: EachValue,
    ) -> Decided<(Use<'a>, Hcl)> {
        if lookup.base == Base::Keys
            && matches!(each_value, EachValue::Item | EachValue::Both)
            && let Some(outer) = self.map_lookup(place)
        {
            return Ok((outer, self.exact_item(member, each_value)?));
        }
        let item_of = |pairs: &Pairs<'a>, side: usize| -> Decided<Hcl> {
            Ok(self.exact_item(member, each_value)?.followed_by(format!(".{}", pairs.names()[side])))
        };
        let start: Hcl = match &lookup.base {
            Base::Items => self.exact_item(member, each_value)?,
            Base::Keys => "each.key".into(),
            Base::Side(pairs, side) => item_of(pairs, *side)?,
            Base::PositionOfSide(pairs, side, _) => Hcl::call("index", [pairs.0[*side].into(), item_of(pairs, *side)?]),
            Base::SharedSibling(block, is_shared) => {
                let first_key = self.key_at(member, "0".into(), Picking::Index)?;
                Hcl::name(block).index(under_switches(self.cx, &[*is_shared], first_key, "each.key"))
            }
            Base::Sibling(block) => {
                let is_each_value =
                    each_value == EachValue::Parent && member.parent() == Some(block) && !place.is_address();
                if is_each_value { "each.value".into() } else { Hcl::name(block).index("each.key") }
            }
        };
        Ok((place.clone(), start.followed_by(steps_text(&lookup.steps))))
    }

    /// `map[key]` or `lookup(map, key)` around a look-up of the key.
    fn map_lookup(&self, key: &Use<'a>) -> Option<Use<'a>> {
        let outer = key.up()?;
        let (map, wanted) = match (&outer.node.kind, outer.node.call("lookup")) {
            (ExprKind::Index(map, wanted), _) => (&**map, &**wanted),
            (_, Some([map, wanted])) => (map, wanted),
            _ => return None,
        };
        if self.plan.shape.is_map && wanted.is(key.node) && self.cx.module.same(map, self.counted.collection) {
            Some(outer)
        } else {
            None
        }
    }
}

/// Puts the number in place of a position, which was a string unless `is_number`.
fn as_it_was(number: Hcl, place: &Use<'_>, is_number: bool) -> Edit {
    let new = if is_number || converts_its_operand(place) { number } else { Hcl::call("tostring", [number]) };
    new.replacing(place.node.span)
}

fn ensure_may_compute_a_position(place: &Use<'_>) -> Decided<()> {
    let why = if place.is_address() {
        let argument = &place.attribute.name;
        format!(
            "`{argument}` pairs it by position with a block that is not converted with it, and takes no computed index"
        )
    } else if place.runs_on_destroy() {
        "a destroy-time provisioner uses the position, and may read nothing but `self` and `each.key`".to_owned()
    } else {
        return Ok(());
    };
    let next = "make that use independent of the position (a provisioner can read it from `self`), and run again";
    Err(Refusal::new(Code::FixedReference, why, next).at(place.span()))
}

/// Whether a number and its string give the same result here.
fn converts_its_operand(place: &Use<'_>) -> bool {
    place.parent().is_some_and(|parent| match &parent.kind {
        ExprKind::Binary(_, operator, _) => !matches!(operator, Operator::Eq | Operator::NotEq),
        ExprKind::Template(_) => true,
        _ => parent.as_index().is_some_and(|(_, position)| position.is(place.node)),
    })
}
