//! How a block walks a list.

use super::projection::projected;
use crate::base::address::BlockAddr;
use crate::change::Decided;
use crate::codemods::shared::switch::{Switch, count_of, peel_switches};
use crate::codemods::shared::types::evaluated_type;
use crate::codemods::shared::{Context, RepeatedBlock};
use crate::eval::value::Type;
use crate::model::module::{Decl, MAX_ALIASES, Name};
use crate::syntax::{Expr, For};

/// A block whose instances are addressed by position. It is refused already if we cannot follow how.
pub struct Recognised<'a> {
    pub block: RepeatedBlock<'a>,
    pub iteration: Decided<Iteration<'a>>,
}

#[derive(Clone)]
pub struct Iteration<'a> {
    pub switches: Vec<Switch<'a>>,
    pub source: Source<'a>,
    pub numbering: Numbering<'a>,
    pub assumed_count: Option<AssumedCount<'a>>,
}

/// A count such as `max(…)`, which we take for the length of a list.
#[derive(Clone, Copy)]
pub struct AssumedCount<'a> {
    pub count: &'a Expr,
    pub list: &'a Expr,
    pub evidence: CountEvidence,
}

/// Why we take a count for the length of a list.
#[derive(Clone, Copy, PartialEq)]
pub enum CountEvidence {
    /// It is computed from that length, in a way that gives another number for some inputs.
    Computed,
    /// It is passed beside the list to say how long that is. A guard stops the deployments in which it is not.
    PassedBeside,
}

/// What the block has one instance for each item of.
#[derive(Clone)]
pub enum Source<'a> {
    List(&'a Expr),
    /// A map that is walked through `keys()` or `values()`.
    Map(&'a Expr),
    /// The instances of another block, which this one follows.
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
    /// A plain loop over this collection, which holds one attribute of each instance of another block.
    Projected(&'a Expr),
    /// The keys are those of another block, whatever they are.
    Inherited,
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

    /// Whether there is a list behind it. The length of a string is none, nor is a plain number of copies.
    pub fn is_list_driven(&self, cx: &Context<'_>) -> bool {
        match self {
            Self::List(list) => evaluated_type(cx, list) != Type::String,
            Self::Map(_) => true,
            Self::Block(block) => count_of(cx.module, block).is_some_and(|count| {
                let (_, inner) = peel_switches(cx.module, count);
                cx.module.resolve(inner).any(&|node| cx.module.resolve(node).call("length").is_some())
            }),
        }
    }
}
