//! The limits that `docs/limits.md` states. Each lies far beyond real use, and keeps a run short whatever it reads.

/// What one thread may need before the other limits stop it.
pub const MEMORY_PER_THREAD: u64 = 1_000_000_000;

pub const MAX_FILE_BYTES: u64 = 32 << 20;
/// A tree takes some hundred bytes for each.
pub const MAX_TOKENS: usize = 4_000_000;
/// This and the next are hcl-edit's own.
pub const MAX_NESTING: usize = 64;
pub const MAX_CHAINED_OPERATORS: usize = 128;
pub const MAX_TRAVERSAL_STEPS: usize = 256;
pub const MAX_CONFIG_BYTES: usize = 2 << 20;
pub const MAX_STATE_BYTES: u64 = 256 << 20;
/// In `show -json`, a module's text is scanned again for each module that holds it.
pub const MAX_BYTES_SCANNED: usize = 2 * MAX_STATE_BYTES as usize;
pub const MAX_RECORDED_INSTANCES: usize = 500_000;
/// Of the states of modules that are tied to each other.
pub const MAX_DECODED_TOKENS: usize = 24_000_000;
pub const MAX_LISTED_FILES: usize = 100_000;

/// For one value, with all that it refers to.
pub const MAX_STEPS_IN_A_VALUE: usize = 20_000_000;
pub const MAX_PARTS: usize = 8_000_000;
/// In one list or map.
pub const MAX_ITEMS: usize = 1_000_000;
/// For the values that modules that are tied to each other hold at one time.
pub const MAX_HELD_BYTES: usize = 384 << 20;
/// For modules that are tied to each other, which get more for each deployment and each byte that they read.
pub const BASE_STEPS: usize = 30_000_000;
pub const STEPS_PER_DEPLOYMENT: usize = 1_000_000;
pub const STEPS_PER_BYTE: usize = 100;
/// Expressions within expressions, through references too. The threads' stacks hold this many.
pub const MAX_EVALUATION_DEPTH: usize = 10_000;
pub const MAX_VALUE_DEPTH: usize = 1_000;
/// Of a block and of those that it follows. Each becomes a conditional within the last.
pub const MAX_SWITCHES: usize = 24;
pub const MAX_INSTANCES: usize = 100_000;
/// From one root to one module. Each module that calls the next one twice doubles them.
pub const MAX_ROUTES: usize = 2_000;
pub const MAX_CALL_DEPTH: usize = 64;
/// For modules that are tied to each other.
pub const MAX_MOVES: usize = 300_000;
/// Before the moves on which deployments agree are merged.
pub const MAX_MOVES_COMPARED: usize = 1_000_000;
/// A longer key counts as several moves.
pub const KEY_BYTES_IN_A_MOVE: usize = 128;

/// Bounds a search through the definitions of locals, which may branch at each one.
pub struct Fuel(std::cell::Cell<usize>);

impl Fuel {
    const STEPS: usize = 256;

    pub fn new() -> Self {
        Self::of(Self::STEPS)
    }

    pub fn of(steps: usize) -> Self {
        Self(steps.into())
    }

    /// Takes a step, if one is left.
    pub fn take_step(&self) -> bool {
        self.0.replace(self.0.get().saturating_sub(1)) > 0
    }
}
