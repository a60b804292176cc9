//! The limits that `docs/limits.md` states. Each lies far beyond real use, and keeps a run short whatever it reads.

pub const MAX_FILE_BYTES: u64 = 32 << 20;
/// A tree takes some hundred bytes for each.
pub const MAX_TOKENS: usize = 4_000_000;
/// This and the next are hcl-edit's own.
pub const MAX_NESTING: usize = 64;
pub const MAX_CHAINED_OPERATORS: usize = 128;
pub const MAX_TRAVERSAL_STEPS: usize = 256;
pub const MAX_STATE_BYTES: u64 = 500 << 20;
pub const MAX_LISTED_FILES: usize = 200_000;
