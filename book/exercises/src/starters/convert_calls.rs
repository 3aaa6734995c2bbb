//! A conversion that so far copes only with a program that is all in `@main`.

use mg::MgOp;
use mountain_goat_bridge::Conversion;

pub fn conversion() -> Conversion {
    // TODO: tensors also appear in ops that are not `mg`'s.
    Conversion::new(ch02::tensor_to_memref)
        .illegal(mg::DIALECT)
        .pattern::<MgOp>(|b, op, operands| Ok(ch02::lower(b, op, operands)))
}
