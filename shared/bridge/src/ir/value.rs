use melior::ir::ValueLike;
use mlir_sys::*;

use crate::Op;

/// An SSA value: the result of an op, or an argument of a block.
pub type Value<'c> = melior::ir::Value<'c, 'c>;

/// What melior's values lack.
pub trait ValueExt<'c> {
    /// The op that this is a result of. A block's argument has none.
    fn defining_op(self) -> Option<Op<'c>>;

    /// The ops that have it as an operand, once for each use, in no particular order.
    fn users(self) -> Vec<Op<'c>>;

    /// Whether no op has it as an operand.
    fn is_unused(&self) -> bool;

    /// A number that no other living value has, to use as the key of a map.
    fn id(self) -> usize;
}

impl<'c> ValueExt<'c> for Value<'c> {
    fn defining_op(self) -> Option<Op<'c>> {
        // SAFETY: it is a result, and a result lives exactly as long as its op.
        let owner = || unsafe { Op::from_raw(mlirOpResultGetOwner(self.to_raw())) };
        self.is_operation_result().then(owner)
    }

    fn users(self) -> Vec<Op<'c>> {
        let mut users = Vec::new();
        // SAFETY: the value is alive, and no op is erased while a handle to its IR exists.
        unsafe {
            let mut usage = mlirValueGetFirstUse(self.to_raw());
            while !mlirOpOperandIsNull(usage) {
                users.push(Op::from_raw(mlirOpOperandGetOwner(usage)));
                usage = mlirOpOperandGetNextUse(usage);
            }
        }
        users
    }

    fn is_unused(&self) -> bool {
        // SAFETY: the value is alive.
        unsafe { mlirOpOperandIsNull(mlirValueGetFirstUse(self.to_raw())) }
    }

    fn id(self) -> usize {
        self.to_raw().ptr.addr()
    }
}
