//! How a block walks a list.

use super::lookup::projected;
use crate::base::address::BlockAddr;
use crate::change::{Code, Decided, Refusal, Subject};
use crate::codemods::Context;
use crate::codemods::switch::{Guard, count_of};
use crate::eval::value::Type;
use crate::model::module::{Decl, MAX_ALIASES, Name};
use crate::syntax::{Attribute, Expr, For};

pub enum Recognised<'a> {
    Walk(Walk<'a>),
    Refused(Subject, Refusal),
}

#[derive(Clone)]
pub struct Walk<'a> {
    pub subject: Subject,
    pub decl: Decl<'a>,
    /// Its `count` or `for_each`.
    pub attribute: &'a Attribute,
    pub guards: Vec<Guard<'a>>,
    pub source: Source<'a>,
    /// A count such as `max(…)`, and the list whose length we take it for.
    pub assumed_count: Option<(&'a Expr, &'a Expr)>,
    pub numbering: Numbering<'a>,
}

#[derive(Clone)]
pub enum Source<'a> {
    List(&'a Expr),
    /// Walked through `keys()` or `values()`.
    Map(&'a Expr),
    /// The instances of another block.
    Block(BlockAddr),
}

/// How the instances are addressed today. All but `Count` have the keys `"0"`, `"1"` and so on.
#[derive(Clone, Copy)]
pub enum Numbering<'a> {
    Count,
    /// `{ for i, x in list : i => x }`
    Plain,
    /// The same `for` expression, with a filter or a value of its own.
    Custom(&'a Expr, &'a For),
    /// A plain loop over this collection, which is something of each instance of another block.
    Projected(&'a Expr),
    /// The keys are those of another block, whatever they are.
    Inherited,
}

impl Numbering<'_> {
    pub fn is_count(self) -> bool {
        matches!(self, Self::Count)
    }
}

impl<'a> Source<'a> {
    pub fn of(cx: &Context<'a>, list: &'a Expr) -> Self {
        let mut inner = list;
        for _ in 0..MAX_ALIASES {
            inner = cx.module.resolve(inner);
            if let Some(map) = inner.argument_of("keys").or(inner.argument_of("values")) {
                return Self::Map(map);
            }
            match (Name::block_of(inner), projected(inner)) {
                (Some(block), _) if count_of(cx.module, &block).is_some() => return Self::Block(block),
                (Some(block), _) if cx.module.block(&block).is_some_and(Decl::is_repeated) => return Self::Map(inner),
                (_, Some((source, _))) => inner = source,
                _ => break,
            }
        }
        Self::List(list)
    }

    /// False for the length of a string, and for that of a block with a plain number of copies.
    pub fn is_list_driven(&self, cx: &Context<'_>) -> bool {
        match self {
            Self::List(list) => cx.eval.value(&cx.eval.open(cx.id), list).ty() != Type::String,
            Self::Map(_) => true,
            Self::Block(block) => count_of(cx.module, block).is_some_and(|count| {
                let (_, inner) = crate::codemods::switch::peel_guards(cx.module, count);
                cx.module.resolve(inner).any(&|node| cx.module.resolve(node).call("length").is_some())
            }),
        }
    }
}

/// Refuses a block whose `count` or `for_each` does not stand in one editable place.
pub fn ensure_declared_once(decl: Decl<'_>) -> Decided<()> {
    let mut repeating = decl.occurrences().filter(|(_, block)| block.body.has("count") || block.body.has("for_each"));
    match (repeating.next(), repeating.next()) {
        _ if !decl.is_editable() => Err(Refusal::new(
            Code::FixedReference,
            "it is declared in JSON, which is never edited",
            "move the block to a `.tf` file",
        )),
        (Some((file, _)), None) if !file.dialect.is_override && !decl.is_ambiguous() => Ok(()),
        (first, second) => {
            let why = "an override file or a `.tofu` twin also says how many instances it has";
            let refusal = Refusal::new(Code::Overridden, why, "keep `count` or `for_each` in one place, and run again");
            Err(Refusal { obstacle: second.or(first).map(|(_, block)| block.span), ..refusal })
        }
    }
}
