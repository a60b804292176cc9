//! Rewriting `count.index`, or an `each.key` that is a position, within a converted block.

use super::pins::{Pins, stays_live};
use super::writer::{EachValue, ForEachWriter};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::{Base, IndexedList, Keying, resolve_indexed_list};
use crate::codemods::rekey::recognise::{Member, goes_within, steps_text};
use crate::codemods::shared::replace;
use crate::codemods::shared::switch::is_off;
use crate::edit::{Edit, Hcl};
use crate::instance::Repetition;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind, Operator};

/// One use of the position.
pub struct IndexUse<'a> {
    /// The whole `list[count.index]` if `lookup` is set, and otherwise the position itself.
    pub place: Use<'a>,
    pub lookup: Option<IndexedList<'a>>,
    /// Whether the old value was a number, and not a key's string.
    is_number: bool,
}

/// The edits within one block.
#[derive(Default)]
pub struct BlockRewrite {
    pub edits: Vec<Edit>,
    /// The arguments that still follow the item's position.
    pub shifting: Vec<String>,
    /// The arguments that read a number from the table of `--positions pin`.
    pub pinned: Vec<String>,
}

impl BlockRewrite {
    /// The pinned arguments that have no other use of the position.
    pub fn wholly_pinned(&self) -> Vec<String> {
        self.pinned.iter().filter(|argument| !self.shifting.contains(argument)).cloned().collect()
    }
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
        match self.lookup_around(member, &position.unwrapped()) {
            Some((place, lookup)) => IndexUse { place, lookup: Some(lookup), is_number },
            None => IndexUse { place: position, lookup: None, is_number },
        }
    }

    fn lookup_around(&self, member: &Member<'a>, position: &Use<'a>) -> Option<(Use<'a>, IndexedList<'a>)> {
        let place = position.up()?;
        let (collection, _) = place.node.as_index().filter(|(_, index)| index.is(position.node))?;
        let lookup = resolve_indexed_list(self.cx, self.family, self.plan.shape, member, collection)?;
        // A splat fails if any element lacks the part, and the rewritten look-up only if this one does.
        let may_stop_failing =
            lookup.steps.len() > 1 || lookup.steps.iter().any(|step| lookup.base == Base::Items || goes_within(step));
        if may_stop_failing && (place.in_try() || self.fails_in_a_branch(member, &place, collection)) {
            return None;
        }
        Some((place, lookup))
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

    /// Whether `--positions pin` may give this use a number that never changes.
    pub(super) fn is_pinnable(&self, found: &IndexUse<'a>) -> bool {
        found.lookup.is_none() && !stays_live(self.cx, &found.place, self.family.collection)
    }

    pub(super) fn rewrite_index_uses(
        &self,
        member: &Member<'a>,
        uses: &[IndexUse<'a>],
        each_value: EachValue,
        pins: Option<&Pins>,
    ) -> Decided<BlockRewrite> {
        let mut rewrite = BlockRewrite::default();
        for found in uses {
            let place = &found.place;
            self.ensure_nothing_hidden(member, place)?;
            if let Some(lookup) = &found.lookup
                && let Some((place, new)) = self.by_key(member, place, lookup, each_value)
            {
                rewrite.edits.extend(replace(self.cx, &place, new));
                continue;
            }
            ensure_may_compute_a_position(place)?;
            let number = match pins {
                Some(pins) if self.is_pinnable(found) => {
                    rewrite.pinned.push(place.argument());
                    pins.number()
                }
                _ => {
                    rewrite.shifting.push(place.argument());
                    self.position(member, each_value)
                }
            };
            let edit = if found.lookup.is_some()
                && let Some((_, index)) = place.node.as_index()
            {
                number.replacing(index.span)
            } else if found.is_number || converts_its_operand(place) {
                number.replacing(place.node.span)
            } else {
                Hcl::call("tostring", [number]).replacing(place.node.span)
            };
            rewrite.edits.push(edit);
        }
        rewrite.shifting.dedup();
        Ok(rewrite)
    }

    /// The look-up without a position, and where it goes. Returns `None` if the block no longer has its item at hand.
    fn by_key(
        &self,
        member: &Member<'a>,
        place: &Use<'a>,
        lookup: &IndexedList<'a>,
        each_value: EachValue,
    ) -> Option<(Use<'a>, Hcl)> {
        let has_item = each_value == EachValue::Item;
        if lookup.base == Base::Keys
            && has_item
            && let Some(outer) = self.map_lookup(place)
        {
            return Some((outer, "each.value".into()));
        }
        let start: Hcl = match &lookup.base {
            Base::Items if has_item => "each.value".into(),
            Base::Items if self.plan.keying != Keying::Item => return None,
            Base::Items | Base::Keys => "each.key".into(),
            Base::Sibling(block) => {
                let is_each_value =
                    each_value == EachValue::Parent && member.parent() == Some(block) && !place.is_address();
                if is_each_value { "each.value".into() } else { Hcl::name(block).index("each.key") }
            }
        };
        Some((place.clone(), start.followed_by(steps_text(&lookup.steps))))
    }

    /// `map[key]` or `lookup(map, key)` around a look-up of the key.
    fn map_lookup(&self, key: &Use<'a>) -> Option<Use<'a>> {
        let outer = key.up()?;
        let (map, wanted) = match (&outer.node.kind, outer.node.call("lookup")) {
            (ExprKind::Index(map, wanted), _) => (&**map, &**wanted),
            (_, Some([map, wanted])) => (map, wanted),
            _ => return None,
        };
        if wanted.is(key.node) && self.cx.module.same(map, self.family.collection) { Some(outer) } else { None }
    }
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
