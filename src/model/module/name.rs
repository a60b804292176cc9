//! The names that a module declares, and the expressions that refer to them.

use crate::base::address::{Address, BlockAddr, Key, ResourceMode};
use crate::base::source::Word;
use crate::syntax::{Block, Expr, ExprKind};
use std::fmt::{self, Display, Formatter};
use std::hash::{BuildHasher, Hash};

/// A name that a module declares. `Module`'s index relies on the order of the variants.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name {
    Variable(Word),
    Local(Word),
    Output(Word),
    Provider(Word),
    Block(BlockAddr),
}

impl Name {
    /// The names that a top-level block declares. Only a `locals` block declares more than one.
    pub fn declared_by(block: &Block) -> impl Iterator<Item = Self> {
        let resource = |mode, kind: &Word, name: &Word| Some(Self::Block(BlockAddr::resource(mode, kind, name)));
        let labelled = match (block.kind.as_str(), &block.labels[..]) {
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
        labelled.into_iter().chain(locals.iter().map(|local| Self::Local(local.name.clone())))
    }

    /// What exactly this node refers to: `var.x` is a name, but `var.x.y` is not.
    pub fn of(expr: &Expr) -> Option<Self> {
        let ExprKind::Attr(object, name) = &expr.kind else { return None };
        let resource = |mode, kind| Some(Self::Block(BlockAddr::resource(mode, kind, name)));
        if let Some((root, _)) = meta_reference(expr) {
            return match root {
                "var" => Some(Self::Variable(name.clone())),
                "local" => Some(Self::Local(name.clone())),
                "module" => Some(Self::Block(BlockAddr::Module(name.clone()))),
                // These start a name of three words.
                "data" | "ephemeral" | "resource" => None,
                "count" | "each" | "path" | "terraform" | "tofu" | "self" => None,
                kind => resource(ResourceMode::Managed, kind),
            };
        }
        match meta_reference(object)? {
            ("resource", kind) => resource(ResourceMode::Managed, kind),
            ("data", kind) => resource(ResourceMode::Data, kind),
            ("ephemeral", kind) => resource(ResourceMode::Ephemeral, kind),
            _ => None,
        }
    }

    /// Reads the words of a name as it is shown, such as `var` and `size`.
    pub fn from_words(words: &[&str]) -> Option<Self> {
        let resource = |mode, kind, name| Some(Self::Block(BlockAddr::resource(mode, kind, name)));
        match *words {
            ["var", name] => Some(Self::Variable(name.into())),
            ["local", name] => Some(Self::Local(name.into())),
            ["output", name] => Some(Self::Output(name.into())),
            ["module", name] => Some(Self::Block(BlockAddr::Module(name.into()))),
            ["data", kind, name] => resource(ResourceMode::Data, kind, name),
            ["ephemeral", kind, name] => resource(ResourceMode::Ephemeral, kind, name),
            ["data" | "ephemeral", _] => None,
            [kind, name] => resource(ResourceMode::Managed, kind, name),
            _ => None,
        }
    }

    /// The resource, data source or module call that exactly this node refers to.
    pub fn block_of(expr: &Expr) -> Option<BlockAddr> {
        match Self::of(expr)? {
            Self::Block(addr) => Some(addr),
            _ => None,
        }
    }

    /// The word before the last one in a reference: `var` in `var.x`, and `aws_ami` in `data.aws_ami.x`.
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

    /// A declaration of the same kind, with another name.
    pub fn with_last_word(&self, word: &str) -> Self {
        match self {
            Self::Variable(_) => Self::Variable(word.into()),
            Self::Local(_) => Self::Local(word.into()),
            Self::Output(_) => Self::Output(word.into()),
            Self::Provider(_) => Self::Provider(word.into()),
            Self::Block(BlockAddr::Module(_)) => Self::Block(BlockAddr::Module(word.into())),
            Self::Block(BlockAddr::Resource { mode, kind, .. }) => Self::Block(BlockAddr::resource(*mode, kind, word)),
        }
    }

    /// A block hashes as its address does, so that it can be looked up by address without building a `Name`.
    pub(super) fn index_hash(&self) -> u64 {
        match self {
            Self::Block(addr) => hash_of(addr),
            other => hash_of(other),
        }
    }

    pub fn as_block(&self) -> Option<&BlockAddr> {
        match self {
            Self::Block(addr) => Some(addr),
            _ => None,
        }
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Block(block) => block.fmt(f),
            Self::Variable(name) => write!(f, "var.{name}"),
            Self::Local(name) => write!(f, "local.{name}"),
            Self::Output(name) => write!(f, "output.{name}"),
            Self::Provider(name) => write!(f, "provider.{name}"),
        }
    }
}

pub(super) fn hash_of(value: &impl Hash) -> u64 {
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
    let (before_name, name) = split_last_word(expr)?;
    let (before_kind, kind) = split_last_word(before_name?)?;
    if let Some((before_data, "data")) = before_kind.and_then(split_last_word)
        && let Some(path) = module_path(before_data)
    {
        return Some(path.child(&BlockAddr::resource(ResourceMode::Data, kind, name), key));
    }
    let block = match kind {
        "module" => BlockAddr::Module(name.into()),
        _ => BlockAddr::resource(ResourceMode::Managed, kind, name),
    };
    Some(module_path(before_kind)?.child(&block, key))
}

/// Reads an address of module instances alone. Without an expression, it is that of the module itself.
fn module_path(expr: Option<&Expr>) -> Option<Address> {
    match expr {
        Some(expr) => address_of(expr).filter(|path| path.blocks().all(BlockAddr::is_module)),
        None => Some(Address::default()),
    }
}

/// Splits a dotted name into what precedes its last word, and that word.
fn split_last_word(expr: &Expr) -> Option<(Option<&Expr>, &str)> {
    match &expr.kind {
        ExprKind::Root(word) => Some((None, word)),
        ExprKind::Attr(before, word) => Some((Some(before), word)),
        _ => None,
    }
}
