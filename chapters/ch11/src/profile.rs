//! `-p`: how many instructions a program executes.
//!
//! A block runs whole or not at all, unless the program fails, and then nothing is reported. So it is
//! enough that each block adds its length to a total.

use mountain_goat_bridge::{Builder, Editor, Op, Trait};

/// The attribute of a terminator that has the number of instructions in its block.
pub const INSTRUCTIONS: &str = "bril.instructions";

/// The attribute of a module whose instructions a later pass is to count.
pub const PROFILE: &str = "bril.profile";

/// Which instructions `-p` counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Counted {
    /// Those of the file.
    AsWritten,
    /// Those that are left when a pass sees [`PROFILE`].
    Later,
}

/// For a program that was read as MLIR, in which each op is taken for an instruction.
pub fn count_ops(module: &Editor) {
    for ops in module.root().children().into_iter().flat_map(Op::blocks) {
        if let Some(&last) = ops.last().filter(|op| op.has(Trait::Terminator)) {
            module.set_attribute(last, INSTRUCTIONS, ops.len() as i64);
        }
    }
}

// ANCHOR: lower
/// Goes before whatever an op is lowered to. The support code reports the total at the end.
pub fn lower(b: &Builder, op: Op) {
    if let Some(count) = op.attribute(INSTRUCTIONS) {
        b.llvm_call("bril_count", &[b.integer(b.integer_type(64), count)], None);
    }
}
// ANCHOR_END: lower
