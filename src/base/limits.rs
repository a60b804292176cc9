//! The limits that `docs/limits.md` states. Each lies far beyond real use, and keeps a run short whatever it reads.
//!
//! A "group" here is a set of modules that calls or linked files tie together. A "step" is about one value made or
//! visited during evaluation.

/// The bytes of memory that one thread may need before another limit stops it.
pub const MEMORY_PER_THREAD: u64 = 1_000_000_000;

/// The size of one configuration, variable or data file.
pub const MAX_FILE_BYTES: u64 = 32 << 20;
/// The tokens in one HCL or JSON document. A syntax tree takes a few hundred bytes for each.
pub const MAX_TOKENS: usize = 4_000_000;
/// How deeply blocks, or expressions, may nest. hcl-edit has the same limit.
pub const MAX_NESTING: usize = 64;
/// The binary operators in a row, as in `a + b + c`. hcl-edit has the same limit.
pub const MAX_CHAINED_OPERATORS: usize = 128;
/// The attribute and index accesses in one reference, such as `.id` or `[0]`.
pub const MAX_TRAVERSAL_STEPS: usize = 256;
/// The size of `.tfcodemod.toml`.
pub const MAX_CONFIG_BYTES: usize = 2 << 20;
/// The size of a state file or a JSON plan.
pub const MAX_STATE_BYTES: u64 = 256 << 20;
/// The bytes scanned in the output of `show -json`, where a module's text is scanned again for each module around it.
pub const MAX_BYTES_SCANNED: usize = 2 * MAX_STATE_BYTES as usize;
/// The resources and instances in one state or plan.
pub const MAX_RECORDED_INSTANCES: usize = 500_000;
/// The JSON tokens that one group may decode from the states of its deployments.
pub const MAX_DECODED_TOKENS: usize = 24_000_000;
/// The files and folders that one call of `fileset()` may visit.
pub const MAX_LISTED_FILES: usize = 100_000;

/// The steps to evaluate one expression, with everything that it refers to.
pub const MAX_STEPS_IN_A_VALUE: usize = 20_000_000;
/// The size of one value or type, counting every value or type nested in it.
pub const MAX_PARTS: usize = 8_000_000;
/// The items directly in one list or map.
pub const MAX_ITEMS: usize = 1_000_000;
/// The memory that the values of one group may take at one time.
pub const MAX_HELD_BYTES: usize = 384 << 20;
/// The steps that every group gets, whatever its size.
pub const BASE_STEPS: usize = 30_000_000;
/// The further steps that a group gets for each of its deployments.
pub const STEPS_PER_DEPLOYMENT: usize = 1_000_000;
/// The further steps that a group gets for each byte of the files that it reads.
pub const STEPS_PER_BYTE: usize = 100;
/// How deeply evaluation may recurse, through references too. The threads' stacks are sized for it.
pub const MAX_EVALUATION_DEPTH: usize = 10_000;
/// How deeply lists and maps may nest in one value.
pub const MAX_VALUE_DEPTH: usize = 1_000;
/// The conditions that switch one block on or off, with those of the blocks whose count it follows. Each becomes one
/// more nested conditional in the `for_each`.
pub const MAX_SWITCHES: usize = 24;
/// The largest `count` that is expanded into instances.
pub const MAX_INSTANCES: usize = 100_000;
/// The chains of calls from one root to one module. Each module that calls the next one twice doubles their number.
pub const MAX_ROUTES: usize = 2_000;
/// The module calls in one chain, from a root down.
pub const MAX_CALL_DEPTH: usize = 64;
/// The `moved` blocks that one run writes for one group.
pub const MAX_MOVES: usize = 300_000;
/// The moves of all deployments of one group, counted before those on which the deployments agree are merged.
pub const MAX_MOVES_COMPARED: usize = 1_000_000;
/// Each this many bytes of instance keys count as one more move against the limits on moves.
pub const KEY_BYTES_IN_A_MOVE: usize = 128;

/// A budget of steps for a search that may branch, such as one through the definitions of locals.
pub struct Fuel(std::cell::Cell<usize>);

impl Fuel {
    const STEPS: usize = 256;

    pub fn new() -> Self {
        Self::of(Self::STEPS)
    }

    pub fn of(steps: usize) -> Self {
        Self(steps.into())
    }

    /// Uses up one step. Returns `false` if none was left.
    pub fn take_step(&self) -> bool {
        self.0.replace(self.0.get().saturating_sub(1)) > 0
    }
}

/// The options that are tried for a list which an unknown condition or key picks.
pub const MAX_ALTERNATIVES: usize = 64;
