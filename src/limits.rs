//! Every bound on input and work. `docs/limits.md` states them for users.

/// Bytes in one ruleset file.
pub const FILE_BYTES: usize = 2_000_000;
/// Bytes in a ruleset and all that it extends.
pub const RULESET_BYTES: usize = 4_000_000;
/// Files in a ruleset and all that it extends.
pub const RULESET_FILES: usize = 200;
/// Bytes in a save.
pub const SAVE_BYTES: usize = 100_000_000;
/// Keys, values and brackets in a save, those of its history's entries left out. Each takes far more memory than its text.
pub const SAVE_PARTS: usize = 1_000_000;
/// Kinds of member.
pub const KINDS: usize = 100;
/// Tags on all the things together, since each may bring an `[every]` section.
pub const TAGS: usize = 500_000;
/// Rows times columns.
pub const TABLE_CELLS: usize = 1_000_000;
/// The weight of one row.
pub const ROW_WEIGHT: i64 = 1_000_000_000;
/// Nodes in all the formulas of a ruleset, with each function counted once for each mix of types.
pub const FORMULA_PARTS: usize = 2_000_000;
/// Steps in one list, with each loop over named stats written out. A longer one could not run within [`WORK`].
pub const ROUTINE_STEPS: usize = 200_000;
/// Things that are each `like` the next.
pub const LIKE_CHAIN: usize = 16;
/// The most boxes of one track that are drawn. A longer one is shown as a number.
pub const BOXES: i64 = 30;
/// Empty lines in one section of a sheet.
pub const BLANK_LINES: i64 = 40;
/// Inputs of one action.
pub const INPUTS: usize = 50;
/// The most of one thing that a member holds. It keeps every sum of counts far from overflow.
pub const STACK: i64 = 1_000_000_000_000;
/// Different outcomes in a simulation.
pub const OUTCOMES: usize = 1_000_000;
/// Lists and tables inside one another, which is the TOML reader's own limit.
pub const NESTING: usize = 80;
/// Characters in one formula.
pub const FORMULA_LENGTH: usize = 4_000;
/// Brackets open at once in one formula.
pub const FORMULA_DEPTH: usize = 32;
/// Operators, calls and fields in one formula.
pub const FORMULA_OPERATORS: usize = 200;
/// Formulas waiting on one another.
pub const FORMULA_CHAIN: usize = 5_000;
/// Dice in one pool.
pub const DICE: i64 = 100_000;
/// Dice in one pool, with its explosions and rerolls.
pub const DICE_WITH_EXTRAS: usize = 1_000_000;
/// Suffixes and thresholds on one pool.
pub const DICE_SUFFIXES: usize = 16;
/// Sides on one die.
pub const SIDES: i64 = 1_000_000_000;
/// Entries in a list.
pub const LIST_LENGTH: usize = 10_000;
/// Bytes in a piece of text.
pub const TEXT_LENGTH: usize = 10_000;
/// Actions and other step lists running inside one another.
pub const CALL_DEPTH: usize = 64;
/// Members of one party.
pub const PARTY: usize = 1_000;
/// Separate things that one member holds.
pub const HOLDINGS: usize = 1_000;
/// Units of work in one action or character. One unit is about one operator or one die.
pub const WORK: u64 = 20_000_000;
/// The work charged for a step, besides its formulas.
pub const STEP_WORK: u64 = 100;
/// Times that creation may start over for one character.
pub const RESTARTS: u32 = 1_000;
/// Characters tried for each one that has to pass a filter.
pub const ATTEMPTS: u32 = 200_000;
/// Units of work in all the attempts at one character.
pub const SEARCH_WORK: u64 = 400_000_000;
/// The same, for as long as none of them has qualified for the answers given.
pub const QUALIFYING_WORK: u64 = 100_000_000;
/// Problems reported in one run.
pub const PROBLEMS: usize = 100;
/// Items that `version_of` makes.
pub const VERSIONS: usize = 10_000;
/// Times that one command repeats `advance`.
pub const ADVANCES: u32 = 1_000;
/// Names, numbers and signs in one tag of a user's template.
pub const TEMPLATE_TAG: usize = 2_000;
/// `elif` tags in one template.
pub const TEMPLATE_BRANCHES: usize = 1_000;
/// Instructions that it runs for each character.
pub const TEMPLATE_WORK: u64 = 200_000;
/// The same, for one that is filled in for all of them at once.
pub const PARTY_TEMPLATE_WORK: u64 = 20_000_000;
/// Bytes that a user's template writes at one time.
pub const TEMPLATE_OUTPUT: usize = 20_000_000;
/// What the exact odds of one formula may cost, and of a whole table. A unit is about a nanosecond.
pub const EXACT_WORK: u64 = 600_000_000;
/// Units of [`WORK`] in a simulation, unless a number of samples is asked for.
pub const SIMULATION_WORK: u64 = 200_000_000;
/// Samples in a simulation, unless a number is asked for.
pub const SAMPLES: u64 = 100_000;
/// Fewer samples than this are not worth showing.
pub const FEWEST_SAMPLES: u64 = 100;

/// Bytes in the address of a request from a browser with its headers, and again in its form.
pub const REQUEST_BYTES: usize = 64 * 1024;

/// Keeps room on the stack for one more formula, since definitions can wait on each other in
/// long chains.
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, work)
}
