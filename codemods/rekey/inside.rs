//! Rewriting `count.index`, or a positional `each.key`, within a converted block.

use super::evidence::is_off;
use super::family::Member;
use super::keying::Keying;
use super::lookup::{Base, Projection, goes_within, steps_text};
use super::pin::{Pins, stays_live};
use super::spelling::{EachValue, Speller, replace};
use crate::change::{Code, Decided, Refusal};
use crate::edit::{Edit, Text, text};
use crate::instance::Repetition;
use crate::model::references::Use;
use crate::syntax::{ExprKind, Operator};

/// One use of the position.
pub struct PositionUse<'a> {
    /// The position, or the look-up that it is the index of.
    pub place: Use<'a>,
    pub reads: Option<Projection<'a>>,
    /// Whether the old value was a number, and not a key's string.
    is_number: bool,
}

#[derive(Default)]
pub struct Inside {
    pub edits: Vec<Edit>,
    /// The arguments that still follow the item's position.
    pub shifting: Vec<String>,
    pub pinned: Vec<String>,
}

impl<'a> Speller<'_, 'a> {
    pub fn position_uses(&self, member: &Member<'a>) -> Vec<PositionUse<'a>> {
        let positions =
            self.cx.uses.repetition_in(member.block()).iter().filter(|place| member.is_position(place.node));
        let classify = |position: &Use<'a>| {
            let converted = position.passed_to("tonumber").filter(|_| !member.walk.numbering.is_count());
            let is_number = converted.is_some() || member.walk.numbering.is_count();
            let position = converted.unwrap_or_else(|| position.clone());
            let wrapped = position.unwrapped();
            let lookup = wrapped.up().and_then(|holder| {
                let (collection, _) = holder.node.lookup().filter(|(_, at)| at.is(wrapped.node))?;
                let projection = self.family.project(self.cx, self.evidence.shape, member, collection)?;
                // A splat fails if any element lacks the part, and the look-up only if this one does.
                let may_fail = projection.steps.len() > 1
                    || projection.steps.iter().any(|step| projection.base == Base::Items || goes_within(step));
                // A branch that fails lends the other no type.
                let fails_in_a_branch = || {
                    let fails = |site| self.cx.eval.eval(site, &Repetition::Single, collection).is_err();
                    holder.ancestors.iter().any(|outer| matches!(outer.kind, ExprKind::Conditional { .. }))
                        && self.cx.sites().iter().any(|site| !is_off(self.cx, site, &member.guards) && fails(site))
                };
                (!(may_fail && (holder.in_try() || fails_in_a_branch()))).then_some((holder, projection))
            });
            match lookup {
                Some((place, projection)) => PositionUse { place, reads: Some(projection), is_number },
                None => PositionUse { place: position, reads: None, is_number },
            }
        };
        positions.map(classify).collect()
    }

    pub fn rewrite_inside(
        &self,
        member: &Member<'a>,
        uses: &[PositionUse<'a>],
        each_value: EachValue,
        pins: Option<&Pins>,
    ) -> Decided<Inside> {
        let mut inside = Inside::default();
        for found in uses {
            self.ensure_nothing_hidden(member, &found.place)?;
            let place = &found.place;
            let text = match found
                .reads
                .as_ref()
                .and_then(|projection| self.by_key(member, place, projection, each_value))
            {
                Some((place, text)) => {
                    inside.edits.extend(replace(&place, text));
                    continue;
                }
                None if place.runs_on_destroy() || place.is_address() => {
                    let why = if place.is_address() {
                        format!(
                            "`{}` pairs it by position with a block that is not converted with it, and takes no computed index",
                            place.attribute.name
                        )
                    } else {
                        "a destroy-time provisioner uses the position, and may read nothing but `self` and `each.key`"
                            .to_owned()
                    };
                    let next = "make that use independent of the position (a provisioner can read it from `self`), and run again";
                    return Err(Refusal::new(Code::FixedReference, why, next).at(place.span()));
                }
                None => match pins
                    .filter(|_| found.reads.is_none() && !stays_live(self.cx, place, self.family.collection))
                {
                    Some(pins) => {
                        inside.pinned.push(place.argument());
                        pins.lookup()
                    }
                    None => {
                        inside.shifting.push(place.argument());
                        self.position(member, each_value)
                    }
                },
            };
            let (span, is_index) = match place.node.lookup().filter(|_| found.reads.is_some()) {
                Some((_, position)) => (position.span, true),
                None => (place.node.span, converts_its_operand(place)),
            };
            inside
                .edits
                .push(Edit::new(span, if found.is_number || is_index { text } else { text!["tostring(", text, ")"] }));
        }
        inside.shifting.dedup();
        Ok(inside)
    }

    /// The look-up without a position, and where it goes.
    fn by_key(
        &self,
        member: &Member<'a>,
        place: &Use<'a>,
        projection: &Projection<'a>,
        each_value: EachValue,
    ) -> Option<(Use<'a>, Text)> {
        let start: Text = match &projection.base {
            Base::Items if each_value == EachValue::Item => "each.value".into(),
            Base::Items if self.evidence.keying == Keying::Item => "each.key".into(),
            Base::Items => return None,
            Base::Keys => match self.map_lookup(place).filter(|_| each_value == EachValue::Item) {
                Some(outer) => return Some((outer, "each.value".into())),
                None => "each.key".into(),
            },
            Base::Sibling(block)
                if each_value == EachValue::Parent && member.parent() == Some(block) && !place.is_address() =>
            {
                "each.value".into()
            }
            Base::Sibling(block) => format!("{block}[each.key]").into(),
        };
        Some((place.clone(), start.then(steps_text(&projection.steps))))
    }

    /// `map[key]` or `lookup(map, key)` around a look-up of the key.
    fn map_lookup(&self, key: &Use<'a>) -> Option<Use<'a>> {
        let outer = key.up()?;
        let (map, wanted) = match (&outer.node.kind, outer.node.call("lookup")) {
            (ExprKind::Index(map, wanted), _) => (&**map, &**wanted),
            (_, Some([map, wanted])) => (map, wanted),
            _ => return None,
        };
        (wanted.is(key.node) && self.cx.module.same(map, self.family.collection)).then_some(outer)
    }
}

/// Whether a number and its string give the same result here.
fn converts_its_operand(place: &Use<'_>) -> bool {
    place.parent().is_some_and(|parent| match &parent.kind {
        ExprKind::Binary(_, operator, _) => !matches!(operator, Operator::Eq | Operator::NotEq),
        ExprKind::Template(_) => true,
        _ => parent.lookup().is_some_and(|(_, position)| position.is(place.node)),
    })
}
