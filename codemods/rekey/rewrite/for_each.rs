//! The new `for_each` of a converted block.

use super::named::Shape;
use super::switches::{filter_test, under_switches};
use super::writer::{ForEachWriter, SwitchStyle};
use crate::base::address::BlockAddr;
use crate::base::source::Span;
use crate::change::Decided;
use crate::codemods::rekey::keys::{Keying, LoopNames};
use crate::codemods::rekey::recognise::{Member, Numbering, Pairs, projection_of_block, steps_text};
use crate::codemods::shared::{Context, block_label, instance_name, name_in};
use crate::edit::{Edit, Hcl, Loop, Text};
use crate::syntax::{Attribute, Expr, For};

const POSITION_FIELD: &str = "position";

/// What a converted block needs of its item besides the key.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub item: bool,
    pub position: bool,
}

/// What `each.value` is in a converted block.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum EachValue {
    #[default]
    Item,
    Position,
    /// An object that holds the item and its position.
    Both,
    /// The instance of the block that it follows.
    Parent,
    /// Whatever the user's own `for_each` gives.
    Unchanged,
}

impl<'a> ForEachWriter<'_, 'a> {
    pub(super) fn each_value(&self, member: &Member<'a>, needs: Needs) -> EachValue {
        // An item that is its own key is at hand as `each.key`.
        let needs_item = needs.item && *self.keying() != Keying::Item;
        match member.iteration.numbering {
            Numbering::Custom(..) if member.has_item_as_each_value() => EachValue::Item,
            Numbering::Custom(..) | Numbering::Projected(_) | Numbering::Inherited => EachValue::Unchanged,
            Numbering::Count | Numbering::Plain if needs.position && needs_item => EachValue::Both,
            Numbering::Count | Numbering::Plain if needs.position => EachValue::Position,
            Numbering::Count if member.parent().is_some() && !needs_item => EachValue::Parent,
            Numbering::Count | Numbering::Plain => EachValue::Item,
        }
    }

    /// What takes the place of the `each.value` that was the item, or of `list[count.index]`.
    pub(super) fn item_in(&self, member: &Member<'a>, each_value: EachValue) -> Option<Hcl> {
        match each_value {
            EachValue::Item => Some("each.value".into()),
            EachValue::Both => Some(Hcl::name(format!("each.value.{}", self.item_field(member)))),
            _ if *self.keying() == Keying::Item => Some("each.key".into()),
            _ => None,
        }
    }

    /// The item exactly as the list holds it.
    pub(super) fn exact_item(&self, member: &Member<'a>, each_value: EachValue) -> Decided<Hcl> {
        // A `for_each` behind a conditional has always unified the types of mixed items.
        let may_be_converted = !member.has_count() && !member.switches.is_empty() && !self.plan.shape.has_one_type;
        match self.item_in(member, each_value) {
            Some(item) if !may_be_converted || *self.keying() == Keying::Item => Ok(item),
            _ => self.read_from_a_local(
                member,
                EachValue::Item,
                &format!("{}_by_key", name_in(self.collection()).unwrap_or("items")),
            ),
        }
    }

    pub(super) fn position(&self, member: &Member<'a>, each_value: EachValue) -> Decided<Hcl> {
        match each_value {
            EachValue::Position => Ok("each.value".into()),
            EachValue::Both => Ok(Hcl::name(format!("each.value.{POSITION_FIELD}"))),
            _ => self.read_from_a_local(
                member,
                EachValue::Position,
                &format!("{}_positions", block_label(member.address())),
            ),
        }
    }

    /// For a block whose `for_each` has no room for it.
    fn read_from_a_local(&self, member: &Member<'a>, value: EachValue, name: &str) -> Decided<Hcl> {
        let by_key = self.loop_over_items(member, self.switch_style(member)?, value, None);
        Ok(self.locals.add(self.cx, member.address(), &[name.to_owned()], by_key, None).index("each.key"))
    }

    fn item_field(&self, member: &Member<'a>) -> String {
        let name = self.loop_names(member, &[]).item;
        if name == POSITION_FIELD { "item".to_owned() } else { name }
    }

    /// It reads the list from a local if a reference has put it there, so the references come first.
    pub fn for_each(&self, member: &Member<'a>, each_value: EachValue) -> Decided<Vec<Edit>> {
        let (cx, attribute, style) = (self.cx, member.block.attribute, self.switch_style(member)?);
        let mut replaced = attribute.value().span;
        let value = match (member.iteration.numbering, member.parent()) {
            (Numbering::Inherited, _) | (Numbering::Projected(_), None) => return Ok(Vec::new()),
            (Numbering::Custom(whole, body), _) if attribute.span.contains(whole.span) => {
                replaced = whole.span;
                self.rekeyed_loop(whole, body)
            }
            // The loop stands in a local, which others may read too, so the block gets a copy.
            (Numbering::Custom(whole, body), _) => {
                under_switches(cx, &member.iteration.switches, self.rekeyed_loop(whole, body), "{}")
            }
            (Numbering::Projected(collection), Some(parent)) => {
                let steps = projection_of_block(cx, collection).map(|(_, steps)| steps).unwrap_or_default();
                self.over_parent(member, parent, steps_text(&steps))
            }
            (Numbering::Count, Some(parent)) if each_value == EachValue::Parent => {
                self.over_parent(member, parent, Text::default())
            }
            (Numbering::Count, _) => self.over_collection(member, style, each_value, self.items_in_a_local(member)),
            (Numbering::Plain, _) => {
                let keeps_its_types = member.switches.is_empty() || self.plan.shape.has_one_type;
                let local = if keeps_its_types { self.items_in_a_local(member) } else { None };
                self.over_collection(member, SwitchStyle::Conditional, each_value, local)
            }
        };
        if !member.has_count() {
            return Ok(vec![value.replacing(replaced)]);
        }
        let rename = rename_count(cx, attribute);
        if !self.collection().is_built() {
            return Ok(vec![rename, value.replacing(replaced)]);
        }
        // The list holds a copy of the old count, and a copy would take along an edit of exactly that text.
        let rest = attribute.span.after(rename.span);
        Ok(vec![rename, Edit::new(rest, Text::from(rest.before(replaced)).then(value))])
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

    /// `local` holds the items already, under the member's switches.
    fn over_collection(
        &self,
        member: &Member<'a>,
        style: SwitchStyle,
        each_value: EachValue,
        local: Option<Hcl>,
    ) -> Hcl {
        let (cx, shape) = (self.cx, self.plan.shape);
        let as_it_is = || match self.named {
            Some(named) => named.text.clone(),
            None => Hcl::standalone(self.collection(), &cx.workspace.sources),
        };
        let is_surely_a_map = self.named.is_some() || !shape.may_be_list;
        let needs_no_filter = style == SwitchStyle::Conditional || local.is_some();
        match self.keying() {
            _ if each_value != EachValue::Item => self.loop_over_items(member, style, each_value, local),
            Keying::Item if member.switches.is_empty() && shape.is_set => local.unwrap_or_else(as_it_is),
            Keying::Item => Hcl::call(
                "toset",
                [local.unwrap_or_else(|| under_switches(cx, &member.switches, self.collection().into(), "[]"))],
            ),
            _ if self.walks_a_map() && is_surely_a_map && needs_no_filter => {
                local.unwrap_or_else(|| under_switches(cx, &member.switches, as_it_is(), "{}"))
            }
            _ => self.loop_over_items(member, style, each_value, local),
        }
    }

    /// `{ for … : key => value }`, under the member's switches.
    fn loop_over_items(
        &self,
        member: &Member<'a>,
        style: SwitchStyle,
        each_value: EachValue,
        local: Option<Hcl>,
    ) -> Hcl {
        let switches = if local.is_some() { &[][..] } else { &member.switches[..] };
        let list = local.unwrap_or_else(|| self.list_text());
        let LoopNames { item, position } = self.loop_names(member, &[]);
        let has_position = each_value != EachValue::Item || self.keying().reads_the_position();
        let (over, key, item) = match (self.keying(), has_position) {
            (_, false) if self.walks_a_map() => (Loop::new("key, value", list), "key".into(), "value".into()),
            (Keying::MapKey, true) => {
                let over = Loop::new(&format!("{position}, key"), self.with_positions(list.clone()));
                (over, "key".into(), list.index("key"))
            }
            (keying, false) => (Loop::new(&item, list), keying.of(item.as_str(), &position), Hcl::name(&item)),
            (keying, true) => {
                let over = Loop::new(&format!("{position}, {item}"), self.with_positions(list));
                (over, keying.of(item.as_str(), &position), Hcl::name(&item))
            }
        };
        let item = match (self.named, Pairs::of(self.collection())) {
            (Some(named), _) if named.shape == Shape::List => item.followed_by(format!(".{}", named.field)),
            (None, Some(pairs)) => {
                Hcl::object(pairs.names().into_iter().zip(["0", "1"].map(|side| item.clone().index(side))))
            }
            _ => item,
        };
        let value = match each_value {
            EachValue::Position => Hcl::name(&position),
            EachValue::Both => {
                Hcl::object([(self.item_field(member), item), (POSITION_FIELD.to_owned(), Hcl::name(&position))])
            }
            _ => item,
        };
        match style {
            SwitchStyle::Filter => over.filtered(filter_test(self.cx, switches)).map(key, value),
            SwitchStyle::Conditional => under_switches(self.cx, switches, over.map(key, value), "{}"),
        }
    }

    /// The user's loop with its key replaced, and without its position variable if nothing else reads that.
    fn rekeyed_loop(&self, whole: &Expr, body: &For) -> Hcl {
        let (Some(key), Some(position)) = (&body.key, body.key_var.as_deref()) else { return whole.into() };
        let is_read = self.keying().reads_the_position()
            || body.value.mentions(position)
            || body.filter.as_ref().is_some_and(|filter| filter.mentions(position));
        let unread = if is_read { None } else { position_declaration(self.cx, whole, body) };
        let dropped = unread.unwrap_or(body.collection.span.at_start());
        let text = Text::from(whole.span.before(dropped))
            .then(whole.span.after(dropped).before(key.span))
            .then(self.keying().of(body.value_var.as_str(), position))
            .then(whole.span.after(key.span));
        Hcl::respelled(whole, text)
    }
}

/// The ` i,` in `for i, item in list`, unless it is laid out in some other way.
pub fn position_declaration(cx: &Context<'_>, whole: &Expr, body: &For) -> Option<Span> {
    let (header, declaration) = (whole.span.before(body.collection.span), format!(" {},", body.key_var.as_ref()?));
    let start = header.start + cx.text(header).find(&format!("{declaration} "))?;
    Some(Span::new(header.file, start..start + declaration.len()))
}

/// Takes the room for the longer name from the padding, so that columns aligned by hand stay so.
fn rename_count(cx: &Context<'_>, count: &Attribute) -> Edit {
    let (name, growth) = (count.name_span(), "for_each".len() - "count".len());
    let padding = cx.text(count.span.after(name)).bytes().take_while(|byte| *byte == b' ').count();
    Edit::new(Span { end: name.end + padding.saturating_sub(1).min(growth), ..name }, "for_each")
}
