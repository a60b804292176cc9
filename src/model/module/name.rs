//! The names that a module declares, and the expressions that refer to them.

use crate::base::address::{Address, BlockAddr, Key, ResourceMode};
use crate::base::source::Word;
use crate::syntax::{Block, Expr, ExprKind};
use std::hash::{BuildHasher, Hash};

/// A module relies on this order: variables first, and providers and blocks last.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name {
    Variable(Word),
    Local(Word),
    Output(Word),
    Provider(Word),
    Block(BlockAddr),
}

impl Name {
    pub fn declared_by(block: &Block) -> impl Iterator<Item = Self> {
        let resource = |mode, kind: &Word, name: &Word| Some(Self::Block(BlockAddr::resource(mode, kind, name)));
        let own = match (block.kind.as_str(), &block.labels[..]) {
            ("variable", [name]) => Some(Self::Variable(name.clone())),
            ("output", [name]) => Some(Self::Output(name.clone())),
            ("provider", [name]) => Some(Self::Provider(name.clone())),
            ("module", [name]) => Some(Self::Block(BlockAddr::Module(name.clone()))),
            ("resource", [kind, name]) => resource(ResourceMode::Managed, kind, name),
            ("data", [kind, name]) => resource(ResourceMode::Data, kind, name),
            ("ephemeral", [kind, name]) => resource(ResourceMode::Ephemeral, kind, name),
            _ => None,
        };
        let locals = if block.kind == "locals" && block.labels.is_empty() { &block.body.attributes[..] } else { &[] };
        own.into_iter().chain(locals.iter().map(|local| Self::Local(local.name.clone())))
    }

    /// What exactly this node refers to: `var.x` is a name, but `var.x.y` is not.
    pub fn of(expr: &Expr) -> Option<Self> {
        let ExprKind::Attr(object, name) = &expr.kind else { return None };
        let resource = |mode, kind| Some(Self::Block(BlockAddr::resource(mode, kind, name)));
        match (meta_reference(expr), meta_reference(object)) {
            (Some(("var", _)), _) => Some(Self::Variable(name.clone())),
            (Some(("local", _)), _) => Some(Self::Local(name.clone())),
            (Some(("module", _)), _) => Some(Self::Block(BlockAddr::Module(name.clone()))),
            (
                Some((
                    "data" | "ephemeral" | "resource" | "count" | "each" | "path" | "terraform" | "tofu" | "self",
                    _,
                )),
                _,
            ) => None,
            (Some((kind, _)), _) | (_, Some(("resource", kind))) => resource(ResourceMode::Managed, kind),
            (_, Some(("data", kind))) => resource(ResourceMode::Data, kind),
            (_, Some(("ephemeral", kind))) => resource(ResourceMode::Ephemeral, kind),
            _ => None,
        }
    }

    pub fn block_of(expr: &Expr) -> Option<BlockAddr> {
        match Self::of(expr)? {
            Self::Block(addr) => Some(addr),
            _ => None,
        }
    }

    /// The word before the last one, as a reference spells it.
    pub fn word_before(&self) -> &str {
        match self {
            Self::Variable(_) => "var",
            Self::Local(_) => "local",
            Self::Block(BlockAddr::Resource { kind, .. }) => kind,
            Self::Block(BlockAddr::Module(_)) => "module",
            Self::Output(_) | Self::Provider(_) => "",
        }
    }

    pub fn last_word(&self) -> &str {
        match self {
            Self::Variable(name) | Self::Local(name) | Self::Output(name) | Self::Provider(name) => name,
            Self::Block(block) => block.name(),
        }
    }

    /// A block's is that of its address, so that it can be sought without a copy.
    pub(super) fn digest(&self) -> u64 {
        self.as_block().map_or_else(|| digest(self), digest)
    }

    pub fn as_block(&self) -> Option<&BlockAddr> {
        match self {
            Self::Block(addr) => Some(addr),
            _ => None,
        }
    }
}

pub(super) fn digest(value: &impl Hash) -> u64 {
    foldhash::fast::FixedState::default().hash_one(value)
}

/// The two words of `count.index`, `each.key`, `path.module` and the like.
pub fn meta_reference(expr: &Expr) -> Option<(&str, &str)> {
    let ExprKind::Attr(object, name) = &expr.kind else { return None };
    let ExprKind::Root(root) = &object.kind else { return None };
    Some((root, name))
}

/// Reads `module.a["x"].kind.name[0]`, with literal keys only.
pub fn address_of(expr: &Expr) -> Option<Address> {
    let (expr, key) = match &expr.kind {
        ExprKind::Index(block, key) => match &key.kind {
            ExprKind::String(name) => (&**block, Some(Key::Name(name.to_string()))),
            _ => (&**block, Some(Key::Index(key.whole_number()?))),
        },
        _ => (expr, None),
    };
    let (before, name) = word(expr)?;
    let (before, kind) = word(before?)?;
    let marks_data = |before: &Expr| {
        word(before).is_some_and(|(outer, word)| {
            word == "data"
                && outer
                    .is_none_or(|outer| address_of(outer).is_some_and(|path| path.blocks().all(BlockAddr::is_module)))
        })
    };
    let (before, block) = match before {
        Some(marker) if marks_data(marker) => (word(marker)?.0, BlockAddr::resource(ResourceMode::Data, kind, name)),
        _ if kind == "module" => (before, BlockAddr::Module(name.into())),
        _ => (before, BlockAddr::resource(ResourceMode::Managed, kind, name)),
    };
    let path = before.map_or(Some(Address::default()), address_of)?;
    path.blocks().all(BlockAddr::is_module).then(|| path.child(&block, key))
}

/// The last word of a dotted name, and what precedes it.
fn word(expr: &Expr) -> Option<(Option<&Expr>, &str)> {
    match &expr.kind {
        ExprKind::Root(word) => Some((None, word)),
        ExprKind::Attr(before, word) => Some((Some(before), word)),
        _ => None,
    }
}
