//! A way to get a key from each item of a list.

use super::key_expr::KeyExpr;
use crate::base::address::{is_identifier, position_in, quote};
use crate::base::wording::joined_with_and;
use crate::codemods::shared::{Context, item_name, unused_name};
use crate::edit::{Hcl, Loop};
use crate::eval::part_at;
use crate::eval::value::{Cause, Marks, Value};
use crate::instance::Instance;
use crate::syntax::{Expr, ExprKind};
use std::collections::HashSet;
use std::rc::Rc;

/// A path of attribute names, or of positions in a tuple.
pub type Field = Vec<String>;

#[derive(Clone, Debug, PartialEq)]
pub enum Keying<'a> {
    /// Strings are their own keys, in a set.
    Item,
    /// Numbers are too, but in a map, so that `each.value` keeps its type. A map also refuses an item that repeats.
    ItemAsText,
    /// These fields, joined with dots.
    Fields(Vec<Field>),
    /// What is counted is a map, which has keys already.
    MapKey,
    Expression(Rc<KeyExpr>),
    /// The key of the item at the same position in another list.
    InStep(&'a Expr, Box<Keying<'a>>),
}

/// A key, and what the report says for it.
#[derive(Clone)]
pub struct Choice<'a> {
    pub keying: Keying<'a>,
    pub reason: String,
    /// It is no name, so nothing but today's items shows that it is unique.
    pub is_a_judgement: bool,
}

/// The variables of a loop over the list.
pub struct LoopNames {
    pub item: String,
    pub position: String,
}

/// Why some items give no keys.
pub enum KeyFlaw {
    Secret,
    Unknown(Cause),
    /// A field is missing, null, or no plain value.
    Unfit,
    Duplicate(String),
}

impl<'a> Choice<'a> {
    pub fn by_name(keying: Keying<'a>, reason: impl Into<String>) -> Self {
        Self { keying, reason: reason.into(), is_a_judgement: false }
    }

    pub fn by_judgement(keying: Keying<'a>, reason: impl Into<String>) -> Self {
        Self { is_a_judgement: true, ..Self::by_name(keying, reason) }
    }
}

impl<'a> Keying<'a> {
    /// For each item, the values that are joined into its key.
    fn rows(
        &self,
        cx: &Context<'_>,
        module_instance: &Rc<Instance>,
        items: &[Value],
    ) -> Result<Vec<Vec<Value>>, KeyFlaw> {
        let row = |(position, item): (usize, &Value)| match self {
            Self::Fields(fields) => fields.iter().map(|field| part_at(item, field)).collect(),
            Self::Expression(key) => Ok(vec![key.value(cx, module_instance, item, position)?]),
            _ => Ok(vec![item.clone()]),
        };
        let Self::InStep(list, keying) = self else {
            return items.iter().enumerate().map(row).collect::<Result<_, _>>().map_err(|_| KeyFlaw::Unfit);
        };
        let list = cx.eval.value(module_instance, list);
        let at = |position: usize| crate::eval::index(&list, &position.into());
        let theirs: Vec<Value> = (0..items.len()).map(at).collect::<Result<_, _>>().map_err(|_| KeyFlaw::Unfit)?;
        keying.rows(cx, module_instance, &theirs)
    }

    /// The key of each item, with the marks of all of them.
    pub fn keys(
        &self,
        cx: &Context<'_>,
        module_instance: &Rc<Instance>,
        items: &[Value],
    ) -> Result<(Vec<String>, Marks), KeyFlaw> {
        let rows = self.rows(cx, module_instance, items)?;
        let marks: Marks = rows.iter().flatten().map(Value::deep_marks).collect();
        if marks.intersects(Marks::SECRET) {
            return Err(KeyFlaw::Secret);
        }
        if let Some(cause) = rows.iter().flatten().filter_map(Value::cause).max() {
            return Err(KeyFlaw::Unknown(cause.clone()));
        }
        if marks.contains(Marks::LOCATION) {
            return Err(KeyFlaw::Unknown(Cause::Unsupported("the path of a module".into())));
        }
        let join = |row: &Vec<Value>| {
            row.iter().map(Value::to_text).collect::<Result<Vec<_>, _>>().map(|parts| parts.join("."))
        };
        let keys: Vec<String> = rows.iter().map(join).collect::<Result<_, _>>().map_err(|_| KeyFlaw::Unfit)?;
        let mut seen = HashSet::new();
        match keys.iter().find(|key| !seen.insert(*key)) {
            Some(repeated) => Err(KeyFlaw::Duplicate(repeated.clone())),
            None => Ok((keys, marks)),
        }
    }

    /// As in "keyed by the item itself".
    pub fn describe(&self) -> String {
        match self {
            Self::Item | Self::ItemAsText => "the item itself".to_owned(),
            Self::MapKey => "the map's own keys".to_owned(),
            Self::Fields(fields) => describe_fields(fields),
            Self::Expression(key) => key.description.clone(),
            Self::InStep(list, keying) => match **keying {
                Self::Item | Self::ItemAsText => format!("the items of {}", list_name(list)),
                Self::Expression(_) if keying.reads_the_position() => keying.describe(),
                _ => format!("{} in {}", keying.describe(), list_name(list)),
            },
        }
    }

    /// The expression for the key of `item`. Only a key that [reads the position](Self::reads_the_position) needs that.
    pub fn of(&self, item: impl Into<Hcl>, position: &str) -> Hcl {
        let item = item.into();
        match self {
            Self::Item | Self::ItemAsText | Self::MapKey => item,
            Self::Fields(fields) => match &fields[..] {
                [only] => item.followed_by(access(only)),
                _ => Hcl::joined_in_a_string(fields.iter().map(|field| item.clone().followed_by(access(field))), "."),
            },
            Self::Expression(key) => key.of(item, position),
            Self::InStep(list, keying) => keying.of(Hcl::from(*list).index(position), position),
        }
    }

    pub fn reads_the_position(&self) -> bool {
        match self {
            Self::Expression(key) => key.reads_the_position(),
            other => matches!(other, Self::InStep(..)),
        }
    }

    /// Whether it is short enough to be written wherever a key is needed.
    pub fn is_simple(&self) -> bool {
        match self {
            Self::Item | Self::ItemAsText | Self::MapKey => true,
            Self::Fields(fields) => fields.len() == 1,
            Self::Expression(_) | Self::InStep(..) => false,
        }
    }

    pub fn list_in_step(&self) -> Option<&'a Expr> {
        if let Self::InStep(list, _) = self { Some(list) } else { None }
    }

    /// The other lists whose items give the keys.
    pub fn other_lists(&self) -> Vec<&Expr> {
        match self {
            Self::Expression(key) => key.lists_read_by_position().unwrap_or_default(),
            Self::InStep(list, keying) => [vec![*list], keying.other_lists()].concat(),
            _ => Vec::new(),
        }
    }

    /// Names that hide nothing in the key, or in the expressions `inside` the loop.
    pub fn loop_names(&self, list: &Expr, inside: &[&Expr]) -> LoopNames {
        let mut taken = inside.to_vec();
        let own = if let Self::InStep(_, keying) = self { keying } else { self };
        if let Self::Expression(key) = own {
            taken.push(&key.expr);
        }
        let position = unused_name("i", &taken);
        let mut item = item_name(list, &taken);
        // The objects in a list that is called `group_ids` are no ids.
        if matches!(self, Self::Fields(_) | Self::Expression(_)) && matches!(item.as_str(), "id" | "arn") {
            item = unused_name("item", &taken);
        }
        if list.call("setproduct").is_some() {
            item = unused_name("pair", &taken);
        }
        LoopNames { item, position }
    }

    /// A loop over `list` that has just the variables which the key reads, and the key.
    pub fn loop_for_keys(&self, list: Hcl, names: &LoopNames) -> (Loop, Hcl) {
        let LoopNames { item, position } = names;
        let variables = match self {
            Self::Expression(key) if key.reads_the_item() && key.reads_the_position() => format!("{position}, {item}"),
            _ if self.reads_the_position() => format!("{position}, _"),
            _ => item.clone(),
        };
        (Loop::new(&variables, list), self.of(item.as_str(), position))
    }
}

pub fn describe_fields(fields: &[Field]) -> String {
    joined_with_and(&fields.iter().map(|field| format!("`{}`", field.join("."))).collect::<Vec<_>>())
}

/// How a message names a list. Anything but a plain reference stays out, since it may hold a secret.
pub fn list_name(list: &Expr) -> String {
    fn dotted(expr: &Expr) -> Option<String> {
        match &expr.without_parentheses().kind {
            ExprKind::Root(word) => Some(word.to_string()),
            ExprKind::Attr(before, word) => Some(format!("{}.{word}", dotted(before)?)),
            _ => None,
        }
    }
    dotted(list).map_or_else(|| "a list that is written in place".to_owned(), |name| format!("`{name}`"))
}

/// The steps that lead to a field, such as `.tags["a b"][0]`.
pub fn access(field: &[String]) -> String {
    let step = |name: &String| {
        if let Some(position) = position_in(name) {
            format!("[{position}]")
        } else if is_identifier(name) {
            format!(".{name}")
        } else {
            format!("[{}]", quote(name))
        }
    };
    field.iter().map(step).collect()
}
