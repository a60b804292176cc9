//! The text of a converted block's `for_each`, and of the expressions that stand in for its positions.

use super::evidence::Evidence;
use super::family::{Family, Member};
use super::keying::{Keying, access, sensitive};
use super::lookup::{projection_of_block, steps_text};
use super::walk::Numbering;
use crate::base::address::BlockAddr;
use crate::base::source::Span;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::Context;
use crate::codemods::switch::Guard;
use crate::edit::{Edit, Text, text};
use crate::eval::value::{Data, MapKind, SeqKind, Type};
use crate::model::module::Name;
use crate::model::references::Use;
use crate::syntax::{Attribute, Expr, ExprKind, For};

const RESERVED: [&str; 18] = [
    "var",
    "local",
    "module",
    "data",
    "each",
    "count",
    "self",
    "path",
    "terraform",
    "tofu",
    "resource",
    "ephemeral",
    "for",
    "in",
    "if",
    "true",
    "false",
    "null",
];

/// What `each.value` is in a converted block.
#[derive(Clone, Copy, PartialEq)]
pub enum EachValue {
    Item,
    /// The instance of the block that it chains off.
    Parent,
    Other,
}

/// Spells expressions for one family.
pub struct Speller<'s, 'a> {
    pub cx: &'s Context<'a>,
    pub family: &'s Family<'a>,
    pub evidence: &'s Evidence,
}

/// `subnet` for `var.private_subnets`, unless one of `taken` uses that name.
pub fn item_name(list: &Expr, taken: &[&Expr]) -> String {
    let mut named = None;
    list.walk(&mut |_, node| {
        named = named.or(node.member().map(|(_, name)| name));
        named.is_none()
    });
    let named = named.unwrap_or_default().to_lowercase();
    let word = named
        .rsplit(['_', '-'])
        .find(|word| !matches!(*word, "list" | "set" | "map" | "flat" | "all"))
        .unwrap_or_default();
    let singular = match word {
        _ if word.ends_with("ies") => word.strip_suffix("ies").map(|stem| format!("{stem}y")),
        _ if ["sses", "xes", "ches", "shes", "aliases", "statuses"].iter().any(|ending| word.ends_with(ending))
            && !word.ends_with("caches") =>
        {
            word.strip_suffix("es").map(str::to_owned)
        }
        _ if ["ss", "us", "is", "dns", "aws", "alias"].iter().any(|ending| word.ends_with(ending)) => None,
        _ => word.strip_suffix('s').map(str::to_owned),
    };
    free_name(singular.as_deref().unwrap_or("item"), taken)
}

/// `server` for an instance of `aws_instance.server`.
pub fn instance_name(block: &BlockAddr, taken: &[&Expr]) -> String {
    let word = block.name().rsplit(['_', '-']).next().unwrap_or_default();
    free_name(if matches!(word, "this" | "main" | "default") { "item" } else { word }, taken)
}

fn free_name(wanted: &str, taken: &[&Expr]) -> String {
    let is_free = |name: &String| {
        name.len() > 1
            && name.starts_with(|c: char| c.is_ascii_lowercase())
            && !RESERVED.contains(&name.as_str())
            && !taken.iter().any(|expr| expr.mentions(name))
    };
    let fallbacks = (2..).map(|number| format!("item{number}"));
    [wanted.to_owned(), "item".to_owned()].into_iter().chain(fallbacks).find(is_free).unwrap_or_default()
}

/// The edits that put `text` at `place`. A bare object key gets parentheses, without which `a.b` is ambiguous.
pub fn replace(place: &Use<'_>, text: Text) -> Vec<Edit> {
    let parentheses = place
        .bare_key()
        .into_iter()
        .flat_map(|key| [Edit::new(key.span.at_start(), "("), Edit::new(key.span.at_end(), ")")]);
    parentheses.chain([Edit::new(place.node.span, text)]).collect()
}

/// Takes the room for the longer name from the padding, so that columns aligned by hand stay so.
fn rename(cx: &Context<'_>, count: &Attribute) -> Edit {
    let (name, growth) = (count.name_span(), "for_each".len() - "count".len());
    let padding = cx.text(count.span.after(name)).bytes().take_while(|byte| *byte == b' ').count();
    Edit::new(Span { end: name.end + padding.saturating_sub(1).min(growth), ..name }, "for_each")
}

/// A copy that may stand outside all brackets, where a line end would end it.
fn enclosed(cx: &Context<'_>, expr: &Expr) -> Text {
    let is_open = matches!(expr.kind, ExprKind::Binary(..) | ExprKind::Not(_)) || expr.traversed().is_some();
    if is_open && cx.text(expr.span).contains('\n') { text!["(", expr, ")"] } else { Text::term(expr) }
}

/// `on ? inner : nothing`, nested as the guards were, since an inner one may rely on an outer one.
fn conditional(cx: &Context<'_>, guards: &[Guard<'_>], inner: Text, nothing: &str) -> Text {
    guards.iter().rev().enumerate().fold(inner, |inner, (depth, guard)| {
        let (condition, inner) =
            (enclosed(cx, guard.condition), if depth > 0 { text!["(", inner, ")"] } else { inner });
        if guard.on_when {
            text![condition, " ? ", inner, " : ", nothing]
        } else {
            text![condition, " ? ", nothing, " : ", inner]
        }
    })
}

/// ` if on`, or nothing without guards.
pub fn filter_clause(cx: &Context<'_>, guards: &[Guard<'_>]) -> Text {
    let Some((last, outer)) = guards.split_last() else { return Text::default() };
    let test = match (&last.condition.bare().kind, last.on_when) {
        (_, true) => Text::term(last.condition.bare()),
        (ExprKind::Not(inner), false) => Text::term(inner.bare()),
        (_, false) => text!["!", Text::operand(last.condition)],
    };
    text![" if ", conditional(cx, outer, test, "false")]
}

impl<'a> Speller<'_, 'a> {
    fn keying(&self) -> &Keying {
        &self.evidence.keying
    }

    fn collection(&self) -> &'a Expr {
        self.family.collection.bare()
    }

    /// The collection, as something that can be indexed by position.
    fn indexable(&self) -> Text {
        match self.evidence.shape {
            shape if shape.is_map => text!["keys(", self.collection(), ")"],
            shape if shape.may_be_set && shape.has_one_type => text!["tolist(", self.collection(), ")"],
            // `tolist` would convert mixed items, or fail on them.
            shape if shape.may_be_set => {
                let item = Text::from(item_name(self.collection(), &[]));
                text!["[for ", &item, " in ", Text::term(self.collection()), " : ", &item, "]"]
            }
            _ => Text::operand(self.collection()),
        }
    }

    fn variable(&self, member: &Member<'a>, inside: &[&Expr]) -> String {
        let guards = member.guards.iter().map(|guard| guard.condition);
        item_name(self.collection(), &guards.chain(inside.iter().copied()).collect::<Vec<_>>())
    }

    /// A conditional unifies the types of mixed items, and a filter fails on a null list.
    pub fn needs_filter(&self, member: &Member<'a>) -> Decided<bool> {
        let samples = &self.evidence.samples;
        if member.guards.iter().any(|guard| {
            samples.iter().any(|sample| {
                let condition = self.cx.eval.value(&sample.site, guard.condition);
                condition.is_secret() || (self.cx.has_too_many_routes() && !condition.is_wholly_known())
            })
        }) {
            return Err(sensitive("the condition in its count"));
        }
        if member.guards.is_empty() || self.evidence.shape.has_one_type || *self.keying() == Keying::Item {
            return Ok(false);
        }
        let reads_an_instance =
            self.collection().any(&|node| node.lookup().is_some_and(|(block, _)| Name::block_of(block).is_some()));
        let is_always_there = samples.iter().all(|sample| {
            self.cx
                .eval
                .eval(&sample.site, &crate::instance::Repetition::Single, self.collection())
                .is_ok_and(|list| !list.is_null())
        });
        if is_always_there && !reads_an_instance {
            return Ok(true);
        }
        let is_uniform = |data: &Data| {
            matches!(
                data,
                Data::Null(_) | Data::Seq(SeqKind::List(_) | SeqKind::Set(_), _) | Data::Map(MapKind::Map(_), _)
            )
        };
        if samples.iter().all(|sample| {
            is_uniform(&sample.value.data)
                || sample.items.is_none()
                || sample.value.ty().parts().windows(2).all(|pair| pair[0] == pair[1] && *pair[0] != Type::Any)
        }) {
            return Ok(false);
        }
        let why = "its items differ in type, which a conditional would change, and the list may be null or fail while the switch is off";
        Err(Refusal::new(
            Code::MixedTypes,
            why,
            "give the list a type, or make it `[]` while the switch is off, and run again",
        ))
    }

    /// The new `for_each`, and what `each.value` is in it. `reads_item` tells whether the block looks its item up.
    pub fn for_each(&self, member: &Member<'a>, reads_item: bool) -> Decided<(Vec<Edit>, EachValue)> {
        let (cx, walk) = (self.cx, &member.walk);
        let item_is_key = matches!(self.keying(), Keying::Item);
        let chained = |value: Text| {
            let parent = member.parent()?;
            let name = instance_name(parent, &walk.guards.iter().map(|guard| guard.condition).collect::<Vec<_>>());
            let key = if name == "key" { "k" } else { "key" };
            Some(match walk.guards.is_empty() && value == Text::default() {
                true => parent.to_string().into(),
                false => text![
                    format!("{{ for {key}, {name} in {parent} : {key} => {name}"),
                    value,
                    filter_clause(cx, &walk.guards),
                    " }"
                ],
            })
        };
        // The old conditional unified the types of mixed items, so the new one must too, and `each.value` is not quite the item.
        let item = if member.guards.is_empty() || self.evidence.shape.has_one_type {
            EachValue::Item
        } else {
            EachValue::Other
        };
        let custom_value =
            |body: &For| if body.value.bare().keyword() == Some(&body.value_var) { item } else { EachValue::Other };
        let (text, each_value) = match walk.numbering {
            Numbering::Inherited => return Ok((Vec::new(), EachValue::Other)),
            Numbering::Custom(whole, body) if walk.attribute.span.contains(whole.span) => {
                return Ok((vec![Edit::new(whole.span, self.rekeyed_loop(whole, body))], custom_value(body)));
            }
            Numbering::Custom(whole, body) => {
                (conditional(cx, &walk.guards, self.rekeyed_loop(whole, body), "{}"), custom_value(body))
            }
            Numbering::Projected(collection) => {
                let steps = projection_of_block(cx, collection).map(|(_, steps)| steps_text(&steps));
                (steps.and_then(chained).unwrap_or_default(), EachValue::Other)
            }
            Numbering::Count => match chained(Text::default()).filter(|_| !reads_item || item_is_key) {
                Some(text) => (text, EachValue::Parent),
                None => (self.over_collection(member, self.needs_filter(member)?), EachValue::Item),
            },
            Numbering::Plain => (self.over_collection(member, false), item),
        };
        let renamed = walk.numbering.is_count().then(|| rename(cx, walk.attribute));
        Ok((renamed.into_iter().chain([Edit::new(walk.attribute.value().span, text)]).collect(), each_value))
    }

    fn over_collection(&self, member: &Member<'a>, by_filter: bool) -> Text {
        let (cx, guards, collection) = (self.cx, &member.guards[..], self.collection());
        let (around, filter) = if by_filter { (&[][..], filter_clause(cx, guards)) } else { (guards, Text::default()) };
        match self.keying() {
            Keying::Item if guards.is_empty() && self.evidence.shape.is_set => enclosed(cx, collection),
            Keying::Item if guards.is_empty() => text!["toset(", collection, ")"],
            Keying::Item => text!["toset(", conditional(cx, guards, Text::term(collection), "[]"), ")"],
            Keying::MapKey if by_filter || self.evidence.shape.may_be_list => {
                let entries = text!["{ for key, value in ", Text::term(collection), " : key => value", filter, " }"];
                conditional(cx, around, entries, "{}")
            }
            Keying::MapKey => conditional(cx, guards, enclosed(cx, collection), "{}"),
            keying => {
                let item = Text::from(self.variable(member, &[]));
                conditional(
                    cx,
                    around,
                    text![
                        "{ for ",
                        &item,
                        " in ",
                        Text::term(collection),
                        " : ",
                        keying.of(&item),
                        " => ",
                        &item,
                        filter,
                        " }"
                    ],
                    "{}",
                )
            }
        }
    }

    /// The loop with its key replaced, and without its position variable if nothing else reads that.
    fn rekeyed_loop(&self, whole: &Expr, body: &For) -> Text {
        let Some((key, position)) = body.key.as_ref().zip(body.key_var.as_deref()) else { return whole.into() };
        let header = whole.span.before(body.collection.span);
        let is_read =
            body.value.mentions(position) || body.filter.as_ref().is_some_and(|filter| filter.mentions(position));
        let unused = self.cx.text(header).find(&format!(" {position}, ")).filter(|_| !is_read);
        let dropped = unused.map_or(header.at_end(), |at| {
            Span::new(header.file, header.start + at..header.start + at + position.len() + 2)
        });
        let new_key = self.keying().of(&body.value_var.as_str().into());
        text![
            whole.span.before(dropped),
            whole.span.after(dropped).before(key.span),
            new_key,
            whole.span.after(key.span)
        ]
    }

    /// The item's position, found among the keys because the items may hold secrets.
    pub fn position(&self, member: &Member<'a>, each_value: EachValue) -> Text {
        let item = Text::from(self.variable(member, &[]));
        match self.keying() {
            Keying::Item | Keying::ItemAsText if each_value == EachValue::Item => {
                text!["index(", self.indexable(), ", each.value)"]
            }
            Keying::Item | Keying::MapKey => text!["index(", self.indexable(), ", each.key)"],
            Keying::Fields(fields) if fields.len() == 1 && self.evidence.key_is_text => {
                text!["index(", Text::operand(self.collection()), "[*]", access(&fields[0]), ", each.key)"]
            }
            _ => text![
                "index([for ",
                &item,
                " in ",
                Text::term(self.collection()),
                " : ",
                self.key_as_text(&item),
                "], each.key)"
            ],
        }
    }

    fn key_as_text(&self, item: &Text) -> Text {
        if self.evidence.key_is_text { self.keying().of(item) } else { text!["tostring(", self.keying().of(item), ")"] }
    }

    /// The key of the item at `position`.
    pub fn key_at(&self, position: Text) -> Text {
        self.keying().of(&text![self.indexable(), "[", position, "]"])
    }

    /// What the block was before: its instances in the list's order, each followed by `steps`.
    pub fn in_old_order(&self, member: &Member<'a>, steps: Option<&Expr>) -> Decided<Text> {
        let block = member.block().to_string();
        let steps_text = steps.map_or(Text::default(), Text::from);
        if *self.keying() == Keying::MapKey {
            // A map was walked in the order of its keys, and so is the block.
            let item = instance_name(member.block(), steps.as_slice());
            return Ok(text![format!("[for {item} in {block} : {item}"), steps_text, "]"]);
        }
        let item = Text::from(self.variable(member, steps.as_slice()));
        let by_filter = self.needs_filter(member)?;
        let (list, mut filter) = match &member.guards[..] {
            [] => (Text::term(self.collection()), Text::default()),
            guards if by_filter => (Text::term(self.collection()), filter_clause(self.cx, guards)),
            guards => {
                (text!["(", conditional(self.cx, guards, Text::term(self.collection()), "[]"), ")"], Text::default())
            }
        };
        if member.is_filtered {
            filter = text![format!(" if contains(keys({block}), "), self.key_as_text(&item), ")"];
        }
        let instance = text![block, "[", self.keying().of(&item), "]", steps_text, filter];
        Ok(match member.walk.numbering {
            Numbering::Count => text!["[for ", item, " in ", list, " : ", instance, "]"],
            _ => text!["{ for i, ", item, " in ", list, " : i => ", instance, " }"],
        })
    }

    /// Refuses where a loop variable at `place` hides a name that the new text needs.
    pub fn ensure_nothing_hidden(&self, member: &Member<'a>, place: &Use<'a>) -> Decided<()> {
        let block = member.block().to_string();
        let copied = || member.guards.iter().map(|guard| guard.condition).chain([self.collection()]);
        let is_needed = |name: &&str| {
            *name == "each"
                || block.split('.').next() == Some(name)
                || copied().any(|expr| expr.any(&|node| matches!(&node.kind, ExprKind::Root(root) if root == name)))
        };
        match place.bound_names().into_iter().find(is_needed) {
            Some(name) => Err(Refusal::new(
                Code::FixedReference,
                format!("the loop variable `{name}` hides a name that the new text needs"),
                "rename it, and run again",
            )
            .at(place.span())),
            None => Ok(()),
        }
    }
}
