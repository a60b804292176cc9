//! Where the items of a list come from, and the names that this gives them.

use super::site::Site;
use crate::base::address::BlockAddr;
use crate::base::source::{FileId, Span};
use crate::base::wording::joined_with_and;
use crate::codemods::rekey::keys::keying::{KeyFlaw, Keying, list_name};
use crate::codemods::rekey::keys::sample::items_of;
use crate::codemods::shared::Context;
use crate::eval::value::{Cause, Marks, Value};
use crate::model::module::Decl;
use crate::model::workspace::{Call, ModuleId};
use crate::syntax::{Attribute, Expr, ExprKind, For};

pub struct Origin<'a> {
    pub module: ModuleId,
    pub list: &'a Expr,
    pub kind: OriginKind<'a>,
}

pub enum OriginKind<'a> {
    /// `[a.id, b.id]`, with the name of each item.
    Written(&'a [Expr], Vec<String>),
    /// `a[*].id`, where the count of `a` is a switch. The item has this name.
    Optional(String),
    /// A list with this origin, whose names each start with this word and a dot.
    Prefixed(String, Box<Origin<'a>>),
    /// The items are known, and give their own keys.
    Known(Keying<'a>),
    Follows(Followed<'a>),
    /// `[for key, value in map : … if …]`
    FromAMap(&'a For),
    /// `[for id in list : …]`, over a list with this origin.
    Loop(&'a For, Box<Origin<'a>>),
    /// `flatten([for a in outer : [for b in inner : …]])`, with the origins of the two lists.
    NestedLoops([&'a For; 2], Vec<Origin<'a>>),
    /// `concat(a, b)` or `flatten([a, b])`
    Joined(Vec<Origin<'a>>),
    /// `setproduct(a, b)`
    Product(Vec<Origin<'a>>),
    /// `condition ? a : b`
    Either(&'a Expr, Box<[Origin<'a>; 2]>),
    Local(Decl<'a>, Box<Origin<'a>>),
    /// A variable, with the origin of its default, and of the argument in each call that has one.
    Variable(Decl<'a>, Option<Box<Origin<'a>>>, Vec<(&'a Call, &'a Attribute, Origin<'a>)>),
    /// An output of this call.
    Output(BlockAddr, Decl<'a>, Box<Origin<'a>>),
}

/// A list of known items that has an item at each position of a list of ids.
pub struct Followed<'a> {
    pub list: &'a Expr,
    pub keying: Keying<'a>,
    /// The two have the same length for all inputs, and an item that repeats has the same id. `zipmap` would hide any other.
    pub can_be_zipped: bool,
    /// What each key starts with, where another list of ids beside this one may follow the same items.
    pub prefix: Option<String>,
    /// Set if the list is written out as this argument of this call, so that it has to move into a local.
    pub argument: Option<(Decl<'a>, &'a Attribute)>,
}

/// Keys in the order of their items, with the marks of what they came from.
type Names = Result<(Vec<String>, Marks), KeyFlaw>;

impl<'a> Origin<'a> {
    /// The name of each item. It is not checked that they are distinct.
    pub fn names(&self, cx: &Context<'_>, site: &Site) -> Names {
        match &self.kind {
            OriginKind::Written(_, names) => Ok((names.clone(), Marks::empty())),
            OriginKind::Optional(name) => {
                let own = site.value(cx, self.list);
                Ok((vec![name.clone(); known_items(&own)?.len()], own.marks - Marks::SECRET))
            }
            OriginKind::Prefixed(prefix, inner) => {
                let (names, marks) = inner.names(cx, site)?;
                Ok((names.iter().map(|name| format!("{prefix}.{name}")).collect(), marks))
            }
            OriginKind::Known(keying) => keys_of(cx, site, keying, self.list, None),
            OriginKind::Follows(Followed { list, keying, prefix, .. }) => {
                let own = site.value(cx, self.list);
                let (keys, marks) = keys_of(cx, site, keying, list, Some(known_items(&own)?.len()))?;
                let with_prefix = |key: String| prefix.as_ref().map_or(key.clone(), |prefix| format!("{prefix}.{key}"));
                Ok((keys.into_iter().map(with_prefix).collect(), marks | own.marks))
            }
            OriginKind::FromAMap(body) => kept_keys(cx, site, body),
            OriginKind::Loop(_, inner) | OriginKind::Local(_, inner) => inner.names(cx, site),
            OriginKind::Joined(parts) => {
                let parts = parts.iter().map(|part| part.names(cx, site)).collect::<Result<Vec<_>, _>>()?;
                let marks = parts.iter().map(|(_, marks)| *marks).collect();
                Ok((parts.into_iter().flat_map(|(names, _)| names).collect(), marks))
            }
            OriginKind::Product(parts) | OriginKind::NestedLoops(_, parts) => {
                // The product is evaluated first, so that the budget ends one that is too large.
                known_items(&site.value(cx, self.list))?;
                let mut parts = parts.iter().map(|part| part.names(cx, site));
                let first = parts.next().ok_or(KeyFlaw::Unfit)??;
                parts.try_fold(first, |(outer, marks), part| {
                    let (inner, own_marks) = part?;
                    let pairs = outer.iter().flat_map(|start| inner.iter().map(move |end| format!("{start}.{end}")));
                    Ok((pairs.collect(), marks | own_marks))
                })
            }
            OriginKind::Either(condition, branches) => {
                let condition = site.value(cx, condition);
                let is_true = condition.to_bool().map_err(|_| flaw_of(&condition))?;
                let (names, marks) = branches[usize::from(!is_true)].names(cx, site)?;
                Ok((names, marks | condition.marks))
            }
            OriginKind::Variable(variable, default, arguments) => {
                let unseen = || KeyFlaw::Unknown(Cause::Caller(variable.name.last_word().into()));
                let (caller, block) = site.caller().ok_or_else(unseen)?;
                match arguments.iter().find(|(call, ..)| call.caller == caller.instance.module && call.block == *block)
                {
                    Some((_, _, argument)) => argument.names(cx, &caller),
                    None => default.as_ref().ok_or(KeyFlaw::Unfit)?.names(cx, site),
                }
            }
            OriginKind::Output(call, _, inner) => inner.names(cx, &site.callee(cx, call).ok_or(KeyFlaw::Unfit)?),
        }
    }

    pub fn parts(&self) -> Vec<&Self> {
        match &self.kind {
            OriginKind::Written(..)
            | OriginKind::Optional(_)
            | OriginKind::Known(_)
            | OriginKind::Follows(_)
            | OriginKind::FromAMap(_) => Vec::new(),
            OriginKind::Loop(_, inner)
            | OriginKind::Local(_, inner)
            | OriginKind::Output(_, _, inner)
            | OriginKind::Prefixed(_, inner) => vec![inner],
            OriginKind::Joined(parts) | OriginKind::Product(parts) | OriginKind::NestedLoops(_, parts) => {
                parts.iter().collect()
            }
            OriginKind::Either(_, branches) => branches.iter().collect(),
            OriginKind::Variable(_, default, arguments) => {
                arguments.iter().map(|(_, _, argument)| argument).chain(default.as_deref()).collect()
            }
        }
    }

    /// This origin, and all within it.
    pub fn all(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.parts().into_iter().flat_map(Self::all)).collect()
    }

    /// As in "keyed by the names in its references".
    pub fn describe(&self) -> String {
        let mut sources: Vec<String> = Vec::new();
        for origin in self.all() {
            let source = match &origin.kind {
                OriginKind::Written(items, _) if items.iter().any(|item| item.string().is_none()) => {
                    "the names in its references".to_owned()
                }
                OriginKind::Known(_) => format!("the items of {}", list_name(origin.list)),
                OriginKind::Optional(_) => "the names in its references".to_owned(),
                OriginKind::Follows(Followed { list, argument, .. }) => match (list.argument_of("keys"), argument) {
                    (Some(map), _) => format!("the keys of {}", list_name(map)),
                    (None, Some((call, argument))) => {
                        format!("the items that module.{} gets as `{}`", call.name.last_word(), argument.name)
                    }
                    (None, None) => format!("the items of {}", list_name(list.argument_of("tolist").unwrap_or(list))),
                },
                OriginKind::FromAMap(body) => format!("the keys of {}", list_name(&body.collection)),
                _ => continue,
            };
            if !sources.contains(&source) {
                sources.push(source);
            }
        }
        joined_with_and(&sources)
    }
}

fn flaw_of(value: &Value) -> KeyFlaw {
    value.cause().map_or(KeyFlaw::Unfit, |cause| KeyFlaw::Unknown(cause.clone()))
}

fn known_items(list: &Value) -> Result<Vec<Value>, KeyFlaw> {
    if list.as_items().is_none() { Err(flaw_of(list)) } else { items_of(list).ok_or(KeyFlaw::Unfit) }
}

/// The keys of the first `length` items, or of all.
fn keys_of(cx: &Context<'_>, site: &Site, keying: &Keying<'_>, list: &Expr, length: Option<usize>) -> Names {
    let list = site.value(cx, list);
    let items = known_items(&list)?;
    let items = items.get(..length.unwrap_or(items.len())).ok_or(KeyFlaw::Unfit)?;
    let (keys, marks) = keying.keys(cx, &site.instance, items)?;
    Ok((keys, marks | list.marks))
}

/// The keys of the map for which the loop has an item.
fn kept_keys(cx: &Context<'_>, site: &Site, body: &For) -> Names {
    let key = body.key_var.clone().ok_or(KeyFlaw::Unfit)?;
    let detached = |kind| Expr { kind, span: Span::new(FileId::DETACHED, 0..0) };
    let over_keys = For { value: detached(ExprKind::Bound(key)), ..body.clone() };
    let keys = site.value(cx, &detached(ExprKind::For(Box::new(over_keys))));
    let (names, marks) = Keying::Item.keys(cx, &site.instance, &known_items(&keys)?)?;
    Ok((names, marks | keys.marks))
}
