//! Marks on values: the engine's `sensitive` and `ephemeral`, and our own reasons for doubt.

use crate::base::provider_facts::holds_a_secret;

bitflags::bitflags! {
    /// Facts about a value that spread to whatever is computed from it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct Marks: u8 {
        const SENSITIVE = 1;
        const EPHEMERAL = 1 << 1;
        const SECRET = Self::SENSITIVE.bits() | Self::EPHEMERAL.bits();
        /// A module's path, spelled as we see it and not as the engine does. It is good only for reading files.
        const LOCATION = 1 << 2;
        /// A default of a root that must get inputs from somewhere that we have not seen, which may override it.
        const UNCONFIRMED = 1 << 3;
        /// A root's default of `""`, `0` or `null`. It may be a placeholder, so it does not show that a list is empty.
        const BLANK = 1 << 4;
        /// Read from a state, whose JSON does not tell a set from a list.
        const FROM_STATE = 1 << 5;
        /// Goes with `SENSITIVE` on an unknown value of which the engine marks only some parts.
        const SECRET_INSIDE = 1 << 6;
        /// From an installed module of which the next `init` may install another version.
        const UNPINNED = 1 << 7;
    }
}

/// The marks that a provider is likely to put on an attribute. We have no schemas, so we go by the names.
pub fn marks_by_name(block: &str, attribute: &str) -> Marks {
    if holds_a_secret(block, attribute) { Marks::SENSITIVE } else { Marks::empty() }
}
