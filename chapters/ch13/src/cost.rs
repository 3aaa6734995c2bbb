//! The numbers behind the chapter's guesses. The cost of an op is one instruction each time that it runs.

/// How many rounds a loop is taken to make. It need only outweigh a few branches that go either way.
pub const ROUNDS: f64 = 8.0;

/// The most instructions that are copied to save one jump. Most tests of loops are shorter, and
/// the program grows by at most this much for each jump that it has.
pub const MAX_COPIED: usize = 24;
