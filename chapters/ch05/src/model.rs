//! What One-Shot Bufferize asks of an op, answered for all of `mg`.

use mg::MgOp;
use mountain_goat_bridge::{Bufferizable, Builder, Dialect, Result, Value};

// ANCHOR: model
/// The external model of `BufferizableOpInterface` for `mg`.
pub struct MgModel;

impl Bufferizable for MgModel {
    type Op<'c> = MgOp<'c>;

    const CREATES: &[Dialect] = ch02::CREATES;

    /// Every op looks at the elements of its operands.
    fn reads(_: MgOp, _operand: usize) -> bool {
        true
    }

    /// None changes them.
    fn writes(_: MgOp, _operand: usize) -> bool {
        false
    }

    /// None hands an operand's buffer on as its result.
    fn aliases(_: MgOp, _operand: usize, _result: usize) -> bool {
        false
    }

    /// A result gets a new buffer, unless it is a constant that is part of the program.
    fn allocates(op: MgOp, _result: usize) -> bool {
        !matches!(op, MgOp::Constant(constant) if ch02::is_global(constant.value()))
    }

    /// Such a constant lies in read-only memory.
    fn writable(op: MgOp, result: usize) -> bool {
        Self::allocates(op, result)
    }

    /// The loops are chapter 2's.
    fn bufferize<'c>(
        b: &Builder<'c>,
        op: MgOp<'c>,
        operands: &[Value<'c>],
    ) -> Result<Vec<Value<'c>>> {
        Ok(ch02::lower(b, op, operands))
    }
}
// ANCHOR_END: model
