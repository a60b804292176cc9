//! The new `for_each` of a converted block.

use super::switches::{filter_test, under_switches};
use super::writer::{EachValue, ForEachWriter, SwitchStyle};
use crate::base::address::BlockAddr;
use crate::base::source::Span;
use crate::codemods::rekey::keys::Keying;
use crate::codemods::rekey::recognise::{Member, Numbering, projection_of_block, steps_text};
use crate::codemods::shared::{Context, instance_name};
use crate::edit::{Edit, Hcl, Loop, Text};
use crate::syntax::{Attribute, Expr, For};

pub struct NewForEach {
    pub edits: Vec<Edit>,
    pub each_value: EachValue,
}

/// Whether the block reads its item, as in `list[count.index]`.
#[derive(Clone, Copy, PartialEq)]
pub enum ItemUse {
    Read,
    Unread,
}

impl<'a> ForEachWriter<'_, 'a> {
    pub(super) fn for_each(&self, member: &Member<'a>, style: SwitchStyle, item_use: ItemUse) -> NewForEach {
        let (cx, attribute) = (self.cx, member.block.attribute);
        // The old conditional unified the types of mixed items, so the new one must too, and `each.value` is not quite the item.
        let item =
            if member.switches.is_empty() || self.plan.shape.has_one_type { EachValue::Item } else { EachValue::Other };
        let mut replaced = attribute.value().span;
        let (value, each_value) = match (member.iteration.numbering, member.parent()) {
            (Numbering::Inherited, _) | (Numbering::Projected(_), None) => {
                return NewForEach { edits: Vec::new(), each_value: EachValue::Other };
            }
            (Numbering::Custom(whole, body), _) => {
                let each_value = if body.value.without_parentheses().keyword() == Some(&body.value_var) {
                    item
                } else {
                    EachValue::Other
                };
                if attribute.span.contains(whole.span) {
                    replaced = whole.span;
                    (self.rekeyed_loop(whole, body), each_value)
                } else {
                    // The loop stands in a local, which others may read too, so the block gets a copy.
                    (under_switches(cx, &member.iteration.switches, self.rekeyed_loop(whole, body), "{}"), each_value)
                }
            }
            (Numbering::Projected(collection), Some(parent)) => {
                let steps = projection_of_block(cx, collection).map(|(_, steps)| steps).unwrap_or_default();
                (self.over_parent(member, parent, steps_text(&steps)), EachValue::Other)
            }
            // An item that is its own key is at hand as `each.key`.
            (Numbering::Count, Some(parent)) if item_use == ItemUse::Unread || *self.keying() == Keying::Item => {
                (self.over_parent(member, parent, Text::default()), EachValue::Parent)
            }
            (Numbering::Count, _) => (self.over_collection(member, style), EachValue::Item),
            (Numbering::Plain, _) => (self.over_collection(member, SwitchStyle::Conditional), item),
        };
        let mut edits = Vec::new();
        if member.has_count() {
            edits.push(rename_count(cx, attribute));
        }
        edits.push(value.replacing(replaced));
        NewForEach { edits, each_value }
    }

    /// Each instance of the parent, followed by `steps`, under its own key.
    fn over_parent(&self, member: &Member<'a>, parent: &BlockAddr, steps: Text) -> Hcl {
        let switches = &member.iteration.switches;
        if switches.is_empty() && steps.is_empty() {
            return Hcl::name(parent);
        }
        let instance = instance_name(parent, &switches.iter().map(|switch| switch.condition).collect::<Vec<_>>());
        let key = if instance == "key" { "k" } else { "key" };
        Loop::new(&format!("{key}, {instance}"), Hcl::name(parent))
            .filtered(filter_test(self.cx, switches))
            .map(key, Hcl::name(&instance).followed_by(steps))
    }

    fn over_collection(&self, member: &Member<'a>, style: SwitchStyle) -> Hcl {
        let (cx, switches, collection) = (self.cx, &member.switches[..], self.collection());
        let as_it_is = || Hcl::standalone(collection, &cx.workspace.sources);
        let as_a_loop = |variables: &str, key: Hcl, value: &str| {
            let over = Loop::new(variables, collection);
            match style {
                SwitchStyle::Filter => over.filtered(filter_test(cx, switches)).map(key, value),
                SwitchStyle::Conditional => under_switches(cx, switches, over.map(key, value), "{}"),
            }
        };
        match self.keying() {
            Keying::Item if switches.is_empty() && self.plan.shape.is_set => as_it_is(),
            Keying::Item => Hcl::call("toset", [under_switches(cx, switches, collection.into(), "[]")]),
            Keying::MapKey if style == SwitchStyle::Filter || self.plan.shape.may_be_list => {
                as_a_loop("key, value", "key".into(), "value")
            }
            Keying::MapKey => under_switches(cx, switches, as_it_is(), "{}"),
            Keying::ItemAsText | Keying::Fields(_) => {
                let item = self.loop_variable(member, &[]);
                as_a_loop(&item, self.keying().of(item.as_str()), &item)
            }
        }
    }

    /// The user's loop with its key replaced, and without its position variable if nothing else reads that.
    fn rekeyed_loop(&self, whole: &Expr, body: &For) -> Hcl {
        let (Some(key), Some(position)) = (&body.key, body.key_var.as_deref()) else { return whole.into() };
        let header = whole.span.before(body.collection.span);
        let is_read =
            body.value.mentions(position) || body.filter.as_ref().is_some_and(|filter| filter.mentions(position));
        let declaration = format!(" {position},");
        let dropped = match self.cx.text(header).find(&format!("{declaration} ")) {
            Some(offset) if !is_read => {
                Span::new(header.file, header.start + offset..header.start + offset + declaration.len())
            }
            _ => header.at_end(),
        };
        let text = Text::from(whole.span.before(dropped))
            .then(whole.span.after(dropped).before(key.span))
            .then(self.keying().of(body.value_var.as_str()))
            .then(whole.span.after(key.span));
        Hcl::respelled(whole, text)
    }
}

/// Takes the room for the longer name from the padding, so that columns aligned by hand stay so.
fn rename_count(cx: &Context<'_>, count: &Attribute) -> Edit {
    let (name, growth) = (count.name_span(), "for_each".len() - "count".len());
    let padding = cx.text(count.span.after(name)).bytes().take_while(|byte| *byte == b' ').count();
    Edit::new(Span { end: name.end + padding.saturating_sub(1).min(growth), ..name }, "for_each")
}
