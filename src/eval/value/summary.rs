//! What is known about a whole value or type without walking it.

use super::marks::Marks;

/// A string counts as one more part for each this many bytes.
pub const BYTES_IN_A_PART: usize = 32;

#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// The number of values or types in it, itself included. A shared one counts each time, as it would in a walk.
    pub parts: usize,
    /// How deeply it nests.
    pub height: usize,
    /// The marks on any of its parts.
    pub marks: Marks,
    /// Whether a value has an unknown part, or a type has an `optional()` attribute.
    pub has_unknown_or_optional: bool,
    /// Whether it holds a set of several items with unknown parts. The engine can loop over one, but not count it.
    pub has_set_of_unknown_size: bool,
}

impl Summary {
    pub(super) const LEAF: Self = Self {
        parts: 1,
        height: 0,
        marks: Marks::empty(),
        has_unknown_or_optional: false,
        has_set_of_unknown_size: false,
    };

    /// The summary of a collection with these children.
    pub(super) fn around(children: impl IntoIterator<Item = Self>) -> Self {
        children.into_iter().fold(Self::LEAF, |whole, child| Self {
            parts: whole.parts.saturating_add(child.parts),
            height: whole.height.max(child.height + 1),
            marks: whole.marks | child.marks,
            has_unknown_or_optional: whole.has_unknown_or_optional || child.has_unknown_or_optional,
            has_set_of_unknown_size: whole.has_set_of_unknown_size || child.has_set_of_unknown_size,
        })
    }
}

pub trait Summarise {
    fn summary(&self) -> Summary;
}
