//! Typed addresses of blocks and their instances.

use crate::base::source::Word;
use std::fmt::{self, Display, Formatter, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ResourceMode {
    Managed,
    Data,
    Ephemeral,
}

/// The address of a resource, data source or module call within its module. `kind` is the resource type.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum BlockAddr {
    Resource { mode: ResourceMode, kind: Word, name: Word },
    Module(Word),
}

impl BlockAddr {
    pub fn resource(mode: ResourceMode, kind: &str, name: &str) -> Self {
        Self::Resource { mode, kind: kind.into(), name: name.into() }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Resource { name, .. } | Self::Module(name) => name,
        }
    }

    pub fn is_module(&self) -> bool {
        matches!(self, Self::Module(_))
    }

    pub fn has_mode(&self, wanted: ResourceMode) -> bool {
        matches!(self, Self::Resource { mode, .. } if *mode == wanted)
    }

    /// Whether changing the block's address without a `moved` block would destroy something.
    pub fn needs_moves(&self) -> bool {
        self.is_module() || self.has_mode(ResourceMode::Managed)
    }
}

impl Display for BlockAddr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resource { mode: ResourceMode::Managed, kind, name } => write!(f, "{kind}.{name}"),
            Self::Resource { mode: ResourceMode::Data, kind, name } => write!(f, "data.{kind}.{name}"),
            Self::Resource { mode: ResourceMode::Ephemeral, kind, name } => write!(f, "ephemeral.{kind}.{name}"),
            Self::Module(name) => write!(f, "module.{name}"),
        }
    }
}

/// An instance key, from `count` or from `for_each`. Index `0` never equals key `"0"`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    Index(usize),
    Name(String),
}

impl Key {
    /// The list position that the key stands for. `"1"` stands for one, and `"01"` for none.
    pub fn position(&self) -> Option<usize> {
        match self {
            Self::Index(position) => Some(*position),
            Self::Name(name) => position_in(name),
        }
    }
}

/// Reads a whole number that is written without a sign or leading zeros.
pub fn position_in(text: &str) -> Option<usize> {
    text.parse().ok().filter(|position: &usize| position.to_string() == text)
}

impl Display for Key {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "{index}"),
            Self::Name(name) => f.write_str(&quote(name)),
        }
    }
}

/// One instance of a block, or the whole block when there is no key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Step {
    pub block: BlockAddr,
    pub key: Option<Key>,
}

/// A path of module instances, outermost first, which may end in a resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address(pub Vec<Step>);

impl Address {
    pub fn child(&self, block: &BlockAddr, key: Option<Key>) -> Self {
        let mut steps = self.0.clone();
        steps.push(Step { block: block.clone(), key });
        Self(steps)
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = &BlockAddr> {
        self.0.iter().map(|step| &step.block)
    }

    pub fn last_key(&self) -> Option<&Key> {
        self.0.last()?.key.as_ref()
    }

    pub fn with_last_key(&self, key: Option<Key>) -> Self {
        let mut address = self.clone();
        if let Some(last) = address.0.last_mut() {
            last.key = key;
        }
        address
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (depth, step) in self.0.iter().enumerate() {
            if depth > 0 {
                f.write_char('.')?;
            }
            write!(f, "{}", step.block)?;
            if let Some(key) = &step.key {
                write!(f, "[{key}]")?;
            }
        }
        Ok(())
    }
}

/// What one `moved` block says.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Move {
    pub from: Address,
    pub to: Address,
}

/// The text as an HCL string literal, spelled as the engine spells an instance key.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            '$' | '%' if chars.peek() == Some(&'{') => quoted.extend([c, c]),
            c if is_invisible(c) => _ = write!(quoted, "\\u{:04x}", u32::from(c)),
            c => quoted.push(c),
        }
    }
    quoted + "\""
}

fn is_invisible(c: char) -> bool {
    c.is_control()
        || (c.is_whitespace() && c != ' ')
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}')
}

/// Whether the text can be written as a name without quotes. Only ASCII names count.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}
