//! The text of a list that carries its names.

use super::other_uses::OtherUses;
use crate::base::address::quote;
use crate::base::source::Span;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::{Followed, Keying, LoopNames, NAME_FIELD, Origin, OriginKind};
use crate::codemods::rekey::recognise::Pairs;
use crate::codemods::shared::{Context, unused_name};
use crate::edit::{Edit, Hcl, Loop, Text, object_key};
use crate::model::module::Name;
use crate::model::workspace::ModuleId;
use crate::syntax::{Expr, ExprKind, For};
use foldhash::HashMap;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// `{ logs = aws_iam_policy.logs.arn }`
    Map,
    /// `[{ name = "logs", id = aws_iam_policy.logs.arn }]`
    List,
}

/// The locals and outputs that are added, each with the place that it is for and its value.
pub type NewDeclarations = HashMap<(ModuleId, Name), (Span, String)>;

/// Writes the expressions. `declarations.rs` adds what changes the locals, variables and outputs that they name.
pub struct Namer<'n, 'a> {
    pub cx: &'n Context<'a>,
    pub other_uses: &'n OtherUses<'a>,
    pub field: &'static str,
    pub edits: Vec<Edit>,
    pub notes: Vec<String>,
    pub new_declarations: NewDeclarations,
}

impl<'a> Namer<'_, 'a> {
    pub fn named(&mut self, origin: &Origin<'a>, shape: Shape) -> Decided<Hcl> {
        let list = origin.list;
        Ok(match &origin.kind {
            OriginKind::Written(items, names) => self.written(list, items, names, shape),
            OriginKind::Known(keying) => {
                let LoopNames { item, position } = keying.loop_names(list, &[]);
                self.looped(Loop::new(&item, list), keying.of(item.as_str(), &position), Hcl::name(&item), shape)
            }
            OriginKind::Follows(followed) => self.beside(origin, followed, shape),
            OriginKind::FromAMap(body) => self.with_keys(list, body, shape),
            OriginKind::Loop(body, inner) => {
                let (over, name) = self.loop_with_names(body, inner, &body.value, "key", shape)?;
                self.looped(over, name, (&body.value).into(), shape)
            }
            OriginKind::NestedLoops([outer, inner], parts) => {
                let [first, second] = &parts[..] else { return Ok(list.into()) };
                let (over_first, start) = self.loop_with_names(outer, first, &inner.value, "outer_key", shape)?;
                let (over_second, end) = self.loop_with_names(inner, second, &inner.value, "inner_key", shape)?;
                let name = Hcl::joined_in_a_string([start, end], ".");
                let rows = over_first.list(self.looped(over_second, name, (&inner.value).into(), shape));
                match shape {
                    Shape::Map => Hcl::respelled(list, Text::call("merge", [Text::from(rows).then("...")])),
                    Shape::List => Hcl::call("flatten", [rows]),
                }
            }
            OriginKind::Optional(name) => {
                self.looped(Loop::new(self.field, list), Hcl::name(quote(name)), self.field.into(), shape)
            }
            OriginKind::Prefixed(prefix, inner) => {
                let (variables, name, item) = match shape {
                    Shape::Map => (format!("name, {}", self.field), "name".into(), self.field.into()),
                    Shape::List => (
                        "item".to_owned(),
                        Hcl::name(format!("item.{NAME_FIELD}")),
                        Hcl::name(format!("item.{}", self.field)),
                    ),
                };
                let over = Loop::new(&variables, self.named(inner, shape)?);
                self.looped(over, Hcl::after_text(&format!("{prefix}."), name), item, shape)
            }
            OriginKind::Joined(parts) => self.joined(list, parts, shape)?,
            OriginKind::Product(parts) => self.product(list, parts, shape)?,
            OriginKind::Either(_, branches) => Hcl::respelled(list, self.in_place(list.span, &branches[..], shape)?),
            OriginKind::Local(local, inner) => self.local(origin, *local, inner, shape)?,
            OriginKind::Variable(..) => self.variable(origin, shape)?,
            OriginKind::Output(call, output, inner) => self.output(call, *output, inner, shape)?,
        })
    }

    /// The text at `whole`, with each of these parts named where it stands.
    pub(super) fn in_place(&mut self, whole: Span, parts: &[Origin<'a>], shape: Shape) -> Decided<Text> {
        let (mut text, mut rest) = (Text::default(), whole);
        for part in parts {
            text = text.then(rest.before(part.list.span)).then(self.named(part, shape)?);
            rest = rest.after(part.list.span);
        }
        Ok(text.then(rest))
    }

    /// The user's loop over a list that now carries its names, with the name of its item. `value` reads that item.
    fn loop_with_names(
        &mut self,
        body: &For,
        list: &Origin<'a>,
        value: &Expr,
        key: &str,
        shape: Shape,
    ) -> Decided<(Loop, Hcl)> {
        let item = body.value_var.as_str();
        if let OriginKind::Known(keying) = &list.kind {
            return Ok((Loop::new(item, list.list), keying.of(item, "")));
        }
        let named = self.named(list, shape)?;
        if shape == Shape::Map {
            let key = unused_name(key, &[value, &body.value]);
            return Ok((Loop::new(&format!("{key}, {item}"), named), Hcl::name(key)));
        }
        let hides_the_item = |node: &Expr| matches!(&node.kind, ExprKind::For(inner) if inner.value_var == item || inner.key_var.as_deref() == Some(item));
        if value.any(&hides_the_item) {
            let why = format!("two loops, one within the other, both call their variable `{item}`");
            return Err(Refusal::new(Code::FixedReference, why, "rename one, and run again").at(value.span));
        }
        value.walk(&mut |_, node| {
            if matches!(&node.kind, ExprKind::Bound(name) if name == item) {
                self.edits.push(Hcl::name(format!("{item}.{}", self.field)).replacing(node.span));
            }
            true
        });
        Ok((Loop::new(item, named), Hcl::name(format!("{item}.{NAME_FIELD}"))))
    }

    fn entry(&self, name: Hcl, item: Hcl) -> Hcl {
        Hcl::object([(NAME_FIELD.to_owned(), name), (self.field.to_owned(), item)])
    }

    fn looped(&self, over: Loop, name: Hcl, item: Hcl, shape: Shape) -> Hcl {
        match shape {
            Shape::Map => over.map(name, item),
            Shape::List => over.list(self.entry(name, item)),
        }
    }

    /// Each item stays on its line, with its comments. Several on one line get a line each.
    fn written(&self, list: &Expr, items: &[Expr], names: &[String], shape: Shape) -> Hcl {
        let cx = self.cx;
        let (open, close) = if shape == Shape::Map { ("{", "}") } else { ("[", "]") };
        if items.is_empty() {
            return Hcl::name(format!("{open}{close}"));
        }
        let inside = Span { start: list.span.start + 1, end: list.span.end - 1, ..list.span };
        let entries = items.iter().zip(names).map(|(item, name)| {
            let value = Hcl::from(item).fit_for_any_place(&cx.workspace.sources);
            match shape {
                Shape::Map => Text::from(format!("{} = ", object_key(name))).then(value),
                Shape::List => self.entry(Hcl::name(quote(name)), value).into(),
            }
        });
        let starts_a_line = |gap: Span| cx.text(gap).contains('\n');
        let ends = std::iter::once(inside.at_start()).chain(items.iter().map(|item| item.span));
        let gaps: Vec<Span> = ends.zip(items).map(|(before, item)| inside.after(before).before(item.span)).collect();
        let last_gap = items.last().map_or(inside, |last| inside.after(last.span));
        let comma = if shape == Shape::Map { "" } else { "," };

        let mut text = Text::from(open);
        if gaps.iter().all(|gap| starts_a_line(*gap)) {
            for (gap, entry) in gaps.into_iter().zip(entries) {
                text = text.then(self.gap(gap, shape)).then(entry);
            }
            text = text.then(self.gap(last_gap, shape));
        } else if items.len() == 1 {
            let space = if shape == Shape::Map { " " } else { "" };
            text = entries.fold(text, |text, entry| text.then(space).then(entry).then(space));
        } else {
            let indent = indent_at(cx, list.span);
            text = entries.fold(text, |text, entry| text.then(format!("\n{indent}  ")).then(entry).then(comma));
            text = text.then(format!("\n{indent}"));
        }
        Hcl::respelled(list, text.then(close))
    }

    /// The text between two items. A map with an entry on each line needs no commas.
    fn gap(&self, gap: Span, shape: Shape) -> Span {
        let text = self.cx.text(gap);
        match text.trim_start().strip_prefix(',') {
            Some(rest) if shape == Shape::Map && (rest.contains('\n') || !text.contains('\n')) => {
                Span { start: gap.end - rest.len(), ..gap }
            }
            _ => gap,
        }
    }

    fn beside(&mut self, origin: &Origin<'a>, followed: &Followed<'a>, shape: Shape) -> Hcl {
        let (ids, Followed { list, keying, can_be_zipped, prefix, argument }) = (origin.list, followed);
        let names = match argument {
            Some((call, argument)) => self.moved_into_a_local(origin.module, *call, argument),
            None => Hcl::from(*list),
        };
        if shape == Shape::Map && *can_be_zipped && prefix.is_none() && *keying == Keying::Item {
            return Hcl::call("zipmap", [names, ids.into()]);
        }
        let (position, item) = (unused_name("i", &[list]), unused_name(self.field, &[list]));
        let key = keying.of(names.index(position.as_str()), &position);
        let key = match prefix {
            Some(prefix) => Hcl::after_text(&format!("{prefix}."), key),
            None => key,
        };
        self.looped(Loop::new(&format!("{position}, {item}"), ids), key, Hcl::name(&item), shape)
    }

    fn with_keys(&self, list: &Expr, body: &For, shape: Shape) -> Hcl {
        let key = body.key_var.as_deref().unwrap_or_default();
        let inside = Span { start: list.span.start + 1, end: list.span.end - 1, ..list.span };
        let (header, filter) = (inside.before(body.value.span), inside.after(body.value.span));
        let value = Hcl::from(&body.value).fit_for_any_place(&self.cx.workspace.sources);
        let pad = |is_spaced: bool| if is_spaced { "" } else { " " };
        let text = match shape {
            Shape::Map => Text::from(format!("{{{}", pad(self.cx.text(inside).starts_with(char::is_whitespace))))
                .then(header)
                .then(format!("{key} => "))
                .then(value)
                .then(filter)
                .then(format!("{}}}", pad(self.cx.text(inside).ends_with(char::is_whitespace)))),
            Shape::List => Text::from("[").then(header).then(self.entry(key.into(), value)).then(filter).then("]"),
        };
        Hcl::respelled(list, text)
    }

    fn joined(&mut self, list: &Expr, parts: &[Origin<'a>], shape: Shape) -> Decided<Hcl> {
        let brackets = list.argument_of("flatten").filter(|own| matches!(own.kind, ExprKind::Tuple(_)));
        let arguments = match brackets {
            Some(tuple) => Span { start: tuple.span.start + 1, end: tuple.span.end - 1, ..tuple.span },
            None => {
                let open = self.cx.text(list.span).find('(').unwrap_or_default();
                Span { start: list.span.start + open + 1, end: list.span.end - 1, ..list.span }
            }
        };
        let function = if shape == Shape::Map { "merge" } else { "concat" };
        Ok(Hcl::respelled(list, Text::call(function, [self.in_place(arguments, parts, shape)?])))
    }

    /// `setproduct` takes no maps, so each list of ids in it carries its names as a list.
    fn product(&mut self, list: &Expr, parts: &[Origin<'a>], shape: Shape) -> Decided<Hcl> {
        let pair = unused_name("pair", &[list]);
        let (mut lists, mut names, mut items) = (Vec::new(), Vec::new(), Vec::new());
        for (position, part) in parts.iter().enumerate() {
            let own = Hcl::name(format!("{pair}[{position}]"));
            if let OriginKind::Known(keying) = &part.kind {
                lists.push(part.list.into());
                names.push(keying.of(own.clone(), ""));
                items.push(own);
            } else {
                lists.push(self.named(part, Shape::List)?);
                names.push(own.clone().followed_by(format!(".{NAME_FIELD}")));
                items.push(own.followed_by(format!(".{}", self.field)));
            }
        }
        let over = Loop::new(&pair, Hcl::call("setproduct", lists));
        let item = match Pairs::of(list) {
            Some(pairs) => Hcl::object(pairs.names().into_iter().zip(items)),
            None => Hcl::tuple(items),
        };
        Ok(self.looped(over, Hcl::joined_in_a_string(names, "."), item, shape))
    }
}

/// The white space that starts the line on which the span starts.
pub fn indent_at<'a>(cx: &Context<'a>, span: Span) -> &'a str {
    let before = cx.text(Span { start: 0, end: span.start, ..span });
    let line = before.rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
